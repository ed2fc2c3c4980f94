//! The methods of LLVM's small classes, and of what lies beyond the state.

use super::state::register_value;
use super::transcript::Ask;
use super::{Machine, Outcome, unknown, unusable};
use crate::cpp::interpreter::api::{FlagsMethod, LayoutMethod, LocationMethod, Method, StateMethod};
use crate::cpp::interpreter::code::Member;
use crate::cpp::interpreter::condition::BIG_ENDIAN;
use crate::cpp::interpreter::value::{Integer, Origin, Question, Value, Width};
use crate::state::{Location, Storage};
use crate::types::{ArgFlags, Flags};

impl Machine<'_, '_> {
    pub(super) fn member(&mut self, member: &Member) -> Outcome {
        let reference = self.evaluate(&member.object)?;
        // `->` is not told from `.`, so a pointer is followed unless the method is a list's.
        let reference = match (self.load(reference)?, member.method) {
            (Value::Pointer(place), _) => Value::Reference(place),
            (Value::List(list), method) if !matches!(method, Some(Method::List(_))) => {
                self.element(list, 0)?
            }
            _ => reference,
        };
        self.with_values(&member.arguments, |machine, arguments| machine.method(member, reference, arguments))
    }

    fn method(&mut self, member: &Member, reference: Value, arguments: &[Value]) -> Outcome {
        let object = self.load(reference)?;
        let Some(method) = member.method else { return beyond(member, object, arguments) };
        Ok(match (method, object, arguments) {
            (Method::State(method), Value::State, _) => self.state_method(method, arguments)?,
            (Method::State(StateMethod::IsVariadic), Value::Flags(flags), []) => {
                self.has_flag(flags, Flags::UNNAMED).into()
            }
            (Method::Flags(method), Value::Flags(flags), _) => {
                self.flags_method(method, reference, flags, arguments)?
            }
            (Method::Location(method), Value::Location(location), _) => {
                self.location_method(method, reference, location, arguments)?
            }
            (Method::List(method), Value::List(list) | Value::Block(list), _) => {
                self.list_method(method, list, arguments)?
            }
            (Method::Layout(method), Value::DataLayout, _) => self.layout_method(method, arguments)?,
            (Method::TypeTest(test), Value::Type(ty), []) => test(ty).into(),
            (Method::TypeSize(size), Value::Type(ty), []) => Value::unsigned(size(ty)),
            (Method::TypePart(part), Value::Type(ty), []) => Value::Type(part(ty)),
            (Method::TypeHasVectorBits(bits), Value::Type(ty), []) => {
                (ty.is_vector() && !ty.is_scalable() && ty.bits() == bits).into()
            }
            (Method::Number, Value::Integer(_) | Value::Symbol(..), []) => object,
            (Method::NumberOrOne, Value::Integer(it), []) => {
                Value::Integer(Integer { value: it.value.max(1), ..it })
            }
            (Method::IsValid, Value::Integer(it), []) => Value::Integer(it.to(Width::BOOL)),
            (Method::RegistersOverlap, Value::Opaque(_), &[a, b]) => {
                self.state.target.alias(self.register(a)?, self.register(b)?).into()
            }
            (Method::DataLayout, Value::Opaque(_), []) => Value::DataLayout,
            (Method::List(_), Value::Opaque(_), _) => return unusable(object),
            _ => beyond(member, object, arguments)?,
        })
    }

    fn flags_method(
        &mut self,
        method: FlagsMethod,
        reference: Value,
        mut flags: ArgFlags,
        arguments: &[Value],
    ) -> Outcome {
        let detail = |value: u64| Ok(Value::derived(value, Origin::DETAILS));
        match method {
            FlagsMethod::Test(flag) => Ok(self.has_flag(flags, flag).into()),
            FlagsMethod::Set(flag) => {
                flags.set.set(flag, arguments.first().map_or(Ok(true), |&value| self.truth(value))?);
                self.store(reference, Value::Flags(flags)).map(|()| Value::Nothing)
            }
            FlagsMethod::OriginalAlign => detail(flags.original_align.into()),
            FlagsMethod::MemoryAlign if self.has_flag(flags, Flags::BY_VAL | Flags::BY_REF) => {
                detail(flags.byval_align.into())
            }
            // Unlike the original alignment, it is the same for every part of a value.
            FlagsMethod::MemoryAlign if flags.original_align == 1 => {
                detail(self.state.data_layout.align_of(self.part.original_type))
            }
            FlagsMethod::MemoryAlign => detail(flags.original_align.into()),
            FlagsMethod::ByValSize => detail(flags.byval_size),
            FlagsMethod::AddressSpace => detail(flags.address_space.into()),
        }
    }

