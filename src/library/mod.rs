//! The interface for Rust programs that hold a Forth system.

mod error;
mod stacks;

use crate::interpreter::{Leaving, System};
use crate::ir::WordId;
use crate::runtime::{Outcome, Throw, terminal};
use crate::words::{self, embedded};
pub use error::Error;
pub use stacks::Stacks;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::rc::Rc;

/// A whole Forth system, with its own dictionary, memory and stacks.
///
/// An instance stays on the thread that made it; any number of threads may each make their own.
///
/// # Safety
///
/// Forth can store to any address and call any C function, so every method that runs Forth code is
/// `unsafe`: the caller trusts that code as it would trust a C library. Common mistakes, such as an
/// unmapped address, an empty stack or a division by zero, come back as an [`Error`], but a store
/// that happens to hit the host's memory is not noticed. This is no sandbox.
///
/// # Signals
///
/// The first instance installs handlers for `SIGSEGV`, `SIGBUS`, `SIGFPE`, `SIGILL` and `SIGTRAP`,
/// which pass every signal that Forth code did not cause to the handler that was there before. So
/// install yours first. Each thread with an instance gets an alternate signal stack.
pub struct Forth {
    system: Box<System>,
    captured: Captured,
    /// A closure's panic, on its way past the native frames.
    panic: Rc<Cell<Option<Box<dyn Any + Send>>>>,
}

#[derive(Clone, Default)]
struct Captured(Rc<RefCell<Vec<u8>>>);

impl Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Forth {
    /// Makes a system with every built-in word. Fails if its address space cannot be reserved.
    pub fn new() -> Result<Forth, Error> {
        let system =
            System::new(Default::default(), Default::default(), words::WORD_SETS).map_err(|error| {
                Error::throw(Throw::ALLOCATE_FAILED.code, format!("cannot reserve memory for Forth: {error}"))
            })?;
        Ok(Forth { system: Box::new(system), captured: Captured::default(), panic: Rc::default() })
    }

    /// Interprets source text of any number of lines, which must finish the definitions that it starts.
    ///
    /// After a THROW the stacks are empty, and the words defined so far remain.
    ///
    /// ```
    /// let mut forth = pathforth::Forth::new()?;
    /// // SAFETY: this program stores nowhere.
    /// let error = unsafe { forth.evaluate("1 0 /") }.unwrap_err();
    /// assert_eq!((error.code(), error.to_string()), (Some(-10), "division by zero".into()));
    /// # Ok::<(), pathforth::Error>(())
    /// ```
    ///
    /// # Safety
    /// The code must not corrupt the process; see [`Forth`].
    pub unsafe fn evaluate(&mut self, source: impl AsRef<[u8]>) -> Result<(), Error> {
        let (words, texts) = (self.system.dictionary.count(), self.system.sources.count());
        let result = self.run(|system| system.interpret_text("<evaluate>", source.as_ref()));
        // Only backtraces need the text later, so a host that defines nothing can go on for ever.
        let System { dictionary, sources, .. } = &mut *self.system;
        if dictionary.count() == words {
            sources.truncate(texts, dictionary[WordId(words as u32 - 1)].position);
        }
        result
    }

    /// Interprets a file, as INCLUDED does.
    ///
    /// # Safety
    /// The code must not corrupt the process; see [`Forth`].
    pub unsafe fn include(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.run(|system| words::include_file(system, path.as_ref().as_os_str().as_bytes()))
    }

    /// Runs the word of this name in the search order.
    ///
    /// # Safety
    /// The word must not corrupt the process, given what is on the stacks; see [`Forth`].
    pub unsafe fn call(&mut self, name: &str) -> Result<(), Error> {
        self.run(|system| {
            let found = system.find_name(name.as_bytes())?;
            let word =
                found.ok_or_else(|| system.fail(Throw::UNDEFINED, format!("undefined word `{name}`")))?;
            system.execute(system.dictionary.resolve(word))?;
            system.task.data().check().and(system.task.floats().check())
        })
    }

