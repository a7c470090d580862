//! What Linux and its C library are like on this processor.

/// Whatever is mapped or protected starts and ends at a multiple of this.
pub const LARGEST_PAGE: usize = 4096;

/// The size of the running kernel's pages.
pub fn page_size() -> usize {
    LARGEST_PAGE
}

/// Where the first system of a process has each of its regions, so that an image can come back to them.
pub mod home {
    /// Memory here can be reached by an instruction's displacement.
    pub const LOW_MEMORY: usize = 16 << 20;
    pub const HEAP: usize = 0x1000_0000_0000;
    pub const HIGH_MEMORY: usize = 0x2000_0000_0000;
    /// The glue; stubs lie below it. The stacks are near, so that both need the same upper page tables.
    pub const CODE: usize = 0x3000_1000_0000;
    pub const STACKS: usize = 0x3000_2400_0000;
}

pub const CHAR_IS_SIGNED: bool = true;
pub const WIDE_CHAR_IS_SIGNED: bool = true;

/// The numbers of the system calls that can copy the process.
pub const FORK_CALLS: [i64; 3] = [libc::SYS_fork, libc::SYS_clone, libc::SYS_clone3];
