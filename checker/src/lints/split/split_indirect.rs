use crate::analysis::Analysis;
use crate::assignment::Effect;
use crate::backend::Backend;
use crate::exploration::{Input, Kind, PartTrace, Trace};
use crate::finding::{Finding, Level};
use crate::lints::support::argument_analyses;
use crate::lints::{Group, Lint};
use crate::target::{Action, Conversion, RuleId};

pub(crate) static LINT: Lint = Lint {
    name: "split-indirect",
    group: Group::SplitValues,
    level: Level::Warning,
    summary: "The parts of a split value get separate pointers, or only some go indirect.",
    explanation: "`CCPassIndirect` acts on one part. Behind `CCIfSplit` it turns the first part into a pointer and \
leaves the others as values; without it, each part gets a pointer of its own. One pointer for the whole value takes a \
`CCCustom` handler that parks the parts in `State.getPendingLocs()` and gives them all one location at `isSplitEnd()`.

In a tree that defines `CCPassIndirectBySamePointer`, that action does it, but only behind `CCIfSplitFrom`: it gives \
any other value the previous argument's place.",
    bad: "def CC_Toy : CallingConv<[
  CCIfType<[i64], CCIfSplit<CCPassIndirect<i64>>>,
  CCIfType<[i64], CCAssignToReg<[X0, X1]>>,
  CCAssignToStack<8, 8>
]>;",
    good: "def CC_Toy : CallingConv<[
  CCIfType<[i64], CCCustom<\"CC_Toy_SplitIndirect\">>,
  CCIfType<[i64], CCAssignToReg<[X0, X1]>>,
  CCAssignToStack<8, 8>
]>;",
    check,
};

fn check(backend: &Backend) -> Vec<Finding> {
    let findings = argument_analyses(backend)
        .flat_map(|analysis| [torn_apart(backend, analysis), unsplit_shares(backend, analysis)]);
    findings.flatten().collect()
}

fn shares_pointer(part: &PartTrace) -> bool {
    part.events.last().is_some_and(|event| event.effect == Effect::SharedPointer)
}

fn torn_apart(backend: &Backend, analysis: &Analysis) -> Option<Finding> {
    let indirecting_rule = |trace: &Trace| {
        let rules = trace.events().map(|event| event.rule);
        rules
            .into_iter()
            .find(|&rule| matches!(backend.target[rule].action, Action::Convert(Conversion::Indirect, _)))
    };
    let is_torn = |trace: &Trace, _: &Input| {
        trace.is_assigned()
            && indirecting_rule(trace).is_some()
            && !trace.parts[1..].iter().all(shares_pointer)
    };
    let witness = analysis.up_to(Kind::Compound).ending_in(Input::is_split).witness(is_torn)?;
    let (trace, placed) = (witness.occurrence.trace, witness.last());
    let fault = match trace.parts.iter().all(|part| part.is_indirect) {
        true => format!("each part of {} gets a pointer of its own", placed.argument),
        false => format!("only part of {} goes indirect", placed.argument),
    };
    let finding = LINT
        .at_rule(backend, indirecting_rule(trace)?, format!("{fault}: {}", placed.places()))
        .help("`CCPassIndirect` acts on one part; for one pointer to the whole value, collect the parts in a `CCCustom` handler");
    Some(finding.shown_by(witness.layout))
}

fn unsplit_shares(backend: &Backend, analysis: &Analysis) -> Option<Finding> {
    let shares = |rule: RuleId| {
        matches!(backend.target[rule].action, Action::Convert(Conversion::IndirectBySamePointer, _))
    };
    analysis.rules().any(shares).then_some(())?;
    let witness = analysis.up_to(Kind::Legal).witness(|trace, _| shares_pointer(&trace.parts[0]))?;
    let message = format!(
        "{} is not split, yet reaches this action and takes the previous argument's place",
        witness.last().argument
    );
    let finding = LINT
        .at_rule(backend, witness.occurrence.trace.parts[0].placing_rule()?, message)
        .help("guard the action with `CCIfSplitFrom<[…], …>`, naming the types that go indirect");
    Some(finding.shown_by(witness.layout))
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::{messages, rules};

    #[test]
    fn tells_the_two_faults_apart() {
        assert_eq!(messages(&LINT, LINT.bad), ["warning: only part of i128 goes indirect: &X0 X1"]);
        let spec = LINT.bad.replace("CCIfSplit<CCPassIndirect<i64>>", "CCPassIndirect<i64>");
        assert_eq!(messages(&LINT, &spec), ["warning: each part of i128 gets a pointer of its own: &X0 &X1"]);
    }

    #[test]
    fn a_legal_type_goes_indirect_whole() {
        let spec = rules("CCIfType<[f128], CCPassIndirect<i64>>, CCAssignToStack<8, 8>")
            + "\n// cclint.toml\nlegal = [\"i64\", \"f128\"]";
        assert_eq!(messages(&LINT, &spec), [""; 0]);
    }
}
