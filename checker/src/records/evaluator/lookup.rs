//! Finds the record or variable that a name means, evaluating the statement that defines it if that has not been done.

use super::Evaluator;
use crate::records::graph::{Content, Moment, NodeId};
use crate::records::program::{Namespace, Unit};
use crate::records::tree::{Global, Type};
use crate::records::{Data, Origin, RecordId, Value};
use crate::span::{Name, Span};

impl Evaluator<'_> {
    pub(super) fn now(&self) -> Moment {
        self.graph[self.owner].moment
    }

    /// The result depends on which statements define this name.
    pub(super) fn note_miss(&mut self, name: Name) {
        let misses = &mut self.graph[self.owner].misses;
        if !misses.iter().rev().take(8).any(|&recent| recent == name) {
            misses.push(name);
        }
    }

    /// The record or global variable of that name, if it is defined by `moment`.
    pub(super) fn find_value(&mut self, name: Name, moment: Moment, span: Span) -> Option<NodeId> {
        let found = self.search(name, moment, span);
        found.inspect(|&id| self.note_use(id));
        if found.is_none_or(|id| self.is_builtin(id)) {
            self.note_miss(name);
        }
        found
    }

    /// The prelude merges versions of LLVM, so a backend may well use one of its names for something else.
    pub(super) fn is_builtin(&self, id: NodeId) -> bool {
        self.graph[id].span.file.is_builtin()
    }

    /// A record hides an earlier variable of its name, and either hides the prelude's.
    pub(super) fn search(&mut self, name: Name, moment: Moment, span: Span) -> Option<NodeId> {
        let program = self.program;
        let known = |this: &Self| {
            let in_time =
                this.graph.declared(name).iter().copied().filter(|&id| this.graph[id].moment <= moment);
            in_time.min_by_key(|&id| (this.is_builtin(id), !this.is_record(id)))
        };
        if let Some(record) = known(self).filter(|&id| self.is_record(id) && !self.is_builtin(id)) {
            return Some(record);
        }
        let is_in_time = |unit: &Unit| program.position(*unit) <= moment.0;
        self.work += program.inclusions.len() / 16;
        program
            .defining(Namespace::Value, &name)
            .into_iter()
            .filter(is_in_time)
            .take(3)
            .for_each(|unit| _ = self.run(unit));
        if known(self).is_some() || !self.spend(program.generator_count() / 8, span) {
            return known(self);
        }
        program.generating(&name).into_iter().filter(is_in_time).find_map(|unit| {
            self.run(unit);
            known(self)
        })
    }

    pub(super) fn is_record(&self, id: NodeId) -> bool {
        matches!(self.graph[id].content, Content::Pending(_) | Content::Building(..) | Content::Record(_))
    }

    pub(super) fn global(&mut self, global: &Global, span: Span, expected: &Type) -> Value {
        let moment = (global.position, u32::MAX);
        let mut found = self.find_value(global.name, moment, span);
        // Looking for a computed name is slow, so the prelude's record is doubted only where it does not fit.
        if let (Some(id), &Type::Class(class)) = (found, expected)
            && self.is_builtin(id)
            && !self.is_a(id, class)
            && self.spend(self.program.generator_count() / 8, span)
        {
            let program = self.program;
            let units = program.generating(&global.name).into_iter();
            units.filter(|&unit| program.position(unit) <= moment.0).for_each(|unit| _ = self.run(unit));
            found = self.find_value(global.name, moment, span);
        }
        match found {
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
            _ if self.is_record(id) => Value { data: Data::Record(id), span },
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
