//! Signatures: LLVM IR parameter lists.

use std::fmt;
use std::ops::Range;

use super::{Flags, ValueType};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum IrType {
    /// A scalar or a vector.
    Value(ValueType),
    Pointer {
        address_space: u32,
    },
    Array(u64, Box<IrType>),
    Struct {
        fields: Vec<IrType>,
        packed: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Argument {
    pub ty: IrType,
    /// Only those that IR spells as attributes.
    pub attributes: Flags,
    /// The type in `byval(…)`, `sret(…)` and their kin.
    pub pointee: Option<IrType>,
    pub align: Option<u32>,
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
    /// `opaque_types` are the backend's own types, such as `x86mmx`, which may be named too.
    pub fn parse(_text: &str, _opaque_types: &[ValueType]) -> Result<Self, SignatureError> {
        todo!()
    }
}

/// Uses value-type names (`f64`, `v4f32`), as rules do. `parse` reads it back.
impl fmt::Display for Signature {
    fn fmt(&self, _f: &mut fmt::Formatter<'_>) -> fmt::Result {
        todo!()
    }
}

impl fmt::Display for Argument {
    fn fmt(&self, _f: &mut fmt::Formatter<'_>) -> fmt::Result {
        todo!()
    }
}
