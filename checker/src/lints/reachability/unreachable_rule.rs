use std::collections::BTreeSet;

use itertools::Itertools;

use super::Activity;
use super::hiders::{Hiders, MAX_LABELS};
use super::precedence::forestallers;
use crate::assignment::{Effect, Event};
use crate::backend::Backend;
use crate::call::Condition;
use crate::exploration::CallSet;
use crate::exploration::POINTER_ATTRIBUTES;
use crate::finding::{Finding, Fix, Level};
use crate::lints::support::edits;
use crate::lints::{Group, Lint};
use crate::target::{Action, RuleId};
use crate::types::Flags;

pub(crate) static LINT: Lint = Lint {
    name: "unreachable-rule",
    group: Group::Reachability,
    level: Level::Warning,
    summary: "A rule that no signature makes act.",
    explanation: "Rules are tried from the top, and the first that places a value ends the walk. A rule is dead if \
earlier ones, alone or together, take all its values; if its registers are always taken by then; if its type has been \
converted; if its tests contradict each other; or if it tests Split on a result, which never has that flag.

What follows from the rules above it in its own convention is proved from those alone, whatever ran before. \
Otherwise a rule counts as live if any type or subtarget could reach it, legal or not. The fix deletes it, which changes no \
layout, but a dead rule is often a right one in the wrong place.",
    bad: "def CC_Toy : CallingConv<[
  CCAssignToStack<4, 4>,
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>
]>;",
    good: "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCAssignToStack<4, 4>
]>;",
    check,
};

/// Finding a cause and a fix takes a pass over the convention, so later dead rules go without.
const MAX_EXPLAINED: usize = 200;

const REGISTERS_TAKEN: &str = "its registers are always taken by the time a value gets here";
const LIST_OTHERS: &str = "list other registers, move the rule up, or delete it";
const VALUES_TAKEN: &str = "earlier rules take every value that it would match";
const MOVE_ABOVE: &str = "move it above them, or delete it";

fn check(backend: &Backend) -> Vec<Finding> {
    let activity = Activity::new(backend);
    let is_idle =
        |rule: RuleId| activity.of(rule).is_some_and(|mut acts| !acts.any(|act| act.is_effective()));
    let is_dead = |&rule: &RuleId| {
        backend.target[rule].action != Action::Broken
            && (is_idle(rule) || forestallers(&backend.program, rule).is_some())
    };
    // A class or a loop gives several rules one text, which is needed if any of them is.
    let by_text = backend.program.all_rules().into_group_map_by(|&rule| backend.target[rule].span);
    let dead = by_text.into_values().filter(|rules| rules.iter().all(is_dead)).map(|rules| rules[0]);
    let report = |(index, rule)| {
        if index >= MAX_EXPLAINED {
            return LINT.at_rule(backend, rule, "this rule never acts");
        }
        let is_exhausted = |&rule: &RuleId| {
            activity.of(rule).into_iter().flatten().any(|act| act.effect == Effect::Exhausted)
        };
        let exhausted = backend.program.row_from(rule).find(is_exhausted);
        let finding = match (forestallers(&backend.program, rule).filter(|_| !is_idle(rule)), exhausted) {
            (Some(earlier), _) => forestalled(backend, rule, &earlier),
            (None, Some(met)) => always_taken(backend, rule, met),
            (None, None) => never_met(backend, rule),
        };
        // A rule for a pointer's attribute that only the pointer's type hides is misplaced, and not spare.
        let compiled = backend.program.compiled(rule);
        let is_misplaced = compiled.types.is_none()
            && compiled.wanted_flags().intersects(POINTER_ATTRIBUTES.into_iter().collect())
            && forestallers(&backend.program, rule).is_none();
        finding.fix(Fix::safe("Delete the rule", edits::delete_rule(backend, rule).filter(|_| !is_misplaced)))
    };
    dead.sorted().enumerate().map(report).collect()
}

fn dead(backend: &Backend, rule: RuleId, cause: &str) -> Finding {
    LINT.at_rule(backend, rule, format!("this rule never acts: {cause}"))
}

