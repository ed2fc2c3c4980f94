//! Values that get no place, or not the one that was meant.

pub(super) mod delegation_fallthrough;
pub(super) mod expectation;
mod gaps;
pub(super) mod no_location;
mod recasts;
pub(super) mod return_overflow;
pub(super) mod stack_before_registers;
