//! What the skim can tell about the names that a `defm`, a loop or a paste will make.

use cclint_syntax::{Entry, EntryKind, NamePiece, name_pieces};

pub(super) fn is_plain_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Pieces of text that a name holds in this order, with anything between them.
#[derive(Debug, Default)]
pub(super) struct Pattern {
    pieces: Vec<Box<str>>,
    /// Nothing comes before the first piece.
    is_anchored: bool,
}

impl Pattern {
    /// A pattern for each named `def` and `defm` in a statement, given the variables around it.
    pub(super) fn all_in(
        text: &str,
        entry: &Entry,
        is_outer_variable: &dyn Fn(&str) -> bool,
    ) -> Vec<Pattern> {
        let mut finder = Finder { text, is_outer_variable, variables: Vec::new(), patterns: Vec::new() };
        finder.visit(entry);
        finder.patterns
    }

    /// How likely it is that the name comes from here, if it can at all. Higher is likelier.
    pub(super) fn fit(&self, name: &str) -> Option<usize> {
        let starts_alike = self.pieces.first().is_some_and(|first| name.starts_with(&**first));
        if self.is_anchored && !starts_alike {
            return None;
        }
        self.pieces.iter().try_fold(name, |rest, piece| Some(rest.split_once(&**piece)?.1))?;
        Some(self.pieces.iter().map(|piece| piece.len()).sum::<usize>() + usize::from(starts_alike))
    }
}

struct Finder<'a> {
    text: &'a str,
    variables: Vec<&'a str>,
    is_outer_variable: &'a dyn Fn(&str) -> bool,
    patterns: Vec<Pattern>,
}

impl Finder<'_> {
    fn visit(&mut self, entry: &Entry) {
        match entry.kind {
            EntryKind::Foreach | EntryKind::Defvar => self.variables.push(entry.name.of(self.text)),
            EntryKind::Def | EntryKind::Defm if !entry.name.is_empty() => self.add(entry),
            EntryKind::Include => self.patterns.push(Pattern::default()),
            _ => {}
        }
        entry.children.iter().for_each(|child| self.visit(child));
    }

    fn add(&mut self, entry: &Entry) {
        let known = |piece| match piece {
            NamePiece::Identifier(word)
                if self.variables.contains(&word) || (self.is_outer_variable)(word) =>
            {
                None
            }
            NamePiece::Literal(text) | NamePiece::Identifier(text) => Some(text),
            NamePiece::Computed => None,
        };
        let pieces: Vec<Option<&str>> = name_pieces(self.text, entry.name).into_iter().map(known).collect();
        // A multiclass may put text before `NAME`.
        let is_anchored = entry.kind == EntryKind::Def && pieces.first().is_some_and(Option::is_some);
        self.patterns
            .push(Pattern { pieces: pieces.into_iter().flatten().map(Box::from).collect(), is_anchored });
    }
}
