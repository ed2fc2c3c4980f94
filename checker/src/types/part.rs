//! What a convention is called with.

use super::{ArgFlags, ValueType};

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
