//! What can go wrong, as the host sees it.

use crate::interpreter::{Leaving, System};
use crate::runtime::Throw;
use std::fmt;

/// Why Forth code did not run to its end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A THROW that nothing caught. Faults, such as a bad address, are THROWs too.
    Throw {
        /// The standard's code, such as -13 for an undefined word, or the program's own.
        code: i64,
        /// The cause, in a few words.
        message: String,
        /// The cause with the source line and a backtrace, as the `pathforth` command shows it.
        report: String,
    },
    /// The program ran `bye` or `(bye)` with this status. The process and the instance go on.
    Bye(i32),
}

impl Error {
    /// An error for a closure to return; CATCH sees `code`. Zero, which is no error, becomes -1.
    pub fn throw(code: i64, message: impl Into<String>) -> Error {
        let message = message.into();
        Error::Throw {
            code: if code == 0 { Throw::ABORT.code } else { code },
            report: message.clone(),
            message,
        }
    }

    /// The THROW code, if this is a THROW.
    pub fn code(&self) -> Option<i64> {
        if let Error::Throw { code, .. } = self { Some(*code) } else { None }
    }

    /// None after QUIT, which only ends the running code.
    pub(super) fn take(system: &mut System, throw: Throw) -> Option<Error> {
        match system.take_error(throw) {
            Ok(Leaving::Quit) => None,
            Ok(Leaving::Bye(status)) => Some(Error::Bye(status)),
            // A shell would show this status. The host's process is not ours to end.
            Ok(Leaving::Signal(signal)) => Some(Error::Bye(128 + signal)),
            Err(report) => Some(Error::Throw {
                code: report.code,
                message: system.cause(&report),
                report: system.render(&report, false),
            }),
        }
    }

    pub(super) fn raise(self, system: &mut System) -> Throw {
        match self {
            Error::Throw { code: 0, message, .. } => system.fail(Throw::ABORT, message),
            Error::Throw { code, message, .. } => system.fail(Throw::new(code), message),
            Error::Bye(status) => system.leave(Leaving::Bye(status)),
        }
    }
}

/// Shows the message, or with `{:#}` the whole report.
impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Throw { report, .. } if formatter.alternate() => formatter.write_str(report),
            Error::Throw { message, .. } => formatter.write_str(message),
            Error::Bye(status) => write!(formatter, "the program left with status {status}"),
        }
    }
}

impl std::error::Error for Error {}
