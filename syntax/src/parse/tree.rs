//! Runs tree-sitter.

use std::cell::RefCell;
use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use crate::lexer::{Lexer, TokenKind};

/// Recovery can take quadratic time, so it ends after this many of tree-sitter's progress reports.
const RECOVERY_REPORTS: usize = 50;

thread_local! {
    static PARSER: RefCell<Parser> = {
        let mut parser = Parser::new();
        parser.set_language(&crate::language()).expect("the grammar was generated for this tree-sitter");
        RefCell::new(parser)
    };
}

pub fn parse_if_valid(text: &str) -> Option<Tree> {
    // Tree-sitter would search the rest of the text again for each ending that is missing.
    if Lexer::new(text, (0..text.len()).into()).any(|token| matches!(token.kind, TokenKind::Unclosed(_))) {
        return None;
    }
    parse(text, 0).ok().filter(|tree| !tree.root_node().has_error())
}

/// Fails with the offset at which it gave up.
pub fn parse_with_recovery(text: &str) -> Result<Tree, usize> {
    parse(text, RECOVERY_REPORTS)
}

fn parse(text: &str, allowed_reports: usize) -> Result<Tree, usize> {
    let (mut reports, mut first_error) = (0, None);
    let mut progress = |state: &ParseState| {
        if state.has_error() {
            reports += 1;
            first_error.get_or_insert(state.current_byte_offset());
        }
        if reports > allowed_reports { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let tree = PARSER.with_borrow_mut(|parser| {
        let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
        let options = ParseOptions::new().progress_callback(&mut progress);
        let tree = parser.parse_with_options(&mut read, None, Some(options));
        // Otherwise a parse that was stopped would resume on the next text.
        parser.reset();
        tree
    });
    tree.ok_or(first_error.filter(|&offset| text.is_char_boundary(offset)).unwrap_or(0))
}
