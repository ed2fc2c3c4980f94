//! Reads and writes variables and elements, and converts what is stored in them.

use super::{Machine, Outcome, unknown, unusable};
use crate::cpp::interpreter::api::Class;
use crate::cpp::interpreter::code::Local;
use crate::cpp::interpreter::value::{List, Place, Store, Value, Width};
use crate::types::ArgFlags;

const OUT_OF_BOUNDS: &str = "the code reaches past the end of an array";

impl Machine<'_, '_> {
    #[inline]
    pub(super) fn load(&self, value: Value) -> Outcome {
        match value {
            Value::Reference(Place::Slot(slot)) => Ok(self.slots[slot]),
            Value::Reference(Place::Element(store, index)) => self.load_element(store, index),
            _ => Ok(value),
        }
    }

    fn load_element(&self, store: Store, index: usize) -> Outcome {
        let loaded = match store {
            Store::Table(table) => self.unit.tables[table].get(index).copied(),
            Store::Vector(vector) => self.vectors[vector].get(index).copied(),
            Store::Pending => self.state.pending.get(index).copied().map(Value::Location),
            Store::PendingFlags => self.state.pending_flags.get(index).copied().map(Value::Flags),
        };
        loaded.map_or_else(|| unknown(OUT_OF_BOUNDS), Ok)
    }

    pub(super) fn store(&mut self, reference: Value, value: Value) -> Outcome<()> {
        let Value::Reference(place) = reference else { return unusable(reference) };
        self.load(reference)?;
        self.transcript.is_incomplete |= matches!(value, Value::Flags(_));
        match (place, value) {
            (Place::Slot(slot), _) => self.slots[slot] = value,
            (Place::Element(Store::Vector(vector), index), _) => self.vectors[vector][index] = value,
            (Place::Element(Store::Pending, index), Value::Location(location)) => {
                self.state.pending[index] = location
            }
            (Place::Element(Store::PendingFlags, index), Value::Flags(flags)) => {
                self.state.pending_flags[index] = flags
            }
            (Place::Element(Store::Table(_), _), _) => {
                return unknown("cannot interpret the write to a static array");
            }
            _ => return unusable(value),
        }
        Ok(())
    }

    /// What the variable holds already tells its type.
    pub(super) fn assign(&mut self, reference: Value, value: Value) -> Outcome<()> {
        let value = match self.load(reference)? {
            Value::Integer(old) => self.convert(Class::Integer(old.width), value)?,
            Value::Opaque(question) if !matches!(value, Value::Opaque(_)) && !self.is_own(reference) => {
                return unknown(format!("cannot interpret the write to `{}`", question.query));
            }
            Value::List(List { store: Store::Pending | Store::PendingFlags, end: None, .. }) => {
                return unknown("cannot interpret the assignment to the pending list");
            }
            Value::List(List { store: Store::Vector(_), end: None, .. }) => {
                self.convert(Class::Vector, value)?
            }
            Value::List(_) if !matches!(value, Value::Integer(_)) => self.convert(Class::ArrayRef, value)?,
            _ => value,
        };
        self.store(reference, value)
    }

    /// Whether this is a variable of the code's own, and not one that stands for something opaque.
    fn is_own(&self, reference: Value) -> bool {
        !matches!(reference, Value::Reference(Place::Slot(slot)) if slot < self.unit.inputs.len())
    }

    /// What a variable or a parameter holds after it is initialized with `value`.
    pub(super) fn bind(&mut self, local: Local, value: Value) -> Outcome {
        match (value, self.load(value)?) {
            (Value::Reference(_), _) | (_, Value::List(_) | Value::Opaque(_)) if local.is_reference => {
                Ok(value)
            }
            (_, vector @ Value::List(List { store, end: None, .. }))
                if local.class == Class::Other && !matches!(store, Store::Table(_)) =>
            {
                self.convert(Class::Vector, vector)
            }
            (_, value) => self.convert(local.class, value),
        }
    }

