//! What ties a system to C and to the Rust program around it, and what it does when C forks or exits.

use super::{Leaving, System};
use crate::runtime::{self, Library, Outcome};
use crate::target::{CType, Signature};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};
use std::io::Write;
use std::rc::Rc;

/// What a name in a C declaration stands for.
#[derive(Clone, Serialize, Deserialize)]
pub enum DeclaredType {
    Void,
    Scalar(CType),
    /// Only a pointer to it can be used; the text says why.
    Opaque(String),
}

pub type TypeNames = BTreeMap<String, DeclaredType>;

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CLink {
    Library(Vec<u8>),
    Function(String, Signature),
    Variable(String),
    /// The xt that it runs.
    Callback(i64, Signature),
}

pub type RustClosure = Rc<dyn Fn(&mut System) -> Outcome>;

#[derive(Default, Serialize, Deserialize)]
pub struct Foreign {
    /// In the order in which they were made, so that an image can make them again at the same
    /// addresses. Each has that of its routine, or of the cell that points to a variable.
    pub links: Vec<(CLink, i64)>,
    pub type_names: TypeNames,
    /// The addresses of `links`, by each link and by the address in C that it leads to.
    #[serde(skip)]
    pub made: HashMap<(CLink, usize), i64, foldhash::fast::FixedState>,
    /// Oldest first.
    #[serde(skip)]
    pub libraries: Vec<Library>,
    /// Only a Rust program defines any, and it builds no executables.
    #[serde(skip)]
    pub closures: Vec<RustClosure>,
}

impl System {
    /// C's `exit` has chosen a status already, which must not claim success if data was lost.
    pub(super) fn finish_in_exit(&mut self) {
        let Err(throw) = self.finish() else { return };
        match self.take_error(throw) {
            Ok(Leaving::Signal(signal)) => runtime::end_by_signal(signal),
            Ok(Leaving::Bye(_) | Leaving::Quit) => {}
            Err(report) => {
                let _ = writeln!(std::io::stderr(), "{}", self.render(&report, false));
                runtime::exit_with_failure()
            }
        }
    }

    pub(super) fn flush_for_fork(&mut self) -> Outcome {
        self.flush_files().map_err(|throw| self.report_from_word(throw))
    }
}
