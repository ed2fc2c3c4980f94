//! The methods of `CCState`.

use super::transcript::Ask;
use super::{Machine, Outcome, unknown};
use crate::cpp::interpreter::api::StateMethod;
use crate::cpp::interpreter::value::{Integer, List, Origin, Store, Value, Width};
use crate::state::Storage;
use crate::target::RegisterId;

impl Machine<'_, '_> {
    pub(super) fn state_method(&mut self, method: StateMethod, arguments: &[Value]) -> Outcome {
        use StateMethod::*;
        self.transcript.is_incomplete |= matches!(method, IsShadowAllocated | Pending | PendingFlags);
        Ok(match (method, arguments) {
            (AllocateReg, &[registers]) => register_value(self.allocate(registers, None)?),
            (AllocateReg, &[registers, shadows]) => register_value(self.allocate(registers, Some(shadows))?),
            (AllocateRegBlock, &[registers, count]) => {
                Value::Block(self.allocate_block(self.list(registers)?, count)?)
            }
            (AllocateStack, &[size, align, ref shadows @ ..]) => self.allocate_stack(size, align, shadows)?,
            (DeallocateReg, &[register]) => {
                let register = self.register(register)?;
                self.state.unmark(register);
                Value::Nothing
            }
            (IsAllocated, &[register]) => self.is_allocated(register)?.into(),
            (IsShadowAllocated, &[register]) => self.is_shadow_allocated(register)?.into(),
            (FirstUnallocated, &[registers]) => {
                Value::integer(self.first_free(self.list(registers)?)? as i64, Width::UNSIGNED)
            }
            (AddLocation, &[Value::Location(location)]) => {
                self.state.locations.push(location);
                Value::Nothing
            }
            (Pending, []) => Value::List(Store::Pending.into()),
            (PendingFlags, []) => Value::List(Store::PendingFlags.into()),
            (StackSize, []) => Value::derived(self.state.stack_size, Origin::HISTORY),
            (CallingConv, []) => Value::CurrentConv,
            (IsVariadic, []) => self.ask_call(Ask::Variadic).into(),
            (EnsureMaxAlignment, _) => Value::Nothing,
            _ => return unknown("cannot interpret the arguments of this CCState method"),
        })
    }

    fn is_allocated(&mut self, register: Value) -> Outcome<bool> {
        let register = self.register(register)?;
        Ok(self.state.is_allocated(register))
    }

    fn is_shadow_allocated(&mut self, register: Value) -> Outcome<bool> {
        let register = self.register(register)?;
        self.spend(self.state.locations.len() / 8)?;
        self.state.reads.history = true;
        let target = self.state.target;
        let overlaps = |storage| matches!(storage, Storage::Register(it) if target.alias(it, register));
        Ok(self.state.is_allocated(register) && !self.state.locations.iter().any(|it| overlaps(it.storage)))
    }

    /// The length of the list if none is free.
    fn first_free(&mut self, registers: List) -> Outcome<usize> {
        let length = self.length(registers);
        self.spend(length / 8)?;
        for index in 0..length {
            if !self.is_allocated(self.item(registers, index)?)? {
                return Ok(index);
            }
        }
        Ok(length)
    }

    /// Takes one register and one shadow, or a list of each.
    fn allocate(&mut self, registers: Value, shadows: Option<Value>) -> Outcome<Option<RegisterId>> {
        let (register, shadow) = match registers {
            Value::List(list) => {
                let index = self.first_free(list)?;
                if index == self.length(list) {
                    return Ok(None);
                }
                let shadow = shadows.map(|shadows| self.item(self.list(shadows)?, index));
                (self.item(list, index)?, shadow.transpose()?)
            }
            register if self.is_allocated(register)? => return Ok(None),
            register => (register, shadows),
        };
        let taken = self.mark(register)?;
        shadow.map(|shadow| self.mark(shadow)).transpose()?;
        Ok(Some(taken))
    }

    fn mark(&mut self, register: Value) -> Outcome<RegisterId> {
        let register = self.register(register)?;
        self.state.mark(register);
        Ok(register)
    }

    /// The first run of free registers that is long enough, or an empty list.
    fn allocate_block(&mut self, registers: List, count: Value) -> Outcome<List> {
        let (count, length) = (self.index(count)?, self.length(registers));
        self.spend(length)?;
        let mut start = 0;
        for index in (0..length).filter(|_| count <= length) {
            if self.is_allocated(self.item(registers, index)?)? {
                start = index + 1;
            } else if index + 1 - start == count {
                for taken in start..=index {
                    self.mark(self.item(registers, taken)?)?;
                }
                return self.view(registers, start..index + 1);
            }
        }
        self.view(registers, 0..0)
    }

    fn allocate_stack(&mut self, size: Value, align: Value, shadows: &[Value]) -> Outcome {
        let (size, align) = (self.integer(size)?.to(Width::UNSIGNED), self.integer(align)?);
        if !(align.value as u64).is_power_of_two() {
            return unknown(format!("the code aligns a slot to {}, which is no power of two,", align.value));
        }
        for &shadow in shadows {
            let registers = if let Value::List(list) = shadow { self.items(list)? } else { vec![shadow] };
            registers.into_iter().try_for_each(|register| self.mark(register).map(drop))?;
        }
        let offset = self.state.allocate_stack(size.value as u64, align.value as u64);
        Ok(Value::Integer(Integer::new(
            offset as i64,
            Width::LONG,
            size.origin | align.origin | Origin::HISTORY,
        )))
    }
}

/// A register's number in the generated enum, where 0 is none.
pub fn register_value(register: Option<RegisterId>) -> Value {
    Value::integer(register.map_or(0, |register| i64::from(register.0) + 1), Width::UNSIGNED)
}
