//! Writes random programs that end, and whose results hold no address.
//!
//! The generator knows the depth of every stack at every point. Loops have small counts or use up
//! `fuel`, and a word calls earlier words only while its estimated steps stay within a budget.

mod addresses;
mod calls;
mod control;
mod frames;
mod values;

use crate::meanings::pick;
use crate::program::Fragment;
use fastrand::Rng;

/// Items on the data and float stacks.
type Heights = [usize; 2];

const MOST_STEPS: usize = 3000;

#[derive(Clone, Default)]
struct KnownWord {
    name: String,
    inputs: Heights,
    outputs: Heights,
    /// Code that brings the top input into the range that the word needs.
    guard: &'static str,
    steps: usize,
    /// For a deferred word, the words that it may be given.
    targets: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Held {
    Cell,
    Address,
    /// A loop's parameters, with the depths at which it ends.
    Loop(Heights),
    StackAddress,
    CatchFrame,
    /// What N>R has pushed.
    Bundle,
}

impl Held {
    fn cells(self) -> Option<usize> {
        match self {
            Held::Cell | Held::Address | Held::StackAddress => Some(1),
            Held::Loop(_) => Some(2),
            Held::CatchFrame => Some(pathforth::ir::CATCH_FRAME_CELLS),
            Held::Bundle => None,
        }
    }
}

/// What is known at one point of a definition.
#[derive(Clone, Default)]
struct Surroundings {
    depths: Heights,
    /// Items up to these depths belong to an enclosing structure.
    floors: Heights,
    returns: Vec<Held>,
    locals: [Vec<String>; 2],
    /// Code for the addresses of locals.
    buffers: Vec<String>,
    /// Code that leaves the word and some of its callers.
    far_exit: Option<String>,
    /// How far beneath the word's return address a caller keeps a cell for it.
    far_cell: Option<usize>,
    /// The depth is not known, so control must not leave.
    sealed: bool,
    nesting: usize,
    /// How often this point may run in one call.
    repeats: usize,
}

struct Generator {
    rng: Rng,
    pieces: Vec<Fragment>,
    callees: Vec<KnownWord>,
    word: KnownWord,
    scope: Surroundings,
    may_have_locals: bool,
    uses_floats: bool,
    /// Statements that the current definition may still have.
    room: usize,
    names: usize,
    statements: Vec<Choice>,
    special_definitions: Vec<Definer>,
}

/// A weight, and a way to write some code.
type Choice = (u32, fn(&mut Generator));

/// A way to define a word with the given effect.
type Definer = fn(&mut Generator, &KnownWord) -> KnownWord;

/// Code that only some programs have, since it changes how the rest of a program is compiled.
struct Theme {
    one_in: u8,
    prelude: &'static str,
    statements: &'static [Choice],
    definitions: &'static [Definer],
}

const THEMES: [Theme; 8] = [
    frames::REACHING,
    frames::EXECUTED,
    frames::REGIONS,
    addresses::OWN_STACK,
    addresses::EXPOSED_STACK,
    addresses::LOCAL_ADDRESSES,
    addresses::CHANGES,
    addresses::CALLBACKS,
];

pub fn program(seed: u64) -> Fragment {
    let mut rng = Rng::with_seed(seed);
    // Leaving out kinds of statement lets the others meet more often.
    let mut statements = [control::STATEMENTS, calls::STATEMENTS].concat();
    statements.retain(|_| rng.u8(..3) > 0);
    statements.extend(values::STATEMENTS);
    let mut generator = Generator {
        uses_floats: rng.bool(),
        rng,
        pieces: Vec::new(),
        callees: Vec::new(),
        word: KnownWord::default(),
        scope: Surroundings::default(),
        may_have_locals: false,
        room: 0,
        names: 0,
        statements,
        special_definitions: Vec::new(),
    };
    for theme in THEMES {
        if generator.one_in(theme.one_in.into()) {
            generator
                .pieces
                .extend(theme.prelude.split_inclusive('\n').map(|line| Fragment::Text(line.into())));
            generator.statements.extend(theme.statements);
            generator.special_definitions.extend(theme.definitions);
        }
    }
    for _ in 0..generator.rng.usize(1..=7) {
        generator.group(Generator::definitions);
    }
    generator.group(Generator::main);
    Fragment::Group(generator.pieces)
}

impl Generator {
    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn any<T: Clone>(&mut self, choices: &[T]) -> T {
        pick(&mut self.rng, choices).clone()
    }

