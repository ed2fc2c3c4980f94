//! `CalleeSavedRegs`: the lists, and the masks that follow from them.

use super::registers::Coverage;
use super::sets::Sets;
use crate::finding::Finding;
use crate::records::{Record, Records};
use crate::span::Spanned;
use crate::target::{RegisterId, SaveList, Target};

pub(super) fn build(
    records: &Records,
    target: &Target,
    coverage: &Coverage,
    findings: &mut Vec<Finding>,
) -> Vec<SaveList> {
    let mut sets = Sets::new(records);
    let constants = target.registers.iter().zip(0..).filter(|(register, _)| register.is_constant);
    let constants = closure(target, coverage, constants.map(|(_, id)| RegisterId(id)));
    let save_list = |record: &Record| {
        // Expanding each in turn keeps a long chain of lists from nesting.
        sets.expand(record);
        let [registers, others] = ["SaveList", "OtherPreserved"].map(|field| {
            let value = record.field(field).filter(|value| !value.is_unset());
            let members = value.map(|value| sets.evaluate(value)).unwrap_or_default().into_iter();
            let register = |(name, span)| Some(Spanned { value: *target.register_ids.get(&name)?, span });
            members.filter_map(register).collect::<Vec<_>>()
        });
        let mut preserved = constants.clone();
        for listed in [&registers, &others].into_iter().filter(|listed| !listed.is_empty()) {
            preserved.extend(closure(target, coverage, listed.iter().map(|register| register.value)));
        }
        preserved.sort_unstable();
        preserved.dedup();
        SaveList { name: record.name, span: record.span, registers, preserved }
    };
    let lists = records.derived_from("CalleeSavedRegs").map(save_list).collect();
    findings.append(&mut sets.findings);
    lists
}

/// The registers, those inside them, and those that they cover between them.
fn closure(
    target: &Target,
    coverage: &Coverage,
    listed: impl Iterator<Item = RegisterId>,
) -> Vec<RegisterId> {
    let mut is_in = vec![false; target.registers.len()];
    for id in listed.flat_map(|id| target[id].sub_registers.iter().copied().chain([id])) {
        is_in[id.0 as usize] = true;
    }
    for &id in coverage {
        is_in[id.0 as usize] |= target[id].sub_registers.iter().all(|part| is_in[part.0 as usize]);
    }
    (0..).zip(is_in).filter(|&(_, is_in)| is_in).map(|(id, _)| RegisterId(id)).collect()
}
