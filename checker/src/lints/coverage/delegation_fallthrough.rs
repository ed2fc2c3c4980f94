use crate::analysis::{Analysis, Witness};
use crate::assignment::Effect;
use crate::backend::Backend;
use crate::exploration::{Input, Kind, Trace};
use crate::finding::{Finding, Level};
use crate::lints::support::phrases::under_calling_conv;
use crate::lints::support::{answerable_analyses, chooses_abi};
use crate::lints::{Group, Lint};
use crate::target::{Action, Rule, RuleId};

pub(crate) static LINT: Lint = Lint {
    name: "delegation-fallthrough",
    group: Group::Coverage,
    level: Level::Note,
    summary: "A value that the chosen convention gives up on, and that another ABI's rules then place.",
    explanation: "`CCDelegateTo` ends the walk only if the value is placed. Otherwise the rules after it go on, even \
though `CCIfCC` or a subtarget test has picked an ABI. Some ABIs rely on this; in others it hides a missing rule.

It is a warning if the chosen convention ties its banks together with shadows, and the value takes a register without one.",
    bad: "def CC_Toy_Fast : CallingConv<[CCIfType<[i32], CCAssignToReg<[R4, R5]>>]>;
def CC_Toy : CallingConv<[
  CCIfCC<\"CallingConv::Fast\", CCDelegateTo<CC_Toy_Fast>>,
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCAssignToStack<4, 4>
]>;",
    good: "def CC_Toy_Fast : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R4, R5]>>,
  CCAssignToStack<4, 4>
]>;
def CC_Toy : CallingConv<[
  CCIfCC<\"CallingConv::Fast\", CCDelegateTo<CC_Toy_Fast>>,
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCAssignToStack<4, 4>
]>;",
    check: |backend| answerable_analyses(backend).flat_map(|analysis| check(backend, analysis)).collect(),
};

fn check(backend: &Backend, analysis: &Analysis) -> Vec<Finding> {
    let choices = analysis.rules().filter(|&rule| chooses_abi(&backend.program, rule)).collect::<Vec<_>>();
    let failed_choice = |trace: &Trace, _: &Input| {
        let mut events = trace.is_assigned().then(|| trace.events())?;
        events
            .find(|event| event.effect == Effect::Returned && choices.contains(&event.rule))
            .map(|event| event.rule)
    };
    let witnesses = analysis.up_to(Kind::Legal).ending_in(Input::is_plain).witnesses_by(failed_choice);
    witnesses.into_iter().filter_map(|(rule, witness)| report(backend, rule, witness)).collect()
}

fn report(backend: &Backend, rule: RuleId, witness: Witness<'_>) -> Option<Finding> {
    let target = &backend.target;
    let (callee, placing) =
        (target[target[rule].delegate()?].name, witness.occurrence.trace.last().placing_rule()?);
    let (value, place, other) =
        (&witness.last().argument, witness.last().places(), target[placing.convention].name);
    let under = under_calling_conv(&witness.layout);
    let finding = LINT
        .at_rule(
            backend,
            rule,
            format!("`{callee}` gives up on {value}{under}, and `{other}` then puts it in {place}"),
        )
        .label(target[placing].span, "this places it")
        .help(format!("if that is not meant, give `{callee}` a rule for it"));
    let keeps_shadows = |rule: &Rule| matches!(rule.action, Action::Register { shadows: Some(_), .. });
    let shadowing = target[target[rule].delegate()?].rules.iter().find(|it| keeps_shadows(it));
    let skips = witness.call_set.is_general()
        && !target[placing].registers().is_empty()
        && !keeps_shadows(&target[placing]);
    let finding = match shadowing.filter(|_| skips) {
        Some(rule) => finding
            .level(Level::Warning)
            .label(rule.span, "it skips the shadows that keep these arguments in order"),
        None => finding.pedantic_if(backend.is_mature()),
    };
    Some(finding.shown_by(witness.layout))
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::messages;

    #[test]
    fn an_unconditional_helper_is_meant_to_give_up() {
        let spec = "def Regs : CallingConv<[CCIfType<[i32], CCAssignToReg<[R0]>>]>;
            def CC : CallingConv<[CCDelegateTo<Regs>, CCAssignToStack<4, 4>]>;";
        assert_eq!(messages(&LINT, spec), [""; 0]);
    }

    #[test]
    fn so_is_a_helper_for_vectors_that_a_subtarget_chooses() {
        let spec = r#"def Vectors : CallingConv<[CCIfType<[v4i32], CCAssignToReg<[V0]>>]>;
        def CC : CallingConv<[CCIf<"ST.hasSimd()", CCDelegateTo<Vectors>>, CCAssignToStack<0, 0>]>;"#;
        assert_eq!(messages(&LINT, spec), [""; 0]);
    }
}
