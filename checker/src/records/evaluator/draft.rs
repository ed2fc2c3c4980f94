//! Builds records. First every class and `let` has its say; only then are the fields evaluated, so that
//! each sees the final value of the others.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};

use super::Evaluator;
use super::arguments::Call;
use super::statement::anonymous_name;
use super::unknown::{hint, is_slip};
use crate::records::fault::{Fault, Outcome, UNDEFINED_NAME, error};
use crate::records::graph::Content;
use crate::records::limits::STEPS_PER_RECORD;
use crate::records::scope::{Chain, Layer, Pending, Scope};
use crate::records::tree::{Argument, Assignment, Body, Check, Class, Instance, Item, Type};
use crate::records::{Data, Origin, Record, RecordId, Value};
use crate::span::{Name, Span, Spanned};
use crate::spelling::nearest;

pub struct Draft {
    pub pending: Arc<Pending>,
    fields: IndexMap<Name, Field, FxBuildHasher>,
    checks: Vec<(Arc<Check>, Scope)>,
    /// Every class and `let` has had its say.
    pub is_filled: bool,
}

struct Field {
    ty: Type,
    /// The last that set all of it, then those that set some of its bits.
    assignments: Assignments,
    state: State,
}

type Assignments = SmallVec<[(Arc<Assignment>, Scope); 1]>;

enum State {
    Waiting,
    Evaluating,
    Done(Value),
}

