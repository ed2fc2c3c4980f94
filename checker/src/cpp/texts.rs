//! Files that are read only when they are wanted, which may be long after the backend was loaded.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::parallel::lock;
use crate::sources::{SourceFile, Sources, read_text};
use crate::span::FileId;

#[derive(Debug, Default)]
pub(super) struct Texts {
    /// As they were at the load. Any other file comes from the disk.
    buffers: FxHashMap<&'static Path, Arc<SourceFile>>,
    tried: Mutex<FxHashMap<PathBuf, Option<Arc<SourceFile>>>>,
}

impl Texts {
    pub(super) fn new(sources: &Sources) -> Self {
        Self {
            buffers: sources.buffers().map(|file| (file.id.path(), file.clone())).collect(),
            ..Self::default()
        }
    }

    pub(super) fn read(&self, path: &Path) -> Option<Arc<SourceFile>> {
        if let Some(known) = lock(&self.tried).get(path) {
            return known.clone();
        }
        let real = resolved(path);
        let from_disk = || Some(SourceFile { text: read_text(&real).ok()?, id: FileId::new(&real) }.into());
        let file = self.buffers.get(&*real).cloned().or_else(from_disk);
        lock(&self.tried).entry(path.to_owned()).or_insert(file).clone()
    }

    pub(super) fn known(&self, file: FileId) -> Option<Arc<SourceFile>> {
        lock(&self.tried).values().flatten().find(|it| it.id == file).cloned()
    }

    /// Whether each of these paths that has been tried would give the same again.
    pub(super) fn are_current(&self, sources: &Sources, is_in_doubt: impl Fn(&Path) -> bool) -> bool {
        let tried = lock(&self.tried).keys().filter(|path| is_in_doubt(path)).cloned().collect_vec();
        tried.iter().all(|path| {
            let (then, now) = (self.read(path), sources.read_uncached(FileId::new(&resolved(path))).ok());
            then.as_ref().map(|it| &it.text) == now.as_ref().map(|it| &it.text)
        })
    }

    pub(super) fn tried_paths(&self) -> Vec<PathBuf> {
        lock(&self.tried).keys().map(|path| resolved(path)).collect()
    }
}

/// Without links or `..`, even if the file is only in a buffer and its folder is gone.
pub(super) fn resolved(path: &Path) -> PathBuf {
    let tries = if path.components().contains(&Component::ParentDir) { usize::MAX } else { 1 };
    let resolve = |start: &Path| {
        Some(start.canonicalize().ok()?.iter().chain(path.strip_prefix(start).ok()?).collect())
    };
    path.ancestors().take(tries).find_map(resolve).unwrap_or_else(|| path.to_owned())
}
