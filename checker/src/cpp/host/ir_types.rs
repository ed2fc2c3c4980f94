//! `Type` and `DataLayout`.

use internment::Intern;

use super::{Arg, Eval, Found, Item, Llvm, Path, Value, queries, unknown_from};
use crate::types::{DataLayout, Flags, FloatFormat, IrType, Part, Scalar, ValueType};

/// The tests of an IR type for each floating-point format.
const FLOAT_TESTS: [(&str, FloatFormat); 7] = [
    ("isBFloatTy", FloatFormat::BFloat),
    ("isHalfTy", FloatFormat::Half),
    ("isFloatTy", FloatFormat::Single),
    ("isDoubleTy", FloatFormat::Double),
    ("isX86_FP80Ty", FloatFormat::X87),
    ("isFP128Ty", FloatFormat::Quad),
    ("isPPC_FP128Ty", FloatFormat::DoubleDouble),
];

impl Llvm<'_, '_> {
    pub(super) fn data_layout(&self) -> &DataLayout {
        self.session.made.data_layout.as_ref().map_or(self.state.data_layout, |made| &made.value)
    }
}

/// The type of the value that a part was cut from.
pub(crate) fn original_of(part: &Part) -> Value {
    match part.flags.has(Flags::POINTER) {
        true => (&IrType::Pointer { address_space: part.flags.address_space }).into(),
        false => (&IrType::Value(part.original_type)).into(),
    }
}

/// Whether an IR type is of the subclass of `Type` that has this name.
pub(crate) fn is_instance(ty: Option<&IrType>, class: &str) -> bool {
    match (class, ty) {
        ("StructType", Some(IrType::Struct { .. })) | ("ArrayType", Some(IrType::Array(..))) => true,
        ("PointerType", Some(IrType::Pointer { .. })) | ("IntegerType", Some(IrType::C(_))) | ("Type", _) => {
            true
        }
        ("IntegerType", Some(IrType::Value(ty))) => ty.is_scalar_integer(),
        ("VectorType", Some(IrType::Value(ty))) => ty.is_vector(),
        ("FixedVectorType", Some(IrType::Value(ty))) => ty.is_vector() && !ty.is_scalable(),
        ("ScalableVectorType", Some(IrType::Value(ty))) => ty.is_scalable(),
        _ => false,
    }
}

pub(crate) fn function(run: &mut Eval, path: &Path, arguments: &[Arg]) -> Found {
    let Some(kind) = path.name.strip_prefix("get").filter(|_| path.qualifier() == "Type") else {
        return Ok(None);
    };
    let float = FLOAT_TESTS.iter().find(|test| &test.0[2..] == kind).map(|test| ValueType::float(test.1));
    let bits = match kind {
        "IntNTy" => arguments.get(1).and_then(|bits| run.decide(bits.value)).map(|bits| bits.to_string()),
        _ => kind.strip_prefix("Int").and_then(|it| it.strip_suffix("Ty")).map(str::to_owned),
    };
    Ok(float
        .or(bits.and_then(|bits| ValueType::from_name(&format!("i{bits}"))))
        .map(|ty| (&IrType::Value(ty)).into()))
}

