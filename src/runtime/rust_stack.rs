//! How much is left of the stack that Rust and C run on. A host's thread may have a small one.

/// Enough to compile a word and to report an error.
const RESERVE: usize = 256 << 10;

thread_local! {
    /// Finding it is slow on the main thread, so it waits until someone asks.
    static LOWEST_ADDRESS: usize = lowest_address();
}

fn lowest_address() -> usize {
    // SAFETY: the attributes are read only once `pthread_getattr_np` has filled them in.
    unsafe {
        let (mut attributes, mut lowest, mut size) = (std::mem::zeroed(), std::ptr::null_mut(), 0);
        if libc::pthread_getattr_np(libc::pthread_self(), &mut attributes) == 0 {
            libc::pthread_attr_getstack(&attributes, &mut lowest, &mut size);
            libc::pthread_attr_destroy(&mut attributes);
        }
        lowest as usize
    }
}

pub fn rust_stack_is_low() -> bool {
    let here = 0_u8;
    LOWEST_ADDRESS.with(|&lowest| (&raw const here as usize).wrapping_sub(lowest) < RESERVE)
}
