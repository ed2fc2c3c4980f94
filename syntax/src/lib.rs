//! TableGen syntax: a tree-sitter grammar, a typed tree, the preprocessor and the skim.
//!
//! [`Skim`] indexes a file's statements, [`Preprocessor`] tells which of them count, and
//! [`parse_entry`] parses those that are needed.

pub mod ast;
mod lexer;
mod parse;
mod preprocessor;
mod range;
mod skim;

pub use parse::{Parsed, parse, parse_entry, parse_header};
pub use preprocessor::{Directive, DirectiveKind, Macros, Preprocessed, Preprocessor};
pub use range::{Range, SyntaxError};
pub use skim::{Entry, EntryKind, NamePiece, Skim, identifiers, name_pieces};

/// How deeply statements, values and types may nest. Anything deeper is a syntax error.
pub const MAX_NESTING: usize = 200;

/// The elements of a list or a dag, nested ones included. A longer literal is a syntax error.
pub const MAX_ELEMENTS: usize = 1_000_000;

pub const HIGHLIGHTS_QUERY: &str = include_str!("../queries/highlights.scm");

/// The tree-sitter grammar.
#[expect(unsafe_code)]
pub fn language() -> tree_sitter::Language {
    unsafe extern "C" {
        fn tree_sitter_tablegen() -> *const ();
    }
    // SAFETY: this is the function that tree-sitter generated, and build.rs compiled, for the grammar.
    unsafe { tree_sitter_language::LanguageFn::from_raw(tree_sitter_tablegen) }.into()
}
