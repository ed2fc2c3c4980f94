//! The methods of LLVM's classes, by name.

use crate::types::{Flags, ValueType};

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
