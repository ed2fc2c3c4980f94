//! Tells whether some work is going on in other threads.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::lock;

#[derive(Debug, Default)]
pub struct Activity {
    running: Mutex<usize>,
    ended: Condvar,
}

/// The work counts as going on until this is dropped.
pub struct Running<'a>(&'a Activity);

impl Activity {
    pub fn start(&self) -> Running<'_> {
        *lock(&self.running) += 1;
        Running(self)
    }

    /// Waits for the work to end, but no longer than `patience`.
    pub fn outlasts(&self, patience: Duration) -> bool {
        let waited = self.ended.wait_timeout_while(lock(&self.running), patience, |running| *running > 0);
        waited.unwrap_or_else(PoisonError::into_inner).1.timed_out()
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        *lock(&self.0.running) -= 1;
        self.0.ended.notify_all();
    }
}
