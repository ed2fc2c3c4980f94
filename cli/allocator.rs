//! The memory allocator.

use std::alloc::{GlobalAlloc, Layout};

use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_option_set, mi_option_t, mi_realloc};
use mimalloc::MiMalloc;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

/// `MiMalloc` always asks for an alignment, and a fifth of all blocks then come by a slow path, padded.
struct Allocator;

/// Whether any `malloc` of the size meets the alignment.
fn is_plain(align: usize, size: usize) -> bool {
    align <= size.min(2 * size_of::<usize>())
}

/// Keeps the sizes of large blocks few. mimalloc sets aside 512 KiB for each size, or 4 MiB in a build that does not see
/// `.cargo/config.toml`, and a huge page is cleared whole.
fn rounded(size: usize) -> usize {
    if (8 << 10..=512 << 10).contains(&size) { size.next_power_of_two() } else { size }
}

// SAFETY: each block comes from mimalloc with its size and alignment, and mimalloc frees or resizes any of its blocks.
#[expect(unsafe_code)]
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match is_plain(layout.align(), layout.size()) {
            true => unsafe { mi_malloc(rounded(layout.size())).cast() },
            false => unsafe { MiMalloc.alloc(layout) },
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { MiMalloc.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match is_plain(layout.align(), size) {
            true => unsafe { mi_realloc(block.cast(), rounded(size)).cast() },
            false => unsafe { MiMalloc.realloc(block, layout, size) },
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { MiMalloc.dealloc(block, layout) }
    }
}

/// `mi_option_purge_delay`, which the bindings do not name.
const PURGE_DELAY: mi_option_t = 15;

/// The parser is C, and would otherwise keep a heap of its own.
#[expect(unsafe_code)]
pub fn serve_the_parser() {
    // SAFETY: the four belong together, and it is called before anything is parsed or any thread started.
    unsafe { tree_sitter::set_allocator(Some(mi_malloc), Some(mi_calloc), Some(mi_realloc), Some(mi_free)) }
}

/// Gives freed pages back to the system at once. That suits a server, and would slow a single check.
#[expect(unsafe_code)]
pub fn release_promptly() {
    // SAFETY: it stores a number, and is called before any thread that allocates alongside is started.
    unsafe { mi_option_set(PURGE_DELAY, 0) }
}

/// Page faults are a sixth of a single check. A server would hold twice the memory this way.
pub fn take_huge_pages() {
    #[cfg(target_os = "linux")]
    #[expect(unsafe_code)]
    {
        /// mimalloc reserves a gigabyte, and the first blocks lie at its start.
        const BYTES: usize = 512 << 20;
        let mut block = Box::new(0u8);
        let start = (&raw mut *block).map_addr(|address| address & !((2 << 20) - 1));
        // SAFETY: this advice leaves the contents of memory as they are.
        let _ = unsafe { rustix::mm::madvise(start.cast(), BYTES, rustix::mm::Advice::LinuxHugepage) };
    }
}
