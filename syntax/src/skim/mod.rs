//! An index of a file's statements, made by a byte scanner far faster than the parser.

mod groups;
mod names;
mod statements;

pub use names::{NamePiece, identifiers, name_pieces};

use crate::{Directive, Range};

/// It covers every branch of every `#ifdef`, so it depends on the text alone and can be cached.
/// [`Preprocessor`](crate::Preprocessor) tells which entries count.
#[derive(Clone, Debug, Default)]
pub struct Skim {
    pub entries: Vec<Entry>,
    pub directives: Vec<Directive>,
    parents: Vec<Range>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EntryKind {
    Include,
    Class,
    Def,
    Multiclass,
    Defm,
    Let,
    Foreach,
    If,
    Defset,
    Deftype,
    Defvar,
    Assert,
    Dump,
    /// Text that begins no statement. Parsing it gives the error.
    Junk,
}

impl EntryKind {
    /// The statement that `word` begins, if any.
    #[inline]
    pub(crate) fn of_keyword(word: &[u8]) -> Option<Self> {
        Some(match word {
            b"include" => Self::Include,
            b"class" => Self::Class,
            b"def" => Self::Def,
            b"multiclass" => Self::Multiclass,
            b"defm" => Self::Defm,
            b"let" => Self::Let,
            b"foreach" => Self::Foreach,
            b"if" => Self::If,
            b"defset" => Self::Defset,
            b"deftype" => Self::Deftype,
            b"defvar" => Self::Defvar,
            b"assert" => Self::Assert,
            b"dump" => Self::Dump,
            _ => return None,
        })
    }

    /// Whether the same keyword also begins an item of a record's body.
    pub(crate) fn is_also_item(self) -> bool {
        matches!(self, Self::Let | Self::Defvar | Self::Assert | Self::Dump)
    }
}

/// One statement.
#[derive(Clone, Debug)]
pub struct Entry {
    pub kind: EntryKind,
    pub range: Range,
    /// What it defines, the variable of a `foreach`, or the path of an `include` without its quotes.
    /// Empty if there is none. For a `def` or `defm` this may be any value: see [`name_pieces`].
    pub name: Range,
    /// Where the nested statements begin, before any `{`. If it can have none, `range.end`.
    pub header_end: u32,
    /// The statements in a `let`, `foreach`, `defset`, `multiclass` or both branches of an `if`.
    pub children: Vec<Entry>,
    /// How many of the children come before an `else`; all of them if there is none.
    pub then_count: u32,
    /// Indices into the skim's list of parents.
    parents: Range,
    pub(crate) flaw: Option<Flaw>,
}

/// What is wrong with the nested statements as a whole, which parsing each of them cannot reveal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    MissingBrace,
    MissingStatement,
    TooDeep,
}

impl Entry {
    /// The statement without those nested in it.
    pub fn header(&self) -> Range {
        Range { start: self.range.start, end: self.header_end }
    }
}

impl Skim {
    pub fn new(text: &str) -> Self {
        statements::Scanner::new(text).file()
    }

    /// The names after the `:` of a `class`, `def`, `multiclass` or `defm`.
    pub fn parents(&self, entry: &Entry) -> &[Range] {
        &self.parents[entry.parents.bytes()]
    }
}
