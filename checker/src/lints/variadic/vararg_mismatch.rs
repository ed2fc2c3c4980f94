use itertools::Itertools;

use super::calls::{VariadicCall, calls_to, variadic_calls, variadic_surveys};
use crate::assignment::Vocabulary;
use crate::backend::{Backend, Wish};
use crate::call::Condition;
use crate::config::{MachineChoice, Settings};
use crate::exploration::World;
use crate::finding::{Finding, Level};
use crate::lints::{Group, Lint};
use crate::machine::Site;
use crate::machine::facts::ConventionUse;
use crate::span::Name;
use crate::types::{Flags, FloatFormat, Signature, ValueType};

pub static LINT: Lint = Lint {
    name: "vararg-mismatch",
    group: Group::Variadic,
    level: Level::Warning,
    summary: "Caller and callee disagree about a variadic call.",
    explanation: "If `LowerCall` picks another convention for variadic calls, `LowerFormalArguments` must pick it too, \
or the callee looks for its named arguments in the wrong places.

It is a note if a second calling convention passes unnamed arguments in registers that the default one never uses: \
the code that spills registers for `va_start` usually knows only the default's.",
    bad: "include \"llvm/Target/Target.td\"
def R0 : Register<\"r0\">;
def CC_Toy : CallingConv<[CCAssignToReg<[R0]>, CCAssignToStack<4, 4>]>;
def CC_Toy_VarArg : CallingConv<[CCAssignToStack<4, 4>]>;
// ToyISelLowering.cpp
SDValue ToyTargetLowering::LowerCall(CallLoweringInfo &CLI) const {
  CCState CCInfo(CallConv, IsVarArg, MF, Locs, Context);
  CCInfo.AnalyzeCallOperands(Outs, CLI.IsVarArg ? CC_Toy_VarArg : CC_Toy);
}
SDValue ToyTargetLowering::LowerFormalArguments(bool IsVarArg) const {
  CCState CCInfo(CallConv, IsVarArg, MF, Locs, Context);
  CCInfo.AnalyzeFormalArguments(Ins, CC_Toy);
}",
    good: "include \"llvm/Target/Target.td\"
def R0 : Register<\"r0\">;
def CC_Toy : CallingConv<[CCAssignToReg<[R0]>, CCAssignToStack<4, 4>]>;
def CC_Toy_VarArg : CallingConv<[CCAssignToStack<4, 4>]>;
// ToyISelLowering.cpp
SDValue ToyTargetLowering::LowerCall(CallLoweringInfo &CLI) const {
  CCState CCInfo(CallConv, IsVarArg, MF, Locs, Context);
  CCInfo.AnalyzeCallOperands(Outs, CLI.IsVarArg ? CC_Toy_VarArg : CC_Toy);
}
SDValue ToyTargetLowering::LowerFormalArguments(bool IsVarArg) const {
  CCState CCInfo(CallConv, IsVarArg, MF, Locs, Context);
  CCInfo.AnalyzeFormalArguments(Ins, IsVarArg ? CC_Toy_VarArg : CC_Toy);
}",
    check: |backend| caller_against_callee(backend).into_iter().chain(foreign_registers(backend)).collect(),
};

/// LLVM's verifier rejects a variadic function with one of these.
const NEVER_VARIADIC: [&str; 6] = ["Fast", "Cold", "Intel_OCL_BI", "PTX_Kernel", "PTX_Device", "SPIR_KERNEL"];

fn caller_against_callee(backend: &Backend) -> Option<Finding> {
    let at = |site| backend.facts.uses.iter().filter(move |used| used.site == site);
    let tests_variadic = |used: &ConventionUse| used.condition.tests(|test| *test == Condition::Variadic);
    let pairs = at(Site::CallOperands).cartesian_product(at(Site::FormalArguments).collect_vec());
    let mut pairs = pairs.filter(|(caller, callee)| tests_variadic(caller) || tests_variadic(callee));
    pairs.find_map(|(caller, callee)| {
        let call = [Condition::Variadic, Condition::CallingConv("C".into()), caller.condition.clone()];
        let call = Condition::All([&call[..], std::slice::from_ref(&callee.condition)].concat());
        let machines = (0..backend.machines.list.len().max(1)).map(|index| backend.machines.only(index));
        let on_machine =
            |set| World::default().satisfying(&Condition::from(set).and(call.clone()), Flags::empty());
        let world = machines.into_iter().find_map(on_machine)?;
        let runs = |site| at(site).filter(|used| world.holds_by_default(&used.condition)).collect_vec();
        let is_sole = |site, used: &ConventionUse| {
            runs(site).iter().all(|other| other.convention == used.convention && !other.is_partial)
        };
        let both_run = world.holds_by_default(&callee.condition)
            && is_sole(Site::CallOperands, caller)
            && is_sole(Site::FormalArguments, callee);
        (both_run && caller.convention != callee.convention)
            .then(|| disagreement(backend, caller, callee, &world))?
    })
}

