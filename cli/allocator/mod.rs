//! The memory allocator: the arena while it has room, and mimalloc for the rest.

#![expect(unsafe_code)]

mod arena;
mod pages;

use std::alloc::{GlobalAlloc, Layout};

use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_option_set, mi_option_t, mi_realloc};
use mimalloc::MiMalloc;

use self::pages::{Advice, HUGE_PAGE, advise};

/// `mi_option_purge_delay`, which the bindings do not name.
const PURGE_DELAY: mi_option_t = 15;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

struct Allocator;

/// Whether any `malloc` of the size meets the alignment. `MiMalloc` always asks for one, and a fifth of all blocks then
/// come by a slow path, padded.
fn is_plain(align: usize, size: usize) -> bool {
    align <= size.min(2 * size_of::<usize>())
}

/// Keeps the sizes of large blocks few, since mimalloc sets pages aside for each.
fn rounded(size: usize) -> usize {
    if (8 << 10..=512 << 10).contains(&size) { size.next_power_of_two() } else { size }
}

// SAFETY: each block has its size and alignment, and goes back to where it came from, which its address tells.
unsafe impl GlobalAlloc for Allocator {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        arena::take(layout).unwrap_or_else(|| match is_plain(layout.align(), layout.size()) {
            true => unsafe { mi_malloc(rounded(layout.size())).cast() },
            false => unsafe { MiMalloc.alloc(layout) },
        })
    }

    // Inlined in every destructor, it would add a sixth to the code.
    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match arena::holds(block) {
            true => unsafe { arena::give_back(block, layout) },
            false => unsafe { MiMalloc.dealloc(block, layout) },
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let clear = |block: &*mut u8| unsafe { block.write_bytes(0, layout.size()) };
        arena::take(layout).inspect(clear).unwrap_or_else(|| unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match (arena::holds(block), is_plain(layout.align(), size)) {
            (false, true) => unsafe { mi_realloc(block.cast(), rounded(size)).cast() },
            (false, false) => unsafe { MiMalloc.realloc(block, layout, size) },
            (true, _) => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                    arena::give_back(block, layout);
                }
                moved
            },
        }
    }
}

/// The parser is C, and would otherwise keep a heap of its own.
pub fn serve_the_parser() {
    // SAFETY: the four belong together, and it is called before anything is parsed or any thread started.
    unsafe { tree_sitter::set_allocator(Some(mi_malloc), Some(mi_calloc), Some(mi_realloc), Some(mi_free)) }
}

/// Leaves the arena, and gives freed pages back to the system at once, which would slow a single check.
pub fn suit_a_server() {
    arena::close();
    // SAFETY: it stores a number, and is called before any thread that allocates alongside is started.
    unsafe { mi_option_set(PURGE_DELAY, 0) }
}

/// Page faults would be a sixth of a single check. A server would hold twice the memory this way.
pub fn take_huge_pages() {
    /// mimalloc reserves a gigabyte, and its first block lies at the start.
    const BYTES: usize = 512 << 20;
    arena::take_huge_pages();
    // SAFETY: the block is only a landmark, and is never used.
    let first = unsafe { mi_malloc(1) }.cast::<u8>();
    advise(first.map_addr(|address| address & !(HUGE_PAGE - 1)), BYTES, Advice::HugePages);
}
