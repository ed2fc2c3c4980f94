use itertools::Itertools;
use rayon::prelude::*;

use super::toy::tablegen;
use super::{declared_analyses, sides};
use crate::analysis::{Analysis, SaveConflict};
use crate::backend::Backend;
use crate::cpp::host::SWIFT_ERROR;
use crate::finding::{Finding, Level};
use crate::lints::registers::callee_saved_conflict::conflicts;
use crate::lints::support::banks::{Reserved, banks, call_set_of, is_lowered};
use crate::lints::support::phrases::{in_case, list_name, listed, under_calling_conv};
use crate::lints::{Group, Lint};
use crate::machine::facts::{Case, Kept, Saves};
use crate::target::RegisterId;

macro_rules! example {
    ($cold_list:literal) => {
        concat!(
            tablegen!(),
            "def CSR_Toy : CalleeSavedRegs<(add R6, R7)>;
def CSR_Toy_Cold : CalleeSavedRegs<(add R4, R5, R6, R7)>;
// ToyRegisterInfo.cpp
const uint32_t *ToyRegisterInfo::getCallPreservedMask(const MachineFunction &MF, CallingConv::ID CC) const {
  return CC == CallingConv::Cold ? CSR_Toy_Cold_RegMask : CSR_Toy_RegMask;
}
const MCPhysReg *ToyRegisterInfo::getCalleeSavedRegs(const MachineFunction *MF) const {
",
            $cold_list,
            "  return CSR_Toy_SaveList;\n}"
        )
    };
}

pub(crate) static LINT: Lint = Lint {
    name: "save-mask-mismatch",
    group: Group::Contract,
    level: Level::Warning,
    summary: "The caller's mask promises a register that the callee does not save.",
    explanation: "A caller keeps values across a call in the registers of `getCallPreservedMask`, and the callee \
restores only those of `getCalleeSavedRegs`. cclint runs both for each machine and calling convention. Reserved \
registers, and those of a class that the machine lacks, are left alone by every callee.

A callee that takes an argument's or a result's register out of its list with `disableCalleeSavedRegister` drops every \
register that overlaps it, so the caller must clear the wider views from its mask too.",
    bad: example!(""),
    good: example!("  if (MF->getFunction().getCallingConv() == CallingConv::Cold)\n    return CSR_Toy_Cold_SaveList;\n"),
    check: |backend| [lists_against_masks(backend), wide_views(backend)].concat(),
};

fn lists_against_masks<'b>(backend: &'b Backend) -> Vec<Finding> {
    // A mask is chosen in the caller, which does not know the callee's other attributes.
    let is_shared = |case: &&Case<Saves>| case.trait_of_function.is_none_or(|it| &*it == SWIFT_ERROR);
    let cases = backend.facts.registers.saves.iter().filter(is_shared);
    let suspects =
        cases.filter_map(|case| Some((case, case.value.list.as_ref()?, case.value.mask.as_ref()?)));
    let suspects = suspects.filter(|(_, list, mask)| list.name() != mask.name()).enumerate();
    let by_choice = suspects.into_group_map_by(|(_, (_, list, mask))| (list.span(), mask.span()));
    let fault = |(index, (case, list, mask)): (usize, (&'b Case<Saves>, &'b Kept, &'b Kept))| {
        let (saved, promised) = (list.preserved(&backend.target)?, mask.preserved(&backend.target)?);
        let lost = usable(
            backend,
            case,
            promised.into_iter().filter(|it| saved.binary_search(it).is_err()).collect(),
        );
        (!lost.is_empty() && is_lowered(backend, case)).then_some((index, (case, list, mask, lost)))
    };
    let firsts: Vec<_> =
        by_choice.into_par_iter().filter_map(|(_, all)| all.into_iter().find_map(fault)).collect();
    let faults = firsts.into_iter().sorted_by_key(|it| it.0).map(|it| it.1);
    let by_list = faults.into_group_map_by(|(_, list, ..)| list.span());
    let report = |faults: Vec<(&Case<Saves>, &Kept, &Kept, Vec<RegisterId>)>| {
        let (case, list, mask, lost) = &faults[0];
        let (names, when) = (listed(lost.iter().map(|&it| backend.target[it].name)), in_case(backend, case));
        let finding = LINT
            .at(
                list.span(),
                format!("a caller counts on {names}{when}, but the callee saves only {}", list_name(list)),
            )
            .label(mask.span(), format!("the caller's mask is {}", list_name(mask)))
            .help("choose the list and the mask by the same tests, in the same order");
        faults[1..].iter().fold(finding, |finding, (case, _, mask, _)| {
            finding.label(mask.span(), format!("likewise{}", in_case(backend, case)))
        })
    };
    by_list.into_values().map(report).collect()
}

/// Those that a callee may allocate, without the ones that lie inside another of them.
fn usable(backend: &Backend, case: &Case<Saves>, mut registers: Vec<RegisterId>) -> Vec<RegisterId> {
    if registers.is_empty() {
        return registers;
    }
    let (target, call_set) = (&backend.target, call_set_of(backend, case));
    let (banks, reserved) = (banks(backend, &call_set), Reserved::in_call_set(backend, &call_set, false));
    let mut is_allocatable = vec![false; target.registers.len()];
    let classes = match backend.facts.legal_types.is_empty() {
        true => target.classes.iter().filter(|class| class.is_allocatable).collect_vec(),
        false => banks.iter().map(|it| it.class).dedup_by(|a, b| std::ptr::eq(*a, *b)).collect(),
    };
    classes.iter().flat_map(|it| &it.members).for_each(|it| is_allocatable[it.0 as usize] = true);
    registers
        .retain(|&it| is_allocatable[it.0 as usize] && reserved.iter().any(|reserved| !reserved.has(it)));
    let is_inner = |inner: &RegisterId| registers.iter().any(|&it| target[it].sub_registers.contains(inner));
    registers.iter().copied().filter(|it| !is_inner(it)).collect()
}

fn wide_views(backend: &Backend) -> Vec<Finding> {
    if !backend.adjusts_save_lists() {
        return Vec::new();
    }
    let of_analysis =
        |analysis| conflicts(backend, analysis).iter().filter_map(move |it| wide_view(backend, analysis, it));
    declared_analyses(backend).flat_map(of_analysis).collect()
}

fn wide_view(backend: &Backend, analysis: &Analysis, conflict: &SaveConflict) -> Option<Finding> {
    let (target, register, dropped) = (&backend.target, conflict.register, conflict.dropped_at?);
    let mask = backend
        .sides(analysis, &conflict.call_set)?
        .run(sides(analysis)[1], &conflict.layout.signature)
        .own_mask
        .clone()?;
    let kept = mask
        .value
        .iter()
        .filter(|&&it| target[it].sub_registers.contains(&register) || it == register)
        .max_by_key(|&&it| target[it].bits)?;
    let message = format!(
        "{} carries {}{}, so the callee no longer saves {}, which the caller's mask still promises",
        target[register].name,
        if analysis.is_for_arguments() { "an argument" } else { "a result" },
        under_calling_conv(&conflict.layout),
        target[*kept].name
    );
    let finding = LINT
        .at(mask.span, message)
        .within(analysis.name())
        .label(dropped, "this drops every register that overlaps it");
    Some(
        finding
            .help("clear every alias from the mask, with `MCRegAliasIterator`")
            .shown_by(conflict.layout.clone()),
    )
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::messages;

    #[test]
    fn a_list_may_be_an_array() {
        let with = |registers: &str| {
            let array = format!("static const MCPhysReg Kept[] = {{{registers}, 0}}; return Kept;");
            messages(&LINT, &LINT.good.replace("return CSR_Toy_SaveList;", &array))
        };
        assert_eq!(with("Toy::R7, Toy::R6"), [""; 0]);
        assert_eq!(with("Toy::R7"), ["warning: a caller counts on R6, but the callee saves only this list"]);
    }

    #[test]
    fn a_reserved_register_needs_no_saving() {
        let reserved = "BitVector ToyRegisterInfo::getReservedRegs(const MachineFunction &MF) const {
            BitVector Set(getNumRegs()); Set.set(Toy::R4); return Set; }";
        assert_eq!(
            messages(&LINT, &format!("{}\n{reserved}", LINT.bad)),
            ["warning: a caller counts on R5 under CallingConv::Cold, but the callee saves only `CSR_Toy`"]
        );
    }
}
