//! The text interpreter and the compiler to stack IR, and the system that the words work on.

mod arguments;
pub mod builtin;
mod compiler;
mod console;
mod control;
mod copies;
mod define;
mod foreign;
mod image;
mod input;
mod install;
mod invisible;
mod locals;
mod lookup;
mod marker;
mod mode;
pub mod number;
mod order;
mod outer;
mod outline;
mod paths;
mod put_aside;
mod recognize;
mod render;
mod report;
mod rethrow;
mod scopes;
mod scrub;
mod source_files;
mod sources;
mod strings;
mod syntax;
mod to;
mod tokens;
mod translate;

pub use compiler::{Capture, ClosurePlace, Compiler};
pub use console::Console;
pub use control::Control;
pub use foreign::{CLink, DeclaredType, Foreign, RustClosure, TypeNames};
pub use input::{Input, InputPlace, Source, SourceKind, SourceLoop, is_blank};
pub use lookup::Named;
pub use mode::Mode;
pub use order::LONGEST_ORDER;
pub use report::{Leaving, Report, quote};
pub use scopes::{LARGEST_FRAME, Local, LocalId, LocalKind};
pub use sources::{FileId, Location, Sources};
pub use syntax::DEFAULT_RECOGNIZERS;
pub use to::Operation;
pub use tokens::Executable;
pub use translate::Translation;

use crate::dictionary::{Dictionary, Meaning};
use crate::ir::WordId;
use crate::native::{Native, Settings, Stage};
use crate::runtime::{self, Cell, Host, Machine, Outcome, Sizes, Task, Throw};
use crate::table::Prim;
use builtin::{Action, WordSet};
use install::Builtins;

/// How deep calls from Rust into Forth and back may nest, if the thread's stack holds that many.
const DEEPEST_REENTRY: u32 = 1000;
/// Any thread's stack holds this many.
const SHALLOW_REENTRY: u32 = 16;

/// The dictionary, the compiler and the sources.
pub struct System {
    /// The task that it is working for, whose stacks its words use.
    pub task: Task,
    pub machine: Machine,
    pub dictionary: Dictionary,
    pub native: Native,
    pub builtins: Builtins,
    pub compiler: Compiler,
    pub input: Input,
    pub sources: Sources,
    pub console: Console,
    pub paths: paths::SearchPaths,
    pub foreign: Foreign,
    /// The device and inode of each file that has been read, if anyone is asking.
    pub files_read: Option<std::collections::BTreeSet<(u64, u64)>>,
    recognition: recognize::Recognition,
    copies: copies::Copies,
    history: marker::History,
    errors: report::Errors,
    reentries: u32,
    /// What `>r` has been given outside a definition.
    put_aside: Vec<i64>,
}

