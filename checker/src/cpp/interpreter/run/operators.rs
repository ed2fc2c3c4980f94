//! Operators, and the reading of values as numbers, truth values and registers.

use super::transcript::Ask;
use super::{Machine, Outcome, unknown, unusable};
use crate::cpp::interpreter::value::{
    Integer, List, Origin, Place, Question, Value, Width, compare, comparison_query,
};
use crate::cpp::syntax::{BinaryOperator, UnaryOperator};
use crate::target::RegisterId;

impl Machine<'_, '_> {
    pub(super) fn integer(&self, value: Value) -> Outcome<Integer> {
        let plain = |value, width| Ok(Integer::new(value, width, Origin::empty()));
        match value {
            Value::Integer(integer) => Ok(integer),
            Value::Symbol(_, Some(number)) => plain(number, Width::INT),
            Value::Symbol(name, None) => match self.state.target.register_ids.get(&name) {
                Some(register) => plain(i64::from(register.0) + 1, Width::UNSIGNED),
                None => unusable(value),
            },
            Value::Block(list) if self.length(list) == 0 => plain(0, Width::UNSIGNED),
            Value::Block(list) => match self.item(list, 0)? {
                Value::Block(_) => unusable(value),
                first => self.integer(first),
            },
            _ => unusable(value),
        }
    }

    /// A number on which a decision rests, so that what it came from counts as read.
    pub(super) fn decisive(&mut self, value: Value) -> Outcome<i64> {
        let Integer { value, origin, .. } = self.integer(value)?;
        self.state.reads.history |= origin.contains(Origin::HISTORY);
        self.state.reads.details |= origin.contains(Origin::DETAILS);
        Ok(value)
    }

    /// A negative one is past the end of any list.
    pub(super) fn index(&mut self, value: Value) -> Outcome<usize> {
        Ok(usize::try_from(self.decisive(value)?).unwrap_or(usize::MAX))
    }

    pub(super) fn register(&mut self, value: Value) -> Outcome<RegisterId> {
        match self.index(value)? {
            number if (1..=self.state.target.registers.len()).contains(&number) => {
                Ok(RegisterId(number as u32 - 1))
            }
            _ => unknown("the code uses a number that is no register"),
        }
    }

    pub(super) fn truth(&mut self, value: Value) -> Outcome<bool> {
        match value {
            Value::Opaque(question) => Ok(self.ask(question)),
            Value::Pointer(_) | Value::List(_) | Value::State | Value::IrType(_) => Ok(true),
            _ => Ok(self.decisive(value)? != 0),
        }
    }

    pub(super) fn ask(&mut self, Question { query, is_about_part }: Question) -> bool {
        self.ask_call(if is_about_part { Ask::PartQuery(query) } else { Ask::Query(query) })
    }

    pub(super) fn unary(&mut self, operator: UnaryOperator, operand: Value) -> Outcome {
        let value = self.load(operand)?;
        match (operator, operand, value) {
            (UnaryOperator::Not, _, Value::Integer(_)) => {
                self.binary(BinaryOperator::Equal, value, false.into())
            }
            (UnaryOperator::Not, ..) => Ok((!self.truth(value)?).into()),
            (UnaryOperator::Negate, ..) => self.binary(BinaryOperator::Subtract, false.into(), value),
            (UnaryOperator::Complement, ..) => {
                self.binary(BinaryOperator::BitXor, Value::integer(-1, Width::INT), value)
            }
            (UnaryOperator::Dereference, _, Value::Pointer(place)) => Ok(Value::Reference(place)),
            (UnaryOperator::Dereference, _, Value::List(list)) => self.element(list, 0),
            (UnaryOperator::Dereference, ..) => Ok(value),
            (UnaryOperator::AddressOf, _, Value::State | Value::DataLayout | Value::Opaque(_)) => Ok(value),
            (UnaryOperator::AddressOf, Value::Reference(Place::Element(store, start)), _) => {
                Ok(Value::List(List { store, start, end: Some(self.length(store.into())) }))
            }
            (UnaryOperator::AddressOf, Value::Reference(place), _) => Ok(Value::Pointer(place)),
            (UnaryOperator::AddressOf, ..) => unusable(value),
        }
    }

    pub(super) fn binary(&mut self, operator: BinaryOperator, a: Value, b: Value) -> Outcome {
        use BinaryOperator::{Add, Equal, NotEqual, Subtract};
        let is_equality = matches!(operator, Equal | NotEqual);
        let answer = |equal: bool| Ok((equal == (operator == Equal)).into());
        match (a, b) {
            (Value::Type(a), Value::Type(b)) if is_equality => answer(a == b),
            (Value::Info(a), Value::Info(b)) if is_equality => answer(a == b),
            (Value::CallingConv(a), Value::CallingConv(b)) if is_equality => answer(a == b),
            (Value::Symbol(a, None), Value::Symbol(b, None)) if is_equality && a == b => answer(true),
            (Value::CurrentConv, Value::CallingConv(id)) | (Value::CallingConv(id), Value::CurrentConv)
                if is_equality =>
            {
                answer(self.ask_call(Ask::CallingConv(id)))
            }
            (Value::Opaque(question), constant) => self.compare_opaque(question, operator, constant),
            (constant, Value::Opaque(question)) if is_equality => {
                self.compare_opaque(question, operator, constant)
            }
            (Value::List(a), Value::List(b)) if a.store == b.store => match operator {
                Subtract => Ok(Value::integer(a.start as i64 - b.start as i64, Width::LONG)),
                _ => compare(operator, a.start, b.start)
                    .map_or_else(|| unusable(Value::List(a)), |it| Ok(it.into())),
            },
            (Value::List(list), Value::Integer(_)) if matches!(operator, Add | Subtract) => {
                let distance = self.decisive(b)? as isize;
                let start = list.start.wrapping_add_signed(if operator == Add {
                    distance
                } else {
                    distance.wrapping_neg()
                });
                Ok(Value::List(self.view(List { start: 0, ..list }, start..list.start + self.length(list))?))
            }
            (
                Value::List(_) | Value::Pointer(_) | Value::IrType(_),
                Value::Integer(Integer { value: 0, .. }),
            ) if is_equality => answer(false),
            _ => match self.integer(a)?.apply(operator, self.integer(b)?) {
                Some(result) => Ok(Value::Integer(result)),
                None => unknown("the code divides by zero or shifts too far"),
            },
        }
    }

    fn compare_opaque(&mut self, question: Question, operator: BinaryOperator, constant: Value) -> Outcome {
        let Some((query, answer)) = comparison_query(question.query, operator, constant) else {
            return unusable(Value::Opaque(question));
        };
        // Nothing keeps the answers to `x == 1` and `x == 2` from both being yes.
        self.state.reads.details |= query != question.query;
        Ok((self.ask(Question { query, ..question }) == answer).into())
    }
}
