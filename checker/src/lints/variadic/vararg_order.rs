use itertools::Itertools;

use super::calls::{VariadicCall, variadic_calls};
use crate::call::VaList;
use crate::finding::{Finding, Level};
use crate::layout::Layout;
use crate::lints::{Group, Lint};
use crate::types::{Argument, ValueType};

pub(crate) static LINT: Lint = Lint {
    name: "vararg-order",
    group: Group::Variadic,
    level: Level::Warning,
    summary: "Unnamed arguments are not laid out in order, so no single pointer can walk them.",
    explanation: "With separate register banks, or with back-filling, two unnamed arguments get the same places \
whichever comes first. The callee cannot put them back in order, however it spills its registers. Pass unnamed \
arguments in one bank or on the stack, or keep a structured `va_list` with a cursor for each bank.

It is a warning if `va_list` is one pointer that the generic `va_arg` walks, a note if that is not known, and silent if the backend lowers `va_arg` by hand.",
    bad: "def CC_Toy : CallingConv<[
  CCIfType<[i64], CCAssignToReg<[X0, X1, X2]>>,
  CCIfType<[f64], CCAssignToReg<[D0, D1]>>,
  CCAssignToStack<8, 8>
]>;
// cclint.toml
va-list = \"pointer\"",
    good: "def CC_Toy : CallingConv<[
  CCIfVarArg<CCIfType<[f64], CCBitConvertToType<i64>>>,
  CCIfType<[i64], CCAssignToReg<[X0, X1, X2]>>,
  CCIfType<[f64], CCAssignToReg<[D0, D1]>>,
  CCAssignToStack<8, 8>
]>;
// cclint.toml
va-list = \"pointer\"",
    check: |backend| variadic_calls(backend).filter(|call| call.va_list() != Some(VaList::Struct)).filter_map(|call| check(&call)).collect(),
};

/// The most named arguments that are tried in front.
const MAX_NAMED: usize = 9;

fn check(call: &VariadicCall<'_>) -> Option<Finding> {
    // A backend that lowers both `va_start` and `va_arg` itself keeps an order of its own.
    call.unnamed_in_register()
        .filter(|_| !(call.is_read_by_hand() && call.backend.facts.variadics.va_start.is_some()))?;
    let pairs = call.unnamed_types().into_iter().tuple_combinations().collect_vec();
    let counts = 1..=call.word_registers().len().clamp(1, MAX_NAMED);
    let layout = counts
        .cartesian_product(pairs)
        .find_map(|(count, pair)| unordered(call, &call.words(count), pair))?;
    let [.., first, second] = &layout.arguments[..] else { return None };
    let (step, other) = (second.parts[0].trace.last()?, first.parts[0].trace.last()?);
    let message = format!(
        "unnamed {} and {} go to {} and {} whichever comes first, so one pointer cannot walk them",
        first.argument,
        second.argument,
        first.places(),
        second.places()
    );
    let is_walked = call.va_list() == Some(VaList::Pointer);
    let finding = LINT
        .at(step.rule, message)
        .within(step.convention)
        .level(if is_walked { Level::Warning } else { Level::Note })
        .label(other.rule, format!("this places {}", first.argument))
        .help("pass unnamed arguments in one bank or on the stack with `CCIfVarArg`, or keep a structured `va_list`");
    Some(finding.shown_by(layout))
}

/// The layout of the two types, if swapping them moves neither.
fn unordered(call: &VariadicCall<'_>, named: &[Argument], (a, b): (ValueType, ValueType)) -> Option<Layout> {
    let (forward, backward) =
        (call.lay_out(named, &[a.into(), b.into()])?, call.lay_out(named, &[b.into(), a.into()])?);
    let mut pairs = forward.arguments[named.len()..].iter().zip(backward.arguments.iter().rev());
    pairs.all(|(one, other)| one.is_placed() && one.places() == other.places()).then_some(forward)
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::messages;

    #[test]
    fn the_va_list_decides_the_level() {
        let with = |setting| messages(&LINT, &LINT.bad.replace("va-list = \"pointer\"", setting));
        assert_eq!(
            with(""),
            [
                "note: unnamed i64 and f64 go to X1 and D0 whichever comes first, so one pointer cannot walk them"
            ]
        );
        assert_eq!(with("va-list = \"struct\""), [""; 0]);
    }
}
