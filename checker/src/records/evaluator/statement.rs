//! Runs statements. A `def` only registers its record, which is built if something needs it.

use std::sync::Arc;

use cclint_syntax::EntryKind;

use super::arguments::Call;
use super::{Evaluator, already_defined};
use crate::records::fault::{Evaluated, Fault};
use crate::records::graph::Content;
use crate::records::limits::{BYTES_PER_STEP, STEPS_PER_RECORD};
use crate::records::program::{Namespace, Unit};
use crate::records::scope::{Binding, Chain, Layer, Lets, Pending, Scope};
use crate::records::tree::{Body, Check, Expr, Heading, Multiclass, Parent, Statement, Type};
use crate::records::{Data, Origin, RecordId, Value};
use crate::span::{Name, Span};

#[derive(Clone, Default)]
struct Context {
    scope: Scope,
    lets: Lets,
    /// The `defm`s around this, the innermost first.
    layers: Chain<Layer>,
    /// The variables of the loops around this and around those.
    iterators: Chain<(Name, Value)>,
    /// The name of the outermost `defm`, and the whole of it.
    site: Option<(Span, Span)>,
    /// The name of the innermost.
    prefix: Option<Arc<str>>,
}

impl Context {
    fn layers_with(&self, body: &Arc<Body>) -> Chain<Layer> {
        self.layers.with(Layer { body: body.clone(), scope: self.scope.clone(), lets: self.lets.clone() })
    }

    fn site_of(&self, heading: &Heading) -> (Span, Span) {
        self.site.unwrap_or((heading.span, heading.definition))
    }
}

