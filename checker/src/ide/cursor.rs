//! What surrounds the cursor, told from the tokens before it, so that half-typed code does too.

use std::ops::Range;

use super::{OpenFile, is_word_byte};
use crate::directives::Scanned;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Bracket<'a> {
    /// `Class<`, the index of the current argument, and its name if it is given by name.
    Arguments {
        class: &'a str,
        index: usize,
        name: Option<&'a str>,
    },
    List,
    Dag,
    Operands,
    /// The body of a class or record.
    Body,
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Within<'a> {
    Code,
    /// With its text up to the cursor.
    Comment(&'a str),
    String(&'a str),
}

#[derive(Debug)]
pub(super) struct Cursor<'a> {
    pub within: Within<'a>,
    /// The word being typed, up to the cursor.
    pub word: Range<usize>,
    /// The open brackets, outermost first.
    pub brackets: Vec<Bracket<'a>>,
    /// The tokens of the top-level statement before the word or string.
    pub tokens: Vec<&'a str>,
    /// The keyword of the innermost `class`, `def`, `multiclass` or `defm`, and its parents so far.
    pub record: Option<(&'a str, Vec<&'a str>)>,
}

impl OpenFile {
    pub(super) fn cursor(&self, offset: usize) -> Cursor<'_> {
        let entries = &self.outline.skim.entries;
        let statement =
            entries[..entries.partition_point(|entry| (entry.range.start as usize) < offset)].last();
        let start = statement.map_or(0, |entry| entry.range.start as usize);
        let text = &self.text()[start..offset];
        let Scanned { comments, mut tokens, .. } = Scanned::new(text);
        let at_cursor = |ranges: &[Range<usize>]| {
            ranges.last().filter(|it| it.end == text.len()).map(|it| &text[it.clone()])
        };

        let word_length = text.bytes().rev().take_while(|&byte| is_word_byte(byte)).count();
        let is_closed = |string: &str| string.len() > 1 && string.ends_with('"');
        let within = match (at_cursor(&comments), at_cursor(&tokens)) {
            (Some(comment), _) if comment.starts_with("//") || !comment.ends_with("*/") => {
                Within::Comment(comment)
            }
            (_, Some(string)) if string.starts_with('"') && !is_closed(string) => {
                Within::String(&string[1..])
            }
            (_, Some(code)) if code.starts_with("[{") && !code.ends_with("}]") => Within::Comment(code),
            _ => Within::Code,
        };
        if matches!(within, Within::String(_)) || within == Within::Code && word_length > 0 {
            tokens.pop();
        }
        let word = offset - word_length..offset;
        let mut cursor = Cursor { within, word, brackets: Vec::new(), tokens: Vec::new(), record: None };
        tokens.into_iter().for_each(|token| cursor.step(&text[token]));
        cursor
    }
}

impl<'a> Cursor<'a> {
    pub(super) fn previous(&self) -> &'a str {
        self.tokens.last().copied().unwrap_or_default()
    }

    /// Whether a parent class comes next.
    pub(super) fn is_at_parent(&self) -> bool {
        self.is_in_header() && matches!(self.previous(), ":" | ",")
    }

    fn is_in_header(&self) -> bool {
        self.record.is_some() && matches!(self.brackets.last(), None | Some(Bracket::Block))
    }

    fn step(&mut self, token: &'a str) {
        let previous = self.previous();
        let is_in_header = self.is_in_header();
        let is_at_parent = self.is_at_parent();
        match (token, self.brackets.last_mut()) {
            ("class" | "def" | "multiclass" | "defm", _) => self.record = Some((token, Vec::new())),
            (",", Some(Bracket::Arguments { index, name, .. })) => (*index, *name) = (*index + 1, None),
            ("=", Some(Bracket::Arguments { name, .. })) => *name = Some(previous),
            ("<", _) => self.brackets.push(Bracket::Arguments { class: previous, index: 0, name: None }),
            ("[", _) => self.brackets.push(Bracket::List),
            ("(", _) => {
                let is_operator = previous == ">" || self.tokens.iter().rev().nth(1) == Some(&"!");
                self.brackets.push(if is_operator { Bracket::Operands } else { Bracket::Dag });
            }
            ("{", _) => match &self.record {
                Some(("class" | "def", _)) if is_in_header => self.brackets.push(Bracket::Body),
                Some(_) if !is_in_header => self.brackets.push(Bracket::List),
                _ => {
                    self.record = None;
                    self.brackets.push(Bracket::Block);
                }
            },
            (">" | "]" | ")" | "}", _) => {
                let closes_body = self.brackets.pop() == Some(Bracket::Body);
                self.record.take_if(|_| closes_body);
            }
            (";", _) if is_in_header => self.record = None,
            _ if is_at_parent => self.record.iter_mut().for_each(|(_, parents)| parents.push(token)),
            _ => {}
        }
        self.tokens.push(token);
    }
}
