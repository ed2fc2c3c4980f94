//! The register part of a target: registers, tuples and classes.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::sets::Sets;
use super::{classes, inference, invalid, overlap};
use crate::finding::Finding;
use crate::records::{Data, Origin, Record, Records, Value, order};
use crate::span::{Name, Span};
use crate::target::{Register, RegisterId, Target, UnitSet};

/// A register that has no number yet.
pub(super) struct Draft {
    pub register: Register,
    /// Its direct sub-registers.
    pub parts: Vec<Name>,
    pub aliases: Vec<Name>,
    is_covered: bool,
    position: i64,
}

impl Draft {
    pub(super) fn new(name: Name, span: Span, is_inferred: bool) -> Self {
        let register = Register {
            name,
            span,
            assembly_name: String::new(),
            dwarf_numbers: Vec::new(),
            encoding: 0,
            sub_registers: Vec::new(),
            sub_register_offsets: Vec::new(),
            units: UnitSet::default(),
            bits: None,
            classes: Vec::new(),
            is_tuple: false,
            is_constant: false,
            is_inferred,
        };
        Self { register, parts: Vec::new(), aliases: Vec::new(), is_covered: false, position: 0 }
    }
}

/// The registers that are nothing more than their sub-registers, each after those inside it.
pub(super) type Coverage = Vec<RegisterId>;

pub(super) fn build(records: &Records, findings: &mut Vec<Finding>) -> (Target, Coverage) {
    let mut sets = Sets::new(records);
    // In the order of definition, so that what a set refers to has been expanded already.
    for record in records.derived_from("RegisterTuples").chain(records.derived_from("RegisterClass")) {
        sets.expand(record);
    }
    let mut drafts =
        records.derived_from("Register").map(|record| draft(records, record, findings)).collect();
    if records.is_partial {
        inference::complete(records, &mut sets, &mut drafts);
    }
    sort(&mut drafts);
    add_tuples(records, &sets, &mut drafts, findings);

    let ids = drafts.iter().zip(0..).map(|(draft, id)| (draft.register.name, RegisterId(id))).collect();
    let inner_first = overlap::connect(&mut drafts, &ids, findings);
    let coverage = inner_first.into_iter().filter(|id| drafts[id.0 as usize].is_covered).collect();
    let registers = drafts.into_iter().map(|draft| draft.register).collect();
    let mut target = Target { registers, register_ids: ids, ..Target::default() };
    measure_by_indices(records, &mut target);
    locate_by_indices(records, &mut target);
    classes::add(records, &mut sets, &mut target, findings);
    findings.append(&mut sets.findings);
    (target, coverage)
}

fn draft(records: &Records, record: &Record, findings: &mut Vec<Finding>) -> Draft {
    let mut draft = Draft::new(record.name, record.span, record.origin == Origin::Inferred);
    let names = |field| record.list(field).iter().filter_map(|value| Some(records.of(value)?.name)).collect();
    let numbered = record.field("DwarfAlias").and_then(|alias| records.of(alias)).unwrap_or(record);
    draft.register.dwarf_numbers = numbered.list("DwarfNumbers").iter().filter_map(Value::as_int).collect();
    draft.register.assembly_name = record.string("AsmName").unwrap_or_default().to_owned();
    draft.register.encoding = encoding(record);
    draft.register.is_constant = record.flag("isConstant");
    draft.parts = names("SubRegs");
    draft.aliases = names("Aliases");
    draft.is_covered = record.flag("CoveredBySubRegs") && !draft.parts.is_empty();
    draft.position = record.int("PositionOrder").unwrap_or(0);
    findings.extend(index_fault(records, record));
    draft
}

/// A bit that is not set counts as 0, as it does for llvm-tblgen.
fn encoding(record: &Record) -> u32 {
    match record.field("HWEncoding").map(|value| &value.data) {
        Some(Data::Bits(bits)) => {
            bits.iter().rev().fold(0, |sum, &bit| sum << 1 | u32::from(bit == Some(true)))
        }
        _ => 0,
    }
}