    fn choose(&mut self, choices: &[Choice]) {
        let mut left = self.rng.u32(..choices.iter().map(|choice| choice.0).sum::<u32>());
        for &(weight, write) in choices {
            match left.checked_sub(weight) {
                Some(rest) => left = rest,
                None => return self.group(write),
            }
        }
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn say(&mut self, text: impl ToString) {
        self.word.steps += self.scope.repeats;
        self.pieces.push(Fragment::Text(text.to_string()));
    }

    /// Writes code that changes the number of cells.
    fn cells(&mut self, text: impl ToString, change: isize) {
        self.both(text, [change, 0]);
    }

    fn both(&mut self, text: impl ToString, changes: [isize; 2]) {
        self.say(text);
        self.scope.depths =
            [0, 1].map(|bank| self.scope.depths[bank].checked_add_signed(changes[bank]).unwrap());
    }

    /// Writes code that takes `inputs` and leaves `outputs`.
    fn effect(&mut self, text: impl ToString, inputs: Heights, outputs: Heights) {
        self.both(text, [0, 1].map(|bank| outputs[bank] as isize - inputs[bank] as isize));
    }

    fn group(&mut self, write: impl FnOnce(&mut Generator)) {
        let outer = std::mem::take(&mut self.pieces);
        write(self);
        let inner = std::mem::replace(&mut self.pieces, outer);
        self.pieces.push(Fragment::Group(inner));
    }

    fn available(&self, bank: usize) -> usize {
        self.scope.depths[bank] - self.scope.floors[bank]
    }

    /// Pushes whatever is missing for code that takes `inputs`.
    fn need(&mut self, inputs: Heights) {
        for (bank, wanted) in inputs.into_iter().enumerate() {
            while self.available(bank) < wanted {
                self.push(bank);
            }
        }
    }

    /// Reaches the given depths, mostly in ways that keep every item alive.
    fn settle(&mut self, depths: Heights) {
        while self.scope.depths[1] > depths[1] {
            let choices = ["fnote", "fdrop", "f+", "f-", "f+"];
            let word = self.any(&choices[..if self.available(1) > 1 { 5 } else { 2 }]);
            self.both(word, [0, -1]);
        }
        while self.scope.depths[0] > depths[0] {
            let choices = ["note", "note", "drop", "+", "xor", "-", "+", "swap 3 * +"];
            let word = self.any(&choices[..if self.available(0) > 1 { 8 } else { 3 }]);
            self.cells(word, -1);
        }
        self.need([0, 1].map(|bank| depths[bank] - self.scope.floors[bank]));
    }

    /// Depths near the present ones, for the paths of a structure to agree on.
    fn nearby(&mut self) -> Heights {
        [0, 1].map(|bank| {
            let most = self.scope.depths[bank] + usize::from(bank == 0 || self.uses_floats);
            self.rng.usize(self.scope.depths[bank].saturating_sub(1).max(self.scope.floors[bank])..=most)
        })
    }

    fn statements(&mut self, most: usize) {
        for _ in 0..self.rng.usize(most / 4..=most) {
            let Some(room) = self.room.checked_sub(1) else { break };
            self.room = room;
            let simple = self.scope.nesting > 3 || self.scope.repeats > 100;
            let choices = if simple { values::STATEMENTS.to_vec() } else { self.statements.clone() };
            self.choose(&choices);
        }
    }

    /// Some statements that end at `depths`. Locals declared in them end with them.
    fn block(&mut self, depths: Heights) {
        self.block_with(depths, |_| {});
    }

    /// A block inside a structure that `prepare` describes.
    fn block_with(&mut self, depths: Heights, prepare: impl FnOnce(&mut Surroundings)) {
        let outer = self.scope.clone();
        self.scope.nesting += 1;
        prepare(&mut self.scope);
        self.group(|generator| {
            generator.statements(4);
            generator.settle(depths);
        });
        self.scope = Surroundings { depths, ..outer };
    }

    /// A block that leaves the items before it alone.
    fn aside(&mut self) {
        self.block_with(self.scope.depths, |scope| scope.floors = scope.depths);
    }
}