fn forestalled(backend: &Backend, rule: RuleId, earlier: &BTreeSet<RuleId>) -> Finding {
    let has_registers = |&rule: &RuleId| !backend.target[rule].registers().is_empty();
    let finding = match earlier.iter().any(has_registers) {
        true => dead(backend, rule, REGISTERS_TAKEN).help(LIST_OTHERS),
        false => dead(backend, rule, VALUES_TAKEN).help(MOVE_ABOVE),
    };
    earlier.iter().take(MAX_LABELS).fold(finding, |finding, taker| {
        let message = match backend.target[*taker].action {
            Action::Register { .. } => "this hands them out first",
            Action::Convert(..) => "this converts them first",
            _ => "this takes them first",
        };
        finding.label(backend.target[*taker].span, message)
    })
}

/// `met` stands for the rule in the walks: itself, or a later one of its row.
fn always_taken(backend: &Backend, rule: RuleId, met: RuleId) -> Finding {
    let (target, own) = (&backend.target, backend.target[rule].registers());
    if own.is_empty() {
        return dead(backend, rule, "its register list is empty");
    }
    let earlier = backend.analyses_of(rule).filter_map(|analysis| {
        let mut parts = analysis.exploration.rule_paths().flat_map(|(.., trace)| &trace.parts);
        let is_met = |event: &Event| event.rule == rule || event.rule == met;
        parts.find_map(|part| Some(&part.events[..part.events().position(is_met)?]))
    });
    let overlaps = |other: &RuleId| {
        target[*other].registers().iter().cartesian_product(own).any(|(a, b)| target.alias(a.value, b.value))
    };
    let takers = earlier.flatten().map(|event| event.rule).sorted().dedup().filter(overlaps).take(MAX_LABELS);
    let finding = dead(backend, rule, REGISTERS_TAKEN).help(LIST_OTHERS);
    takers.fold(finding, |finding, taker| finding.label(target[taker].span, "this hands them out first"))
}

