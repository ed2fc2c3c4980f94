//! The names that llvm-tblgen generates, and those of LLVM's that stand for a value of the host's.

use super::{Eval, Item, Path, Value, features, queries};
use crate::cxx::eval::Integer;
use crate::span::name;
use crate::target::{RegisterId, Target};
use crate::types::ValueType;

/// A register's number in the generated enum, where 0 is none.
pub(crate) fn register_value(register: Option<RegisterId>) -> Value {
    Value::unsigned(register.map_or(0, |register| register.0 + 1))
}

pub(crate) fn register_of(target: &Target, number: i64) -> Option<RegisterId> {
    let index = u32::try_from(number).ok()?.checked_sub(1)?;
    ((index as usize) < target.registers.len()).then_some(RegisterId(index))
}

pub(crate) fn value_type_named(target: &Target, name: &str) -> ValueType {
    let own = || target.opaque_types.iter().copied().find(|ty| ty.to_string() == name);
    ValueType::from_name(name).or_else(own).unwrap_or_else(|| ValueType::from_record(name, 0))
}

pub(crate) fn constant(path: &Path) -> Option<Value> {
    match path.qualifier() {
        "MVT" | "SimpleValueType" => ValueType::from_name(&path.name).map(Value::from),
        "CCValAssign" | "LocInfo" | "CallingConv" | "Triple" | "ISD" => Some(Value::Symbol(path.name)),
        _ => None,
    }
}

pub(crate) fn value_of(run: &mut Eval, path: &Path) -> Option<Value> {
    let (target, name) = (run.host.state.target, path.name.as_ref());
    if [name!("MVT"), name!("SimpleValueType")].map(Some).contains(&path.owner) {
        return Some(value_type_named(target, name).into());
    }
    if let Some(register) = target.register_ids.get(&path.name) {
        return Some(Value::Enumerator(path.name, Integer::new(i64::from(register.0) + 1, 32, false)));
    }
    if let Some(value) = features::name(run, path.name) {
        return Some(value);
    }
    let list = name.strip_suffix("_SaveList").or(name.strip_suffix("_RegMask"));
    Some(match (name.strip_suffix("RegClass").and_then(|class| target.class_named(class)), list) {
        (Some(class), _) => Item::RegisterClass(class).into(),
        (_, Some(list)) => Item::SaveList(list.into(), run.site).into(),
        // A sketch of a lowering may not say what it derives from.
        _ if matches!(name, "Legal" | "Promote" | "Expand" | "Custom") => Value::Symbol(path.name),
        _ if run.this().is_some_and(|this| super::is_a(run, this, name!("Triple"))) => {
            Value::Symbol(path.name)
        }
        _ if name == "NUM_TARGET_REGS" => Value::unsigned(target.registers.len() as u32 + 1),
        _ if name == "NoRegister" => register_value(None),
        _ if target.convention_named(name).is_some() => Item::Convention(path.name, run.site).into(),
        _ if path.owner.is_none() && run.host.is_open() => queries::variable(path.name),
        _ => return None,
    })
}
