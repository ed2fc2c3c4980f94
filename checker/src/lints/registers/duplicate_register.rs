use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::backend::Backend;
use crate::finding::{Finding, Fix, Level};
use crate::lints::support::edits;
use crate::lints::{Group, Lint};
use crate::target::{Action, RuleId};

pub(crate) static LINT: Lint = Lint {
    name: "duplicate-register",
    group: Group::Registers,
    level: Level::Warning,
    summary: "A register listed twice in one rule.",
    explanation: "The second entry is never chosen, since the register is taken by then. It is usually a slip for the \
next register, which leaves the convention one register short. Shadows may repeat.",
    bad: "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R0, R1, R1, R3]>>,
  CCAssignToStack<4, 4>
]>;",
    good: "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R0, R1, R2, R3]>>,
  CCAssignToStack<4, 4>
]>;",
    check: |backend| backend.program.all_rules().filter_map(|rule| check(backend, rule)).collect(),
};

fn check(backend: &Backend, rule: RuleId) -> Option<Finding> {
    let Action::Register { registers, shadows, .. } = &backend.target[rule].action else { return None };
    let mut seen = FxHashSet::default();
    let is_repeat = registers.iter().map(|register| !seen.insert(register.value)).collect_vec();
    let repeat = registers[is_repeat.iter().position(|&is_repeat| is_repeat)?];
    let first = registers.iter().find(|register| register.value == repeat.value)?;
    let name = backend.target[repeat.value].name;
    let spans = registers.iter().map(|register| register.span).collect_vec();
    let deletion =
        edits::delete_members(backend, rule, &spans, |index| is_repeat[index]).filter(|_| shadows.is_none());
    let finding = LINT
        .at_rule(backend, rule, format!("{name} is listed twice, and the second is never chosen"))
        .help("name the register that was meant, or remove the repeat")
        .fix(Fix::safe("Remove the repeat", deletion));
    let is_written_here = finding.span.contains(repeat.span) && first.span != repeat.span;
    Some(if is_written_here {
        Finding { span: repeat.span, ..finding.label(first.span, "first listed here") }
    } else {
        finding
    })
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::{messages, rules};

    #[test]
    fn shadows_may_repeat() {
        assert_eq!(messages(&LINT, &rules("CCAssignToRegWithShadow<[R0, R2], [R0, R0]>")), [""; 0]);
    }
}
