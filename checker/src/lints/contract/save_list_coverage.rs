use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::toy::tablegen;
use crate::backend::Backend;
use crate::exploration::{CallSet, GENERAL_CALLING_CONVS};
use crate::finding::{Finding, Level};
use crate::lints::support::banks::{Bank, Reserved, banks, call_set_of, is_lowered};
use crate::lints::support::phrases::{in_case, list_name, listed};
use crate::lints::{Group, Lint};
use crate::machine::facts::{Case, Kept, Saves};
use crate::span::Span;
use crate::target::{RegisterClass, RegisterId};
use crate::types::Flags;

macro_rules! example {
    ($lean:literal) => {
        concat!(
            tablegen!(),
            "def CSR_Toy : CalleeSavedRegs<(add R5, R6, R7)>;\ndef CSR_Toy_Lean : CalleeSavedRegs<",
            $lean,
            ">;
// ToyRegisterInfo.cpp
#define GET_REGINFO_HEADER
#include \"ToyGenRegisterInfo.inc\"
ToyRegisterInfo::ToyRegisterInfo() : ToyGenRegisterInfo(Toy::R7) {}
const MCPhysReg *ToyRegisterInfo::getCalleeSavedRegs(const MachineFunction *MF) const {
  bool IsLean = MF->getFunction().getCallingConv() == CallingConv::PreserveNone;
  return IsLean ? CSR_Toy_Lean_SaveList : CSR_Toy_SaveList;
}"
        )
    };
}

pub(crate) static LINT: Lint = Lint {
    name: "save-list-coverage",
    group: Group::Contract,
    level: Level::Warning,
    summary: "A save list does not fit the machine, or lets the return address be lost.",
    explanation: "cclint runs `getCalleeSavedRegs` for each machine, calling convention and function attribute, and reports:

- a list without the return address register, where the list of a C function has it. Such a function cannot make a \
call and then return.
- a list that has every general register, as an interrupt handler's does, and leaves out another bank that the machine \
allocates from.
- a list that makes a function spill registers which the machine lacks: those that `getReservedRegs` takes away by the \
bank, or a wider view than the machine has.",
    bad: example!("(add)"),
    good: example!("(add R7)"),
    check,
};

/// One or two registers are reserved for a purpose. More are a bank that the machine lacks.
const FEWEST_ABSENT: usize = 3;

/// A kind of function, with its list.
struct Saver<'b> {
    backend: &'b Backend,
    case: &'b Case<Saves>,
    list: &'b Kept,
    saved: Vec<RegisterId>,
    /// What the C functions that it calls save for it.
    saved_in_c: Vec<RegisterId>,
}

/// What the cases of one subtarget have in common.
struct Subtarget<'b> {
    /// For each way that it may go.
    registers: Vec<(Reserved<'b>, Vec<Bank<'b>>)>,
    /// The classes of floats that are legal only on other machines.
    lacking: Vec<&'b RegisterClass>,
}

fn check(backend: &Backend) -> Vec<Finding> {
    let (target, cases) = (&backend.target, &backend.facts.registers.saves);
    let is_plain = |it: &&Case<Saves>| &*it.calling_conv == "C" && it.trait_of_function.is_none();
    let plain = cases.iter().filter(is_plain).collect_vec();
    let saver = |case: &'_ Case<Saves>| {
        let call_set = call_set_of(backend, case);
        let agrees = |it: &&&Case<Saves>| {
            it.machine == case.machine
                && it.assumed.iter().all(|it| call_set.answer(it.query) != Some(!it.holds))
        };
        let saved_in_c = plain.iter().find(agrees)?.value.list.as_ref()?.preserved(target)?;
        Some((case.value.list.as_ref()?.preserved(target)?, saved_in_c))
    };
    // Machines with the same types and the same list have the same faults.
    let outline = |case: &&Case<Saves>| {
        let machine = backend.machines.list.get(case.machine).and_then(|it| it.machine.as_ref());
        let system_aside = machine.map(|it| (it.triple.split('-').next(), &it.features));
        (system_aside, case.value.list.as_ref().map(|it| (it.name(), it.span())), case.assumed.clone())
    };
    let savers = cases.iter().unique_by(outline).filter_map(|case| {
        let (saved, saved_in_c) = saver(case)?;
        Some(Saver { backend, case, list: case.value.list.as_ref()?, saved, saved_in_c })
    });
    let mut subtargets = FxHashMap::default();
    let faults = savers.flat_map(|it| {
        let new = || Subtarget::of(backend, &call_set_of(backend, it.case));
        let misfits = it.misfits(subtargets.entry((it.case.machine, &it.case.assumed)).or_insert_with(new));
        it.lost_return_address().into_iter().chain(misfits).map(move |fault| (it.case, fault))
    });
    let by_cause = faults.into_group_map_by(|(_, (cause, _))| *cause).into_values();
    let plainest = by_cause.filter_map(|all| {
        all.into_iter().sorted_by_key(|it| it.1.1.message.len()).find(|it| is_lowered(backend, it.0))
    });
    plainest
        .map(|(_, (_, finding))| finding)
        .sorted_by_cached_key(|it| (it.message.len(), it.message.clone()))
        .collect()
}

