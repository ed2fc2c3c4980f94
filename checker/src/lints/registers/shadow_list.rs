use crate::backend::Backend;
use crate::finding::{Finding, Level};
use crate::lints::support::phrases::counted;
use crate::lints::{Group, Lint};
use crate::target::{Action, RuleId};

pub(crate) static LINT: Lint = Lint {
    name: "shadow-list",
    group: Group::Registers,
    level: Level::Error,
    summary: "A shadow list of the wrong length, or an empty one.",
    explanation: "`CCAssignToRegWithShadow` pairs its two lists by position, and llvm-tblgen rejects lists of \
different lengths. Where a register needs no shadow, let it shadow itself. An empty list is a warning: it shadows \
nothing, and llvm-tblgen crashes or writes C++ that does not compile.",
    bad: "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToRegWithShadow<[R0, R1], [F0]>>,
  CCAssignToStack<4, 4>
]>;",
    good: "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToRegWithShadow<[R0, R1], [F0, F1]>>,
  CCAssignToStack<4, 4>
]>;",
    check: |backend| backend.program.all_rules().filter_map(|rule| check(backend, rule)).collect(),
};

fn check(backend: &Backend, id: RuleId) -> Option<Finding> {
    let rule = &backend.target[id];
    let at_action =
        |message: String| LINT.at(rule.action_span, message).within(backend.target[id.convention].name);
    let empty = |plain: &str| {
        at_action("the shadow list is empty".into()).level(Level::Warning).help(format!("use `{plain}`"))
    };
    match &rule.action {
        Action::Stack { shadows: Some(shadows), .. } if shadows.is_empty() => Some(empty("CCAssignToStack")),
        Action::Register { shadows: Some(shadows), .. } if shadows.is_empty() => Some(empty("CCAssignToReg")),
        Action::Register { registers, shadows: Some(shadows), .. } if shadows.len() != registers.len() => {
            let message = format!(
                "this lists {} but {}",
                counted(registers.len(), "register"),
                counted(shadows.len(), "shadow")
            );
            Some(
                at_action(message).help(
                    "the lists are paired by position; a register that needs no shadow can shadow itself",
                ),
            )
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::{messages, rules};

    #[test]
    fn an_empty_list_is_a_warning() {
        assert_eq!(
            messages(&LINT, &rules("CCAssignToRegWithShadow<[R0], []>")),
            ["warning: the shadow list is empty"]
        );
    }

    #[test]
    fn a_stack_rule_may_shadow_any_number() {
        assert_eq!(messages(&LINT, &rules("CCAssignToStackWithShadow<4, 4, [R0, R1, R2]>")), [""; 0]);
    }
}
