//! How a limit on the process's memory is shared out.
//!
//! | Part | Of the limit |
//! |---|---|
//! | Data space | a quarter |
//! | The tables of words, names, lines and native code, together | about an eighth |
//! | Rust's reserve | a sixteenth |
//! | The heap, Rust and C | the rest, as they grow |

use super::mapping::PAGE;

/// With this much, everything has its usual size.
const AMPLE: usize = 12 << 30;
const SMALLEST_TABLE: usize = 1 << 20;
const SMALLEST_BUDGET: usize = 32 << 20;

/// Bytes of address space; none if there is no limit.
#[derive(Clone, Copy)]
pub struct Budget(Option<usize>);

impl Budget {
    /// The lower of `ulimit -v` and `ulimit -d`.
    pub fn of_process() -> Budget {
        let limits = [libc::RLIMIT_AS, libc::RLIMIT_DATA].map(|resource| {
            let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
            // SAFETY: the call writes only the limit.
            unsafe { libc::getrlimit(resource, &mut limit) };
            limit.rlim_cur
        });
        let lowest = limits[0].min(limits[1]);
        Budget((lowest != libc::RLIM_INFINITY).then_some(lowest as usize))
    }

    /// What to try next if the kernel refuses this, as it does when much is in use or it does not overcommit.
    pub fn halved(self) -> Option<Budget> {
        let half = self.0.unwrap_or(AMPLE).min(AMPLE) / 2;
        (half >= SMALLEST_BUDGET).then_some(Budget(Some(half)))
    }

    pub fn is_tight(self) -> bool {
        self.0.is_some_and(|bytes| bytes < AMPLE)
    }

    /// The size of a table that usually has `usual` bytes, and holds `filled` already.
    pub fn table(self, usual: usize, filled: usize) -> usize {
        let Some(bytes) = self.0 else { return usual };
        let share = (usual as u128 * bytes.min(AMPLE) as u128 / AMPLE as u128) as usize;
        (filled + share.max(SMALLEST_TABLE)).next_multiple_of(PAGE).min(usual)
    }

    pub fn data_space(self, usual: usize, filled: usize) -> usize {
        self.0.map_or(usual, |bytes| usual.min(filled + bytes / 4))
    }

    pub fn reserve(self) -> Option<usize> {
        self.0.map(|bytes| (bytes / 16).clamp(8 << 20, 1 << 30))
    }
}
