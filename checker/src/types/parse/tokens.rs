//! A cursor over the words and punctuation of a signature.

use std::ops::{Range, RangeInclusive};

use crate::types::SignatureError;

pub(super) type Parsed<T> = Result<T, SignatureError>;

/// How much of a token a message quotes.
const LONGEST_QUOTE: usize = 40;

#[derive(Clone, Copy)]
pub(super) struct Tokens<'a> {
    text: &'a str,
    position: usize,
    next: (usize, usize),
}

impl<'a> Tokens<'a> {
    pub(super) fn at(text: &'a str, position: usize) -> Self {
        let mut tokens = Self { text, position, next: (0, 0) };
        tokens.move_to(position);
        tokens
    }

    /// Where the next token lies. It is empty at the end.
    pub(super) fn range(&self) -> Range<usize> {
        self.next.0..self.next.1
    }

    fn move_to(&mut self, position: usize) {
        let trimmed = |text: &'a str| text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let mut rest = trimmed(&self.text[position..]);
        while rest.starts_with(';') {
            rest = trimmed(&rest[rest.find('\n').unwrap_or(rest.len())..]);
        }
        let sigil = usize::from(rest.starts_with(['%', '@', '#', '!']));
        let is_word = |c: char| c.is_alphanumeric() || "_.".contains(c) || sigil == 1 && "$-".contains(c);
        let length = match rest[sigil..].strip_prefix('"') {
            Some(inner) => inner.find(['"', '\n']).map_or(rest.len(), |end| sigil + end + 2),
            None => rest[sigil..].find(|c| !is_word(c)).map_or(rest.len(), |end| sigil + end),
        };
        let start = self.text.len() - rest.len();
        (self.position, self.next) =
            (position, (start, start + length.max(rest.chars().next().map_or(0, char::len_utf8))));
    }

    /// Whether a line ends before the next token.
    pub(super) fn is_at_line_end(&self) -> bool {
        self.peek().is_empty() || self.text[self.position..self.next.0].contains('\n')
    }

    /// Takes a token, and if it opens a bracket all up to the one that closes it.
    pub(super) fn skip(&mut self) -> Parsed<()> {
        let mut depth = 0usize;
        loop {
            match self.take() {
                "" => return Err(self.expected("a closing bracket")),
                "(" | "[" | "{" | "<" => depth += 1,
                ")" | "]" | "}" | ">" => depth = depth.saturating_sub(1),
                _ => {}
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// From `start` to the end of the last token taken.
    pub(super) fn since(&self, start: usize) -> Range<usize> {
        start..self.position.max(start)
    }

    pub(super) fn peek(&self) -> &'a str {
        &self.text[self.range()]
    }

    pub(super) fn take(&mut self) -> &'a str {
        let range = self.range();
        self.move_to(range.end);
        &self.text[range]
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.peek() == token && !self.take().is_empty()
    }

    pub(super) fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub(super) fn number(&mut self, what: &str, allowed: RangeInclusive<u32>) -> Parsed<u32> {
        let number = self.peek().parse().ok().filter(|number| allowed.contains(number));
        let expected = || self.expected(&format!("{what} from {} to {}", allowed.start(), allowed.end()));
        number.ok_or_else(expected).inspect(|_| self.move_to(self.range().end))
    }

    pub(super) fn expected(&self, what: &str) -> SignatureError {
        match self.peek() {
            "" => self.error(format!("expected {what}, but the signature ends")),
            _ => self.error(format!("expected {what}, found {}", self.quote(self.range()))),
        }
    }

    pub(super) fn error(&self, message: String) -> SignatureError {
        SignatureError { message, range: self.range() }
    }

    /// An error that reads "`text` {complaint}".
    pub(super) fn refuse(&self, range: Range<usize>, complaint: &str) -> SignatureError {
        SignatureError { message: format!("{} {complaint}", self.quote(range.clone())), range }
    }

    pub(super) fn quote(&self, range: Range<usize>) -> String {
        let text = &self.text[range];
        match text.char_indices().nth(LONGEST_QUOTE) {
            Some((end, _)) => format!("`{}…`", &text[..end]),
            None => format!("`{text}`"),
        }
    }
}
