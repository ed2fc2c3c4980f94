use itertools::Itertools;

use super::{Grant, grants};
use crate::analysis::Analysis;
use crate::backend::Backend;
use crate::exploration::Kind;
use crate::finding::{Finding, Level};
use crate::lints::support::argument_analyses;
use crate::lints::support::phrases::listed;
use crate::lints::{Group, Lint};
use crate::target::{RegisterClass, RegisterId, UnitSet};

pub(crate) static LINT: Lint = Lint {
    name: "isolated-register-class",
    group: Group::Registers,
    level: Level::Note,
    summary: "Arguments arrive in a class that shares no register with the other classes of that type.",
    explanation: "With a bank of parameter registers that no instruction computes with, every argument is copied out \
of the bank and every outgoing one into it. `copyPhysReg` must handle both directions, or llc stops at the first call.",
    bad: "include \"llvm/Target/Target.td\"
foreach i = 0...1 in { def P#i : Register<\"p\"#i>; def R#i : Register<\"r\"#i>; }
def Parameters : RegisterClass<\"Toy\", [i32], 32, (add P0, P1)>;
def Ints : RegisterClass<\"Toy\", [i32], 32, (add R0, R1)>;
def CC_Toy : CallingConv<[CCAssignToReg<[P0, P1]>, CCAssignToStack<4, 4>]>;",
    good: "include \"llvm/Target/Target.td\"
foreach i = 0...1 in { def P#i : Register<\"p\"#i>; def R#i : Register<\"r\"#i>; }
def Ints : RegisterClass<\"Toy\", [i32], 32, (add R0, R1, P0, P1)>;
def CC_Toy : CallingConv<[CCAssignToReg<[P0, P1]>, CCAssignToStack<4, 4>]>;",
    check: |backend| argument_analyses(backend).filter_map(|analysis| check(backend, analysis)).collect(),
};

fn check(backend: &Backend, analysis: &Analysis) -> Option<Finding> {
    let integers = analysis
        .up_to(Kind::Legal)
        .alone()
        .ending_in(|it| it.is_plain() && it.value_type().is_scalar_integer());
    let first = integers.first_occurrences(|_, _| true).into_iter();
    let first = first.filter_map(|found| Some((grants(found.trace, found.input).next()?, found)));
    first.unique_by(|(grant, _)| grant.register).find_map(|(grant, found)| {
        let (bank, others) = isolation(backend, analysis, grant)?;
        let (ty, others) =
            (grant.location_type, listed(others.iter().map(|class| format!("`{}`", class.name))));
        let finding = LINT
            .at_rule(
                backend,
                grant.rule,
                format!("{ty} arguments arrive in `{}`, which shares no register with {others}", bank.name),
            )
            .label(bank.span, "the arguments' class")
            .help(format!(
                "`copyPhysReg` must copy between `{}` and {others}, in both directions",
                bank.name
            ));
        Some(finding.shown_by(found.replay()?.layout))
    })
}

/// The class that the register is confined to, and the other classes of its type.
fn isolation<'b>(
    backend: &'b Backend,
    analysis: &Analysis,
    grant: Grant,
) -> Option<(&'b RegisterClass, Vec<&'b RegisterClass>)> {
    let target = &backend.target;
    let holding = target
        .classes
        .iter()
        .filter(|class| class.is_allocatable && class.types.contains(&grant.location_type));
    let bank = holding
        .clone()
        .filter(|class| class.members.contains(&grant.register))
        .max_by_key(|class| class.members.len())?;
    let mut units = UnitSet::default();
    bank.members.iter().for_each(|&member| units.add(&target[member].units));
    let is_inside = |&member: &RegisterId| target[member].units.intersects(&units);
    let others = holding.filter(|class| !class.members.iter().all(is_inside)).collect_vec();
    let is_isolated = !others.is_empty() && !others.iter().any(|class| class.members.iter().any(is_inside));

    // The general registers are isolated from a second bank too, but they hold more than arguments.
    let results = backend
        .analyses()
        .iter()
        .filter(|analysis| !analysis.is_for_arguments())
        .flat_map(|analysis| &analysis.vocabulary.registers)
        .collect_vec();
    let is_for_arguments = bank.members.iter().all(|member| analysis.vocabulary.registers.contains(member))
        || !results.is_empty() && !results.into_iter().any(is_inside);
    (is_isolated && is_for_arguments).then_some((bank, others))
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::messages;

    #[test]
    fn the_general_registers_are_no_parameter_bank() {
        assert_eq!(
            messages(&LINT, &LINT.bad.replace("CCAssignToReg<[P0, P1]>", "CCAssignToReg<[R0]>")),
            [""; 0]
        );
    }
}
