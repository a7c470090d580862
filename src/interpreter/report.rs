//! Notes where an error arose while that is still known; CATCH may yet make it moot.

use super::invisible;
use super::{SourceKind, System};
use crate::ir::Position;
use crate::native::Frame;
use crate::runtime::{Bytes, Cell, Throw, Thrown, Unwind, User};

const LONGEST_BACKTRACE: usize = 64;
const FIRST_DECLARED_CODE: i64 = -2048;
const LONGEST_QUOTATION: usize = 200;

/// Everything that is known about an error.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub code: i64,
    /// More exact than the code's standard message.
    pub message: Option<String>,
    /// The token that the interpreter was working on.
    pub position: Position,
    /// The string that was being evaluated.
    pub evaluating: Option<String>,
    /// The tokens that included the files around it, innermost first.
    pub includes: Vec<Position>,
    pub backtrace: Vec<Frame>,
    /// A name that was not found.
    pub unknown: Option<String>,
}

/// Why everything is being stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Leaving {
    Bye(i32),
    Quit,
    /// The process ends by this signal, once its buffers are written.
    Signal(i32),
}

#[derive(Default)]
pub(super) struct Errors {
    pub last: Report,
    pub leaving: Option<Leaving>,
}

impl Errors {
    /// A line has ended well, so a later THROW is a new error.
    #[inline]
    pub fn settle(&mut self) {
        self.last.code = 0;
    }
}

/// Text for a message, cut short if it is very long.
pub fn quote(text: &[u8]) -> String {
    let shown = String::from_utf8_lossy(&text[..text.len().min(LONGEST_QUOTATION)]);
    if text.len() > LONGEST_QUOTATION { format!("{shown}...") } else { shown.into_owned() }
}

impl System {
    /// An error with a message of its own.
    #[cold]
    pub fn fail(&mut self, throw: Throw, message: impl Into<String>) -> Throw {
        let throw = self.report(Throw::new(throw.code));
        self.errors.last.message = Some(message.into());
        throw
    }

    /// As [`System::fail`], blaming another place than the current token.
    pub fn fail_at(&mut self, throw: Throw, message: impl Into<String>, position: Position) -> Throw {
        let throw = self.fail(throw, message);
        self.errors.last.position = position;
        throw
    }

    /// Notes an ior, with what to say if the program throws it. No earlier one is taken for it.
    #[cold]
    pub fn note_ior(&mut self, ior: Throw, message: Option<String>) {
        match message {
            Some(message) => _ = self.task.explain(ior, message),
            None => self.task.drop_explanation(),
        }
        if self.errors.last.code == ior.code {
            self.forget_error();
        }
    }

    /// The error for a name, in the current line, that is not defined.
    #[cold]
    pub fn undefined(&mut self, name: Bytes) -> Throw {
        self.blame(name);
        let throw = self
            .fail(Throw::UNDEFINED, format!("undefined word `{}`{}", quote(&name), invisible::remark(&name)));
        self.errors.last.unknown = Some(quote(&name));
        throw
    }

    /// Notes the present place for an error from Rust, unless one has been noted.
    #[cold]
    pub fn report(&mut self, throw: Throw) -> Throw {
        if !throw.reported {
            self.note(throw.code, Thrown { return_stack: self.task.returns().pointer(), fault: None });
        }
        Throw { reported: true, ..throw }
    }

    #[cold]
    pub(super) fn report_from_word(&mut self, throw: Throw) -> Throw {
        if self.errors.leaving.is_some() {
            self.set_user(User::Handler, 0);
        } else if let Err(interrupt) = crate::runtime::check_interrupt() {
            // It is what made the word fail, if that was waiting for a file.
            return self.report(interrupt);
        }
        self.report(throw)
    }

    #[cold]
    pub(super) fn report_unwind(&mut self, Unwind { code, thrown }: Unwind) -> Throw {
        // `catch throw` passes an error on, and its first report says more than a new one would.
        let passed_on = self.errors.last.code == code
            && self.errors.last.message.is_some()
            && code != Throw::ABORT_MESSAGE.code;
        if let Some(thrown) = thrown.filter(|thrown| thrown.fault.is_some() || !passed_on) {
            self.note(code, thrown);
        }
        Throw { code, reported: true }
    }

