//! Conversions to declared types, copies, and the first values of variables.

use super::heap::{Cell, Element};
use super::{Arg, CellId, Evaluator, Host, Integer, List, Operand, Place, Run, Ty, Val, Value};
use crate::cxx::compiled::{Family, Initializer, Type, Variable};
use crate::span::name;
use crate::stack::with_stack;

impl<H: Host> Evaluator<'_, H> {
    /// Initializes something of this type. The result has a place only if it is a reference to it.
    pub(super) fn pass(&mut self, given: Arg<H>, ty: &Ty<H>) -> Run<Arg<H>> {
        if Self::referred(&given, ty).is_some() {
            return Ok(given);
        }
        Ok(self.convert(given.value, ty)?.into())
    }

    /// The place that something of this type stands for, if it takes no copy.
    #[inline]
    pub(super) fn referred(given: &Arg<H>, ty: &Ty<H>) -> Option<Place> {
        let is_shared = || matches!(given.value, Value::Object(_) | Value::List(_) | Value::Unknown(_));
        if ty.is_reference && (!ty.is_const || is_shared()) { given.place } else { None }
    }

    /// Most values already have the type that they are converted to.
    #[inline(always)]
    pub(super) fn needs_no_conversion(value: &Val<H>, ty: &Ty<H>) -> bool {
        match (value, ty.family) {
            (Value::Unknown(_), _)
            | (Value::Address(_) | Value::Null, Family::Pointer)
            | (Value::Integer(_) | Value::Enumerator(..) | Value::Symbol(_), Family::Any)
            | (Value::Text(_), Family::Text | Family::Any) => true,
            (Value::Integer(own), Family::Integer { bits, is_signed }) => {
                (own.bits, own.is_signed) == (bits, is_signed)
            }
            (Value::Object(_) | Value::List(_), Family::Any | Family::Foreign) => ty.is_reference,
            (&Value::Host(item), Family::Foreign) => !H::is_handle(item),
            (Value::Host(_), Family::Any) => true,
            _ => false,
        }
    }

    #[inline]
    pub(crate) fn convert(&mut self, value: Val<H>, ty: &Ty<H>) -> Run<Val<H>> {
        if Self::needs_no_conversion(&value, ty) { Ok(value) } else { self.convert_otherwise(value, ty) }
    }

    #[inline(never)]
    pub(super) fn convert_otherwise(&mut self, value: Val<H>, ty: &Ty<H>) -> Run<Val<H>> {
        let family = ty.family;
        Ok(match (family, value) {
            (Family::Integer { bits, is_signed }, Value::Integer(own)) => {
                Value::Integer(Integer::new(0, bits, is_signed).taking(own))
            }
            (Family::Pointer, Value::List(list)) => Value::Pointer(Place::Element(list, 0)),
            (Family::Pointer, Value::Object(object)) => Value::Address(object),
            (Family::Pointer, Value::Integer(Integer { value: 0, .. })) => Value::Null,
            (Family::Pointer, Value::Host(_)) => H::convert(self, value, ty).unwrap_or(value),
            (Family::Pointer, _) => value,
            (Family::View, Value::List(list)) if self.heap.list(list).is_typed() => value,
            (Family::Sequence | Family::Map, Value::List(list))
                if ty.is_reference && self.heap.list(list).is_typed() =>
            {
                value
            }
            (Family::View | Family::Sequence | Family::Map, Value::List(list)) => {
                let List { items, open_end, keys, .. } = self.heap.list(list).clone();
                let copy = self.list_of(ty, items)?;
                let list = self.heap.list_mut(copy);
                list.open_end = open_end;
                list.keys = keys.or(list.keys.take());
                Value::List(copy)
            }
            (Family::View, Value::Optional(None) | Value::Null) => Value::List(self.list_of(ty, Vec::new())?),
            (Family::View | Family::Sequence, Value::Host(item)) => {
                H::list(self, item).map_or(value, Value::List)
            }
            (Family::View, _) => Value::List(self.list_of(ty, vec![value])?),
            (Family::Class, Value::Object(object))
                if self.library.derives(self.heap.class_of(object), ty.path.name) =>
            {
                if ty.is_reference {
                    value
                } else {
                    self.copy(value)?
                }
            }
            (Family::Any, _) => self.copy(value)?,
            (Family::Optional, _) => self.make_optional(value, ty.path.arguments.first().map(|it| &**it))?,
            (Family::Foreign, Value::List(list)) if self.heap.list(list).is_typed() => self.copy(value)?,
            (_, Value::List(list)) => {
                let items: Vec<Arg<H>> = self.heap.list(list).items.iter().map(|&item| item.into()).collect();
                let made = self.construct_from_braces(ty, &items)?;
                // A template's parameter names no type, and stands for that of the list.
                if family == Family::Foreign && made.cause().is_some() { value } else { made }
            }
            (Family::Integer { bits, is_signed }, _) => {
                self.make_integer(value, Integer::new(0, bits, is_signed))?
            }
            (Family::Text, Value::Integer(_)) => {
                Self::concatenate("".into(), value).unwrap_or(self.unknown())
            }
            (Family::Class, Value::Host(_) | Value::Address(_)) => {
                H::convert(self, value, ty).unwrap_or(value)
            }
            (Family::Class, _) => self.construct(ty, &[value.into()], false)?,
            (Family::Foreign, _) => H::convert(self, value, ty).map_or_else(|| self.copy(value), Ok)?,
            _ => value,
        })
    }

    /// That of the type of a field or a list's item, if it is declared as an integer.
    pub(super) fn declared_zero(&self, place: Place) -> Option<Integer> {
        match place {
            Place::Field(object, name) => {
                self.compiled.field::<H>(self.library, self.heap.class_of(object), name)?.ty.zero()
            }
            Place::Element(list, _) => match &self.heap.list(list).element {
                Element::Of(ty) => ty.zero(),
                Element::Any | Element::Unsettled => None,
            },
            Place::Local(_) | Place::Among(_) => None,
        }
    }

    /// Converts to the type of `model`.
    pub(super) fn make_integer(&mut self, value: Val<H>, model: Integer) -> Run<Val<H>> {
        Ok(match value {
            Value::Enumerator(name, integer) if model.bits() > 1 => {
                Value::Enumerator(name, model.with(integer.value))
            }
            Value::Integer(integer) => Value::Integer(model.taking(integer)),
            Value::List(braces) if !self.heap.list(braces).is_typed() => {
                match self.heap.list(braces).items[..] {
                    [] => Value::Integer(model.with(0)),
                    [only] => self.make_integer(only, model)?,
                    _ => self.unknown(),
                }
            }
            // The host may put off the question until something depends on the answer.
            Value::Host(_) => {
                let ty = Type::plain(
                    Family::Integer { bits: model.bits, is_signed: model.is_signed },
                    if model.bits() == 1 { name!("bool") } else { name!("long") },
                );
                let converted = H::convert(self, value, &ty).unwrap_or(value);
                converted.number().map_or(converted, |number| Value::Integer(model.with(number)))
            }
            _ if model.bits() == 1 => self.truth(value)?.map_or_else(Value::Unknown, Value::from),
            Value::Optional(Some(cell)) => self.load(Place::Element(cell, 0))?.value,
            _ => value,
        })
    }

    pub(super) fn make_optional(&mut self, value: Val<H>, held: Option<&Ty<H>>) -> Run<Val<H>> {
        let value = match value {
            Value::Optional(None) => return Ok(value),
            Value::List(list) if self.heap.list(list).items.is_empty() => return Ok(Value::Optional(None)),
            Value::Optional(Some(cell)) => self.load(Place::Element(cell, 0))?.value,
            _ => value,
        };
        let value = held.map_or(Ok(value), |ty| self.convert(value, ty))?;
        Ok(Value::Optional(Some(self.heap.boxed(value))))
    }

    #[inline]
    pub(super) fn copy(&mut self, value: Val<H>) -> Run<Val<H>> {
        Ok(match value {
            Value::Object(id) => Value::Object(self.copy_cell(id)?),
            Value::List(id) => Value::List(self.copy_cell(id)?),
            _ => value,
        })
    }

    fn copy_cell(&mut self, id: CellId) -> Run<CellId> {
        let mut cell = self.heap.cell(id).clone();
        let copy = |run: &mut Self, inner: &mut Val<H>| -> Run<()> {
            run.step()?;
            *inner = with_stack(|| run.copy(*inner))?;
            Ok(())
        };
        match &mut cell {
            Cell::List(list) => list.items.iter_mut().try_for_each(|item| copy(self, item))?,
            Cell::Object(object) => {
                self.note_copy(id);
                let (library, class) = (self.library, object.class);
                let is_own = |name| library.field(class, name).is_some_and(|it| !it.1.ty.is_reference);
                let holds_a_cell = |value: &Val<H>| matches!(value, Value::Object(_) | Value::List(_));
                object
                    .fields
                    .iter_mut()
                    .filter(|it| holds_a_cell(it.1) && is_own(it.0))
                    .try_for_each(|it| copy(self, it.1))?;
            }
            Cell::Closure(_) | Cell::Among(..) => {}
        }
        Ok(self.heap.add(cell))
    }

    /// What a variable starts as. With `defers`, a constructor waits until the object is used.
    pub(super) fn initial(&mut self, variable: &Variable<H::Item>, defers: bool) -> Run<Arg<H>> {
        let arguments = match &variable.initializer {
            Initializer::Braces(items) => return self.braced(variable, items).map(Operand::from),
            Initializer::Value(node) => {
                return self.operand(node).and_then(|given| self.pass(given, &variable.ty));
            }
            Initializer::Arguments(arguments) => &arguments[..],
            Initializer::None => &[],
        };
        self.with_operands(arguments, |run, arguments| {
            run.come_to(variable.span);
            run.initialize(&variable.ty, arguments, defers)
        })
    }

    pub(super) fn initialize(&mut self, ty: &Ty<H>, arguments: &[Arg<H>], defers: bool) -> Run<Arg<H>> {
        match *arguments {
            [only] if ty.is_reference => self.pass(only, ty),
            [] if ty.is_reference => Ok(self.unknown().into()),
            _ => self.construct(ty, arguments, defers).map(Operand::from),
        }
    }

    /// `T(arguments)`.
    pub(crate) fn construct(&mut self, ty: &Ty<H>, arguments: &[Arg<H>], defers: bool) -> Run<Val<H>> {
        Ok(match (ty.family, arguments) {
            (Family::Class, _) => self.construct_object(ty.path.name, arguments, defers)?,
            (Family::View | Family::Sequence | Family::Map, _) => self.construct_list(ty, arguments)?,
            (Family::Foreign, _) => match (H::function(self, &ty.path, arguments)?, arguments) {
                (Some(made), _) => made,
                (None, [only])
                    if matches!(
                        only.value,
                        Value::Host(_)
                            | Value::Enumerator(..)
                            | Value::Symbol(_)
                            | Value::Integer(_)
                            | Value::Function(_)
                    ) =>
                {
                    self.convert(only.value, ty)?
                }
                (None, _) => self.call_unknown(arguments, None)?,
            },
            (_, [only]) => self.convert(only.value, ty)?,
            (Family::Integer { bits, is_signed }, []) => Value::Integer(Integer::new(0, bits, is_signed)),
            (Family::Text, [Operand { value: Value::Text(text), .. }, length]) => length
                .value
                .number()
                .and_then(|length| text.get(..length as usize))
                .map_or(self.unknown(), Value::from),
            (Family::Text, []) => "".into(),
            (Family::Optional, []) => Value::Optional(None),
            (Family::Pointer, []) => Value::Null,
            (Family::Any, []) if self.library.is_enumeration(ty.path.name) => Value::int(0),
            _ => self.unknown(),
        })
    }

    /// `T{items}`.
    pub(super) fn construct_from_braces(&mut self, ty: &Ty<H>, items: &[Arg<H>]) -> Run<Val<H>> {
        let is_list =
            |item: &Arg<H>| matches!(item.value, Value::List(list) if self.heap.list(list).is_typed());
        let are_items = match ty.family {
            Family::View | Family::Sequence => ty.is_array || !matches!(items, [only] if is_list(only)),
            Family::Any => ty.name() == "auto" && items.len() > 1,
            _ => false,
        };
        match are_items {
            true => self.list_of(ty, items.iter().map(|item| item.value).collect()).map(Value::List),
            false => self.construct(ty, items, false),
        }
    }
}
