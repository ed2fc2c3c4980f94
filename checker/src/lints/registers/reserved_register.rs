use itertools::Itertools;

use super::{Grant, grants};
use crate::analysis::{Analysis, Occurrence};
use crate::backend::Backend;
use crate::call::Condition;
use crate::exploration::{CallSet, Input, Kind, Trace};
use crate::finding::{Finding, Label, Level};
use crate::layout::Place;
use crate::lints::support::banks::Reserved;
use crate::lints::support::phrases::under_calling_conv;
use crate::lints::support::{argument_analyses, is_special};
use crate::lints::variadic::can_be_variadic;
use crate::lints::{Group, Lint};
use crate::machine::Site;
use crate::span::Spanned;
use crate::target::RegisterId;
use crate::types::{Flags, Signature};

pub(crate) static LINT: Lint = Lint {
    name: "reserved-register",
    group: Group::Registers,
    level: Level::Warning,
    summary: "An argument register that is in no allocatable class, reserved, or overwritten by the call.",
    explanation: "Lowering makes an incoming argument live-in to a register class, and expects the caller to be free \
to overwrite the register. A stack pointer, a zero register or one that no class lists allows neither. Special \
calling conventions are not reported for that, nor are `nest` and its kin for a register that is merely reserved.

Nor can an argument stay in the base or frame pointer, which a function with a variable `alloca` reserves, or in a \
register that `LowerCall` then fills with something else, such as a count of vector arguments. GHC and HiPE, whose \
runtimes pin registers on purpose, are left out.",
    bad: "include \"llvm/Target/Target.td\"
foreach i = 0...2 in def R#i : Register<\"r\"#i>;
def Ints : RegisterClass<\"Toy\", [i32], 32, (add R0, R1)>;
def CC_Toy : CallingConv<[CCAssignToReg<[R0, R1, R2]>, CCAssignToStack<4, 4>]>;",
    good: "include \"llvm/Target/Target.td\"
foreach i = 0...2 in def R#i : Register<\"r\"#i>;
def Ints : RegisterClass<\"Toy\", [i32], 32, (add R0, R1, R2)>;
def CC_Toy : CallingConv<[CCAssignToReg<[R0, R1, R2]>, CCAssignToStack<4, 4>]>;",
    check: |backend| {
        let claims = claims(backend);
        let of_entry = |analysis| check(backend, analysis).into_iter().chain(claims.iter().flat_map(move |it| claimed(backend, analysis, it)));
        argument_analyses(backend).flat_map(of_entry).chain(in_cpp(backend)).collect()
    },
};

const PINNING: [&str; 2] = ["GHC", "HiPE"];

/// A register that some calls need for another purpose.
struct Claim {
    register: Spanned<RegisterId>,
    call_set: CallSet,
    /// Otherwise a function with a dynamic frame reserves it.
    is_overwritten: bool,
}

/// Those of the first machine of each width, or of an open subtarget.
fn claims(backend: &Backend) -> Vec<Claim> {
    let width = |&index: &usize| backend.machines.list.get(index).map(|it| it.data_layout().pointer_bits(0));
    let machines = (0..backend.machines.list.len().max(1)).unique_by(width);
    let call_sets = machines.filter_map(|index| {
        CallSet::default().satisfying(&backend.machines.only(index).into(), Flags::empty())
    });
    call_sets
        .flat_map(|call_set| {
            frame_claims(backend, &call_set).into_iter().chain(call_claims(backend, &call_set))
        })
        .collect()
}

fn frame_claims(backend: &Backend, call_set: &CallSet) -> Vec<Claim> {
    let of_case = |dynamic: Reserved<'_>| {
        let plain = Reserved::in_call_set(backend, &dynamic.call_set, false);
        let is_new = |&register: &RegisterId| plain.iter().any(|it| !it.has(register));
        let claim = |value| {
            Some(Claim {
                register: Spanned { value, span: dynamic.find(value)?.span },
                call_set: dynamic.call_set.clone(),
                is_overwritten: false,
            })
        };
        dynamic.named().filter(is_new).unique().filter_map(claim).collect_vec()
    };
    Reserved::in_call_set(backend, call_set, true).into_iter().flat_map(of_case).collect()
}

