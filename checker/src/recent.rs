//! Interning that seldom takes the lock on the table of all values: the same few are asked for all the time.

use std::borrow::Borrow;
use std::cell::Cell;
use std::hash::{BuildHasher, Hash};

use internment::Intern;
use rustc_hash::FxBuildHasher;

/// What one thread has interned lately.
pub(crate) struct Recent<T: 'static, const N: usize>([Cell<Option<Intern<T>>>; N]);

impl<T: Eq + Hash + Send + Sync, const N: usize> Recent<T, N> {
    pub(crate) const fn new() -> Self {
        Self([const { Cell::new(None) }; N])
    }

    /// `intern` is the slow way.
    #[inline]
    pub(crate) fn get<Q: Eq + Hash + ?Sized>(
        &self,
        value: &Q,
        intern: impl FnOnce() -> Intern<T>,
    ) -> Intern<T>
    where
        T: Borrow<Q>,
    {
        let slot = &self.0[FxBuildHasher.hash_one(value) as usize % N];
        let interned = slot.get().filter(|it| T::borrow(it) == value).unwrap_or_else(intern);
        slot.set(Some(interned));
        interned
    }
}
