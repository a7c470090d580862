//! A sequence of operations around one entry, and how they feed it and take its result.

use crate::skipped::Skipped;
use crate::table::{Bank, PatternToken};

/// A value that is in a register, or can be put in one by a single move.
#[derive(Clone, Copy)]
pub enum Atom {
    /// An item that the pattern consumes, counted from the deepest.
    Taken(Bank, u8),
    /// An item that stays, counted from the top.
    Copied(Bank, u8),
    /// The home that the operation with this index names.
    Home(Bank, u8),
    ReturnPointer,
}

/// The address `base + index * scale + offset`.
#[derive(Clone, Copy, Default)]
pub struct AddressParts {
    pub base: Option<Atom>,
    pub index: Option<(Atom, u8)>,
    /// The operation whose argument is the offset.
    pub offset: Option<u8>,
}

/// Where a pattern finds one input.
#[derive(Clone, Copy)]
pub enum Feed {
    Atom(Atom),
    /// The argument of the operation with this index, which lies in this range.
    Immediate(u8, (i64, i64)),
    /// The cell at an address.
    Memory(AddressParts),
    /// The address itself.
    Address(AddressParts),
}

impl Feed {
    pub fn atoms(self) -> impl Iterator<Item = Atom> {
        let atoms = match self {
            Feed::Atom(atom) => [Some(atom), None],
            Feed::Memory(parts) | Feed::Address(parts) => [parts.base, parts.index.map(|(atom, _)| atom)],
            Feed::Immediate(..) => [None, None],
        };
        atoms.into_iter().flatten()
    }
}

/// Where a pattern puts the top result. Numbers are indices of operations.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Sink {
    #[default]
    Stack,
    Home(Bank, u8),
    Branch {
        label: u8,
        when_true: bool,
    },
}

/// Who writes such a sequence. Homes come only from the optimiser, and copies only from source.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Author {
    #[default]
    Either,
    Programmer,
    Optimiser,
}

#[derive(Clone, Default)]
pub struct Fusion {
    pub tokens: Vec<PatternToken>,
    /// One for each data input, then one for each float input.
    pub feeds: Vec<Feed>,
    /// The items that it consumes from each stack.
    pub taken: [u8; 2],
    /// A float has been pushed for the entry, so no later float input can be one that was there before.
    pub pushes_float: bool,
    /// The operation that carries the entry's own argument.
    pub argument: Option<u8>,
    pub sink: Sink,
    /// The inputs are pushed in reverse, and then exchanged.
    pub swapped: bool,
    /// Nothing was added to the entry's own sequence.
    pub plain: bool,
    pub author: Author,
    /// Each reason why it gets no variants. With more than one, nobody would expect any.
    pub objections: Vec<Skipped>,
}

impl Fusion {
    /// Appends an operation, and gives its index.
    pub fn push(&mut self, primitive: u16, range: (i64, i64)) -> u8 {
        self.tokens.push(PatternToken { primitive, range });
        (self.tokens.len() - 1) as u8
    }

    pub fn object_if(mut self, holds: bool, reason: Skipped) -> Fusion {
        if holds && !self.objections.contains(&reason) {
            self.objections.push(reason);
        }
        self
    }

    pub fn written_by(&self, author: Author) -> Fusion {
        let clashes = self.author != Author::Either && self.author != author;
        Fusion { author, ..self.clone() }.object_if(clashes, Skipped::MixesHomesAndCopies)
    }

    pub fn fed_by(mut self, bank: Bank, feed: Feed) -> Fusion {
        self.pushes_float |= bank == Bank::Float && !matches!(feed, Feed::Atom(Atom::Taken(..)));
        self.feeds.push(feed);
        self
    }

    pub fn fetches(&self) -> usize {
        self.feeds.iter().filter(|feed| matches!(feed, Feed::Memory(_))).count()
    }

    /// Whether it gets variants, or else is near enough to one that does to be worth explaining.
    pub fn is_of_interest(&self) -> bool {
        match self.objections.len() {
            0 => true,
            1 => self.fetches() <= 1,
            _ => false,
        }
    }
}
