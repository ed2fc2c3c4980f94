use crate::types::Flags;
use itertools::Itertools;

use super::toy::{callee, tablegen};
use super::{declared_analyses, party, sides};
use crate::analysis::Witness;
use crate::assignment::Effect;
use crate::backend::Backend;
use crate::cpp::host::HandPlace;
use crate::exploration::{Input, Kind, Trace};
use crate::finding::{Finding, Level};
use crate::layout::PlacedPart;
use crate::lints::support::phrases::under_calling_conv;
use crate::lints::{Group, Lint};
use crate::machine::Lowered;
use crate::span::Span;
use crate::target::{Action, RuleId};
use crate::types::Signature;

pub(crate) static LINT: Lint = Lint {
    name: "unhandled-location",
    group: Group::Contract,
    level: Level::Error,
    summary: "The rules give a stack slot or a conversion that the lowering code refuses or ignores.",
    explanation: "The code after `Analyze…` has to move each value to its location. It often asserts that a result is \
in a register, or switches over the kinds of `LocInfo` with an `llvm_unreachable` for the rest. cclint runs it on the \
shortest signature for each kind of location that the rules give, and reports an abort that goes away without that \
value. Only the C, Fast and Cold calling conventions are tried.

It is a warning if the code moves the other values, and never asks for the offset or for the `LocInfo`.",
    bad: concat!(tablegen!(), callee!("", "  for (CCValAssign &VA : Locs)\n    assert(VA.isRegLoc());\n")),
    good: concat!(tablegen!(), callee!("", "  for (CCValAssign &VA : Locs)\n    assert(VA.isRegLoc() || VA.isMemLoc());\n")),
    check,
};

/// Entry conventions that are named in one function share the code that moves their values.
fn check(backend: &Backend) -> Vec<Finding> {
    let kind = |trace: &Trace, input: &Input| {
        trace.is_assigned().then_some(())?;
        let conversion = match backend.target[culprit(trace)?].action {
            Action::Convert(conversion, ty) => Some((conversion as u8, ty.value.is_float())),
            _ => None,
        };
        (input.is_plain() || conversion.is_some()).then_some(conversion)
    };
    let is_whole = |input: &Input| input.parts.len() == 1 && !input.flags().contains(Flags::BY_VAL);
    let witnesses = declared_analyses(backend)
        .flat_map(|it| it.up_to(Kind::Legal).ending_in(is_whole).witnesses_by(kind));
    let lowering = |witness: &Witness<'_>| {
        let entry = &witness.occurrence.analysis.entry;
        let chooser = backend.factory.cpp().library.enclosing(entry.uses[0].span).map(|it| it.span);
        (chooser, witness.occurrence.analysis.is_for_arguments(), witness.layout.signature.named.is_some())
    };
    // A special calling convention is often meant for some machines only, and aborts on the others.
    let general = witnesses.filter(|(_, witness)| witness.call_set.is_general());
    let distinct = general.unique_by(|(kind, witness)| (*kind, lowering(witness)));
    distinct.filter_map(|(_, witness)| judge(backend, witness)).unique_by(|it| it.related[0].span).collect()
}

/// The last conversion, or else the rule that gives a stack slot.
fn culprit(trace: &Trace) -> Option<RuleId> {
    let conversion = trace.events().rfind(|event| matches!(event.effect, Effect::Converted(_)));
    conversion.map(|event| event.rule).or(trace.last().placing_rule().filter(|_| trace.uses_stack()))
}