    pub(super) fn convert(&mut self, class: Class, value: Value) -> Outcome {
        Ok(match (class, value) {
            (Class::Integer(Width::BOOL), Value::Opaque(_) | Value::Pointer(_)) => self.truth(value)?.into(),
            (Class::Integer(width), Value::Integer(_) | Value::Block(_)) => {
                Value::Integer(self.integer(value)?.to(width))
            }
            (Class::Integer(width), Value::List(list)) if self.length(list) == 0 => Value::integer(0, width),
            (Class::Align, Value::Integer(integer)) => Value::Integer(integer.to(Width::SIZE)),
            (Class::Vector, _) => {
                let items = self.items(self.list(value)?)?;
                Value::List(self.new_vector(items))
            }
            (Class::ArrayRef | Class::Pointer, Value::List(list)) | (Class::ArrayRef, Value::Block(list)) => {
                Value::List(self.view(list, 0..self.length(list))?)
            }
            (Class::ArrayRef, Value::Integer(_) | Value::Symbol(..)) => {
                Value::List(List { end: Some(1), ..self.new_vector(vec![value]) })
            }
            _ => value,
        })
    }

    pub(super) fn construct(&mut self, class: Class, arguments: &[Value]) -> Outcome {
        Ok(match (class, arguments) {
            (Class::Integer(width), []) => Value::integer(0, width),
            (Class::Align, []) => Value::unsigned(1),
            (Class::Vector, []) => Value::List(self.new_vector(Vec::new())),
            (Class::ArrayRef, []) => Value::List(List { end: Some(0), ..self.new_vector(Vec::new()) }),
            (Class::Flags, []) => Value::Flags(ArgFlags::default()),
            (Class::Pointer | Class::Other, []) => Value::Nothing,
            (Class::ArrayRef | Class::Vector, &[Value::List(first), end]) => {
                let length = match end {
                    Value::List(end) if end.store == first.store => end.start.saturating_sub(first.start),
                    length => self.index(length)?,
                };
                self.convert(class, Value::List(self.view(first, 0..length)?))?
            }
            (_, &[value]) => self.convert(class, value)?,
            _ => return unknown("cannot interpret the constructor call"),
        })
    }

    pub(super) fn new_vector(&mut self, items: Vec<Value>) -> List {
        self.vectors.push(items);
        Store::Vector(self.vectors.len() - 1).into()
    }

    pub(super) fn list(&self, value: Value) -> Outcome<List> {
        match value {
            Value::List(list) | Value::Block(list) => Ok(list),
            _ => unusable(value),
        }
    }

    pub(super) fn length(&self, list: List) -> usize {
        let end = list.end.unwrap_or_else(|| match list.store {
            Store::Table(table) => self.unit.tables[table].len(),
            Store::Vector(vector) => self.vectors[vector].len(),
            Store::Pending => self.state.pending.len(),
            Store::PendingFlags => self.state.pending_flags.len(),
        });
        end.saturating_sub(list.start)
    }

    pub(super) fn view(&self, list: List, range: std::ops::Range<usize>) -> Outcome<List> {
        if range.start > range.end || range.end > self.length(list) {
            return unknown(OUT_OF_BOUNDS);
        }
        Ok(List { start: list.start + range.start, end: Some(list.start + range.end), ..list })
    }

    /// A reference to an element.
    pub(super) fn element(&self, list: List, index: usize) -> Outcome {
        if index >= self.length(list) {
            return unknown(OUT_OF_BOUNDS);
        }
        let reference = Value::Reference(Place::Element(list.store, list.start + index));
        Ok(match (list.store, self.load(reference)?) {
            (Store::Vector(_), inner @ Value::Reference(_)) => inner,
            _ => reference,
        })
    }

    pub(super) fn item(&self, list: List, index: usize) -> Outcome {
        match list.store {
            // A table holds constants, and so no reference.
            Store::Table(_) if index < self.length(list) => self.load_element(list.store, list.start + index),
            _ => self.load(self.element(list, index)?),
        }
    }

    pub(super) fn items(&mut self, list: List) -> Outcome<Vec<Value>> {
        self.spend(self.length(list))?;
        (0..self.length(list)).map(|index| self.item(list, index)).collect()
    }
}
