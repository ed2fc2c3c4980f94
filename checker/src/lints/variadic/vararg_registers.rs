use super::calls::{VariadicCall, variadic_calls};
use crate::call::{Condition, VaList};
use crate::finding::{Finding, Fix, Level};
use crate::lints::support::edits;
use crate::lints::{Group, Lint};
use crate::target::{Action, RuleId};
use crate::types::Flags;

pub(crate) static LINT: Lint = Lint {
    name: "vararg-registers",
    group: Group::Variadic,
    level: Level::Note,
    summary: "Unnamed arguments land in registers, and nothing treats variadic calls apart.",
    explanation: "`va_arg` walks memory, so it finds an argument that was passed in a register only if the callee has \
stored it. There are three ways out:

- Spill the unused argument registers next to the stack arguments in `LowerFormalArguments`.
- Send variadic calls to the stack with `CCIfVarArg`. It applies to their named arguments too.
- Run LLVM's ExpandVariadics pass, which packs the unnamed arguments into a buffer.

It is a warning if the C++ lowers `va_start` and spills nothing, and silent if it spills or keeps a structured \
`va_list`. Set `va-list = \"none\"` for a target without variadic functions.",
    bad: "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCAssignToStack<4, 4>
]>;",
    good: "def CC_Toy : CallingConv<[
  CCIfVarArg<CCAssignToStack<0, 0>>,
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCAssignToStack<4, 4>
]>;",
    check: |backend| variadic_calls(backend).filter_map(|call| check(&call)).collect(),
};

fn check(call: &VariadicCall<'_>) -> Option<Finding> {
    let (analysis, facts) = (call.analysis, &call.backend.facts.variadics);
    let tells_variadic =
        |test: &Condition| matches!(test, Condition::Variadic | Condition::Flag(Flags::UNNAMED));
    let is_treated_apart = analysis.vocabulary.tests_variadic
        || analysis.vocabulary.flags.contains(Flags::UNNAMED)
        || call.backend.facts.uses.iter().any(|used| used.condition.tests(tells_variadic));
    let unspilled_start = facts.va_start.filter(|_| facts.spills.is_none());
    if facts.spills.is_some() || call.va_list() == Some(VaList::Struct) || is_treated_apart {
        return None;
    }
    let layout = call.unnamed_in_register()?;
    let part = &layout.arguments[1].parts[0];
    let step = part.trace.last()?;
    let mut finding = LINT
        .at(step.rule, format!("an unnamed {} lands in {part}, where `va_arg` does not look", layout.arguments[1].argument))
        .within(step.convention)
        .help(
            "spill the argument registers next to the stack arguments in the callee, send variadic calls to the stack \
             with `CCIfVarArg`, or use LLVM's ExpandVariadics pass",
        )
        .fix(Fix::changing_abi("Pass the arguments of variadic calls on the stack", stack_only_path(call)));
    if let Some(start) = unspilled_start {
        finding = finding
            .level(Level::Warning)
            .label(start.span, "`va_start` is lowered here, and no register is spilled");
    }
    Some(finding.pedantic_if(call.backend.is_mature()).shown_by(layout))
}

/// Slots of the types' own size and alignment are the ones that the generic `va_arg` walks.
fn stack_only_path(call: &VariadicCall<'_>) -> Option<Vec<crate::finding::Edit>> {
    let (backend, analysis) = (call.backend, call.analysis);
    let wanted = |rule: RuleId| backend.program.compiled(rule).wanted_flags();
    let is_special =
        |rule: RuleId| wanted(rule).intersects(Flags::from_iter(crate::exploration::POINTER_ATTRIBUTES));
    let places =
        |&rule: &RuleId| !matches!(backend.target[rule].action, Action::Convert(..)) && !is_special(rule);
    let first = backend.program.rules(analysis.entry.convention).find(places)?;
    let mut earlier = backend.program.rules(first.convention).take(first.index as usize);
    let skips_byval = analysis.vocabulary.flags.contains(Flags::BY_VAL)
        && !earlier.any(|rule| wanted(rule).contains(Flags::BY_VAL));
    let byval =
        skips_byval.then(|| format!("CCIfVarArg<CCIfByVal<CCPassByVal<{0}, {0}>>>", call.word.store_size()));
    edits::insert_before(
        backend,
        first,
        &Vec::from_iter(byval.into_iter().chain(["CCIfVarArg<CCAssignToStack<0, 0>>".to_owned()])),
    )
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::{fixed, messages};

    #[test]
    fn a_structured_va_list_has_room_for_registers() {
        assert_eq!(messages(&LINT, &format!("{}\n// cclint.toml\nva-list = \"struct\"", LINT.bad)), [""; 0]);
    }

    #[test]
    fn the_fix_adds_a_stack_only_path() {
        assert_eq!(fixed(&LINT, LINT.bad), LINT.good);
    }
}
