//! What may be typed at the cursor.

mod code;
mod text;

use super::OpenFile;
use super::cursor::Within;
use super::resolve::Kind;
use crate::span::Span;

/// More than this are cut down to those that fit the word so far.
const MAX_ITEMS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completions {
    /// What an item replaces.
    pub span: Span,
    pub items: Vec<Completion>,
    /// Typing on may bring up others.
    pub is_incomplete: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    pub detail: String,
    pub documentation: String,
    /// In the snippet syntax that editors share.
    pub snippet: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Name(Kind),
    Keyword,
    Function,
    File,
    Folder,
}

impl Completion {
    fn new(label: impl Into<String>, kind: CompletionKind) -> Self {
        Self { label: label.into(), kind, detail: String::new(), documentation: String::new(), snippet: None }
    }
}

impl OpenFile {
    pub fn completions(&self, offset: usize) -> Completions {
        let cursor = self.cursor(offset);
        let tail = |text: &str, is_part: fn(char) -> bool| text.len() - text.trim_end_matches(is_part).len();
        let (typed, mut items) = match cursor.within {
            Within::Comment(comment) => {
                (tail(comment, |c| c.is_alphanumeric() || "_-".contains(c)), self.in_comment(comment))
            }
            Within::String(path) if cursor.previous() == "include" => {
                (tail(path, |c| c != '/'), self.includes(path))
            }
            Within::String(_) => (cursor.word.len(), self.in_string(&cursor)),
            Within::Code => (cursor.word.len(), self.in_code(&cursor)),
        };
        let is_incomplete = items.len() > MAX_ITEMS;
        if is_incomplete {
            let word = self.text()[offset - typed..offset].to_lowercase();
            items.retain(|item| item.label.to_lowercase().starts_with(&word));
            items.truncate(MAX_ITEMS);
        }
        if self.text()[offset..]
            .trim_start_matches(|c: char| c.is_alphanumeric() || c == '_')
            .starts_with('<')
        {
            items.iter_mut().for_each(|item| item.snippet = None);
        }
        Completions { span: Span::new(self.id(), offset - typed..offset), items, is_incomplete }
    }
}

fn keywords(words: &str) -> Vec<Completion> {
    words.split_whitespace().map(|word| Completion::new(word, CompletionKind::Keyword)).collect()
}
