use itertools::Itertools;

use crate::analysis::{Analysis, Standing};
use crate::assignment::LegalSource;
use crate::backend::Backend;
use crate::exploration::{CallSet, Kind};
use crate::finding::{Finding, Level};
use crate::lints::support::phrases::listed;
use crate::lints::{Group, Lint};
use crate::target::{Action, Conversion, RuleId};
use crate::types::{Signature, TypeAction, ValueType};

pub(crate) static LINT: Lint = Lint {
    name: "illegal-type-rule",
    group: Group::SplitValues,
    level: Level::Warning,
    summary: "A rule for a type that the legalizer removes before any convention sees it.",
    explanation: "A convention sees only legal types. Where i128 is illegal it arrives as two i64, the first with the \
Split flag, so `CCIfType<[i128], …>` never matches. Such values occur even if no front end passes one: soft-float \
libcalls take their operands that way.

Test `CCIfSplit` on the part's type instead. To treat all the parts together, as passing them behind one pointer \
needs, write a `CCCustom` handler that collects them in `State.getPendingLocs()`.

It is a note if the type is promoted rather than split, if the rule serves other types too, or if the C++ may hand \
over other types than the legal ones. The usual promotion of i1, i8 and i16 is not reported.",
    bad: "def CC_Toy : CallingConv<[
  CCIfType<[i128], CCAssignToStack<16, 16>>,
  CCIfType<[i64], CCAssignToReg<[X0, X1]>>,
  CCAssignToStack<8, 8>
]>;",
    good: "def CC_Toy : CallingConv<[
  CCIfType<[i64], CCIfSplit<CCAssignToStackWithShadow<8, 16, [X0, X1]>>>,
  CCIfType<[i64], CCAssignToReg<[X0, X1]>>,
  CCAssignToStack<8, 8>
]>;",
    check,
};

fn check(backend: &Backend) -> Vec<Finding> {
    let by_text = backend.program.all_rules().into_group_map_by(|&rule| backend.target[rule].span);
    let findings = by_text.into_values().filter_map(|rules| {
        let findings: Option<Vec<Finding>> =
            rules.into_iter().map(|rule| check_rule(backend, rule)).collect();
        findings?.into_iter().min_by_key(|finding| finding.level)
    });
    findings.collect()
}

fn check_rule(backend: &Backend, rule: RuleId) -> Option<Finding> {
    let listed = backend.program.compiled(rule).types.as_ref()?;
    let analyses = backend.analyses_of(rule).collect_vec();
    let illegal = listed
        .iter()
        .copied()
        .filter(|&ty| !ty.is_opaque() && analyses.iter().all(|analysis| never_arrives(analysis, rule, ty)));
    let illegal = illegal.collect_vec();
    let analysis = analyses
        .iter()
        .filter(|analysis| analysis.entry.standing != Standing::Auxiliary)
        .min_by_key(|analysis| analysis.entry.standing)?;
    let is_live =
        |analysis: &&Analysis| analysis.exploration.reach.acts_of(rule).iter().any(|act| act.is_effective());
    if illegal.is_empty() || !analyses.iter().any(is_live) {
        return None;
    }
    let legalizer = analysis.lowering.richest_legalizer();
    let actions = illegal.iter().filter_map(|&ty| Some((ty, legalizer.action(ty)?)));
    let (ty, action) = actions.rev().max_by_key(|(_, action)| action.count > 1)?;
    let is_whole_rule = illegal.len() == listed.len();
    let is_promotion = matches!(
        backend.target[rule].action,
        Action::Convert(Conversion::Promote | Conversion::PromoteToUpperBits, _)
    );
    if action.count == 1 && (!is_whole_rule || is_promotion) {
        return None;
    }
    let is_sure = match analysis.lowering.legal.source {
        LegalSource::Settings => true,
        LegalSource::Rules => ty.bits() > 64 && !ty.is_vector(),
        _ => !backend.facts.recasts_parts && !backend.facts.legal_types_incomplete,
    };
    let level = if is_sure && is_whole_rule && action.count > 1 { Level::Warning } else { Level::Note };
    Some(report(backend, analysis, rule, &illegal, (ty, action)).level(level))
}