impl Evaluator<'_> {
    pub(super) fn top_level(&mut self, unit: Unit, statements: &[Statement]) -> Content {
        if let [Statement::Variable(name, value)] = statements {
            let value = self.eval(&value.expr, &Scope::default(), &Type::Any);
            if self.program.file(unit).index.scope_of(unit.head).is_none() {
                self.declare(*name, self.owner);
            }
            return Content::Variable(value);
        }
        let lets = Lets::default().with((self.enclosing_lets(unit), Scope::default()));
        let mut defs = Vec::new();
        self.block(statements, Context { lets, ..Context::default() }, &mut defs);
        Content::Defs(defs)
    }

    pub(super) fn defset(&mut self, unit: Unit, name: Name, ty: &Type) -> Content {
        let program = self.program;
        let members = program.members(unit);
        let span = program.span(unit);
        // The set is complete, and its name usable, only after its last member.
        self.graph[self.owner].moment.0 = program.position(members.last().copied().unwrap_or(unit));
        let makes_records = |&member: &Unit| {
            matches!(
                program.kind(member),
                EntryKind::Def | EntryKind::Defm | EntryKind::Foreach | EntryKind::If
            )
        };
        let mut records = Vec::new();
        for member in members.into_iter().filter(makes_records) {
            let id = self.run(member);
            self.note_use(id);
            records.extend(self.defs_of(id));
        }
        self.graph[self.owner].uses.extend(&records);
        // A file that it includes may gain a member.
        self.graph[self.owner].is_volatile |= program.encloses_include(unit);
        self.declare(name, self.owner);
        let elements = records.into_iter().map(|id| self.value_of(id, self.graph[id].span)).collect();
        Content::Variable(self.convert(Value { data: Data::List(elements), span }, ty))
    }

    pub(super) fn defs_of(&self, id: RecordId) -> &[RecordId] {
        if let Content::Defs(defs) = &self.graph[id].content { defs } else { &[] }
    }

    /// Enters a record or variable under its name. Only a clash within one unit is known for certain here.
    fn declare(&mut self, name: Name, id: RecordId) -> bool {
        let rivals = self.graph.declared(name);
        if let Some(&first) = rivals.iter().find(|&&rival| self.graph[rival].unit == self.graph[id].unit) {
            self.report(already_defined(&name, self.graph[id].span, self.graph[first].span));
            return false;
        }
        let namesakes = self.program.defining(Namespace::Value, &name);
        self.work += rivals.len() + namesakes.len() + self.program.inclusions.len() / 16;
        // An earlier statement of this name makes this one an error, even if nothing else needs it.
        let first = namesakes.into_iter().find(|&unit| !self.program.file(unit).source.id.is_builtin());
        if let Some(first) =
            first.filter(|&first| self.program.position(first) < self.program.position(self.graph[id].unit))
        {
            let rival = self.run(first);
            self.note_use(rival);
        }
        self.graph.declare(name, id);
        true
    }

    fn block(&mut self, statements: &[Statement], mut context: Context, defs: &mut Vec<RecordId>) {
        for statement in statements {
            let span = self.graph[self.owner].span;
            let outcome = self.nested(span, |this| this.statement(statement, &mut context, defs));
            self.or_raise(outcome.and_then(|outcome| outcome));
        }
    }

    fn statement(
        &mut self,
        statement: &Statement,
        context: &mut Context,
        defs: &mut Vec<RecordId>,
    ) -> Evaluated<()> {
        match statement {
            Statement::Def(heading, body) => self.def(heading, body, context, defs)?,
            Statement::Defm(heading, multiclasses, classes) => {
                let name = self
                    .record_name(heading, context)?
                    .unwrap_or_else(|| self.anonymous_defm_name(context, defs));
                let (layers, site) = (context.layers_with(classes), Some(context.site_of(heading)));
                let inner = Context {
                    scope: context.scope.clone(),
                    lets: Lets::default(),
                    layers,
                    iterators: context.iterators.clone(),
                    site,
                    prefix: Some(name),
                };
                multiclasses.iter().try_for_each(|multiclass| self.expand(multiclass, &inner, defs))?;
            }
            Statement::Let(bindings, body) => {
                let lets = context.lets.with((bindings.clone(), context.scope.clone()));
                self.block(body, Context { lets, ..context.clone() }, defs);
            }
            Statement::Foreach(variable, values, body) => {
                self.foreach(*variable, values, body, context, defs)?
            }
            Statement::If(condition, then, otherwise) => {
                let holds = self.eval(condition, &context.scope, &Type::Int).expect_int()? != 0;
                self.block(if holds { then } else { otherwise }, context.clone(), defs);
            }
            Statement::Variable(name, value) => {
                let binding = self.bind(value, &context.scope, &Type::Any);
                context.scope = context.scope.with((*name, binding));
            }
            Statement::Check(check) => self.check(check, &context.scope)?,
        }
        Ok(())
    }

    fn foreach(
        &mut self,
        variable: Name,
        values: &Expr,
        body: &[Statement],
        context: &Context,
        defs: &mut Vec<RecordId>,
    ) -> Evaluated<()> {
        let values = self.eval(values, &context.scope, &Type::Any);
        let elements =
            if values.as_int().is_some() { std::slice::from_ref(&values) } else { values.expect_list()? };
        for element in elements {
            self.charge(1, values.span)?;
            let scope = context.scope.with((variable, Binding::Value(element.clone())));
            let iterators = context.iterators.with((variable, element.clone()));
            self.block(body, Context { scope, iterators, ..context.clone() }, defs);
        }
        Ok(())
    }

    fn def(
        &mut self,
        heading: &Heading,
        body: &Arc<Body>,
        context: &Context,
        defs: &mut Vec<RecordId>,
    ) -> Evaluated<()> {
        let name = self.record_name(heading, context)?;
        self.charge(STEPS_PER_RECORD + name.as_deref().map_or(0, str::len) / BYTES_PER_STEP, heading.span)?;
        let (span, definition) = context.site_of(heading);
        let (unit, moment) = (self.graph[self.owner].unit, (self.now().0, defs.len() as u32));
        let id = self.graph.add(Content::Empty, unit, moment, span);
        let (name, origin) = name.map_or_else(
            || (anonymous_name(id), Origin::Anonymous),
            |name| (Name::from(&*name), Origin::Named),
        );
        let (layers, iterators) = (context.layers_with(body), context.iterators.clone());
        let pending = Pending { name, origin, definition, layers, iterators };
        self.graph[id].content = Content::Pending(Arc::new(pending));
        self.graph[id].uses.push(self.owner);
        if origin == Origin::Anonymous || self.declare(name, id) {
            defs.push(id);
        }
        Ok(())
    }

    fn record_name(&mut self, heading: &Heading, context: &Context) -> Evaluated<Option<Arc<str>>> {
        let Some(name) = &heading.name else { return Ok(None) };
        let name = self.eval(name, &context.scope, &Type::String);
        let text = name.expect_string()?;
        let prefix = context.prefix.as_ref().filter(|_| heading.needs_prefix);
        Ok(Some(prefix.map_or_else(|| text.clone(), |prefix| format!("{prefix}{text}").into())))
    }

    fn anonymous_defm_name(&self, context: &Context, defs: &[RecordId]) -> Arc<str> {
        format!("{}{}_{}", context.prefix.as_deref().unwrap_or(""), anonymous_name(self.owner), defs.len())
            .into()
    }

    /// Runs a multiclass. The scope of `context` is that of its arguments.
    fn expand(
        &mut self,
        parent: &Parent<Multiclass>,
        context: &Context,
        defs: &mut Vec<RecordId>,
    ) -> Evaluated<()> {
        let multiclass = &*parent.template;
        let name =
            Value { data: context.prefix.clone().map_or(Data::Error, Data::String), span: parent.span };
        let outermost = Scope::default().with((self.name_variable, Binding::Value(name)));
        let call = Call {
            template: (multiclass.name, multiclass.span),
            parameters: &multiclass.parameters,
            arguments: &parent.arguments,
            span: parent.span,
            is_instance: false,
        };
        let arguments = self.bind_given(&call, &context.scope);
        let inner = Context { scope: self.bind_parameters(&call, arguments, outermost), ..context.clone() };
        for base in &multiclass.parents {
            self.nested(base.span, |this| this.expand(base, &inner, defs))??;
        }
        let lets = Lets::default().with((multiclass.lets.clone(), Scope::default()));
        self.block(&multiclass.body, Context { lets, ..inner }, defs);
        Ok(())
    }

    /// A `dump` prints nothing, since the output is not llvm-tblgen's, but its errors count.
    pub(super) fn check(&mut self, check: &Check, scope: &Scope) -> Evaluated<()> {
        match check {
            Check::Dump(message) => {
                let message = self.eval(message, scope, &Type::Any);
                self.raise_within(&message);
            }
            Check::Assert { condition, message } => {
                if self.eval(condition, scope, &Type::Int).expect_int()? == 0 {
                    let message = self.eval(message, scope, &Type::String);
                    return Err(Fault::new(
                        condition.span,
                        format!("assertion failed: {}", message.expect_string()?),
                    ));
                }
            }
        }
        Ok(())
    }
}

pub(super) fn anonymous_name(id: RecordId) -> Name {
    Name::from(&*format!("anonymous_{}", id.0))
}
