//! The memory allocator.

use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_option_set, mi_option_t, mi_realloc};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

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
