//! The registers of the code that a signal interrupted.

use libc::{REG_R8, REG_RAX, REG_RBP, REG_RBX, REG_RCX, REG_RDI, REG_RDX, REG_RIP, REG_RSI, REG_RSP};
use libc::{c_int, c_void, ucontext_t};

/// The code space goes on for this far beyond any instruction, so that one can be decoded.
const LONGEST_INSTRUCTION: usize = 15;

/// What is changed here takes effect when the handler returns.
pub struct SignalContext<'a>(&'a mut [i64; 23]);

impl SignalContext<'_> {
    /// # Safety
    /// `context` must be what the kernel passed to the running handler.
    pub unsafe fn new(context: *mut c_void) -> Self {
        // SAFETY: the caller vouches for it.
        SignalContext(unsafe { &mut (*context.cast::<ucontext_t>()).uc_mcontext.gregs })
    }

    fn get(&self, register: c_int) -> i64 {
        self.0[register as usize]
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
        self.0[REG_RIP as usize] = address as i64;
    }

    /// Goes on at the glue's `unwind`, which is at this address.
    pub fn throw(&mut self, code: i64, unwind: usize) {
        self.0[REG_RAX as usize] = code;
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
