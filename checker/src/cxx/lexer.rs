//! From text to tokens, and the quick way past a block that nobody has asked for.

use std::ops::Range;

use wide::u8x16;

/// `>` always stands alone, since it may close a template's arguments.
const PUNCTUATION: [&str; 23] = [
    "<<=", "...", "->*", "::", "->", "++", "--", "<<", "<=", "==", "!=", "&&", "||", "+=", "-=", "*=", "/=",
    "%=", "&=", "|=", "^=", "##", ".*",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    Number,
    Text,
    Character,
    Punctuation,
    /// A whole block that has not been read, by its index among the blocks of its token list.
    Block(u32),
}

#[derive(Clone, Debug)]
pub(crate) struct Lexeme {
    pub kind: Kind,
    pub range: Range<usize>,
    pub starts_line: bool,
    /// No space comes before it.
    pub is_joined: bool,
}

#[derive(Clone)]
pub(crate) struct Lexer<'a> {
    text: &'a str,
    at: usize,
    starts_line: bool,
}

pub(crate) fn is_word_byte(byte: u8) -> bool {
    static IS_WORD: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0u8);
        while byte < 0x80 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
            byte += 1;
        }
        table
    };
    IS_WORD[usize::from(byte)]
}

fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// The first byte that bears on where a block ends. Most of a backend's C++ goes through here.
fn find_special(bytes: &[u8]) -> Option<usize> {
    const SPECIAL: &[u8] = b"{}/\"'#";
    let (chunks, rest) = bytes.as_chunks();
    let in_chunk = |(index, &chunk): (usize, &[u8; 16])| {
        let hits =
            SPECIAL.iter().fold(u8x16::ZERO, |hits, &it| hits | u8x16::new(chunk).cmp_eq(u8x16::splat(it)));
        (hits.move_mask() != 0).then(|| 16 * index + hits.move_mask().trailing_zeros() as usize)
    };
    let in_rest = || Some(16 * chunks.len() + rest.iter().position(|it| SPECIAL.contains(it))?);
    chunks.iter().enumerate().find_map(in_chunk).or_else(in_rest)
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a str, range: Range<usize>) -> Self {
        Self { text: &text[..range.end], at: range.start, starts_line: true }
    }

    /// The next lexeme, unless it is on another line.
    pub(crate) fn next_on_line(&mut self) -> Option<Lexeme> {
        self.skip_space();
        if self.starts_line { None } else { self.next() }
    }

    /// Goes past the `}` that closes a block whose `{` has just been read, and gives where that is.
    /// Of the branches of an `#if`, which may each open a brace, only the first counts.
    pub(crate) fn skip_block(&mut self) -> usize {
        let (bytes, mut depth, mut later_branches) = (self.text.as_bytes(), 1, 0);
        while let Some(distance) = find_special(&bytes[self.at..]) {
            self.at += distance;
            match bytes[self.at] {
                b'{' if later_branches == 0 => depth += 1,
                b'}' if later_branches == 0 => depth -= 1,
                b'/' if self.skip_comment() => continue,
                b'\'' if self.is_in_number() => {}
                b'"' | b'\'' => {
                    self.skip_quoted();
                    continue;
                }
                b'#' => {
                    (self.at, self.starts_line) = (self.at + 1, false);
                    match self.next_on_line().map_or("", |word| &self.text[word.range]) {
                        "else" | "elif" if later_branches == 0 => later_branches = 1,
                        "if" | "ifdef" | "ifndef" if later_branches > 0 => later_branches += 1,
                        "endif" if later_branches > 0 => later_branches -= 1,
                        _ => {}
                    }
                    while self.next_on_line().is_some() {}
                    continue;
                }
                _ => {}
            }
            self.at += 1;
            if depth == 0 {
                self.starts_line = false;
                return self.at - 1;
            }
        }
        self.at = bytes.len();
        self.at
    }

    /// Goes forward to a place, and gives whether that is outside comments and literals.
    pub(crate) fn skip_to(&mut self, place: usize) -> bool {
        let bytes = self.text.as_bytes();
        while let Some(distance) =
            bytes.get(self.at..place).and_then(|it| memchr::memchr3(b'/', b'"', b'\'', it))
        {
            self.at += distance;
            match bytes[self.at] {
                b'/' if self.skip_comment() => {}
                b'"' | b'\'' if !self.is_in_number() => self.skip_quoted(),
                _ => self.at += 1,
            }
        }
        self.at = self.at.max(place);
        self.at == place
    }

    fn is_in_number(&self) -> bool {
        let word = self.text.as_bytes()[..self.at].iter().rev().take(32).take_while(|&&it| is_word_byte(it));
        word.last().is_some_and(u8::is_ascii_digit)
    }

    fn byte(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    #[inline]
    fn skip_space(&mut self) {
        // Most tokens follow one space or none.
        self.at += usize::from(self.byte(0) == b' ');
        if matches!(self.byte(0), 0..=b' ' | b'\\' | b'/') {
            self.skip_more_space();
        }
    }

    fn skip_more_space(&mut self) {
        let bytes = self.text.as_bytes();
        while let Some(byte) = bytes.get(self.at) {
            match byte {
                b' ' => {
                    self.at += bytes[self.at..].iter().take_while(|&&it| it == b' ').count();
                    continue;
                }
                b'\n' | b'\r' => self.starts_line = true,
                b'\\' if is_line_end(self.byte(1)) => {
                    self.at += 1 + usize::from(self.byte(1) == b'\r' && self.byte(2) == b'\n')
                }
                b'/' if self.skip_comment() => continue,
                0..=b' ' => {}
                _ => return,
            }
            self.at += 1;
        }
    }

    fn skip_comment(&mut self) -> bool {
        let bytes = self.text.as_bytes();
        let end = match self.byte(1) {
            b'/' => memchr::memchr2_iter(b'\n', b'\r', &bytes[self.at..])
                .map(|at| self.at + at)
                .find(|&at| bytes[at - 1] != b'\\' && !bytes[..=at].ends_with(b"\\\r\n")),
            b'*' => self.text[self.at + 2..].find("*/").map(|at| self.at + at + 4),
            _ => return false,
        };
        self.at = end.unwrap_or(bytes.len());
        true
    }

    /// A literal that is never closed ends with its line.
    fn skip_quoted(&mut self) {
        let (quote, bytes) = (self.byte(0), self.text.as_bytes());
        if quote == b'"' && bytes[..self.at].ends_with(b"R") && self.skip_raw() {
            return;
        }
        let mut at = self.at + 1;
        while let Some(&byte) = bytes.get(at).filter(|&&byte| byte != quote && !is_line_end(byte)) {
            at += if byte == b'\\' { 2 } else { 1 };
        }
        self.at = (at + usize::from(bytes.get(at) == Some(&quote))).min(bytes.len());
    }

    fn skip_raw(&mut self) -> bool {
        let rest = &self.text[self.at + 1..];
        let Some(open) = rest.bytes().take(17).position(|byte| byte == b'(') else { return false };
        let closer = format!("){}\"", &rest[..open]);
        self.at = rest.find(&closer).map_or(self.text.len(), |at| self.at + 1 + at + closer.len());
        true
    }

    fn skip_number(&mut self) {
        loop {
            let is_exponent = matches!(self.byte(0), b'e' | b'E') && matches!(self.byte(1), b'+' | b'-');
            match self.byte(0) {
                _ if is_exponent && self.byte(2).is_ascii_digit() => self.at += 2,
                b'\'' if is_word_byte(self.byte(1)) => self.at += 1,
                byte if is_word_byte(byte) || byte == b'.' => self.at += 1,
                _ => return,
            }
        }
    }
}

