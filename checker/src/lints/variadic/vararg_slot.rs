use itertools::Itertools;

use super::calls::{VariadicCall, variadic_calls};
use crate::call::{Role, VaList};
use crate::finding::{Edit, Finding, Fix, Level};
use crate::layout::{Layout, Place, PlacedPart};
use crate::lints::support::{blends_subtargets, edits};
use crate::lints::{Group, Lint};
use crate::target::Action;
use crate::types::{Argument, IrType, ValueType};

pub(crate) static LINT: Lint = Lint {
    name: "vararg-slot",
    group: Group::Variadic,
    level: Level::Warning,
    summary: "`va_arg` would read another offset than the caller wrote.",
    explanation: "LLVM's own expansion rounds its pointer up to the type's alignment, loads, and advances by the \
type's size. It knows nothing of the convention's slots, so packed or oversized slots, and values passed by pointer, \
put caller and callee out of step. `CCAssignToStack<0, 0>` gives exactly the slots that it expects; otherwise lower \
`ISD::VAARG` by hand.

A `VAARG` that is lowered by hand is run, and judged if it walks one pointer without aligning it. It is a note if only \
a vector is misread. The lint is silent if `va_list` is a struct, and also if unnamed arguments go in registers and \
nothing is known of `va_list`.",
    bad: "def CC_Toy_VarArg : CallingConv<[
  CCIfType<[i8], CCAssignToStack<1, 1>>,
  CCIfType<[i32], CCAssignToStack<4, 1>>
]>;",
    good: "def CC_Toy_VarArg : CallingConv<[
  CCIfType<[i8], CCAssignToStack<1, 1>>,
  CCIfType<[i32], CCAssignToStack<4, 4>>
]>;",
    check: |backend| {
        let judge = |call: VariadicCall<'_>| match call.is_read_by_hand() {
            true => super::own_va_arg::misread(&LINT, &call),
            false => is_walked_generically(&call).then(|| check(&call))?,
        };
        variadic_calls(backend).filter_map(judge).collect()
    },
};

fn is_walked_generically(call: &VariadicCall<'_>) -> bool {
    call.va_list().map_or_else(|| call.unnamed_in_register().is_none(), |kind| kind == VaList::Pointer)
}

fn check(call: &VariadicCall<'_>) -> Option<Finding> {
    let filler = call.words(call.word_registers().len());
    let named = call.scalar_types().map(|ty| vec![Argument::from(ty)]).chain([call.words(1)]);
    let named =
        named.map(|last| [&filler[..], &last].concat()).chain((!filler.is_empty()).then(|| filler.clone()));
    let named = named.unique().sorted_by_key(Vec::len).collect_vec();
    let scalars = call.unnamed_types().into_iter().map(Argument::from).collect_vec();
    let vector = Vec::from_iter(ValueType::from_name("v4i32").map(Argument::from));
    // Few programs pass a vector after the `...`, and a slot for one type of vector would mend little.
    first_misread(call, &named, &scalars).or_else(|| {
        Some(Finding { fixes: Vec::new(), ..first_misread(call, &named, &vector)?.level(Level::Note) })
    })
}

fn first_misread(call: &VariadicCall<'_>, named: &[Vec<Argument>], types: &[Argument]) -> Option<Finding> {
    let singles = named.iter().cartesian_product(types).map(|(named, ty)| (named, vec![ty.clone()]));
    let pairs = types.iter().map(|ty| (&named[0], vec![ty.clone(), call.word.into()]));
    let calls = singles.chain(pairs).sorted_by_key(|(named, unnamed)| named.len() + unnamed.len());
    calls.into_iter().find_map(|(named, unnamed)| {
        misread(call, call.lay_out(named, &[])?.stack_size, call.lay_out(named, &unnamed)?)
    })
}

