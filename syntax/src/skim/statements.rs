//! Finds where each statement begins and ends. A keyword that begins a statement always ends the one
//! before it, so a broken statement spoils only itself.

use super::{Entry, EntryKind, Flaw, Skim};
use crate::lexer::TokenKind::{self, End, Mark, Word};
use crate::lexer::{Lexer, Token, indentation};
use crate::{MAX_NESTING, Range};

pub struct Scanner<'a> {
    lexer: Lexer<'a>,
    /// The next token, which the lexer has already passed.
    token: Token,
    /// The statement that `token` begins.
    keyword: Option<EntryKind>,
    /// Where the text before `token` ends.
    end: u32,
    parents: Vec<Range>,
    /// The statements of every block that is open, the innermost last. Each block gets a list of its own size at its end.
    entries: Vec<Entry>,
    depth: usize,
    /// How many blocks are waiting for their `}`.
    open_blocks: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        let start = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
        let lexer = Lexer::new(text, (start..text.len()).into());
        let token = Token { kind: End, range: Range::default() };
        Self {
            lexer,
            token,
            keyword: None,
            end: 0,
            parents: Vec::new(),
            entries: Vec::new(),
            depth: 0,
            open_blocks: 0,
        }
    }

    pub fn file(mut self) -> Skim {
        self.advance();
        while self.token.kind != End {
            self.statement();
        }
        self.entries.shrink_to_fit();
        Skim { entries: self.entries, directives: self.lexer.directives, parents: self.parents }
    }

    fn advance(&mut self) {
        self.end = self.lexer.position as u32;
        self.token = self.lexer.token();
        self.keyword = if self.token.kind == Word { EntryKind::of_keyword(self.word()) } else { None };
    }

    fn word(&self) -> &'a [u8] {
        &self.lexer.bytes[self.token.range.bytes()]
    }

    fn eat(&mut self, kind: TokenKind) -> Option<Range> {
        let range = (self.token.kind == kind && self.keyword.is_none()).then_some(self.token.range)?;
        self.advance();
        Some(range)
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.word() == word.as_bytes() && self.eat(Word).is_some()
    }

    fn is_at_boundary(&self) -> bool {
        self.keyword.is_some() || matches!(self.token.kind, End | Mark(b'}'))
    }

    /// Passes a token, or a whole `<…>` or `{…}`.
    fn skip(&mut self, statement: Range) {
        let bytes = self.lexer.bytes;
        match self.token.kind {
            Mark(b'<') => self.lexer.skip_arguments(),
            Mark(b'{') => self.lexer.skip_body(|| indentation(bytes, statement.start as usize).unwrap_or(0)),
            _ => {}
        }
        self.advance();
    }

    /// Adds the next statement to `entries`, and after it any that it swallowed for lack of a `}`.
    fn statement(&mut self) {
        let first_parent = self.parents.len();
        let mut entry = Entry {
            kind: self.keyword.unwrap_or(EntryKind::Junk),
            range: self.token.range,
            name: Range::default(),
            header_end: 0,
            children: Vec::new(),
            then_count: 0,
            parents: Range::default(),
            flaw: None,
        };
        let has_body = self.header(&mut entry);
        entry.parents = (first_parent..self.parents.len()).into();
        entry.header_end = self.end;
        if has_body {
            let first = self.entries.len();
            self.body(&mut entry);
            entry.then_count = (self.entries.len() - first) as u32;
            if entry.kind == EntryKind::If && self.eat_word("else") {
                self.body(&mut entry);
            }
            entry.children = self.entries.drain(first..).collect();
        }
        entry.range.end = self.end;
        let swallowed = self.split_unclosed(&mut entry);
        self.entries.push(entry);
        self.entries.extend(swallowed);
    }

    /// Passes all but the nested statements, and tells whether they follow.
    fn header(&mut self, entry: &mut Entry) -> bool {
        let directives = self.lexer.directives.len();
        self.advance();
        if matches!(entry.kind, EntryKind::Class | EntryKind::Multiclass | EntryKind::Foreach)
            || matches!(entry.kind, EntryKind::Defvar | EntryKind::Deftype)
        {
            entry.name = self.eat(Word).unwrap_or_default();
        }
        match entry.kind {
            EntryKind::Let | EntryKind::Foreach => return self.skip_through("in", entry.range),
            EntryKind::If => return self.skip_through("then", entry.range),
            EntryKind::Defset => return self.defset(entry),
            EntryKind::Class | EntryKind::Multiclass => return self.record(entry),
            EntryKind::Def | EntryKind::Defm => {
                entry.name = self.record_name(entry.range);
                return self.record(entry);
            }
            EntryKind::Include => self.include(entry),
            EntryKind::Defvar | EntryKind::Deftype | EntryKind::Assert | EntryKind::Dump => {
                while !self.is_at_boundary() && self.eat(Mark(b';')).is_none() {
                    self.skip(entry.range);
                }
            }
            // Stopping at a directive keeps the prose inside an `#ifdef` to itself.
            EntryKind::Junk => {
                while !self.is_junk_over() && self.lexer.directives.len() == directives {
                    self.skip(entry.range);
                }
            }
        }
        false
    }

    fn is_junk_over(&self) -> bool {
        self.is_at_boundary() && (self.open_blocks > 0 || self.token.kind != Mark(b'}'))
    }

    fn include(&mut self, entry: &mut Entry) {
        if let Some(path) = self.eat(TokenKind::String) {
            entry.name = Range { start: path.start + 1, end: path.end - 1 };
        } else {
            self.eat(TokenKind::Unclosed("\""));
        }
    }

    fn skip_through(&mut self, word: &str, statement: Range) -> bool {
        while !self.is_at_boundary() && self.eat(Mark(b';')).is_none() {
            if self.eat_word(word) {
                return true;
            }
            if self.token.kind == Mark(b'{') && self.is_at_block() {
                return true;
            }
            self.skip(statement);
        }
        false
    }

    /// Whether this `{` opens statements rather than bits.
    fn is_at_block(&mut self) -> bool {
        let position = self.lexer.position;
        let next = self.lexer.token();
        self.lexer.position = position;
        EntryKind::of_keyword(&self.lexer.bytes[next.range.bytes()]).is_some()
    }

    fn defset(&mut self, entry: &mut Entry) -> bool {
        while !self.is_at_boundary() && self.token.kind != Mark(b'{') {
            match self.eat(Word) {
                Some(word) => entry.name = word,
                None => self.skip(entry.range),
            }
        }
        self.token.kind == Mark(b'{')
    }

    fn record_name(&mut self, statement: Range) -> Range {
        let start = self.token.range.start;
        let mut depth = 0usize;
        while !self.is_at_boundary() {
            match self.token.kind {
                Mark(b';') => break,
                Mark(b':' | b'{') if depth == 0 => break,
                Mark(b'(' | b'[') => depth += 1,
                Mark(b')' | b']') => depth = depth.saturating_sub(1),
                _ => {}
            }
            self.skip(statement);
        }
        Range { start: start.min(self.end), end: self.end }
    }

    /// Passes what follows a record's name.
    fn record(&mut self, entry: &Entry) -> bool {
        while !self.is_at_boundary() {
            let kind = self.token.kind;
            if kind == Mark(b'{') && entry.kind == EntryKind::Multiclass {
                return true;
            }
            self.skip(entry.range);
            match kind {
                Mark(b';' | b'{') => break,
                Mark(b':' | b',') => {
                    let parent = self.eat(Word);
                    self.parents.extend(parent);
                }
                _ => {}
            }
        }
        false
    }

    /// Passes a block or a single statement.
    fn body(&mut self, entry: &mut Entry) {
        if self.depth == MAX_NESTING {
            entry.flaw = Some(Flaw::TooDeep);
            return self.skip_deep_body();
        }
        self.depth += 1;
        if self.eat(Mark(b'{')).is_some() {
            self.open_blocks += 1;
            while !matches!(self.token.kind, End | Mark(b'}')) {
                self.statement();
            }
            self.open_blocks -= 1;
            if self.eat(Mark(b'}')).is_none() {
                entry.flaw = Some(Flaw::MissingBrace);
            }
        } else if matches!(self.token.kind, End | Mark(b'}')) {
            entry.flaw = Some(Flaw::MissingStatement);
        } else {
            self.statement();
        }
        self.depth -= 1;
    }

    /// Like [`Self::body`], but without recursion and without entries.
    fn skip_deep_body(&mut self) {
        let mut braces = 0usize;
        loop {
            let kind = self.token.kind;
            match kind {
                End => return,
                Mark(b'}') if braces == 0 => return,
                Mark(b'}') => braces -= 1,
                Mark(b'{') => braces += 1,
                _ => {}
            }
            self.advance();
            if braces == 0 && matches!(kind, Mark(b';' | b'}')) {
                return;
            }
        }
    }

    /// Ends a block that lacks its `}` where the indentation does, and returns the statements after that.
    fn split_unclosed(&self, entry: &mut Entry) -> Vec<Entry> {
        if entry.flaw != Some(Flaw::MissingBrace) {
            return Vec::new();
        }
        let column = |entry: &Entry| indentation(self.lexer.bytes, entry.range.start as usize);
        let own = column(entry).unwrap_or(0);
        let is_inside = |child: &&Entry| column(child).is_none_or(|column| column > own);
        let inside = entry.children.iter().take_while(is_inside).count();
        let swallowed = entry.children.split_off(inside);
        entry.children.shrink_to_fit();
        entry.then_count = entry.then_count.min(inside as u32);
        entry.range.end = entry.children.last().map_or(entry.header_end, |last| last.range.end);
        swallowed
    }
}
