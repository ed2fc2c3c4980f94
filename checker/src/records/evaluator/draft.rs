//! Builds records. First every class and `let` has its say; only then are the fields evaluated, so that
//! each sees the final value of the others.

use std::sync::Arc;

use cclint_syntax::ast::LetMode;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};

use super::Evaluator;
use super::arguments::Call;
use super::statement::anonymous_name;

use crate::records::fault::{Evaluated, Fault};
use crate::records::graph::Content;
use crate::records::limits::STEPS_PER_RECORD;
use crate::records::scope::{Chain, Layer, Pending, Scope};
use crate::records::tree::{Argument, Assignment, Body, Check, Class, FieldType, Instance, Item, Type};
use crate::records::{Data, Origin, Record, RecordId, Value};
use crate::span::{Name, Span, Spanned};

pub(super) struct Draft {
    pub pending: Arc<Pending>,
    pub fields: IndexMap<Name, Field, FxBuildHasher>,
    checks: Vec<(Arc<Check>, Scope)>,
    /// Every class and `let` has had its say.
    pub is_filled: bool,
}

pub(super) struct Field {
    pub declared: FieldType,
    /// The last that replaced all of it, then those that added to it or set some of its bits.
    pub assignments: Assignments,
    pub state: State,
}

type Assignments = SmallVec<[(Arc<Assignment>, Scope); 1]>;

pub(super) enum State {
    Waiting,
    Evaluating,
    Done(Value),
}

