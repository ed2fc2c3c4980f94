//! Finds a file's comments, and the stretch of code that each one speaks of. It reads only
//! brackets and separators, so it works on a file that does not parse.

use std::ops::Range;

use memchr::memmem;

/// Commas do not end what starts with one of these.
const STATEMENT_KEYWORDS: [&str; 11] =
    ["assert", "class", "def", "defm", "defset", "deftype", "defvar", "foreach", "if", "let", "multiclass"];

pub(crate) struct Scanned<'a> {
    text: &'a str,
    pub comments: Vec<Range<usize>>,
    /// Words, strings and single marks.
    pub tokens: Vec<Range<usize>>,
}

impl<'a> Scanned<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let mut scanned = Self { text, comments: Vec::new(), tokens: Vec::new() };
        let mut start = 0;
        while start < text.len() {
            let rest = &text.as_bytes()[start..];
            let end = start + token_length(rest);
            match rest {
                [b'/', b'/' | b'*', ..] => scanned.comments.push(start..end),
                [first, ..] if first.is_ascii_whitespace() => {}
                _ => scanned.tokens.push(start..end),
            }
            start = end;
        }
        scanned
    }

    /// After code, a comment speaks of its own line and all that starts there. Alone, it speaks of
    /// the next line of code in that way.
    pub(crate) fn scope(&self, comment: &Range<usize>) -> Range<usize> {
        let line_start = self.text[..comment.start].rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let first = self.tokens.partition_point(|token| token.start < line_start);
        let Some(start) = self.tokens.get(first).map(|token| token.start) else { return comment.clone() };
        let line_end = start + line_length(&self.text.as_bytes()[start..]);
        start..self.item_end(first, line_end)
    }

    /// Where the last rule or statement that starts before `line_end` ends.
    fn item_end(&self, first: usize, line_end: usize) -> usize {
        let tokens = &self.tokens[first..];
        let is_statement = STATEMENT_KEYWORDS.contains(&&self.text[tokens[0].clone()]);
        let (mut depth, mut end) = (0_usize, tokens[0].end);
        let mut is_complete = false;
        for token in tokens {
            let word = &self.text[token.clone()];
            let closes = matches!(word, ">" | "]" | ")" | "}");
            if token.start >= line_end && (is_complete && word != "else" || closes && depth == 0) {
                break;
            }
            depth += usize::from(matches!(word, "<" | "[" | "(" | "{"));
            depth = depth.saturating_sub(usize::from(closes));
            is_complete = depth == 0 && (matches!(word, ";" | "}") || word == "," && !is_statement);
            end = token.end;
        }
        end
    }
}

fn token_length(rest: &[u8]) -> usize {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    match rest {
        [b'/', b'/', ..] => line_length(rest),
        [b'/', b'*', ..] => block_comment_length(rest),
        [b'[', b'{', ..] => memmem::find(rest, b"}]").map_or(rest.len(), |end| end + 2),
        [b'"', ..] => string_length(rest),
        _ => rest.iter().take_while(|byte| is_word(byte)).count().max(1),
    }
}

fn line_length(rest: &[u8]) -> usize {
    memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())
}

/// Block comments nest in TableGen.
fn block_comment_length(rest: &[u8]) -> usize {
    let (mut depth, mut length) = (1, 2);
    while depth > 0 && length < rest.len() {
        (depth, length) = match rest[length..] {
            [b'/', b'*', ..] => (depth + 1, length + 2),
            [b'*', b'/', ..] => (depth - 1, length + 2),
            _ => (depth, length + 1),
        };
    }
    length
}

/// A string that is not closed ends with its line.
fn string_length(rest: &[u8]) -> usize {
    let mut length = 1;
    loop {
        match rest[length..] {
            [] | [b'\n' | b'\r', ..] => return length,
            [b'"', ..] => return length + 1,
            [b'\\', b'"' | b'\\', ..] => length += 2,
            _ => length += 1,
        }
    }
}
