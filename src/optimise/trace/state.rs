//! What is known of the stacks at one point of a word.

/// How many of the cells that a word finds on the return stack are followed.
pub const FOLLOWED: usize = 32;

/// A CATCH frame that the word itself has pushed.
#[derive(Clone, Copy, PartialEq)]
pub struct CatchRegion {
    /// The label that a THROW goes to.
    pub landing: usize,
    /// The address of the variable that points to the frame.
    pub handler: Option<i64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Item {
    Unknown,
    Number(i64),
    /// The limit or index of a counted loop.
    Count,
    /// What the word found in this cell of the return stack.
    Found(u8),
    /// The address of the word's return address, plus some bytes.
    ReturnPointer(i64),
    /// An address in the data or float stack.
    StackAddress,
    /// The address of a variable that holds one, such as SP0.
    StackVariable,
    /// Any cell of a CATCH frame.
    Frame(CatchRegion),
    /// All the cells that one N>R has pushed.
    Bundle,
}

impl Item {
    /// Whether it matters where this goes.
    pub fn is_followed(self) -> bool {
        !matches!(self, Item::Unknown | Item::Number(_) | Item::Count | Item::Found(_))
    }
}

#[derive(Clone, PartialEq)]
pub struct TraceState {
    /// The top of the data stack. Nothing that is followed lies beneath it.
    pub data: Vec<Item>,
    /// The cells that the word found, then its own.
    pub returns: Vec<Item>,
    /// By their offsets; the others are unknown.
    pub locals: Vec<(i64, Item)>,
}

impl TraceState {
    pub fn at_entry() -> TraceState {
        let returns = (0..FOLLOWED as u8).rev().map(Item::Found).collect();
        TraceState { data: Vec::new(), returns, locals: Vec::new() }
    }

    pub fn pop(&mut self) -> Item {
        self.data.pop().unwrap_or(Item::Unknown)
    }

    pub fn local(&self, offset: i64) -> Item {
        self.locals.iter().find(|local| local.0 == offset).map_or(Item::Unknown, |local| local.1)
    }

    /// The word's own cells on the return stack.
    pub fn own_cells(&self) -> &[Item] {
        &self.returns[FOLLOWED..]
    }

    /// What both say, whose return stacks are equally deep. `lose` is shown all that is left out.
    pub fn meet(&self, other: &TraceState, lose: &mut impl FnMut(Item)) -> TraceState {
        let mut either = |a: Item, b: Item| {
            if a == b {
                return a;
            }
            lose(a);
            lose(b);
            Item::Unknown
        };
        let returns = self.returns.iter().zip(&other.returns).map(|(&a, &b)| either(a, b)).collect();

        let from_top =
            |state: &TraceState, depth| state.data.iter().nth_back(depth).copied().unwrap_or(Item::Unknown);
        let depths = 0..self.data.len().max(other.data.len());
        let data = depths.rev().map(|depth| either(from_top(self, depth), from_top(other, depth)));
        let data = data.skip_while(|&item| item == Item::Unknown).collect();

        let mut locals = Vec::new();
        for &(offset, item) in &self.locals {
            if either(item, other.local(offset)) != Item::Unknown {
                locals.push((offset, item));
            }
        }
        for &(offset, item) in &other.locals {
            either(item, self.local(offset));
        }
        TraceState { data, returns, locals }
    }
}

/// How many cells at the bottom of `returns` are as the word found them.
pub fn intact(returns: &[Item]) -> usize {
    let found = (0..FOLLOWED as u8).rev().map(Item::Found);
    returns.iter().zip(found).take_while(|(cell, found)| *cell == found).count()
}
