//! What the library needs in order to call the kernel.

use crate::forth;
use crate::interpreter::builtin::{VARIES, WordSet, cells, task_word, user_variable, word};
use crate::runtime::{Throw, User};

/// Pairs each name with its value in the `libc` crate.
macro_rules! numbers {
    ($($name:ident)*) => { &[$((stringify!($name), libc::$name as i64)),*] };
}

const NUMBERS: &[(&str, i64)] = numbers! {
    EINTR EAGAIN EBADF EFAULT EPIPE ESPIPE ENAMETOOLONG POLLIN POLLOUT SEEK_SET SEEK_CUR TCGETS TIOCGWINSZ
    SYS_read SYS_write SYS_pread64 SYS_lseek SYS_openat SYS_close SYS_ioctl SYS_ppoll SYS_statx SYS_ftruncate
    SYS_unlinkat SYS_renameat SYS_mkdirat SYS_chdir SYS_getcwd SYS_getdents64 SYS_nanosleep SYS_getrusage
    O_RDONLY O_WRONLY O_RDWR O_CREAT O_TRUNC O_CLOEXEC O_DIRECTORY AT_FDCWD AT_EMPTY_PATH AT_REMOVEDIR
    STATX_BASIC_STATS S_IFMT S_IFDIR RUSAGE_SELF
};

pub static WORDS: WordSet = WordSet {
    name: "System calls",
    sources: &[forth::SYSTEM_CALLS],
    prepare: None,
    words: &[
        word(
            "(os)",
            "( C: \"name\" -- )",
            VARIES,
            "Internal: compile the number that the system's headers give a name.",
            |forth| {
                let name = forth.expect_name()?;
                let found = NUMBERS.iter().find(|(known, _)| known.as_bytes() == &*name);
                let &(_, number) = found.ok_or_else(|| forth.undefined(name))?;
                forth.compile_literal(number)
            },
        )
        .compile_only(),
        user_variable("(busy)", User::Busy, "Internal: true while an interrupt must wait."),
        user_variable("(results)", User::Results, "Internal: the pair that a leaf gives beside its result."),
        task_word(
            "(take-interrupt)",
            "( -- )",
            cells(0, 0),
            "Internal: like every Rust word, throw an interrupt that is waiting.",
            |_| Ok(()),
        ),
        task_word(
            "(explain)",
            "( addr u n -- n )",
            cells(3, 1),
            "Internal: keep a message for an error that is about to be thrown.",
            |task| {
                let (code, message) = (task.pop()?, task.pop_bytes()?);
                task.explain(Throw::new(code), String::from_utf8_lossy(&message));
                task.push(code)
            },
        ),
    ],
};
