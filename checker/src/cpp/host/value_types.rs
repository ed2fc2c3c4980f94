//! `MVT` and `EVT`.

use super::locations::type_of;
use super::{Arg, Eval, Found, Item, Path, Value, unknown_from};
use crate::span::name;
use crate::types::{IrType, Scalar, Shape, ValueType};

pub(crate) fn invalid() -> ValueType {
    ValueType::from_record("INVALID_SIMPLE_VALUE_TYPE", 0)
}

fn vector(element: ValueType, lanes: u32, is_scalable: bool) -> ValueType {
    ValueType { shape: if is_scalable { Shape::Scalable(lanes) } else { Shape::Vector(lanes) }, ..element }
}

fn integer(bits: i64) -> Option<ValueType> {
    u32::try_from(bits).ok().filter(|&bits| bits > 0).map(ValueType::integer)
}

/// A number of lanes or an `ElementCount`, and whether it is scalable.
fn element_count(run: &mut Eval, value: Value) -> Option<(u32, bool)> {
    let mut field = |name: &str| run.field(value, name.into()).ok()?.value.number();
    let (lanes, scalable) =
        if value.object().is_some() { (field("Least")?, field("Scalable")?) } else { (value.number()?, 0) };
    Some((u32::try_from(lanes).ok().filter(|&lanes| lanes > 0)?, scalable != 0))
}

pub(crate) fn function(run: &mut Eval, path: &Path, arguments: &[Arg]) -> Found {
    let (name, is_simple) = (path.name.as_ref(), path.qualifier() == "MVT");
    match (name, arguments) {
        ("MVT" | "EVT" | "SimpleValueType", []) => return Ok(Some(invalid().into())),
        ("MVT" | "EVT" | "SimpleValueType", [only]) => return Ok(Some(only.value)),
        _ if !is_simple && path.qualifier() != "EVT" => return Ok(None),
        _ => {}
    }
    if let Some(range) = name.strip_suffix("valuetypes") {
        let types =
            ValueType::machine_types().filter(|&ty| is_in_range(range, ty)).map(Value::from).collect();
        return Ok(Some(run.new_list(types)));
    }
    // An `EVT`'s functions take the context first.
    let own = &arguments
        [usize::from(!is_simple && name != "getEVT" && name != "getFloatingPointVT").min(arguments.len())..];
    let made = match (name, own) {
        ("getIntegerVT", [bits]) => run.decide(bits.value).and_then(integer),
        ("getFloatingPointVT", [bits]) => {
            run.decide(bits.value).and_then(|bits| ValueType::from_name(&format!("f{bits}")))
        }
        ("getVectorVT" | "getScalableVectorVT", [element, count, scalable @ ..]) => {
            let is_scalable =
                name == "getScalableVectorVT" || scalable.iter().any(|it| it.value.number() == Some(1));
            let both = type_of(element.value).zip(element_count(run, count.value));
            both.map(|(element, (lanes, scalable))| vector(element, lanes, scalable || is_scalable))
        }
        ("getVT" | "getEVT", [ty, ..]) => match ty.value {
            Value::Host(Item::IrType(ty)) => {
                let own = ty.and_then(|ty| run.host.data_layout().value_type(&ty));
                return Ok(Some(own.unwrap_or(ValueType::from_record("Other", 0)).into()));
            }
            _ => None,
        },
        _ => return Ok(None),
    };
    let made = made.map(|ty| if is_simple && !ty.is_machine_type() { invalid() } else { ty });
    Ok(Some(made.map_or(unknown_from(run, own), Value::from)))
}

/// `range` is the start of a name such as `integer_fixedlen_vector_valuetypes`.
fn is_in_range(range: &str, ty: ValueType) -> bool {
    let is_of_kind = |word| match word {
        "integer" => ty.is_integer(),
        "fp" => ty.is_float(),
        "fixedlen" => !ty.is_scalable(),
        "scalable" => ty.is_scalable(),
        _ => true,
    };
    range.split('_').all(is_of_kind) && (range == "all_" || range.contains("vector") == ty.is_vector())
}

