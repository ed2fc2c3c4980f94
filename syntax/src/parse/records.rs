//! Lowers classes, records, their bodies, and types.

use tree_sitter::Node;

use super::literals;
use super::lower::{Lowering, parts};
use crate::ast::*;

impl Lowering<'_> {
    pub(super) fn class(&mut self, node: Node) -> Option<Class> {
        Some(Class {
            name: self.name(node)?,
            parameters: self.each_in(node, "parameters", Self::declaration),
            parents: self.each_in(node, "parents", Self::class_ref),
            body: self.each_in(node, "record_body", Self::item),
        })
    }

    pub(super) fn multiclass(&mut self, node: Node) -> Option<Multiclass> {
        let Class { name, parameters, parents, .. } = self.class(node)?;
        Some(Multiclass { name, parameters, parents, body: Vec::new() })
    }

    pub(super) fn def(&mut self, node: Node) -> Def {
        Def {
            name: self.value_of(node, "name"),
            parents: self.each_in(node, "parents", Self::class_ref),
            body: self.each_in(node, "record_body", Self::item),
        }
    }

    /// Lowers the parts of the child of `node` that has this `kind`.
    fn each_in<T>(&mut self, node: Node, kind: &str, lower: fn(&mut Self, Node) -> Option<T>) -> Vec<T> {
        let list = node.children(&mut node.walk()).find(|child| child.kind() == kind);
        list.into_iter().flat_map(parts).filter_map(|part| lower(self, part)).collect()
    }

    pub(super) fn class_ref(&mut self, node: Node) -> Option<ClassRef> {
        let arguments = node.child_by_field_name("arguments").into_iter().flat_map(parts);
        let arguments = arguments.filter_map(|argument| self.argument(argument)).collect();
        Some(ClassRef { name: self.name(node)?, arguments, range: self.range(node) })
    }

    fn argument(&mut self, node: Node) -> Option<Argument> {
        Some(match node.kind() {
            "named_argument" => Argument { name: self.name(node), value: self.value_of(node, "value")? },
            _ => Argument { name: None, value: self.value(node) },
        })
    }

    fn item(&mut self, node: Node) -> Option<Item> {
        let inner = || parts(node).into_iter().find(|part| !part.is_error());
        let kind = match node.kind() {
            "field" => inner().and_then(|inner| self.declaration(inner)).map(ItemKind::Field),
            "override" => inner().and_then(|inner| self.binding(inner)).map(ItemKind::Let),
            "defvar" => self.defvar(node).map(ItemKind::Defvar),
            "assert" => self.assert(node).map(ItemKind::Assert),
            "dump" => self.value_of(node, "value").map(ItemKind::Dump),
            _ => None,
        };
        Some(Item { kind: kind.unwrap_or(ItemKind::Error), range: self.range(node) })
    }

    fn declaration(&mut self, node: Node) -> Option<Declaration> {
        Some(Declaration {
            has_field_keyword: node.child(0)?.kind() == "field",
            ty: self.type_of(node)?,
            name: self.name(node)?,
            value: self.value_of(node, "value"),
            range: self.range(node),
        })
    }

    pub(super) fn binding(&mut self, node: Node) -> Option<Binding> {
        let bits = node.child_by_field_name("bits").map(parts).unwrap_or_default();
        let mode = match node.child_by_field_name("mode").map(|mode| mode.kind()) {
            Some("append") => LetMode::Append,
            Some(_) => LetMode::Prepend,
            None => LetMode::Replace,
        };
        Some(Binding {
            mode,
            name: self.name(node)?,
            bits: self.range_pieces(&bits),
            value: self.value_of(node, "value")?,
            range: self.range(node),
        })
    }

    pub(super) fn defvar(&mut self, node: Node) -> Option<Defvar> {
        Some(Defvar { name: self.name(node)?, value: self.value_of(node, "value")? })
    }

    pub(super) fn assert(&mut self, node: Node) -> Option<Assert> {
        Some(Assert { condition: self.value_of(node, "condition")?, message: self.value_of(node, "value")? })
    }

    /// The `type` of `node`, if it has one.
    pub(super) fn type_of(&mut self, node: Node) -> Option<Type> {
        let node = node.child_by_field_name("type")?;
        let kind = self.nested(node, |this| this.type_kind(node)).unwrap_or(TypeKind::Error);
        Some(Type { kind, range: self.range(node) })
    }

    fn type_kind(&mut self, node: Node) -> Option<TypeKind> {
        Some(match (node.kind(), self.text(node)) {
            ("bits_type", _) => TypeKind::Bits(self.width(node.child_by_field_name("value")?)?),
            ("list_type", _) => TypeKind::List(Box::new(self.type_of(node)?)),
            (_, "bit") => TypeKind::Bit,
            (_, "code") => TypeKind::Code,
            (_, "dag") => TypeKind::Dag,
            (_, "int") => TypeKind::Int,
            (_, "string") => TypeKind::String,
            (_, name) => TypeKind::Named(name.to_owned()),
        })
    }

    fn width(&mut self, node: Node) -> Option<u32> {
        let width = match literals::integer(self.text(node)) {
            Some(ValueKind::Int(width)) => width.try_into().ok(),
            _ => None,
        };
        if width.is_none() {
            self.error(node.byte_range(), "expected a number of bits");
        }
        width
    }
}
