use crate::layout::PlacedArgument;
use crate::lints::contract::named_mismatches;
use itertools::Itertools;

use super::calls::{VariadicCall, calls_to, variadic_analyses, variadic_calls};
use super::can_be_variadic;
use crate::assignment::Vocabulary;
use crate::backend::{Backend, Wish};
use crate::call::{Condition, VaList};
use crate::config::{MachineChoice, Settings};
use crate::exploration::CallSet;
use crate::finding::{Finding, Level};
use crate::lints::support::phrases::under_calling_conv;
use crate::lints::{Group, Lint};
use crate::machine::Site;
use crate::machine::facts::ConventionUse;
use crate::span::{Name, Spanned};
use crate::state::Storage;
use crate::target::RegisterId;
use crate::types::{Flags, Signature};

pub(crate) static LINT: Lint = Lint {
    name: "vararg-mismatch",
    group: Group::Variadic,
    level: Level::Warning,
    summary: "Caller and callee disagree about a variadic call.",
    explanation: "If `LowerCall` picks another convention for variadic calls, `LowerFormalArguments` must pick it too, \
or the callee looks for its named arguments in the wrong places.

The registers that the callee spills for `va_start` must be those that unnamed arguments arrive in, under each \
calling convention. Where no spill can be seen, it is a note if a second calling convention uses registers that the \
default one never does.",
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
    check: |backend| {
        let named = caller_against_callee(backend).map_or_else(|| named_mismatches(&LINT, backend), |it| vec![it]);
        named.into_iter().chain(foreign_registers(backend)).collect()
    },
};

fn caller_against_callee(backend: &Backend) -> Option<Finding> {
    let at = |site| backend.facts.uses.iter().filter(move |used| used.site == site);
    let tests_variadic = |used: &ConventionUse| used.condition.tests(|test| *test == Condition::Variadic);
    let pairs = at(Site::CallOperands).cartesian_product(at(Site::FormalArguments).collect_vec());
    let mut pairs = pairs.filter(|(caller, callee)| {
        caller.convention != callee.convention && (tests_variadic(caller) || tests_variadic(callee))
    });
    let variadic_c = Condition::All(vec![Condition::Variadic, Condition::CallingConv("C".into())]);
    let variadic_c = CallSet::default().satisfying(&variadic_c, Flags::empty())?;
    pairs.find_map(|(caller, callee)| {
        let both = [&caller.condition, &callee.condition];
        both.iter().all(|it| variadic_c.evaluate(it, Flags::empty()) != Some(false)).then_some(())?;
        let mut machines = (0..backend.machines.list.len().max(1)).map(|index| backend.machines.only(index));
        let call_set = machines.find_map(|set| variadic_c.on(set).satisfying_all(&both, Flags::empty()))?;
        let runs = |site| at(site).filter(|used| call_set.holds_by_default(&used.condition)).collect_vec();
        let is_sole = |site, used: &ConventionUse| {
            runs(site).iter().all(|other| other.convention == used.convention && !other.is_partial)
        };
        let both_run = call_set.holds_by_default(&callee.condition)
            && is_sole(Site::CallOperands, caller)
            && is_sole(Site::FormalArguments, callee);
        both_run.then(|| disagreement(backend, caller, callee, &call_set))?
    })
}

fn disagreement(
    backend: &Backend,
    caller: &ConventionUse,
    callee: &ConventionUse,
    call_set: &CallSet,
) -> Option<Finding> {
    let settings = Settings { assume: call_set.assumptions().to_vec(), ..Settings::default() };
    let instance = backend.machines.list.get(call_set.machines().0.trailing_zeros() as usize);
    let machine = MachineChoice {
        given: instance.and_then(|it| it.machine.clone()).unwrap_or_default(),
        ..MachineChoice::default()
    };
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
    let others = variadic_analyses(backend).flat_map(|analysis| {
        let mut named =
            Vocabulary { calling_convs: analysis.vocabulary.calling_convs.clone(), ..Vocabulary::default() };
        named.add_condition(&analysis.entry.scope);
        let ids = named.calling_convs.into_iter().filter(|id| &**id != "C" && can_be_variadic(*id));
        calls_to(backend, analysis, ids)
    });
    // A register-only convention such as GHC's is not meant for variadic calls.
    let others = others.filter(VariadicCall::has_stack).filter_map(|call| match spilled(&call) {
        Some(spilled) => wrong_spill(&call, &spilled),
        None => foreign_register(&call, &defaults),
    });
    defaults.iter().filter_map(|(_, call)| wrong_spill(call, &spilled(call)?)).chain(others).collect()
}

