//! A forgiving tokenizer, for the work that must be faster or surer than the grammar's parser.

use memchr::{memchr2, memmem};
use wide::u8x16;

use crate::{Directive, DirectiveKind, Range};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// An identifier, a keyword or an unsigned number.
    Word,
    String,
    Code,
    /// `!name`
    Operator,
    /// `$name`
    Variable,
    /// Any other character, by its first byte.
    Mark(u8),
    /// A string, code block or comment that lacks this ending.
    Unclosed(&'static str),
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub range: Range,
}

/// A set of bytes that takes one load to test.
pub struct ByteSet([bool; 256]);

impl ByteSet {
    pub const fn new(members: &[u8]) -> Self {
        let mut set = [false; 256];
        let mut index = 0;
        while index < members.len() {
            set[members[index] as usize] = true;
            index += 1;
        }
        Self(set)
    }

    pub fn contains(&self, byte: u8) -> bool {
        self.0[byte as usize]
    }
}

static WORD: ByteSet = ByteSet::new(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
static LONE_MARKS: ByteSet = ByteSet::new(b"<>(){}],;:=");
static BLANK: ByteSet = ByteSet::new(b" \t");

pub struct Lexer<'a> {
    pub bytes: &'a [u8],
    pub position: usize,
    /// The directives passed so far, each once even if the position has been moved back.
    pub directives: Vec<Directive>,
    /// No code block that begins at or after this offset ends. It saves searching again.
    unclosed_code: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, range: Range) -> Self {
        let bytes = &text.as_bytes()[..range.end as usize];
        Self { bytes, position: range.start as usize, directives: Vec::new(), unclosed_code: usize::MAX }
    }

    /// The next token; at the end of the text, [`TokenKind::End`] for ever.
    #[inline]
    pub fn token(&mut self) -> Token {
        loop {
            // Most tokens follow one space or none.
            let mut start = self.position + usize::from(self.bytes.get(self.position) == Some(&b' '));
            if self.bytes.get(start).is_some_and(|&byte| byte <= b' ') {
                start = self.first_but(*b" \t\r\n", start);
            }
            self.position = start;
            if let Some(kind) = self.token_or_trivia() {
                return Token { kind, range: (start..self.position).into() };
            }
        }
    }

    /// Passes whatever begins right here. A comment or a directive gives `None`.
    #[inline(always)]
    pub fn token_or_trivia(&mut self) -> Option<TokenKind> {
        let start = self.position;
        let Some(&byte) = self.bytes.get(start) else { return Some(TokenKind::End) };
        if WORD.contains(byte) {
            self.position = self.word_end(start);
            return Some(TokenKind::Word);
        }
        self.position += 1;
        if LONE_MARKS.contains(byte) { Some(TokenKind::Mark(byte)) } else { self.rest_of_token(start, byte) }
    }

    fn rest_of_token(&mut self, start: usize, byte: u8) -> Option<TokenKind> {
        match (byte, self.bytes.get(start + 1)) {
            (b'"', _) => Some(self.string()),
            (b'[', Some(b'{')) => Some(self.code()),
            (b'/', Some(b'/')) => {
                self.position = self.line_end();
                None
            }
            (b'/', Some(b'*')) => self.block_comment(),
            (b'#', Some(b'd' | b'e' | b'i')) if self.directive(start) => None,
            (b'!' | b'$', Some(&next)) if WORD.contains(next) => {
                self.position = self.word_end(start + 1);
                Some(if byte == b'!' { TokenKind::Operator } else { TokenKind::Variable })
            }
            (0x80.., _) => {
                self.position += self.rest().iter().take_while(|&&next| next & 0xc0 == 0x80).count();
                Some(TokenKind::Mark(byte))
            }
            _ => Some(TokenKind::Mark(byte)),
        }
    }

    /// Where the spaces and tabs that begin at `start` end.
    #[inline]
    pub fn blanks_end(&self, start: usize) -> usize {
        self.first_but(*b" \t", start)
    }

    #[inline]
    pub fn word_end(&self, start: usize) -> usize {
        let is_among = |bytes: u8x16, first: u8, last: u8| {
            bytes.max(u8x16::splat(first)).min(u8x16::splat(last)).cmp_eq(bytes)
        };
        self.first_where(start, |bytes| {
            let is_letter = is_among(bytes | u8x16::splat(0x20), b'a', b'z');
            !(is_letter | is_among(bytes, b'0', b'9') | bytes.cmp_eq(u8x16::splat(b'_'))).move_mask()
        })
    }

    /// Where the first of these bytes is from `start` on, or else the end.
    #[inline(always)]
    pub fn first_of<const N: usize>(&self, wanted: [u8; N], start: usize) -> usize {
        self.first_where(start, |bytes| hits_of(wanted, bytes))
    }

    #[inline(always)]
    fn first_but<const N: usize>(&self, passed: [u8; N], start: usize) -> usize {
        self.first_where(start, |bytes| !hits_of(passed, bytes))
    }

    /// `test` gives a bit for each of sixteen bytes. Runs are too short for a call of memchr to pay.
    #[inline(always)]
    fn first_where(&self, mut start: usize, test: impl Fn(u8x16) -> i32) -> usize {
        while start < self.bytes.len() {
            let rest = &self.bytes[start..];
            let hits = test(u8x16::new(rest.first_chunk().copied().unwrap_or_else(|| padded(rest)))) as u16;
            start += hits.trailing_zeros() as usize;
            if hits != 0 {
                break;
            }
        }
        start.min(self.bytes.len())
    }

    fn rest(&self) -> &'a [u8] {
        &self.bytes[self.position..]
    }

    fn line_end(&self) -> usize {
        self.first_of(*b"\n\r", self.position)
    }

    fn string(&mut self) -> TokenKind {
        loop {
            self.position = self.first_of(*b"\"\\\n", self.position);
            match self.rest() {
                [] => return TokenKind::Unclosed("\""),
                [b'"', ..] => {
                    self.position += 1;
                    return TokenKind::String;
                }
                [b'\\', b'"' | b'\\', ..] => self.position += 2,
                [b'\\', ..] => self.position += 1,
                _ => {
                    self.position -= usize::from(self.bytes[self.position - 1] == b'\r');
                    return TokenKind::Unclosed("\"");
                }
            }
        }
    }

    fn code(&mut self) -> TokenKind {
        self.position += 1;
        if self.position < self.unclosed_code {
            // LLVM reads braces in pairs, so `}}]` does not end the block.
            let rest = self.rest();
            let is_end = |&at: &usize| rest[..at].iter().rev().take_while(|&&b| b == b'}').count() % 2 == 0;
            if let Some(length) = memmem::find_iter(rest, b"}]").find(is_end) {
                self.position += length + 2;
                return TokenKind::Code;
            }
            self.unclosed_code = self.position;
        }
        self.position = self.line_end();
        TokenKind::Unclosed("}]")
    }

    fn block_comment(&mut self) -> Option<TokenKind> {
        self.position += 1;
        let mut depth = 1;
        while depth > 0 {
            let Some(length) = memchr2(b'*', b'/', self.rest()) else {
                self.position = self.bytes.len();
                return Some(TokenKind::Unclosed("*/"));
            };
            self.position += length;
            let change = match self.rest() {
                [b'*', b'/', ..] => -1,
                [b'/', b'*', ..] => 1,
                _ => 0,
            };
            depth += change;
            self.position += if change == 0 { 1 } else { 2 };
        }
        None
    }

    /// Passes and notes the directive whose `#` is at `start`, if it is one.
    fn directive(&mut self, start: usize) -> bool {
        let word_end = self.word_end(start + 1);
        let kind = match &self.bytes[start + 1..word_end] {
            b"define" => DirectiveKind::Define,
            b"ifdef" => DirectiveKind::Ifdef,
            b"ifndef" => DirectiveKind::Ifndef,
            b"else" => DirectiveKind::Else,
            b"endif" => DirectiveKind::Endif,
            _ => return false,
        };
        // Only a comment may come before it on its line.
        let before = self.bytes[..start].iter().rfind(|&&byte| !BLANK.contains(byte));
        if !matches!(before, None | Some(b'\n' | b'\r' | b'/')) {
            return false;
        }
        let mut name = word_end..word_end;
        if !matches!(kind, DirectiveKind::Else | DirectiveKind::Endif) {
            name.start = self.blanks_end(word_end);
            name.end = self.word_end(name.start);
        }
        self.position = name.end;
        if self.directives.last().is_none_or(|last| (last.range.start as usize) < start) {
            self.directives.push(Directive { kind, range: (start..name.end).into(), name: name.into() });
        }
        true
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        Some(self.token()).filter(|token| token.kind != TokenKind::End)
    }
}

#[inline(always)]
fn hits_of<const N: usize>(wanted: [u8; N], bytes: u8x16) -> i32 {
    wanted.iter().fold(u8x16::ZERO, |hits, &it| hits | bytes.cmp_eq(u8x16::splat(it))).move_mask()
}

#[cold]
fn padded(bytes: &[u8]) -> [u8; 16] {
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
}

/// The column of `offset`, if only blanks come before it on its line.
pub fn indentation(bytes: &[u8], offset: usize) -> Option<usize> {
    let blanks = bytes[..offset].iter().rev().take_while(|&&byte| BLANK.contains(byte)).count();
    matches!(bytes[..offset - blanks], [] | [.., b'\n']).then_some(blanks)
}

/// Whether a [`TokenKind::Word`] is a number.
pub fn is_number(word: &str) -> bool {
    match word.as_bytes() {
        [b'0', b'x', digit, ..] => digit.is_ascii_hexdigit(),
        [b'0', b'b', b'0' | b'1', ..] => true,
        bytes => bytes.iter().all(u8::is_ascii_digit),
    }
}
