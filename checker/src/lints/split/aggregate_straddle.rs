use super::straddling_rules;
use crate::analysis::{Analysis, Occurrence, Witness};
use crate::backend::Backend;
use crate::exploration::{CallSet, Input, Kind, Trace};
use crate::finding::{Finding, Level};
use crate::lints::support::argument_analyses;
use crate::lints::support::phrases::under_calling_conv;
use crate::lints::{Group, Lint};
use crate::target::RegisterId;
use crate::types::{Flags, IrType};

pub(crate) static LINT: Lint = Lint {
    name: "aggregate-straddle",
    group: Group::SplitValues,
    level: Level::Note,
    summary: "A homogeneous floating-point aggregate straddles registers and stack, or later values back-fill after it.",
    explanation: "An array or struct reaches the rules one member at a time. ABIs such as ARM's VFP want it all in \
consecutive registers or all on the stack, and no floating-point register used after that.

Return true from `functionArgumentNeedsConsecutiveRegisters`, so that the members carry the InConsecutiveRegs flags, \
and send them with `CCIfConsecutiveRegs` to a `CCCustom` handler that waits for the last one. `byval` is no \
substitute: it passes memory, which a backend may split between registers and stack as well.

It is a warning if the rules test those flags and it still happens.",
    bad: "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCIfType<[f32], CCAssignToReg<[S0, S1, S2]>>,
  CCAssignToStack<4, 4>
]>;",
    good: "def CC_Toy : CallingConv<[
  CCIfConsecutiveRegs<CCAssignToStackWithShadow<4, 4, [S0, S1, S2]>>,
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCIfType<[f32], CCAssignToReg<[S0, S1, S2]>>,
  CCAssignToStack<4, 4>
]>;",
    check: |backend| {
        let of_entry = |analysis| {
            let straddles = straddles(backend, analysis);
            let back_fill = straddles.is_empty().then(|| back_fill(backend, analysis)).flatten();
            let is_chosen = backend.is_mature() && !analysis.vocabulary.flags.contains(Flags::CONSECUTIVE);
            straddles.into_iter().chain(back_fill).map(move |it| it.pedantic_if(is_chosen))
        };
        argument_analyses(backend).flat_map(of_entry).collect()
    },
};

fn is_float_array(input: &Input) -> bool {
    matches!(input.argument.ty, IrType::Array(..)) && input.value_type().is_float()
}

fn level(found: &Occurrence<'_>, call_set: &CallSet) -> Level {
    let is_tested = found.input.flags().intersects(found.analysis.vocabulary.flags & Flags::CONSECUTIVE);
    if is_tested && call_set.is_general() { Level::Warning } else { Level::Note }
}

fn straddles(backend: &Backend, analysis: &Analysis) -> Vec<Finding> {
    let target = &backend.target;
    // Floats that travel in the integer registers are plain words to the ABI.
    let is_float_register = |id: RegisterId| {
        let mut types = target[id].classes.iter().flat_map(|&class| &target.classes[class].types).peekable();
        types.peek().is_none() || types.any(|ty| ty.is_float())
    };
    let straddles = |trace: &Trace, _: &Input| {
        let rules = straddling_rules(trace).filter(|_| trace.registers().all(is_float_register));
        // The rules for each width of one bank are one cause.
        rules.map(|(rule, _)| {
            (rule.convention, target[rule].registers().first().map(|it| target[it.value].units.iter().next()))
        })
    };
    analysis
        .up_to(Kind::Compound)
        .ending_in(is_float_array)
        .witnesses_by(straddles)
        .into_values()
        .filter_map(|it| straddle(backend, it))
        .collect()
}

fn straddle(backend: &Backend, witness: Witness<'_>) -> Option<Finding> {
    let target = &backend.target;
    let (register_rule, stack_rule) = straddling_rules(witness.occurrence.trace)?;
    let message = format!(
        "{} can land partly in registers and partly on the stack{}",
        witness.last().argument,
        under_calling_conv(&witness.layout)
    );
    let finding =
        LINT.at_rule(backend, register_rule, message).level(level(&witness.occurrence, &witness.call_set));
    let finding = finding.label(target[stack_rule].span, "this takes the rest").help(
        "if the ABI keeps it whole, have `functionArgumentNeedsConsecutiveRegisters` set the InConsecutiveRegs flags and \
         place the members together in a `CCIfConsecutiveRegs<CCCustom<…>>` handler; byval is no substitute, since it \
         passes memory and may be split too",
    );
    Some(finding.shown_by(witness.layout))
}

fn back_fill(backend: &Backend, analysis: &Analysis) -> Option<Finding> {
    let is_block = |input: &Input| is_float_array(input) && input.flags().contains(Flags::CONSECUTIVE);
    // An ABI that never puts aggregates in registers has not spilled this one.
    let spills = analysis
        .up_to(Kind::Compound)
        .ending_in(is_block)
        .occurrences(|trace, _| trace.uses_stack())
        .into_iter()
        .filter(|found| {
            let registers = found.before.state.used.len();
            registers > 0 || found.trace.runs_code()
        });
    spills.take(MAX_TRIED_SPILLS).find_map(|found| {
        let member = found.input.value_type();
        let (layout, call_set) = found.followed_by(member.into())?;
        let register = layout.arguments.last()?.registers().next()?;
        let alike = analysis.up_to(Kind::Compound).ending_in(|it| is_float_array(it) && it.value_type() == member);
        alike.witness(|trace, _| trace.registers().next().is_some())?;
        let message = format!("after {} has gone to the stack, a later {member} still gets {register}", found.input.argument);
        let finding = LINT.at_rule(backend, found.trace.last().placing_rule()?, message).level(level(&found, &call_set));
        Some(finding.help("if the ABI forbids back-filling, mark the remaining registers as used when the aggregate spills").shown_by(layout))
    })
}

/// How many of the shortest spills are followed by one more argument.
const MAX_TRIED_SPILLS: usize = 16;

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::messages;

    #[test]
    fn testing_the_flags_in_vain_is_a_warning() {
        let spec = LINT.good.replace(
            "CCAssignToStackWithShadow<4, 4, [S0, S1, S2]>",
            "CCIfType<[f32], CCAssignToReg<[S0, S1, S2]>>",
        );
        assert_eq!(
            messages(&LINT, &spec),
            ["warning: [4 x f32] can land partly in registers and partly on the stack"]
        );
    }
}
