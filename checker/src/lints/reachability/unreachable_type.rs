use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Activity;
use super::hiders::Hiders;
use crate::backend::Backend;
use crate::exploration::Kind;
use crate::finding::{Finding, Fix, Level};
use crate::lints::support::edits;
use crate::lints::support::phrases::listed;
use crate::lints::{Group, Lint};
use crate::span::Span;
use crate::target::RuleId;
use crate::types::ValueType;

pub(crate) static LINT: Lint = Lint {
    name: "unreachable-type",
    group: Group::Reachability,
    level: Level::Note,
    summary: "A member of a live rule's type list that the rule never acts on.",
    explanation: "Earlier rules place or convert every value of that type, so the list promises more than the rule \
does. It is harmless unless the rule was meant to apply to the type. It is a warning if the rule is left with \
illegal types alone.",
    bad: "def CC_Toy : CallingConv<[
  CCIfType<[i8], CCPromoteToType<i32>>,
  CCIfType<[i8, i32], CCAssignToStack<4, 4>>
]>;",
    good: "def CC_Toy : CallingConv<[
  CCIfType<[i8], CCPromoteToType<i32>>,
  CCIfType<[i32], CCAssignToStack<4, 4>>
]>;",
    check,
};

fn check(backend: &Backend) -> Vec<Finding> {
    let activity = Activity::new(backend);
    let dead_types = |rule: RuleId| -> Vec<ValueType> {
        let acts = activity.of(rule).into_iter().flatten().filter(|act| act.is_effective());
        let live: FxHashSet<ValueType> = acts.map(|act| act.location_type).collect();
        let listed = backend.program.compiled(rule).types.iter().flatten().copied();
        listed.filter(|ty| !live.is_empty() && !live.contains(ty)).collect()
    };
    let by_rule = backend.program.all_rules().map(|rule| (rule, dead_types(rule))).collect_vec();
    // A list may be shared between rules, and its member is needed if any of them needs it.
    let needed = by_rule
        .iter()
        .flat_map(|(rule, dead)| backend.target[*rule].listed_types().filter(|ty| !dead.contains(&ty.value)));
    let needed: FxHashSet<Span> = needed.map(|ty| ty.span).collect();
    by_rule.iter().filter_map(|&(rule, _)| report(backend, rule, &needed)).collect()
}

fn report(backend: &Backend, rule: RuleId, needed: &FxHashSet<Span>) -> Option<Finding> {
    let members = backend.target[rule].listed_types().collect_vec();
    let dead = members.iter().filter(|ty| !needed.contains(&ty.span)).collect_vec();
    let span = Some(dead.first()?.span).filter(|&span| backend.target[rule].span.contains(span))?;
    let types = listed(dead.iter().map(|ty| ty.value));
    let spans = members.iter().map(|ty| ty.span).collect_vec();
    let deletion = edits::delete_members(backend, rule, &spans, |index| !needed.contains(&spans[index]));
    let finding = LINT
        .at(span, format!("this rule never acts on {types}"))
        .level(if loses_all_legal_types(backend, rule) { Level::Warning } else { Level::Note })
        .within(backend.target[rule.convention].name)
        .fix(Fix::safe(format!("Remove {types} from the list"), deletion));
    Some(Hiders::of(backend, rule, |ty| dead.iter().any(|dead| dead.value == ty)).label(backend, finding))
}

fn loses_all_legal_types(backend: &Backend, rule: RuleId) -> bool {
    let compiled = backend.program.compiled(rule);
    backend.analyses_of(rule).all(|analysis| {
        let (legal, mut acts) = (&analysis.lowering.legal, analysis.exploration.reach.acts_of(rule).iter());
        let is_legal = |ty: ValueType| legal.get(ty).is_some();
        !legal.source.is_guess()
            && compiled.types.iter().flatten().any(|&ty| is_legal(ty))
            && !acts.any(|act| {
                act.is_effective() && (act.kind != Kind::Hypothetical || is_legal(act.location_type))
            })
    })
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::{fixed, messages, rules};

    #[test]
    fn removes_members_anywhere_in_the_list() {
        let list = |types| {
            rules(&format!(
                "CCIfType<[i1, i8, i16], CCPromoteToType<i32>>, CCIfType<[{types}], CCAssignToStack<4, 4>>"
            ))
        };
        assert_eq!(fixed(&LINT, &list("i1, i32, i8, f32, i16")), list("i32, f32"));
    }

    #[test]
    fn a_shared_list_is_needed_by_its_other_user() {
        let list =
            "CCIfType<Small, CCIfType<[i8], CCPromoteToType<i32>>>, CCIfType<Small, CCAssignToStack<4, 4>>";
        assert_eq!(messages(&LINT, &format!("defvar Small = [i8, i32];\n{}", rules(list))), [""; 0]);
    }

    #[test]
    fn a_rule_left_with_illegal_types_is_as_good_as_dead() {
        let list = "CCIfType<[i32], CCAssignToStack<4, 4>>, CCIfType<[i32, i64], CCAssignToReg<[R0]>>";
        let with = |legal| messages(&LINT, &format!("{}\n// cclint.toml\nlegal = {legal}", rules(list)));
        assert_eq!(with(r#"["i32"]"#), ["warning: this rule never acts on i32"]);
        assert_eq!(with(r#"["i32", "i64"]"#), ["note: this rule never acts on i32"]);
    }
}
