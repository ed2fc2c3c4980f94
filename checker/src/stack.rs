//! Deep recursion on any thread.

/// Runs `work` on a new piece of stack if this one is nearly full.
#[inline]
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, work)
}