    fn note(&mut self, code: i64, Thrown { return_stack, fault }: Thrown) {
        let (source, outer) = (self.input.source, &self.input.outer);
        let inner = outer.iter().skip(1).chain([&source]);
        let includes =
            outer.iter().zip(inner).filter(|(_, inner)| matches!(inner.kind, SourceKind::File { .. }));
        let mut includes: Vec<_> =
            includes.map(|(outer, _)| outer.token).filter(|&token| token != Position::default()).collect();
        includes.reverse();
        let bad_address = fault.filter(|_| code == Throw::BAD_ADDRESS.code);
        let explanation = self.task.take_explanation(code);
        self.errors.last = Report {
            code,
            message: bad_address
                .map(|(_, address)| format!("invalid memory address ${address:X}"))
                .or(explanation)
                .or_else(|| self.abort_text(code))
                .or_else(|| self.declared_message(code)),
            position: source.token,
            evaluating: (source.kind == SourceKind::Text).then(|| quote(&source.line)),
            includes,
            backtrace: self.native.units.backtrace(
                self.task.returns(),
                fault.map(|(at, _)| at),
                return_stack,
                LONGEST_BACKTRACE,
            ),
            unknown: None,
        };
    }

    /// Empties the stacks and stops compiling, as after an error that nothing caught.
    pub fn start_afresh(&mut self) {
        self.abandon_definitions(0);
        self.set(Cell::State, 0);
        [self.task.data(), self.task.floats(), self.task.locals()].iter().for_each(|stack| stack.clear());
    }

    fn abort_text(&self, code: i64) -> Option<String> {
        let text =
            self.machine.memory.bytes(self.user(User::AbortText), self.user(User::AbortLength)).ok()?;
        (code == Throw::ABORT_MESSAGE.code && !text.is_empty())
            .then(|| String::from_utf8_lossy(&text).into_owned())
    }

    /// The message that `exception` gave a code. Its table holds an address and a length for each.
    fn declared_message(&self, code: i64) -> Option<String> {
        let (memory, table) = (&self.machine.memory, self.get(Cell::Messages));
        let offset = FIRST_DECLARED_CODE.checked_sub(code)?.checked_mul(16)?;
        (table != 0 && (0..memory.fetch(table).ok()?).contains(&offset)).then_some(())?;
        let [length, address] = [8, 16].map(|field| memory.fetch(table + offset + field).ok());
        memory.bytes(address?, length?).ok().map(|text| String::from_utf8_lossy(&text).into_owned())
    }

    /// Forgets the last error, so that the next THROW of its code is reported afresh.
    pub fn forget_error(&mut self) {
        self.errors.last = Report::default();
    }

    /// Stops everything that is running; no CATCH sees it.
    pub fn leave(&mut self, how: Leaving) -> Throw {
        self.errors.leaving = Some(how);
        self.set_user(User::Handler, 0);
        Throw { reported: true, ..Throw::ABORT }
    }

    /// Calls off the order to leave, if that is what the error on its way is.
    pub fn take_leaving(&mut self) -> Option<Leaving> {
        self.errors.leaving.take()
    }

    /// What an error that reached the top means: an order to leave, or a report.
    pub fn take_error(&mut self, throw: Throw) -> Result<Leaving, Box<Report>> {
        self.report(throw);
        if let Some(signal) = crate::runtime::ending_signal() {
            self.errors.leaving = Some(Leaving::Signal(signal));
        } else if throw.code == Throw::BROKEN_PIPE.code && crate::runtime::signals_are_ours() {
            self.errors.leaving = Some(Leaving::Signal(libc::SIGPIPE));
        }
        self.errors.leaving.take().ok_or_else(|| Box::new(std::mem::take(&mut self.errors.last)))
    }
}
