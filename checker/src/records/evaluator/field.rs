//! Reads fields, evaluating those of an unfinished record the first time that they are asked for.

use cclint_syntax::ast::LetMode;
use itertools::Itertools;

use super::Evaluator;
use super::draft::{Draft, State};
use super::unknown::{hint, is_slip};
use crate::records::fault::{Evaluated, Fault, UNDEFINED_NAME, error};
use crate::records::graph::Content;
use crate::records::operators::{Operator, compute};
use crate::records::scope::Scope;
use crate::records::tree::{Assignment, Type};
use crate::records::{Data, Value};
use crate::span::{Name, Span, Spanned};
use crate::spelling::nearest;
use crate::stack::with_stack;

impl Evaluator<'_> {
    pub(super) fn no_such_field(
        &mut self,
        record: Name,
        is_incomplete: bool,
        fields: &[Name],
        name: Spanned<Name>,
    ) -> Fault {
        self.work += fields.len();
        let nearest = self.suggest(|_| nearest(&name.value, fields.iter().copied().map(Name::as_ref)));
        if is_incomplete || self.request.has_partial_headers && !is_slip(&name.value, nearest) {
            return Fault::silent(name.span);
        }
        let owner =
            if record.starts_with("anonymous_") { "this record".to_owned() } else { format!("`{record}`") };
        error(UNDEFINED_NAME, name.span, format!("{owner} has no field `{}`{}", name.value, hint(nearest)))
            .into()
    }

    /// A field of the record in scope.
    pub(super) fn own_field(&mut self, name: Name, span: Span) -> Evaluated<Value> {
        let index = self.drafts[self.draft].fields.get_index_of(&name).ok_or(Fault::silent(span))?;
        self.field_at(index, span)
    }

    pub(super) fn field_at(&mut self, index: usize, span: Span) -> Evaluated<Value> {
        let (name, field) =
            self.drafts[self.draft].fields.get_index_mut(index).expect("fields are only added");
        match &field.state {
            State::Done(value) => return Ok(value.clone()),
            State::Evaluating => return Err(Fault::new(span, format!("`{name}` depends on itself"))),
            State::Waiting => field.state = State::Evaluating,
        }
        let (ty, assignments) = (field.declared.ty.clone(), std::mem::take(&mut field.assignments));
        let (whole, scope) = &assignments[0];
        let mut value = self.eval_as(&whole.value, scope, &ty);
        for (assignment, scope) in &assignments[1..] {
            let changed = if assignment.mode == LetMode::Replace {
                // One bit may be set from another of the same field.
                self.drafts[self.draft].fields[index].state = State::Done(value.clone());
                self.set_bits(&value, assignment, scope)
            } else {
                self.extend(value, assignment, scope, &ty)
            };
            value = changed.unwrap_or_else(|fault| self.postpone(fault));
        }
        self.drafts[self.draft].fields[index].state = State::Done(value.clone());
        Ok(value)
    }

    /// `let append` or `let prepend`
    fn extend(&mut self, old: Value, assignment: &Assignment, scope: &Scope, ty: &Type) -> Evaluated<Value> {
        let new = self.eval_as(&assignment.value, scope, ty);
        let span = new.span;
        let operator = match ty {
            _ if old.is_unset() => return Ok(new),
            Type::List(_) => Operator::ListConcat,
            Type::String => Operator::StrConcat,
            Type::Dag => Operator::Con,
            Type::Any => return Err(Fault::silent(span)),
            _ => {
                let Spanned { value: name, span } = assignment.name;
                let message =
                    format!("only a list, a string or a dag can be added to, and `{name}` is `{ty}`");
                return Err(Fault::new(span, message));
            }
        };
        let operands = if assignment.mode == LetMode::Append { [old, new] } else { [new, old] };
        self.admit(compute(operator, &operands, span)?, span)
    }

    /// What a finished record holds in a field.
    pub(super) fn final_value(&mut self, index: usize, span: Span) -> Value {
        let value = self.field_at(index, span).unwrap_or_else(|fault| self.postpone(fault));
        let may_stay_unresolved = self.drafts[self.draft].fields[index].declared.may_stay_unresolved;
        if may_stay_unresolved && self.is_unresolved(&value) {
            Value { data: Data::Unset, ..value }
        } else {
            value
        }
    }

    fn is_unresolved(&self, value: &Value) -> bool {
        match value.data {
            Data::Error => self.graph.latent.contains_key(&value.span),
            _ => value.children().any(|child| with_stack(|| self.is_unresolved(child))),
        }
    }

    /// llvm-tblgen unrolls a loop by replacing its variable's name throughout the record, even where the
    /// name meant a field, and even in what the record inherits.
    pub(super) fn field_or_iterator(&mut self, name: Name, span: Span) -> Evaluated<Value> {
        let iterator = self.drafts[self.draft].pending.iterators.iter().find(|(own, _)| *own == name);
        iterator.map(|(_, value)| value.clone()).map_or_else(|| self.own_field(name, span), Ok)
    }

    /// `base.name`
    pub(super) fn member(&mut self, base: &Value, name: Spanned<Name>) -> Evaluated<Value> {
        if base.is_unset() {
            return Ok(base.clone());
        }
        let id = base.as_record().ok_or_else(|| base.is_not("a record"))?;
        self.note_use(id);
        self.build(id);
        match &self.graph[id].content {
            Content::Record(record) => {
                self.work += record.fields.len() / 32;
                if let Some((_, value)) = record.fields.iter().find(|(field, _)| *field == name.value) {
                    return Ok(value.clone());
                }
                let (record, names) =
                    (record.clone(), record.fields.iter().map(|&(name, _)| name).collect_vec());
                Err(self.no_such_field(record.name, record.is_incomplete, &names, name))
            }
            &Content::Building(_, draft) => self.member_of_draft(draft, name),
            _ => Err(Fault::silent(name.span)),
        }
    }

    pub(super) fn member_of_draft(&mut self, draft: usize, name: Spanned<Name>) -> Evaluated<Value> {
        if !self.drafts[draft].is_filled {
            self.try_later();
            return Err(Fault::new(name.span, format!("`{}` has no value yet", name.value)));
        }
        let Draft { pending, fields, .. } = &self.drafts[draft];
        let Some(index) = fields.get_index_of(&name.value) else {
            let (pending, names) = (pending.clone(), fields.keys().copied().collect_vec());
            return Err(self.no_such_field(pending.name, pending.is_incomplete(), &names, name));
        };
        let outer = std::mem::replace(&mut self.draft, draft);
        let value = self.field_at(index, name.span);
        self.draft = outer;
        value
    }
}