/// Whether neither the legalizer, nor a conversion, nor C++ can bring a type to a rule.
fn never_arrives(analysis: &Analysis, rule: RuleId, ty: ValueType) -> bool {
    let makes_it = |other: RuleId| match (
        &analysis.program.target[other].action,
        &analysis.program.compiled(other).function,
    ) {
        (Action::Convert(_, made), _) => made.value == ty,
        (Action::Custom(_), Some(Ok(_))) => analysis.exploration.reach.undecided.contains(&rule),
        (Action::Custom(_) | Action::Broken, _) => true,
        _ => false,
    };
    let acts = analysis.exploration.reach.acts_of(rule);
    analysis.lowering.legal.get(ty).is_none()
        && !acts.iter().any(|act| act.location_type == ty && act.kind != Kind::Hypothetical)
        && !analysis
            .rules()
            .filter(|other| other.convention != rule.convention || *other < rule)
            .any(makes_it)
}

fn report(
    backend: &Backend,
    analysis: &Analysis,
    rule: RuleId,
    illegal: &[ValueType],
    (ty, action): (ValueType, TypeAction),
) -> Finding {
    let TypeAction { part, count } = action;
    let arrives = match count {
        1 => format!("promotes {ty} to {part}"),
        2 => format!("hands {ty} over as two {part}"),
        _ => format!("hands {ty} over as {count} parts of {part}"),
    };
    let libcalls = if ty.is_vector() {
        ""
    } else {
        "soft-float libcalls pass such values too, even if no front end does; "
    };
    let help = match count {
        1 => format!("the value arrives as {part}, so the rules for {part} decide its place"),
        _ if analysis.is_for_arguments() => format!(
            "{libcalls}match the first part with `CCIfType<[{part}], CCIfSplit<…>>`, or collect all the parts in a \
             `CCCustom` handler"
        ),
        _ => format!(
            "{libcalls}the parts of a result carry no Split flag, so the rules for {part} place them one by one"
        ),
    };
    let call_set = analysis.narrow(&CallSet::default(), &crate::call::Condition::ALWAYS, Default::default());
    let layout = call_set.and_then(|call_set| {
        analysis.lay_out(&Signature { arguments: vec![ty.into()], named: None }, &call_set)
    });
    LINT.at_rule(
        backend,
        rule,
        format!("this rule never sees {}: the legalizer {arrives} first", listed(illegal)),
    )
    .help(help)
    .shown_by(layout.filter(|layout| layout.parts().next().is_some_and(|first| first.value_type == part)))
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::{messages, rules};

    fn on_i32(list: &str) -> Vec<String> {
        messages(
            &LINT,
            &(rules(&format!("{list}, CCAssignToStack<4, 4>")) + "\n// cclint.toml\nlegal = [\"i32\"]"),
        )
    }

    #[test]
    fn says_what_arrives_instead() {
        assert_eq!(
            on_i32("CCIfType<[f64], CCAssignToStack<8, 8>>"),
            ["warning: this rule never sees f64: the legalizer hands f64 over as two i32 first"]
        );
        assert_eq!(
            on_i32("CCIfType<[i8], CCAssignToStack<1, 1>>"),
            ["note: this rule never sees i8: the legalizer promotes i8 to i32 first"]
        );
    }

    #[test]
    fn boilerplate_and_converted_types_are_fine() {
        assert_eq!(on_i32("CCIfType<[i8, i16], CCPromoteToType<i32>>"), [""; 0]);
        assert_eq!(
            on_i32("CCIfInReg<CCPromoteToType<i64>>, CCIfType<[i64], CCAssignToStack<8, 8>>"),
            [""; 0]
        );
    }

    #[test]
    fn a_result_is_not_sent_to_the_split_flag() {
        let spec = LINT.bad.replace("CC_Toy", "RetCC_Toy");
        let findings = crate::fixture::Fixture::new(&spec).findings();
        let finding = findings.iter().find(|finding| finding.lint == LINT.name).unwrap();
        assert!(finding.help.as_ref().unwrap().contains("carry no Split flag"), "{finding:?}");
    }
}
