//! The names of LLVM's API that have a meaning here.

mod methods;

pub use methods::{FlagsMethod, LayoutMethod, ListMethod, LocationMethod, Method, StateMethod};

use super::value::Width;
use crate::cpp::syntax::Type;
use crate::types::LocInfo;

/// What a declared type does to the value that it is given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Class {
    Integer(Width),
    Align,
    /// It owns its elements.
    Vector,
    ArrayRef,
    /// Also an array that is a parameter.
    Pointer,
    Flags,
    /// `auto`, or a type whose values need no conversion.
    #[default]
    Other,
}

impl Class {
    pub fn of(ty: Type) -> Self {
        if ty.is_pointer || ty.is_array {
            return Self::Pointer;
        }
        match Self::named(&ty.name) {
            Some(Self::Integer(width)) if ty.is_unsigned => Self::Integer(Width::unsigned(width.bits)),
            class => class.unwrap_or_default(),
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "bool" => Self::Integer(Width::BOOL),
            "char" | "int8_t" => Self::Integer(Width::signed(8)),
            "uint8_t" => Self::Integer(Width::unsigned(8)),
            "short" | "int16_t" => Self::Integer(Width::signed(16)),
            "uint16_t" | "MCPhysReg" => Self::Integer(Width::unsigned(16)),
            "int" | "signed" | "int32_t" => Self::Integer(Width::INT),
            "unsigned" | "uint32_t" | "Register" | "MCRegister" => Self::Integer(Width::UNSIGNED),
            "long" | "int64_t" | "ptrdiff_t" => Self::Integer(Width::LONG),
            "size_t" | "uint64_t" | "TypeSize" | "MaybeAlign" => Self::Integer(Width::SIZE),
            "Align" => Self::Align,
            "SmallVector" | "SmallVectorImpl" | "vector" | "array" => Self::Vector,
            "ArrayRef" | "MutableArrayRef" | "makeArrayRef" => Self::ArrayRef,
            "ArgFlagsTy" => Self::Flags,
            "MVT" | "EVT" | "CCValAssign" => Self::Other,
            _ => return None,
        })
    }
}

/// A free function or a static method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Min,
    Max,
    AlignTo,
    AlignDown,
    DivideCeil,
    IsAligned,
    IsPowerOfTwo,
    PowerOfTwoCeil,
    CommonAlignment,
    Contains,
    Find,
    Reverse,
    InRegister {
        is_custom: bool,
    },
    InMemory {
        is_custom: bool,
    },
    Pending,
    IntegerType,
    VectorType,
    /// The function form of a list's method.
    OfList(ListMethod),
}

impl Builtin {
    pub fn named(scope: Option<&str>, name: &str) -> Option<Self> {
        Some(match (scope.filter(|scope| !matches!(*scope, "std" | "llvm")), name) {
            (None, "min") => Self::Min,
            (None, "max") => Self::Max,
            (None, "alignTo") => Self::AlignTo,
            (None, "alignDown") => Self::AlignDown,
            (None, "divideCeil") => Self::DivideCeil,
            (None, "isAligned") => Self::IsAligned,
            (None, "isPowerOf2_32" | "isPowerOf2_64") => Self::IsPowerOfTwo,
            (None, "PowerOf2Ceil") => Self::PowerOfTwoCeil,
            (None, "commonAlignment") => Self::CommonAlignment,
            (None, "is_contained") => Self::Contains,
            (None, "find") => Self::Find,
            (None, "reverse") => Self::Reverse,
            (None, "size" | "array_lengthof") => Self::OfList(ListMethod::Size),
            (None, "begin") => Self::OfList(ListMethod::Begin),
            (None, "end") => Self::OfList(ListMethod::End),
            (Some("CCValAssign"), "getReg" | "getCustomReg") => {
                Self::InRegister { is_custom: name != "getReg" }
            }
            (Some("CCValAssign"), "getMem" | "getCustomMem") => {
                Self::InMemory { is_custom: name != "getMem" }
            }
            (Some("CCValAssign"), "getPending") => Self::Pending,
            (Some("MVT"), "getIntegerVT") => Self::IntegerType,
            (Some("MVT"), "getVectorVT") => Self::VectorType,
            _ => return None,
        })
    }
}

pub fn is_abort(name: &str) -> bool {
    matches!(
        name,
        "llvm_unreachable"
            | "report_fatal_error"
            | "reportFatalUsageError"
            | "reportFatalInternalError"
            | "abort"
    )
}

/// Macros that do nothing in a release build.
pub fn is_ignored(name: &str) -> bool {
    matches!(name, "assert" | "LLVM_DEBUG" | "DEBUG" | "LLVM_FALLTHROUGH")
}

pub fn location_info(name: &str) -> Option<LocInfo> {
    use LocInfo::*;
    let all = [Full, SExt, ZExt, AExt, SExtUpper, ZExtUpper, AExtUpper, BCvt, Trunc, VExt, FPExt, Indirect];
    all.into_iter().find(|info| format!("{info:?}") == name)
}
