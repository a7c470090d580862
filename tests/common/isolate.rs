//! Runs a check in a forked process, since wrong machine code can crash or loop for ever.

use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::Mutex;

/// Gives the check's own verdict, or says how it ended without one. `seconds` is processor time.
pub fn isolated(seconds: u64, check: impl FnOnce() -> Result<(), String>) -> Result<(), String> {
    let (mut reader, writer) = std::io::pipe().unwrap();
    // SAFETY: the child has this thread alone. It allocates, which glibc keeps sound across a fork;
    // a lock that another test held at this moment would at worst make it wait.
    let child = unsafe { libc::fork() };
    assert!(child >= 0, "cannot fork");
    if child == 0 {
        let writer = Mutex::new(writer);
        let conclude = move |verdict: Result<(), String>| {
            let _ = writer.lock().unwrap().write_all(verdict.clone().err().unwrap_or_default().as_bytes());
            // SAFETY: it ends the child at once, which owns nothing that needs closing.
            unsafe { libc::_exit(verdict.is_err().into()) }
        };
        let conclude = &*Box::leak(Box::new(conclude));
        std::panic::set_hook(Box::new(move |panic| conclude(Err(panic.to_string()))));
        // SAFETY: the call only reads the limit.
        unsafe { libc::setrlimit(libc::RLIMIT_CPU, &libc::rlimit { rlim_cur: seconds, rlim_max: seconds }) };
        conclude(check());
        unreachable!("the child has ended");
    }
    drop(writer);
    let (mut message, mut status) = (String::new(), 0);
    reader.read_to_string(&mut message).unwrap();
    // SAFETY: the call only writes `status`.
    unsafe { libc::waitpid(child, &mut status, 0) };
    match ExitStatus::from_raw(status) {
        status if status.success() => Ok(()),
        status if status.signal() == Some(libc::SIGKILL) => Err("it does not end".into()),
        status if message.is_empty() => Err(format!("it ended with {status}")),
        _ => Err(message),
    }
}
