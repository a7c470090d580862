//! Notes where an error arose while that is still known; CATCH may yet make it moot.

use super::invisible;
use super::{SourceKind, System};
use crate::ir::Position;
use crate::native::BacktraceFrame;
use crate::runtime::{Bytes, Cell, Throw, ThrowPlace, Thrown, Unwind, User};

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
    pub backtrace: Vec<BacktraceFrame>,
    /// If it was caught and thrown again: the backtrace of the last THROW.
    pub thrown_again: Vec<BacktraceFrame>,
    /// A name that was not found.
    pub unknown: Option<String>,
}

/// Where the error that a THROW carries arose.
enum ErrorOrigin {
    Itself,
    /// The last report is about it.
    Noted,
    /// At a fault, if it was one, with this backtrace.
    Earlier(Option<(usize, usize)>, Vec<BacktraceFrame>),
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
    pub fn note_ior(&mut self, ior: Throw, name: &[u8]) {
        self.task.explain_ior(ior, name);
        if self.task.caught().with_code(ior.code).next().is_some() {
            self.forget_error();
        }
    }

    /// The error for a name, in the current line, that is not defined.
    #[cold]
    pub fn undefined(&mut self, name: Bytes) -> Throw {
        self.blame(name);
        let (line, mut remark) = (self.input.source.line, invisible::remark(&name));
        if remark.is_empty() {
            let start = name.address().wrapping_sub(line.address()) as usize;
            let neighbours =
                [start.wrapping_sub(1), start.wrapping_add(name.len())].map(|index| line.get(index));
            remark.extend(neighbours.into_iter().find_map(|byte| invisible::remark_on_neighbour(*byte?)));
        }
        let throw = self.fail(Throw::UNDEFINED, format!("undefined word `{}`{remark}", quote(&name)));
        self.errors.last.unknown = Some(quote(&name));
        throw
    }

    /// Notes the present place for an error from Rust, unless one has been noted.
    #[cold]
    pub fn report(&mut self, throw: Throw) -> Throw {
        if throw.place == ThrowPlace::Unknown {
            let backtrace =
                self.backtrace_of(Thrown { return_stack: self.task.returns().pointer(), fault: None });
            self.note(throw.code, None, backtrace);
        }
        Throw { place: ThrowPlace::Noted, ..throw }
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
        if let Some(thrown) = thrown {
            let backtrace = self.backtrace_of(thrown);
            match self.origin_of(code, thrown, &backtrace) {
                ErrorOrigin::Itself => self.note(code, thrown.fault, backtrace),
                ErrorOrigin::Noted => self.errors.last.thrown_again = backtrace,
                ErrorOrigin::Earlier(fault, first) => {
                    self.note(code, fault, first);
                    self.errors.last.thrown_again = backtrace;
                }
            }
        }
        Throw { code, place: ThrowPlace::Noted }
    }

    /// Follows an error back through the CATCHes that passed it on.
    fn origin_of(&mut self, code: i64, thrown: Thrown, backtrace: &[BacktraceFrame]) -> ErrorOrigin {
        let (mut origin, mut earlier) = (ErrorOrigin::Itself, 0);
        loop {
            let (fault, frames) = match &origin {
                ErrorOrigin::Earlier(fault, frames) => (*fault, &frames[..]),
                _ => (thrown.fault, backtrace),
            };
            let Some(caught) = self.task.caught().with_code(code).nth(earlier) else { return origin };
            if fault.is_some() || !self.may_pass_on(frames) {
                return origin;
            }
            let Some(cells) = caught.cells else {
                return if self.errors.last.code == code { ErrorOrigin::Noted } else { origin };
            };
            let cell_at = |index| cells.get(index).copied();
            let mut frames =
                self.native.units.frames_in(caught.fault.map(|(at, _)| at), cell_at, LONGEST_BACKTRACE);
            // Where CATCH is inlined, the same address also names the words around it.
            let catch = self.find_builtin(b"catch");
            if let Some(index) = frames.iter().position(|frame| Some(frame.word) == catch) {
                frames.truncate(index + 1);
            }
            (origin, earlier) = (ErrorOrigin::Earlier(caught.fault, frames), earlier + 1);
        }
    }

    fn backtrace_of(&self, Thrown { return_stack, fault }: Thrown) -> Vec<BacktraceFrame> {
        self.native.units.backtrace(
            self.task.returns(),
            fault.map(|(at, _)| at),
            return_stack,
            LONGEST_BACKTRACE,
        )
    }

    fn note(&mut self, code: i64, fault: Option<(usize, usize)>, backtrace: Vec<BacktraceFrame>) {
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
            backtrace,
            thrown_again: Vec::new(),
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
    pub fn declared_message(&self, code: i64) -> Option<String> {
        let (memory, table) = (&self.machine.memory, self.get(Cell::Messages));
        let offset = FIRST_DECLARED_CODE.checked_sub(code)?.checked_mul(16)?;
        (table != 0 && (0..memory.fetch(table).ok()?).contains(&offset)).then_some(())?;
        let [length, address] = [8, 16].map(|field| memory.fetch(table + offset + field).ok());
        memory.bytes(address?, length?).ok().map(|text| String::from_utf8_lossy(&text).into_owned())
    }

    /// Forgets what has been caught, so that the next THROW is a new error.
    #[inline]
    pub fn forget_error(&mut self) {
        self.task.caught().clear();
    }

    /// Stops everything that is running; no CATCH sees it.
    pub fn leave(&mut self, how: Leaving) -> Throw {
        self.errors.leaving = Some(how);
        self.set_user(User::Handler, 0);
        Throw { place: ThrowPlace::Noted, ..Throw::ABORT }
    }

    /// Calls off the order to leave, if that is what the error on its way is.
    pub fn take_leaving(&mut self) -> Option<Leaving> {
        self.errors.leaving.take()
    }

    /// What an error that reached the top means: an order to leave, or a report.
    pub fn take_error(&mut self, throw: Throw) -> Result<Leaving, Box<Report>> {
        self.report(throw);
        self.forget_error();
        if let Some(signal) = crate::runtime::ending_signal() {
            self.errors.leaving = Some(Leaving::Signal(signal));
        } else if throw.code == Throw::BROKEN_PIPE.code && crate::runtime::signals_are_ours() {
            self.errors.leaving = Some(Leaving::Signal(libc::SIGPIPE));
        }
        self.errors.leaving.take().ok_or_else(|| Box::new(std::mem::take(&mut self.errors.last)))
    }
}
