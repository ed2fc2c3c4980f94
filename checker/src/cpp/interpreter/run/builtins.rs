//! The free functions and static methods that handlers use.

use super::{Machine, Outcome, unknown, unusable};
use crate::cpp::interpreter::api::Builtin;
use crate::cpp::interpreter::value::{List, Value};
use crate::cpp::syntax::BinaryOperator;
use crate::state::{Location, Storage};
use crate::types::{Shape, ValueType};

const BAD_ARGUMENTS: &str = "cannot interpret the arguments of the call";

impl Machine<'_, '_> {
    pub(super) fn builtin(&mut self, builtin: Builtin, arguments: &[Value]) -> Outcome {
        use Builtin::*;
        Ok(match (builtin, arguments) {
            (InRegister { is_custom }, &[number, value_type, register, location_type, info]) => {
                let storage = Storage::Register(self.register(register)?);
                self.location([number, value_type, location_type, info], storage, is_custom)?
            }
            (InMemory { is_custom }, &[number, value_type, offset, location_type, info]) => {
                self.location([number, value_type, location_type, info], self.memory(offset)?, is_custom)?
            }
            (InRegister { .. } | InMemory { .. }, [common @ .., is_custom]) if common.len() == 5 => {
                let is_custom = self.truth(*is_custom)?;
                self.builtin(
                    if matches!(builtin, InMemory { .. }) {
                        InMemory { is_custom }
                    } else {
                        InRegister { is_custom }
                    },
                    common,
                )?
            }
            (Pending, &[number, value_type, location_type, info, ref extra @ ..]) => {
                let extra_info =
                    extra.first().map_or(Ok(0), |&extra| self.integer(extra).map(|it| it.value as u32))?;
                self.location(
                    [number, value_type, location_type, info],
                    Storage::Pending { extra_info },
                    false,
                )?
            }
            (OfList(method), &[list]) => self.list_method(method, self.list(list)?, &[])?,
            (Contains, &[list, wanted]) => {
                (self.position(self.list(list)?, wanted)? < self.length(self.list(list)?)).into()
            }
            (Find, &[Value::List(list), wanted]) => {
                let position = self.position(list, wanted)?;
                Value::List(self.view(list, position..self.length(list))?)
            }
            (Reverse, &[list]) => self.reversed(self.list(list)?)?,
            (IntegerType, &[bits]) => Value::Type(ValueType::integer(self.positive(bits)?)),
            (VectorType, &[Value::Type(element), lanes]) => {
                Value::Type(ValueType { shape: Shape::Vector(self.positive(lanes)?), ..element })
            }
            (_, &[a]) => self.arithmetic(builtin, a, Value::unsigned(1))?,
            (_, &[a, b]) => self.arithmetic(builtin, a, b)?,
            _ => return unknown(BAD_ARGUMENTS),
        })
    }

    fn arithmetic(&self, builtin: Builtin, a: Value, b: Value) -> Outcome {
        let (first, second) = (self.integer(a)?, self.integer(b)?);
        let (a, b, origin) = (first.value as u64, second.value as u64, first.origin | second.origin);
        let result = match builtin {
            Builtin::Min | Builtin::Max => {
                let is_less = first.apply(BinaryOperator::Less, second).is_some_and(|it| it.value != 0);
                let mut chosen = if is_less == (builtin == Builtin::Min) { first } else { second };
                chosen.origin = origin;
                return Ok(Value::Integer(chosen));
            }
            Builtin::AlignTo => a.checked_next_multiple_of(b),
            Builtin::AlignDown => a.checked_rem(b).map(|rest| a - rest),
            Builtin::DivideCeil => (b != 0).then(|| a.div_ceil(b)),
            Builtin::IsAligned => b.checked_rem(a).map(|rest| (rest == 0).into()),
            Builtin::IsPowerOfTwo => Some(a.is_power_of_two().into()),
            Builtin::PowerOfTwoCeil if a == 0 => Some(0),
            Builtin::PowerOfTwoCeil => a.checked_next_power_of_two(),
            Builtin::CommonAlignment => Some((a | b) & (a | b).wrapping_neg()),
            _ => None,
        };
        result.map_or_else(|| unknown(BAD_ARGUMENTS), |result| Ok(Value::derived(result, origin)))
    }

    fn location(&self, fields: [Value; 4], storage: Storage, is_custom: bool) -> Outcome {
        match fields {
            [number, Value::Type(value_type), Value::Type(location_type), Value::Info(info)] => {
                let part = self.integer(number)?.value as u32;
                Ok(Value::Location(Location { part, value_type, location_type, info, storage, is_custom }))
            }
            [_, Value::Type(_), Value::Type(_), other] | [_, Value::Type(_), other, _] | [_, other, ..] => {
                unusable(other)
            }
        }
    }

    /// The length of the list if `wanted` is not in it.
    fn position(&mut self, list: List, wanted: Value) -> Outcome<usize> {
        for (index, item) in self.items(list)?.into_iter().enumerate() {
            let is_equal = self.binary(BinaryOperator::Equal, item, wanted)?;
            if self.truth(is_equal)? {
                return Ok(index);
            }
        }
        Ok(self.length(list))
    }

    /// References to the elements, so that a loop over them can still write through.
    fn reversed(&mut self, list: List) -> Outcome {
        self.spend(self.length(list))?;
        let references =
            (0..self.length(list)).rev().map(|index| self.element(list, index)).collect::<Outcome<_>>()?;
        Ok(Value::List(self.new_vector(references)))
    }

    fn positive(&mut self, value: Value) -> Outcome<u32> {
        u32::try_from(self.decisive(value)?)
            .ok()
            .filter(|&it| it > 0)
            .map_or_else(|| unknown(BAD_ARGUMENTS), Ok)
    }
}
