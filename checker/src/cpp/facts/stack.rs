//! The stack that a backend sets aside before it runs a convention.

use super::reader::logic::{all, is_possible, not, simplify};
use super::reader::{Cases, Declaration, Reader, Value, Way};
use crate::call::Condition;
use crate::span::Spanned;

/// The sum of the `AllocateStack` calls on `state`, in those cases of `when` where it is known.
pub fn reserved_before<'a>(
    reader: &Reader<'a>,
    way: &Way<'a>,
    state: &'a str,
    when: &Condition,
) -> Vec<(Condition, Spanned<u64>)> {
    let add = |a: &Value, b: &Value| match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.checked_add(*b).map(Value::Number),
        (Value::Number(_), unknown) | (unknown, _) => Some(unknown.clone()),
    };
    let mut amounts = allocations(reader, way, state).into_iter();
    let total = amounts.next().and_then(|first| amounts.try_fold(first, |sum, next| next.combine(&sum, add)));
    let known = total.into_iter().flatten().filter_map(|case| {
        let Value::Number(bytes @ 1..) = case.value else { return None };
        let is_implied = !is_possible(&all([when.clone(), not(case.condition.clone())]));
        let condition = if is_implied { Condition::ALWAYS } else { simplify(&case.condition) };
        is_possible(&all([when.clone(), condition.clone()]))
            .then_some((condition, Spanned { value: bytes.unsigned_abs(), span: case.span }))
    });
    known.collect()
}

/// What each call takes, in this function and in the callers that handed the state down.
fn allocations<'a>(reader: &Reader<'a>, way: &Way<'a>, mut state: &'a str) -> Vec<Cases> {
    let mut amounts = Vec::new();
    for way in way.chain() {
        let function = &way.frame.function;
        let Some(declaration) = function.declaration(state, way.offset) else { break };
        let lifetime = declaration.name().start..way.offset;
        let calls = function.calls_to("AllocateStack").into_iter().take(32);
        for call in calls.filter(|call| call.receiver == state && lifetime.contains(&call.name.start)) {
            let Some(size) = call.arguments.first() else { continue };
            let span = function.span(size);
            amounts.push(match reader.comes_before(&way.frame, size.start, way.offset) {
                Some(runs) => Cases::choose(
                    runs,
                    || reader.value(&way.frame, size),
                    || Cases::of(Value::Number(0), span),
                ),
                None => return Vec::new(),
            });
        }
        let (Declaration::Parameter(_), Some(caller)) = (declaration, &way.caller) else { break };
        let position = function.parameters().iter().position(|parameter| parameter.name.text == state);
        let call = caller.frame.function.call_at(caller.offset);
        let Some(argument) = call.and_then(|call| call.arguments.get(position?).cloned()) else { break };
        state = caller.frame.function.text(&argument);
    }
    amounts
}
