//! All the C++ that some code can come to, whatever its input, in a form that is blind to comments,
//! spacing, assertions and the names of variables and functions.

mod writer;

use self::writer::{Source, write};
use super::CppSources;
use crate::span::{Name, Spanned};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Word {
    /// Syntax, a string or a type.
    Text(Name),
    Number(i64),
    /// By the order of declaration.
    Local(usize),
    /// Something of LLVM's, or of those that llvm-tblgen generates.
    Name(Name),
    /// The address of such a thing.
    Address(Name),
    /// One of the outline's pieces, by its name and its index.
    Piece(Name, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PieceKind {
    /// An expression, a global, or functions that are no members.
    Free,
    /// Methods and classes. A call may mean any method of its name.
    Member,
    Field,
}

#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub name: Name,
    pub kind: PieceKind,
    pub words: Vec<Spanned<Word>>,
}

/// The pieces are in the order in which they are first named.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outline {
    pub pieces: Vec<Piece>,
}

impl Outline {
    pub(crate) fn of_functions(cpp: &CppSources, names: impl IntoIterator<Item = Name>) -> Self {
        write(cpp, names.into_iter().map(Source::Named).collect())
    }

    pub(crate) fn of_predicate(cpp: &CppSources, text: Name) -> Self {
        write(cpp, [Source::Predicate(text)].into())
    }

    pub(crate) fn words(&self) -> impl Iterator<Item = &Spanned<Word>> {
        self.pieces.iter().flat_map(|piece| &piece.words)
    }

    /// Equal for two outlines that differ at most in what they call their pieces.
    pub(crate) fn shape(&self) -> impl Iterator<Item = Word> {
        self.words().map(|word| match word.value {
            Word::Piece(_, index) => Word::Piece(Name::default(), index),
            other => other,
        })
    }
}
