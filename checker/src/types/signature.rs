//! Signatures: LLVM IR parameter lists.

use std::fmt;
use std::ops::Range;

use super::{Flags, IrType, Scalar, ValueType};
use crate::span::Name;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Argument {
    pub ty: IrType,
    /// Only those that IR spells as attributes.
    pub attributes: Flags,
    /// The type in `byval(…)`, `sret(…)` and their kin.
    pub pointee: Option<IrType>,
    pub align: Option<u32>,
}

pub(super) const ATTRIBUTES: [(&str, Flags); 15] = [
    ("zeroext", Flags::ZEXT),
    ("signext", Flags::SEXT),
    ("noext", Flags::NO_EXT),
    ("inreg", Flags::IN_REG),
    ("sret", Flags::SRET),
    ("byval", Flags::BY_VAL),
    ("byref", Flags::BY_REF),
    ("nest", Flags::NEST),
    ("returned", Flags::RETURNED),
    ("inalloca", Flags::IN_ALLOCA),
    ("preallocated", Flags::PREALLOCATED),
    ("swiftself", Flags::SWIFT_SELF),
    ("swiftasync", Flags::SWIFT_ASYNC),
    ("swifterror", Flags::SWIFT_ERROR),
    ("cfguardtarget", Flags::CF_GUARD_TARGET),
];

/// The attributes that are followed by a type.
pub(super) const WITH_POINTEE: Flags =
    Flags::SRET.union(Flags::BY_VAL).union(Flags::BY_REF).union(Flags::IN_ALLOCA).union(Flags::PREALLOCATED);

impl Argument {
    /// As an .ll file spells it.
    pub fn to_ir(&self) -> String {
        self.spell(IrType::to_ir)
    }

    /// The named type whose size it is copied with, if nothing has defined that.
    pub fn undefined_type(&self) -> Option<Name> {
        let Some(IrType::Value(ValueType { element: Scalar::Opaque(ty), .. })) = self.pointee else {
            return None;
        };
        let is_copied = self.attributes.intersects(WITH_POINTEE - Flags::SRET);
        Some(ty.name()).filter(|name| is_copied && name.starts_with('%'))
    }

    fn spell(&self, spell_type: fn(&IrType) -> String) -> String {
        let attributes = ATTRIBUTES.iter().filter(|(_, flag)| self.attributes.contains(*flag));
        let attributes = attributes.map(|&(name, flag)| match &self.pointee {
            Some(pointee) if WITH_POINTEE.contains(flag) => format!("{name}({})", spell_type(pointee)),
            _ => name.to_owned(),
        });
        let align = self.align.map(|align| match self.attributes.contains(Flags::ALIGN_STACK) {
            true => format!("alignstack({align})"),
            false => format!("align {align}"),
        });
        itertools::join(std::iter::once(spell_type(&self.ty)).chain(attributes).chain(align), " ")
    }
}

impl From<IrType> for Argument {
    fn from(ty: IrType) -> Self {
        Self { ty, attributes: Flags::empty(), pointee: None, align: None }
    }
}

impl From<ValueType> for Argument {
    fn from(ty: ValueType) -> Self {
        IrType::Value(ty).into()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    pub arguments: Vec<Argument>,
    /// How many arguments stand before the `...`, if there is one.
    pub named: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SignatureError {
    pub message: String,
    /// The token at fault.
    pub range: Range<usize>,
}

impl Signature {
    /// Whether the argument at `index` follows the `...`.
    pub fn is_unnamed(&self, index: usize) -> bool {
        self.named.is_some_and(|named| index >= named)
    }
}

/// Uses value-type names (`f64`, `v4f32`), as rules do. `parse` reads it back.
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut items: Vec<String> = self.arguments.iter().map(Argument::to_string).collect();
        if let Some(named) = self.named {
            items.insert(named.min(items.len()), "...".into());
        }
        f.write_str(&items.join(", "))
    }
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spell(IrType::to_string))
    }
}
