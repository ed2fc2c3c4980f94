use super::{Grant, grants};
use crate::backend::Backend;
use crate::exploration::{Input, Kind, Trace};
use crate::finding::{Finding, Label, Level};
use crate::lints::support::{argument_surveys, is_special};
use crate::lints::{Group, Lint};
use crate::survey::Survey;
use crate::target::RegisterId;

pub static LINT: Lint = Lint {
    name: "reserved-register",
    group: Group::Registers,
    level: Level::Warning,
    summary: "An argument register that is in no allocatable class, or always reserved.",
    explanation: "Lowering makes an incoming argument live-in to a register class, and expects the caller to be free \
to overwrite the register. A stack pointer, a zero register or one that no class lists allows neither. Registers set \
aside for `nest` and its kin, and for special calling conventions, are not reported.",
    bad: "include \"llvm/Target/Target.td\"
foreach i = 0...2 in def R#i : Register<\"r\"#i>;
def Ints : RegisterClass<\"Toy\", [i32], 32, (add R0, R1)>;
def CC_Toy : CallingConv<[CCAssignToReg<[R0, R1, R2]>, CCAssignToStack<4, 4>]>;",
    good: "include \"llvm/Target/Target.td\"
foreach i = 0...2 in def R#i : Register<\"r\"#i>;
def Ints : RegisterClass<\"Toy\", [i32], 32, (add R0, R1, R2)>;
def CC_Toy : CallingConv<[CCAssignToReg<[R0, R1, R2]>, CCAssignToStack<4, 4>]>;",
    check: |backend| argument_surveys(backend).flat_map(|survey| check(backend, survey)).collect(),
};

fn check(backend: &Backend, survey: &Survey) -> Vec<Finding> {
    let reserved: Vec<RegisterId> =
        survey.vocabulary.registers.iter().copied().filter(|&id| objection(backend, id).is_some()).collect();
    if reserved.is_empty() {
        return Vec::new();
    }
    let grant = |trace: &Trace, input: &Input| {
        grants(trace, input).find(|grant| reserved.contains(&grant.register) && !is_special(input))
    };
    let witnesses =
        survey.witnesses_by(Kind::Legal, |trace, input| grant(trace, input).map(|grant| grant.rule));
    let findings =
        witnesses.into_iter().filter(|(_, witness)| witness.world.is_general()).filter_map(|(_, witness)| {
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
        });
    findings.collect()
}

fn objection(backend: &Backend, id: RegisterId) -> Option<Label> {
    let (target, register) = (&backend.target, &backend.target[id]);
    if let Some(span) = backend.facts.reservation(register.name) {
        return Some(Label { span, message: "always reserved".into() });
    }
    let knows_classes =
        !target.classes.is_empty() && !backend.loaded.records.is_partial && !register.is_inferred;
    let is_allocatable = register.classes.iter().any(|&class| target.classes[class].is_allocatable);
    (knows_classes && !is_allocatable)
        .then(|| Label { span: register.span, message: "in no allocatable class".into() })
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
    fn nest_may_have_a_register_of_its_own() {
        let spec = LINT.bad.replace("CCAssignToReg<[R0, R1, R2]>", "CCIfNest<CCAssignToReg<[R2]>>");
        assert_eq!(messages(&LINT, &spec), [""; 0]);
    }
}
