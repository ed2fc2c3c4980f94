//! `ValueType` records, and the selections that vary by hardware mode.

use crate::records::{Record, Records, Value};
use crate::types::ValueType;

/// The type under each hardware mode, the default one first. Empty if the value is no type.
pub fn types_of(records: &Records, value: &Value) -> Vec<ValueType> {
    match records.of(value).filter(|record| record.is_a("ValueType")) {
        Some(record) if record.is_a("HwModeSelect") => by_mode(records, record).map(plain_type).collect(),
        record => record.map(plain_type).into_iter().collect(),
    }
}

fn plain_type(record: &Record) -> ValueType {
    let bits = record.int("Size").and_then(|size| size.try_into().ok()).unwrap_or(0);
    match record.is_a("PtrValueType") && bits > 0 {
        true => ValueType::integer(bits),
        false => ValueType::from_record(&record.name, bits),
    }
}

/// What an `HwModeSelect` selects among, the default mode's choice first.
pub fn by_mode<'a>(records: &'a Records, selection: &'a Record) -> impl Iterator<Item = &'a Record> {
    let objects = selection.list("Objects");
    let (before, from) = objects.split_at(default_mode(records, selection).unwrap_or(0).min(objects.len()));
    from.iter().chain(before).filter_map(|object| records.of(object))
}

/// Where `DefaultMode` stands among a selection's modes.
pub fn default_mode(records: &Records, selection: &Record) -> Option<usize> {
    let is_default = |mode| records.of(mode).is_some_and(|mode| &*mode.name == "DefaultMode");
    selection.list("Modes").iter().position(is_default)
}
