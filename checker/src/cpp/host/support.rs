//! Alignments, casts, options, errors, and the operators and conversions of the host's items.

use super::locations::type_of;
use super::{Arg, Ask, Eval, Found, Item, Path, Type, Value, dag, ir_types, queries, triple, unknown_from};
use crate::cxx::eval::{Place, Run};
use crate::cxx::tree::Binary;
use crate::types::ArgFlags;

pub(crate) fn function(run: &mut Eval, path: &Path, arguments: &[Arg]) -> Found {
    let first = arguments.first().map(|argument| argument.value);
    Ok(Some(match (path.name.as_ref(), first) {
        (
            "llvm_unreachable" | "report_fatal_error" | "reportFatalUsageError" | "reportFatalInternalError",
            _,
        ) => {
            return Err(run.abort(arguments));
        }
        ("Align", None) => Value::size(1),
        ("Align", Some(value)) => alignment(run, value)?,
        ("Constant", None) if path.qualifier() == "Align" => {
            let Some(size) = path.arguments.first() else { return Ok(None) };
            let value = run.template_argument(size)?;
            alignment(run, value)?
        }
        ("MaybeAlign", _) => maybe_align(run, first.unwrap_or(Value::int(0))),
        ("getFixed" | "getScalable" | "Fixed" | "Scalable", Some(size)) if path.qualifier() == "TypeSize" => {
            size
        }
        ("ArgFlagsTy", _) => first.unwrap_or(Item::Flags(ArgFlags::default()).into()),
        ("SDValue", _) => first.unwrap_or(Item::Node(None).into()),
        ("BitVector", _) => super::bit_vectors::new(run, arguments),
        // How symbols are named has no bearing on a call.
        ("getManglingComponent", _) => "".into(),
        ("errs", None) => Item::Errors.into(),
        ("init", Some(value)) if path.qualifier() == "cl" => Value::Optional(Some(run.heap.boxed(value))),
        ("opt", _) => option(run, path, arguments)?,
        (
            "cast"
            | "dyn_cast"
            | "isa"
            | "cast_or_null"
            | "dyn_cast_or_null"
            | "dyn_cast_if_present"
            | "isa_and_nonnull",
            Some(value),
        ) => match is_instance(run, value, path) {
            Some(holds) if path.name.starts_with("isa") => holds.into(),
            Some(false) => Value::Null,
            None if !path.name.starts_with("cast") => unknown_from(run, arguments),
            _ => value,
        },
        ("callingConvOfCall", _) => Item::CallingConv.into(),
        ("isHalfSoftByDefault", _) => run.host.state.target.half_is_soft.into(),
        ("isCallVariadic", _) => Item::Variadic.into(),
        _ => return Ok(None),
    }))
}

fn alignment(run: &mut Eval, value: Value) -> Run<Value> {
    run.convert(value, &Type::unsigned_long())
}

fn maybe_align(run: &mut Eval, value: Value) -> Value {
    match value {
        Value::Optional(_) | Value::Unknown(_) => value,
        _ if value.number() == Some(0) => Value::Optional(None),
        _ => Value::Optional(Some(run.heap.boxed(value))),
    }
}

/// A `cl::opt` has its initial value. It is a query where subtargets are open, and where a lowering
/// is the first to read one that is off.
fn option(run: &mut Eval, path: &Path, arguments: &[Arg]) -> Run<Value> {
    let ty = path.arguments.first().cloned().unwrap_or_else(|| Type::auto().into());
    let given =
        arguments.iter().find_map(|it| if let Value::Optional(cell) = it.value { cell } else { None });
    let given: Vec<Arg> =
        given.map(|cell| run.load(Place::Element(cell, 0))).into_iter().collect::<Result<_, _>>()?;
    let value = run.construct(&ty, &given, false)?;
    run.host.session.options_made += 1;
    let name = run.host.environment.cpp.text(run.site);
    let is_asked = run.host.is_open() || run.host.session.parts.is_some() && value.number() == Some(0);
    Ok(if is_asked && ty.name() == "bool" { queries::option(name.into(), value) } else { value })
}

fn is_instance(run: &Eval, value: Value, cast: &Path) -> Option<bool> {
    let is = |class: &Type| match value {
        Value::Null => Some(false),
        Value::Host(Item::IrType(ty)) => Some(ir_types::is_instance(ty.as_deref(), class.name())),
        Value::Host(Item::Node(node)) => dag::is_instance(&run.host.session.dag, node, class.name()),
        _ => {
            let own = run.heap.class_of(value.object()?);
            Some(
                run.library.derives(own, class.path.name)
                    || &*own == "Function" && class.name() == "GlobalValue",
            )
        }
    };
    cast.arguments.iter().map(|class| is(class)).try_fold(false, |any, holds| Some(any | holds?))
}

/// Labels on a number that say which kind of `TypeSize` it is, until arithmetic drops them.
const SIZE_KINDS: [&str; 2] = ["TypeSize::Fixed", "TypeSize::Scalable"];

