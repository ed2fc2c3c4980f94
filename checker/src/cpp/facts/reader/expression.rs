//! The value of an expression.

use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;

use super::logic::{all, any, constant, not};
use super::{Case, Cases, Frame, Reader, Value};
use crate::call::{Condition, Query};
use crate::cpp::syntax::{self, BinaryOperator, Expression, ExpressionKind, UnaryOperator};
use crate::span::Span;

/// Longer expressions are not parsed.
const MAX_BYTES: usize = 8192;
const MAX_QUERY_CHARS: usize = 100;

impl<'a> Reader<'a> {
    pub fn value(&self, frame: &Rc<Frame<'a>>, range: &Range<usize>) -> Cases {
        let frame = frame.up_to(range.end);
        if let Some(known) = frame.values.borrow().get(range).filter(|_| !self.is_exhausted()) {
            self.spend(known.weight());
            return known.clone();
        }
        let value = self.evaluate(frame, &self.parse(frame, range));
        frame.values.borrow_mut().insert(range.clone(), value.clone());
        value
    }

    pub fn truth(&self, frame: &Rc<Frame<'a>>, range: &Range<usize>) -> Condition {
        let opaque = || Condition::Query(query(frame.function.text(range)));
        self.value(frame, range).truth().unwrap_or_else(opaque)
    }

    fn parse(&self, frame: &Frame<'a>, range: &Range<usize>) -> Rc<Expression> {
        let (function, span) = (&frame.function, frame.function.span(range));
        let parse = || {
            // Most are plain names, which are not worth a parser's while.
            let kind = match function.tokens(range).take(4).collect_vec()[..] {
                [name] if name.is_identifier() && !matches!(name.text, "true" | "false" | "nullptr") => {
                    ExpressionKind::Name { scope: None, name: name.text.into() }
                }
                [scope, colons, name] if colons.text == "::" => {
                    ExpressionKind::Name { scope: Some(scope.text.into()), name: name.text.into() }
                }
                _ if range.len() > MAX_BYTES || self.is_exhausted() => {
                    ExpressionKind::Unsupported(String::new())
                }
                _ => {
                    self.spend(range.len());
                    return syntax::expression(&function.definition.code(span), span);
                }
            };
            Expression { kind, span }
        };
        self.expressions.borrow_mut().entry(span).or_insert_with(|| Rc::new(parse())).clone()
    }

    pub(super) fn evaluate(&self, frame: &Rc<Frame<'a>>, expression: &Expression) -> Cases {
        let value = self.step(|| self.try_evaluate(frame, expression)).flatten();
        self.spend(value.as_ref().map_or(0, Cases::weight));
        let unknown = || match (&expression.kind, source(frame, expression.span)) {
            (ExpressionKind::Binary(..), text) => Value::Unknown(query(&format!("({text})"))),
            (_, text) => Value::Unknown(query(text)),
        };
        value.unwrap_or_else(|| Cases::of(unknown(), expression.span))
    }

    fn try_evaluate(&self, frame: &Rc<Frame<'a>>, expression: &Expression) -> Option<Cases> {
        let just = |value| Some(Cases::of(value, expression.span));
        let test = |operand: &Expression| {
            let opaque = || Condition::Query(query(source(frame, operand.span)));
            self.evaluate(frame, operand).truth().unwrap_or_else(opaque)
        };
        match &expression.kind {
            ExpressionKind::Integer(number) => just(Value::Number(*number)),
            ExpressionKind::Text(text) => just(Value::Text(text.as_str().into())),
            ExpressionKind::Name { scope, name } => self.named(frame, *scope, *name, expression.span),
            ExpressionKind::Member { object, name } if &**name == "SimpleTy" => {
                Some(self.evaluate(frame, object))
            }
            ExpressionKind::Member { name, .. } => {
                just(super::names::well_known(name).unwrap_or(Value::Unknown(*name)))
            }
            ExpressionKind::Call { callee, arguments } => {
                self.call(frame, callee, arguments, expression.span)
            }
            ExpressionKind::Unary(UnaryOperator::Not, operand) => just(Value::Truth(not(test(operand)))),
            ExpressionKind::Unary(UnaryOperator::AddressOf | UnaryOperator::Dereference, operand)
            | ExpressionKind::Cast(_, operand) => Some(self.evaluate(frame, operand)),
            ExpressionKind::Binary(BinaryOperator::And, a, b) => {
                // The message of an assertion is no part of its claim.
                let operands = [a, b].into_iter().filter(|it| !matches!(it.kind, ExpressionKind::Text(_)));
                just(Value::Truth(all(operands.map(|it| test(it)))))
            }
            ExpressionKind::Binary(BinaryOperator::Or, a, b) => {
                just(Value::Truth(any([a, b].into_iter().map(|it| test(it)))))
            }
            ExpressionKind::Binary(operator, a, b) => {
                self.evaluate(frame, a).combine(&self.evaluate(frame, b), |a, b| apply(*operator, a, b))
            }
            ExpressionKind::Conditional { condition, then, otherwise } => Some(Cases::choose(
                test(condition),
                || self.evaluate(frame, then),
                || self.evaluate(frame, otherwise),
            )),
            ExpressionKind::List(items) | ExpressionKind::Construct(_, items) => {
                let elements: Rc<[Case]> = items.iter().flat_map(|item| self.evaluate(frame, item)).collect();
                just(Value::List(elements))
            }
            _ => None,
        }
    }
}

pub(super) fn apply(operator: BinaryOperator, a: &Value, b: &Value) -> Option<Value> {
    use BinaryOperator::*;
    let truth = |holds| Some(Value::Truth(constant(holds)));
    match (operator, a, b) {
        (Equal, ..) => a.equals(b).map(Value::Truth),
        (NotEqual, ..) => a.equals(b).map(|equal| Value::Truth(not(equal))),
        (Add, Value::Text(a), Value::Text(b)) if a.len() + b.len() < MAX_BYTES => {
            Some(Value::Text(format!("{a}{b}").into()))
        }
        (_, &Value::Number(a), &Value::Number(b)) => match operator {
            Add => a.checked_add(b).map(Value::Number),
            Subtract => a.checked_sub(b).map(Value::Number),
            Multiply => a.checked_mul(b).map(Value::Number),
            Divide => a.checked_div(b).map(Value::Number),
            Less => truth(a < b),
            LessOrEqual => truth(a <= b),
            Greater => truth(a > b),
            GreaterOrEqual => truth(a >= b),
            _ => None,
        },
        (Greater, ..) => a.compared(">", b).map(Value::Truth),
        (GreaterOrEqual, ..) => a.compared(">=", b).map(Value::Truth),
        (Less, ..) => a.compared(">=", b).map(|holds| Value::Truth(not(holds))),
        (LessOrEqual, ..) => a.compared(">", b).map(|holds| Value::Truth(not(holds))),
        _ => None,
    }
}

pub(super) fn source<'a>(frame: &Frame<'a>, span: Span) -> &'a str {
    frame.function.definition.file().text.get(span.range()).unwrap_or_default()
}

/// A query that is named by its text, on one line.
pub(super) fn query(text: &str) -> Query {
    let line = text.split_whitespace().take(MAX_QUERY_CHARS).join(" ").replace("( ", "(");
    line.chars().take(MAX_QUERY_CHARS).collect::<String>().as_str().into()
}