fn call_claims(backend: &Backend, call_set: &CallSet) -> Vec<Claim> {
    let of_call = |call: Condition| {
        let call_set = call_set.satisfying(&call, Flags::empty())?;
        let calls = |it: &&Analysis| it.entry.uses.iter().any(|used| used.site == Site::CallOperands);
        let (analysis, in_c) = argument_analyses(backend).filter(calls).find_map(|it| {
            Some((it, it.narrow(&call_set, &call, Flags::empty()).filter(CallSet::is_general)?))
        })?;
        let sides = backend.sides(analysis, &in_c)?;
        let signature = Signature {
            arguments: vec![sides.word().into()],
            named: (call == Condition::Variadic).then_some(1),
        };
        let copies = sides.run(Site::CallOperands, &signature).moves.other_copies.clone();
        Some(copies.into_iter().map(move |register| Claim {
            register,
            call_set: call_set.clone(),
            is_overwritten: true,
        }))
    };
    [!Condition::Variadic, Condition::Variadic].into_iter().filter_map(of_call).flatten().collect()
}

fn claimed(backend: &Backend, analysis: &Analysis, claim: &Claim) -> Vec<Finding> {
    let target = &backend.target;
    let overlaps = |register: RegisterId| target.alias(register, claim.register.value);
    if !analysis.vocabulary.registers.iter().any(|&it| overlaps(it)) {
        return Vec::new();
    }
    let grant = |trace: &Trace, input: &Input| {
        grants(trace, input).find(|it| overlaps(it.register) && !is_special(input))
    };
    let report = |found: Occurrence<'_>| {
        let Grant { rule, register, .. } = grant(found.trace, found.input)?;
        let witness = found
            .replay_in(&found.call_set.meet(&claim.call_set)?)
            .filter(|it| !PINNING.contains(&&*it.layout.calling_conv))?;
        if claim.is_overwritten {
            let run = backend
                .sides(analysis, &witness.call_set)?
                .run(Site::CallOperands, &witness.layout.signature);
            run.moves.other_copies.iter().find(|it| {
                overlaps(it.value)
                    && (witness.layout.signature.named.is_none()
                        || can_be_variadic(witness.layout.calling_conv))
            })?;
        }
        let (name, under) = (target[register].name, under_calling_conv(&witness.layout));
        let (fate, label) = match claim.is_overwritten {
            true if witness.layout.signature.named.is_some() => {
                ("a variadic call overwrites it", "overwritten here")
            }
            true => ("the call overwrites it", "overwritten here"),
            false => {
                ("a function with a variable `alloca` and a realigned stack reserves it", "reserved here")
            }
        };
        let finding = LINT.at_register(
            backend,
            rule,
            register,
            format!("{name} carries an argument{under}, but {fate}"),
        );
        Some(
            finding
                .label(claim.register.span, label)
                .help("pass the argument in another register")
                .shown_by(witness.layout),
        )
    };
    let found = analysis
        .up_to(Kind::Legal)
        .ending_in(Input::is_plain)
        .first_occurrences(|trace, input| grant(trace, input).is_some())
        .into_iter();
    let fitting = found.filter(|it| it.call_set.is_compatible(&claim.call_set));
    fitting
        .unique_by(|it| (grant(it.trace, it.input).map(|it| it.rule), it.call_set.calling_conv))
        .filter_map(report)
        // The rules for the views of one register have one cause.
        .unique_by(|it| (it.convention, it.witness.as_ref().map(|layout| layout.calling_conv)))
        .collect()
}

