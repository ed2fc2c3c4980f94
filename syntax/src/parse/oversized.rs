//! Refuses lists and dags past the limit by counting commas, which is far faster than parsing them.

use super::excerpt::Excerpt;
use crate::lexer::{Lexer, TokenKind};
use crate::{MAX_ELEMENTS, Range, SyntaxError};

struct Open {
    start: u32,
    /// `None` between brackets that make no list or dag.
    commas: Option<usize>,
}

/// Empties each such literal, so that the rest of the statement can still be read.
pub fn refuse(excerpt: &mut Excerpt) -> Vec<SyntaxError> {
    let literals = if excerpt.text().len() > MAX_ELEMENTS { find(excerpt.text()) } else { Vec::new() };
    let empty = |literal: Range| {
        excerpt.erase(Range { start: literal.start + 1, end: literal.end - 1 });
        if excerpt.text().as_bytes()[literal.start as usize] == b'(' {
            excerpt.overwrite(literal.start as usize + 1, "?");
        }
        let opening = excerpt.in_file(literal.start as usize..literal.start as usize + 1);
        excerpt.refused.push(opening.start);
        SyntaxError::new(opening, format!("this has more than {MAX_ELEMENTS} elements, the limit"))
    };
    literals.into_iter().map(empty).collect()
}

/// The outermost ones, in order.
fn find(text: &str) -> Vec<Range> {
    let (mut open, mut found) = (Vec::<Open>::new(), Vec::<Range>::new());
    let mut previous = TokenKind::End;
    for token in Lexer::new(text, (0..text.len()).into()) {
        let commas = match token.kind {
            TokenKind::Mark(b',') => 1,
            TokenKind::Mark(mark @ (b'[' | b'(' | b'<' | b'{')) => {
                let has_operands = matches!(previous, TokenKind::Operator | TokenKind::Mark(b'>'));
                let is_literal = mark == b'[' || mark == b'(' && !has_operands;
                open.push(Open { start: token.range.start, commas: is_literal.then_some(0) });
                0
            }
            TokenKind::Mark(b']' | b')' | b'>' | b'}') => match open.pop() {
                Some(Open { start, commas: Some(commas) }) => {
                    if commas >= MAX_ELEMENTS {
                        found.truncate(found.partition_point(|inner| inner.start < start));
                        found.push(Range { start, end: token.range.end });
                    }
                    commas
                }
                _ => 0,
            },
            _ => 0,
        };
        if let Some(Open { commas: Some(sum), .. }) = open.last_mut() {
            *sum += commas;
        }
        previous = token.kind;
    }
    found
}
