//! The names of LLVM's API that have a meaning here.

use super::value::Width;
use crate::cpp::syntax::Type;
use crate::types::{Flags, LocInfo, ValueType};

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

#[derive(Clone, Copy, Debug)]
pub enum Method {
    State(StateMethod),
    Flags(FlagsMethod),
    Location(LocationMethod),
    List(ListMethod),
    Layout(LayoutMethod),
    TypeTest(fn(ValueType) -> bool),
    TypeHasVectorBits(u64),
    TypeSize(fn(ValueType) -> u64),
    TypePart(fn(ValueType) -> ValueType),
    /// `Align::value()` and its kin, which give the number itself.
    Number,
    NumberOrOne,
    IsValid,
    RegistersOverlap,
    DataLayout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateMethod {
    AllocateReg,
    AllocateRegBlock,
    AllocateStack,
    DeallocateReg,
    IsAllocated,
    IsShadowAllocated,
    FirstUnallocated,
    AddLocation,
    Pending,
    PendingFlags,
    StackSize,
    CallingConv,
    IsVariadic,
    EnsureMaxAlignment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlagsMethod {
    Test(Flags),
    Set(Flags),
    OriginalAlign,
    MemoryAlign,
    ByValSize,
    AddressSpace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocationMethod {
    Number,
    ValueType,
    LocationType,
    Info,
    Register,
    Offset,
    ExtraInfo,
    IsRegister,
    IsMemory,
    IsPending,
    IsCustom,
    ToRegister,
    ToMemory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListMethod {
    Size,
    Empty,
    Front,
    Back,
    Begin,
    End,
    Slice,
    DropFront,
    DropBack,
    TakeFront,
    Push,
    Pop,
    Clear,
    Reserve,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayoutMethod {
    IsBigEndian(bool),
    PointerSize,
    PointerBits,
    StackAlign,
    SizeOf,
    AlignOf,
}

impl Method {
    pub fn named(name: &str) -> Option<Self> {
        let other = || match name {
            "value" | "id" | "asMCReg" | "getFixedValue" | "getFixedSize" | "getKnownMinValue"
            | "getKnownMinSize" => Some(Self::Number),
            "valueOrOne" => Some(Self::NumberOrOne),
            "isValid" | "has_value" | "hasValue" => Some(Self::IsValid),
            "regsOverlap" => Some(Self::RegistersOverlap),
            "getDataLayout" => Some(Self::DataLayout),
            _ => None,
        };
        (state_method(name).map(Self::State))
            .or_else(|| flags_method(name).map(Self::Flags))
            .or_else(|| location_method(name).map(Self::Location))
            .or_else(|| list_method(name).map(Self::List))
            .or_else(|| layout_method(name).map(Self::Layout))
            .or_else(|| type_method(name))
            .or_else(other)
    }
}

fn state_method(name: &str) -> Option<StateMethod> {
    use StateMethod::*;
    Some(match name {
        "AllocateReg" => AllocateReg,
        "AllocateRegBlock" => AllocateRegBlock,
        "AllocateStack" => AllocateStack,
        "DeallocateReg" => DeallocateReg,
        "isAllocated" => IsAllocated,
        "IsShadowAllocatedReg" => IsShadowAllocated,
        "getFirstUnallocated" => FirstUnallocated,
        "addLoc" => AddLocation,
        "getPendingLocs" => Pending,
        "getPendingArgFlags" => PendingFlags,
        "getStackSize" | "getNextStackOffset" => StackSize,
        "getCallingConv" => CallingConv,
        "isVarArg" => IsVariadic,
        "ensureMaxAlignment" => EnsureMaxAlignment,
        _ => return None,
    })
}

fn flags_method(name: &str) -> Option<FlagsMethod> {
    match name {
        "getNonZeroOrigAlign" | "getOrigAlign" => Some(FlagsMethod::OriginalAlign),
        "getNonZeroMemAlign" | "getNonZeroByValAlign" | "getByValAlign" => Some(FlagsMethod::MemoryAlign),
        "getByValSize" | "getByRefSize" => Some(FlagsMethod::ByValSize),
        "getPointerAddrSpace" => Some(FlagsMethod::AddressSpace),
        _ => match name.strip_prefix("set") {
            Some(rest) => flag(rest).map(FlagsMethod::Set),
            None => flag(name.strip_prefix("is")?).map(FlagsMethod::Test),
        },
    }
}

fn flag(name: &str) -> Option<Flags> {
    Some(match name {
        "ZExt" => Flags::ZEXT,
        "SExt" => Flags::SEXT,
        "NoExt" => Flags::NO_EXT,
        "InReg" => Flags::IN_REG,
        "SRet" => Flags::SRET,
        "ByVal" => Flags::BY_VAL,
        "ByRef" => Flags::BY_REF,
        "Nest" => Flags::NEST,
        "Returned" => Flags::RETURNED,
        "InAlloca" => Flags::IN_ALLOCA,
        "Preallocated" => Flags::PREALLOCATED,
        "SwiftSelf" => Flags::SWIFT_SELF,
        "SwiftAsync" => Flags::SWIFT_ASYNC,
        "SwiftError" => Flags::SWIFT_ERROR,
        "CFGuardTarget" => Flags::CF_GUARD_TARGET,
        "Split" => Flags::SPLIT,
        "SplitEnd" => Flags::SPLIT_END,
        "InConsecutiveRegs" => Flags::CONSECUTIVE,
        "InConsecutiveRegsLast" => Flags::CONSECUTIVE_LAST,
        "Pointer" => Flags::POINTER,
        "Hva" => Flags::HVA,
        "HvaStart" => Flags::HVA_START,
        "SecArgPass" => Flags::SECOND_PASS,
        _ => return None,
    })
}

fn location_method(name: &str) -> Option<LocationMethod> {
    use LocationMethod::*;
    Some(match name {
        "getValNo" => Number,
        "getValVT" => ValueType,
        "getLocVT" => LocationType,
        "getLocInfo" => Info,
        "getLocReg" => Register,
        "getLocMemOffset" => Offset,
        "getExtraInfo" => ExtraInfo,
        "isRegLoc" => IsRegister,
        "isMemLoc" => IsMemory,
        "isPendingLoc" => IsPending,
        "needsCustom" => IsCustom,
        "convertToReg" => ToRegister,
        "convertToMem" => ToMemory,
        _ => return None,
    })
}

fn list_method(name: &str) -> Option<ListMethod> {
    use ListMethod::*;
    Some(match name {
        "size" => Size,
        "empty" => Empty,
        "front" => Front,
        "back" => Back,
        "begin" | "data" => Begin,
        "end" => End,
        "slice" => Slice,
        "drop_front" => DropFront,
        "drop_back" => DropBack,
        "take_front" => TakeFront,
        "push_back" | "emplace_back" => Push,
        "pop_back" | "pop_back_val" => Pop,
        "clear" => Clear,
        "reserve" => Reserve,
        _ => return None,
    })
}

fn layout_method(name: &str) -> Option<LayoutMethod> {
    use LayoutMethod::*;
    Some(match name {
        "isBigEndian" => IsBigEndian(true),
        "isLittleEndian" => IsBigEndian(false),
        "getPointerSize" => PointerSize,
        "getPointerSizeInBits" | "getLargestLegalIntTypeSizeInBits" => PointerBits,
        "getStackAlignment" => StackAlign,
        "getTypeAllocSize" => SizeOf,
        "getABITypeAlign" | "getABITypeAlignment" => AlignOf,
        _ => return None,
    })
}

fn type_method(name: &str) -> Option<Method> {
    use Method::{TypePart, TypeSize, TypeTest};
    Some(match name {
        "SimpleTy" | "getSimpleVT" => TypePart(|ty| ty),
        "getScalarType" | "getVectorElementType" => TypePart(ValueType::element_type),
        "isInteger" => TypeTest(ValueType::is_integer),
        "isScalarInteger" => TypeTest(ValueType::is_scalar_integer),
        "isFloatingPoint" => TypeTest(ValueType::is_float),
        "isVector" => TypeTest(ValueType::is_vector),
        "isScalableVector" => TypeTest(ValueType::is_scalable),
        "isFixedLengthVector" => TypeTest(|ty| ty.is_vector() && !ty.is_scalable()),
        "isPow2VectorType" => TypeTest(|ty| ty.lanes().is_power_of_two()),
        "isRISCVVectorTuple" => TypeTest(|ty| ty.is_opaque() && ty.to_string().starts_with("riscv_nxv")),
        "getSizeInBits" | "getFixedSizeInBits" => TypeSize(ValueType::bits),
        "getScalarSizeInBits" => TypeSize(|ty| ty.element_type().bits()),
        "getStoreSize" => TypeSize(ValueType::store_size),
        "getScalarStoreSize" => TypeSize(|ty| ty.element_type().store_size()),
        "getStoreSizeInBits" => TypeSize(|ty| ty.store_size() * 8),
        "getVectorNumElements" | "getVectorMinNumElements" => TypeSize(|ty| ty.lanes().into()),
        _ => Method::TypeHasVectorBits(name.strip_prefix("is")?.strip_suffix("BitVector")?.parse().ok()?),
    })
}
