//! Names, files and byte ranges: the cheap handles that everything else passes around.

use std::ops::Range;
use std::path::Path;

use internment::Intern;

/// An interned identifier. It hashes by address, so sort before showing a hash map's keys.
pub type Name = Intern<str>;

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
