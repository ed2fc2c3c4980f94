//! Finds classes, multiclasses and types by name.

use std::sync::Arc;

use super::Evaluator;
use crate::records::graph::Content;
use crate::records::program::{Namespace, Position, Unit};
use crate::records::tree::{Class, Instance, Multiclass, Type};
use crate::span::{Name, Spanned};

/// The prelude's type for what has had different types in different versions of LLVM.
const ANY_VALUE: &str = "AnyValue";

impl Evaluator<'_> {
    /// The units that define a name, in order.
    pub(super) fn definitions(&mut self, namespace: Namespace, name: Name) -> &[(Position, Unit)] {
        let program = self.program;
        let templates = &mut self.graph[self.owner].templates;
        if !templates.iter().rev().take(16).any(|&recent| recent == name) {
            templates.push(name);
        }
        self.templates.entry((namespace, name)).or_insert_with(|| {
            program
                .defining(namespace, &name)
                .into_iter()
                .map(|unit| (program.position(unit), unit))
                .collect()
        })
    }

    /// The latest class, multiclass or alias of that name that is defined before `position`.
    fn template(&mut self, namespace: Namespace, name: Name, position: Position) -> Option<&Content> {
        let definitions = self.definitions(namespace, name);
        let &(_, unit) = definitions[..definitions.partition_point(|&(at, _)| at < position)].last()?;
        let id = self.run(unit);
        self.note_use(id);
        Some(&self.graph[id].content)
    }

    /// A class that could not be read gives nothing, and no further error.
    fn class(&mut self, name: Name, position: Position) -> Option<Option<Arc<Class>>> {
        self.template(Namespace::Class, name, position).map(|content| match content {
            Content::Class(class) => Some(class.clone()),
            _ => None,
        })
    }

    pub(crate) fn find_parent(&mut self, name: Spanned<Name>, position: Position) -> Option<Arc<Class>> {
        self.class(name.value, position).unwrap_or_else(|| {
            self.unknown_template(Namespace::Class, name, false);
            None
        })
    }

    /// A class need only be declared where it is written. Its definition is the one in force now.
    pub(super) fn find_instance_class(&mut self, instance: &Instance, expected: &Type) -> Option<Arc<Class>> {
        let (name, now) = (instance.class.value, self.now().0);
        let position = now.max(instance.position);
        let is_declared = self.has_class(name, instance.position);
        is_declared.then(|| self.class(name, position)).flatten().unwrap_or_else(|| {
            self.unknown_template(Namespace::Class, instance.class, matches!(expected, Type::Class(_)));
            None
        })
    }

    pub(crate) fn find_multiclass(
        &mut self,
        name: Spanned<Name>,
        position: Position,
    ) -> Option<Arc<Multiclass>> {
        match self.template(Namespace::Multiclass, name.value, position) {
            Some(Content::Multiclass(multiclass)) => return Some(multiclass.clone()),
            Some(_) => {}
            None => self.unknown_template(Namespace::Multiclass, name, false),
        }
        None
    }

    /// Whether a class is declared before or at `position`. It is not evaluated.
    pub(crate) fn has_class(&mut self, name: Name, position: Position) -> bool {
        self.definitions(Namespace::Class, name).first().is_some_and(|&(first, _)| first <= position)
    }

    pub(crate) fn find_type(&mut self, name: Spanned<Name>, position: Position) -> Type {
        if name.span.file.is_builtin() && &*name.value == ANY_VALUE {
            return Type::Any;
        }
        if self.has_class(name.value, position) {
            return Type::Class(name.value);
        }
        match self.template(Namespace::Alias, name.value, position) {
            Some(Content::Alias(ty)) => return ty.clone(),
            Some(_) => {}
            None => self.unknown_template(Namespace::Class, name, false),
        }
        Type::Any
    }
}
