//! Sharing work and values among threads.

use std::cmp::Reverse;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crossbeam_utils::sync::{ShardedLock, ShardedLockReadGuard, ShardedLockWriteGuard};
use itertools::Itertools;
use rayon::prelude::*;

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn reading<T>(shared: &RwLock<T>) -> RwLockReadGuard<'_, T> {
    shared.read().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn writing<T>(shared: &RwLock<T>) -> RwLockWriteGuard<'_, T> {
    shared.write().unwrap_or_else(PoisonError::into_inner)
}

/// A table that all threads read all the time. With a plain `RwLock` each read would take its count from another core.
#[derive(Debug, Default)]
pub(crate) struct MostlyRead<T>(ShardedLock<T>);

impl<T> MostlyRead<T> {
    pub(crate) fn read(&self) -> ShardedLockReadGuard<'_, T> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn write(&self) -> ShardedLockWriteGuard<'_, T> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The results are in the order of `items`. The costliest start first, so that the other cores have work meanwhile.
pub(crate) fn map_costliest_first<T: Sync, R: Send>(
    items: &[T],
    cost_of_index: impl Fn(usize) -> usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let by_cost = (0..items.len()).sorted_by_cached_key(|&index| Reverse(cost_of_index(index)));
    let results: Vec<_> = by_cost.par_bridge().map(|index| (index, work(&items[index]))).collect();
    results.into_iter().sorted_by_key(|it| it.0).map(|it| it.1).collect()
}

/// Like `get_or_init`, but a second thread makes the value again and does not wait. One that waited
/// might be the very worker that has to finish a share of the first one's work.
pub(crate) fn without_waiting<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = make();
        cell.get_or_init(|| value)
    })
}
