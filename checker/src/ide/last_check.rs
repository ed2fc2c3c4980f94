//! The findings of a check go on standing while only C++ that it has not read is edited.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use super::{OpenFile, lock};
use crate::backend::{Backend, CppSources};
use crate::config::Config;
use crate::report::Checked;
use crate::sources::Sources;
use crate::span::FileId;

#[derive(Debug)]
pub(super) struct LastCheck {
    /// The latest change to any file before it.
    change: u64,
    config: Config,
    roots: Vec<(Checked, Arc<CppSources>)>,
    pub dependencies: Vec<FileId>,
    pub cpp_folders: Vec<&'static Path>,
}

/// An earlier check, and its findings in their present places.
pub(super) type Standing = (Arc<LastCheck>, Vec<Checked>);

impl LastCheck {
    fn after_edits(&self, sources: &Sources, config: &Config) -> Option<Vec<Checked>> {
        let changed = sources.changed_since(self.change).collect_vec();
        (!changed.is_empty() && *config == self.config).then_some(())?;
        let of_root = |(checked, cpp): &(Checked, Arc<CppSources>)| {
            changed.iter().all(|&file| cpp.file(file).is_some()).then_some(())?;
            cpp.shifts_to(sources)?.into_iter().try_fold(checked.clone(), Checked::shifted)
        };
        self.roots.iter().map(of_root).collect()
    }
}

impl OpenFile {
    pub(super) fn standing(&self) -> Option<&Standing> {
        let find = || {
            let last = lock(&self.caches.last_checks).get(&self.id()).cloned()?;
            let checked = last.after_edits(&self.sources, &self.config);
            Some((last, checked?))
        };
        self.standing.get_or_init(find).as_ref()
    }

    /// Runs the lints, and keeps what they have found.
    pub(super) fn check_anew(&self, backends: &[Arc<Backend>]) -> Vec<Checked> {
        let checked = backends.iter().map(|backend| Checked::of(backend)).collect_vec();
        let last = LastCheck {
            change: self.sources.last_change(|_| true),
            config: self.config.clone(),
            roots: checked.iter().cloned().zip(backends.iter().map(|it| it.cpp.clone())).collect(),
            dependencies: self.dependencies().collect(),
            cpp_folders: self.cpp_folders().collect(),
        };
        let mut all = lock(&self.caches.last_checks);
        // Those of other files would keep an earlier version of the C++ alive.
        all.retain(|_, other| {
            other.roots.iter().all(|(old, cpp)| {
                backends.iter().all(|new| old.root != new.loaded.root || Arc::ptr_eq(cpp, &new.cpp))
            })
        });
        all.insert(self.id(), last.into());
        checked
    }
}
