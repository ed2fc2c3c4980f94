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
    /// `HWEncoding`
    pub encoding: u32,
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
    /// The default mode first, then those that it names.
    pub by_mode: Vec<ClassInMode>,
    pub is_allocatable: bool,
}

/// What a class is under one hardware mode.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ClassInMode {
    /// `None` is the default mode.
    pub mode: Option<Name>,
    /// In bits; 0 if nothing tells.
    pub spill_size: u32,
    pub types: Vec<ValueType>,
}

impl RegisterClass {
    /// Under a mode that it does not name, it is as under the default one.
    pub fn in_mode(&self, mode: Option<Name>) -> &ClassInMode {
        self.by_mode.iter().find(|it| it.mode == mode).unwrap_or(&self.by_mode[0])
    }

    /// The spill size, unless it is that of `untyped`, whose 8 means nothing.
    pub fn width_in(&self, mode: Option<Name>) -> Option<u32> {
        let is_untyped = |bits| self.types.first() == Some(&ValueType::from_record("untyped", bits));
        Some(self.in_mode(mode).spill_size).filter(|&bits| bits > 0 && !is_untyped(bits))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SaveList {
    pub name: Name,
    pub span: Span,
    pub registers: Vec<Spanned<RegisterId>>,
    /// The mask: every register that a call preserves whole. Sorted.
    pub preserved: Vec<RegisterId>,
}
