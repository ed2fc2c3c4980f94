//! Splits C++ into words and marks, far faster than a parser and without ever failing.
//!
//! Of each `#if` only one branch is code: the first that is not `#if 0`. So braces stay balanced
//! even where each branch opens its own.

use std::ops::Range;

use memchr::{memchr, memchr3, memmem};

/// The longest delimiter that a raw string may have.
const MAX_RAW_DELIMITER: usize = 16;

/// Text that is not code.
#[derive(Clone, Debug)]
pub struct Gap {
    pub range: Range<u32>,
    pub kind: GapKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GapKind {
    Comment,
    Literal,
    /// A directive, with the branch that it turns off.
    Directive,
}

/// A word, a literal, `::`, or one other character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn is_identifier(self) -> bool {
        self.text.bytes().next().is_some_and(|byte| is_word_byte(byte) && !byte.is_ascii_digit())
    }
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// The bytes at which skipping a group has to stop and look.
const STOPS: [bool; 256] = byte_set(b"()[]{}\"'/#");
const BRACE_STOPS: [bool; 256] = byte_set(b"{}\"'/#");

const fn byte_set(mut bytes: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    while let [byte, rest @ ..] = bytes {
        set[*byte as usize] = true;
        bytes = rest;
    }
    set
}

pub struct Scanner<'a> {
    text: &'a str,
    position: usize,
    gaps: Vec<Gap>,
}

impl<'a> Iterator for Scanner<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let bytes = self.text.as_bytes();
        loop {
            let start = self.position;
            match *bytes.get(start)? {
                byte if byte.is_ascii_whitespace() => self.position += 1,
                byte if is_word_byte(byte) => {
                    self.position += bytes[start..].iter().take_while(|&&byte| is_word_byte(byte)).count();
                    return Some(self.token_from(start));
                }
                byte => match self.skip_gap() {
                    Some(GapKind::Literal) => return Some(self.token_from(start)),
                    Some(_) => {}
                    None => {
                        self.position +=
                            if byte == b':' && bytes.get(start + 1) == Some(&b':') { 2 } else { 1 };
                        return Some(self.token_from(start));
                    }
                },
            }
        }
    }
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, range: Range<usize>) -> Self {
        Self { text: &text[..range.end], position: range.start, gaps: Vec::new() }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    /// The gaps passed so far, in order.
    pub fn into_gaps(self) -> Vec<Gap> {
        self.gaps
    }

    pub fn peek(&mut self) -> Option<Token<'a>> {
        let (position, gaps) = (self.position, self.gaps.len());
        let token = self.next();
        self.position = position;
        self.gaps.truncate(gaps);
        token
    }

    /// Another scanner over a part of the same text.
    pub fn within(&self, range: Range<usize>) -> Self {
        Self::new(self.text, range)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.peek().is_some_and(|token| token.text == text) && self.next().is_some()
    }

    /// Moves over whole groups up to `stop` or the end of the block, and gives what it passed.
    pub fn until(&mut self, stop: &str) -> Range<usize> {
        let mut start = None;
        loop {
            let (end, gaps) = (self.position, self.gaps.len());
            let Some(token) = self.next().filter(|token| token.text != stop && token.text != "}") else {
                self.position = end;
                self.gaps.truncate(gaps);
                return start.unwrap_or(end)..end;
            };
            start.get_or_insert(token.start);
            if matches!(token.text, "(" | "[" | "{") {
                self.skip_group();
            }
        }
    }

    /// Just after the `<` of a template, moves past its `>`.
    pub fn skip_angles(&mut self) {
        let mut depth = 1;
        while let Some(token) = self.next().filter(|token| token.text != ";") {
            depth += i32::from(token.text == "<") - i32::from(token.text == ">");
            if depth == 0 {
                return;
            }
        }
    }

    /// Just after `(`, `[` or `{`, moves past what closes it.
    pub fn skip_group(&mut self) {
        let mut depth = 1;
        while let Some(bracket) = self.next_bracket(&STOPS) {
            depth += if matches!(bracket, b'(' | b'[' | b'{') { 1 } else { -1 };
            if depth == 0 {
                return;
            }
        }
    }

    /// Just after the `{` of a function, moves past its end. If a brace is missing, as happens
    /// while typing, the layout tells where that is.
    pub fn skip_body(&mut self) {
        let is_indented =
            self.text[self.position..].trim_start_matches(['\r', '\n']).starts_with([' ', '\t']);
        let mut depth = 1;
        while let Some(brace) = self.next_bracket(&BRACE_STOPS) {
            depth += if brace == b'{' { 1 } else { -1 };
            if depth == 0 || (brace == b'}' && is_indented && self.is_between_definitions()) {
                return;
            }
        }
    }

    /// Whether the brace just passed stands alone at the margin, and so does the next text.
    fn is_between_definitions(&self) -> bool {
        let (before, after) = self.text.split_at(self.position);
        before.ends_with("\n}")
            && (after.starts_with("\n\n") || after.starts_with("\r\n\r\n"))
            && after.trim_start_matches(['\r', '\n']).starts_with(|c: char| c.is_alphabetic() || c == '/')
    }

    fn next_bracket(&mut self, stops: &[bool; 256]) -> Option<u8> {
        let bytes = self.text.as_bytes();
        while let Some(distance) = bytes[self.position..].iter().position(|&byte| stops[usize::from(byte)]) {
            self.position += distance;
            let byte = bytes[self.position];
            if !matches!(byte, b'"' | b'\'' | b'/' | b'#') {
                self.position += 1;
                return Some(byte);
            }
            if self.skip_gap().is_none() {
                self.position += 1;
            }
        }
        self.position = bytes.len();
        None
    }

    fn token_from(&self, start: usize) -> Token<'a> {
        Token { text: &self.text[start..self.position], start }
    }

    fn skip_gap(&mut self) -> Option<GapKind> {
        let (bytes, start) = (self.text.as_bytes(), self.position);
        let (kind, end) = match &bytes[start..] {
            [b'/', b'/', ..] => (GapKind::Comment, line_end(bytes, start)),
            [b'/', b'*', ..] => (GapKind::Comment, past(bytes, start + 2, b"*/")),
            [b'"', ..] => {
                (GapKind::Literal, raw_end(bytes, start).unwrap_or_else(|| quote_end(bytes, start)))
            }
            [b'\'', ..] if !word_before(bytes, start).first().is_some_and(u8::is_ascii_digit) => {
                (GapKind::Literal, quote_end(bytes, start))
            }
            [b'#', ..] => (GapKind::Directive, directive_end(self.text, start)),
            _ => return None,
        };
        self.gaps.push(Gap { range: start as u32..end as u32, kind });
        self.position = end;
        Some(kind)
    }
}