fn never_met(backend: &Backend, rule: RuleId) -> Finding {
    let compiled = backend.program.compiled(rule);
    let wanted = compiled.wanted_flags();
    let flag_sets = wanted.iter().take(8).powerset().map(Flags::from_iter);
    if compiled.types.as_ref().is_some_and(Vec::is_empty) {
        return dead(backend, rule, "no type passes its type tests");
    }
    if flag_sets.into_iter().all(|flags| CallSet::default().satisfying(&compiled.condition, flags).is_none())
    {
        return dead(backend, rule, "its tests contradict each other");
    }
    if wanted.intersects(Flags::SPLIT | Flags::SPLIT_END)
        && backend.analyses_of(rule).all(|analysis| !analysis.is_for_arguments())
    {
        return dead(backend, rule, "SelectionDAG never sets the Split flags on a result")
            .help("the parts of a split result arrive as plain values, one after another");
    }
    let hiders = Hiders::of(backend, rule, |ty| compiled.admits(ty));
    let finding = match backend.target[rule].delegate() {
        _ if hiders.is_empty() && compiled.condition != Condition::ALWAYS => {
            dead(backend, rule, "no value that is delegated here passes its tests")
                .help("move it to the convention that such values go to, or delete it")
        }
        _ if hiders.only_convert() => {
            dead(backend, rule, "its types have been converted by the time a value gets here").help(
                "`CCIfType` tests the converted type: name that one, or move the rule above the conversion",
            )
        }
        Some(callee) => dead(
            backend,
            rule,
            &format!("no value that gets here is one that `{}` places", backend.target[callee].name),
        )
        .help("move the rule up, or delete it"),
        None => dead(backend, rule, VALUES_TAKEN).help(MOVE_ABOVE),
    };
    hiders.label(backend, finding)
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::{fixed, messages, rules};

    #[test]
    fn names_each_cause() {
        let cause = |list: &str| {
            messages(&LINT, &rules(list)).join("\n").replace("warning: this rule never acts: ", "")
        };
        assert_eq!(
            cause("CCAssignToReg<[R0, R1]>, CCIfType<[i32], CCAssignToReg<[R1]>>, CCAssignToStack<4, 4>"),
            "its registers are always taken by the time a value gets here"
        );
        assert_eq!(
            cause(
                "CCIfType<[i8], CCPromoteToType<i32>>, CCIfType<[i8], CCAssignToReg<[R0]>>, CCAssignToStack<4, 4>"
            ),
            "its types have been converted by the time a value gets here"
        );
        assert_eq!(
            cause("CCIfVarArg<CCIfNotVarArg<CCAssignToReg<[R0]>>>, CCAssignToStack<4, 4>"),
            "its tests contradict each other"
        );
    }

    #[test]
    fn a_result_is_never_split() {
        let spec = "def RetCC : CallingConv<[CCIfSplit<CCAssignToReg<[R2]>>, CCAssignToReg<[R0]>]>;";
        assert_eq!(
            messages(&LINT, spec),
            ["warning: this rule never acts: SelectionDAG never sets the Split flags on a result"]
        );
    }

    #[test]
    fn an_unknown_handler_may_free_registers_and_change_the_type() {
        let list = r#"CCAssignToReg<[R0]>, CCIfType<[i8], CCPromoteToType<i32>>, CCCustom<"h">, CCIfType<[i8], CCAssignToReg<[R0]>>"#;
        assert_eq!(messages(&LINT, &rules(list)), [""; 0]);
    }

    /// An unknown handler on top keeps exploration from deciding anything below it.
    fn dead_below_a_handler(list: &str) -> usize {
        messages(&LINT, &rules(&format!(r#"CCCustom<"h">, {list}"#))).len()
    }

    #[test]
    fn the_rules_above_prove_it_whatever_ran_before() {
        for list in [
            "CCAssignToReg<[R0, R1]>, CCIfType<[i32], CCAssignToReg<[R1]>>",
            "CCAssignToReg<[R0]>, CCAssignToReg<[R1]>, CCAssignToReg<[R1, R0]>",
            "CCIfType<[i32], CCAssignToStack<4, 4>>, CCIfType<[f32], CCAssignToStack<4, 4>>, CCIfType<[i32, f32], CCAssignToReg<[R0]>>",
            "CCIfInReg<CCAssignToReg<[R0]>>, CCIfVarArg<CCIfInReg<CCAssignToReg<[R0]>>>",
            "CCIfVarArg<CCAssignToReg<[R0]>>, CCIfNotVarArg<CCAssignToStack<4, 4>>, CCAssignToReg<[R0]>",
            r#"CCIf<"odd(ValNo)", CCAssignToReg<[R0]>>, CCIf<"odd(ValNo)", CCAssignToReg<[R0]>>"#,
            "CCIfType<[i8], CCPromoteToType<i32>>, CCIfType<[i8], CCAssignToReg<[R0]>>",
        ] {
            assert_eq!(dead_below_a_handler(list), 1, "{list}");
        }
    }

    #[test]
    fn the_rules_above_prove_nothing_of_a_value_that_gets_past_them() {
        for list in [
            "CCIfType<[i32], CCAssignToReg<[R0]>>, CCIfType<[i32, f32], CCAssignToReg<[R0]>>",
            "CCIfVarArg<CCIfInReg<CCAssignToReg<[R0]>>>, CCIfInReg<CCAssignToReg<[R0]>>",
            "CCIfType<[i32], CCAssignToStack<4, 4>>, CCIfType<[i8], CCPromoteToType<i32>>, CCIfType<[i32], CCAssignToReg<[R0]>>",
            r#"CCIf<"odd(ValNo)", CCAssignToReg<[R0]>>, CCIf<"even(ValNo)", CCAssignToReg<[R0]>>"#,
            "CCAssignToReg<[R0]>, CCAssignToReg<[R0, R1]>",
        ] {
            assert_eq!(dead_below_a_handler(list), 0, "{list}");
        }
    }

    #[test]
    fn the_fix_keeps_comments_and_line_ends() {
        let spec =
            "def CC : CallingConv<[\r\n  CCAssignToStack<4, 4>, // all\r\n  CCAssignToReg<[R0]>\r\n]>;\r\n";
        assert_eq!(fixed(&LINT, spec), "def CC : CallingConv<[\r\n  CCAssignToStack<4, 4> // all\r\n]>;\r\n");
    }

    #[test]
    fn a_test_can_contradict_the_delegation() {
        let spec = r#"def Fast : CallingConv<[CCIfCC<"CallingConv::Cold", CCAssignToReg<[R0]>>, CCAssignToStack<8, 8>]>;
            def CC : CallingConv<[CCIfCC<"CallingConv::Fast", CCDelegateTo<Fast>>, CCAssignToStack<4, 4>]>;"#;
        assert_eq!(
            messages(&LINT, spec),
            ["warning: this rule never acts: no value that is delegated here passes its tests"]
        );
    }
}
