//! `ValueType` records, and the selections that vary by hardware mode.

use crate::records::{Record, Records, Value};
use crate::span::Name;
use crate::types::ValueType;

pub(super) const DEFAULT_MODE: &str = "DefaultMode";

/// The type under each hardware mode, the default one first. Empty if the value is no type.
pub(super) fn types_of(records: &Records, value: &Value) -> Vec<ValueType> {
    match records.of(value).filter(|record| record.is_a("ValueType")) {
        Some(record) if record.is_a("HwModeSelect") => by_mode(records, record).map(plain_type).collect(),
        record => record.map(plain_type).into_iter().collect(),
    }
}

/// `None` if the value is no type, or has none under that mode.
pub(super) fn type_in(records: &Records, value: &Value, mode: Option<Name>) -> Option<ValueType> {
    let record = records.of(value).filter(|record| record.is_a("ValueType"))?;
    if record.is_a("HwModeSelect") { selected(records, record, mode) } else { Some(record) }.map(plain_type)
}

fn plain_type(record: &Record) -> ValueType {
    let bits = record.int("Size").and_then(|size| size.try_into().ok()).unwrap_or(0);
    match record.is_a("PtrValueType") && bits > 0 {
        true => ValueType::integer(bits),
        false => ValueType::from_record(&record.name, bits),
    }
}

/// What an `HwModeSelect` selects among, the default mode's choice first.
pub(super) fn by_mode<'a>(records: &'a Records, selection: &'a Record) -> impl Iterator<Item = &'a Record> {
    let objects = selection.list("Objects");
    let (before, from) = objects.split_at(default_mode(records, selection).unwrap_or(0).min(objects.len()));
    from.iter().chain(before).filter_map(|object| records.of(object))
}

/// Where `DefaultMode` stands among a selection's modes.
pub(super) fn default_mode(records: &Records, selection: &Record) -> Option<usize> {
    let is_default = |mode| records.of(mode).is_some_and(|mode| &*mode.name == DEFAULT_MODE);
    selection.list("Modes").iter().position(is_default)
}

/// The modes that a selection names, apart from the default one.
pub(super) fn modes(records: &Records, selection: &Record) -> impl Iterator<Item = Name> {
    let names = selection.list("Modes").iter().filter_map(|mode| Some(records.of(mode)?.name));
    names.filter(|name| &**name != DEFAULT_MODE)
}

/// The choice for a mode, or else for the default one.
pub(super) fn selected<'a>(
    records: &'a Records,
    selection: &Record,
    mode: Option<Name>,
) -> Option<&'a Record> {
    let is_meant = |listed| records.of(listed).is_some_and(|listed| Some(listed.name) == mode);
    let index =
        selection.list("Modes").iter().position(is_meant).or_else(|| default_mode(records, selection));
    records.of(selection.list("Objects").get(index?)?)
}
