use super::straddling_rules;
use crate::analysis::{Analysis, Occurrence, Witness};
use crate::assignment::Effect;
use crate::backend::Backend;
use crate::exploration::{Input, Kind, Trace};
use crate::finding::{Finding, Level};
use crate::lints::support::argument_analyses;
use crate::lints::support::phrases::under_calling_conv;
use crate::lints::{Group, Lint};
use crate::target::RuleId;
use crate::types::Flags;

pub(crate) static LINT: Lint = Lint {
    name: "split-straddle",
    group: Group::SplitValues,
    level: Level::Note,
    summary: "A two-part integer or float lands half in a register and half on the stack.",
    explanation: "The parts of a split value go through the rules one at a time, so the first may get the last \
register. Some ABIs allow that; others, such as x86-64 for i128, want the whole value on the stack. It is a warning if \
the first part passes a `CCIfSplit` rule on the way, which shows that the author meant to keep the parts together.",
    bad: "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R0, R1, R2]>>,
  CCAssignToStack<4, 4>
]>;",
    good: "def CC_Toy : CallingConv<[
  CCIfSplit<CCAssignToReg<[R0, R1]>>,
  CCIfSplit<CCAssignToStackWithShadow<4, 8, [R2]>>,
  CCIfType<[i32], CCAssignToReg<[R0, R1, R2]>>,
  CCAssignToStack<4, 4>
]>;",
    check: |backend| argument_analyses(backend).flat_map(|analysis| check(backend, analysis)).collect(),
};

/// The rule that gives the first half its register.
fn cause(trace: &Trace) -> Option<RuleId> {
    straddling_rules(trace).map(|rules| rules.0)
}

fn check(backend: &Backend, analysis: &Analysis) -> Vec<Finding> {
    let halves = analysis.up_to(Kind::Compound).ending_in(super::is_split_in_two);
    let witnesses = halves.witnesses_by(|trace, _| cause(trace));
    let passes_split_rule =
        |trace: &Trace, _: &Input| cause(trace).is_some() && split_rule(backend, trace).is_some();
    let tests_split = !witnesses.is_empty() && analysis.vocabulary.flags.contains(Flags::SPLIT);
    let unmeant = if tests_split { halves.first_occurrences(passes_split_rule) } else { Vec::new() };
    let plainest = |(rule, shortest)| {
        let own = unmeant.iter().filter(|found| cause(found.trace) == Some(rule));
        own.filter(|found| is_own_rule(found)).find_map(Occurrence::replay).unwrap_or(shortest)
    };
    witnesses.into_iter().map(plainest).filter_map(|witness| report(backend, witness)).collect()
}

fn split_rule(backend: &Backend, trace: &Trace) -> Option<RuleId> {
    let mut rules = trace.parts[0].events.iter().map(|event| event.rule);
    rules.find(|&rule| backend.program.compiled(rule).wanted_flags().contains(Flags::SPLIT))
}

/// A special calling convention that merely falls back on the rule was not in its author's mind.
fn is_own_rule(found: &Occurrence<'_>) -> bool {
    found.call_set.is_general() || found.trace.events().all(|event| event.effect != Effect::Returned)
}

fn report(backend: &Backend, witness: Witness<'_>) -> Option<Finding> {
    let (trace, placed) = (witness.occurrence.trace, witness.last());
    let (register_rule, stack_rule) = straddling_rules(trace)?;
    let (register, under) = (placed.registers().next()?, under_calling_conv(&witness.layout));
    let mut finding = LINT
        .at_rule(backend, register_rule, format!("{} can land half in {register} and half on the stack{under}", placed.argument))
        .label(backend.target[stack_rule].span, "this takes the other half")
        .help(format!(
            "if the ABI keeps it whole, put two `CCIfSplit` rules first: one with the registers that can start a pair, \
             and a `CCAssignToStackWithShadow` that burns {register}"
        ));
    if let Some(rule) = split_rule(backend, trace).filter(|_| is_own_rule(&witness.occurrence)) {
        finding = finding
            .level(Level::Warning)
            .label(backend.target[rule].span, "this rule for split values does not prevent it");
    }
    Some(finding.pedantic_if(backend.is_mature()).shown_by(witness.layout))
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::messages;

    #[test]
    fn half_a_cure_is_a_warning() {
        let spec = LINT.good.replace("  CCIfSplit<CCAssignToStackWithShadow<4, 8, [R2]>>,\n", "");
        assert_eq!(messages(&LINT, &spec), ["warning: i64 can land half in R2 and half on the stack"]);
    }

    #[test]
    fn a_calling_convention_that_falls_back_on_the_rule_is_only_a_note() {
        let spec = r#"def Own : CallingConv<[CCIfType<[i32], CCAssignToReg<[R1]>>]>;
        def CC : CallingConv<[
          CCIfCC<"CallingConv::GHC", CCDelegateTo<Own>>,
          CCIfSplit<CCAssignToReg<[R0]>>, CCIfSplit<CCAssignToStackWithShadow<4, 8, [R1]>>,
          CCIfType<[i32], CCAssignToReg<[R0, R1]>>, CCAssignToStack<4, 4>]>;"#;
        let expected = "note: i64 can land half in R0 and half on the stack under CallingConv::GHC";
        assert_eq!(messages(&LINT, spec), [expected]);
    }
}