impl Iterator for Lexer<'_> {
    type Item = Lexeme;

    #[inline]
    fn next(&mut self) -> Option<Lexeme> {
        let before = self.at;
        self.skip_space();
        let start = self.at;
        let rest = self.text.as_bytes().get(start..).filter(|rest| !rest.is_empty())?;
        let kind = match rest[0] {
            b'0'..=b'9' => {
                self.skip_number();
                Kind::Number
            }
            quote @ (b'"' | b'\'') => {
                self.skip_quoted();
                if quote == b'"' { Kind::Text } else { Kind::Character }
            }
            byte if is_word_byte(byte) => {
                self.at += rest.iter().take_while(|&&byte| is_word_byte(byte)).count();
                Kind::Word
            }
            b'(' | b')' | b',' | b';' | b'{' | b'}' => {
                self.at += 1;
                Kind::Punctuation
            }
            _ => {
                let may_be_longer = rest.get(1).is_some_and(u8::is_ascii_punctuation);
                let mut longer = PUNCTUATION.iter().take_while(|_| may_be_longer).map(|it| it.as_bytes());
                self.at += longer.find(|it| it[0] == rest[0] && rest.starts_with(it)).map_or(1, <[u8]>::len);
                Kind::Punctuation
            }
        };
        let starts_line = std::mem::take(&mut self.starts_line);
        Some(Lexeme { kind, range: start..self.at, starts_line, is_joined: start == before })
    }
}
