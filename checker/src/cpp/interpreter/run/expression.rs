//! Evaluates expressions.

use smallvec::SmallVec;

use super::{Halt, Machine, Outcome, locate, unknown};
use crate::cpp::interpreter::api::Class;
use crate::cpp::interpreter::code::{Code, Operation};
use crate::cpp::interpreter::value::{List, Place, Value};
use crate::cpp::syntax::BinaryOperator;
use crate::span::Name;
use crate::types::{Scalar, ValueType};

pub type Arguments = SmallVec<[Value; 6]>;

impl Machine<'_, '_> {
    /// Gives a reference for what can be assigned to.
    pub(super) fn evaluate(&mut self, code: &Code) -> Outcome {
        locate(self.nested(|machine| machine.operate(&code.operation)), code.site)
    }

    #[inline]
    pub(super) fn value(&mut self, code: &Code) -> Outcome {
        // Most operands are leaves, which need no reference made and followed.
        let value = match &code.operation {
            Operation::Constant(value) => *value,
            Operation::Local(slot) => self.local(*slot),
            _ => self.evaluate(code)?,
        };
        match value {
            Value::Reference(_) => locate(self.load(value), code.site),
            _ => Ok(value),
        }
    }

    pub(super) fn test(&mut self, code: &Code) -> Outcome<bool> {
        let value = self.value(code)?;
        locate(self.truth(value), code.site)
    }

    /// Hands the values to `apply`, so that they take no room in the frames of those who recurse.
    pub(super) fn with_values(
        &mut self,
        codes: &[Code],
        apply: impl FnOnce(&mut Self, &[Value]) -> Outcome,
    ) -> Outcome {
        let mut values = Arguments::new();
        for code in codes {
            values.push(self.value(code)?);
        }
        apply(self, &values)
    }

    fn operate(&mut self, operation: &Operation) -> Outcome {
        match operation {
            Operation::Constant(value) => Ok(*value),
            Operation::OpaqueType(name) => Ok(self.opaque_type(*name)),
            Operation::Enumerator { name, base, offset } => self.enumerator(*name, base, *offset),
            Operation::Local(slot) => Ok(match self.local(*slot) {
                reference @ Value::Reference(_) => reference,
                _ => Value::Reference(Place::Slot(self.frame + slot)),
            }),
            Operation::PartFlag(flag) => Ok(self.has_flag(self.part.flags, *flag).into()),
            Operation::Call(routine, arguments) => {
                let routine = &self.unit.routines[*routine];
                let frame = self.open_frame(routine)?;
                self.call(routine, frame, arguments)
            }
            Operation::Lambda(routine) => Ok(Value::Lambda { routine: *routine, frame: self.frame }),
            Operation::CallValue(callee, arguments) => self.call_value(callee, arguments),
            Operation::Builtin(builtin, arguments) => {
                self.with_values(arguments, |it, values| it.builtin(*builtin, values))
            }
            Operation::Member(member) => self.member(member),
            Operation::Index(list, index) => self.subscript(list, index),
            Operation::Unary(operator, operand) => {
                self.evaluate(operand).and_then(|it| self.unary(*operator, it))
            }
            Operation::Binary(operator, a, b) => self.operands(*operator, a, b),
            Operation::Assign { operator, place, value, gives_old } => {
                self.assignment(*operator, place, value, *gives_old)
            }
            Operation::Conditional(codes) => {
                let holds = self.test(&codes[0])?;
                self.evaluate(&codes[if holds { 1 } else { 2 }])
            }
            Operation::Construct(class, arguments) => {
                self.with_values(arguments, |it, values| it.construct(*class, values))
            }
            Operation::List(items) => self.with_values(items, |it, values| {
                Ok(Value::List(List { end: Some(values.len()), ..it.new_vector(values.into()) }))
            }),
            Operation::Array { length, items, element } => self.array(length, items, *element),
            Operation::Abort(message) => {
                Err(Halt { text: message.clone(), is_abort: true, site: None }.into())
            }
            Operation::Unknown(reason) => unknown(reason),
        }
    }

    #[inline]
    fn local(&mut self, slot: usize) -> Value {
        if let Value::Unasked(question) = self.slots[self.frame + slot] {
            self.slots[self.frame + slot] = self.ask(question).into();
        }
        self.slots[self.frame + slot]
    }

    fn opaque_type(&self, name: Name) -> Value {
        let known =
            self.state.target.opaque_types.iter().chain([&self.part.value_type, &self.part.location_type]);
        let named = known.copied().find(|ty| matches!(ty.element, Scalar::Opaque(it) if it.name() == name));
        Value::Type(named.unwrap_or_else(|| ValueType::from_record(&name, 0)))
    }

    fn enumerator(&mut self, name: Name, base: &Code, offset: u32) -> Outcome {
        let base = self.value(base)?;
        Ok(Value::Symbol(name, Some(self.integer(base)?.value.wrapping_add(offset.into()))))
    }

    fn call_value(&mut self, callee: &Code, arguments: &[Code]) -> Outcome {
        match self.value(callee)? {
            Value::Lambda { routine, frame } => self.call(&self.unit.routines[routine], frame, arguments),
            _ => unknown("cannot interpret the call through a function pointer"),
        }
    }

    fn subscript(&mut self, list: &Code, index: &Code) -> Outcome {
        let (list, index) = (self.value(list)?, self.value(index)?);
        let index = self.index(index)?;
        self.element(self.list(list)?, index)
    }

    fn operands(&mut self, operator: BinaryOperator, a: &Code, b: &Code) -> Outcome {
        match operator {
            BinaryOperator::And => Ok((self.test(a)? && self.test(b)?).into()),
            BinaryOperator::Or => Ok((self.test(a)? || self.test(b)?).into()),
            BinaryOperator::Comma => self.evaluate(a).and_then(|_| self.evaluate(b)),
            _ => {
                let (a, b) = (self.value(a)?, self.value(b)?);
                self.binary(operator, a, b)
            }
        }
    }

    fn assignment(
        &mut self,
        operator: Option<BinaryOperator>,
        place: &Code,
        value: &Code,
        gives_old: bool,
    ) -> Outcome {
        let mut value = self.value(value)?;
        let reference = self.evaluate(place)?;
        let old = self.load(reference)?;
        if let Some(operator) = operator {
            value = self.binary(operator, old, value)?;
        }
        self.assign(reference, value)?;
        Ok(if gives_old { old } else { reference })
    }

    fn array(&mut self, length: &Code, items: &Code, element: Class) -> Outcome {
        let (length, items) = (self.value(length)?, self.value(items)?);
        let (length, mut items) = (self.index(length)?, self.items(self.list(items)?)?);
        self.spend(length)?;
        items.resize(length, self.construct(element, &[])?);
        Ok(Value::List(self.new_vector(items)))
    }
}
