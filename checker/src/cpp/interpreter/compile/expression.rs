//! Compiles expressions.

use super::inputs::means_named;
use super::{Compiler, unsupported};
use crate::cpp::interpreter::api::{Builtin, Class, ListMethod};
use crate::cpp::interpreter::code::{Code, Operation};
use crate::cpp::interpreter::value::{Store, Value, Width};
use crate::cpp::syntax::{BinaryOperator, Expression, ExpressionKind, UnaryOperator};
use crate::span::Span;
use crate::types::Flags;

impl Compiler<'_> {
    pub(super) fn expression(&mut self, expression: &Expression) -> Code {
        let operation = self.operation(expression);
        self.at(expression.span, operation)
    }

    pub(super) fn expressions(&mut self, expressions: &[Expression]) -> Vec<Code> {
        expressions.iter().map(|expression| self.expression(expression)).collect()
    }

    fn boxed(&mut self, expression: &Expression) -> Box<Code> {
        self.expression(expression).into()
    }

    fn operation(&mut self, expression: &Expression) -> Operation {
        use ExpressionKind::*;
        let span = expression.span;
        match &expression.kind {
            Integer(value) => {
                let width = if i32::try_from(*value).is_ok() { Width::INT } else { Width::LONG };
                Operation::Constant(Value::integer(*value, width))
            }
            Text(_) => Operation::Constant(Value::Nothing),
            Name { scope, name } => self.name(*scope, *name, span),
            Member { object, name } => self.member(object, *name, None),
            Call { callee, arguments } => self.call(callee, arguments),
            Index { list, index } => Operation::Index(self.boxed(list), self.boxed(index)),
            Unary(operator, operand) => Operation::Unary(*operator, self.boxed(operand)),
            Binary(operator, a, b) => self.binary(*operator, a, b),
            Assign { operator, place, value, gives_old } => Operation::Assign {
                operator: *operator,
                place: self.boxed(place),
                value: self.boxed(value),
                gives_old: *gives_old,
            },
            Conditional { condition, then, otherwise } => {
                Operation::Conditional([condition, then, otherwise].map(|it| self.expression(it)).into())
            }
            Cast(ty, value) => match Class::of(*ty) {
                class if matches!(class, Class::Pointer | Class::Other) || ty.is_reference => {
                    self.operation(value)
                }
                class => Operation::Construct(class, vec![self.expression(value)]),
            },
            Construct(ty, arguments) => Operation::Construct(Class::of(*ty), self.expressions(arguments)),
            List(items) => self.list(items),
            Lambda { function, copies_captures: false } => {
                let index = self.reserve_routine();
                self.unit.routines[index] = self.function(function);
                Operation::Lambda(index)
            }
            Lambda { .. } => unsupported("lambda that captures by value"),
            SizeOf(_) => unsupported("sizeof expression"),
            Unsupported(construct) => unsupported(construct),
        }
    }

    fn binary(&mut self, operator: BinaryOperator, a: &Expression, b: &Expression) -> Operation {
        let is_named_count = b.as_call().is_some_and(|(name, _)| name.contains("Num") && means_named(&name));
        match (operator, &a.kind, &b.kind) {
            (BinaryOperator::GreaterOrEqual | BinaryOperator::Less, ..) if is_named_count && is_number(a) => {
                self.is_named(operator == BinaryOperator::Less, a.span)
            }
            (BinaryOperator::Divide, ExpressionKind::SizeOf(list), ExpressionKind::SizeOf(element))
                if matches!(
                    element.kind,
                    ExpressionKind::Index { .. } | ExpressionKind::Unary(UnaryOperator::Dereference, _)
                ) =>
            {
                Operation::Builtin(Builtin::OfList(ListMethod::Size), vec![self.expression(list)])
            }
            _ => {
                let (a, b) = (self.boxed(a), self.boxed(b));
                self.mention_comparison(&a, operator, &b);
                Operation::Binary(operator, a, b)
            }
        }
    }

    /// Tests that the part's being named is as `answer` says.
    pub(super) fn is_named(&mut self, answer: bool, span: Span) -> Operation {
        self.unit.mentions.flags |= Flags::UNNAMED;
        let is_unnamed = Operation::PartFlag(Flags::UNNAMED);
        if answer {
            Operation::Unary(UnaryOperator::Not, self.at(span, is_unnamed).into())
        } else {
            is_unnamed
        }
    }

    fn list(&mut self, items: &[Expression]) -> Operation {
        let items = self.expressions(items);
        let Some(table) = items.iter().map(Code::constant).collect() else { return Operation::List(items) };
        self.unit.tables.push(table);
        Operation::Constant(Value::List(Store::Table(self.unit.tables.len() - 1).into()))
    }
}

pub fn is_number(expression: &Expression) -> bool {
    matches!(expression.kind, ExpressionKind::Name { name, .. } if &*name == "ValNo")
}
