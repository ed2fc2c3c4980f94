//! What an editor may fold.

use cclint_syntax::{DirectiveKind, Entry};
use itertools::Itertools;

use super::{OpenFile, line_start};
use crate::directives::Scanned;
use crate::span::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    pub span: Span,
    pub kind: FoldKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldKind {
    Code,
    Comment,
    /// From an `#ifdef` or `#ifndef` to its `#endif`.
    Region,
}

impl OpenFile {
    /// Each spans several lines.
    pub fn folds(&self) -> Vec<Fold> {
        let text = self.text();
        let scanned = Scanned::new(text);
        let mut code = lists(text, &scanned.tokens);
        statements(&self.outline.skim.entries, &mut code);
        let kinds = [
            (FoldKind::Code, code),
            (FoldKind::Comment, comments(text, scanned.comments)),
            (FoldKind::Region, self.regions()),
        ];
        let folds =
            kinds.into_iter().flat_map(|(kind, ranges)| ranges.into_iter().map(move |range| (kind, range)));
        let tall = folds.filter(|(_, range)| text[range.clone()].contains(['\n', '\r']));
        tall.map(|(kind, range)| Fold { span: Span::new(self.id(), range), kind })
            .sorted_by_key(|it| it.span)
            .collect()
    }

    fn regions(&self) -> Vec<Bytes> {
        let mut open = Vec::new();
        let closed = self.outline.skim.directives.iter().filter_map(|directive| {
            let start = directive.range.start as usize;
            match directive.kind {
                DirectiveKind::Ifdef | DirectiveKind::Ifndef => open.push(start),
                DirectiveKind::Endif => return Some(open.pop()?..start),
                _ => {}
            }
            None
        });
        closed.collect()
    }
}

type Bytes = std::ops::Range<usize>;

fn statements(entries: &[Entry], found: &mut Vec<Bytes>) {
    for entry in entries {
        found.push(entry.range.bytes());
        statements(&entry.children, found);
    }
}

fn lists(text: &str, tokens: &[Bytes]) -> Vec<Bytes> {
    let mut open = Vec::new();
    let closed = tokens.iter().filter_map(|token| {
        match &text[token.clone()] {
            "[" | "(" => open.push(token.start),
            "]" | ")" => return Some(open.pop()?..token.end),
            _ => {}
        }
        None
    });
    closed.collect()
}

/// Joins comments that stand alone on successive lines.
fn comments(text: &str, comments: Vec<Bytes>) -> Vec<Bytes> {
    let alone =
        comments.into_iter().filter(|it| text[line_start(text, it.start)..it.start].trim().is_empty());
    let joined = alone.coalesce(|above, below| {
        let between = &text[above.end..below.start];
        let is_next = between.trim().is_empty() && between.matches('\n').count() <= 1;
        if is_next { Ok(above.start..below.end) } else { Err((above, below)) }
    });
    joined.collect()
}
