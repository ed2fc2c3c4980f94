//! From text to the typed tree.

use crate::ast::Statement;
use crate::{Entry, Range, SyntaxError};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parsed {
    pub statements: Vec<Statement>,
    pub errors: Vec<SyntaxError>,
}

/// Parses a whole file, but for the `inactive` ranges that the preprocessor found.
pub fn parse(_text: &str, _inactive: &[Range]) -> Parsed {
    todo!()
}

/// Parses one entry of the skim of `text`, and all that is nested in it, to one statement.
pub fn parse_entry(_text: &str, _entry: &Entry, _inactive: &[Range]) -> (Statement, Vec<SyntaxError>) {
    todo!()
}

/// Like [`parse_entry`], but leaves out the nested statements, so that each can be parsed if needed.
pub fn parse_header(_text: &str, _entry: &Entry, _inactive: &[Range]) -> (Statement, Vec<SyntaxError>) {
    todo!()
}