pub(crate) fn type_size(least: u64, is_scalable: bool) -> Value {
    match Value::size(least) {
        Value::Integer(integer) => Value::Enumerator(SIZE_KINDS[usize::from(is_scalable)].into(), integer),
        other => other,
    }
}

/// The methods of the classes that the evaluator takes for plain numbers.
pub(crate) fn number_method(run: &mut Eval, value: Value, name: &str) -> Option<Value> {
    Some(match (name, value) {
        ("valueOrOne", Value::Optional(None)) => Value::size(1),
        ("valueOrOne", Value::Optional(Some(cell))) => run.heap.get(Place::Element(cell, 0))?,
        (_, Value::Optional(_)) => return None,
        ("isScalable", Value::Enumerator(kind, _)) => {
            (SIZE_KINDS.iter().position(|it| **it == *kind)? == 1).into()
        }
        (
            "value" | "valueOrOne" | "id" | "asMCReg" | "getValue" | "getFixedValue" | "getFixedSize"
            | "getKnownMinValue" | "getKnownMinSize",
            _,
        ) => value,
        ("isValid" | "has_value" | "isNonZero", _) => (run.decide(value)? != 0).into(),
        ("isZero", _) => (run.decide(value)? == 0).into(),
        ("isPhysical", _) => (1..dag::FIRST_VIRTUAL).contains(&run.decide(value)?).into(),
        ("isVirtual", _) => (run.decide(value)? >= dag::FIRST_VIRTUAL).into(),
        ("getNumOccurrences" | "getPosition", _) => Value::int(0),
        _ => return None,
    })
}

pub(crate) fn binary(run: &mut Eval, operator: Binary, left: Value, right: Value) -> Option<Value> {
    let is_equal = match (left, right) {
        (Value::Host(Item::Errors), _) => {
            run.host.session.warnings +=
                right.text().filter(|_| run.be_certain().is_ok()).unwrap_or_default();
            return Some(left);
        }
        (Value::Host(Item::Variadic | Item::RegisterBlock(_) | Item::Open(_)), _)
        | (_, Value::Host(Item::Variadic | Item::RegisterBlock(_) | Item::Open(_))) => {
            let is_logical = matches!(operator, Binary::BitAnd | Binary::BitOr | Binary::BitXor);
            let [left, right] = [left, right].map(|it| as_number(run, it, is_logical));
            return run.binary(operator, left?, right?).ok();
        }
        (Value::Host(Item::ValueType(a)), _) if !matches!(operator, Binary::Equal | Binary::NotEqual) => {
            let order = a.cmp(&type_of(right).filter(|b| !a.is_vector() || !b.is_vector())?) as i64;
            return run
                .binary(operator, Value::int(order), Value::int(0))
                .ok()
                .filter(|_| operator.is_comparison());
        }
        (Value::Host(Item::CallingConv), other) | (other, Value::Host(Item::CallingConv)) => {
            other == Item::CallingConv.into() || run.host.ask(Ask::CallingConv(other.symbol()?))
        }
        (Value::Host(Item::TriplePart(part, own)), other)
        | (other, Value::Host(Item::TriplePart(part, own))) => triple::is_equal(run, part, own, other)?,
        (Value::Host(Item::Convention(a, _)), Value::Host(Item::Convention(b, _))) => a == b,
        (Value::Host(_), Value::Host(_) | Value::Null | Value::Function(_))
        | (Value::Null | Value::Function(_), _) => left == right,
        _ => return None,
    };
    matches!(operator, Binary::Equal | Binary::NotEqual)
        .then(|| (is_equal == (operator == Binary::Equal)).into())
}

/// With `is_logical`, an open value is taken for a `bool`.
fn as_number(run: &mut Eval, value: Value, is_logical: bool) -> Option<Value> {
    match value {
        Value::Host(Item::Variadic) => Some(run.host.ask(Ask::Variadic).into()),
        Value::Host(Item::Open(probe)) => is_logical.then(|| queries::ask(run, probe).into()),
        Value::Host(Item::RegisterBlock(list)) => {
            Some(run.heap.get(Place::Element(list, 0)).unwrap_or(Value::unsigned(0)))
        }
        _ => Some(value),
    }
}

pub(crate) fn convert(run: &mut Eval, value: Value, ty: &Type) -> Option<Value> {
    match (value, ty.name()) {
        (_, "MaybeAlign") => Some(maybe_align(run, value)),
        (Value::Optional(Some(cell)), "Align") => run.heap.get(Place::Element(cell, 0)),
        (Value::Host(Item::RegisterBlock(_)), _) => as_number(run, value, false),
        (Value::Host(Item::Variadic), "long") => as_number(run, value, false),
        (Value::Host(Item::Open(probe)), _) => {
            run.library.class(ty.path.name).map(|class| queries::typed(probe, class.name))
        }
        (Value::Host(Item::Node(_) | Item::IrType(_)), "bool") => {
            run.truth(value).ok()?.ok().map(Value::from)
        }
        (Value::Text(layout), "DataLayout") => {
            Some(super::lowering::set_data_layout(run, Value::Text(layout)))
        }
        _ => None,
    }
}
