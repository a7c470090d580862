//! Starts shell commands and waits for them, as POSIX's `system` and `popen` do.

use super::interrupts::{leaving_keyboard_to_child, signals_are_ours};
use super::pending::interrupt_is_waiting;
use super::{os, signals, terminal};
use libc::{c_int, sigset_t};
use std::ffi::CString;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};

#[derive(Clone, Copy, PartialEq)]
pub enum Pipe {
    FromCommand,
    ToCommand,
}

pub struct Child {
    pub id: i32,
    /// Our end, which later commands do not inherit.
    pub pipe: Option<OwnedFd>,
}

/// Starts a command, which finds the terminal as the process found it.
pub fn start(command: &[u8], pipe: Option<Pipe>) -> io::Result<Child> {
    let Some(pipe) = pipe else {
        return Ok(Child { id: spawn(command, None, None)?, pipe: None });
    };
    let (reader, writer) = io::pipe()?;
    let (ours, theirs, number): (OwnedFd, OwnedFd, _) = match pipe {
        Pipe::FromCommand => (reader.into(), writer.into(), libc::STDOUT_FILENO),
        Pipe::ToCommand => (writer.into(), reader.into(), libc::STDIN_FILENO),
    };
    Ok(Child { id: spawn(command, Some((&theirs, number)), None)?, pipe: Some(ours) })
}

/// The wait status of a child, or -1 if the process ignores SIGCHLD, so that the kernel keeps none.
/// Fails if an interrupt is waiting.
pub fn wait(child: i32) -> io::Result<i32> {
    let mut status = 0;
    while !interrupt_is_waiting() {
        // SAFETY: the call writes only the status.
        if unsafe { libc::waitpid(child, &mut status, 0) } == child {
            return Ok(status);
        }
        if io::Error::last_os_error().kind() != io::ErrorKind::Interrupted {
            return Ok(-1);
        }
    }
    Err(io::Error::from_raw_os_error(libc::EINTR))
}

/// Runs a command, and gives its wait status. Ctrl-C is the command's business meanwhile.
pub fn run(command: &[u8]) -> io::Result<i32> {
    let mut mask = signals::set_of(&[]);
    // SAFETY: the call reads one set and writes the other. A handler of SIGCHLD could take the status.
    unsafe { libc::pthread_sigmask(libc::SIG_BLOCK, &signals::set_of(&[libc::SIGCHLD]), &mut mask) };
    let status = leaving_keyboard_to_child(|| wait(spawn(command, None, Some(&mask))?));
    // SAFETY: the call only reads the set.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &mask, std::ptr::null_mut()) };
    status
}

/// `redirection` is a descriptor, and the number that the command knows it by.
fn spawn(command: &[u8], redirection: Option<(&OwnedFd, c_int)>, mask: Option<&sigset_t>) -> io::Result<i32> {
    unsafe extern "C" {
        static environ: *const *mut libc::c_char;
    }
    // The kernel would refuse it too, and a copy might not fit.
    if command.len() >= os::longest_argument() {
        return Err(io::Error::from_raw_os_error(libc::E2BIG));
    }
    let command = CString::new(command).map_err(|_| io::Error::from_raw_os_error(libc::EINVAL))?;
    let arguments = [c"sh".as_ptr(), c"-c".as_ptr(), c"--".as_ptr(), command.as_ptr(), std::ptr::null()];
    // Rust programs ignore SIGPIPE, which their children do not expect.
    let defaults = signals::set_of(if signals_are_ours() { &[] } else { &[libc::SIGPIPE] });
    terminal::restore();
    let mut child = 0;
    // SAFETY: both structs are initialised before use and destroyed after it, and the arguments are
    // C strings that end with a null pointer.
    let error = unsafe {
        let (mut actions, mut attributes) = std::mem::zeroed();
        libc::posix_spawn_file_actions_init(&mut actions);
        libc::posix_spawnattr_init(&mut attributes);
        libc::posix_spawnattr_setsigdefault(&mut attributes, &defaults);
        let mut flags = libc::POSIX_SPAWN_SETSIGDEF;
        if let Some(mask) = mask {
            libc::posix_spawnattr_setsigmask(&mut attributes, mask);
            flags |= libc::POSIX_SPAWN_SETSIGMASK;
        }
        libc::posix_spawnattr_setflags(&mut attributes, flags as libc::c_short);
        let mut error = redirection.map_or(0, |(file, number)| {
            libc::posix_spawn_file_actions_adddup2(&mut actions, file.as_raw_fd(), number)
        });
        if error == 0 {
            let (shell, arguments) = (c"/bin/sh".as_ptr(), arguments.as_ptr().cast());
            error = libc::posix_spawn(&mut child, shell, &actions, &attributes, arguments, environ);
        }
        libc::posix_spawnattr_destroy(&mut attributes);
        libc::posix_spawn_file_actions_destroy(&mut actions);
        error
    };
    if error == 0 { Ok(child) } else { Err(io::Error::from_raw_os_error(error)) }
}
