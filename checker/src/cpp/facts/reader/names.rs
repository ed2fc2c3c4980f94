//! The value of a name: a parameter, a local variable, a constant or a member.

use std::rc::Rc;

use itertools::Itertools;

use super::expression::apply;
use super::logic::not;
use super::{Binding, Cases, Declaration, Frame, Reader, Value};
use crate::call::Condition;
use crate::cpp::source::{Assignment, Definition, Form, Kind, Statement, Token};
use crate::cpp::syntax::BinaryOperator;
use crate::span::{Name, Span};
use crate::types::{Flags, ValueType};

/// The members and parameters in which LLVM describes the call.
pub(super) fn well_known(name: &str) -> Option<Value> {
    match name {
        "CallConv" => Some(Value::CurrentId),
        "IsVarArg" | "isVarArg" => Some(Value::Truth(Condition::Variadic)),
        // The facts are about ordinary calls.
        "IsTailCall" | "isTailCall" => Some(Value::Number(0)),
        "IsFixed" => Some(Value::Truth(not(Condition::Flag(Flags::UNNAMED)))),
        _ => None,
    }
}

impl<'a> Reader<'a> {
    pub(super) fn named(
        &self,
        frame: &Rc<Frame<'a>>,
        scope: Option<Name>,
        name: Name,
        span: Span,
    ) -> Option<Cases> {
        // Finding a declaration may mean passing every statement.
        self.spend(if scope.is_none() { frame.function.body.children.len() / 32 } else { 0 });
        let value = match scope.as_deref() {
            Some("MVT" | "SimpleValueType") => Value::Type(ValueType::from_record(&name, 0)),
            Some("CallingConv") => Value::Id(name),
            Some(_) => Value::Symbol(name),
            None => match frame.function.declaration(&name, span.start as usize) {
                Some(declaration) => return self.local(frame, &declaration, span),
                None => return self.updated(frame, &name, None, self.outer(frame, name, span), span),
            },
        };
        Some(Cases::of(value, span))
    }

    fn local(&self, frame: &Rc<Frame<'a>>, declaration: &Declaration<'_, 'a>, span: Span) -> Option<Cases> {
        let name = declaration.name();
        let unknown = || Cases::of(Value::Unknown(name.text.into()), span);
        let first = match (frame.binding(name.start), declaration) {
            (Some(Binding::Argument(caller, argument)), _) => self.value(caller, argument),
            (Some(Binding::Element(element)), _) => Cases::of(element.value.clone(), element.span),
            (_, Declaration::Parameter(it)) if it.declaration.contains("CallingConv::ID") => {
                Cases::of(Value::CurrentId, span)
            }
            (_, Declaration::Parameter(_)) => {
                well_known(name.text).map_or_else(unknown, |it| Cases::of(it, span))
            }
            (_, Declaration::Statement(Statement { form: Form::Assignment(it), .. }, _))
                if !it.value.is_empty() =>
            {
                self.value(frame, &it.value)
            }
            (_, Declaration::Statement(it, _))
                if frame.function.text(&it.range).starts_with("std::string ") =>
            {
                Cases::of(Value::Text("".into()), span)
            }
            _ => unknown(),
        };
        self.updated(frame, name.text, Some(name), first, span)
    }

    /// `value` as the assignments before `span` leave it.
    fn updated(
        &self,
        frame: &Rc<Frame<'a>>,
        name: &str,
        declared: Option<Token<'a>>,
        mut value: Cases,
        span: Span,
    ) -> Option<Cases> {
        let (function, offset) = (&frame.function, span.start as usize);
        let repeats = |it: &&Statement| {
            it.is_loop()
                && it.range.contains(&offset)
                && declared.is_none_or(|name| name.start < it.range.start)
        };
        for (statement, assignment) in function.changes(name) {
            let start = statement.range.start;
            if self.step(|| function.declaration(name, start))?.map(|it| it.name()) != declared {
                continue;
            }
            if function.body.path_to(start).iter().any(repeats) {
                return None;
            }
            if statement.range.end <= offset {
                value = self.assign(frame, assignment?, self.comes_before(frame, start, offset)?, value)?;
            }
        }
        Some(value)
    }

    fn assign(
        &self,
        frame: &Rc<Frame<'a>>,
        assignment: &Assignment,
        runs: Condition,
        old: Cases,
    ) -> Option<Cases> {
        if runs == Condition::NEVER {
            return Some(old);
        }
        let given = self.value(frame, &assignment.value);
        let new = match assignment.operator {
            None => given,
            Some('+') => old.combine(&given, |a, b| apply(BinaryOperator::Add, a, b))?,
            Some(_) => return None,
        };
        self.spend(old.weight() + new.weight());
        Some(Cases::choose(runs, || new, || old))
    }

    /// A name from outside the function.
    fn outer(&self, frame: &Rc<Frame<'a>>, name: Name, span: Span) -> Cases {
        let is_constant = |it: &Definition<'_>| it.kind() == Kind::Variable && is_const(*it);
        if let Ok(constant) =
            frame.function.definition.neighbours_named(&name).filter(is_constant).exactly_one()
        {
            return self.initial_value(constant);
        }
        // A member such as `Is64Bit` is taken to be a copy of the query `is64Bit()`.
        let getter = name.strip_prefix("Is").map(|rest| format!("is{rest}"));
        let getter = getter.filter(|getter| self.subtarget.mentions(getter));
        let query = getter.map(|getter| Value::Unknown(format!("{getter}()").as_str().into()));
        Cases::of(well_known(&name).or(query).unwrap_or(Value::Symbol(name)), span)
    }

    fn initial_value(&self, variable: Definition<'a>) -> Cases {
        self.value(&self.frame_of(variable), &variable.body().range())
    }

    /// A member that is a type or a `const`. Others may be set by code that TableGen writes.
    pub(super) fn member(&self, name: &str) -> Option<Cases> {
        let (mut values, mut is_constant) = (Vec::new(), false);
        for &span in self.occurrences(name).iter() {
            let around = self.cpp.enclosing(span);
            match around.map(|it| (it, it.kind())) {
                Some((variable, Kind::Variable)) if variable.name_span() == span => {
                    values.insert(0, self.initial_value(variable));
                }
                Some((constructor, Kind::Function)) if span.end < constructor.body().start => {
                    let function = self.function(constructor);
                    let initializer =
                        function.call_at(span.start as usize).and_then(|it| it.arguments.first().cloned());
                    values.extend(initializer.map(|value| self.value(&self.frame(&function), &value)));
                }
                Some(_) => {}
                None => is_constant |= self.cpp.line_before(span).trim_start().starts_with("const "),
            }
        }
        let mut value = values.pop().filter(|_| values.len() < 2)?;
        for function in self.mentions(name).into_iter().map(|it| it.0).unique_by(|it| it.definition.span()) {
            let frame = self.frame(&function);
            for (statement, assignment) in function.changes(name) {
                value = self.assign(
                    &frame,
                    assignment?,
                    self.reach(&frame, &function.body, statement.range.start),
                    value,
                )?;
            }
        }
        let is_settled = |value: &Value| {
            matches!(value, Value::Type(_)) || (is_constant && matches!(value, Value::Number(_)))
        };
        let is_known = value.iter().all(|case| is_settled(&case.value));
        is_known.then_some(value)
    }
}

fn is_const(variable: Definition<'_>) -> bool {
    variable.file().slice(Span { end: variable.name_span().start, ..variable.span() }).contains("const")
}
