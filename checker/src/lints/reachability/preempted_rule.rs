use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::analysis::{Analysis, Occurrence, Witness};
use crate::assignment::Effect;
use crate::backend::Backend;
use crate::exploration::{Act, CallSet, Kind, Trace};
use crate::finding::{Finding, Fix, Level};
use crate::lints::support::phrases::under_calling_conv;
use crate::lints::support::{argument_analyses, chooses_abi, edits};
use crate::lints::{Group, Lint};
use crate::target::RuleId;
use crate::types::Flags;

pub(crate) static LINT: Lint = Lint {
    name: "preempted-rule",
    group: Group::Reachability,
    level: Level::Warning,
    summary: "A byval, sret, nest or swift rule that a plain rule beats while registers last.",
    explanation: "Such an argument is a pointer, so a plain rule for pointer-sized integers matches it too. If that \
rule comes first, directly or in a convention that delegates, the special rule applies only once the registers have run \
out. For byval the callee then gets the caller's own object and no copy.

It is a note where a special calling convention sets one register aside for its first argument, as thiscall does.",
    bad: "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCIfByVal<CCPassByVal<4, 4>>,
  CCAssignToStack<4, 4>
]>;",
    good: "def CC_Toy : CallingConv<[
  CCIfByVal<CCPassByVal<4, 4>>,
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCAssignToStack<4, 4>
]>;",
    check,
};

const ATTRIBUTES: [(Flags, &str); 6] = [
    (Flags::BY_VAL, "byval"),
    (Flags::SRET, "sret"),
    (Flags::NEST, "nest"),
    (Flags::SWIFT_SELF, "swiftself"),
    (Flags::SWIFT_ERROR, "swifterror"),
    (Flags::SWIFT_ASYNC, "swiftasync"),
];

fn check(backend: &Backend) -> Vec<Finding> {
    let mut findings = Vec::new();
    for analysis in argument_analyses(backend) {
        for (flag, attribute) in
            ATTRIBUTES.into_iter().filter(|&(flag, _)| analysis.vocabulary.flags.contains(flag))
        {
            let cases = preemptions(analysis, flag);
            findings.extend(
                cases
                    .into_iter()
                    .map(|(plain, special, witness)| report(backend, attribute, plain, special, witness)),
            );
        }
    }
    findings
}

/// Each plain rule, the rule for `flag` that it beats, and the proof.
fn preemptions(analysis: &Analysis, flag: Flags) -> Vec<(RuleId, RuleId, Witness<'_>)> {
    let wanting =
        analysis.rules().filter(|&rule| analysis.program.compiled(rule).wanted_flags().contains(flag));
    let wanting = wanting.sorted().collect_vec();
    let wants = |rule: RuleId| wanting.binary_search(&rule).is_ok();
    let is_plainly_placed = |trace: &Trace| {
        matches!(trace.last().events.last().map(|event| event.effect), Some(Effect::Took(_)))
            && !trace.events().any(|event| wants(event.rule))
    };
    let beaten = |found: &Occurrence<'_>, plain: RuleId| {
        analysis.rule_paths(found.input, found.call_set).find_map(|rule_path| {
            // What a chosen convention leaves to its caller's later rules belongs to another ABI.
            let later = rule_path.events().skip_while(|event| event.rule != plain).take_while(|event| {
                event.effect != Effect::Returned || !chooses_abi(&analysis.program, event.rule)
            });
            later.map(|event| event.rule).find(|&rule| wants(rule))
        })
    };
    // A stack rule in between keeps every pointer away. If it kept all values away, the rule would be dead.
    let cut_off = |found: &Occurrence<'_>, plain: RuleId| {
        let is_special = |&rule: &RuleId| {
            let compiled = analysis.program.compiled(rule);
            wants(rule)
                && compiled.admits(found.input.value_type())
                && found.call_set.evaluate(&compiled.condition, found.input.flags()) == Some(true)
                && analysis.exploration.reach.acts_of(rule).iter().any(Act::is_effective)
        };
        analysis.program.rules(plain.convention).skip(plain.index as usize).find(is_special)
    };
    // Most plain rules have no such rule after them on any rule path.
    let mut beaters = FxHashSet::default();
    let any_call = CallSet::default();
    for input in analysis.inputs().iter().filter(|it| it.kind == Kind::Legal && it.flags().contains(flag)) {
        for trace in analysis.rule_paths(input, &any_call) {
            beaters.extend(trace.events().rev().map(|event| event.rule).skip_while(|&rule| !wants(rule)));
        }
    }
    let may_beat = |plain: RuleId| {
        beaters.contains(&plain) || wanting.iter().any(|&it| it.convention == plain.convention && it >= plain)
    };
    let mut cases: Vec<(RuleId, RuleId, Witness<'_>)> = Vec::new();
    let flagged = analysis.up_to(Kind::Legal).ending_in(|input| input.flags().contains(flag));
    for found in flagged.first_occurrences(|trace, _| is_plainly_placed(trace)) {
        let is_new = |&plain: &RuleId| cases.iter().all(|case| case.0 != plain) && may_beat(plain);
        let plain = found.trace.last().placing_rule().filter(is_new);
        cases.extend(plain.and_then(|plain| {
            let special = beaten(&found, plain).or_else(|| cut_off(&found, plain))?;
            Some((plain, special, found.replay()?))
        }));
    }
    cases
}

