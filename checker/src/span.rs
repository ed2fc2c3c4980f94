//! Names, files and byte ranges: the cheap handles that everything else passes around.

use std::ops::Range;
use std::path::{Path, PathBuf};

use internment::Intern;

pub(crate) use crate::names::name;
pub use crate::names::{Name, Names};

/// The include directory that holds the built-in prelude.
pub const BUILTIN_FOLDER: &str = "<built-in>";

/// A file, by its path. The same path gives the same id in every backend and after every edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(Intern<File>);

#[derive(Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct File {
    path: PathBuf,
    is_builtin: bool,
    is_in_llvms_headers: bool,
}

impl FileId {
    pub fn new(path: &Path) -> Self {
        // Debian keeps them in include/llvm-N/llvm.
        let is_include = |folder: &Path| folder.ends_with("include");
        let mut llvm =
            path.ancestors().filter(|folder| folder.file_name().is_some_and(|name| name == "llvm"));
        Self(Intern::new(File {
            path: path.to_owned(),
            is_builtin: path.starts_with(BUILTIN_FOLDER),
            is_in_llvms_headers: llvm.any(|folder| folder.ancestors().skip(1).take(2).any(is_include)),
        }))
    }

    pub fn path(self) -> &'static Path {
        &self.0.as_ref().path
    }

    /// Whether this is the built-in prelude, whose path names no file on the disk.
    pub fn is_builtin(self) -> bool {
        self.0.is_builtin
    }

    /// Whether this is one of LLVM's own headers or the prelude, and so not the user's to mend.
    pub fn is_llvm_header(self) -> bool {
        self.0.is_builtin || self.0.is_in_llvms_headers
    }
}

/// A range of bytes in a file's decoded text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }
}

/// A value, and where the user wrote it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}
