//! Finds what a name means, evaluating the statement that defines it if that has not been done.

use std::sync::Arc;

use super::Evaluator;
use crate::records::graph::{Content, Moment, NodeId};
use crate::records::program::{Namespace, Position};
use crate::records::tree::{Class, Global, Instance, Multiclass, Type};
use crate::records::{Data, Origin, RecordId, Value};
use crate::span::{Name, Span, Spanned};

/// The prelude's type for what has had different types in different versions of LLVM.
const ANY_VALUE: &str = "AnyValue";

impl Evaluator<'_> {
    pub(super) fn now(&self) -> Moment {
        self.graph[self.owner].moment
    }

    /// The latest class, multiclass or alias of that name that is defined before `position`.
    fn template(&mut self, namespace: Namespace, name: Name, position: Position) -> Option<&Content> {
        let program = self.program;
        let id = match *self.graph.declared(namespace, name) {
            [only] if self.graph[only].moment.0 < position => only,
            _ => {
                let units = program.defining(namespace, &name);
                self.work += units.len() + program.inclusions.len() / 16;
                let unit = *units.iter().rfind(|&&unit| program.position(unit) < position)?;
                let id = self.run(unit);
                // Only a name with one meaning can do without the index next time.
                if units.len() == 1 && self.graph.declared(namespace, name).is_empty() {
                    self.graph.declare(namespace, name, id);
                } else if units.len() > 1 {
                    self.note_miss(name);
                }
                id
            }
        };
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

    pub fn find_parent(&mut self, name: Spanned<Name>, position: Position) -> Option<Arc<Class>> {
        self.class(name.value, position).unwrap_or_else(|| {
            self.unknown_template(Namespace::Class, name, false);
            None
        })
    }

    /// A class need only be declared where it is written. Its definition is the one in force now.
    pub(super) fn find_instance_class(&mut self, instance: &Instance, expected: &Type) -> Option<Arc<Class>> {
        let (name, now) = (instance.class.value, self.now().0);
        let position = now.max(instance.position);
        let is_declared = position == instance.position || self.has_class(&name, instance.position);
        is_declared.then(|| self.class(name, position)).flatten().unwrap_or_else(|| {
            self.unknown_template(Namespace::Class, instance.class, matches!(expected, Type::Class(_)));
            None
        })
    }

    pub fn find_multiclass(&mut self, name: Spanned<Name>, position: Position) -> Option<Arc<Multiclass>> {
        match self.template(Namespace::Multiclass, name.value, position) {
            Some(Content::Multiclass(multiclass)) => return Some(multiclass.clone()),
            Some(_) => {}
            None => self.unknown_template(Namespace::Multiclass, name, false),
        }
        None
    }

    /// Whether a class is declared before or at `position`. It is not evaluated.
    pub fn has_class(&self, name: &str, position: Position) -> bool {
        self.program.first_defining(Namespace::Class, name).is_some_and(|first| first <= position)
    }

    pub fn find_type(&mut self, name: Spanned<Name>, position: Position) -> Type {
        if name.span.file.is_builtin() && &*name.value == ANY_VALUE {
            return Type::Any;
        }
        if let Some(&id) = self.graph.declared(Namespace::Class, name.value).first()
            && self.graph[id].moment.0 <= position
        {
            self.note_use(id);
            return Type::Class(name.value);
        }
        self.note_miss(name.value);
        if self.has_class(&name.value, position) {
            return Type::Class(name.value);
        }
        match self.template(Namespace::Alias, name.value, position) {
            Some(Content::Alias(ty)) => return ty.clone(),
            Some(_) => {}
            None => self.unknown_template(Namespace::Class, name, false),
        }
        Type::Any
    }

    /// The result depends on which statements define this name.
    pub(super) fn note_miss(&mut self, name: Name) {
        let misses = &mut self.graph[self.owner].misses;
        if misses.last() != Some(&name) {
            misses.push(name);
        }
    }

    /// The record or global variable of that name, if it is defined by `moment`.
    pub(super) fn find_value(&mut self, name: Name, moment: Moment, span: Span) -> Option<NodeId> {
        let found = self.search(name, moment, span);
        match found {
            Some(id) => self.note_use(id),
            None => self.note_miss(name),
        }
        found
    }

    pub(super) fn search(&mut self, name: Name, moment: Moment, span: Span) -> Option<NodeId> {
        let known = |this: &Self| this.graph.declared(Namespace::Value, name).first().copied();
        let program = self.program;
        let try_units = |this: &mut Self, units: Vec<_>| {
            let mut in_time = units.into_iter().filter(|&unit| program.position(unit) <= moment.0);
            in_time.find_map(|unit| {
                this.run(unit);
                known(this)
            })
        };
        let id = known(self).or_else(|| try_units(self, program.defining(Namespace::Value, &name))).or_else(
            || {
                let is_affordable = self.spend(program.generator_count() / 8, span);
                is_affordable.then(|| try_units(self, program.generating(&name)))?
            },
        )?;
        (self.graph[id].moment <= moment).then_some(id)
    }

    pub(super) fn global(&mut self, global: &Global, span: Span, expected: &Type) -> Value {
        match self.find_value(global.name, (global.position, u32::MAX), span) {
            Some(id) => self.value_of(id, span),
            None if global.may_be_inherited => Value::error(span),
            None => match self.unknown_value(global.name, span, expected) {
                Ok(value) => value,
                Err(fault) => {
                    self.raise(fault);
                    Value::error(span)
                }
            },
        }
    }

    pub(super) fn value_of(&self, id: NodeId, span: Span) -> Value {
        match &self.graph[id].content {
            Content::Variable(value) => value.clone(),
            Content::Pending(_) | Content::Building(..) | Content::Record(_) => {
                Value { data: Data::Record(id), span }
            }
            _ => Value::error(span),
        }
    }

    pub(super) fn identity(&self, id: RecordId) -> (Name, Origin) {
        match &self.graph[id].content {
            Content::Pending(pending) | Content::Building(pending, _) => (pending.name, pending.origin),
            Content::Record(record) => (record.name, record.origin),
            content => unreachable!("a value refers to {content:?}"),
        }
    }

    pub(super) fn is_a(&self, id: RecordId, class: Name) -> bool {
        match &self.graph[id].content {
            Content::Pending(pending) | Content::Building(pending, _) => {
                pending.classes().any(|own| own == class)
            }
            Content::Record(record) => record.classes.contains(&class),
            _ => false,
        }
    }

    pub(super) fn is_incomplete(&self, id: RecordId) -> bool {
        match &self.graph[id].content {
            Content::Pending(pending) | Content::Building(pending, _) => pending.is_incomplete(),
            Content::Record(record) => record.is_incomplete,
            _ => false,
        }
    }
}
