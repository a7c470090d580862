//! Facility: the screen and the clock.

use crate::forth;
use crate::interpreter::builtin::{WordSet, cells, word};
use crate::runtime::os;
use std::time::{Duration, SystemTime};

pub static WORDS: WordSet = WordSet {
    name: "Facility",
    sources: &[forth::FACILITY],
    prepare: None,
    words: &[
        word(
            "form",
            "( -- rows columns )",
            cells(0, 2),
            "The size of the terminal; 24 by 80 without one.",
            |forth| forth.push_all(os::terminal_size().unwrap_or([24, 80]).map(i64::from)),
        ),
        word("ns", "( ud -- )", cells(2, 0), "Wait for ud nanoseconds.", |forth| {
            let nanoseconds = forth.pop_double()?.clamp(0, i64::MAX.into());
            forth.flush_output()?;
            os::sleep(Duration::from_nanos(nanoseconds as u64));
            Ok(())
        }),
        word("ntime", "( -- ud )", cells(0, 2), "Nanoseconds since 1970.", |forth| {
            forth.push_double(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as i128)
        }),
        word(
            "cputime",
            "( -- d1 d2 )",
            cells(0, 4),
            "Microseconds of processor time in the program and in the kernel.",
            |forth| {
                os::processor_microseconds().into_iter().try_for_each(|time| forth.push_double(time.into()))
            },
        ),
        word(
            "time&date",
            "( -- second minute hour day month year )",
            cells(0, 6),
            "The local time.",
            |forth| forth.push_all(os::local_time().map(i64::from)),
        ),
    ],
};