impl Evaluator<'_> {
    /// Builds a named record, unless that has been done or is under way.
    pub(super) fn build(&mut self, id: RecordId) {
        let Content::Pending(pending) = &self.graph[id].content else { return };
        let pending = pending.clone();
        self.graph[id].content = Content::Building(pending.clone(), self.drafts.len());
        self.on_behalf_of(id, |this| {
            let record = this.with_draft(pending.clone(), |this| {
                pending.layers.iter().for_each(|layer| this.add_layer(layer));
                this.finish(id)
            });
            this.raise_within_record(&record);
        });
    }

    /// Those of these fields that a record has. It is not built.
    pub(super) fn some_fields(&mut self, pending: &Arc<Pending>, names: &[Name]) -> Vec<(Name, Value)> {
        let span = self.graph[self.owner].span;
        self.with_draft(pending.clone(), |this| {
            pending.layers.iter().for_each(|layer| this.add_layer(layer));
            this.drafts[this.draft].is_filled = true;
            names.iter().filter_map(|&name| Some((name, this.own_field(name, span).ok()?))).collect()
        })
    }

    /// `Class<…>`
    pub(super) fn instantiate(
        &mut self,
        instance: &Instance,
        scope: &Scope,
        span: Span,
        expected: &Type,
    ) -> Evaluated<Data> {
        let class = self.find_instance_class(instance, expected).ok_or(Fault::silent(span))?;
        self.charge(STEPS_PER_RECORD, span)?;
        let id = self.graph.add(Content::Empty, self.graph[self.owner].unit, self.now(), span);
        self.note_use(id);
        // Whoever reaches it also needs what was used to build it.
        self.graph[id].uses.push(self.owner);
        self.with_instance(
            &class,
            call(&class, &instance.arguments, span, true),
            scope,
            anonymous_name(id),
            |this| this.finish(id),
        );
        Ok(Data::Record(id))
    }

    /// `Class<…>.name`, which is how TableGen calls a function. No record is kept.
    pub(super) fn field_of_instance(
        &mut self,
        instance: &Instance,
        scope: &Scope,
        span: Span,
        name: Spanned<Name>,
    ) -> Evaluated<Value> {
        let class = self.find_instance_class(instance, &Type::Any).ok_or(Fault::silent(span))?;
        self.charge(STEPS_PER_RECORD / 2, span)?;
        self.with_instance(&class, call(&class, &instance.arguments, span, true), scope, class.name, |this| {
            this.close();
            this.member_of_draft(this.draft, name)
        })
    }

    fn with_instance<T>(
        &mut self,
        class: &Class,
        call: Call,
        scope: &Scope,
        name: Name,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let arguments = self.bind_given(&call, scope);
        let layer = Layer { body: class.as_body.clone(), scope: Scope::default(), lets: Chain::default() };
        let pending = Pending {
            name,
            origin: Origin::Anonymous,
            definition: call.span,
            layers: Chain::default().with(layer),
            iterators: Chain::default(),
        };
        self.with_draft(Arc::new(pending), |this| {
            let scope = this.bind_parameters(&call, arguments, Scope::default());
            this.add_class(class, scope);
            read(this)
        })
    }

    fn with_draft<T>(&mut self, pending: Arc<Pending>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.draft, self.drafts.len());
        let widest = pending
            .layers
            .iter()
            .flat_map(|layer| &layer.body.parents)
            .map(|parent| parent.template.fields.len())
            .max();
        let fields = IndexMap::with_capacity_and_hasher(widest.unwrap_or(0), FxBuildHasher);
        self.drafts.push(Draft { pending, fields, checks: Vec::new(), is_filled: false });
        let result = work(self);
        self.drafts.pop();
        self.draft = outer;
        result
    }

    /// Every class and `let` has had its say, so the assertions can be checked.
    fn close(&mut self) {
        self.drafts[self.draft].is_filled = true;
        for (check, scope) in std::mem::take(&mut self.drafts[self.draft].checks) {
            let outcome = self.check(&check, &scope);
            self.or_raise(outcome);
        }
    }

    fn finish(&mut self, id: RecordId) -> Arc<Record> {
        self.close();
        let Draft { pending, fields, .. } = &self.drafts[self.draft];
        let Pending { name, origin, definition, .. } = **pending;
        let span = self.graph[id].span;
        let (classes, is_incomplete) = (pending.classes().collect(), pending.is_incomplete());
        let names = fields.keys().copied().collect_vec();
        let evaluate = |(index, name)| (name, self.final_value(index, span));
        let fields = names.into_iter().enumerate().map(evaluate).collect();
        let is_incomplete = is_incomplete || self.is_halted;
        let record = Arc::new(Record { id, name, origin, span, definition, classes, fields, is_incomplete });
        self.graph[id].content = Content::Record(record.clone());
        record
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
        if self.spend(class.body.items.len(), class.span) {
            self.add_items(&class.body.items, scope);
        }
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
    fn add_field(&mut self, ty: &FieldType, assignment: &Arc<Assignment>, scope: &Scope) {
        let new = || Field { declared: ty.clone(), assignments: SmallVec::new(), state: State::Waiting };
        let field = self.drafts[self.draft].fields.entry(assignment.name.value).or_insert_with(new);
        field.assignments = smallvec![(assignment.clone(), scope.clone())];
    }

    fn assign(&mut self, assignment: &Arc<Assignment>, scope: &Scope) {
        if !self.spend(1, assignment.name.span) {
            return;
        }
        let draft = &mut self.drafts[self.draft];
        let Some(field) = draft.fields.get_mut(&assignment.name.value) else {
            let names = draft.fields.keys().copied().collect_vec();
            let (record, is_incomplete) = (draft.pending.name, draft.pending.is_incomplete());
            let fault = self.no_such_field(record, is_incomplete, &names, assignment.name);
            return self.raise(fault);
        };
        if assignment.bits.is_empty() && assignment.mode == LetMode::Replace {
            field.assignments.clear();
        }
        field.assignments.push((assignment.clone(), scope.clone()));
    }
}

fn call<'c>(class: &'c Class, arguments: &'c [Argument], span: Span, is_instance: bool) -> Call<'c> {
    Call { template: (class.name, class.span), parameters: &class.parameters, arguments, span, is_instance }
}