    /// Defines a word that runs a closure.
    ///
    /// An error that the closure returns is thrown, so CATCH can get it. A panic stops the Forth code,
    /// and goes on from the method that ran it.
    ///
    /// ```
    /// let mut forth = pathforth::Forth::new()?;
    /// forth.define("bits", |stacks| {
    ///     let cell = stacks.pop()?;
    ///     stacks.push(cell.count_ones().into())
    /// })?;
    /// // SAFETY: this program stores nowhere.
    /// unsafe { forth.evaluate("255 bits")? };
    /// assert_eq!(forth.pop()?, 8);
    /// # Ok::<(), pathforth::Error>(())
    /// ```
    pub fn define(
        &mut self,
        name: &str,
        closure: impl FnMut(&mut Stacks) -> Result<(), Error> + 'static,
    ) -> Result<(), Error> {
        if name.is_empty() || name.bytes().any(crate::interpreter::is_blank) {
            return Err(Error::throw(Throw::BAD_NAME.code, format!("{name:?} cannot be the name of a word")));
        }
        // `Stacks` runs none of the program's words, so the closure is never entered twice.
        let (closure, panic) = (RefCell::new(closure), Rc::clone(&self.panic));
        let guarded = Rc::new(move |system: &mut System| {
            match panic::catch_unwind(AssertUnwindSafe(|| closure.borrow_mut()(&mut Stacks(system)))) {
                Ok(result) => result.map_err(|error| error.raise(system)),
                Err(payload) => {
                    panic.set(Some(payload));
                    Err(system.leave(Leaving::Bye(1)))
                }
            }
        });
        self.run(|system| embedded::define(system, name, guarded))
    }

    /// Pushes a cell on the data stack.
    pub fn push(&mut self, value: i64) -> Result<(), Error> {
        self.stacks().push(value)
    }

    /// Pops a cell from the data stack.
    pub fn pop(&mut self) -> Result<i64, Error> {
        self.stacks().pop()
    }

    /// The stacks, for floats and strings too.
    pub fn stacks(&mut self) -> Stacks<'_> {
        Stacks(&mut self.system)
    }

    /// From now on, keeps the program's output for [`Forth::take_output`] instead of printing it.
    ///
    /// ```
    /// let mut forth = pathforth::Forth::new()?;
    /// forth.capture_output();
    /// // SAFETY: this program stores nowhere.
    /// unsafe { forth.evaluate("6 7 * .")? };
    /// assert_eq!(forth.take_output(), b"42 ");
    /// # Ok::<(), pathforth::Error>(())
    /// ```
    pub fn capture_output(&mut self) {
        // Every method leaves the output written out, so there is nothing to fail on.
        let _ = self.system.divert_output(Box::new(self.captured.clone()));
    }

    /// The output that was captured since the last call.
    pub fn take_output(&mut self) -> Vec<u8> {
        // Capturing cannot fail, and nothing else is asked for here.
        let _ = self.system.flush_output();
        self.captured.0.take()
    }

    fn run(&mut self, action: impl FnOnce(&mut System) -> Outcome) -> Result<(), Error> {
        let system = &mut *self.system;
        let outcome = system.expect_closed(action).and_then(|()| system.flush_output());
        terminal::restore();
        let Err(throw) = outcome else {
            return Ok(());
        };
        let (error, panic) = (Error::take(system, throw), self.panic.take());
        // If this fails too, the first error is still the one to give.
        let _ = system.flush_output();
        system.abandon_definitions(0);
        if panic.is_some() || matches!(error, Some(Error::Throw { .. })) {
            system.start_afresh();
        }
        match panic {
            Some(payload) => panic::resume_unwind(payload),
            None => error.map_or(Ok(()), Err),
        }
    }
}

/// Writes out what the program's open files still hold. To see a failure, close them in Forth.
impl Drop for Forth {
    fn drop(&mut self) {
        let _ = self.system.finish();
    }
}