fn report(
    backend: &Backend,
    attribute: &str,
    plain: RuleId,
    special: RuleId,
    witness: Witness<'_>,
) -> Finding {
    let (target, register) = (&backend.target, witness.last().places());
    let under = under_calling_conv(&witness.layout);
    let article = if attribute == "sret" || attribute.starts_with('i') { "an" } else { "a" };
    let copy = edits::insert_before(backend, plain, &[backend.text(target[special].span).to_owned()]);
    let finding = if plain.convention == special.convention {
        let moved = copy
            .zip(edits::delete_rule(backend, special))
            .map(|(copy, deletion)| copy.into_iter().chain(deletion).collect_vec());
        LINT.at_rule(
            backend,
            special,
            format!("{article} {attribute} argument gets {register} before this rule sees it{under}"),
        )
        .label(target[plain].span, "this takes it like any other pointer")
        .help(format!("move the {attribute} rule above the plain one"))
        .fix(Fix::changing_abi(format!("Move the {attribute} rule up"), moved))
    } else {
        let callee = target[special.convention].name;
        let is_deliberate = !witness.call_set.is_general() && target[plain].registers().len() == 1;
        LINT.at_rule(
            backend,
            plain,
            format!(
                "this rule puts {article} {attribute} argument in {register} before `{callee}` sees it{under}"
            ),
        )
        .level(if is_deliberate { Level::Note } else { Level::Warning })
        .label(target[special].span, "this applies only once those registers have run out")
        .help(format!("repeat the {attribute} rule above this one"))
        .fix(Fix::changing_abi(format!("Repeat the {attribute} rule here"), copy))
    };
    finding.shown_by(witness.layout)
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::{fixed, messages, rules};

    #[test]
    fn sees_through_a_delegation() {
        let spec = "def Base : CallingConv<[CCIfByVal<CCPassByVal<4, 4>>, CCAssignToStack<4, 4>]>;
            def CC : CallingConv<[CCIfType<[i32], CCAssignToReg<[R0, R1]>>, CCDelegateTo<Base>]>;";
        assert_eq!(
            messages(&LINT, spec),
            ["warning: this rule puts a byval argument in R0 before `Base` sees it"]
        );
    }

    #[test]
    fn a_rule_for_inreg_alone_is_no_plain_rule() {
        let list = "CCIfInReg<CCAssignToReg<[R0, R1]>>, CCIfByVal<CCPassByVal<4, 4>>, CCAssignToStack<4, 4>";
        assert_eq!(messages(&LINT, &rules(list)), [""; 0]);
    }

    #[test]
    fn a_rule_that_only_other_types_reach_is_beaten_too() {
        let list = "CCIfType<[i1, i8], CCPromoteToType<i32>>, CCIfType<[i32], CCAssignToReg<[R0]>>, CCIfType<[i32], CCAssignToStack<4, 4>>, CCIfByVal<CCPassByVal<4, 4>>";
        assert_eq!(
            messages(&LINT, &rules(list)),
            ["warning: a byval argument gets R0 before this rule sees it"]
        );
    }

    #[test]
    fn the_fix_moves_the_rule() {
        assert_eq!(fixed(&LINT, LINT.bad), LINT.good);
    }

    #[test]
    fn a_helper_can_beat_its_callers_rule() {
        let spec = "def Regs : CallingConv<[CCIfType<[i32], CCAssignToReg<[R0]>>]>;
            def CC : CallingConv<[CCDelegateTo<Regs>, CCIfSRet<CCAssignToReg<[R8]>>, CCAssignToStack<4, 4>]>;";
        assert_eq!(
            messages(&LINT, spec),
            ["warning: this rule puts an sret argument in R0 before `CC` sees it"]
        );
    }
}