fn disagreement(
    backend: &Backend,
    caller: &ConventionUse,
    callee: &ConventionUse,
    world: &World,
) -> Option<Finding> {
    let settings = Settings { assume: world.assumptions().to_vec(), ..Settings::default() };
    let instance = backend.machines.list.get(world.machines().0.trailing_zeros() as usize);
    let machine =
        MachineChoice { name: None, given: instance.and_then(|it| it.machine.clone()).unwrap_or_default() };
    let setup = |name| {
        backend
            .setup_for(
                &Wish { convention: Some(name), is_results: false, machine: machine.clone() },
                &settings,
            )
            .ok()
    };
    let setups = [setup(caller.convention)?, setup(callee.convention)?];
    let legal = setups[0].request().legalizer().legal;
    let scalars = legal
        .into_iter()
        .rev()
        .filter(|ty| !ty.is_vector() && !ty.is_opaque())
        .sorted_by_key(|ty| ty.is_float());
    let (sent, received) = scalars.into_iter().find_map(|ty| {
        let signature = Signature { arguments: vec![ty.into()], named: Some(1) };
        let lay_out = |side: usize| {
            setups[side].lay_out(&signature).ok().filter(|layout| layout.arguments[0].is_placed())
        };
        Some((lay_out(0)?, lay_out(1)?)).filter(|(sent, received)| sent.places() != received.places())
    })?;
    let (from, to) = (caller.convention, callee.convention);
    let span = [from, to]
        .iter()
        .find_map(|name| backend.target.convention_named(name))
        .map(|id| backend.target[id].span)?;
    let message = format!(
        "a variadic call passes its first argument in {} by `{from}`, but the callee reads {} by `{to}`",
        sent.places(),
        received.places()
    );
    let finding = LINT
        .at(span, message)
        .within(from)
        .label(caller.span, "the caller's choice")
        .label(callee.span, "the callee's choice")
        .help("make the same choice in `LowerCall` and `LowerFormalArguments`");
    Some(finding.shown_by(sent))
}

fn foreign_registers(backend: &Backend) -> Vec<Finding> {
    let defaults = variadic_calls(backend).map(|call| (all_registers(&call), call)).collect_vec();
    let others = variadic_surveys(backend).flat_map(|survey| {
        let mut named =
            Vocabulary { calling_convs: survey.vocabulary.calling_convs.clone(), ..Vocabulary::default() };
        named.add_condition(&survey.root.scope);
        let ids =
            named.calling_convs.into_iter().filter(|id| &**id != "C" && !NEVER_VARIADIC.contains(&&**id));
        calls_to(backend, survey, ids)
    });
    // A register-only convention such as GHC's is not meant for variadic calls.
    others.filter(VariadicCall::has_stack).filter_map(|call| foreign_register(&call, &defaults)).collect()
}

fn bank_types(call: &VariadicCall<'_>) -> [ValueType; 2] {
    [call.word, ValueType::float(FloatFormat::Double)]
}

fn all_registers(call: &VariadicCall<'_>) -> Vec<Name> {
    let runs = bank_types(call).map(|ty| call.run_of(ty));
    runs.iter().flatten().flat_map(|placed| placed.registers()).collect()
}

fn foreign_register(call: &VariadicCall<'_>, defaults: &[(Vec<Name>, VariadicCall<'_>)]) -> Option<Finding> {
    let target = &call.backend.target;
    let alike = defaults.iter().filter(|(_, default)| default.word == call.word).collect_vec();
    let is_known = |name: &Name| {
        alike
            .iter()
            .flat_map(|(known, _)| known)
            .any(|known| target.alias(target.register_ids[known], target.register_ids[name]))
    };
    let (ty, position) = bank_types(call).into_iter().filter(|_| !alike.is_empty()).find_map(|ty| {
        Some((
            ty,
            call.run_of(ty)
                .iter()
                .skip(1)
                .position(|placed| placed.registers().any(|name| !is_known(&name)))?,
        ))
    })?;
    let layout = call.lay_out(&call.words(1), &vec![ty.into(); position + 1])?;
    let part = layout.arguments.last()?.parts.first()?;
    let (step, id) = (part.trace.last()?, layout.calling_conv);
    let finding = LINT
        .at(step.rule, format!("under CallingConv::{id} an unnamed argument lands in {part}, which a C call never uses"))
        .within(call.survey.name())
        .level(Level::Note)
        .help("`va_start` usually spills only the C convention's registers; send variadic calls there with `CCIfVarArg<CCDelegateTo<…>>`");
    Some(finding.shown_by(layout.clone()))
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::{messages, rules};

    #[test]
    fn a_second_convention_with_other_registers_is_a_note() {
        let with = |id: &str| {
            let list = format!(
                r#"CCIfCC<"CallingConv::{id}", CCAssignToReg<[R8, R9]>>, CCAssignToReg<[R0, R1]>, CCAssignToStack<4, 4>"#
            );
            messages(&LINT, &rules(&list))
        };
        assert_eq!(
            with("PreserveNone"),
            [
                "note: under CallingConv::PreserveNone an unnamed argument lands in R9, which a C call never uses"
            ]
        );
        assert_eq!(with("Fast"), [""; 0]);
    }
}
