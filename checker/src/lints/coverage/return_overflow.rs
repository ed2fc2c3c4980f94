use crate::analysis::{Analysis, Standing};
use crate::assignment::Effect;
use crate::backend::Backend;
use crate::exploration::{Ending, Input, Kind, Trace};
use crate::finding::{Finding, Level};
use crate::lints::{Group, Lint};
use crate::machine::Site;

pub(crate) static LINT: Lint = Lint {
    name: "return-overflow",
    group: Group::Coverage,
    level: Level::Warning,
    summary: "A result that overflows the return registers, in a backend with no `CanLowerReturn`.",
    explanation: "LLVM asks `CanLowerReturn` whether a result fits, and returns it through a hidden pointer if not. \
The default always says yes, so a wide integer or a struct that needs one register too many stops llc.",
    bad: "include \"llvm/Target/Target.td\"
def R0 : Register<\"r0\">;
def RetCC_Toy : CallingConv<[CCIfType<[i32], CCAssignToReg<[R0]>>]>;
// ToyISelLowering.cpp
SDValue ToyTargetLowering::LowerReturn() const {
  CCState CCInfo(CallConv, IsVarArg, MF, Locs, Context);
  CCInfo.AnalyzeReturn(Outs, RetCC_Toy);
}",
    good: "include \"llvm/Target/Target.td\"
def R0 : Register<\"r0\">;
def RetCC_Toy : CallingConv<[CCIfType<[i32], CCAssignToReg<[R0]>>]>;
// ToyISelLowering.cpp
SDValue ToyTargetLowering::LowerReturn() const {
  CCState CCInfo(CallConv, IsVarArg, MF, Locs, Context);
  CCInfo.AnalyzeReturn(Outs, RetCC_Toy);
}
bool ToyTargetLowering::CanLowerReturn() const {
  CCState CCInfo(CallConv, IsVarArg, MF, Locs, Context);
  return CCInfo.CheckReturn(Outs, RetCC_Toy);
}",
    check,
};

fn check(backend: &Backend) -> Vec<Finding> {
    if !backend.facts.uses.iter().any(|used| used.site == Site::Return)
        || backend.facts.can_lower_return.is_some()
    {
        return Vec::new();
    }
    let results = backend
        .analyses()
        .iter()
        .filter(|analysis| !analysis.is_for_arguments() && analysis.entry.standing == Standing::Declared);
    // The one missing function is the cause for every convention.
    let findings = results.filter_map(|analysis| overflow(backend, analysis));
    findings
        .min_by_key(|finding| finding.witness.as_ref().map(|layout| layout.arguments.len()))
        .into_iter()
        .collect()
}

fn overflow(backend: &Backend, analysis: &Analysis) -> Option<Finding> {
    let exhausted = |trace: &Trace| {
        trace.last().events.iter().rfind(|event| event.effect == Effect::Exhausted).map(|event| event.rule)
    };
    let overflows =
        |trace: &Trace, _: &Input| trace.last().ending == Ending::GaveUp && exhausted(trace).is_some();
    let witness = analysis.up_to(Kind::Compound).witness(overflows)?;
    let message = format!(
        "a result of ({}) does not fit these registers, and there is no `CanLowerReturn`",
        witness.layout.signature
    );
    let finding = LINT.at_rule(backend, exhausted(witness.occurrence.trace)?, message).help(format!(
        "override `CanLowerReturn` with `return CCInfo.CheckReturn(Outs, {});`, so that such a result goes through memory",
        analysis.name()
    ));
    let lowering = analysis.entry.uses.first().map(|used| used.span);
    Some(
        lowering
            .into_iter()
            .fold(finding, |finding, span| finding.label(span, "llc would stop here"))
            .shown_by(witness.layout),
    )
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::messages;

    #[test]
    fn results_on_the_stack_never_overflow() {
        let spec = LINT.bad.replace("[R0]>>]", "[R0]>>, CCAssignToStack<4, 4>]");
        assert_eq!(messages(&LINT, &spec), [""; 0]);
    }
}
