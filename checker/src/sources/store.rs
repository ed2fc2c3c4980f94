//! The one door to the disk: a cache of decoded files under the editor's unsaved buffers.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::prelude;
use crate::parallel::{reading, writing};
use crate::span::{FileId, Span};

/// The largest file that is read.
const MAX_FILE_BYTES: u64 = 256 << 20;

/// A file that has not changed keeps its `Arc`, so `Arc::ptr_eq` tells whether a cache is valid.
#[derive(Debug)]
pub struct SourceFile {
    pub id: FileId,
    pub text: String,
}

impl SourceFile {
    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.range()]
    }
}

#[derive(Debug, Default)]
pub struct Sources {
    buffers: FxHashMap<FileId, Arc<SourceFile>>,
    read: RwLock<FxHashMap<FileId, Arc<SourceFile>>>,
    /// The number of each file's latest change.
    changes: FxHashMap<FileId, u64>,
}

/// A clone is a snapshot: later changes to the original do not show in it.
impl Clone for Sources {
    fn clone(&self) -> Self {
        let read = reading(&self.read).clone();
        Self { buffers: self.buffers.clone(), read: RwLock::new(read), changes: self.changes.clone() }
    }
}

impl Sources {
    /// The id of the file at `path`, whichever way it is spelled.
    pub fn id(&self, path: &Path) -> FileId {
        if let Some(builtin) = prelude::file(path) {
            return builtin.id;
        }
        let resolved = path.canonicalize().or_else(|_| std::path::absolute(path));
        FileId::new(resolved.as_deref().unwrap_or(path))
    }

    /// Like `id` but faster, for an entry of a folder whose path is canonical.
    pub fn id_in_listing(&self, path: &Path) -> FileId {
        if path.is_symlink() { self.id(path) } else { FileId::new(path) }
    }

    /// The file that `path` names from a folder whose path is canonical, if it exists.
    pub(crate) fn find_in(&self, folder: &Path, path: &str) -> Option<FileId> {
        let (is_name, whole) =
            (Path::new(path).file_name().is_some_and(|name| name == path), folder.join(path));
        match is_name && whole.symlink_metadata().is_ok_and(|it| it.is_file()) {
            true => Some(FileId::new(&whole)),
            false => self.find(&whole),
        }
    }

    pub(crate) fn find(&self, path: &Path) -> Option<FileId> {
        self.exists(path).then(|| self.id(path))
    }

    /// Puts unsaved text in the place of a file, which need not exist.
    pub fn set_buffer(&mut self, id: FileId, text: String) {
        self.buffers.insert(id, Arc::new(SourceFile { id, text }));
        self.note_change(id);
    }

    pub fn buffers(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.buffers.values()
    }

    pub fn close_buffer(&mut self, id: FileId) {
        self.buffers.remove(&id);
        self.forget(id);
    }

    /// Makes the next read go to the disk.
    pub fn forget(&mut self, id: FileId) {
        self.read.get_mut().unwrap_or_else(PoisonError::into_inner).remove(&id);
        self.note_change(id);
    }

    fn note_change(&mut self, id: FileId) {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        self.changes.insert(id, NEXT.fetch_add(1, Ordering::Relaxed));
    }

    /// A number that changes whenever one of these files is edited or forgotten.
    pub fn last_change(&self, is_watched: impl Fn(&Path) -> bool) -> u64 {
        self.changes
            .iter()
            .filter(|(id, _)| is_watched(id.path()))
            .map(|(_, &change)| change)
            .max()
            .unwrap_or(0)
    }

    /// The files that have changed since `last_change` gave this for all files.
    pub(crate) fn changed_since(&self, change: u64) -> impl Iterator<Item = FileId> {
        self.changes.iter().filter(move |it| *it.1 > change).map(|it| *it.0)
    }

    fn held(&self, id: FileId) -> Option<Arc<SourceFile>> {
        let cached = || reading(&self.read).get(&id).cloned();
        prelude::file(id.path()).or_else(|| self.buffers.get(&id).cloned()).or_else(cached)
    }

    /// Reads a file without keeping it.
    pub fn read_uncached(&self, id: FileId) -> io::Result<Arc<SourceFile>> {
        self.held(id).map_or_else(|| Ok(Arc::new(SourceFile { id, text: read_text(id.path())? })), Ok)
    }

    pub fn read(&self, id: FileId) -> io::Result<Arc<SourceFile>> {
        if let Some(file) = self.held(id) {
            return Ok(file);
        }
        Ok(self.keep(Arc::new(SourceFile { id, text: read_text(id.path())? })))
    }

    /// Gives the text that later reads will, which is an earlier one if there is any.
    pub(crate) fn keep(&self, file: Arc<SourceFile>) -> Arc<SourceFile> {
        writing(&self.read).entry(file.id).or_insert(file).clone()
    }

    pub fn exists(&self, path: &Path) -> bool {
        let is_named_alike = |id: &FileId| id.path().file_name() == path.file_name();
        let is_buffer =
            || self.buffers.keys().any(is_named_alike) && self.buffers.contains_key(&self.id(path));
        prelude::file(path).is_some() || path.exists() || is_buffer()
    }

    /// What a folder holds, buffers included, sorted.
    pub fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let on_disk = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let buffers = self.buffers.keys().map(|id| id.path()).filter(|path| path.parent() == Some(folder));
        let mut paths: Vec<PathBuf> = on_disk.chain(buffers.map(Path::to_owned)).collect();
        paths.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        paths.dedup();
        paths
    }
}

pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    let metadata = path.metadata()?;
    // Opening a pipe or a device could block for ever.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20)));
    }
    // Most files need no decoding, and so no copy.
    Ok(match String::from_utf8(std::fs::read(path)?) {
        Ok(text) if !text.starts_with('\u{feff}') => text,
        Ok(text) => decode(text.as_bytes()),
        Err(error) => decode(error.as_bytes()),
    })
}

/// Reads UTF-8, or what a byte-order mark announces. Other bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}