pub(crate) fn method(run: &mut Eval, ty: Option<Intern<IrType>>, name: &str, arguments: &[Arg]) -> Found {
    // Exploration tells values apart by their parts, of which this says more.
    run.host.state.reads.details = true;
    let (ty, index) = (ty.as_deref(), arguments.first().map(|it| it.value.number()));
    let is = |class| Value::from(is_instance(ty, class));
    let is_pointer = is_instance(ty, "PointerType");
    let value = ty.filter(|_| !is_pointer).and_then(|ty| run.host.data_layout().value_type(ty));
    let lane = value.filter(|it| it.is_vector()).map(|it| IrType::Value(it.element_type()));
    let members: &[IrType] = match ty {
        Some(IrType::Struct { fields, .. }) => fields,
        Some(IrType::Array(_, element)) => std::slice::from_ref(element),
        _ => lane.as_slice(),
    };
    let has_width = |it: ValueType| index.is_none_or(|bits| bits == Some(it.element.bits().into()));
    Ok(Some(match (name, ty) {
        _ if index == Some(None) => unknown_from(run, arguments),
        ("isVoidTy", _) => ty.is_none().into(),
        ("isSized" | "isFirstClassType", _) => ty.is_some().into(),
        ("isIntegerTy", _) => value.is_some_and(|it| it.is_scalar_integer() && has_width(it)).into(),
        ("isIntOrIntVectorTy", _) => value.is_some_and(|it| it.is_integer() && has_width(it)).into(),
        ("isIntOrPtrTy", _) => (is_pointer || is_instance(ty, "IntegerType")).into(),
        ("isFloatingPointTy", _) => value.is_some_and(ValueType::is_scalar_float).into(),
        ("isFPOrFPVectorTy", _) => value.is_some_and(ValueType::is_float).into(),
        ("isPointerTy" | "isPtrOrPtrVectorTy", _) => is_pointer.into(),
        ("isVectorTy", _) => is("VectorType"),
        ("isScalableTy", _) if members.is_empty() || value.is_some() => is("ScalableVectorType"),
        ("isStructTy", _) => is("StructType"),
        ("isArrayTy", _) => is("ArrayType"),
        ("isAggregateType", _) => (is_instance(ty, "StructType") || is_instance(ty, "ArrayType")).into(),
        ("isSingleValueType", _) => (is_pointer || value.is_some()).into(),
        ("isTargetExtTy" | "isRISCVVectorTupleTy" | "isX86_MMXTy" | "isX86_AMXTy", _)
            if !value.is_some_and(ValueType::is_opaque) =>
        {
            false.into()
        }
        ("isEmptyTy", Some(ty)) => (ty.leaf_count() == 0).into(),
        ("isPacked", Some(&IrType::Struct { packed, .. })) => packed.into(),
        ("containsHomogeneousScalableVectorTypes", _) => {
            (members.first().is_some_and(|it| is_instance(Some(it), "ScalableVectorType"))
                && members.iter().all(|it| *it == members[0]))
            .into()
        }
        ("getScalarType", Some(ty)) => {
            value.map_or(ty.into(), |it| (&IrType::Value(it.element_type())).into())
        }
        ("getPrimitiveSizeInBits", _) => super::support::type_size(
            value.map_or(0, ValueType::bits),
            value.is_some_and(ValueType::is_scalable),
        ),
        ("getIntegerBitWidth" | "getBitWidth", _) => Value::size(value.map_or(0, ValueType::bits)),
        ("getScalarSizeInBits", _) => Value::unsigned(value.map_or(0, |it| it.element.bits())),
        ("getPointerAddressSpace" | "getAddressSpace", Some(&IrType::Pointer { address_space })) => {
            Value::unsigned(address_space)
        }
        ("getNumElements" | "getArrayNumElements", Some(&IrType::Array(count, _))) => Value::size(count),
        ("getNumElements" | "getVectorNumElements" | "getMinNumElements", Some(IrType::Value(ty))) => {
            Value::unsigned(ty.lanes())
        }
        ("getNumElements" | "getStructNumElements" | "getNumContainedTypes", _) => {
            Value::unsigned(members.len() as u32)
        }
        ("elements" | "subtypes", _) => run.new_list(members.iter().map(Value::from).collect()),
        (
            "getElementType"
            | "getStructElementType"
            | "getArrayElementType"
            | "getContainedType"
            | "getTypeAtIndex",
            _,
        ) => {
            return Ok(members.get(index.flatten().unwrap_or(0) as usize).map(Value::from));
        }
        _ => {
            let format = FLOAT_TESTS.iter().find(|test| test.0 == name).map(|test| Scalar::Float(test.1));
            return Ok(
                format.map(|format| value.is_some_and(|it| !it.is_vector() && it.element == format).into())
            );
        }
    }))
}

pub(crate) fn layout_method(run: &mut Eval, name: &str, arguments: &[Arg]) -> Found {
    if let "isBigEndian" | "isLittleEndian" = name {
        let is_open = run.host.is_open() && run.host.properties().data_layout.is_none();
        let is_big = if is_open {
            queries::ask(run, queries::big_endian())
        } else {
            run.host.session.asked.byte_order = true;
            run.host.data_layout().is_big_endian()
        };
        return Ok(Some((is_big == (name == "isBigEndian")).into()));
    }
    run.host.look_at_state()?;
    let (layout, first) = (run.host.data_layout(), arguments.first().map(|argument| argument.value));
    let pointer_bits = first.map_or(Some(0), Value::number).map(|space| layout.pointer_bits(space as u32));
    let ty = if let Some(Value::Host(Item::IrType(ty))) = first { ty } else { None };
    let bits = ty.map(|ty| layout.value_type(&ty).map_or(8 * layout.size_of_ir(&ty), ValueType::bits));
    let number = match name {
        "getPointerSizeInBits" | "getLargestLegalIntTypeSizeInBits" => pointer_bits.map(u64::from),
        "getPointerSize" => pointer_bits.map(|bits| u64::from(bits).div_ceil(8)),
        "getPointerABIAlignment" => {
            pointer_bits.map(|_| layout.align_of_ir(&IrType::Pointer { address_space: 0 }))
        }
        "getStackAlignment" => layout.stack_align().or(pointer_bits.map(|bits| u64::from(bits) / 4)),
        "getTypeAllocSize" => ty.map(|ty| layout.size_of_ir(&ty)),
        "getTypeAllocSizeInBits" => ty.map(|ty| 8 * layout.size_of_ir(&ty)),
        "getTypeSizeInBits" => bits,
        "getTypeStoreSize" => bits.map(|bits| bits.div_ceil(8)),
        "getABITypeAlign" | "getABITypeAlignment" => ty.map(|ty| layout.align_of_ir(&ty)),
        _ => return Ok(None),
    };
    Ok(Some(number.map_or(unknown_from(run, arguments), Value::size)))
}
