//! Words, their names and their meanings.

mod image;
mod lists;
mod tokens;

use crate::ir::{Entry, Op, Position, WordId};
use crate::runtime::{Area, Bytes, HEADER_BYTES, Machine, Outcome, Throw, prefault};
use crate::table::{Argument, Prim, Role};
pub use lists::{ListId, Lists, hash_name};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
pub use tokens::{Closure, FLAGS};

/// What running a word does.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Meaning {
    Primitive(Prim),
    /// The operations end in an exit.
    Colon(#[serde(skip)] Cow<'static, [Op]>),
    /// A function written in Rust, by its index, with its stack effect if that is fixed.
    Host(u32, Option<Effect>),
    Constant(i64),
    /// Pushes its body, then runs its action. Variables, values and deferred words are of this kind.
    Created {
        body: i64,
        action: Option<WordId>,
    },
    /// Only a name: looking it up gives another word.
    Synonym(WordId),
    /// A built-in colon definition whose source has not been read yet.
    Unread,
    /// A colon definition that has not reached its `;`.
    Unfinished,
}

/// Items taken from and left on the data and float stacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effect {
    pub inputs: [u8; 2],
    pub outputs: [u8; 2],
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Word {
    pub name: Bytes,
    pub meaning: Meaning,
    pub position: Position,
    /// The list that it goes into when revealed.
    pub list: ListId,
    pub immediate: bool,
    pub compile_only: bool,
    /// The slow path of some built-in word: it is never inlined, and code that calls it counts as rare.
    pub seldom: bool,
    /// A cheaper built-in word of the same effect, whose result is zero exactly when this one's is.
    pub zero_test: Option<WordId>,
    /// It is a C function, which may call any callback.
    pub calls_c: bool,
    /// Its xt has been given to the program, so EXECUTE may reach it.
    pub taken: bool,
    /// It or something that it calls uses the return stack.
    pub uses_return_stack: bool,
    /// Runs in place of compiling it, where the two differ.
    pub compilation: Option<WordId>,
    /// Runs in place of `compile,`, with the xt.
    pub optimizer: Option<WordId>,
    /// What TO does, with the body's address.
    pub to: Option<WordId>,
    /// What TO and its kin do instead, with the number of the operation and the xt.
    pub to_method: Option<WordId>,
}

impl Word {
    pub fn new(name: Bytes, meaning: Meaning, list: ListId, position: Position) -> Word {
        Word {
            name,
            uses_return_stack: matches!(meaning, Meaning::Primitive(prim) if prim.may_reach_callers() || prim == Prim::EXIT),
            meaning,
            position,
            list,
            immediate: false,
            compile_only: false,
            seldom: false,
            zero_test: None,
            calls_c: false,
            taken: false,
            compilation: None,
            optimizer: None,
            to: None,
            to_method: None,
        }
    }

    /// Whether it has data, so that DOES> can give it another action.
    pub fn can_change(&self) -> bool {
        matches!(self.meaning, Meaning::Constant(_) | Meaning::Created { .. })
    }

    pub fn display_name(&self) -> Cow<'_, str> {
        if self.name.is_empty() { ":noname".into() } else { String::from_utf8_lossy(&self.name) }
    }
}

pub struct Dictionary {
    words: Vec<Word>,
    pub lists: Lists,
    first_header: i64,
    /// The operations in all colon definitions.
    op_count: usize,
    bodies: tokens::Bodies,
}

impl std::ops::Index<WordId> for Dictionary {
    type Output = Word;

    #[inline]
    fn index(&self, word: WordId) -> &Word {
        &self.words[word.index()]
    }
}

impl std::ops::IndexMut<WordId> for Dictionary {
    #[inline]
    fn index_mut(&mut self, word: WordId) -> &mut Word {
        &mut self.words[word.index()]
    }
}

impl Dictionary {
    pub fn new(machine: &Machine) -> Dictionary {
        let first_header = machine.memory.area(Area::Headers).start as i64;
        Dictionary {
            words: Vec::with_capacity(4096),
            lists: Lists::default(),
            first_header,
            op_count: 0,
            bodies: Default::default(),
        }
    }

    /// Gets the memory for words that are about to be added.
    pub fn expect_words(&mut self, count: usize) {
        self.words.reserve(count);
        prefault(&mut self.words.spare_capacity_mut()[..count]);
    }

    pub fn count(&self) -> usize {
        self.words.len()
    }

    #[inline]
    pub fn get(&self, word: WordId) -> Option<&Word> {
        self.words.get(word.index())
    }

    /// Adds a word that no look-up finds yet, and gives it a header.
    pub fn add(&mut self, machine: &mut Machine, word: Word) -> Outcome<WordId> {
        let body = if let Meaning::Created { body, .. } = word.meaning { body } else { 0 };
        if self.words.try_reserve(1).is_err() || !self.lists.reserve_word(self.words.len()) {
            return Err(Throw::DICTIONARY_FULL);
        }
        let header = [machine.compile_routine() as i64, body];
        machine.memory.keep(Area::Headers, bytemuck::bytes_of(&header))?;
        self.words.push(word);
        Ok(WordId(self.words.len() as u32 - 1))
    }

    pub fn op_count(&self) -> usize {
        self.op_count
    }

    /// Makes a word a colon definition.
    pub fn set_ops(&mut self, word: WordId, ops: Vec<Op>) {
        self.op_count += ops.len();
        self[word].meaning = Meaning::Colon(ops.into());
    }

