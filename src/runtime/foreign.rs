//! Shared libraries, and the calls between Forth and C.
//!
//! C runs on Rust's stack. A THROW in a callback is held until the C function has returned.

use super::layout::{Layout, with_active};
use super::machine::Machine;
use super::task::Task;
use super::{Outcome, Throw};
use crate::target::{self, Signature};
use std::ffi::{CStr, CString, c_void};
use std::io::{self, Write};

/// A loaded library. It is never unloaded, since Forth may hold its addresses anywhere.
#[derive(Clone, Copy)]
pub struct Library(*mut c_void);

impl Library {
    /// The program itself and what it is linked with, which includes the C library.
    pub const PROGRAM: Library = Library(libc::RTLD_DEFAULT);

    /// On failure, gives the loader's explanation.
    pub fn open(name: &[u8]) -> Result<Library, String> {
        let name = CString::new(name).map_err(|error| error.to_string())?;
        // SAFETY: the name is a C string. The library's initialisers are trusted as the Forth program is.
        let handle = unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_NOW) };
        if handle.is_null() {
            // SAFETY: after a failure `dlerror` gives a C string that lasts until this thread's next call.
            return Err(unsafe { CStr::from_ptr(libc::dlerror()) }.to_string_lossy().into());
        }
        Ok(Library(handle))
    }

    pub fn find(self, symbol: &str) -> Option<usize> {
        let symbol = CString::new(symbol).ok()?;
        // SAFETY: the handle is never closed, and the name is a C string.
        Some(unsafe { libc::dlsym(self.0, symbol.as_ptr()) } as usize).filter(|&address| address != 0)
    }
}

/// The buffer that `printf` writes to.
pub struct CStdout;

unsafe extern "C" {
    static mut stdout: *mut libc::FILE;
}

impl Write for CStdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // SAFETY: the C library keeps the stream valid, and reads only the slice.
        let written = unsafe { libc::fwrite(bytes.as_ptr().cast(), 1, bytes.len(), stdout) };
        if written == 0 && !bytes.is_empty() { Err(io::Error::last_os_error()) } else { Ok(written) }
    }

    fn flush(&mut self) -> io::Result<()> {
        // SAFETY: the C library keeps the stream valid.
        if unsafe { libc::fflush(stdout) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }
}

impl Machine {
    /// Makes a routine that calls `function`. A host word whose body cell holds its address runs it.
    pub fn add_c_call(&mut self, signature: &Signature, function: usize) -> Outcome<usize> {
        let Layout { registers, interface, glue, .. } = &*self.layout;
        let stacks = [registers.data.end(), registers.floats.end()];
        self.code.add_c_routine(|base| {
            target::assemble_c_call(base, interface, glue.unwind.start, stacks, signature, function)
        })
    }

    /// Makes a C function that runs the host word `runner`, whose effect is `( frame number -- result )`.
    pub fn add_callback(&mut self, runner: u32, number: usize) -> Outcome<usize> {
        let arguments = [&raw const *self.layout as i64, runner.into(), number as i64];
        self.code.add_c_routine(|base| {
            target::assemble_callback(base, called_back as *const () as usize, arguments)
        })
    }
}

impl Task {
    /// Pushes the arguments that C passed to a callback.
    pub fn push_c_arguments(&self, frame: i64, signature: &Signature) -> Outcome {
        let offsets = || target::callback_arguments(signature);
        let cells =
            self.memory.bytes(frame, offsets().map(|(_, offset)| offset + 8).max().unwrap_or(0) as i64)?;
        offsets().try_for_each(|(kind, offset)| {
            let bits = bytemuck::pod_read_unaligned(&cells[offset..offset + 8]);
            [self.data(), self.floats()][kind.stack()].push(kind.to_forth(bits))
        })
    }
}

extern "C" fn called_back(machine: *const Layout, runner: u32, number: i64, frame: i64) -> i64 {
    let run = |layout: &Layout| {
        let registers = &layout.registers;
        if !std::ptr::eq(layout, machine) || !registers.in_c.replace(false) {
            return None;
        }
        let attempt = || {
            registers.data.push(frame).and_then(|()| registers.data.push(number))?;
            // SAFETY: this thread is inside a C call of this machine, so `enter` has set the function
            // and its context, and nothing uses the host until that call returns.
            let code = unsafe {
                std::mem::transmute::<usize, extern "C" fn(usize, u32) -> i64>(registers.call_host.get())(
                    registers.context.get(),
                    runner,
                )
            };
            if code == 0 { registers.data.pop() } else { Err(Throw::new(code)) }
        };
        let result = if registers.held_throw.get() == 0 { attempt() } else { Ok(0) };
        registers.in_c.set(true);
        Some(result.inspect_err(|throw| registers.held_throw.set(throw.code)).unwrap_or(0))
    };
    with_active(run).flatten().unwrap_or_else(|| {
        let text = b"error: a callback runs only on the thread of its Forth system, during a call of C\n";
        // SAFETY: the call reads only the text. It takes no lock, since this may be a signal handler.
        unsafe { libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len()) };
        0
    })
}