pub(crate) fn method(run: &mut Eval, ty: ValueType, name: &str, arguments: &[Arg]) -> Found {
    let other = arguments.last().and_then(|argument| type_of(argument.value));
    let with_lanes = |lanes| Value::from(vector(ty, lanes, ty.is_scalable()));
    let compare =
        |holds: fn(&u64, &u64) -> bool| other.map(|other| Value::from(holds(&ty.bits(), &other.bits())));
    let is_sized = ty.bits() > 0;
    Ok(Some(match name {
        "getSimpleVT" => ty.into(),
        "isSimple" => ty.is_machine_type().into(),
        "isExtended" => (!ty.is_machine_type()).into(),
        "isValid" => (ty != invalid()).into(),
        "isInteger" => ty.is_integer().into(),
        "isScalarInteger" => ty.is_scalar_integer().into(),
        "isFloatingPoint" => ty.is_float().into(),
        "isVector" => ty.is_vector().into(),
        "isScalableVector" => ty.is_scalable().into(),
        "isScalableVT" | "isScalableTargetExtVT" | "isRISCVVectorTuple" if !ty.is_opaque() => {
            (name == "isScalableVT" && ty.is_scalable()).into()
        }
        "isRISCVVectorTuple" => ty.to_string().starts_with("riscv_nxv").into(),
        "isFixedLengthVector" => (ty.is_vector() && !ty.is_scalable()).into(),
        "isPow2VectorType" => ty.lanes().is_power_of_two().into(),
        "isByteSized" => (is_sized && ty.bits().is_multiple_of(8)).into(),
        "isRound" => (ty.bits() >= 8 && ty.bits().is_power_of_two()).into(),
        "getScalarType" | "getVectorElementType" => ty.element_type().into(),
        "getSizeInBits" | "getFixedSizeInBits" if is_sized => Value::size(ty.bits()),
        "getScalarSizeInBits" if is_sized => Value::size(ty.element_type().bits()),
        "getStoreSize" if is_sized => Value::size(ty.store_size()),
        "getScalarStoreSize" if is_sized => Value::size(ty.element_type().store_size()),
        "getStoreSizeInBits" if is_sized => Value::size(8 * ty.store_size()),
        "getVectorNumElements" | "getVectorMinNumElements" => Value::unsigned(ty.lanes()),
        "getVectorElementCount" => {
            let fields =
                [(name!("Least"), Value::unsigned(ty.lanes())), (name!("Scalable"), ty.is_scalable().into())];
            Value::Object(run.heap.add_object(name!("ElementCount"), fields))
        }
        "getHalfNumVectorElementsVT" if ty.lanes() > 1 => with_lanes(ty.lanes() / 2),
        "getDoubleNumVectorElementsVT" => with_lanes(ty.lanes().saturating_mul(2)),
        "getPow2VectorType" => return Ok(ty.lanes().checked_next_power_of_two().map(with_lanes)),
        "changeTypeToInteger" | "changeVectorElementTypeToInteger" => {
            ValueType { element: Scalar::Integer(ty.element.bits()), ..ty }.into()
        }
        "changeVectorElementType" | "changeElementType" => {
            return Ok(other.map(|it| ValueType { shape: ty.shape, ..it }.into()));
        }
        "getRoundIntegerType" => {
            return Ok(integer(ty.bits().next_power_of_two().max(8) as i64).map(Value::from));
        }
        "getTypeForEVT" => (&IrType::Value(ty)).into(),
        "getEVTString" => ty.to_string().as_str().into(),
        "bitsEq" => return Ok(compare(u64::eq)),
        "bitsGT" | "knownBitsGT" => return Ok(compare(u64::gt)),
        "bitsGE" | "knownBitsGE" => return Ok(compare(u64::ge)),
        "bitsLT" | "knownBitsLT" => return Ok(compare(u64::lt)),
        "bitsLE" | "knownBitsLE" => return Ok(compare(u64::le)),
        _ => {
            let bits =
                name.strip_prefix("is").and_then(|it| it.strip_suffix("BitVector")?.parse::<u64>().ok());
            return Ok(bits.map(|bits| (ty.is_vector() && !ty.is_scalable() && ty.bits() == bits).into()));
        }
    }))
}
