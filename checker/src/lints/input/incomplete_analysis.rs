use itertools::Itertools;

use crate::backend::Backend;
use crate::cpp::Stop;
use crate::exploration::Ending;
use crate::finding::{Finding, Level};
use crate::lints::support::phrases::listed;
use crate::lints::{Group, Lint};
use crate::target::Action;

pub(crate) static LINT: Lint = Lint {
    name: "incomplete-analysis",
    group: Group::Input,
    level: Level::Note,
    summary: "Part of a convention could not be analysed, so findings may be missing.",
    explanation: "Either a handler or predicate is missing or leaves the C++ that cclint runs, or the convention has \
more states than the exploration budget covers. What is unknown never supports a finding, so those that are shown \
still hold.",
    bad: "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCCustom<\"CC_Toy_Pair\">>,
  CCAssignToStack<4, 4>
]>;",
    good: "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCAssignToStack<4, 4>
]>;",
    check: |backend| out_of_budget(backend).into_iter().chain(unreadable(backend)).collect(),
};

fn out_of_budget(backend: &Backend) -> Option<Finding> {
    let unfinished = backend.analyses().iter().filter(|analysis| !analysis.exploration.is_complete);
    let conventions = unfinished.map(|analysis| &backend.target[analysis.entry.convention]).collect_vec();
    let names = listed(conventions.iter().map(|convention| format!("`{}`", convention.name)));
    let message = format!("exploring {names} passed the limit on work, so findings may be missing");
    Some(
        LINT.at(conventions.first()?.span, message)
            .help("fewer independent subtarget tests make the search smaller"),
    )
}

fn unreadable(backend: &Backend) -> Option<Finding> {
    let traces = backend.analyses().iter().flat_map(|analysis| analysis.exploration.traces());
    let stops = traces.filter_map(|trace| match &trace.last().ending {
        Ending::Stopped(stop) => match &**stop {
            Stop::Unknown { reason, .. } => Some((&backend.target[trace.last().events.last()?.rule], reason)),
            Stop::Abort { .. } => None,
        },
        _ => None,
    });
    let stops = stops.filter(|(rule, _)| rule.action != Action::Broken);
    let mut stops =
        stops.map(|(rule, reason)| (rule.action_span, reason)).sorted().unique_by(|&(_, reason)| reason);
    let (span, reason) = stops.next()?;
    let finding = LINT.at(span, format!("what follows from this rule is unknown: {reason}"));
    Some(stops.fold(finding, |finding, (span, reason)| finding.label(span, reason)))
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::messages;

    #[test]
    fn many_independent_queries_end_at_the_budget() {
        let rules: String =
            (0..60).map(|n| format!(r#"CCIf<"ST.has{n}()", CCAssignToReg<[R{n}]>>,"#)).collect();
        let found = messages(&LINT, &format!("def CC : CallingConv<[{rules} CCAssignToStack<4, 4>]>;"));
        assert_eq!(found, ["note: exploring `CC` passed the limit on work, so findings may be missing"]);
    }
}
