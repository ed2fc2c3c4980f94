use itertools::Itertools;

use super::{party, sides};
use crate::assignment::{Effect, abort_at};
use crate::backend::Backend;
use crate::exploration::{Input, Kind, Trace};
use crate::finding::{Finding, Level};
use crate::lints::support::answerable_surveys;
use crate::lints::support::phrases::under_calling_conv;
use crate::lints::{Group, Lint};
use crate::survey::{Standing, Survey, Witness};
use crate::target::{Action, RuleId};
use crate::types::Signature;

pub static LINT: Lint = Lint {
    name: "unhandled-location",
    group: Group::Contract,
    level: Level::Error,
    summary: "The rules give a stack slot or a conversion at which the lowering code aborts.",
    explanation: "The code after `Analyze…` has to move each value to its location. It often asserts that a result is \
in a register, or switches over the kinds of `LocInfo` with an `llvm_unreachable` for the rest. cclint runs it on the \
shortest signature for each kind of location that the rules give, and reports an abort that goes away without that \
value. Only the C, Fast and Cold calling conventions are tried.

It is a warning where the code stops with a message for the user, as `report_fatal_error` does.",
    bad: "include \"llvm/Target/Target.td\"
foreach i = 0...3 in def R#i : Register<\"r\" # i>;
def GPR : RegisterClass<\"Toy\", [i32], 32, (sequence \"R%u\", 0, 3)>;
def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCAssignToStack<4, 4>
]>;
// ToyISelLowering.cpp
SDValue ToyLowering::LowerFormalArguments(SDValue Chain, CallingConv::ID CC, bool IsVarArg,
    const SmallVectorImpl<ISD::InputArg> &Ins, SelectionDAG &DAG) const {
  SmallVector<CCValAssign, 8> Locs;
  CCState State(CC, IsVarArg, DAG.getMachineFunction(), Locs, *DAG.getContext());
  State.AnalyzeFormalArguments(Ins, CC_Toy);
  for (CCValAssign &VA : Locs)
    assert(VA.isRegLoc());
  return Chain;
}",
    good: "include \"llvm/Target/Target.td\"
foreach i = 0...3 in def R#i : Register<\"r\" # i>;
def GPR : RegisterClass<\"Toy\", [i32], 32, (sequence \"R%u\", 0, 3)>;
def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCAssignToStack<4, 4>
]>;
// ToyISelLowering.cpp
SDValue ToyLowering::LowerFormalArguments(SDValue Chain, CallingConv::ID CC, bool IsVarArg,
    const SmallVectorImpl<ISD::InputArg> &Ins, SelectionDAG &DAG) const {
  SmallVector<CCValAssign, 8> Locs;
  CCState State(CC, IsVarArg, DAG.getMachineFunction(), Locs, *DAG.getContext());
  State.AnalyzeFormalArguments(Ins, CC_Toy);
  for (CCValAssign &VA : Locs)
    assert(VA.isRegLoc() || VA.isMemLoc());
  return Chain;
}",
    check,
};

/// Roots that are named in one function share the code that moves their values.
fn check(backend: &Backend) -> Vec<Finding> {
    let kind = |trace: &Trace, input: &Input| {
        let conversion = match backend.target[culprit(trace)?].action {
            Action::Convert(conversion, ty) => Some((conversion as u8, ty.value.is_float())),
            _ => None,
        };
        (input.is_plain() && trace.is_assigned()).then_some(conversion)
    };
    let is_used =
        |survey: &&Survey| survey.root.standing == Standing::Declared && !survey.root.uses.is_empty();
    let witnesses =
        answerable_surveys(backend).filter(is_used).flat_map(|it| it.witnesses_by(Kind::Legal, kind));
    let lowering = |witness: &Witness<'_>| {
        let root = &witness.occurrence.survey.root;
        let chooser = backend.factory.cpp().library.enclosing(root.uses[0].span).map(|it| it.span);
        (chooser, witness.occurrence.survey.is_for_arguments(), witness.layout.signature.named.is_some())
    };
    // A special calling convention is often meant for some machines only, and aborts on the others.
    let general = witnesses.filter(|(_, witness)| witness.world.is_general());
    let distinct = general.unique_by(|(kind, witness)| (*kind, lowering(witness)));
    distinct.filter_map(|(_, witness)| judge(backend, witness)).unique_by(|it| it.related[0].span).collect()
}

/// The last conversion, or else the rule that gives a stack slot.
fn culprit(trace: &Trace) -> Option<RuleId> {
    let conversion = trace.events().rfind(|event| matches!(event.effect, Effect::Converted(_)));
    conversion.map(|event| event.rule).or(trace.last().placing_rule().filter(|_| trace.uses_stack()))
}

fn judge(backend: &Backend, witness: Witness<'_>) -> Option<Finding> {
    let (survey, signature) = (witness.occurrence.survey, &witness.layout.signature);
    let (request, instance) =
        (survey.request(&witness.world), backend.facts.instance(witness.world.machines())?);
    let before = signature.arguments.len() - 1;
    let shorter = Signature {
        arguments: signature.arguments[..before].to_vec(),
        named: signature.named.map(|it| it.min(before)),
    };
    let is_used = |site: &_| survey.root.uses.iter().any(|used| used.site == *site);
    let (site, abort) = sides(survey).into_iter().filter(is_used).find_map(|site| {
        let abort = abort_at(request, instance, site, signature)?;
        abort_at(request, instance, site, &shorter).is_none().then_some((site, abort))
    })?;
    let (rule, last) = (culprit(witness.occurrence.trace)?, witness.last());
    let (what, help) = match backend.target[rule].action {
        Action::Convert(..) => (
            format!("gets the LocInfo {:?}", last.parts.first()?.info),
            "handle that `LocInfo` in the lowering, or convert the value another way",
        ),
        _ if survey.is_for_arguments() => {
            ("goes on the stack".into(), "lower locations for which `isMemLoc()` holds")
        }
        _ => (
            "is returned on the stack".into(),
            "delete the rule, so that `CanLowerReturn` demotes what does not fit",
        ),
    };
    let under = under_calling_conv(&witness.layout);
    let message =
        format!("{} {what}{under}, and the {}'s lowering aborts at that", last.argument, party(site));
    let finding = LINT.at_rule(backend, rule, message);
    Some(finding.label(abort.span, abort.value).help(help).shown_by(witness.layout))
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
}
