//! Compiles statements and declarations.

use super::mentions::only_chooses_extension;
use super::{Binding, Compiler, unsupported};
use crate::cpp::interpreter::api::Class;
use crate::cpp::interpreter::code::{Case, Code, Local, Operation, Step};
use crate::cpp::interpreter::value::Value;
use crate::cpp::syntax::{
    BinaryOperator, Expression, ExpressionKind, Statement, StatementKind, Type, Variable,
};

impl Compiler<'_> {
    pub(super) fn block<'s>(&mut self, statements: impl IntoIterator<Item = &'s Statement>) -> Vec<Step> {
        let outer = self.scope.names.len();
        let steps = self.sequence(statements);
        self.scope.names.truncate(outer);
        steps
    }

    fn sequence<'s>(&mut self, statements: impl IntoIterator<Item = &'s Statement>) -> Vec<Step> {
        let mut steps = Vec::new();
        for statement in statements {
            match &statement.kind {
                StatementKind::Block(inner) => steps.extend(self.block(inner)),
                StatementKind::Declaration(variables) => {
                    steps.extend(variables.iter().filter_map(|it| self.declaration(it)))
                }
                _ => steps.extend(self.step(statement)),
            }
        }
        steps
    }

    fn step(&mut self, statement: &Statement) -> Option<Step> {
        use StatementKind::*;
        let span = statement.span;
        Some(match &statement.kind {
            Expression(value) => Step::Evaluate(self.expression(value)),
            If { condition, then, otherwise } => {
                let earlier_flags = self.unit.mentions.flags;
                let condition = self.expression(condition);
                let step = Step::If(condition, self.block([&**then]), self.block(otherwise.as_deref()));
                if only_chooses_extension(&step) {
                    self.unit.mentions.flags = earlier_flags;
                }
                step
            }
            Loop { condition, step, body, tests_first } => Step::Loop {
                condition: match condition {
                    Some(condition) => self.expression(condition),
                    None => self.at(span, Operation::Constant(true.into())),
                },
                step: step.as_ref().map(|step| self.expression(step)),
                body: self.block([&**body]),
                tests_first: *tests_first,
            },
            ForEach { variable, range, body } => self.for_each(variable, range, body),
            Switch { value, cases } => {
                let (value, outer) = (self.expression(value), self.scope.names.len());
                let cases = cases.iter().map(|case| Case {
                    label: case.label.as_ref().map(|label| self.expression(label)),
                    body: self.sequence(&case.body),
                });
                let cases: Vec<_> = cases.collect();
                self.scope.names.truncate(outer);
                for label in cases.iter().flat_map(|case| &case.label) {
                    self.mention_comparison(&value, BinaryOperator::Equal, label);
                }
                Step::Switch(value, cases)
            }
            Return(Some(value)) => Step::Return(self.expression(value)),
            Return(None) => Step::Return(self.at(span, Operation::Constant(Value::Nothing))),
            Break => Step::Break,
            Continue => Step::Continue,
            Unsupported(construct) => Step::Evaluate(self.at(span, unsupported(construct))),
            Block(_) | Declaration(_) => return None,
        })
    }

    fn for_each(&mut self, variable: &Variable, range: &Expression, body: &Statement) -> Step {
        let (names, lists) = match (&variable.bindings[..], range.as_call()) {
            ([], _) => (&[variable.name][..], std::slice::from_ref(range)),
            (names, Some((zip, lists)))
                if matches!(&*zip, "zip" | "zip_equal") && lists.len() == names.len() =>
            {
                (names, lists)
            }
            _ => return Step::Evaluate(self.at(variable.span, unsupported("structured binding"))),
        };
        let (lists, outer) = (self.expressions(lists), self.scope.names.len());
        // A zipped tuple holds references, however it is bound.
        let is_reference = variable.ty.is_reference || !variable.bindings.is_empty();
        let locals: Vec<Local> =
            names.iter().map(|&name| self.declare(name, Class::of(variable.ty), is_reference)).collect();
        let body = self.block([body]);
        self.scope.names.truncate(outer);
        Step::ForEach(locals.into_iter().zip(lists).collect(), body)
    }

    /// A constant table needs no step.
    fn declaration(&mut self, variable: &Variable) -> Option<Step> {
        let Variable { name, ty, span, .. } = *variable;
        let class = Class::of(ty);
        let value = match &variable.value {
            _ if !variable.bindings.is_empty() => self.at(span, unsupported("structured binding")),
            // A table that is not marked const is hardly ever written, and writing it stops the run.
            _ if variable.is_static && !ty.is_const && !ty.is_array => {
                self.at(span, unsupported("static variable"))
            }
            Some(Expression { kind: ExpressionKind::List(items), .. }) if is_scalar(ty) => {
                let items = self.expressions(items);
                self.at(span, Operation::Construct(class, items))
            }
            Some(value) => self.expression(value),
            None if ty.is_array => self.at(span, Operation::List(Vec::new())),
            None => self.at(span, Operation::Construct(class, Vec::new())),
        };
        let value = match (value.constant(), &variable.length) {
            (Some(table), _) if ty.is_array && (ty.is_const || variable.is_static) => {
                self.scope.names.push((name, Binding::Constant(table)));
                return None;
            }
            (_, Some(length)) => self.array(ty, length, value),
            _ => value,
        };
        let class = if ty.is_array { Class::Vector } else { class };
        let local = self.declare(name, class, ty.is_reference);
        self.scope.queries.extend(self.query_of(&value).map(|query| (local.slot, query)));
        Some(Step::Declare(local, value))
    }

    fn array(&mut self, ty: Type, length: &Expression, items: Code) -> Code {
        let element = Class::of(Type { is_array: false, ..ty });
        let array = Operation::Array { length: self.expression(length).into(), items: items.into(), element };
        self.at(length.span, array)
    }
}

fn is_scalar(ty: Type) -> bool {
    !ty.is_array && !matches!(Class::of(ty), Class::Vector | Class::ArrayRef)
}
