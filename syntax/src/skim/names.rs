//! The names that a statement defines and mentions.

use crate::Range;
use crate::lexer::{Lexer, Token, TokenKind, is_number};

/// One operand of the `#`s in a record's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NamePiece<'a> {
    /// The contents of a string.
    Literal(&'a str),
    /// The value of the variable of that name, or else this very text.
    Identifier(&'a str),
    /// Anything else, whose text only evaluation can tell.
    Computed,
}

/// Splits an [`Entry::name`](crate::Entry::name) at its `#`s.
pub fn name_pieces(text: &str, name: Range) -> Vec<NamePiece<'_>> {
    let mut pieces = Vec::new();
    let mut piece = None;
    let mut depth = 0usize;
    for token in Lexer::new(text, name) {
        match token.kind {
            TokenKind::Mark(b'#') if depth == 0 => {
                pieces.extend(piece.take());
                continue;
            }
            TokenKind::Mark(b'(' | b'[' | b'<') => depth += 1,
            TokenKind::Mark(b')' | b']' | b'>') => depth = depth.saturating_sub(1),
            _ => {}
        }
        piece = Some(if piece.is_none() { lone_piece(text, token) } else { NamePiece::Computed });
    }
    pieces.extend(piece);
    pieces
}

fn lone_piece(text: &str, token: Token) -> NamePiece<'_> {
    let text = token.range.of(text);
    match token.kind {
        TokenKind::String if !text.contains('\\') => NamePiece::Literal(&text[1..text.len() - 1]),
        TokenKind::Word if !is_number(text) && !matches!(text, "true" | "false") => {
            NamePiece::Identifier(text)
        }
        _ => NamePiece::Computed,
    }
}

/// The words in `range`, keywords included, apart from comments, strings, code, `!operators` and `$names`.
pub fn identifiers(text: &str, range: Range) -> impl Iterator<Item = Range> {
    let words = Lexer::new(text, range).filter(|token| token.kind == TokenKind::Word);
    words.map(|token| token.range).filter(|word| !is_number(word.of(text)))
}
