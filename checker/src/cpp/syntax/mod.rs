//! A small owned syntax tree for one C++ definition or expression, made from tree-sitter's.
//!
//! Whatever it has no node for, faults of syntax included, is `Unsupported` and spoils nothing else.

mod expression;
mod statement;
#[cfg(test)]
mod tests;
mod tree;

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;

pub use tree::*;
use tree_sitter::{Node, ParseOptions, ParseState, Parser};

use super::source::Definition;
use crate::span::Span;

/// No tree is deeper, so those who walk one may recurse.
const MAX_NESTING: u32 = 100;
/// The parser reports once in a hundred operations. No function in LLVM's call lowering comes near.
const MAX_PROGRESS_REPORTS: u32 = 2_000;

const TOO_DEEP: &str = "code nested this deeply";
const UNREADABLE: &str = "code that cannot be parsed";

/// A definition of `Kind::Function`.
pub fn function(definition: Definition<'_>) -> Function {
    let (whole, parameters, body) = (definition.span(), definition.parameters(), definition.body());
    let head = definition.code(Span { end: definition.name_span().start, ..whole });
    let qualifier = format!("{}::", definition.scope());
    let result = Type::from_text(head.strip_suffix(&qualifier).unwrap_or(&head));
    let between = " ".repeat(body.start.saturating_sub(parameters.end) as usize);
    let code = [definition.code(parameters), between, definition.code(body)].concat();
    let lowered = parse("void f", &code, "", Span { end: body.end, ..parameters }, |lowering, root| {
        let function = root.named_child(0)?;
        let body = function.child_by_field_name("body")?;
        Some(lowering.function(result, function.child_by_field_name("declarator"), body))
    });
    lowered.unwrap_or_else(|| {
        let body = Statement { kind: StatementKind::Unsupported(UNREADABLE.into()), span: body };
        Function { result, parameters: Vec::new(), body }
    })
}

/// The initializer of a variable or an enumerator.
pub fn initializer(definition: Definition<'_>) -> Expression {
    expression(&definition.code(definition.body()), definition.body())
}

/// One expression or braced list. The spans in it count from the start of `span`.
pub fn expression(code: &str, span: Span) -> Expression {
    let lowered = parse("void f(){return ", code, "\n;}", span, |lowering, root| {
        let body = root.named_child(0)?.child_by_field_name("body")?;
        let is_whole = !root.has_error() && children(root).count() == 1 && children(body).count() == 1;
        let value = children(children(body).next()?).next()?;
        is_whole.then(|| lowering.expression(value))
    });
    lowered.unwrap_or_else(|| Expression { kind: ExpressionKind::Unsupported(UNREADABLE.into()), span })
}

/// Parses `code`, which lies at `span`, between two texts that make a whole file of it.
fn parse<T>(
    before: &str,
    code: &str,
    after: &str,
    span: Span,
    lower: impl FnOnce(&Lowering<'_>, Node<'_>) -> Option<T>,
) -> Option<T> {
    thread_local!(static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_cpp::LANGUAGE.into()).expect("the grammar fits the runtime");
        parser
    }));
    let text = [before, code, after].concat();
    let mut reports = 0;
    let mut limit = |_: &ParseState| {
        reports += 1;
        if reports > MAX_PROGRESS_REPORTS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let tree = PARSER.with_borrow_mut(|parser| {
        parser.reset();
        let mut read = |offset, _| text.as_bytes().get(offset..).unwrap_or_default();
        parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut limit)))
    })?;
    lower(
        &Lowering { text: &text, skipped: before.len(), whole: span, depth: Cell::new(0) },
        tree.root_node(),
    )
}

struct Lowering<'a> {
    text: &'a str,
    /// The length of what stands before the user's code.
    skipped: usize,
    whole: Span,
    depth: Cell<u32>,
}

impl<'a> Lowering<'a> {
    fn text(&self, node: Node<'_>) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn span(&self, node: Node<'_>) -> Span {
        let place = |offset: usize| self.whole.start + offset.saturating_sub(self.skipped) as u32;
        Span { start: place(node.start_byte()), end: place(node.end_byte()), ..self.whole }
    }

    /// Lowers a node one level down, or says what it is. `lower` gives `None` for a foreign node.
    fn nested<T>(&self, node: Node<'_>, lower: impl FnOnce() -> Option<T>) -> Result<T, String> {
        if self.depth.get() == MAX_NESTING {
            return Err(TOO_DEEP.into());
        }
        let is_list = matches!(node.kind(), "compound_statement" | "case_statement");
        if node.is_error() || node.is_missing() || (!is_list && has_broken_child(node)) {
            return Err(UNREADABLE.into());
        }
        self.depth.set(self.depth.get() + 1);
        let lowered = lower();
        self.depth.set(self.depth.get() - 1);
        lowered.ok_or_else(|| node.kind().replace('_', " "))
    }
}

/// The parser hangs a fault on the nearest node, which may be a list or a clause with no node here.
fn has_broken_child(node: Node<'_>) -> bool {
    let is_part =
        |child: Node<'_>| ["_list", "_clause", "_declarator"].iter().any(|it| child.kind().ends_with(it));
    let is_broken = |child: Node<'_>| child.is_error() || child.is_missing();
    node.has_error()
        && node.children(&mut node.walk()).any(|child| {
            is_broken(child) || (is_part(child) && child.children(&mut child.walk()).any(is_broken))
        })
}

/// The named children, without comments.
fn children(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let all: Vec<_> = node.named_children(&mut node.walk()).collect();
    all.into_iter().filter(|child| child.kind() != "comment")
}
