//! The backend as it was in a Git revision, and how the ABI has changed since.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::{OpenFile, lock};
use crate::backend::Backend;
use crate::diff::{self, BackendComparison};
use crate::history::{Revision, repository};
use crate::workspace::Workspace;

#[derive(Clone, Debug)]
pub(super) struct Past {
    commit: String,
    backend: Arc<Backend>,
}

impl OpenFile {
    /// Unsaved edits count.
    pub fn changes_since(&self, revision: &str) -> Result<BackendComparison, String> {
        let new = self.backend().ok_or("this file belongs to no backend")?;
        let old = self.backend_at(new, revision)?;
        let mut comparison = diff::compare_backends(&old, new);
        let faulty =
            [(&*old, revision), (new, "the working copy")].into_iter().filter(|it| it.0.has_errors());
        comparison.doubts.extend(faulty.map(|(_, side)| format!("The TableGen of {side} has errors.")));
        Ok(comparison)
    }

    pub(super) fn backend_at(&self, new: &Backend, revision: &str) -> Result<Arc<Backend>, String> {
        let load = || -> Result<Arc<Backend>> {
            let root = new.loaded.root;
            let top = repository(root.path()).context("this backend is not in a Git repository")?;
            let revision = Revision::find(top, revision)?;
            let is_same = |it: &Past| {
                it.commit == revision.commit
                    && it.backend.loaded.root == root
                    && it.backend.config == new.config
            };
            if let Some(past) = lock(&self.caches.past).clone().filter(is_same) {
                return Ok(past.backend);
            }
            let workspace = Workspace::default();
            let backend = revision
                .backend(root.path(), new, |sources| Ok(workspace.backend(sources, root, &new.config)?))?;
            *lock(&self.caches.past) = Some(Past { commit: revision.commit, backend: backend.clone() });
            Ok(backend)
        };
        load().map_err(|error| format!("{error:#}"))
    }
}
