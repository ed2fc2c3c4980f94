use itertools::Itertools;

use super::PROMOTED_TYPES;
use super::calls::{VariadicCall, variadic_calls};
use crate::call::Role;
use crate::finding::{Finding, Level};
use crate::layout::Place;
use crate::lints::support::phrases::listed;
use crate::lints::{Group, Lint};
use crate::target::{Action, RuleId};
use crate::types::{Argument, FloatFormat, IrType, ValueType};

pub(crate) static LINT: Lint = Lint {
    name: "vararg-promotion",
    group: Group::Variadic,
    level: Level::Note,
    summary: "A convention for variadic calls that does not match what C passes.",
    explanation: "C promotes an unnamed `char` or `short` to `int`, and `float` to `double`, before LLVM sees the call. \
So rules for the small types serve only named arguments and the members of small structs, which are not promoted; f16 is \
not always promoted either. It is an error if i32 or f64 has no place.",
    bad: "def CC_Toy_VarArg : CallingConv<[
  CCIfType<[i32], CCAssignToStack<4, 4>>
]>;
// cclint.toml
legal = [\"i32\", \"f64\"]",
    good: "def CC_Toy_VarArg : CallingConv<[
  CCIfType<[i32], CCAssignToStack<4, 4>>,
  CCIfType<[f64], CCAssignToStack<8, 8>>
]>;
// cclint.toml
legal = [\"i32\", \"f64\"]",
    check: |backend| {
        let calls = variadic_calls(backend).filter(|call| call.analysis.entry.role == Role::Variadic);
        calls.flat_map(|call| unhandled(&call).into_iter().chain(small_type_rules(&call))).collect()
    },
};

fn unhandled(call: &VariadicCall<'_>) -> Option<Finding> {
    let promoted = PROMOTED_TYPES.map(|ty| {
        (Argument::from(ty), Level::Error, "C passes every small unnamed integer or float as i32 or f64")
    });
    let byte_struct = IrType::Struct { fields: vec![IrType::Value(ValueType::integer(8))], packed: false };
    let unpromoted = [ValueType::float(FloatFormat::Half).into(), Argument::from(byte_struct)];
    let unpromoted = unpromoted
        .map(|argument| (argument, Level::Note, "C does not promote small structs, nor always f16"));
    promoted.into_iter().chain(unpromoted).find_map(|(argument, level, why)| {
        let layout = call
            .lay_out(&call.words(1), std::slice::from_ref(&argument))
            .filter(|it| it.arguments[0].is_placed())?;
        let part = layout.arguments[1].parts.iter().find(|part| part.place == Place::Unassigned)?;
        let entry = &call.backend.target[call.analysis.entry.convention];
        let finding = LINT
            .at(entry.span, format!("`{}` has no place for an unnamed {argument}", entry.name))
            .within(entry.name);
        Some(
            finding
                .level(level)
                .help(format!("{why}; add a rule for {}", part.value_type))
                .shown_by(layout.clone()),
        )
    })
}

fn small_type_rules(call: &VariadicCall<'_>) -> Vec<Finding> {
    let (backend, analysis) = (call.backend, call.analysis);
    let is_small = |ty: &ValueType| {
        ty.is_scalar_integer() && ty.bits() < call.word.bits().min(32)
            || *ty == ValueType::float(FloatFormat::Single)
    };
    let finding = |rule: RuleId| {
        let types =
            backend.program.compiled(rule).types.as_ref().filter(|types| types.iter().all(is_small))?;
        let arriving = types.iter().filter(|&&ty| analysis.really_acts_on(rule, ty)).collect_vec();
        let places = matches!(backend.target[rule].action, Action::Stack { .. } | Action::Register { .. });
        (places && !arriving.is_empty()).then(|| {
            LINT.at_rule(backend, rule, format!("C promotes an unnamed {}, so only named arguments and small structs reach this rule", listed(arriving)))
                .help("`va_arg` must read the promoted type; promote the named arguments too if all slots should be alike")
        })
    };
    backend.program.rules(analysis.entry.convention).filter_map(finding).collect()
}

#[cfg(test)]
mod tests {
    use super::LINT;
    use crate::lints::tests::messages;

    #[test]
    fn a_promoted_type_without_a_place_is_an_error() {
        assert_eq!(messages(&LINT, LINT.bad), ["error: `CC_Toy_VarArg` has no place for an unnamed f64"]);
    }

    #[test]
    fn small_types_are_noted_only_in_a_variadic_convention() {
        let spec = "def CC_VarArg : CallingConv<[CCIfType<[i8], CCAssignToStack<1, 1>>, CCIfType<[i32], CCAssignToStack<4, 4>>]>;";
        assert_eq!(
            messages(&LINT, spec),
            ["note: C promotes an unnamed i8, so only named arguments and small structs reach this rule"]
        );
        assert_eq!(messages(&LINT, &spec.replace("_VarArg", "")), [""; 0]);
    }
}
