//! An index of a file's statements, made by a byte scanner far faster than the parser.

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
    parents: Range,
}

impl Entry {
    /// The statement without those nested in it.
    pub fn header(&self) -> Range {
        Range { start: self.range.start, end: self.header_end }
    }
}

impl Skim {
    pub fn new(_text: &str) -> Self {
        todo!()
    }

    /// The names after the `:` of a `class`, `def`, `multiclass` or `defm`.
    pub fn parents(&self, entry: &Entry) -> &[Range] {
        &self.parents[entry.parents.bytes()]
    }
}

/// One operand of the `#`s in a record's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NamePiece<'a> {
    /// The contents of a string.
    Literal(&'a str),
    /// The value of the variable of that name, or else this very text.
    Identifier(&'a str),
    /// Anything else, whose text only evaluation can tell.
    Computed,
}

/// Splits an [`Entry::name`] at its `#`s.
pub fn name_pieces(_text: &str, _name: Range) -> Vec<NamePiece<'_>> {
    todo!()
}

/// The words in `range`, keywords included, apart from comments, strings, code, `!operators` and `$names`.
pub fn identifiers(_text: &str, _range: Range) -> impl Iterator<Item = Range> {
    std::iter::empty()
}
