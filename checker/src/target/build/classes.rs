//! Register classes.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::invalid;
use super::sets::Sets;
use super::value_types::{by_mode, default_mode, modes, selected, type_in, types_of};
use crate::finding::Finding;
use crate::records::{Record, Records, Value};
use crate::span::Name;
use crate::target::{ClassInMode, RegisterClass, Target};

/// Adds the classes, and tells each register its classes and its width.
pub(super) fn add(records: &Records, sets: &mut Sets, target: &mut Target, findings: &mut Vec<Finding>) {
    let mut narrowest: Vec<Option<u32>> = vec![None; target.registers.len()];
    for (index, record) in records.derived_from("RegisterClass").enumerate() {
        let names = sets.expand(record);
        findings.extend(fault(record, &names, sets));
        let types =
            record.list("RegTypes").iter().flat_map(|ty| types_of(records, ty)).unique().collect_vec();
        let class = RegisterClass {
            name: record.name,
            span: record.span,
            members: names.iter().filter_map(|name| target.register_ids.get(name).copied()).collect(),
            sizes: sizes(records, record),
            types,
            by_mode: in_each_mode(records, record),
            is_allocatable: record.int("isAllocatable") != Some(0),
        };
        let bits = class.width_in(None);
        for member in class.members.iter().map(|id| id.0 as usize) {
            target.registers[member].classes.push(index);
            narrowest[member] = narrowest[member].into_iter().chain(bits).min();
        }
        target.classes.push(class);
    }
    for (register, bits) in target.registers.iter_mut().zip(narrowest) {
        register.bits = bits.or(register.bits);
    }
}

fn fault(record: &Record, members: &[Name], sets: &mut Sets) -> Option<Finding> {
    let class = record.name;
    if record.field("RegTypes")?.as_list()?.is_empty() {
        return Some(invalid(record.span, format!("`{class}` needs at least one value type")));
    }
    let orders = record.field("AltOrders").filter(|_| !record.list("AltOrders").is_empty())?;
    let listed = sets.evaluate(orders);
    let members: FxHashSet<&Name> = members.iter().collect();
    let (stranger, span) =
        listed.into_iter().find(|(name, _)| !members.contains(name)).filter(|_| sets.is_whole())?;
    Some(invalid(span, format!("`{stranger}` is in an allocation order of `{class}`, but not in the class")))
}

fn sizes(records: &Records, record: &Record) -> Vec<u32> {
    let bits = |size: i64| u32::try_from(size).ok();
    let infos = record.field("RegInfos").and_then(|infos| records.of(infos));
    let mut sizes = Vec::new();
    if infos.and_then(|infos| default_mode(records, infos)).is_none() {
        let first_type = |ty: &Value| u32::try_from(types_of(records, ty).first()?.bits()).ok();
        let stated = record.int("Size").and_then(bits).filter(|&size| size > 0);
        sizes.push(stated.or_else(|| first_type(record.list("RegTypes").first()?)).unwrap_or(0));
    }
    let modes = infos.into_iter().flat_map(|infos| by_mode(records, infos));
    sizes.extend(modes.filter_map(|info| bits(info.int("SpillSize")?)));
    sizes
}

fn in_each_mode(records: &Records, record: &Record) -> Vec<ClassInMode> {
    let infos = record.field("RegInfos").and_then(|infos| records.of(infos));
    let listed = record.list("RegTypes");
    let selections = listed.iter().filter_map(|ty| records.of(ty)).chain(infos);
    let named = selections.flat_map(|selection| modes(records, selection)).unique();
    let in_mode = |mode| {
        let types = listed.iter().filter_map(|ty| type_in(records, ty, mode)).unique().collect_vec();
        let size = infos.and_then(|infos| selected(records, infos, mode)?.int("SpillSize"));
        let size = size.or(record.int("Size").filter(|&size| size > 0)).and_then(|it| it.try_into().ok());
        let first = || types.first().copied().or_else(|| types_of(records, listed.first()?).first().copied());
        let spill_size = size.or_else(|| first()?.bits().try_into().ok()).unwrap_or(0);
        ClassInMode { mode, spill_size, types }
    };
    [None].into_iter().chain(named.map(Some)).map(in_mode).collect()
}
