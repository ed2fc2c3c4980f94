//! Values that get no place, or not the one that was meant.

pub mod delegation_fallthrough;
pub mod expectation;
mod gaps;
pub mod no_location;
mod recasts;
pub mod return_overflow;
pub mod stack_before_registers;
