//! The memory allocator.

use libmimalloc_sys::{mi_option_set, mi_option_t};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// `mi_option_purge_delay`, which the bindings do not name.
const PURGE_DELAY: mi_option_t = 15;

/// Gives freed pages back to the system at once. That suits a server, and would slow a single check.
#[expect(unsafe_code)]
pub fn release_promptly() {
    // SAFETY: it stores a number, and is called before any thread that allocates alongside is started.
    unsafe { mi_option_set(PURGE_DELAY, 0) }
}
