//! Work that another thread is doing, or is about to do.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::lock;

#[derive(Debug, Default)]
pub(super) struct Pending {
    is_pending: Mutex<bool>,
    changed: Condvar,
}

impl Pending {
    pub(super) fn set(&self, is_pending: bool) {
        *lock(&self.is_pending) = is_pending;
        self.changed.notify_all();
    }

    /// Waits for the work to end, but no longer than `patience`.
    pub(super) fn outlasts(&self, patience: Duration) -> bool {
        let waited = self.changed.wait_timeout_while(lock(&self.is_pending), patience, |pending| *pending);
        waited.unwrap_or_else(PoisonError::into_inner).1.timed_out()
    }
}
