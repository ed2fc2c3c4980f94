//! Operators, on every kind of value.

use super::{Arg, Evaluator, Host, Integer, Operand, Place, Run, Val, Value};
use crate::cxx::tree::{Binary, Unary};
use crate::span::{Span, name};

impl<H: Host> Evaluator<'_, H> {
    /// The inner error is why it is unknown.
    #[inline]
    pub(crate) fn truth(&mut self, value: Val<H>) -> Run<Result<bool, Span>> {
        value
            .integer()
            .map(|it| self.is_nonzero(&it))
            .map_or_else(|| self.truth_of_other(value), |holds| Ok(Ok(holds)))
    }

    #[inline(never)]
    fn truth_of_other(&mut self, value: Val<H>) -> Run<Result<bool, Span>> {
        Ok(match value {
            Value::Null | Value::Optional(None) => Ok(false),
            Value::Unknown(cause) => Err(cause),
            Value::Host(item) => H::truth(self, item).ok_or(self.site),
            Value::Void | Value::Symbol(_) => Err(self.site),
            Value::Object(object) => match self.call_method(object, "operatorbool", &[])? {
                Some(Value::Object(_)) | None => Err(self.site),
                Some(converted) => return self.truth(converted),
            },
            _ => Ok(true),
        })
    }

    #[inline]
    pub(super) fn is_nonzero(&mut self, integer: &Integer) -> bool {
        self.reads.marks |= integer.marks;
        integer.value != 0
    }

    /// The number of an integer on which the run's course now rests.
    pub(crate) fn decide(&mut self, value: Val<H>) -> Option<i64> {
        let integer = value.integer()?;
        self.reads.marks |= integer.marks;
        Some(integer.value)
    }

    /// Halts if it is unknown.
    pub(crate) fn certain_truth(&mut self, value: Val<H>) -> Run<bool> {
        self.truth(value)?.map_err(super::Halt::NeedsValue)
    }

    pub(super) fn unary(&mut self, operator: Unary, inner: Arg<H>) -> Run<Arg<H>> {
        let value = match (operator, inner.value) {
            (Unary::Not, value) => self.truth(value)?.map_or_else(Value::Unknown, |holds| (!holds).into()),
            (Unary::AddressOf, Value::Object(object)) => Value::Address(object),
            (Unary::AddressOf, Value::Host(item)) if H::is_handle(item) => inner.value,
            (Unary::AddressOf, value) => match inner.place {
                Some(Place::Among(among)) => Value::Unknown(self.heap.among(among).1),
                place => place.map_or(value, Value::Pointer),
            },
            (_, Value::Unknown(_)) => inner.value,
            (Unary::Dereference, Value::Pointer(place)) => return self.load(place),
            (Unary::Dereference, Value::Optional(Some(cell)) | Value::List(cell)) => {
                return self.load(Place::Element(cell, 0));
            }
            (Unary::Dereference, Value::Address(object)) => Value::Object(object),
            (Unary::Dereference, Value::Null | Value::Optional(None)) => self.unknown(),
            (Unary::Dereference, Value::Object(object)) if self.has_unary(object, "operator*") => {
                return Ok(self.dispatch(object, name!("operator*"), &[])?.unwrap_or(self.unknown().into()));
            }
            (Unary::Dereference, _) => return Ok(inner),
            (Unary::Negate, value) => self.binary(Binary::Subtract, Value::int(0), value)?,
            (Unary::Complement, value) => match value.integer().map(|integer| integer.promoted()) {
                Some(integer) => {
                    Value::Integer(Integer { marks: integer.marks, ..integer.with(!integer.value) })
                }
                None => self.unknown(),
            },
        };
        Ok(value.into())
    }

    fn has_unary(&self, object: super::CellId, operator: &str) -> bool {
        let mut methods = self.library.methods(self.heap.class_of(object), operator.into()).flatten();
        methods.any(|&id| self.library[id].parameters.is_empty())
    }

    pub(crate) fn binary(&mut self, operator: Binary, left: Val<H>, right: Val<H>) -> Run<Val<H>> {
        let result = match (left, right) {
            _ if operator == Binary::Comma => Some(right),
            (Value::Integer(a) | Value::Enumerator(_, a), Value::Integer(b) | Value::Enumerator(_, b)) => {
                a.apply(operator, b).map(Value::Integer)
            }
            (Value::Unknown(_), _) => Some(left),
            (_, Value::Unknown(_)) => Some(right),
            (Value::Object(object), _) => self.overloaded(operator, object, right)?,
            (Value::Optional(Some(cell)), _) => {
                let held = self.load(Place::Element(cell, 0))?.value;
                Some(self.binary(operator, held, right)?)
            }
            (_, Value::Optional(Some(cell))) => {
                let held = self.load(Place::Element(cell, 0))?.value;
                Some(self.binary(operator, left, held)?)
            }
            (Value::Host(_), _) | (_, Value::Host(_)) => H::binary(self, operator, left, right),
            (Value::Text(_), _) | (_, Value::Text(_)) if operator == Binary::Add => {
                Self::concatenate(left, right)
            }
            (Value::Text(a), Value::Text(b)) => {
                self.note_comparison(a, b);
                compare(operator, (*a).cmp(&b) as i64)
            }
            // A list does not show whether it is an array, compared by its address, or a container, compared by its items.
            (Value::List(a), Value::List(b)) if a != b => None,
            (Value::List(list), _) => {
                Some(self.binary(operator, Value::Pointer(Place::Element(list, 0)), right)?)
            }
            (_, Value::List(list)) => {
                Some(self.binary(operator, left, Value::Pointer(Place::Element(list, 0)))?)
            }
            (Value::Pointer(Place::Element(list, at)), _) => match (operator, right) {
                (Binary::Subtract, Value::Pointer(Place::Element(other, from))) if other == list => {
                    Some(Value::int(at.wrapping_sub(from)))
                }
                (_, Value::Pointer(Place::Element(other, from))) if other == list => {
                    compare(operator, at.cmp(&from) as i64)
                }
                (Binary::Add, _) => {
                    self.decide(right).map(|by| Value::Pointer(Place::Element(list, at.wrapping_add(by))))
                }
                (Binary::Subtract, _) => {
                    self.decide(right).map(|by| Value::Pointer(Place::Element(list, at.wrapping_sub(by))))
                }
                _ => identity(operator, left, right),
            },
            _ => identity(operator, left, right),
        };
        Ok(result.unwrap_or(self.unknown()))
    }

    fn overloaded(&mut self, operator: Binary, object: super::CellId, right: Val<H>) -> Run<Option<Val<H>>> {
        let own = self.call_method(object, &format!("operator{}", operator.spelling()), &[right])?;
        if own.is_some() || operator != Binary::NotEqual {
            return Ok(own);
        }
        let Some(is_equal) = self.overloaded(Binary::Equal, object, right)? else { return Ok(None) };
        Ok(Some(self.unary(Unary::Not, is_equal.into())?.value))
    }

    /// Assigns, in the type that the target's old value shows.
    pub(super) fn assign_with(
        &mut self,
        operator: Option<Binary>,
        target: Arg<H>,
        value: Val<H>,
    ) -> Run<Arg<H>> {
        let value = match (operator, target.value, value) {
            (None, ..) => value,
            (Some(operator), Value::Integer(old), Value::Integer(given)) => {
                old.apply(operator, given).map_or(self.unknown(), Value::Integer)
            }
            (Some(operator), ..) => self.binary(operator, target.value, value)?,
        };
        let value = match (target.value, value) {
            (Value::Object(object), _) => return self.overwrite_object(object, value).map(|()| target),
            (Value::List(list), _) => return self.overwrite_list(list, value).map(|()| target),
            (_, Value::Unknown(_)) => value,
            (Value::Integer(old), Value::Integer(given)) => Value::Integer(old.taking(given)),
            (Value::Integer(old), _) => self.make_integer(value, old)?,
            (Value::Optional(_), _) => self.make_optional(value, None)?,
            (Value::Null | Value::Pointer(_), Value::List(list)) => Value::Pointer(Place::Element(list, 0)),
            _ => self.copy(value)?,
        };
        target.place.into_iter().for_each(|place| self.store(place, value));
        Ok(Operand { value, ..target })
    }
}

/// `order` is negative if the left operand is less.
fn compare<T: Copy>(operator: Binary, order: i64) -> Option<Value<T>> {
    let (order, zero) = (Value::<T>::int(order).integer()?, false.into());
    order.apply(operator, zero).filter(|_| operator.is_comparison()).map(Value::Integer)
}

/// Compares what is equal only to itself.
fn identity<T: Copy + PartialEq>(operator: Binary, left: Value<T>, right: Value<T>) -> Option<Value<T>> {
    let is_equal = match (left, right) {
        (Value::Symbol(_), _) | (_, Value::Symbol(_)) => left.symbol()? == right.symbol()?,
        (Value::Void, _) | (_, Value::Void) => return None,
        (Value::Null, Value::Integer(zero)) | (Value::Integer(zero), Value::Null) => zero.value == 0,
        _ => left == right,
    };
    matches!(operator, Binary::Equal | Binary::NotEqual)
        .then(|| (is_equal == (operator == Binary::Equal)).into())
}
