//! Enters the built-in words in the dictionary, and reads each definition when it is first needed.

use super::builtin::{Action, Builtin, INTERNAL, WordSet};
use super::number::{self, Number};
use super::sources::line_at;
use super::{SourceKind, System};
use crate::dictionary::{ListId, Meaning, Word};
use crate::ir::{Op, Position, WordId};
use crate::runtime::{Area, Bytes, Cell, ImageReader, ImageWriter, Leaf, Outcome, User};
use crate::table::Prim;
use std::io;
use std::path::Path;

/// Starts the description of a Rust word that answers ENVIRONMENT?, and is in that word list.
const QUERY: &str = "Query:";

/// About how many words are built in.
const USUAL_WORDS: usize = 1650;

/// The definition of a word that calls the leaf with this number.
fn leaf_call(leaf: Leaf, number: usize, inputs: usize) -> Vec<Op> {
    let as_float = |index| if index < inputs { Prim::BITS_TO_FLOAT } else { Prim::FLOAT_LIT };
    let cells = || {
        let first = (inputs == 0).then_some(Prim::LIT);
        [as_float(2), as_float(1)].into_iter().chain(first).map(|prim| Op::new(prim, 0)).collect()
    };
    let (mut ops, call) = match leaf {
        Leaf::Reading(_) => (cells(), Prim::READING_LEAF),
        Leaf::Writing(_) => (cells(), Prim::LEAF),
        Leaf::Float(_) => (vec![Op::new(Prim::FLOAT_LIT, 0)], Prim::FLOAT_LEAF),
        Leaf::TwoFloats(_) => (Vec::new(), Prim::FLOAT_LEAF),
    };
    ops.extend([Op::new(Prim::LIT, number as i64), Op::new(call, 0), Op::new(Prim::EXIT, 0)]);
    ops
}

#[derive(Default)]
pub struct Builtins {
    hosts: Vec<&'static Builtin>,
    /// For each of `hosts`, the address of its function if it is a leaf.
    pub(super) leaves: Vec<usize>,
    /// The word that each of `hosts` became.
    host_words: Vec<WordId>,
    /// Each set with its first word; the primitives come before them all.
    pub sets: Vec<(&'static WordSet, WordId)>,
    count: usize,
    reading: bool,
    pub(super) question_dup: Option<WordId>,
}

impl Builtins {
    pub fn includes(&self, word: WordId) -> bool {
        word.index() < self.count
    }

    pub(super) fn save(&self, image: &mut ImageWriter) -> io::Result<()> {
        let Builtins { hosts: _, leaves: _, reading: _, host_words, sets, count, question_dup } = self;
        let firsts: Vec<_> = sets.iter().map(|&(_, first)| first).collect();
        image.value(&(firsts, host_words, count, question_dup))
    }

    /// The source of every word set.
    pub(super) fn texts(&self) -> Vec<&'static [u8]> {
        self.sets.iter().flat_map(|(set, _)| set.sources).map(|source| source.text.as_bytes()).collect()
    }

    /// Numbers the Rust words as installing them did.
    pub(super) fn restore(
        &mut self,
        image: &mut ImageReader,
        sets: &'static [&'static WordSet],
    ) -> io::Result<()> {
        let firsts: Vec<WordId>;
        (firsts, self.host_words, self.count, self.question_dup) = image.value()?;
        self.sets = sets.iter().copied().zip(firsts).collect();
        let with_compilation =
            |builtin| std::iter::successors(Some(builtin), |each: &&Builtin| each.compilation);
        self.hosts = sets.iter().flat_map(|set| set.words).flat_map(with_compilation).collect();
        self.leaves = self.hosts.iter().map(|builtin| builtin.leaf_address()).collect();
        Ok(())
    }

    #[inline]
    pub fn host(&self, index: u32) -> &'static Builtin {
        self.hosts[index as usize]
    }

    /// How a word was declared, if that was in Rust.
    pub fn declaration(&self, word: WordId) -> Option<&'static Builtin> {
        self.host_words.binary_search(&word).ok().map(|index| self.hosts[index])
    }

    #[inline]
    pub(super) fn is_reading(&self) -> bool {
        self.reading
    }

    /// A built-in word may be read after a MARKER was set, and must outlive it.
    pub(super) fn area_for_text(&self) -> Area {
        if self.reading { Area::System } else { Area::Names }
    }
}

