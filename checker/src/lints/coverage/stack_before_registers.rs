use crate::analysis::{Analysis, Witness};
use crate::backend::Backend;
use crate::exploration::{Input, Kind, Trace};
use crate::finding::{Finding, Level};
use crate::lints::support::argument_analyses;
use crate::lints::support::phrases::under_calling_conv;
use crate::lints::{Group, Lint};
use crate::target::RuleId;
use crate::types::{Argument, Flags, Signature, ValueType};
use itertools::Itertools;

pub(crate) static LINT: Lint = Lint {
    name: "stack-before-registers",
    group: Group::Coverage,
    level: Level::Warning,
    summary: "A value that goes to the stack with registers free, though a rule would give it one.",
    explanation: "The register rule names only the wide type, and the promotion to it is missing or applies only to \
`signext` and `zeroext` values. Front ends do not always add those attributes, so one C type gets two places. \
Or a stack rule stands above the register rule for the same type.",
    bad: "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCIf<\"ArgFlags.isSExt()\", CCPromoteToType<i64>>>,
  CCIfType<[i64], CCAssignToReg<[X0, X1]>>,
  CCIfType<[i32, i64], CCAssignToStack<8, 8>>
]>;
// cclint.toml
legal = [\"i32\", \"i64\"]",
    good: "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCPromoteToType<i64>>,
  CCIfType<[i64], CCAssignToReg<[X0, X1]>>,
  CCIfType<[i64], CCAssignToStack<8, 8>>
]>;
// cclint.toml
legal = [\"i32\", \"i64\"]",
    check: |backend| argument_analyses(backend).flat_map(|analysis| check(backend, analysis)).collect(),
};

fn check(backend: &Backend, analysis: &Analysis) -> Vec<Finding> {
    let is_integer = |ty: ValueType| ty.is_scalar_integer() && ty.bits() >= 8;
    let is_suspect = |trace: &Trace, input: &Input| {
        let (ty, rule) = (input.value_type(), trace.last().placing_rule());
        trace.uses_stack()
            && trace.registers().next().is_none()
            && (is_integer(ty) || rule.is_some_and(|it| hidden_rule(backend, analysis, it, ty).is_some()))
    };
    let first = analysis
        .up_to(Kind::Legal)
        .alone()
        .ending_in(Input::is_plain)
        .first_occurrences(is_suspect)
        .into_iter();
    let possible = first.filter(|found| {
        analysis.rule_paths(found.input, found.call_set).any(|rule_path| rule_path == found.trace)
    });
    let witnesses = possible.filter_map(|found| found.replay());
    witnesses
        .filter_map(|witness| report_hidden(backend, &witness).or_else(|| report(backend, witness)))
        .collect()
}

/// A later register rule for the same type, which is not dead only since other values reach it.
fn hidden_rule(backend: &Backend, analysis: &Analysis, rule: RuleId, ty: ValueType) -> Option<RuleId> {
    let names_type = |rule: RuleId| backend.program.compiled(rule).types.iter().flatten().contains(&ty);
    let is_hidden = |&later: &RuleId| {
        let mut acts = analysis.exploration.reach.acts_of(later).iter();
        names_type(later)
            && !backend.target[later].registers().is_empty()
            && acts.any(|act| {
                act.is_effective()
                    && (act.location_type == ty || analysis.lowering.legal.get(act.location_type).is_some())
            })
    };
    let takes_all = names_type(rule) && backend.program.compiled(rule).is_unconditional();
    (takes_all && !analysis.lowering.legal.source.is_guess()).then_some(())?;
    let indices = rule.index + 1..backend.target[rule.convention].rules.len() as u32;
    indices.map(|index| RuleId { index, ..rule }).find(is_hidden)
}

fn report_hidden(backend: &Backend, witness: &Witness<'_>) -> Option<Finding> {
    let (analysis, ty) = (witness.occurrence.analysis, witness.occurrence.input.value_type());
    let rule = witness.occurrence.trace.last().placing_rule()?;
    let later = hidden_rule(backend, analysis, rule, ty)?;
    let message =
        format!("{ty} goes to the stack with every register free{}", under_calling_conv(&witness.layout));
    let finding =
        LINT.at_rule(backend, rule, message).label(backend.target[later].span, "this would give it one");
    Some(finding.help("move the stack rule below the register rule").shown_by(witness.layout.clone()))
}

fn report(backend: &Backend, witness: Witness<'_>) -> Option<Finding> {
    let (analysis, ty) = (witness.occurrence.analysis, witness.occurrence.input.value_type());
    let rule = witness.occurrence.trace.last().placing_rule()?;
    let extended = [Flags::SEXT, Flags::ZEXT].map(|attributes| Argument { attributes, ..ty.into() });
    // A catch-all says nothing about a type that may not even be legal.
    let is_expected = witness.call_set.is_general()
        && (!analysis.lowering.legal.source.is_guess() || backend.program.compiled(rule).types.is_some());
    let wider = analysis
        .lowering
        .legal
        .iter()
        .map(|(wider, _)| wider)
        .filter(|&wider| is_expected && wider.is_scalar_integer() && wider > ty);
    let (other, layout) = extended.into_iter().chain(wider.map(Argument::from)).find_map(|other| {
        let layout = analysis.lay_out(
            &Signature { arguments: vec![other.clone()], ..witness.layout.signature.clone() },
            &witness.call_set,
        )?;
        let placed = &layout.arguments[0];
        (placed.parts.len() == 1 && placed.registers().next().is_some() && !placed.parts[0].is_indirect())
            .then_some((other, layout))
    })?;
    let (part, under) = (&layout.arguments[0].parts[0], under_calling_conv(&witness.layout));
    let finding = LINT
        .at_rule(
            backend,
            rule,
            format!("{ty} goes to the stack with every register free{under}, though {other} gets {part}"),
        )
        .label(part.trace.last()?.rule, format!("this takes {}, and not {ty}", part.location_type))
        .help(format!(
            "promote every {ty} to {} before that rule, or give {ty} a register rule of its own",
            part.location_type
        ));
    Some(finding.shown_by(witness.layout))
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::{messages, rules};

    const LEGAL: &str = "\n// cclint.toml\nlegal = [\"i16\", \"i32\"]";

    #[test]
    fn a_missing_promotion_counts_too() {
        let spec = rules("CCIfType<[i32], CCAssignToReg<[R0]>>, CCAssignToStack<4, 4>") + LEGAL;
        assert_eq!(
            messages(&LINT, &spec),
            ["warning: i16 goes to the stack with every register free, though i32 gets R0"]
        );
    }

    #[test]
    fn a_stack_rule_hides_one_type_of_a_live_register_rule() {
        let list = "CCIfType<[f64], CCAssignToStack<8, 8>>, CCIfInReg<CCIfType<[f32, f64], CCAssignToReg<[F0]>>>, CCAssignToStack<4, 4>";
        let spec = rules(list) + "\n// cclint.toml\nlegal = [\"i32\", \"f32\", \"f64\"]";
        assert_eq!(messages(&LINT, &spec), ["warning: f64 goes to the stack with every register free"]);
    }

    #[test]
    fn registers_for_inreg_alone_are_meant() {
        let spec = rules("CCIfInReg<CCIfType<[i32], CCAssignToReg<[R0]>>>, CCAssignToStack<4, 4>") + LEGAL;
        assert_eq!(messages(&LINT, &spec), [""; 0]);
    }
}
