//! From arguments to the parts that a convention sees.

use super::{ArgFlags, Argument, DataLayout, ValueType};

/// How a value was changed to fit its location: `CCValAssign::LocInfo`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LocInfo {
    Full,
    SExt,
    ZExt,
    AExt,
    SExtUpper,
    ZExtUpper,
    AExtUpper,
    BCvt,
    Trunc,
    VExt,
    FPExt,
    Indirect,
}

/// The values that are private to one invocation of a convention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    /// `ValNo`, which counts parts and not arguments.
    pub number: u32,
    pub value_type: ValueType,
    pub location_type: ValueType,
    pub info: LocInfo,
    pub flags: ArgFlags,
    /// The leaf value that this was cut from: `ArgVT`.
    pub original_type: ValueType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Arguments,
    Results,
}

/// What becomes of a value: it travels as `count` parts of type `part`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeAction {
    pub part: ValueType,
    pub count: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Legalizer {
    /// Sorted.
    pub legal: Vec<ValueType>,
    pub data_layout: DataLayout,
    pub consecutive_arrays: bool,
    /// Types whose parts get the consecutive-register flags even outside an array.
    pub consecutive_types: Vec<ValueType>,
    /// `softPromoteHalfType`: an illegal f16 travels like i16 and not like f32.
    pub half_as_integer: bool,
}

impl Legalizer {
    /// `None` if no legal type can carry the value.
    pub fn action(&self, _ty: ValueType) -> Option<TypeAction> {
        todo!()
    }

    /// The parts, numbered from 0, or why there can be none.
    pub fn parts(&self, _argument: &Argument, _direction: Direction) -> Result<Vec<Part>, String> {
        todo!()
    }
}
