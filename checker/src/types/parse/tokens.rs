//! A cursor over the words and punctuation of a signature.

use std::ops::{Range, RangeInclusive};

use crate::types::SignatureError;

pub type Parsed<T> = Result<T, SignatureError>;

/// How much of a token a message quotes.
const LONGEST_QUOTE: usize = 40;

pub struct Tokens<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, position: 0 }
    }

    /// Where the next token lies. It is empty at the end.
    pub fn range(&self) -> Range<usize> {
        let rest =
            self.text[self.position..].trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let start = self.text.len() - rest.len();
        let is_word = |c: char| c.is_alphanumeric() || "_%.".contains(c);
        let length = match rest.chars().next() {
            Some(first) if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
            first => first.map_or(0, char::len_utf8),
        };
        start..start + length
    }

    /// From `start` to the end of the last token taken.
    pub fn since(&self, start: usize) -> Range<usize> {
        start..self.position.max(start)
    }

    pub fn peek(&self) -> &'a str {
        &self.text[self.range()]
    }

    pub fn take(&mut self) -> &'a str {
        let range = self.range();
        self.position = range.end;
        &self.text[range]
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.peek() == token && !self.take().is_empty()
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn number(&mut self, what: &str, allowed: RangeInclusive<u32>) -> Parsed<u32> {
        let number = self.peek().parse().ok().filter(|number| allowed.contains(number));
        let expected = || self.expected(&format!("{what} from {} to {}", allowed.start(), allowed.end()));
        number.ok_or_else(expected).inspect(|_| self.position = self.range().end)
    }

    pub fn expected(&self, what: &str) -> SignatureError {
        match self.peek() {
            "" => self.error(format!("expected {what}, but the signature ends")),
            _ => self.error(format!("expected {what}, found {}", self.quote(self.range()))),
        }
    }

    pub fn error(&self, message: String) -> SignatureError {
        SignatureError { message, range: self.range() }
    }

    /// An error that reads "`text` {complaint}".
    pub fn refuse(&self, range: Range<usize>, complaint: &str) -> SignatureError {
        SignatureError { message: format!("{} {complaint}", self.quote(range.clone())), range }
    }

    pub fn quote(&self, range: Range<usize>) -> String {
        let text = &self.text[range];
        match text.char_indices().nth(LONGEST_QUOTE) {
            Some((end, _)) => format!("`{}…`", &text[..end]),
            None => format!("`{text}`"),
        }
    }
}
