//! Runs one piece of code on many machines, and only once for those that it could not tell apart.

use std::sync::{Arc, Mutex};

use super::{Consulted, Instance};
use crate::parallel::lock;

/// Any number of threads may share it.
pub(crate) struct SharedRuns<T>(Mutex<Vec<Arc<SharedRun<T>>>>);

pub(crate) struct SharedRun<T> {
    pub result: T,
    pub(super) read: Consulted,
    instance: Arc<Instance>,
}

impl<T> Default for SharedRuns<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> SharedRuns<T> {
    /// A machine takes the run of another, if it agrees in all that was read. `run` must stay on this thread.
    pub(crate) fn on(&self, instance: &Arc<Instance>, run: impl FnOnce() -> T) -> Arc<SharedRun<T>> {
        let earlier = lock(&self.0).clone();
        earlier.into_iter().find(|it| instance.is_like(&it.instance, &it.read)).unwrap_or_else(|| {
            let (result, read) = Consulted::by(run);
            let own = Arc::new(SharedRun { result, read, instance: instance.clone() });
            lock(&self.0).push(own.clone());
            own
        })
    }
}
