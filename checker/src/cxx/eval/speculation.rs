//! Branches on unknown values. Both arms run, and whatever one of them changes becomes unknown.

use super::statement::{Arm, Flow};
use super::{CellId, Evaluator, Halt, Host, Place, Run, Val, Value};
use crate::span::Span;

/// The code that is running may not run in truth.
#[derive(Clone, Copy, Debug)]
pub(super) struct Speculation {
    cause: Span,
    /// The sizes of the stack and the cells when the speculation began. What is newer exists only if the
    /// code does run, so it can be written outright.
    floors: (u32, u32),
}

impl<H: Host> Evaluator<'_, H> {
    /// A host calls this before it changes something of its own, which cannot become unknown.
    pub(crate) fn be_certain(&self) -> Run<()> {
        self.speculation.map_or(Ok(()), |speculation| Err(Halt::NeedsValue(speculation.cause)))
    }

    /// Why a change to this cell may not happen in truth.
    pub(crate) fn uncertainty_of(&self, cell: CellId) -> Option<Span> {
        let (speculation, index) = (self.speculation?, cell.0);
        (index < speculation.floors.1 || self.late_cells.iter().any(|late| late.contains(&index)))
            .then_some(speculation.cause)
    }

    /// Writes a variable, or makes it unknown if the write may not happen.
    #[inline]
    pub(crate) fn store(&mut self, place: Place, value: Val<H>) {
        let cause = match place {
            Place::Local(index) => self.speculation.filter(|it| index < it.floors.0).map(|it| it.cause),
            Place::Field(cell, _) | Place::Element(cell, _) => self.uncertainty_of(cell),
            Place::Among(among) => return self.forget_each(among),
        };
        let old = cause.and_then(|_| self.heap.get(place));
        self.heap.set(place, cause.filter(|_| old != Some(value)).map_or(value, Value::Unknown));
    }

    /// Their slots go to later variables, which are newer than any speculation.
    #[inline]
    pub(super) fn end_variables(&mut self, first: u32) {
        self.heap.pop_to(first);
        if let Some(speculation) = &mut self.speculation {
            speculation.floors.0 = speculation.floors.0.min(first);
        }
    }

    /// For what is evaluated late, and in truth happened before any speculation.
    pub(super) fn for_certain<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, first) = (self.speculation.take(), self.heap.sizes().1);
        let result = body(self);
        let made = first..self.heap.sizes().1;
        self.late_cells.extend((outer.is_some() && !made.is_empty()).then_some(made));
        self.speculation = outer;
        result
    }

    /// Gives `None` if the code aborts: a program that goes on has not run it.
    #[cold]
    #[inline(never)]
    pub(super) fn speculate<T>(
        &mut self,
        cause: Span,
        body: impl FnOnce(&mut Self) -> Run<T>,
    ) -> Run<Option<T>> {
        let outer = self.speculation.replace(Speculation { cause, floors: self.heap.sizes() });
        let result = body(self);
        self.end_speculation(outer);
        match result {
            Err(Halt::Abort { .. }) => Ok(None),
            result => result.map(Some),
        }
    }

    /// Goes back to an earlier speculation, but for what a possible return has left.
    pub(super) fn end_speculation(&mut self, outer: Option<Speculation>) {
        self.speculation = outer;
        if let Some(cause) = self.frame.may_have_returned {
            self.add_speculation(cause, (self.frame.first_slot, self.frame.first_cell));
        }
    }

    fn add_speculation(&mut self, cause: Span, floors: (u32, u32)) {
        let old = self.speculation.map_or(floors, |speculation| speculation.floors);
        self.speculation = Some(Speculation { cause, floors: (floors.0.max(old.0), floors.1.max(old.1)) });
    }

    /// How to go on after arms of which an unknown one was taken. Those that abort are left out.
    pub(super) fn join(&mut self, cause: Span, arms: &[Arm<H::Item>]) -> Flow {
        match arms {
            [] => return Flow::Next,
            [first, rest @ ..] if rest.iter().all(|arm| arm == first) => {
                self.returned = first.1.unwrap_or(Value::Void).into();
                return first.0;
            }
            _ if arms.iter().all(|arm| arm.0 == Flow::Return) => {
                self.returned = Value::Unknown(cause).into();
                return Flow::Return;
            }
            _ => {}
        }
        if arms.iter().any(|arm| arm.0 == Flow::Return) {
            self.frame.may_have_returned = Some(cause);
            self.add_speculation(cause, (self.frame.first_slot, self.frame.first_cell));
        }
        if arms.iter().any(|arm| matches!(arm.0, Flow::Break | Flow::Continue)) {
            self.add_speculation(cause, self.heap.sizes());
        }
        Flow::Next
    }

    /// Code that cannot be run has been handed a value.
    pub(super) fn spoil(&mut self, value: Val<H>, cause: Span) -> Run<()> {
        match value {
            _ if self.is_asserting => return Ok(()),
            Value::List(id) => self.heap.spoil_list(id, cause),
            Value::Pointer(Place::Element(id, _)) if self.heap.list(id).is_const => {}
            Value::Pointer(place) => self.heap.set(place, Value::Unknown(cause)),
            _ => {}
        }
        H::escapes(self, value, cause)
    }
}