    fn location_method(
        &mut self,
        method: LocationMethod,
        reference: Value,
        location: Location,
        arguments: &[Value],
    ) -> Outcome {
        use LocationMethod::*;
        let storage = match (method, location.storage, arguments) {
            (ToRegister, _, &[register]) => Storage::Register(self.register(register)?),
            (ToMemory, _, &[offset]) => self.memory(offset)?,
            _ => return location_field(method, location),
        };
        self.store(reference, Value::Location(Location { storage, ..location })).map(|()| Value::Nothing)
    }

    pub(super) fn memory(&self, offset: Value) -> Outcome<Storage> {
        let offset = u64::try_from(self.integer(offset)?.value);
        offset.map(Storage::Stack).or_else(|_| unknown("cannot interpret the negative stack offset"))
    }

    fn layout_method(&mut self, method: LayoutMethod, arguments: &[Value]) -> Outcome {
        use LayoutMethod::*;
        let layout = self.state.data_layout;
        let pointer_bits = |space: i64| u64::from(layout.pointer_bits(space as u32));
        Ok(match (method, arguments) {
            (IsBigEndian(answer), []) => (self.ask_call(Ask::Query(BIG_ENDIAN.into())) == answer).into(),
            (PointerSize | PointerBits, _) => {
                let bits = pointer_bits(arguments.first().map_or(Ok(0), |&space| self.decisive(space))?);
                Value::unsigned(if method == PointerSize { bits.div_ceil(8) } else { bits })
            }
            // Two words is what nearly every ABI has, for a layout that does not say.
            (StackAlign, []) => {
                Value::unsigned(layout.stack_align().unwrap_or((pointer_bits(0) / 4).next_power_of_two()))
            }
            (SizeOf, &[Value::IrType(ty)]) => Value::derived(layout.size_of(ty), Origin::DETAILS),
            (AlignOf, &[Value::IrType(ty)]) => Value::derived(layout.align_of(ty), Origin::DETAILS),
            _ => return unusable(arguments.first().copied().unwrap_or(Value::Nothing)),
        })
    }
}

fn location_field(method: LocationMethod, location: Location) -> Outcome {
    use LocationMethod::*;
    Ok(match (method, location.storage) {
        (Number, _) => Value::derived(location.part.into(), Origin::HISTORY),
        (ValueType, _) => Value::Type(location.value_type),
        (LocationType, _) => Value::Type(location.location_type),
        (Info, _) => Value::Info(location.info),
        (Register, Storage::Register(register)) => register_value(Some(register)),
        (Offset, Storage::Stack(offset)) => Value::derived(offset, Origin::HISTORY),
        (ExtraInfo, Storage::Pending { extra_info }) => Value::derived(extra_info.into(), Origin::DETAILS),
        (IsRegister, storage) => matches!(storage, Storage::Register(_)).into(),
        (IsMemory, storage) => matches!(storage, Storage::Stack(_)).into(),
        (IsPending, storage) => matches!(storage, Storage::Pending { .. }).into(),
        (IsCustom, _) => location.is_custom.into(),
        _ => return unknown("the code asks a location for what it does not hold"),
    })
}

/// A member that is not modelled is opaque, as long as it cannot be changing the state.
fn beyond(member: &Member, object: Value, arguments: &[Value]) -> Outcome {
    let is_exposed = |argument: &Value| matches!(argument, Value::State | Value::List(_) | Value::Pointer(_));
    let is_about_part = match object {
        _ if !member.is_getter && arguments.iter().any(is_exposed) => None,
        Value::Opaque(outer) => Some(outer.is_about_part),
        Value::State if member.is_getter => Some(false),
        Value::IrType(_) => Some(true),
        _ => None,
    };
    match is_about_part {
        Some(outer) => Ok(Value::Opaque(Question {
            is_about_part: outer || member.question.is_about_part,
            ..member.question
        })),
        None => unknown(format!("cannot interpret the call of `{}`", member.question.query)),
    }
}