    /// Makes a named word findable in its list.
    pub fn reveal(&mut self, word: WordId) {
        self.lists.insert(&self.words, word);
    }

    #[inline]
    pub fn find_in(&self, list: ListId, name: &[u8]) -> Option<WordId> {
        self.lists.find(&self.words, &[list], name)
    }

    /// Looks through the search order.
    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<WordId> {
        self.lists.find(&self.words, &self.lists.order, name)
    }

    /// Removes `first` and every later word. The places of those below `kept` are not used again.
    /// Gives the words that stay, but had one of the removed before them in their list.
    pub fn forget(&mut self, machine: &mut Machine, first: WordId, kept: usize) -> Vec<WordId> {
        let mut relinked = Vec::new();
        self.bodies.forget(first);
        for word in (first.0..self.words.len() as u32).rev().map(WordId) {
            relinked.extend(self.lists.remove(&self.words, word).filter(|&later| later < first));
            if let Meaning::Colon(ops) = &self[word].meaning {
                // The few operations of a constant or a closure's action were not counted.
                self.op_count = self.op_count.saturating_sub(ops.len());
            }
            if self[word].taken {
                self.withdraw(machine, word);
            }
            self.words[word.index()] =
                Word::new(Bytes::EMPTY, Meaning::Unfinished, ListId::FORTH, Position::default());
        }
        self.words.truncate(first.index().max(kept));
        machine.memory.rewind(Area::Headers, self.words.len() * HEADER_BYTES);
        relinked
    }

    /// The address of the word's header, which is both its xt and its name token.
    #[inline]
    pub fn header(&self, word: WordId) -> i64 {
        self.first_header + (word.index() * HEADER_BYTES) as i64
    }

    #[inline]
    pub fn word_at(&self, header: i64) -> Option<WordId> {
        let offset = header.wrapping_sub(self.first_header) as usize;
        let index = offset / HEADER_BYTES;
        (offset.is_multiple_of(HEADER_BYTES) && index < self.words.len()).then_some(WordId(index as u32))
    }

    /// The word that a name stands for: itself, unless it is a synonym.
    #[inline]
    pub fn resolve(&self, name: WordId) -> WordId {
        if let Meaning::Synonym(word) = self[name].meaning { word } else { name }
    }

    /// The operation that runs `word`, or that begins to, and the word that must then follow.
    #[inline]
    pub fn call(&self, word: WordId) -> (Op, Option<WordId>) {
        match self[word].meaning {
            Meaning::Primitive(prim) => (Op::new(prim, 0), None),
            Meaning::Host(..) => (Op::new(Prim::HOST, word.0.into()), None),
            Meaning::Constant(value) => (Op::new(Prim::LIT, value), None),
            Meaning::Created { body, action } => (Op::new(Prim::LIT, body), action),
            Meaning::Synonym(other) => self.call(other),
            Meaning::Colon(_) | Meaning::Unread | Meaning::Unfinished => {
                (Op::new(Prim::CALL, Entry::canonical(word).argument()), None)
            }
        }
    }

    /// The operations of a colon definition that takes from the return stack before it gives to it.
    fn ops_taking_return_address(&self, word: WordId) -> Option<&[Op]> {
        let Word { meaning: Meaning::Colon(ops), uses_return_stack: true, .. } = &self[word] else {
            return None;
        };
        ops.iter().find(|op| op.prim.uses_return_stack()).filter(|op| op.prim.inputs[2] > 0).map(|_| &**ops)
    }

    /// The operations that EXECUTE runs for `word`; none if it is not ready to run.
    pub fn body(&self, word: WordId) -> Option<Cow<'_, [Op]>> {
        let (first, action) = match &self.get(word)?.meaning {
            Meaning::Colon(ops) => return Some(Cow::Borrowed(ops)),
            Meaning::Unread | Meaning::Unfinished => return None,
            &Meaning::Primitive(prim) if prim.traits.argument != Argument::None => return None,
            &Meaning::Primitive(prim) if prim.traits.role == Role::Returns || prim.uses_return_stack() => {
                return Some(beneath_return_address(prim).into());
            }
            _ => self.call(word),
        };
        if let Some(action) = action.and_then(|action| self.ops_taking_return_address(action)) {
            // A call would put another return address in the way.
            let (frame, rest) = action.split_at(usize::from(action[0].prim == Prim::LOCALS));
            return Some([frame, &[first.at(self[word].position)], rest].concat().into());
        }
        let action = action.map(|action| match self.call(action) {
            (op, None) if !op.prim.uses_return_stack() && !self[action].can_change() => op,
            _ => Op::new(Prim::CALL, Entry::canonical(action).argument()),
        });
        let ops = [Some(first), action, Some(Op::new(Prim::EXIT, 0))];
        Some(ops.into_iter().flatten().map(|op| op.at(self[word].position)).collect())
    }
}

/// Operations that run a primitive on the return stack of their caller.
fn beneath_return_address(prim: Prim) -> Vec<Op> {
    let ops: &[(Prim, i64)] = match prim.traits.role {
        Role::Returns => &[(Prim::R_FROM, 0), (Prim::DROP, 0), (prim, 0)],
        _ => &[
            (Prim::LOCALS, 8),
            (Prim::R_FROM, 0),
            (Prim::LOCAL_STORE, 0),
            (prim, 0),
            (Prim::LOCAL_FETCH, 0),
            (Prim::TO_R, 0),
            (Prim::LOCALS, -8),
            (Prim::EXIT, 0),
        ],
    };
    ops.iter().map(|&(prim, argument)| Op::new(prim, argument)).collect()
}
