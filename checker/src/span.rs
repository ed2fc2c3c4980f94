//! Names, files and byte ranges: the cheap handles that everything else passes around.

use std::ops::Range;
use std::path::Path;

use internment::Intern;

/// An interned identifier. It hashes by address, so sort before showing a hash map's keys.
pub type Name = Intern<str>;

/// The include directory that holds the built-in prelude.
pub const BUILTIN_FOLDER: &str = "<built-in>";

/// A file, by its path. The same path gives the same id in every backend and after every edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(Intern<Path>);

impl FileId {
    pub fn new(path: &Path) -> Self {
        Self(Intern::from(path))
    }

    pub fn path(self) -> &'static Path {
        self.0.as_ref()
    }

    /// Whether this is the built-in prelude, whose path names no file on the disk.
    pub fn is_builtin(self) -> bool {
        self.path().starts_with(BUILTIN_FOLDER)
    }

    /// Whether this is one of LLVM's own headers or the prelude, and so not the user's to mend.
    pub fn is_llvm_header(self) -> bool {
        // Debian keeps them in include/llvm-N/llvm.
        let is_include = |folder: &Path| folder.ends_with("include");
        let mut llvm = self.path().ancestors().filter(|folder| folder.ends_with("llvm"));
        self.is_builtin() || llvm.any(|folder| folder.ancestors().skip(1).take(2).any(is_include))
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