/// The registers that a callee with one named word reads beyond that. `None` if it is not seen to read any.
fn spilled(call: &VariadicCall<'_>) -> Option<Vec<Spanned<RegisterId>>> {
    let (target, sides) = (&call.backend.target, call.backend.sides(call.analysis, &call.call_set)?);
    call.backend.facts.variadics.spills?;
    let run = sides.run(Site::FormalArguments, &Signature { arguments: call.words(1), named: Some(1) });
    let named = &run.state.as_ref().filter(|_| run.stop.is_none())?.contents.locations;
    let is_named = |register| {
        named.iter().any(|it| matches!(it.storage, Storage::Register(it) if target.alias(it, register)))
    };
    // A backend that spills only floats here leaves the rest to its prologue.
    let words = call.backend.facts.legal_types.iter().find(|it| it.ty == call.word)?.class;
    let is_word =
        |it: &Spanned<RegisterId>| words.is_none_or(|class| target[it.value].classes.contains(&class));
    let mut spills = run.moves.live_ins.iter().copied().filter(|it| !is_named(it.value)).collect_vec();
    // Only a register that carries no argument can be one that every function reads.
    let carrying = call.word_registers().into_iter().map(|name| target.register_ids[&name]).collect_vec();
    if spills.iter().any(|it| is_word(it) && !carrying.iter().any(|&own| target.alias(own, it.value))) {
        let fixed = sides.run(Site::FormalArguments, &Signature { arguments: call.words(1), named: None });
        spills.retain(|it| fixed.moves.live_ins.iter().all(|other| other.value != it.value));
    }
    Some(spills).filter(|it| it.iter().any(is_word))
}

fn wrong_spill(call: &VariadicCall<'_>, spilled: &[Spanned<RegisterId>]) -> Option<Finding> {
    let (target, run) = (&call.backend.target, call.run_of_words());
    let is_spilled = |name: Name| spilled.iter().any(|it| target.alias(it.value, target.register_ids[&name]));
    let lost = run.iter().skip(1).position(|placed| !placed.registers().all(is_spilled));
    // One pointer walks the spilled registers and then the stack, so a register too many is read as an argument.
    let used = run.iter().flat_map(|it| it.registers()).map(|name| target.register_ids[&name]).collect_vec();
    let is_spare = |it: &&Spanned<RegisterId>| {
        let is_alike = used.last().is_some_and(|&last| {
            target[last].classes.iter().any(|class| target[it.value].classes.contains(class))
                && target[last].bits == target[it.value].bits
        });
        call.va_list() == Some(VaList::Pointer)
            && is_alike
            && used.iter().all(|&used| !target.alias(used, it.value))
    };
    let spare = spilled.iter().find(is_spare).filter(|_| lost.is_none());
    let position = lost.or(spare.and(run.iter().skip(1).position(|it| it.stack_offset().is_some())))?;
    let layout = call.lay_out(&call.words(1), &call.words(position + 1))?;
    let (part, under) = (layout.arguments.last()?.parts.first()?, under_calling_conv(&layout));
    let fault = spare.map_or("which the callee does not spill for `va_start`".to_owned(), |it| {
        format!("but `va_arg` reads the spilled {} first", target[it.value].name)
    });
    let finding = LINT
        .at(part.trace.last()?.rule, format!("an unnamed argument lands in {part}{under}, {fault}"))
        .within(call.analysis.name());
    let finding = finding.label(spare.unwrap_or(&spilled[0]).span, "the callee spills here");
    Some(finding.help("spill the registers that this calling convention uses, or keep variadic calls to those that are spilled").shown_by(layout.clone()))
}

fn all_registers(call: &VariadicCall<'_>) -> Vec<Name> {
    call.runs_by_bank().flat_map(|(_, run)| run).flat_map(|placed| placed.registers()).collect()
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
    let is_foreign = |placed: &PlacedArgument| placed.registers().any(|name| !is_known(&name));
    let mut runs = (!alike.is_empty()).then(|| call.runs_by_bank())?;
    let (ty, position) = runs.find_map(|(ty, run)| Some((ty, run.iter().skip(1).position(is_foreign)?)))?;
    let layout = call.lay_out(&call.words(1), &vec![ty.into(); position + 1])?;
    let part = layout.arguments.last()?.parts.first()?;
    let (step, id) = (part.trace.last()?, layout.calling_conv);
    let finding = LINT
        .at(step.rule, format!("under CallingConv::{id} an unnamed argument lands in {part}, which a C call never uses"))
        .within(call.analysis.name())
        .level(Level::Note)
        .help("`va_start` usually spills only the C convention's registers; send variadic calls there with `CCIfVarArg<CCDelegateTo<…>>`");
    Some(finding.pedantic_if(call.backend.is_mature()).shown_by(layout.clone()))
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
