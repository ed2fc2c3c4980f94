//! What mending needs to know about each token of a broken statement.

use super::excerpt::Excerpt;
use crate::lexer::{Lexer, TokenKind, indentation};
use crate::{EntryKind, MAX_NESTING, Range, SyntaxError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Angle,
    Square,
    Round,
    Curly,
}

impl Bracket {
    pub fn closer(self) -> &'static str {
        match self {
            Self::Angle => ">",
            Self::Square => "]",
            Self::Round => ")",
            Self::Curly => "}",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A value by itself: a name, a literal or a `$name`.
    Atom,
    /// `!name`
    Operator,
    /// The keyword of a type, or `field`.
    Type,
    Keyword,
    Open(Bracket),
    Close(Bracket),
    Mark(u8),
    /// A string, code block or comment that lacks this ending.
    Unclosed(&'static str),
    /// A character that TableGen has no use for.
    Foreign,
}

#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    pub role: Role,
    pub text: &'a str,
    pub range: Range,
    pub begins_line: bool,
    /// That of its line. The statement's first line has none.
    pub indentation: Option<usize>,
    /// It opens a bracket whose end is beyond doubt.
    pub is_settled: bool,
}

pub fn pieces(text: &str) -> Vec<Piece<'_>> {
    let mut line = None;
    let piece = |token: crate::lexer::Token| {
        let start = token.range.start as usize;
        let own = indentation(text.as_bytes(), start).filter(|_| start > 0);
        line = own.or(line);
        let (range, text) = (token.range, token.range.of(text));
        let role = role(token.kind, text);
        Piece { role, text, range, begins_line: own.is_some(), indentation: line, is_settled: false }
    };
    let mut pieces: Vec<_> = Lexer::new(text, (0..text.len()).into()).map(piece).collect();
    settle_brackets(&mut pieces);
    pieces
}

fn role(kind: TokenKind, text: &str) -> Role {
    match kind {
        TokenKind::Word => match text {
            "bit" | "bits" | "code" | "dag" | "field" | "int" | "list" | "string" => Role::Type,
            "in" | "then" | "else" => Role::Keyword,
            _ if EntryKind::of_keyword(text.as_bytes()).is_some() => Role::Keyword,
            _ => Role::Atom,
        },
        TokenKind::String | TokenKind::Code | TokenKind::Variable | TokenKind::Mark(b'?') => Role::Atom,
        TokenKind::Operator => Role::Operator,
        TokenKind::Unclosed(ending) => Role::Unclosed(ending),
        TokenKind::Mark(b'<') => Role::Open(Bracket::Angle),
        TokenKind::Mark(b'[') => Role::Open(Bracket::Square),
        TokenKind::Mark(b'(') => Role::Open(Bracket::Round),
        TokenKind::Mark(b'{') => Role::Open(Bracket::Curly),
        TokenKind::Mark(b'>') => Role::Close(Bracket::Angle),
        TokenKind::Mark(b']') => Role::Close(Bracket::Square),
        TokenKind::Mark(b')') => Role::Close(Bracket::Round),
        TokenKind::Mark(b'}') => Role::Close(Bracket::Curly),
        TokenKind::Mark(mark @ (b',' | b';' | b':' | b'=' | b'.' | b'#' | b'-' | b'+')) => Role::Mark(mark),
        TokenKind::Mark(_) | TokenKind::End => Role::Foreign,
    }
}

/// An unclosed bracket takes the closer of one around it, and those come last in the statement.
/// So a pair that matches before the final run of closers is a true pair.
fn settle_brackets(pieces: &mut [Piece]) {
    let is_ending = |piece: &&Piece| matches!(piece.role, Role::Close(_) | Role::Mark(b';' | b','));
    let final_run = pieces.len() - pieces.iter().rev().take_while(is_ending).count();
    let mut open = Vec::new();
    for index in 0..final_run {
        match pieces[index].role {
            Role::Open(bracket) => open.push((bracket, index)),
            Role::Close(bracket) => {
                let mut innermost = open.iter().rev().take(MAX_NESTING);
                if let Some(skipped) = innermost.position(|&(opened, _)| opened == bracket) {
                    let depth = open.len() - 1 - skipped;
                    pieces[open[depth].1].is_settled = skipped == 0;
                    open.truncate(depth);
                }
            }
            _ => {}
        }
    }
}

/// The error for text that begins no statement.
pub fn junk_error(excerpt: &Excerpt) -> SyntaxError {
    let text = excerpt.text();
    let first = Lexer::new(text, (0..text.len()).into()).token();
    let message = match first.kind {
        TokenKind::Unclosed(ending) => return unclosed_error(excerpt, first.range, ending),
        TokenKind::Mark(b'}') => "this `}` closes nothing",
        TokenKind::Mark(b';') => "unexpected `;`",
        TokenKind::Mark(b'#') => {
            "expected `#define`, `#ifdef`, `#ifndef`, `#else` or `#endif`; `include` takes no `#`"
        }
        _ => "expected a statement, such as `def`, `class` or `let`",
    };
    SyntaxError::new(excerpt.in_file(first.range.bytes()), message)
}

pub fn unclosed_error(excerpt: &Excerpt, range: Range, ending: &str) -> SyntaxError {
    // An opening is as long as its ending.
    let opening = range.start as usize..range.start as usize + ending.len();
    let message = format!("expected `{ending}` to match this `{}`", &excerpt.text()[opening.clone()]);
    SyntaxError::new(excerpt.in_file(opening), message)
}
