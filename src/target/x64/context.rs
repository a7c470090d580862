//! The registers of the code that a signal interrupted.

use super::c_calls::SAVED_BYTES;
use libc::{REG_R8, REG_RAX, REG_RBP, REG_RBX, REG_RCX, REG_RDI, REG_RDX, REG_RIP, REG_RSI, REG_RSP};
use libc::{c_int, c_void, ucontext_t};

/// The code space goes on for this far beyond any instruction, so that one can be decoded.
const LONGEST_INSTRUCTION: usize = 15;

/// What is changed here takes effect when the handler returns.
pub struct SignalContext<'a>(&'a mut ucontext_t);

impl SignalContext<'_> {
    /// # Safety
    /// `context` must be what the kernel passed to the running handler.
    pub unsafe fn new(context: *mut c_void) -> Self {
        // SAFETY: the caller vouches for it.
        SignalContext(unsafe { &mut *context.cast() })
    }

    /// What was interrupted, if the callback with this frame was called as a signal handler.
    ///
    /// # Safety
    /// The frame must be that of a running callback's routine.
    #[inline]
    pub unsafe fn of_handler(frame: usize) -> Option<Self> {
        /// `mov rax, 15; syscall`, by which debuggers and unwinders know the end of a handler too.
        const SIGNAL_RETURN: [u8; 9] = [0x48, 0xC7, 0xC0, 0x0F, 0, 0, 0, 0x0F, 0x05];
        let return_address = (frame + SAVED_BYTES as usize) as *mut *const u8;
        // SAFETY: a byte is read only while those before it are the start of an instruction that goes
        // on. The kernel puts the context right after a handler's return address.
        unsafe {
            let matches =
                SIGNAL_RETURN.iter().enumerate().all(|(index, &byte)| *(*return_address).add(index) == byte);
            matches.then(|| SignalContext::new(return_address.add(1).cast()))
        }
    }

    /// The signals that were blocked.
    pub fn mask(&self) -> &libc::sigset_t {
        &self.0.uc_sigmask
    }

    /// `syscall` leaves the address after it in rcx, and the kernel steps back for a call that it restarts.
    pub fn was_in_system_call(&self) -> bool {
        [0, 2].contains(&self.get(REG_RCX).wrapping_sub(self.get(REG_RIP)))
    }

    /// That of the system call, if there was one.
    pub fn first_argument(&self) -> i64 {
        self.get(REG_RDI)
    }

    /// Whether the signal came while a system call was blocked.
    pub fn was_waiting(&self) -> bool {
        let restarts = self.get(REG_RCX) != self.get(REG_RIP);
        self.was_in_system_call() && (restarts || self.get(REG_RAX) == -i64::from(libc::EINTR))
    }

    fn get(&self, register: c_int) -> i64 {
        self.0.uc_mcontext.gregs[register as usize]
    }

    /// The instruction that faulted, or that was about to run.
    pub fn instruction(&self) -> usize {
        self.get(REG_RIP) as usize
    }

    /// Forth's return stack pointer, if compiled code was running.
    pub fn return_stack(&self) -> usize {
        self.get(REG_RSP) as usize
    }

    pub fn go_on_at(&mut self, address: usize) {
        self.0.uc_mcontext.gregs[REG_RIP as usize] = address as i64;
    }

    /// Calls a function on the interrupted stack, below its red zone and aligned as after a call.
    pub fn call(&mut self, function: extern "C" fn() -> !) {
        self.0.uc_mcontext.gregs[REG_RSP as usize] = ((self.get(REG_RSP) - 128) & !15) - 8;
        self.go_on_at(function as usize);
    }

    /// Goes on at the glue's `unwind`, which is at this address.
    pub fn throw(&mut self, code: i64, unwind: usize) {
        self.0.uc_mcontext.gregs[REG_RAX as usize] = code;
        self.go_on_at(unwind);
    }

    /// Dividing by zero and overflowing raise the same trap, so the divisor has to tell them apart.
    ///
    /// # Safety
    /// The instruction must lie in a compiled word.
    pub unsafe fn divided_by_zero(&self) -> bool {
        // SAFETY: the code space goes on beyond every word.
        let code = unsafe { &*(self.instruction() as *const [u8; LONGEST_INSTRUCTION]) };
        // Forth code was interrupted, so this thread holds no lock that the decoder's allocations need.
        let divisor = iced_x86::Decoder::new(64, code, 0).decode().op0_register();
        let first_eight = [REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI];
        match (divisor as usize).wrapping_sub(iced_x86::Register::RAX as usize) {
            number @ 0..8 => self.get(first_eight[number]) == 0,
            number @ 8..16 => self.get(REG_R8 + number as c_int - 8) == 0,
            _ => false,
        }
    }
}