/// The register that a fault is about, and the list if each list is a fault of its own.
type Cause = (RegisterId, Option<Span>);

impl<'b> Subtarget<'b> {
    fn of(backend: &'b Backend, call_set: &CallSet) -> Self {
        let with_banks = |reserved: Reserved<'b>| {
            let banks = banks(backend, &reserved.call_set);
            (reserved, banks)
        };
        let allows = |call_set: &CallSet, condition| call_set.satisfying(condition, Flags::empty()).is_some();
        let floats = backend.facts.legal_types.iter().filter(|it| it.ty.is_scalar_float());
        let lacking = floats
            .filter(|it| !allows(call_set, &it.condition) && allows(&CallSet::default(), &it.condition));
        Self {
            registers: Reserved::in_call_set(backend, call_set, false).into_iter().map(with_banks).collect(),
            lacking: lacking.filter_map(|it| Some(&backend.target.classes[it.class?])).collect(),
        }
    }
}

impl Saver<'_> {
    fn saves(&self, register: RegisterId) -> bool {
        self.saved.binary_search(&register).is_ok()
    }

    /// A group of registers is kept with its members. One with a single part is only a wider view of that.
    fn saves_in_parts(&self, register: RegisterId) -> bool {
        let target = &self.backend.target;
        let mut parts =
            target[register].sub_registers.iter().filter(|&&it| target[it].sub_registers.is_empty());
        parts.clone().count() > 1 && parts.all(|&it| self.saves(it))
    }

    fn finding(&self, fault: String, help: &str) -> Finding {
        let message = format!("{}{} {fault}", list_name(self.list), in_case(self.backend, self.case));
        let finding = LINT.at(self.list.span(), message).help(help);
        let record = self.list.name().and_then(|name| self.backend.target.save_list(name));
        record.into_iter().fold(finding, |finding, list| finding.label(list.span, "the list"))
    }

    fn lost_return_address(&self) -> Option<(Cause, Finding)> {
        let target = &self.backend.target;
        let register = self.case.value.return_address.filter(|it| self.saved_in_c.contains(it))?;
        self.saved.iter().all(|&it| !target.alias(it, register)).then_some(())?;
        let fault = format!(
            "leaves out {}, so a function that makes a call loses its return address",
            target[register].name
        );
        Some((
            (register, Some(self.list.span())),
            self.finding(fault, "add the register to the list; the mask need not have it"),
        ))
    }

    fn misfits(&self, subtarget: &Subtarget<'_>) -> Vec<(Cause, Finding)> {
        let of_case = |(reserved, banks): &(Reserved<'_>, Vec<Bank<'_>>)| {
            let is_handler = self.is_handler(banks, reserved);
            let is_everyday = GENERAL_CALLING_CONVS.contains(&&*self.case.calling_conv);
            let left_out = is_handler.then(|| self.bank_left_out(banks, reserved)).flatten();
            let absent = (is_handler || is_everyday)
                .then(|| self.absent(reserved).or_else(|| self.too_wide(banks, &subtarget.lacking)));
            left_out.into_iter().chain(absent.flatten())
        };
        subtarget.registers.iter().flat_map(of_case).collect()
    }

    /// AnyReg is for calls of patch points, and no function is compiled with it.
    fn is_handler(&self, banks: &[Bank<'_>], reserved: &Reserved<'_>) -> bool {
        let words =
            banks.iter().filter(|it| it.ty.is_scalar_integer() && it.ty.bits() <= 64).max_by_key(|it| it.ty);
        &*self.case.calling_conv != "AnyReg"
            && self.saved != self.saved_in_c
            && words
                .is_some_and(|bank| bank.class.members.iter().all(|&it| self.saves(it) || reserved.has(it)))
    }

    fn bank_left_out<'b>(&self, banks: &[Bank<'b>], reserved: &Reserved<'_>) -> Option<(Cause, Finding)> {
        let target = &self.backend.target;
        let free = |bank: &Bank<'b>| bank.class.members.iter().copied().filter(|&it| !reserved.has(it));
        let is_left_out = |bank: &&Bank<'b>| {
            let is_kept = |&register: &RegisterId| {
                self.saves(register) || target[register].is_tuple || self.saves_in_parts(register)
            };
            !bank.ty.is_opaque() && !free(bank).any(|it| is_kept(&it)) && free(bank).count() > 1
        };
        let bank = banks.iter().filter(is_left_out).min_by_key(|it| it.ty)?;
        let fault =
            format!("has every general register, but none of `{}`, which holds {}", bank.class.name, bank.ty);
        let help = "a handler that uses the bank, or calls anything, corrupts the code that it interrupts; save the bank where the machine has it";
        let finding = self.finding(fault, help).label(bank.class.span, "the bank");
        let lowest = bank
            .class
            .members
            .iter()
            .flat_map(|&it| target[it].sub_registers.iter().copied().chain([it]))
            .min()?;
        Some(((lowest, None), finding))
    }

    /// A call clobbers them, and so they are spilled.
    fn absent(&self, reserved: &Reserved<'_>) -> Option<(Cause, Finding)> {
        let (backend, target) = (self.backend, &self.backend.target);
        let is_absent = |&register: &RegisterId| {
            self.saved_in_c.binary_search(&register).is_err()
                && reserved.find(register).is_some()
                && backend.facts.reservation(target, register).is_none()
        };
        let absent = self.list.listed(target)?.into_iter().filter(is_absent).collect_vec();
        let reservation = reserved.find(*absent.get(FEWEST_ABSENT - 1)?)?;
        let fault =
            format!("saves {}, which the machine lacks", listed(absent.iter().map(|&it| target[it].name)));
        let finding = self
            .finding(fault, "give this machine a list without them")
            .label(reservation.span, "reserved here");
        Some(((absent[0], None), finding))
    }

    /// A register whose class is legal only on other machines, around one that is in use here.
    fn too_wide(&self, banks: &[Bank<'_>], lacking: &[&RegisterClass]) -> Option<(Cause, Finding)> {
        let target = &self.backend.target;
        let holds =
            |banks: &[Bank<'_>], register| banks.iter().any(|it| it.class.members.contains(&register));
        let (wide, narrow) = self.list.listed(target)?.into_iter().find_map(|wide| {
            (lacking.iter().any(|class| class.members.contains(&wide)) && !holds(banks, wide))
                .then_some(())?;
            Some((
                wide,
                *target[wide].sub_registers.iter().exactly_one().ok().filter(|&&it| holds(banks, it))?,
            ))
        })?;
        let fault =
            format!("saves {}, but the machine has only its part {}", target[wide].name, target[narrow].name);
        Some((
            (wide, Some(self.list.span())),
            self.finding(fault, "give this machine a list of the narrow registers"),
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::messages;

    #[test]
    fn the_return_address_is_what_the_constructor_names() {
        let expected = "warning: `CSR_Toy_Lean` under CallingConv::PreserveNone leaves out R7, so a function that makes a call loses its return address";
        assert_eq!(messages(&LINT, LINT.bad), [expected]);
        assert_eq!(messages(&LINT, &LINT.bad.replace("(Toy::R7)", "(Toy::R4)")), [""; 0]);
    }
}
