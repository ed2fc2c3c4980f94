//! From a file to its backends: finds the roots, evaluates them and builds their targets.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::config::Config;
use crate::finding::Finding;
use crate::records::Records;
use crate::sources::Sources;
use crate::span::FileId;
use crate::target::Target;

/// What one root describes.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub root: FileId,
    /// The root and all that it includes, LLVM's headers and the prelude among them.
    pub files: Vec<FileId>,
    /// The same `Arc` as in the last load if no edit has touched what it is built from.
    pub target: Arc<Target>,
    /// What llvm-tblgen would reject, and the note that this is a snippet.
    pub problems: Vec<Finding>,
    /// Nothing includes LLVM's headers, so unknown registers are inferred.
    pub is_snippet: bool,
    pub records: Arc<Records>,
    /// Where the backend's C++ would be. A snippet has none.
    pub folder: Option<PathBuf>,
}

/// Reuses what edits have not touched. One serves any number of backends and threads.
#[derive(Debug, Default)]
pub struct Loader {}

impl Loader {
    /// The backends that a file belongs to, one for each root; at least one.
    pub fn load(&self, _sources: &Sources, _file: FileId, _config: &Config) -> io::Result<Vec<Loaded>> {
        todo!()
    }

    /// Loads a root that is already known, such as one from `roots_in`.
    pub fn load_root(&self, _sources: &Sources, _root: FileId, _config: &Config) -> io::Result<Loaded> {
        todo!()
    }

    /// The roots of the registers and conventions in or under a folder, snippets included. Sorted.
    pub fn roots_in(&self, _sources: &Sources, _folder: &Path, _config: &Config) -> Vec<FileId> {
        todo!()
    }

    /// The roots of those of these TableGen files that define registers or conventions. Sorted.
    pub fn roots_among(&self, _sources: &Sources, _files: &[FileId], _config: &Config) -> Vec<FileId> {
        todo!()
    }
}