/// Walks the unnamed arguments as `va_arg` does, from where the named ones end.
fn misread(call: &VariadicCall<'_>, mut pointer: u64, layout: Layout) -> Option<Finding> {
    let data_layout = &call.legalizer.data_layout;
    let mut previous: Option<&PlacedPart> = None;
    for placed in &layout.arguments[layout.signature.named?..] {
        let IrType::Value(whole) = placed.argument.ty else { return None };
        for (index, part) in placed.parts.iter().enumerate() {
            let Place::Stack { offset, .. } = part.place else { return None };
            if part.is_indirect() {
                let message = format!(
                    "an unnamed {whole} is passed by pointer, but `va_arg` would read the slot as the value"
                );
                return report(part, message, layout.clone());
            }
            // The halves of a scalar follow each other unaligned; a vector is cut up first.
            let aligned_as =
                if whole.is_vector() { Some(part.value_type) } else { (index == 0).then_some(whole) };
            let read = aligned_as.map_or(pointer, |ty| aligned(call, pointer, ty, offset));
            if read != offset {
                let culprit = previous.filter(|previous| has_spare_bytes(call, previous)).unwrap_or(part);
                let message = format!(
                    "the caller puts an unnamed {whole} at stack+{offset}, but `va_arg` would read stack+{read}"
                );
                let is_split = std::ptr::eq(culprit, part) && placed.parts.len() > 1;
                let align = data_layout.align_of(if is_split { whole } else { culprit.value_type });
                let finding = report(culprit, message, layout.clone())?;
                if is_split && !suits_all_split_types(call, culprit.value_type, align) {
                    return Some(finding.help("a rule cannot tell its parts from those of a type with another alignment, so lower `ISD::VAARG` by hand"));
                }
                let edits = mend(call, culprit, align, is_split);
                return Some(finding.fix(Fix::changing_abi("Give it the slot that `va_arg` expects", edits)));
            }
            pointer = read + data_layout.size_of(part.value_type);
            previous = Some(part);
        }
    }
    None
}

/// Where `va_arg` reads. An alignment that is only a guess gives way to where the value is.
fn aligned(call: &VariadicCall<'_>, pointer: u64, ty: ValueType, actual: u64) -> u64 {
    let align = call.legalizer.data_layout.align_of(ty);
    let least = call.backend.facts.min_stack_argument_align.map_or(1, |fact| fact.value);
    let read = if align > least { pointer.next_multiple_of(align) } else { pointer };
    let is_guess = || {
        call.analysis.lowering.data_layout.is_none()
            && call.backend.machines.list.is_empty()
            && (ty.bits() > call.word.bits() || blends_subtargets(call.backend, call.analysis))
    };
    if (pointer..read).contains(&actual) && is_guess() { actual } else { read }
}

fn has_spare_bytes(call: &VariadicCall<'_>, part: &PlacedPart) -> bool {
    matches!(part.place, Place::Stack { size, .. } if size != call.legalizer.data_layout.size_of(part.value_type))
}

/// A rule sees only the parts, so it cannot give an i64 one alignment and an f64 another.
fn suits_all_split_types(call: &VariadicCall<'_>, part: ValueType, align: u64) -> bool {
    let is_split =
        |&ty: &ValueType| call.legalizer.action(ty).is_some_and(|it| it.part == part && it.count > 1);
    call.unnamed_types()
        .into_iter()
        .filter(is_split)
        .all(|ty| call.legalizer.data_layout.align_of(ty) == align)
}

/// Changes only what variadic calls do with the part's type.
fn mend(call: &VariadicCall<'_>, part: &PlacedPart, align: u64, is_split: bool) -> Option<Vec<Edit>> {
    let (backend, ty, step) = (call.backend, part.value_type, part.trace.last()?);
    let rule = call
        .analysis
        .rules()
        .find(|&it| backend.target[it].span == step.rule)
        .filter(|_| part.location_type == ty)?;
    let Action::Stack { slot, shadows: None } = &backend.target[rule].action else { return None };
    let (size, is_variadic_entry) =
        (call.legalizer.data_layout.size_of(ty), call.analysis.entry.role == Role::Variadic);
    if is_variadic_entry && !is_split && backend.program.compiled(rule).types.as_deref() == Some(&[ty]) {
        let wrong = [(slot.size, size), (slot.align, align)]
            .into_iter()
            .filter(|(old, new)| old.value != *new as i64);
        return Some(
            wrong
                .map(|(old, new)| edits::replace_number(backend, rule, old.span, new))
                .collect::<Option<Vec<_>>>()?
                .concat(),
        );
    }
    let guards = [(!is_variadic_entry).then_some("CCIfVarArg<"), is_split.then_some("CCIfSplit<")]
        .into_iter()
        .flatten()
        .collect_vec();
    let own = format!(
        "CCIfType<[{ty}], {}CCAssignToStack<{size}, {align}>{}>",
        guards.concat(),
        ">".repeat(guards.len())
    );
    edits::insert_before(backend, rule, &[own])
}

