//! Registers, their classes and their save lists.

use super::UnitSet;
use crate::span::{Name, Span, Spanned};
use crate::types::ValueType;

/// One less than the register's number in the generated enum, where 0 is `NoRegister`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RegisterId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    pub name: Name,
    /// The name in its `def`; for an inferred register, its first use.
    pub span: Span,
    pub assembly_name: String,
    pub dwarf_numbers: Vec<i64>,
    /// Transitive.
    pub sub_registers: Vec<RegisterId>,
    /// The bit at which each direct sub-register starts, if the indices tell them apart.
    pub sub_register_offsets: Vec<(RegisterId, u32)>,
    /// Two registers alias exactly when they share a unit.
    pub units: UnitSet,
    /// The spill size of its narrowest class, else what its sub-register indices or uses show.
    pub bits: Option<u32>,
    /// Indices into the target's classes.
    pub classes: Vec<usize>,
    pub is_tuple: bool,
    pub is_constant: bool,
    /// Never defined: a snippet names it, and its width and overlap come from that use.
    pub is_inferred: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RegisterClass {
    pub name: Name,
    pub span: Span,
    pub members: Vec<RegisterId>,
    /// Under every hardware mode together.
    pub types: Vec<ValueType>,
    /// The spill size under each hardware mode, the default one first.
    pub sizes: Vec<u32>,
    pub is_allocatable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SaveList {
    pub name: Name,
    pub span: Span,
    pub registers: Vec<Spanned<RegisterId>>,
    /// The mask: every register that a call preserves whole. Sorted.
    pub preserved: Vec<RegisterId>,
}
