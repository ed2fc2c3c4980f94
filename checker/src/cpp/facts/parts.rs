//! The hooks that change how a value is cut into parts, and the flags on them.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;

use super::reader::logic::{any, intricate, is_possible, simplify, substitute};
use super::reader::{Function, Reader, Value};
use super::{Consecutive, LegalType};
use crate::call::Condition;
use crate::cpp::source::Form;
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

pub fn type_override(
    reader: &Reader<'_>,
    legal: &[LegalType],
) -> Option<Spanned<BTreeMap<ValueType, Condition>>> {
    let functions = reader.functions("getRegisterTypeForCallingConv");
    let span = functions.first()?.definition.name_span();
    let when = |ty| match functions.as_slice() {
        [only] => recasts(reader, only, ty).unwrap_or_else(intricate),
        _ => intricate(),
    };
    let conditions = legal.iter().map(|legal| (legal.ty, when(legal.ty)));
    Some(Spanned { value: conditions.filter(|(_, when)| *when != Condition::NEVER).collect(), span })
}

/// When the hook does more for a type than to pass it on to LLVM's default.
fn recasts<'a>(reader: &Reader<'a>, hook: &Function<'a>, ty: ValueType) -> Option<Condition> {
    let parameter = hook.parameters().last()?.name;
    let frame = reader.frame_given(hook, parameter.start, Value::Type(ty));
    let is_default = |value: &Range<usize>| {
        let words = hook.tokens(value).map(|token| token.text).collect_vec();
        let call = if words.get(1) == Some(&"::") { &words[2..] } else { &words[..] };
        matches!(call, [callee, "(", .., given, ")"] if callee.starts_with("getRegisterType") && *given == parameter.text)
    };
    let own = hook
        .body
        .returns()
        .into_iter()
        .filter(|it| !matches!(&it.form, Form::Return(value) if is_default(value)));
    Some(any(own.map(|it| reader.reach(&frame, &hook.body, it.range.start))))
        .filter(|_| !reader.is_exhausted())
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
