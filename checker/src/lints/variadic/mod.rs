//! Calls with unnamed arguments.

mod calls;
pub mod vararg_mismatch;
pub mod vararg_order;
pub mod vararg_promotion;
pub mod vararg_registers;
pub mod vararg_slot;

use crate::types::{FloatFormat, ValueType};

/// What C's default promotions make of small integers, and of `float`.
const PROMOTED_TYPES: [ValueType; 2] = [ValueType::integer(32), ValueType::float(FloatFormat::Double)];

pub(super) fn is_promoted_type(ty: ValueType) -> bool {
    PROMOTED_TYPES.contains(&ty)
}