fn list_for(internal: bool) -> ListId {
    if internal { ListId::INTERNAL } else { ListId::FORTH }
}

impl System {
    pub(super) fn install(&mut self, sets: &'static [&'static WordSet]) -> Outcome {
        self.dictionary.expect_words(USUAL_WORDS);
        self.install_lists()?;
        for prim in Prim::all() {
            self.add_builtin(
                prim.name.as_bytes(),
                Meaning::Primitive(prim),
                list_for(prim.traits.internal),
                Position::default(),
            )?;
        }
        for &set in sets {
            self.builtins.sets.push((set, WordId(self.dictionary.count() as u32)));
            set.words.iter().try_for_each(|builtin| self.add_host(builtin, builtin.name).map(drop))?;
            for source in set.sources {
                self.add_source(source.name, source.text.as_bytes())?;
            }
        }
        self.builtins.count = self.dictionary.count();
        self.builtins.question_dup = self.find_builtin(b"?dup");
        sets.iter().filter_map(|set| set.prepare).try_for_each(|prepare| prepare(self))?;
        self.builtins.count = self.dictionary.count();
        Ok(())
    }

    /// Keeps a built-in word findable after ONLY.
    pub fn add_to_root(&mut self, name: &str) -> Outcome {
        let word = self.find_builtin(name.as_bytes()).expect("it is built in");
        let Word { name, position, .. } = self.dictionary[word];
        let synonym = Word::new(name, Meaning::Synonym(word), ListId::ROOT, position);
        self.dictionary.add(&mut self.machine, synonym).map(|synonym| self.dictionary.reveal(synonym))
    }

    fn add_builtin(
        &mut self,
        name: &[u8],
        meaning: Meaning,
        list: ListId,
        position: Position,
    ) -> Outcome<WordId> {
        let name = self.machine.memory.keep(Area::System, name)?;
        let word = self.dictionary.add(&mut self.machine, Word::new(name, meaning, list, position))?;
        self.dictionary.reveal(word);
        Ok(word)
    }

    fn add_host(&mut self, builtin: &'static Builtin, name: &str) -> Outcome<WordId> {
        let meaning = match builtin.action {
            Action::Variable(cell) => {
                Meaning::Created { body: self.machine.memory.address_of(cell), action: None }
            }
            Action::UserVariable(cell) => Meaning::Created { body: self.user_address(cell), action: None },
            Action::Leaf(_) | Action::Lazy(_) => Meaning::Unread,
            Action::OnSystem(_) | Action::OnTask(_) => {
                Meaning::Host(self.builtins.hosts.len() as u32, builtin.effect)
            }
        };
        self.builtins.hosts.push(builtin);
        self.builtins.leaves.push(builtin.leaf_address());
        self.builtins.host_words.push(WordId(self.dictionary.count() as u32));
        let word = self.add_builtin(
            name.as_bytes(),
            meaning,
            if builtin.doc.starts_with(QUERY) {
                ListId::ENVIRONMENT
            } else {
                list_for(builtin.doc.starts_with(INTERNAL))
            },
            Position::default(),
        )?;
        let compilation =
            builtin.compilation.map(|compilation| self.add_host(compilation, "")).transpose()?;
        let entry = &mut self.dictionary[word];
        (entry.immediate, entry.compile_only, entry.compilation) =
            (builtin.immediate, builtin.compile_only, compilation);
        Ok(word)
    }

    fn add_source(&mut self, name: &str, text: &'static [u8]) -> Outcome {
        let file = self.sources.add(&Path::new("<pathforth>").join(name), text.into(), 1);
        // The primitives are the first words, in the order of their numbers.
        let add = Some(WordId(Prim::ADD.number().into()));
        let (mut next, mut internal) = (0, false);
        while next < text.len() {
            let (position, line);
            (position, (line, next)) = (self.sources.position(file, next), line_at(text, next));
            if let [] | [b' ' | b'\\', ..] = line {
                internal = !line.is_empty()
                    && (internal || line.get(2..).is_some_and(|doc| doc.starts_with(INTERNAL.as_bytes())));
                continue;
            }
            let mut tokens = line.split(|&byte| byte == b' ');
            let mut token = || tokens.next().unwrap_or_default();
            let (first, second) = (token(), token());
            let buffer = |area: Area, size: i64| {
                let body = self.machine.memory.take_aligned(area, size as usize)?;
                Outcome::Ok(Meaning::Created { body, action: None })
            };
            let (name, meaning) = match (first, second, number::integer(first, 10)) {
                (b":", name, _) => (name, Meaning::Unread),
                (b"variable", name, _) => (name, buffer(Area::System, 8)?),
                (b"user", name, _) => (name, buffer(Area::User, 8)?),
                (_, b"buffer:", Some(Number::Single(size))) => (token(), buffer(Area::System, size)?),
                (_, b"user-buffer:", Some(Number::Single(size))) => (token(), buffer(Area::User, size)?),
                (_, b"offset:", Some(Number::Single(body))) => {
                    (token(), Meaning::Created { body, action: add })
                }
                (_, b"constant", Some(Number::Single(value))) => (token(), Meaning::Constant(value)),
                _ => panic!("{name} has a line that starts no definition: {}", line.escape_ascii()),
            };
            self.add_builtin(name, meaning, list_for(std::mem::take(&mut internal)), position)?;
        }
        Ok(())
    }

    pub(super) fn find_builtin(&self, name: &[u8]) -> Option<WordId> {
        let mut all = std::iter::successors(self.dictionary.find_in(ListId::FORTH, name), |&word| {
            self.dictionary.lists.hidden_by(word)
        });
        all.find(|&word| self.builtins.includes(word))
            .or_else(|| self.dictionary.find_in(ListId::INTERNAL, name))
    }

    /// The built-in word of this name, whatever the program has defined since.
    pub fn builtin(&mut self, name: &str) -> Outcome<WordId> {
        let word = self.find_builtin(name.as_bytes()).unwrap_or_else(|| panic!("`{name}` is not built in"));
        self.ready(word)
    }

    pub fn is_builtin(&self, word: WordId, name: &str) -> bool {
        *self.dictionary[word].name == *name.as_bytes() && self.builtins.includes(word)
    }

    /// Gives a constant from a word set's text its value.
    pub fn set_constant(&mut self, name: &str, value: i64) -> Outcome {
        self.builtin(name).map(|word| self.dictionary[word].meaning = Meaning::Constant(value))
    }

    /// Gives a variable from a word set's text its first value.
    pub fn set_variable(&mut self, name: &str, value: i64) -> Outcome {
        let word = self.builtin(name)?;
        self.execute(word)?;
        let address = self.pop()?;
        self.machine.memory.store(address, value)
    }

    #[cold]
    pub(super) fn read_builtin(&mut self, word: WordId) -> Outcome {
        if let Ok(number) = self.builtins.host_words.binary_search(&word)
            && let Builtin { action: Action::Leaf(leaf), effect: Some(effect), .. } =
                self.builtins.hosts[number]
        {
            self.dictionary[word].meaning =
                Meaning::Colon(leaf_call(*leaf, number, effect.inputs[0].into()).into());
            return Ok(());
        }
        if let Some(&Builtin { action: Action::Lazy(prepare), .. }) = self.builtins.declaration(word) {
            return prepare(self, word);
        }
        let (file, start) =
            self.sources.find(self.dictionary[word].position).expect("built-in source is kept");
        let (state, base) = (self.get(Cell::State), self.user(User::Base));
        let (reading, latest) =
            (std::mem::replace(&mut self.builtins.reading, true), self.compiler.latest.replace(word));
        let depth = self.compiler.depth();
        // The definition's control-flow items need a stack that has not underflowed.
        let (stack, pointer) = (self.task.data(), self.task.data().pointer());
        stack.set_pointer(pointer.min(stack.bottom()));
        self.set_user(User::Base, 10);
        self.dictionary[word].meaning = Meaning::Unfinished;
        let outcome = self.with_source(
            SourceKind::File { file, line: start, next: start },
            -1,
            Bytes::EMPTY,
            |forth| {
                forth.refill()?;
                forth.consume(0, 2 + forth.dictionary[word].name.len());
                forth.open_definition(word)?;
                forth.interpret_line()?;
                while forth.compiler.depth() > depth && forth.refill()? {
                    forth.interpret_line()?;
                }
                Ok(())
            },
        );
        if outcome.is_err() {
            self.dictionary[word].meaning = Meaning::Unread;
        }
        self.task.data().set_pointer(pointer);
        self.set(Cell::State, state);
        self.set_user(User::Base, base);
        (self.builtins.reading, self.compiler.latest) = (reading, latest);
        outcome
    }
}
