//! What each name stands for, for highlighting that a grammar cannot do.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::OpenFile;
use super::mentions::Role;
use super::resolve::Kind;
use crate::span::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub span: Span,
    pub kind: Kind,
    pub is_declaration: bool,
    pub is_llvms: bool,
}

impl OpenFile {
    /// In order, for the statements that touch a range.
    pub fn tokens(&self, range: Range<usize>) -> Vec<Token> {
        let mut known = FxHashMap::default();
        let tokens = self.outline.mentions_in(range).filter_map(|mention| {
            let resolve = || self.resolve(&self.outline, &mention).map(|it| (it.kind, it.span));
            let (kind, declaration) = match &mention.role {
                Role::Local(_) => resolve()?,
                role => {
                    (*known.entry((self.outline.slice(mention.range), role.clone())).or_insert_with(resolve))?
                }
            };
            let span = self.outline.span(mention.range);
            Some(Token {
                span,
                kind,
                is_declaration: span == declaration,
                is_llvms: declaration.file.is_llvm_header(),
            })
        });
        tokens.filter(|token| token.span.start < token.span.end).collect()
    }
}
