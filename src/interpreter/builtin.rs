//! How word sets are declared, and how they get into the dictionary.
//!
//! A word set has words written in Rust and a text of words written in Forth. In that text every
//! definition starts a line, below `\` lines that describe it:
//!
//! ```text
//! \ Doubles a number.            \ Internal: hidden from programs.     \ A variable.
//! : double ( n -- n2 ) 2* ;      : (helper) ( -- ) ... ; immediate     variable counter
//! ```
//!
//! `N constant NAME`, `N buffer: NAME` and a field's `N offset: NAME` work too, and for what each task
//! has, `user NAME` and `N user-buffer: NAME`. After the `;`, `seldom` marks a slow path, and
//! `zero-test: NAME` names a cheaper word. A colon definition is read when it is first
//! looked up, in decimal and with only built-in words visible, so start-up does not pay for it.
//! It must define no other word, not even a quotation or a DOES> part.

use super::number::{self, Number};
use super::sources::line_at;
use super::{SourceKind, System};
use crate::dictionary::{Effect, ListId, Meaning, Word};
use crate::forth::BuiltinSource;
use crate::ir::{Op, Position, WordId};
use crate::runtime::{Area, Bytes, Cell, CellFunction, ImageReader, ImageWriter, Leaf, Outcome, Task, User};
use crate::table::Prim;
use std::io;
use std::panic::Location;
use std::path::Path;

pub type Function = fn(&mut System) -> Outcome;

/// Starts the description of a word that only other built-in words can find.
pub const INTERNAL: &str = "Internal:";
/// Starts the description of a Rust word that answers ENVIRONMENT?, and is in that word list.
const QUERY: &str = "Query:";

/// About how many words are built in.
const USUAL_WORDS: usize = 1650;

pub struct WordSet {
    pub name: &'static str,
    pub words: &'static [Builtin],
    pub sources: &'static [BuiltinSource],
    /// Runs once every set is in the dictionary.
    pub prepare: Option<Function>,
}

/// What a word written in Rust needs, and does.
#[derive(Clone, Copy)]
pub(super) enum Action {
    OnSystem(Function),
    OnTask(fn(&mut Task) -> Outcome),
    Leaf(Leaf),
    Variable(Cell),
    UserVariable(User),
    /// Gives the word its meaning when it is first looked up.
    Lazy(fn(&mut System, WordId) -> Outcome),
}

/// A word written in Rust.
pub struct Builtin {
    pub name: &'static str,
    /// Its stack comment, for people.
    pub comment: &'static str,
    /// Optimised callers rely on it, so it must be exact.
    pub effect: Option<Effect>,
    pub doc: &'static str,
    pub origin: &'static Location<'static>,
    pub(super) action: Action,
    immediate: bool,
    compile_only: bool,
    compilation: Option<&'static Builtin>,
}

/// The effect of a word whose items vary in number, or that looks beneath them or runs the program's code.
pub const VARIES: Option<Effect> = None;

/// The effect of a word that takes and gives these numbers of cells.
pub const fn cells(inputs: u8, outputs: u8) -> Option<Effect> {
    cells_and_floats([inputs, outputs], [0, 0])
}

/// Each pair is the number taken and the number given.
pub const fn cells_and_floats(cells: [u8; 2], floats: [u8; 2]) -> Option<Effect> {
    Some(Effect { inputs: [cells[0], floats[0]], outputs: [cells[1], floats[1]] })
}

#[track_caller]
const fn declare(
    name: &'static str,
    comment: &'static str,
    effect: Option<Effect>,
    doc: &'static str,
    action: Action,
) -> Builtin {
    let origin = Location::caller();
    Builtin {
        name,
        comment,
        effect,
        doc,
        origin,
        action,
        immediate: false,
        compile_only: false,
        compilation: None,
    }
}

/// Declares a word that needs the dictionary, the compiler or the sources.
#[track_caller]
pub const fn word(
    name: &'static str,
    comment: &'static str,
    effect: Option<Effect>,
    doc: &'static str,
    run: Function,
) -> Builtin {
    declare(name, comment, effect, doc, Action::OnSystem(run))
}

/// Declares a word that needs only the running task.
#[track_caller]
pub const fn task_word(
    name: &'static str,
    comment: &'static str,
    effect: Option<Effect>,
    doc: &'static str,
    run: fn(&mut Task) -> Outcome,
) -> Builtin {
    declare(name, comment, effect, doc, Action::OnTask(run))
}

/// Declares a word that takes up to three cells and gives one, and changes no memory.
#[track_caller]
pub const fn reading_leaf(
    name: &'static str,
    comment: &'static str,
    inputs: u8,
    doc: &'static str,
    run: CellFunction,
) -> Builtin {
    declare(name, comment, cells(inputs, 1), doc, Action::Leaf(Leaf::Reading(run)))
}

/// As [`reading_leaf`], for one that may change memory.
#[track_caller]
pub const fn writing_leaf(
    name: &'static str,
    comment: &'static str,
    inputs: u8,
    doc: &'static str,
    run: CellFunction,
) -> Builtin {
    declare(name, comment, cells(inputs, 1), doc, Action::Leaf(Leaf::Writing(run)))
}

/// Declares a function of one float.
#[track_caller]
pub const fn float_leaf(name: &'static str, doc: &'static str, run: extern "C" fn(f64) -> f64) -> Builtin {
    declare(name, "( F: r1 -- r2 )", cells_and_floats([0, 0], [1, 1]), doc, Action::Leaf(Leaf::Float(run)))
}

/// Declares a function of two floats.
#[track_caller]
pub const fn two_float_leaf(
    name: &'static str,
    doc: &'static str,
    run: extern "C" fn(f64, f64) -> f64,
) -> Builtin {
    declare(
        name,
        "( F: r1 r2 -- r3 )",
        cells_and_floats([0, 0], [2, 1]),
        doc,
        Action::Leaf(Leaf::TwoFloats(run)),
    )
}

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

/// Declares a word that costs nothing until it is looked up. Then `prepare` must give it a meaning.
#[track_caller]
pub const fn lazy(
    name: &'static str,
    comment: &'static str,
    doc: &'static str,
    prepare: fn(&mut System, WordId) -> Outcome,
) -> Builtin {
    declare(name, comment, VARIES, doc, Action::Lazy(prepare))
}

/// Declares a word that gives the address of a variable which Rust uses too.
#[track_caller]
pub const fn variable(name: &'static str, cell: Cell, doc: &'static str) -> Builtin {
    declare(name, "( -- addr )", cells(0, 1), doc, Action::Variable(cell))
}

/// As [`variable`], for one that each task has.
#[track_caller]
pub const fn user_variable(name: &'static str, cell: User, doc: &'static str) -> Builtin {
    declare(name, "( -- addr )", cells(0, 1), doc, Action::UserVariable(cell))
}

impl Builtin {
    fn leaf_address(&self) -> usize {
        if let Action::Leaf(leaf) = self.action { leaf.address() } else { 0 }
    }

    pub const fn immediate(self) -> Builtin {
        Builtin { immediate: true, ..self }
    }

    /// An immediate word that makes no sense outside a definition.
    pub const fn compile_only(self) -> Builtin {
        Builtin { immediate: true, compile_only: true, ..self }
    }

    /// Gives the word another behaviour while compiling.
    pub const fn compiling(self, compilation: &'static Builtin) -> Builtin {
        Builtin { compilation: Some(compilation), ..self }
    }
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
