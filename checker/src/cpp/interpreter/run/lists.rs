//! The methods of `ArrayRef` and `SmallVector`.

use super::{Machine, Outcome, unknown, unusable};
use crate::cpp::interpreter::api::ListMethod;
use crate::cpp::interpreter::value::{List, Origin, Store, Value};

impl Machine<'_, '_> {
    pub(super) fn list_method(&mut self, method: ListMethod, list: List, arguments: &[Value]) -> Outcome {
        use ListMethod::*;
        let length = self.length(list);
        let range = match (method, arguments) {
            // How many parts are parked is up to the value, and not to the type of this part.
            (Size, []) if list.store == Store::Pending => {
                return Ok(Value::derived(length as u64, Origin::DETAILS));
            }
            (Size, []) => return Ok(Value::unsigned(length as u64)),
            (Empty, []) => return Ok((length == 0).into()),
            (Front, []) => return self.element(list, 0),
            (Back, []) => return self.element(list, length.wrapping_sub(1)),
            (Push | Pop | Clear | Reserve, _) if list.end.is_none() => {
                return self.change(method, list, arguments);
            }
            (Begin, []) => 0..length,
            (End, []) => length..length,
            (Slice, &[start, count]) => {
                self.index(start)?..self.index(start)?.saturating_add(self.index(count)?)
            }
            (Slice | DropFront, _) => self.count(arguments)?..length,
            (DropBack, _) => 0..length.wrapping_sub(self.count(arguments)?),
            (TakeFront, _) => 0..length.min(self.count(arguments)?),
            _ => return unknown("cannot interpret the call of this list method"),
        };
        self.view(list, range).map(Value::List)
    }

    fn count(&mut self, arguments: &[Value]) -> Outcome<usize> {
        arguments.first().map_or(Ok(1), |&count| self.index(count))
    }

    fn change(&mut self, method: ListMethod, list: List, arguments: &[Value]) -> Outcome {
        match (method, arguments) {
            (ListMethod::Push, &[value]) => self.push(list.store, value)?,
            (ListMethod::Pop, []) => {
                let last = self.length(list).wrapping_sub(1);
                let value = self.item(list, last)?;
                return self.truncate(list.store, last).map(|()| value);
            }
            (ListMethod::Clear, []) => self.truncate(list.store, 0)?,
            (ListMethod::Reserve, _) => {}
            _ => return unknown("cannot interpret the call of this list method"),
        }
        Ok(Value::Nothing)
    }

    fn push(&mut self, store: Store, value: Value) -> Outcome<()> {
        match (store, value) {
            (Store::Vector(vector), _) => self.vectors[vector].push(value),
            (Store::Pending, Value::Location(location)) => self.state.pending.push(location),
            (Store::PendingFlags, Value::Flags(flags)) => self.state.pending_flags.push(flags),
            _ => return unusable(value),
        }
        Ok(())
    }

    fn truncate(&mut self, store: Store, length: usize) -> Outcome<()> {
        match store {
            Store::Vector(vector) => self.vectors[vector].truncate(length),
            Store::Pending => self.state.pending.truncate(length),
            Store::PendingFlags => self.state.pending_flags.truncate(length),
            Store::Table(_) => return unknown("cannot interpret the write to a static array"),
        }
        Ok(())
    }
}
