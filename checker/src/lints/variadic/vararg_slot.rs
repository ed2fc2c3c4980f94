use itertools::Itertools;

use super::calls::{VariadicCall, variadic_calls};
use crate::call::VaList;
use crate::finding::{Finding, Level};
use crate::layout::{Layout, Place, PlacedPart};
use crate::lints::support::blends_subtargets;
use crate::lints::{Group, Lint};
use crate::types::{Argument, IrType, ValueType};

pub static LINT: Lint = Lint {
    name: "vararg-slot",
    group: Group::Variadic,
    level: Level::Warning,
    summary: "The generic `va_arg` would read another offset than the caller wrote.",
    explanation: "LLVM's own expansion rounds its pointer up to the type's alignment, loads, and advances by the \
type's size. It knows nothing of the convention's slots, so packed or oversized slots, and values passed by pointer, \
put caller and callee out of step. `CCAssignToStack<0, 0>` gives exactly the slots that it expects; otherwise lower \
`ISD::VAARG` by hand.

It is a note if only a vector is misread. The lint is silent if `va_list` is a struct or `VAARG` is lowered by hand, and also if unnamed arguments go in \
registers and nothing is known of `va_list`.",
    bad: "def CC_Toy_VarArg : CallingConv<[
  CCIfType<[i8], CCAssignToStack<1, 1>>,
  CCIfType<[i32], CCAssignToStack<4, 1>>
]>;",
    good: "def CC_Toy_VarArg : CallingConv<[
  CCIfType<[i8], CCAssignToStack<1, 1>>,
  CCIfType<[i32], CCAssignToStack<4, 4>>
]>;",
    check: |backend| variadic_calls(backend).filter(is_walked_generically).filter_map(|call| check(&call)).collect(),
};

fn is_walked_generically(call: &VariadicCall<'_>) -> bool {
    let is_pointer =
        call.va_list().map_or_else(|| call.unnamed_in_register().is_none(), |kind| kind == VaList::Pointer);
    is_pointer && !call.is_read_by_hand()
}

fn check(call: &VariadicCall<'_>) -> Option<Finding> {
    let filler = call.words(call.word_registers().len());
    let named = call.scalar_types().map(|ty| vec![Argument::from(ty)]).chain([call.words(1)]);
    let named =
        named.map(|last| [&filler[..], &last].concat()).chain((!filler.is_empty()).then(|| filler.clone()));
    let named = named.unique().sorted_by_key(Vec::len).collect_vec();
    let scalars = call.unnamed_types().into_iter().map(Argument::from).collect_vec();
    let vector = Vec::from_iter(ValueType::from_name("v4i32").map(Argument::from));
    // Few programs pass a vector after the `...`.
    first_misread(call, &named, &scalars)
        .or_else(|| Some(first_misread(call, &named, &vector)?.level(Level::Note)))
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
                return report(culprit, message, layout.clone());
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
        call.survey.lowering.data_layout.is_none()
            && call.backend.machines.list.is_empty()
            && (ty.bits() > call.word.bits() || blends_subtargets(call.backend, call.survey))
    };
    if (pointer..read).contains(&actual) && is_guess() { actual } else { read }
}

fn has_spare_bytes(call: &VariadicCall<'_>, part: &PlacedPart) -> bool {
    matches!(part.place, Place::Stack { size, .. } if size != call.legalizer.data_layout.size_of(part.value_type))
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
    use crate::lints::tests::{messages, rules};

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
}