fn report(part: &PlacedPart, message: String, layout: Layout) -> Option<Finding> {
    let step = part.trace.last()?;
    let finding = LINT.at(step.rule, message).within(step.convention).help(
        "the generic `va_arg` aligns to the type and advances by its size: give unnamed arguments such slots, \
         as `CCAssignToStack<0, 0>` does, or lower `ISD::VAARG` by hand",
    );
    Some(finding.shown_by(layout))
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::fixture::Fixture;
    use crate::lints::tests::{fixed, messages, rules};

    fn with(list: &str, settings: &str) -> Vec<String> {
        messages(&LINT, &format!("{}\n// cclint.toml\n{settings}", rules(list)))
    }

    #[test]
    fn an_oversized_slot_puts_the_next_read_out_of_step() {
        let expected =
            "warning: the caller puts an unnamed f64 at stack+16, but `va_arg` would read stack+12";
        assert_eq!(with("CCAssignToStack<8, 8>", r#"legal = ["i32"]"#), [expected]);
        assert_eq!(with("CCAssignToStack<8, 8>", "legal = [\"i32\"]\nva-list = \"struct\""), [""; 0]);
    }

    #[test]
    fn a_guessed_alignment_proves_nothing() {
        let list = "CCIfType<[f64], CCAssignToStack<8, 4>>, CCAssignToStack<4, 4>";
        assert_eq!(with(list, r#"legal = ["i32", "f64"]"#), [""; 0]);
        let expected = "warning: the caller puts an unnamed f64 at stack+4, but `va_arg` would read stack+8";
        assert_eq!(with(list, "legal = [\"i32\", \"f64\"]\ndata-layout = \"e-p:32:32\""), [expected]);
    }

    #[test]
    fn a_misread_vector_is_only_a_note() {
        let found =
            with("CCIfType<[i32], CCPromoteToType<i64>>, CCAssignToStack<8, 8>", r#"legal = ["i32", "i64"]"#);
        assert_eq!(
            found,
            ["note: the caller puts an unnamed v4i32 at stack+16, but `va_arg` would read stack+12"]
        );
    }

    #[test]
    fn the_fix_leaves_other_calls_alone() {
        assert_eq!(fixed(&LINT, LINT.bad), LINT.good);
        let with_layout = |list: &str| {
            rules(list) + "\n// cclint.toml\nlegal = [\"i32\"]\ndata-layout = \"e-p:32:32-i64:64\""
        };
        let mended = with_layout(
            "CCIfType<[i32], CCIfVarArg<CCIfSplit<CCAssignToStack<4, 8>>>>, CCAssignToStack<4, 4>",
        );
        assert_eq!(fixed(&LINT, &with_layout("CCAssignToStack<4, 4>")), mended);
        assert!(
            messages(&LINT, &mended)
                .iter()
                .all(|it| it.starts_with("note: the caller puts an unnamed v4i32"))
        );
    }

    #[test]
    fn there_is_no_fix_for_two_types_that_have_the_same_parts_and_other_alignments() {
        let settings = "\n// cclint.toml\nlegal = [\"i32\"]\ndata-layout = \"e-p:32:32-i64:32-f64:64\"";
        for list in ["CCAssignToStack<4, 4>", "CCIfSplit<CCAssignToStack<4, 8>>, CCAssignToStack<4, 4>"] {
            let findings = Fixture::new(&(rules(list) + settings)).findings();
            let own = findings.iter().find(|it| it.lint == LINT.name).unwrap();
            assert!(
                own.fixes.is_empty() && !own.help.as_ref().unwrap().contains("CCAssignToStack"),
                "{own:?}"
            );
        }
    }
}