fn judge(backend: &Backend, witness: Witness<'_>) -> Option<Finding> {
    let (analysis, signature) = (witness.occurrence.analysis, &witness.layout.signature);
    let both = backend.sides(analysis, &witness.call_set)?;
    let before = signature.arguments.len() - 1;
    let shorter = Signature {
        arguments: signature.arguments[..before].to_vec(),
        named: signature.named.map(|it| it.min(before)),
    };
    let is_used = |site: &_| analysis.entry.uses.iter().any(|used| used.site == *site);
    let (site, abort, place) = sides(analysis).into_iter().filter(is_used).find_map(|site| {
        let run = both.run(site, signature);
        // In a variadic call one side may run another convention.
        run.state.as_ref()?.entered.iter().find(|it| it.convention.value == analysis.name())?;
        match run.abort() {
            Some(abort) => {
                both.run(site, &shorter).abort().is_none().then_some((site, Some(abort.value), abort.span))
            }
            None => ignores(&run, &witness).then_some((site, None, run.entry?)),
        }
    })?;
    let (rule, last) = (culprit(witness.occurrence.trace)?, witness.last());
    let (what, help) = match backend.target[rule].action {
        Action::Convert(..) => (
            format!("gets the LocInfo {:?}", last.parts.first()?.info),
            "handle that `LocInfo` in the lowering, or convert the value another way",
        ),
        _ if analysis.is_for_arguments() => {
            ("goes on the stack".into(), "lower locations for which `isMemLoc()` holds")
        }
        _ => (
            "is returned on the stack".into(),
            "delete the rule, so that `CanLowerReturn` demotes what does not fit",
        ),
    };
    let under = under_calling_conv(&witness.layout);
    let fate = if abort.is_some() { "aborts at" } else { "ignores" };
    let message = format!("{} {what}{under}, and the {}'s lowering {fate} that", last.argument, party(site));
    let finding = LINT.at_rule(backend, rule, message).level(if abort.is_some() {
        Level::Error
    } else {
        Level::Warning
    });
    Some(
        finding
            .label(place, abort.unwrap_or("this moves the other values".into()))
            .help(help)
            .shown_by(witness.layout),
    )
}

/// Whether a side that moves values passes over the last one's slot, or takes its pointer for the value.
fn ignores(run: &Lowered, witness: &Witness<'_>) -> bool {
    let Some((last, earlier)) =
        run.by_hand.split_last().filter(|_| run.stop.is_none() && run.diagnosis.is_none())
    else {
        return false;
    };
    let is_moved = |places: &[(HandPlace, Span)]| {
        !places.is_empty() && places.iter().all(|it| !matches!(it.0, HandPlace::Unknown(_)))
    };
    let is_custom = run.state.iter().flat_map(|it| &it.contents.locations).any(|it| it.is_custom);
    match witness.last().parts.first().is_some_and(PlacedPart::is_indirect) {
        true => is_moved(last) && !run.moves.reads_loc_info && !is_custom,
        false => {
            last.is_empty()
                && !earlier.is_empty()
                && earlier.iter().all(|it| is_moved(it))
                && !run.moves.reads_offset
        }
    }
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::messages;

    #[test]
    fn a_switch_that_lacks_a_conversion() {
        let with_rule = |rule: &str| {
            let test = r#"if (VA.getLocInfo() != CCValAssign::Full && VA.getLocInfo() != CCValAssign::AExt) llvm_unreachable("odd");"#;
            let text =
                LINT.bad.replace("assert(VA.isRegLoc());", test).replace("[i32], 32", "[i32, f32], 32");
            messages(&LINT, &text.replacen("<[\n", &format!("<[CCIfType<[f32], {rule}>,"), 1))
        };
        assert_eq!(with_rule("CCAssignToStack<4, 4>"), [""; 0]);
        assert_eq!(
            with_rule("CCBitConvertToType<i32>"),
            ["error: f32 gets the LocInfo BCvt, and the callee's lowering aborts at that"]
        );
    }

    #[test]
    fn an_abort_that_every_call_meets_is_not_the_rules_fault() {
        let text = LINT.bad.replace("assert(VA.isRegLoc());", r#"llvm_unreachable("not written yet");"#);
        assert_eq!(messages(&LINT, &text), [""; 0]);
    }

    #[test]
    fn code_that_moves_only_registers_ignores_a_slot() {
        let moves = "if (VA.isRegLoc()) InVals.push_back(DAG.getCopyFromReg(Chain, DL, DAG.getMachineFunction().addLiveIn(VA.getLocReg(), &Toy::GPRRegClass), MVT::i32));";
        let text = LINT
            .bad
            .replace("&DAG) const", "&DAG, SmallVectorImpl<SDValue> &InVals) const")
            .replace("assert(VA.isRegLoc());", moves);
        assert_eq!(
            messages(&LINT, &text),
            ["warning: i32 goes on the stack, and the callee's lowering ignores that"]
        );
    }

    #[test]
    fn an_assertion_that_cannot_be_run_hides_nothing() {
        let text = LINT.bad.replace("  for (CCValAssign", "  assert(isSorted(Locs));\n  for (CCValAssign");
        assert_eq!(messages(&LINT, &text), messages(&LINT, LINT.bad));
    }
}