fn in_cpp(backend: &Backend) -> impl Iterator<Item = Finding> {
    backend.native_placings().filter(|it| !it.run.layout.is_results).filter_map(|placing| {
        let Place::Register(name) = placing.part.place else { return None };
        let Label { span, message } = objection(backend, backend.target.register_ids[&name])?;
        let finding = LINT.at_placing(placing, format!("{name} carries an argument, but it is {message}"));
        Some(
            finding
                .label(span, message)
                .help("pass the argument in another register, or make this one allocatable"),
        )
    })
}

fn check(backend: &Backend, analysis: &Analysis) -> Vec<Finding> {
    let reserved: Vec<RegisterId> = analysis
        .vocabulary
        .registers
        .iter()
        .copied()
        .filter(|&id| objection(backend, id).is_some())
        .collect();
    if reserved.is_empty() {
        return Vec::new();
    }
    let grant = |trace: &Trace, input: &Input| {
        let is_live_in = |register| {
            !is_special(input) || input.flags().contains(Flags::NEST) && !is_allocatable(backend, register)
        };
        grants(trace, input).find(|grant| reserved.contains(&grant.register) && is_live_in(grant.register))
    };
    let witnesses =
        analysis.up_to(Kind::Legal).witnesses_by(|trace, input| grant(trace, input).map(|grant| grant.rule));
    let findings = witnesses.into_iter().filter(|(_, witness)| witness.call_set.is_general()).filter_map(
        |(_, witness)| {
            let Grant { rule, register, .. } = grant(witness.occurrence.trace, witness.occurrence.input)?;
            let Label { span, message } = objection(backend, register)?;
            let name = backend.target[register].name;
            let finding = LINT.at_register(
                backend,
                rule,
                register,
                format!("{name} carries an argument, but it is {message}"),
            );
            Some(
                finding
                    .label(span, message)
                    .help("pass the argument in another register, or make this one allocatable")
                    .shown_by(witness.layout),
            )
        },
    );
    findings.collect()
}

fn objection(backend: &Backend, id: RegisterId) -> Option<Label> {
    let (target, register) = (&backend.target, &backend.target[id]);
    if let Some(span) = backend.facts.reservation(target, id) {
        return Some(Label { span, message: "always reserved".into() });
    }
    (!is_allocatable(backend, id))
        .then(|| Label { span: register.span, message: "in no allocatable class".into() })
}

/// True if the classes are not known.
fn is_allocatable(backend: &Backend, id: RegisterId) -> bool {
    let (target, register) = (&backend.target, &backend.target[id]);
    let knows_classes =
        !target.classes.is_empty() && !backend.loaded.records.is_partial && !register.is_inferred;
    !knows_classes || register.classes.iter().any(|&class| target.classes[class].is_allocatable)
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::messages;

    #[test]
    fn reads_the_reserved_registers_from_the_cpp() {
        let spec = format!(
            "{}\n// ToyRegisterInfo.cpp
            BitVector ToyRegisterInfo::getReservedRegs(const MachineFunction &MF) const {{
              BitVector Reserved(getNumRegs());
              Reserved.set(Toy::R2);
              if (hasFP(MF)) Reserved.set(Toy::R1);
              return Reserved;
            }}",
            LINT.good
        );
        assert_eq!(messages(&LINT, &spec), ["warning: R2 carries an argument, but it is always reserved"]);
    }

    #[test]
    fn nest_may_have_a_reserved_register_but_needs_a_class() {
        let with_nest =
            |text: &str| text.replace("CCAssignToReg<[R0, R1, R2]>", "CCIfNest<CCAssignToReg<[R2]>>");
        let reserved = "\n// ToyRegisterInfo.cpp\nBitVector Regs::getReservedRegs() { BitVector All; All.set(Toy::R2); return All; }";
        assert_eq!(messages(&LINT, &(with_nest(LINT.good) + reserved)), [""; 0]);
        assert_eq!(
            messages(&LINT, &with_nest(LINT.bad)),
            ["warning: R2 carries an argument, but it is in no allocatable class"]
        );
    }
}
