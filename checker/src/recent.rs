//! Interning that seldom takes the lock on the table of all values: the same few are asked for all the time.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash};
use std::ops::Deref;

use rustc_hash::FxBuildHasher;

/// The handles of what one thread has interned lately.
pub(crate) struct Recent<T, const N: usize>([Cell<Option<T>>; N]);

impl<T: Copy + Deref<Target: Eq + Hash>, const N: usize> Recent<T, N> {
    pub(crate) const fn new() -> Self {
        Self([const { Cell::new(None) }; N])
    }

    /// `intern` is the slow way.
    #[inline]
    pub(crate) fn get(&self, value: &T::Target, intern: impl FnOnce() -> T) -> T {
        let slot = &self.0[FxBuildHasher.hash_one(value) as usize % N];
        let interned = slot.get().filter(|it| **it == *value).unwrap_or_else(intern);
        slot.set(Some(interned));
        interned
    }
}
