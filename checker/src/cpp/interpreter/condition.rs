//! Reads a compiled predicate as a `Condition`, where it asks only about flags and the call.

use super::api::{FlagsMethod, LayoutMethod, Method, StateMethod};
use super::code::{Code, Input, Operation, Step, Unit};
use super::compile::PREDICATE_INPUTS;
use super::value::{Value, comparison_query};
use crate::call::{Condition, Query};
use crate::cpp::syntax::{BinaryOperator, UnaryOperator};
use crate::types::Flags;

pub const BIG_ENDIAN: &str = "isBigEndian()";

pub fn of_predicate(unit: &Unit) -> Option<Condition> {
    match &unit.routines.first()?.body[..] {
        [Step::Return(code)] => condition(code),
        _ => None,
    }
}

fn condition(code: &Code) -> Option<Condition> {
    match &code.operation {
        Operation::Constant(Value::Integer(integer)) => {
            Some(as_answered(Condition::ALWAYS, integer.value != 0))
        }
        Operation::PartFlag(flag) => Some(Condition::Flag(*flag)),
        Operation::Unary(UnaryOperator::Not, inner) => Some(!condition(inner)?),
        Operation::Binary(BinaryOperator::And, a, b) => {
            Some(Condition::All(vec![condition(a)?, condition(b)?]))
        }
        Operation::Binary(BinaryOperator::Or, a, b) => {
            Some(Condition::Any(vec![condition(a)?, condition(b)?]))
        }
        Operation::Binary(operator @ (BinaryOperator::Equal | BinaryOperator::NotEqual), a, b) => {
            comparison(*operator, a, b).or_else(|| comparison(*operator, b, a))
        }
        Operation::Binary(operator, a, b) => comparison(*operator, a, b),
        Operation::Member(member) => match (member.method, input(&member.object)) {
            (Some(Method::Flags(FlagsMethod::Test(flag))), Some(Input::Flags)) => Some(Condition::Flag(flag)),
            (Some(Method::State(StateMethod::IsVariadic)), Some(Input::Flags)) => {
                Some(Condition::Flag(Flags::UNNAMED))
            }
            (Some(Method::State(StateMethod::IsVariadic)), Some(Input::State)) => Some(Condition::Variadic),
            (Some(Method::Layout(LayoutMethod::IsBigEndian(answer))), _)
                if is_data_layout(&member.object) =>
            {
                Some(as_answered(Condition::Query(BIG_ENDIAN.into()), answer))
            }
            _ => query(code).map(Condition::Query),
        },
        _ => query(code).map(Condition::Query),
    }
}

fn comparison(operator: BinaryOperator, subject: &Code, constant: &Code) -> Option<Condition> {
    let (test, answer) = match (constant.comparable()?, operator) {
        (Value::CallingConv(id), BinaryOperator::Equal | BinaryOperator::NotEqual)
            if is_calling_conv(subject) =>
        {
            (Condition::CallingConv(id), operator == BinaryOperator::Equal)
        }
        (constant, _) => {
            let (query, answer) = comparison_query(query(subject)?, operator, constant)?;
            (Condition::Query(query), answer)
        }
    };
    Some(as_answered(test, answer))
}

fn as_answered(test: Condition, answer: bool) -> Condition {
    if answer { test } else { !test }
}

/// The last link of a chain that leads from the state to something beyond it.
fn query(code: &Code) -> Option<Query> {
    match &code.operation {
        Operation::Constant(Value::Opaque(question)) if !question.is_about_part => Some(question.query),
        Operation::Unary(UnaryOperator::Dereference, inner) => query(inner),
        Operation::Member(member) if member.method.is_none() && !member.question.is_about_part => {
            let is_on_state = input(&member.object) == Some(Input::State) && member.is_getter;
            (is_on_state || query(&member.object).is_some()).then_some(member.question.query)
        }
        _ => None,
    }
}

fn is_calling_conv(code: &Code) -> bool {
    matches!(&code.operation, Operation::Member(member)
        if matches!(member.method, Some(Method::State(StateMethod::CallingConv)))
            && input(&member.object) == Some(Input::State))
}

fn is_data_layout(code: &Code) -> bool {
    matches!(&code.operation, Operation::Member(member) if matches!(member.method, Some(Method::DataLayout)))
}

fn input(code: &Code) -> Option<Input> {
    match &code.operation {
        Operation::Local(slot) => PREDICATE_INPUTS.get(*slot).map(|&(_, input)| input),
        Operation::Unary(UnaryOperator::AddressOf, inner) => input(inner),
        _ => None,
    }
}
