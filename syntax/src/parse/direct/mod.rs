//! Reads the usual forms of a sound statement straight into the typed tree, several times as fast as tree-sitter.
//!
//! It gives up on anything else, and reports nothing. The grammar decides what is valid, and the tests
//! hold this to it.

mod records;
#[cfg(test)]
mod tests;
mod values;

use crate::ast::{Identifier, StatementKind};
use crate::lexer::TokenKind::{self, End, Mark, Word};
use crate::lexer::{Lexer, Token};
use crate::{Entry, EntryKind, MAX_ELEMENTS, MAX_NESTING, Range};

/// A level may add a paste and its suffixes to the depth of the tree, which must stay within `MAX_NESTING`.
const MAX_DEPTH: usize = MAX_NESTING / (2 + MAX_SUFFIXES);
const MAX_SUFFIXES: usize = 4;

/// The entry without the statements that are nested in it.
pub fn header(text: &str, entry: &Entry) -> Option<StatementKind> {
    let range = entry.header();
    let bytes = range.of(text).as_bytes();
    (bytes.len() <= MAX_ELEMENTS && memchr::memchr(0, bytes).is_none()).then_some(())?;
    let mut lexer = Lexer::new(text, range);
    let mut parser = Parser { text, token: lexer.token(), lexer, end: range.start, depth: 0 };
    let kind = parser.statement(entry)?;
    (parser.token.kind == End && parser.lexer.directives.is_empty()).then_some(kind)
}

struct Parser<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    /// The next token, which the lexer has already passed.
    token: Token,
    /// Where the text before `token` ends.
    end: u32,
    depth: usize,
}

/// Whether the grammar takes the word for a name wherever it stands.
fn is_plain_name(word: &str) -> bool {
    let is_reserved = matches!(word, "in" | "then" | "else" | "true" | "false" | "field")
        || matches!(word, "bit" | "bits" | "code" | "dag" | "int" | "list" | "string")
        || matches!(word, "define" | "ifdef" | "ifndef" | "endif" | "append" | "prepend");
    !is_reserved && !word.as_bytes()[0].is_ascii_digit() && EntryKind::of_keyword(word.as_bytes()).is_none()
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &'a str {
        self.token.range.of(self.text)
    }

    fn advance(&mut self) -> Range {
        let range = std::mem::replace(&mut self.token, self.lexer.token()).range;
        self.end = range.end;
        range
    }

    fn is_at(&self, mark: u8) -> bool {
        self.token.kind == Mark(mark)
    }

    fn eat(&mut self, mark: u8) -> bool {
        self.expect(mark).is_some()
    }

    fn expect(&mut self, mark: u8) -> Option<()> {
        self.is_at(mark).then(|| _ = self.advance())
    }

    fn expect_word(&mut self, word: &str) -> Option<()> {
        (self.peek() == word).then(|| _ = self.advance())
    }

    fn since(&self, start: u32) -> Range {
        Range { start, end: self.end }
    }

    fn name(&mut self) -> Option<Identifier> {
        let text = Some(self.peek()).filter(|word| self.token.kind == Word && is_plain_name(word))?;
        Some(Identifier { text: text.to_owned(), range: self.advance() })
    }

    /// A `!name` or a `$name`.
    fn marked_name(&mut self, kind: TokenKind) -> Option<Identifier> {
        let text = (self.token.kind == kind).then(|| &self.peek()[1..])?;
        text.as_bytes()[0]
            .is_ascii_alphabetic()
            .then(|| Identifier { text: text.to_owned(), range: self.advance() })
    }

    /// One or more, with commas between them.
    fn commas<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(b',') {
            items.push(item(self)?);
        }
        Some(items)
    }

    /// Any number with commas between them, and then the closing mark.
    fn commas_until<T>(&mut self, closer: u8, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let items = if self.is_at(closer) { Vec::new() } else { self.commas(item)? };
        self.expect(closer).map(|()| items)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth = Some(self.depth + 1).filter(|&depth| depth <= MAX_DEPTH)?;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }
}