fn index_fault(records: &Records, record: &Record) -> Option<Finding> {
    let (parts, indices) = (record.field("SubRegs")?.as_list()?, record.field("SubRegIndices")?.as_list()?);
    let name = record.name;
    if parts.len() != indices.len() && !record.is_incomplete {
        let (parts, indices) = (parts.len(), indices.len());
        let message = format!("`{name}` needs one index for each sub-register: it has {indices} for {parts}");
        return Some(invalid(record.span, message).help("give `SubRegIndices` the same length as `SubRegs`"));
    }
    let repeat = |values: &[Value]| {
        values.iter().filter_map(|value| Some(records.of(value)?.name)).duplicates().next()
    };
    let repeated = repeat(indices).or_else(|| repeat(parts))?;
    Some(invalid(record.span, format!("`{name}` lists `{repeated}` twice")))
}

fn sort(drafts: &mut [Draft]) {
    drafts.sort_by_cached_key(|draft| order::register_key(draft.position, draft.register.name.as_ref()));
}

/// Tuples follow the registers, one `RegisterTuples` after another.
fn add_tuples(records: &Records, sets: &Sets, drafts: &mut Vec<Draft>, findings: &mut Vec<Finding>) {
    let mut positions: FxHashMap<Name, i64> =
        drafts.iter().map(|draft| (draft.register.name, draft.position)).collect();
    let makers = records.derived_from("RegisterTuples");
    for record in makers.sorted_by_cached_key(|record| order::record_key(record.name.as_ref())) {
        let (first, names) = (drafts.len(), record.list("RegAsmNames"));
        for (row, tuple) in sets.tuples.get(&record.id).into_iter().flatten().enumerate() {
            let (maker, name) = (record.name, tuple.name);
            let position = positions.get(&tuple.members[0]).copied().unwrap_or(0);
            if positions.insert(name, position).is_some() {
                // llvm-tblgen lets a tuple take the name of a plain register, though not of a tuple.
                if records.named(&name).is_none() {
                    findings.push(invalid(
                        record.span,
                        format!("`{maker}` makes `{name}`, which exists already"),
                    ));
                }
                continue;
            } else if !names.is_empty() && row >= names.len() {
                findings.push(invalid(record.span, format!("`{maker}` has no assembly name for `{name}`")));
            }
            let plain = Draft::new(name, record.span, false);
            let mut draft = Draft { parts: tuple.members.clone(), is_covered: true, position, ..plain };
            draft.register.assembly_name =
                names.get(row).and_then(Value::as_str).unwrap_or_default().to_owned();
            draft.register.encoding = records.named(&tuple.members[0]).map_or(0, encoding);
            draft.register.is_tuple = true;
            drafts.push(draft);
        }
        sort(&mut drafts[first..]);
    }
    // Where a backend sets positions, they order its tuples too.
    if drafts.iter().any(|draft| draft.position != 0) {
        sort(drafts);
    }
}

/// An index gives the width of a sub-register, and together they give that of a covered register.
fn measure_by_indices(records: &Records, target: &mut Target) {
    let mut measure = |name: Name, bits: Option<u32>| {
        if let Some(id) = target.register_ids.get(&name) {
            let register = &mut target.registers[id.0 as usize];
            register.bits = register.bits.or(bits);
        }
    };
    let width = |index: &Value| u32::try_from(records.of(index)?.int("Size")?).ok().filter(|&bits| bits > 0);
    for record in records.derived_from("Register") {
        let indices = record.list("SubRegIndices");
        for (part, index) in record.list("SubRegs").iter().zip(indices) {
            if let Some(part) = records.of(part) {
                measure(part.name, width(index));
            }
        }
        if record.flag("CoveredBySubRegs") && !indices.is_empty() {
            measure(
                record.name,
                indices.iter().try_fold(0, |sum: u32, index| sum.checked_add(width(index)?)),
            );
        }
    }
}

fn locate_by_indices(records: &Records, target: &mut Target) {
    let id = |record: &Record| target.register_ids.get(&record.name).copied();
    let locate =
        |(part, index)| Some((id(records.of(part)?)?, records.of(index)?.int("Offset")?.try_into().ok()?));
    for record in records.derived_from("Register") {
        let pairs = record.list("SubRegs").iter().zip(record.list("SubRegIndices"));
        let offsets: Option<Vec<(RegisterId, u32)>> = pairs.map(locate).collect();
        let offsets = offsets.filter(|offsets| offsets.iter().map(|(_, offset)| offset).all_unique());
        if let Some((id, offsets)) = id(record).zip(offsets) {
            target.registers[id.0 as usize].sub_register_offsets = offsets;
        }
    }
}
