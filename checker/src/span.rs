//! Names, files and byte ranges: the cheap handles that everything else passes around.

use std::fmt;
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use internment::Intern;

use crate::recent::Recent;

/// An interned identifier. It hashes by address, so sort before showing a hash map's keys.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(Intern<String>);

/// An interned list of names.
pub type Names = Intern<Vec<Name>>;

thread_local! {
    static RECENT: Recent<String, 4096> = const { Recent::new() };
}

impl Name {
    /// The text, which lives for ever.
    #[expect(clippy::should_implement_trait, reason = "the trait cannot give that lifetime")]
    pub fn as_ref(self) -> &'static str {
        self.0.as_ref()
    }
}

/// The `Name` of a literal, looked up only once.
macro_rules! name {
    ($text:literal) => {{
        static NAME: std::sync::LazyLock<$crate::span::Name> = std::sync::LazyLock::new(|| $text.into());
        *NAME
    }};
}
pub(crate) use name;

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        // Most punctuation is one character, and needs no hashing.
        static CHARACTERS: LazyLock<[Name; 128]> =
            LazyLock::new(|| std::array::from_fn(|code| Name(Intern::new(char::from(code as u8).into()))));
        if let &[code] = text.as_bytes() {
            return CHARACTERS[usize::from(code)];
        }
        Self(RECENT.with(|recent| recent.get(text, || Intern::from_ref(text))))
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        self
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&**self, f)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&**self, f)
    }
}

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