impl Evaluator<'_> {
    /// Builds a named record, unless that has been done or is under way.
    pub(super) fn build(&mut self, id: RecordId) {
        let Content::Pending(pending) = &self.graph[id].content else { return };
        let (pending, early_lookups) = (pending.clone(), self.early_lookups);
        self.on_behalf_of(id, |this| {
            let record = this.draft_record(id, pending.clone(), |this| {
                pending.layers.iter().for_each(|layer| this.add_layer(layer))
            });
            this.raise_within_record(&record);
        });
        self.early_lookups = early_lookups;
    }

    pub(super) fn instantiate(
        &mut self,
        instance: &Instance,
        scope: &Scope,
        span: Span,
        expected: &Type,
    ) -> Outcome<Data> {
        let class = self.find_instance_class(instance, expected).ok_or(Fault::silent(span))?;
        self.charge(STEPS_PER_RECORD, span)?;
        let id = self.graph.add(Content::Empty, self.graph[self.owner].unit, self.now(), span);
        self.note_use(id);
        // Whoever reaches it also needs what was used to build it.
        self.graph[id].uses.push(self.owner);
        let call = call(&class, &instance.arguments, span, true);
        let arguments = self.bind_given(&call, scope);
        let body = class.as_body.clone();
        let layers = Chain::default().with(Layer { body, scope: Scope::default(), lets: Chain::default() });
        let pending =
            Pending { name: anonymous_name(id), origin: Origin::Anonymous, definition: span, layers };
        self.draft_record(id, Arc::new(pending), |this| {
            let scope = this.bind_parameters(&call, arguments, Scope::default());
            this.add_class(&class, scope);
        });
        Ok(Data::Record(id))
    }

    fn draft_record(
        &mut self,
        id: RecordId,
        pending: Arc<Pending>,
        fill: impl FnOnce(&mut Self),
    ) -> Arc<Record> {
        self.graph[id].content = Content::Building(pending.clone(), self.drafts.len());
        let outer = std::mem::replace(&mut self.draft, self.drafts.len());
        let fields = IndexMap::with_capacity_and_hasher(16, FxBuildHasher);
        self.drafts.push(Draft { pending: pending.clone(), fields, checks: Vec::new(), is_filled: false });
        fill(self);
        let fields = self.finish_fields();
        for (check, scope) in std::mem::take(&mut self.drafts[self.draft].checks) {
            let outcome = self.check(&check, &scope);
            self.or_raise(outcome);
        }
        self.drafts.pop();
        self.draft = outer;

        let Pending { name, origin, definition, .. } = *pending;
        let (span, is_incomplete) = (self.graph[id].span, pending.is_incomplete() || self.is_halted);
        let classes = pending.classes().collect();
        let record = Arc::new(Record { id, name, origin, span, definition, classes, fields, is_incomplete });
        self.graph[id].content = Content::Record(record.clone());
        record
    }

    fn finish_fields(&mut self) -> Vec<(Name, Value)> {
        self.drafts[self.draft].is_filled = true;
        let count = self.drafts[self.draft].fields.len();
        let finish = |index| {
            let (&name, _) = self.drafts[self.draft].fields.get_index(index).expect("fields are only added");
            let span = self.drafts[self.draft].pending.definition;
            (name, self.field_at(index, span).unwrap_or_else(|fault| self.postpone(fault)))
        };
        (0..count).map(finish).collect()
    }

    fn add_layer(&mut self, layer: &Layer) {
        self.add_parents(&layer.body, &layer.scope);
        for (assignments, scope) in layer.lets.iter().collect_vec().into_iter().rev() {
            assignments.iter().for_each(|assignment| self.assign(assignment, scope));
        }
        self.add_items(&layer.body.items, layer.scope.clone());
    }

    fn add_parents(&mut self, body: &Body, scope: &Scope) {
        for parent in &body.parents {
            _ = self.nested(parent.span, |this| {
                let call = call(&parent.template, &parent.arguments, parent.span, false);
                let arguments = this.bind_given(&call, scope);
                let scope = this.bind_parameters(&call, arguments, Scope::default());
                this.add_class(&parent.template, scope);
            });
        }
    }

    fn add_class(&mut self, class: &Class, scope: Scope) {
        self.add_parents(&class.body, &scope);
        class.lets.iter().for_each(|assignment| self.assign(assignment, &Scope::default()));
        self.spend(class.body.items.len(), class.span);
        self.add_items(&class.body.items, scope);
    }

    fn add_items(&mut self, items: &[Item], mut scope: Scope) {
        for item in items {
            match item {
                Item::Field(ty, assignment) => self.add_field(ty, assignment, &scope),
                Item::Let(assignment) => self.assign(assignment, &scope),
                Item::Variable(name, value) => {
                    scope = scope.with((*name, self.bind(value, &scope, &Type::Any)))
                }
                Item::Check(check) => self.drafts[self.draft].checks.push((check.clone(), scope.clone())),
            }
        }
    }

    /// A field that is declared again keeps its first type.
    fn add_field(&mut self, ty: &Type, assignment: &Arc<Assignment>, scope: &Scope) {
        let new = || Field { ty: ty.clone(), assignments: SmallVec::new(), state: State::Waiting };
        let field = self.drafts[self.draft].fields.entry(assignment.name.value).or_insert_with(new);
        field.assignments = smallvec![(assignment.clone(), scope.clone())];
    }

    fn assign(&mut self, assignment: &Arc<Assignment>, scope: &Scope) {
        self.work += 1;
        let draft = &mut self.drafts[self.draft];
        let Some(field) = draft.fields.get_mut(&assignment.name.value) else {
            let names = draft.fields.keys().copied().collect_vec();
            let (record, is_incomplete) = (draft.pending.name, draft.pending.is_incomplete());
            let fault = self.no_such_field(record, is_incomplete, &names, assignment.name);
            return self.raise(fault);
        };
        if assignment.bits.is_empty() {
            field.assignments.clear();
        }
        field.assignments.push((assignment.clone(), scope.clone()));
    }

    fn no_such_field(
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
    pub(super) fn own_field(&mut self, name: Name, span: Span) -> Outcome<Value> {
        let index = self.drafts[self.draft].fields.get_index_of(&name).ok_or(Fault::silent(span))?;
        self.field_at(index, span)
    }

    fn field_at(&mut self, index: usize, span: Span) -> Outcome<Value> {
        let (name, field) =
            self.drafts[self.draft].fields.get_index_mut(index).expect("fields are only added");
        match &field.state {
            State::Done(value) => return Ok(value.clone()),
            State::Evaluating => return Err(Fault::new(span, format!("`{name}` depends on itself"))),
            State::Waiting => field.state = State::Evaluating,
        }
        let (ty, assignments) = (field.ty.clone(), std::mem::take(&mut field.assignments));
        let (whole, scope) = &assignments[0];
        let mut value = self.eval_as(&whole.value, scope, &ty);
        for (assignment, scope) in &assignments[1..] {
            // One bit may be set from another of the same field.
            self.drafts[self.draft].fields[index].state = State::Done(value.clone());
            value = self.set_bits(&value, assignment, scope).unwrap_or_else(|fault| self.postpone(fault));
        }
        self.drafts[self.draft].fields[index].state = State::Done(value.clone());
        Ok(value)
    }

    /// `base.name`
    pub(super) fn member(&mut self, base: &Value, name: Spanned<Name>) -> Outcome<Value> {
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

    fn member_of_draft(&mut self, draft: usize, name: Spanned<Name>) -> Outcome<Value> {
        if !self.drafts[draft].is_filled {
            self.early_lookups += 1;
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

fn call<'c>(class: &'c Class, arguments: &'c [Argument], span: Span, is_instance: bool) -> Call<'c> {
    Call { template: (class.name, class.span), parameters: &class.parameters, arguments, span, is_instance }
}