impl System {
    pub fn new(
        sizes: Sizes,
        settings: Settings,
        word_sets: &'static [&'static WordSet],
    ) -> std::io::Result<System> {
        let mut forth = System::without_words(sizes, settings)?;
        forth.install(word_sets).expect("the built-in words fit an empty dictionary");
        forth.sources.keep_all();
        Ok(forth)
    }

    fn without_words(sizes: Sizes, settings: Settings) -> std::io::Result<System> {
        let (machine, task) = Machine::new(sizes, settings.limits.canonical())?;
        Ok(System {
            dictionary: Dictionary::new(&machine),
            paths: paths::SearchPaths::new(machine.memory.address_of(Cell::SourcePath)),
            native: Native::new(settings, &machine, &task),
            task,
            machine,
            builtins: Builtins::default(),
            compiler: Compiler::default(),
            input: Input::default(),
            sources: Sources::default(),
            console: Console::default(),
            foreign: Foreign::default(),
            files_read: None,
            recognition: recognize::Recognition::default(),
            copies: copies::Copies::default(),
            history: marker::History::default(),
            errors: report::Errors::default(),
            reentries: 0,
            put_aside: Vec::new(),
        })
    }

    /// Runs a word. Data and Rust words need no native code for that.
    pub fn execute(&mut self, word: WordId) -> Outcome {
        match self.dictionary[word].meaning {
            Meaning::Constant(value) => self.push(value),
            Meaning::Created { body, action: None } => self.push(body),
            _ if self.reentries >= SHALLOW_REENTRY
                && (self.reentries == DEEPEST_REENTRY || runtime::rust_stack_is_low()) =>
            {
                Err(self.fail(
                    Throw::RETURN_OVERFLOW,
                    format!("the interpreter is nested more than {} deep", self.reentries),
                ))
            }
            _ => {
                self.reentries += 1;
                let outcome = self.execute_nested(word);
                self.reentries -= 1;
                outcome
            }
        }
    }

    fn execute_nested(&mut self, word: WordId) -> Outcome {
        match self.dictionary[word].meaning {
            Meaning::Host(..) => self.run_word(word.0),
            Meaning::Primitive(prim) if prim.uses_return_stack() || prim == Prim::EXIT => {
                self.interpret_return_primitive(prim)
            }
            // So that `' >r execute` is the same as `>r`.
            Meaning::Primitive(Prim::EXECUTE) if self.has_primitive_on_top() => self.execute_xt(self.pop()?),
            Meaning::Created { body, action: Some(action) } => {
                self.push(body).and_then(|()| self.execute(action))
            }
            _ => {
                let xt = self.dictionary.header(word);
                self.in_stage(Stage::Run, |forth| Task::enter(forth, xt))
                    .map_err(|unwind| self.report_unwind(unwind))
            }
        }
    }

    #[inline]
    pub fn get(&self, cell: Cell) -> i64 {
        self.machine.memory.get(cell)
    }

    #[inline]
    pub fn set(&mut self, cell: Cell, value: i64) {
        self.machine.memory.set(cell, value);
    }

    pub fn note_read(&mut self, descriptor: std::os::fd::RawFd) {
        if let Some(files) = &mut self.files_read {
            files.extend(runtime::os::file_identity(descriptor));
        }
    }

    /// Charges the time that `action` takes to a stage, if anyone is asking.
    #[inline]
    pub fn in_stage<T>(&mut self, stage: Stage, action: impl FnOnce(&mut System) -> T) -> T {
        let outer = self.native.observer.enter(stage);
        let result = action(self);
        self.native.observer.enter(outer);
        result
    }
}

/// A word that has the system has its task too.
impl std::ops::Deref for System {
    type Target = Task;

    #[inline]
    fn deref(&self) -> &Task {
        &self.task
    }
}

impl Host for System {
    #[inline]
    fn task(&mut self) -> &mut Task {
        &mut self.task
    }

    #[inline]
    fn leaves(&self) -> &[usize] {
        &self.builtins.leaves
    }

    #[inline]
    fn run_word(&mut self, word: u32) -> Outcome {
        let Some(&Meaning::Host(index, effect)) = self.dictionary.get(WordId(word)).map(|word| &word.meaning)
        else {
            return Err(self.fail(Throw::BAD_ADDRESS, "a forgotten word was called"));
        };
        let depths = |forth: &System| [forth.task.data().depth(), forth.task.floats().depth()];
        let before = cfg!(debug_assertions).then(|| depths(self));
        let outcome = match self.builtins.host(index).action {
            Action::OnSystem(run) => run(self),
            Action::OnTask(run) => run(&mut self.task),
            _ => unreachable!("no other kind becomes a host word"),
        };
        if let (Some(before), Some(effect), Ok(())) = (before, effect, outcome) {
            // Optimised callers rely on the declared effect.
            let stated = [0, 1].map(|stack| {
                before[stack] + i64::from(effect.outputs[stack]) - i64::from(effect.inputs[stack])
            });
            assert_eq!(depths(self), stated, "the effect of `{}`", self.builtins.host(index).name);
        }
        outcome
            .and_then(|()| self.task.check_interrupt_unless_busy())
            .map_err(|throw| self.report_from_word(throw))
    }

    fn is_leaving(&self) -> bool {
        self.errors.leaving.is_some()
    }

    fn before_fork(&mut self) -> Outcome {
        self.flush_for_fork()
    }

    fn before_exit(&mut self) {
        self.finish_in_exit();
    }

    fn compile(&mut self, token: i64) -> Outcome<usize> {
        let code = self.in_stage(Stage::Select, |forth| {
            forth.native.code_for(&forth.dictionary, &mut forth.machine, forth.task.returns(), token)
        });
        code.map_err(|refusal| self.fail(refusal.throw, refusal.message))
    }
}
