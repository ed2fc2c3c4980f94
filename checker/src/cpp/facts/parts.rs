//! The hooks that change how a value is cut into parts, and the flags on them.

use itertools::Itertools;

use super::Consecutive;
use super::reader::Reader;
use super::reader::logic::{is_possible, simplify, substitute};
use crate::call::Condition;
use crate::span::{Span, Spanned};
use crate::types::ValueType;

/// Tests of an IR type that single out one value type.
const TYPE_TESTS: [(&str, &str); 6] = [
    ("isIntegerTy(64)", "i64"),
    ("isIntegerTy(128)", "i128"),
    ("isDoubleTy()", "f64"),
    ("isX86_FP80Ty()", "f80"),
    ("isFP128Ty()", "f128"),
    ("isPPC_FP128Ty()", "ppcf128"),
];

pub fn type_override(reader: &Reader<'_>) -> Option<Spanned<Vec<ValueType>>> {
    let functions = reader.functions("getRegisterTypeForCallingConv");
    let words = functions.iter().flat_map(|function| function.tokens(&function.body.range));
    let value = words.filter_map(|word| ValueType::from_name(word.text)).unique().collect();
    Some(Spanned { value, span: functions.first()?.definition.name_span() })
}

/// When the one override of a hook says yes.
fn answer(reader: &Reader<'_>, hook: &str) -> Option<Spanned<Condition>> {
    let function = reader.functions(hook).into_iter().exactly_one().ok()?;
    let span = function.definition.name_span();
    Some(Spanned { value: simplify(&reader.returned(&reader.frame(&function)).truth()?), span })
}

pub fn half_as_integer(reader: &Reader<'_>) -> Option<Span> {
    let in_float_registers =
        answer(reader, "useFPRegsForHalfType").is_some_and(|it| it.value != Condition::NEVER);
    let soft = answer(reader, "softPromoteHalfType")?;
    (soft.value == Condition::ALWAYS && !in_float_registers).then_some(soft.span)
}

pub fn consecutive(reader: &Reader<'_>) -> Option<Spanned<Consecutive>> {
    let Spanned { value: accepts, span } = answer(reader, "functionArgumentNeedsConsecutiveRegisters")?;
    let given = |passed: &str| {
        let is_type_test =
            |query: &str| query == "isArrayTy()" || TYPE_TESTS.iter().any(|test| test.0 == query);
        simplify(&substitute(&accepts, &|test| match test {
            Condition::Query(query) if is_type_test(query) => Some(**query == *passed),
            _ => None,
        }))
    };
    let arrays = accepts == Condition::ALWAYS
        || (is_possible(&given("isArrayTy()")) && given("isArrayTy()") != given(""));
    let accepted = TYPE_TESTS.iter().filter(|(test, _)| given(test) == Condition::ALWAYS);
    let types = accepted.filter_map(|(_, name)| ValueType::from_name(name)).collect();
    Some(Spanned { value: Consecutive { arrays, types }, span })
}