/// No longer than a number or the prefix of a literal can be.
fn word_before(bytes: &[u8], end: usize) -> &[u8] {
    let is_part = |&&byte: &&u8| is_word_byte(byte) || byte == b'\'';
    &bytes[end - bytes[..end].iter().rev().take(80).take_while(is_part).count()..end]
}

fn past(bytes: &[u8], from: usize, closer: &[u8]) -> usize {
    memmem::find(&bytes[from..], closer).map_or(bytes.len(), |distance| from + distance + closer.len())
}

/// The first line break that no backslash hides.
fn line_end(bytes: &[u8], mut from: usize) -> usize {
    while let Some(distance) = memchr(b'\n', &bytes[from..]) {
        from += distance;
        if !matches!(bytes[..from], [.., b'\\'] | [.., b'\\', b'\r']) {
            return from;
        }
        from += 1;
    }
    bytes.len()
}

/// A literal that is left open ends with its line.
fn quote_end(bytes: &[u8], start: usize) -> usize {
    let mut from = start + 1;
    while let Some(distance) = bytes.get(from..).and_then(|rest| memchr3(bytes[start], b'\\', b'\n', rest)) {
        from += distance;
        match bytes[from..] {
            [b'\\', b'\r', b'\n', ..] => from += 3,
            [b'\\', ..] => from += 2,
            _ => return from + 1,
        }
    }
    bytes.len()
}

fn raw_end(bytes: &[u8], quote: usize) -> Option<usize> {
    if !matches!(word_before(bytes, quote), b"R" | b"LR" | b"uR" | b"UR" | b"u8R") {
        return None;
    }
    let rest = &bytes[quote + 1..];
    let delimiter = &rest[..rest.iter().take(MAX_RAW_DELIMITER + 1).position(|&byte| byte == b'(')?];
    Some(past(bytes, quote + 1, &[b")", delimiter, b"\""].concat()))
}

/// The name of the directive on a line, and the first word after it.
fn directive(line: &str) -> Option<(&str, &str)> {
    let mut words = line.trim_start().strip_prefix('#')?.trim_start().split(|c: char| !c.is_alphanumeric());
    Some((words.next()?, words.find(|word| !word.is_empty()).unwrap_or_default()))
}

fn directive_end(text: &str, start: usize) -> usize {
    let bytes = text.as_bytes();
    let mut end = line_end(bytes, start);
    let line = &text[start..end];
    let resumes_at_else = match directive(line) {
        Some(("if", "0" | "false")) => true,
        Some(("else" | "elif", _)) => false,
        // A comment that starts here may go on for more lines.
        _ => match line.rfind("/*").filter(|&open| !line[..open].contains(['"', '/'])) {
            Some(open) => return past(bytes, start + open + 2, b"*/").max(end),
            None => return end,
        },
    };
    let mut depth = 0;
    while end < bytes.len() {
        let line_start = end + 1;
        end = line_end(bytes, line_start);
        match directive(&text[line_start..end]) {
            Some(("if" | "ifdef" | "ifndef", _)) => depth += 1,
            Some(("endif", _)) if depth > 0 => depth -= 1,
            Some(("endif", _)) => break,
            Some(("else" | "elif", _)) if depth == 0 && resumes_at_else => break,
            _ => {}
        }
    }
    end
}
