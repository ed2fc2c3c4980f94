//! The C++ files that make up a backend at one moment, before any is parsed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::outer_files::{add_outer_headers, target_parsers};
use super::{CppSources, files};
use crate::sources::{SourceFile, Sources};

#[derive(Debug, Default)]
pub(super) struct Listing {
    pub files: Vec<Arc<SourceFile>>,
    /// LLVM's own files that the backend's lead to.
    pub borrowed: Vec<Arc<SourceFile>>,
    pub unread: Vec<PathBuf>,
    /// The top of the checkout around the backend.
    pub llvm: Option<PathBuf>,
}

impl Listing {
    /// Of `folder` and below. A file that is as it was in `earlier` keeps its `Arc`.
    pub(super) fn read(sources: &Sources, folder: &Path, earlier: Option<&CppSources>) -> Self {
        let read = |path: &PathBuf| {
            let file = sources.read_uncached(sources.id_in_listing(path)).ok()?;
            let known = earlier.and_then(|it| it.file(file.id)).filter(|it| it.text == file.text);
            Some(known.cloned().unwrap_or(file))
        };
        let (paths, unread) = files::find(sources, folder);
        let mut files: Vec<_> = paths.par_iter().filter_map(read).collect();
        add_outer_headers(sources, &mut files);
        let llvm = folder
            .ancestors()
            .take(5)
            .find(|root| sources.exists(&root.join("include/llvm/Target/Target.td")));
        let borrowed = llvm.map_or_else(Vec::new, |root| target_parsers(root, &files, read));
        Self { files, borrowed, unread, llvm: llvm.map(Into::into) }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.files.iter().chain(&self.borrowed)
    }

    /// Each file whose text differs, before and after. `None` unless the two have the same files.
    pub(super) fn changes_to<'a>(&'a self, later: &'a Self) -> Option<Vec<[&'a SourceFile; 2]>> {
        let is_alike = self.llvm == later.llvm && self.all().map(|it| it.id).eq(later.all().map(|it| it.id));
        let pairs = self.all().zip(later.all()).map(|(old, new)| [&**old, &**new]);
        is_alike.then(|| pairs.filter(|[old, new]| old.text != new.text).collect())
    }
}
