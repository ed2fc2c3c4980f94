//! The skim's inner loop: passing over `<…>` and `{…}`, where most of a file's bytes are.

use super::EntryKind;
use crate::lexer::{Lexer, TokenKind};

const STOPS_IN_ARGUMENTS: [u8; 9] = *b"\n\"/[{}<>;";
const STOPS_IN_BODY: [u8; 6] = *b"\n\"/[{}";

impl Lexer<'_> {
    /// Moves past the `>` that matches the `<` just read, or else to where the statement seems to end.
    pub(super) fn skip_arguments(&mut self) {
        let (mut angles, mut braces) = (1usize, 0usize);
        while angles > 0 {
            match self.next_stop(STOPS_IN_ARGUMENTS, |_, _| true) {
                Some(b'<') => angles += 1,
                Some(b'>') => angles -= 1,
                Some(b'{') => braces += 1,
                Some(b'}') if braces > 0 => braces -= 1,
                // Where more of the list follows, a `;` is a mistyped comma.
                Some(b';') if braces > 0 || !self.is_before_statement() => {}
                Some(_) => return self.position -= 1,
                None => return,
            }
        }
    }

    /// Moves past the `}` that matches the `{` just read. If there is none, stops at the next line
    /// that begins a statement: a `let` does so if it is indented by no more than `indentation`.
    pub(super) fn skip_body(&mut self, indentation: impl FnOnce() -> usize) {
        let start = self.position;
        if !self.close_brace(|kind, _| !kind.is_also_item()) {
            let indentation = indentation();
            self.position = start;
            self.close_brace(|kind, column| !kind.is_also_item() || column <= indentation);
        }
    }

    fn close_brace(&mut self, ends_it: impl Fn(EntryKind, usize) -> bool) -> bool {
        let mut braces = 1usize;
        while braces > 0 {
            match self.next_stop(STOPS_IN_BODY, &ends_it) {
                Some(b'{') => braces += 1,
                Some(_) => braces -= 1,
                None => return false,
            }
        }
        true
    }

    /// Moves past the next bracket or `;` among `stops`. Gives `None` at the end of the text, and
    /// before a line whose first keyword and its column satisfy `ends_it`.
    #[inline(always)]
    fn next_stop<const N: usize>(
        &mut self,
        stops: [u8; N],
        ends_it: impl Fn(EntryKind, usize) -> bool,
    ) -> Option<u8> {
        loop {
            self.position = self.first_of(stops, self.position);
            match *self.bytes.get(self.position)? {
                b'\n' => {
                    let line = self.position + 1;
                    let first = self.blanks_end(line);
                    if self.keyword_at(first).is_some_and(|kind| ends_it(kind, first - line)) {
                        return None;
                    }
                    self.position = first;
                    if self.bytes.get(first) == Some(&b'#') {
                        self.token_or_trivia();
                    }
                }
                b'[' if self.bytes.get(self.position + 1) != Some(&b'{') => self.position += 1,
                b'"' | b'/' | b'[' => drop(self.token_or_trivia()),
                byte => {
                    self.position += 1;
                    return Some(byte);
                }
            }
        }
    }

    fn keyword_at(&self, start: usize) -> Option<EntryKind> {
        self.bytes.get(start).filter(|byte| byte.is_ascii_lowercase())?;
        EntryKind::of_keyword(&self.bytes[start..self.word_end(start)])
    }

    fn is_before_statement(&mut self) -> bool {
        let position = self.position;
        let next = self.token();
        self.position = position;
        matches!(next.kind, TokenKind::End | TokenKind::Mark(b'}'))
            || self.keyword_at(next.range.start as usize).is_some()
    }
}
