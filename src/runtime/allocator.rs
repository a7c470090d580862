//! The command's allocator: the C library's, with a reserve for when that fails and a spare for when
//! it cannot be used.
//!
//! Rust aborts when an allocation fails. Under a limit on memory, a failure is instead paid from a
//! reserve of address space, and once that runs low the program gets a THROW at its next safe point.
//! So it does when a block has grown so large that nothing could pay for its next doubling.

use super::budget::Budget;
use super::mapping::{Mapping, PAGE};
use super::pending::PendingRequest;
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

const SPARE_BYTES: usize = 2 << 20;
/// `malloc` may ask the kernel for this much beyond the block.
const MALLOC_PADDING: usize = 1 << 20;
/// While the reserve is short, one allocation in this many tries to make it whole.
const REFILL_INTERVAL: usize = 4096;

static mut SPARE: [u8; SPARE_BYTES] = [0; SPARE_BYTES];
static SPARE_USED: AtomicUsize = AtomicUsize::new(0);
static AVOIDS_C_HEAP: AtomicBool = AtomicBool::new(false);

static RESERVE_START: AtomicUsize = AtomicUsize::new(0);
static RESERVE_LEFT: AtomicUsize = AtomicUsize::new(0);
static RESERVE_WANTED: AtomicUsize = AtomicUsize::new(0);
/// Allocations until the next try to refill the reserve; zero while it is whole.
static UNTIL_REFILL: AtomicUsize = AtomicUsize::new(0);

static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// For a process in which Rust runs on one thread.
pub struct Allocator;

impl Allocator {
    /// Under a limit, sets address space aside that neither Forth's heap nor C can then take.
    pub fn keep_reserve() {
        if let Some(bytes) = Budget::of_process().reserve() {
            RESERVE_WANTED.store(bytes.next_multiple_of(PAGE), Relaxed);
            refill_reserve();
        }
    }
}

/// While this is on, blocks come from the spare and none is freed, since a signal may have stopped C
/// halfway through `malloc`. Gives the earlier setting.
pub fn avoid_c_heap(avoid: bool) -> bool {
    AVOIDS_C_HEAP.swap(avoid, Relaxed)
}

/// Whether an allocation has ever been refused.
pub fn has_failed() -> bool {
    HAS_FAILED.load(Relaxed)
}

#[inline]
fn offset_in_spare(block: *mut u8) -> Option<usize> {
    Some(block.addr().wrapping_sub((&raw const SPARE).addr())).filter(|&offset| offset < SPARE_BYTES)
}

#[cold]
fn take_from_spare(layout: Layout) -> Option<*mut u8> {
    let spare = (&raw mut SPARE).cast::<u8>();
    let start = (spare.addr() + SPARE_USED.load(Relaxed)).next_multiple_of(layout.align()) - spare.addr();
    if start + layout.size() > SPARE_BYTES {
        return None;
    }
    SPARE_USED.store(start + layout.size(), Relaxed);
    Some(spare.wrapping_add(start))
}

#[cold]
fn refill_reserve() {
    let [start, left, wanted] =
        [&RESERVE_START, &RESERVE_LEFT, &RESERVE_WANTED].map(|cell| cell.load(Relaxed));
    // It is writable, so that a limit on data counts it too.
    let (rights, flags) = (libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE);
    // SAFETY: nothing is ever stored in the reserve, so it may move.
    let whole = unsafe {
        match left {
            0 => libc::mmap(std::ptr::null_mut(), wanted, rights, flags, -1, 0),
            _ => libc::mremap(start as *mut _, left, wanted, libc::MREMAP_MAYMOVE),
        }
    };
    if whole == libc::MAP_FAILED {
        return UNTIL_REFILL.store(REFILL_INTERVAL, Relaxed);
    }
    RESERVE_START.store(whole as usize, Relaxed);
    RESERVE_LEFT.store(wanted, Relaxed);
    UNTIL_REFILL.store(0, Relaxed);
}

/// Gives the kernel back enough of the reserve for a block of this size, and tries again.
#[cold]
fn retry_with_reserve(size: usize, attempt: impl Fn() -> *mut u8) -> *mut u8 {
    let (left, wanted) = (RESERVE_LEFT.load(Relaxed), RESERVE_WANTED.load(Relaxed));
    if left == 0 {
        HAS_FAILED.store(true, Relaxed);
        return std::ptr::null_mut();
    }
    let kept = left.saturating_sub(size.next_multiple_of(PAGE) + MALLOC_PADDING);
    // SAFETY: this is the end of the reserve, which holds nothing.
    unsafe { libc::munmap((RESERVE_START.load(Relaxed) + kept) as *mut _, left - kept) };
    RESERVE_LEFT.store(kept, Relaxed);
    let block = attempt();
    HAS_FAILED.fetch_or(block.is_null(), Relaxed);
    refill_reserve();
    if RESERVE_LEFT.load(Relaxed) < wanted / 2 {
        PendingRequest::LowMemory.raise();
    }
    block
}

#[cold]
fn check_room_to_double(size: usize) {
    let wanted = RESERVE_WANTED.load(Relaxed);
    if wanted != 0 && size > wanted / 4 && Mapping::writable(0, size).is_err() {
        PendingRequest::LowMemory.raise();
    }
}

#[inline]
fn from_c_heap(size: usize, attempt: impl Fn() -> *mut u8) -> *mut u8 {
    match UNTIL_REFILL.load(Relaxed) {
        0 => {}
        1 => refill_reserve(),
        count => UNTIL_REFILL.store(count - 1, Relaxed),
    }
    let block = attempt();
    if block.is_null() { retry_with_reserve(size, attempt) } else { block }
}

// SAFETY: each block is the system allocator's or a part of the spare that no other block in use has,
// and only the former go back to the system allocator.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if AVOIDS_C_HEAP.load(Relaxed)
            && let Some(block) = take_from_spare(layout)
        {
            return block;
        }
        // SAFETY: the caller's promises are those that the system allocator needs.
        from_c_heap(layout.size(), || unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if AVOIDS_C_HEAP.load(Relaxed)
            && let Some(block) = take_from_spare(layout)
        {
            // SAFETY: the block has this size.
            unsafe { block.write_bytes(0, layout.size()) };
            return block;
        }
        // SAFETY: as in `alloc`.
        from_c_heap(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match offset_in_spare(block) {
            Some(offset) if offset + layout.size() == SPARE_USED.load(Relaxed) => {
                SPARE_USED.store(offset, Relaxed)
            }
            // SAFETY: it is not the spare's, so the system allocator gave it.
            None if !AVOIDS_C_HEAP.load(Relaxed) => unsafe { System.dealloc(block, layout) },
            _ => {}
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if offset_in_spare(block).is_none() && !AVOIDS_C_HEAP.load(Relaxed) {
            // SAFETY: as in `dealloc`; a failure leaves the block as it was.
            let moved = from_c_heap(size, || unsafe { System.realloc(block, layout, size) });
            if size > MALLOC_PADDING.max(layout.size()) && !moved.is_null() {
                check_room_to_double(size);
            }
            return moved;
        }
        // SAFETY: the caller vouches for the size and the old block, which lies apart from the new one.
        unsafe {
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
