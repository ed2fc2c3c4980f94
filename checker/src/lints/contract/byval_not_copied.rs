use super::toy::{callee, caller, tablegen};
use super::{declared_analyses, plainest_call_set};
use crate::analysis::Analysis;
use crate::backend::Backend;
use crate::finding::{Finding, Level};
use crate::layout::Place;
use crate::lints::{Group, Lint};
use crate::machine::Site;
use crate::types::{Argument, Flags, IrType, Signature, ValueType};

pub(crate) static LINT: Lint = Lint {
    name: "byval-not-copied",
    group: Group::Contract,
    level: Level::Note,
    summary: "A byval argument travels as a plain pointer, and no code copies what it points to.",
    explanation: "Clang marks a struct that is passed in memory `byval`, and counts on the backend to make the copy. \
If no rule has `CCPassByVal`, and neither `LowerCall` nor `LowerFormalArguments` asks `isByVal()`, the callee gets the \
caller's own struct, and its writes show through. A front end that never emits `byval` for the target is not affected.",
    bad: concat!(tablegen!(), callee!("", ""), caller!("", "")),
    good: concat!(
        tablegen!(),
        callee!("", ""),
        caller!(
            "",
            "  for (unsigned I = 0; I < Locs.size(); ++I)
    if (CLI.Outs[I].Flags.isByVal())
      CLI.OutVals[I] = copyToFrame(CLI.OutVals[I], CLI.Outs[I].Flags.getByValSize());\n"
        )
    ),
    // The lowering is the one cause for every convention.
    check: |backend| Vec::from_iter(declared_analyses(backend).find_map(|analysis| check(backend, analysis))),
};

/// Larger than any pointer, so that a slot for the copy is told from one for the pointer.
const BYTES: u64 = 64;

fn check(backend: &Backend, analysis: &Analysis) -> Option<Finding> {
    let call = analysis.entry.uses.iter().find(|used| used.site == Site::CallOperands)?;
    let call_set = plainest_call_set(analysis)
        .filter(|it| it.is_general() && !analysis.vocabulary.flags.contains(Flags::BY_VAL))?;
    let sides = backend.sides(analysis, &call_set)?;
    let pointee = Some(IrType::Array(BYTES, IrType::Value(ValueType::integer(8)).into()));
    let argument =
        Argument { attributes: Flags::BY_VAL, pointee, ..IrType::Pointer { address_space: 0 }.into() };
    let signature = Signature { arguments: vec![argument], named: None };
    let ignores_it = |site| {
        Some(sides.run(site, &signature)).is_some_and(|run| run.stop.is_none() && !run.moves.reads_by_val)
    };
    [Site::CallOperands, Site::FormalArguments].into_iter().all(ignores_it).then_some(())?;
    let layout = sides.lay_out(Site::CallOperands, &signature)?;
    let [part] = &layout.arguments[0].parts[..] else { return None };
    matches!(part.place, Place::Register(_) | Place::Stack { size: ..BYTES, .. }).then_some(())?;
    let step = part.trace.last()?;
    let finding = LINT
        .at(step.rule, format!("a byval argument goes in {part} as a plain pointer, and nothing copies the struct"))
        .within(step.convention)
        .label(call.span, "the caller never asks `isByVal()`")
        .help("copy the struct in `LowerCall`, or put `CCIfByVal<CCPassByVal<4, 4>>` first and `getMemcpy` it to its slot");
    Some(finding.shown_by(layout))
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::messages;

    #[test]
    fn a_rule_or_the_callee_may_see_to_it() {
        let with_rule = LINT.bad.replacen("<[\n", "<[CCIfByVal<CCPassByVal<4, 4>>,", 1);
        assert_eq!(messages(&LINT, &with_rule), [""; 0]);
        let in_callee = LINT
            .bad
            .replace("return Chain;", "for (auto &In : Ins) if (In.Flags.isByVal()) copy(In); return Chain;");
        assert_eq!(messages(&LINT, &in_callee), [""; 0]);
    }
}
