//! Values that are made on first use, by work that rayon shares out.

use std::sync::OnceLock;

/// Like `get_or_init`, but a second thread makes the value again and does not wait. One that waited
/// might be the very worker that has to finish a share of the first one's work.
pub(crate) fn without_waiting<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = make();
        cell.get_or_init(|| value)
    })
}
