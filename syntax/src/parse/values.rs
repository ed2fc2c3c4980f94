//! Lowers values.

use tree_sitter::Node;

use super::literals;
use super::lower::{Lowering, parts};
use crate::Range;
use crate::ast::*;

impl Lowering<'_> {
    /// The value in a field of `node`, if it has one.
    pub(super) fn value_of(&mut self, node: Node, field: &str) -> Option<Value> {
        Some(self.value(node.child_by_field_name(field)?))
    }

    pub(super) fn value(&mut self, node: Node) -> Value {
        let node = without_leading_paste(node);
        let kind = self.nested(node, |this| this.value_kind(node)).unwrap_or(ValueKind::Error);
        Value { kind, range: self.range(node) }
    }

    fn values(&mut self, nodes: &[Node]) -> Vec<Value> {
        nodes.iter().map(|&node| self.value(node)).collect()
    }

    fn value_kind(&mut self, node: Node) -> Option<ValueKind> {
        match node.kind() {
            "list" | "dag" if self.is_refused(node) => None,
            "identifier" => Some(ValueKind::Identifier(self.text(node).to_owned())),
            "instance" => self.class_ref(node).map(|class| ValueKind::Instance(Box::new(class))),
            "bits" => Some(ValueKind::Bits(self.values(&parts(node)))),
            "list" => Some(self.list(node)),
            "dag" => self.dag(node),
            "operation" => self.operation(node),
            "paste" => self.paste(node),
            "field_access" | "bit_slice" | "list_slice" => self.suffixed(node),
            "range" => {
                self.error(node.byte_range(), "expected a value, not a range");
                None
            }
            _ => self.literal(node),
        }
    }

    fn literal(&mut self, node: Node) -> Option<ValueKind> {
        let text = self.text(node);
        Some(match node.kind() {
            "unset" => ValueKind::Unset,
            "boolean" => ValueKind::Bool(text == "true"),
            "integer" => literals::integer(text).or_else(|| {
                self.error(node.byte_range(), "this number does not fit in 64 bits");
                None
            })?,
            "string" => ValueKind::String(self.string(node)?),
            "concatenation" => ValueKind::String(
                parts(node).into_iter().map(|part| self.string(part)).collect::<Option<_>>()?,
            ),
            "code" => ValueKind::Code(literals::code(text)),
            _ => return None,
        })
    }

    pub(super) fn string(&mut self, node: Node) -> Option<String> {
        if node.is_error() || self.range(node).is_empty() {
            return None;
        }
        let (text, start) = (self.text(node), node.start_byte());
        let report = |escape: std::ops::Range<usize>| {
            let message =
                format!("`{}` is not an escape; write `\\\\` for a backslash", &text[escape.clone()]);
            self.error(start + escape.start..start + escape.end, message);
        };
        literals::string(text).map_err(report).ok()
    }

    fn list(&mut self, node: Node) -> ValueKind {
        let mut elements = parts(node);
        let is_typed = ends_with(node, 1, ">");
        let element_type = if is_typed { self.type_of(node).map(Box::new) } else { None };
        elements.truncate(elements.len() - usize::from(element_type.is_some()));
        ValueKind::List { elements: self.values(&elements), element_type }
    }

    fn dag(&mut self, node: Node) -> Option<ValueKind> {
        let mut arguments = parts(node).into_iter().filter_map(|part| self.dag_argument(part));
        Some(ValueKind::Dag { operator: Box::new(arguments.next()?), arguments: arguments.collect() })
    }

    fn dag_argument(&mut self, node: Node) -> Option<DagArgument> {
        Some(match node.kind() {
            "dag_argument" => DagArgument { value: self.value_of(node, "value")?, name: self.name(node) },
            "variable" => {
                let value = Value { kind: ValueKind::Unset, range: self.range(node) };
                DagArgument { value, name: self.identifier(node) }
            }
            _ => DagArgument { value: self.value(node), name: None },
        })
    }

    fn operation(&mut self, node: Node) -> Option<ValueKind> {
        let name = self.name(node)?;
        let ty = self.type_of(node).map(Box::new);
        let mut operands = Vec::new();
        let written = parts(node).split_off(1 + usize::from(ty.is_some()));
        for (index, &part) in written.iter().enumerate() {
            let is_clause = part.kind() == "clause";
            let (needs_clause, complaint) = match &*name.text {
                "cond" => (true, "expected `condition: value`"),
                "switch" if index == 0 => (false, "expected the key before the cases"),
                "switch" if index + 1 == written.len() => (false, "expected a default value after this case"),
                "switch" => (true, "expected `case: value`"),
                _ => (false, "only `!cond` and `!switch` take a `:`"),
            };
            if is_clause != needs_clause {
                self.error(part.byte_range(), complaint);
                return None;
            }
            match is_clause {
                true => operands.extend([self.value_of(part, "condition")?, self.value_of(part, "value")?]),
                false => operands.push(self.value(part)),
            }
        }
        Some(ValueKind::Operator { name, ty, operands })
    }

    fn paste(&mut self, node: Node) -> Option<ValueKind> {
        let mut operands = self.values(&parts(node));
        if operands.is_empty() {
            self.error(node.byte_range(), "expected a value after `#`");
            return None;
        }
        if ends_with(node, 1, "#") {
            let end = self.range(node).end;
            operands.push(Value { kind: ValueKind::String(String::new()), range: Range { start: end, end } });
        }
        Some(ValueKind::Paste(operands))
    }

    fn suffixed(&mut self, node: Node) -> Option<ValueKind> {
        let base = Box::new(self.value_of(node, "base")?);
        if node.kind() == "field_access" {
            return Some(ValueKind::Field { base, name: self.name(node)? });
        }
        let pieces = self.range_pieces(&parts(node)[1..]);
        Some(match node.kind() {
            "bit_slice" => ValueKind::BitSlice { base, pieces },
            _ => ValueKind::ListSlice { base, pieces, has_trailing_comma: ends_with(node, 2, ",") },
        })
    }

    pub(super) fn range_pieces(&mut self, nodes: &[Node]) -> Vec<RangePiece> {
        let piece = |&node: &Node| match node.kind() {
            "range" => {
                Some(RangePiece { first: self.value_of(node, "first")?, last: self.value_of(node, "last") })
            }
            _ => Some(RangePiece { first: self.value(node), last: None }),
        };
        nodes.iter().filter_map(piece).collect()
    }

    /// What a `foreach` goes through. Braces there hold ranges, not bits.
    pub(super) fn loop_values(&mut self, node: Node) -> Value {
        let pieces = match node.kind() {
            "bits" => parts(node),
            "range" | "integer" => vec![node],
            _ => return self.value(node),
        };
        Value { kind: ValueKind::Ranges(self.range_pieces(&pieces)), range: self.range(node) }
    }
}

/// `#a` is `a` itself, not a string.
fn without_leading_paste(node: Node) -> Node {
    if node.kind() == "paste"
        && let [only] = parts(node)[..]
        && !ends_with(node, 1, "#")
    {
        return only;
    }
    node
}

/// Whether the child that is `place`th from the end, comments aside, is this mark.
fn ends_with(node: Node, place: usize, mark: &str) -> bool {
    let children = (0..node.child_count() as u32).rev().filter_map(|index| node.child(index));
    children.filter(|child| !child.is_extra()).nth(place - 1).is_some_and(|child| child.kind() == mark)
}
