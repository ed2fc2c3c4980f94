//! Turns tree-sitter's nodes into the typed tree: the helpers that all nodes share, and statements.

use tree_sitter::{Node, Tree};

use super::excerpt::Excerpt;
use crate::ast::*;
use crate::lexer::Lexer;
use crate::{MAX_NESTING, Range, SyntaxError};

pub struct Lowering<'a> {
    excerpt: &'a Excerpt,
    errors: Vec<SyntaxError>,
    depth: usize,
}

impl<'a> Lowering<'a> {
    pub fn new(excerpt: &'a Excerpt, errors: Vec<SyntaxError>) -> Self {
        Self { excerpt, errors, depth: 0 }
    }

    /// Lowers the tree's one statement, without those nested in it.
    pub fn file(mut self, tree: &Tree) -> (StatementKind, Vec<SyntaxError>) {
        let root = tree.root_node();
        self.report_error_nodes(root);
        let statement = parts(root).into_iter().next().filter(|node| node.start_byte() == 0);
        let kind = statement.and_then(|node| self.statement(node));
        if kind.is_none() && self.errors.is_empty() {
            self.error(root.byte_range(), "this statement is incomplete");
        }
        (kind.unwrap_or(StatementKind::Error), self.errors)
    }

    /// Reports what mending could not explain.
    fn report_error_nodes(&mut self, root: Node) {
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            if node.is_missing() {
                let wanted =
                    if node.is_named() { "a name or a value".into() } else { format!("`{}`", node.kind()) };
                self.error(node.byte_range(), format!("expected {wanted}"));
            } else if node.is_error() {
                self.report_unexpected(node);
            } else if node.has_error() {
                pending.extend(node.children(&mut node.walk()));
            }
        }
    }

    fn report_unexpected(&mut self, node: Node) {
        let text = self.excerpt.text();
        let mut tokens = Lexer::new(text, node.byte_range().into());
        match (tokens.next(), tokens.next()) {
            (Some(only), None) if !self.range(node).is_empty() && only.range.of(text).len() < 40 => {
                self.error(only.range.bytes(), format!("unexpected `{}`", only.range.of(text)));
            }
            // Mending has reported a likelier cause.
            _ if !self.errors.is_empty() => {}
            _ => self.error(node.byte_range(), "this is not valid TableGen"),
        }
    }

    pub(super) fn error(&mut self, bytes: std::ops::Range<usize>, message: impl Into<String>) {
        self.errors.push(SyntaxError::new(self.excerpt.in_file(bytes), message));
    }

    pub(super) fn range(&self, node: Node) -> Range {
        self.excerpt.in_file(node.byte_range())
    }

    pub(super) fn is_refused(&self, node: Node) -> bool {
        self.excerpt.refused.binary_search(&self.range(node).start).is_ok()
    }

    pub(super) fn text(&self, node: Node) -> &'a str {
        &self.excerpt.text()[node.byte_range()]
    }

    /// Runs `lower` one level deeper, unless that is too deep or `node` is not in the user's text.
    pub(super) fn nested<T>(&mut self, node: Node, lower: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth == MAX_NESTING {
            self.errors.push(super::too_deep(self.range(node)));
            return None;
        }
        if self.range(node).is_empty() {
            return None;
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        lowered
    }

    /// The `name` of `node`, without a leading `!` or `$`.
    pub(super) fn name(&self, node: Node) -> Option<Identifier> {
        self.identifier(node.child_by_field_name("name")?)
    }

    pub(super) fn identifier(&self, node: Node) -> Option<Identifier> {
        let range = Some(self.range(node)).filter(|range| !range.is_empty())?;
        Some(Identifier { text: self.text(node).trim_matches(['!', '$', '"']).to_owned(), range })
    }

    fn statement(&mut self, node: Node) -> Option<StatementKind> {
        let body = Vec::new();
        Some(match node.kind() {
            "include" => {
                let path = node.child_by_field_name("path")?;
                StatementKind::Include(Include { path: self.string(path)?, range: self.range(path) })
            }
            "class" => StatementKind::Class(self.class(node)?),
            "def" => StatementKind::Def(self.def(node)),
            "defm" => StatementKind::Defm(self.def(node)),
            "multiclass" => StatementKind::Multiclass(self.multiclass(node)?),
            "let" => {
                let bindings = parts(node).into_iter().filter(|part| part.kind() == "binding");
                StatementKind::Let {
                    bindings: bindings.filter_map(|part| self.binding(part)).collect(),
                    body,
                }
            }
            "foreach" => {
                let values = self.loop_values(node.child_by_field_name("value")?);
                StatementKind::Foreach { variable: self.name(node)?, values, body }
            }
            "if" => {
                let condition = self.value_of(node, "condition")?;
                StatementKind::If { condition, then: body, otherwise: Vec::new() }
            }
            "defset" => StatementKind::Defset { ty: self.type_of(node)?, name: self.name(node)?, body },
            "deftype" => StatementKind::Deftype { name: self.name(node)?, ty: self.type_of(node)? },
            "defvar" => StatementKind::Defvar(self.defvar(node)?),
            "assert" => StatementKind::Assert(self.assert(node)?),
            "dump" => StatementKind::Dump(self.value_of(node, "value")?),
            _ => return None,
        })
    }
}

/// The named children of `node` but for comments and directives. Errors are among them.
pub fn parts(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| child.is_error() || !child.is_extra()).collect()
}
