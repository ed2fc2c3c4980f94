//! Calls with unnamed arguments.

mod calls;
mod own_va_arg;
pub(super) mod vararg_mismatch;
pub(super) mod vararg_order;
pub(super) mod vararg_promotion;
pub(super) mod vararg_registers;
pub(super) mod vararg_slot;

use crate::span::Name;
use crate::types::{FloatFormat, ValueType};

/// What C's default promotions make of small integers, and of `float`.
const PROMOTED_TYPES: [ValueType; 2] = [ValueType::integer(32), ValueType::float(FloatFormat::Double)];

/// LLVM's verifier rejects a variadic function with any of the others.
pub(super) fn can_be_variadic(calling_conv: Name) -> bool {
    !["Fast", "Cold", "Intel_OCL_BI", "PTX_Kernel", "PTX_Device", "SPIR_KERNEL"].contains(&&*calling_conv)
}

pub(super) fn is_promoted_type(ty: ValueType) -> bool {
    PROMOTED_TYPES.contains(&ty)
}
