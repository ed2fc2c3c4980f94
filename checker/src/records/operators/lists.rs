//! Operators on lists. Elements keep their spans.

use crate::records::fault::{Evaluated, Fault, check_length};
use crate::records::{Data, Value};
use crate::span::Span;

/// A list that is an error gives one element that is, so that the others survive.
pub(crate) fn concatenate(lists: &[Value], span: Span) -> Evaluated<Data> {
    let mut elements = Vec::new();
    for list in lists {
        elements.extend_from_slice(if list.is_error() {
            std::slice::from_ref(list)
        } else {
            list.expect_list()?
        });
        check_length(elements.len(), span)?;
    }
    Ok(Data::List(elements.into()))
}

pub(crate) fn flatten(list: &Value, span: Span) -> Evaluated<Data> {
    let elements = list.expect_list()?;
    if elements.iter().any(|element| element.as_list().is_some()) {
        concatenate(elements, span)
    } else {
        Ok(list.data.clone())
    }
}

pub(crate) fn splat(element: &Value, count: &Value, span: Span) -> Evaluated<Data> {
    let length = usize::try_from(count.expect_int()?)
        .map_err(|_| Fault::new(count.span, "the count must not be negative"))?;
    check_length(length, span)?;
    Ok(Data::List(std::iter::repeat_n(element.clone(), length).collect()))
}

pub(crate) fn split_first(list: &Value) -> Evaluated<(&Value, &[Value])> {
    list.expect_list()?.split_first().ok_or_else(|| Fault::new(list.span, "this list is empty"))
}

pub(crate) fn range(operands: &[Value], span: Span) -> Evaluated<Data> {
    let (start, end) = match operands {
        [Value { data: Data::List(list), .. }] => (0, list.len() as i64),
        [end] => (0, end.expect_int()?),
        _ => (operands[0].expect_int()?, operands[1].expect_int()?),
    };
    let step = operands.get(2).map_or(Ok(1), Value::expect_int)?;
    if step == 0 {
        return Err(Fault::new(span, "the step of `!range` must not be 0"));
    }
    let length =
        if (start < end) == (step > 0) { start.abs_diff(end).div_ceil(step.unsigned_abs()) } else { 0 };
    check_length(length as usize, span)?;
    let element = |index: i64| Value { data: Data::Int(start.wrapping_add(index.wrapping_mul(step))), span };
    Ok(Data::List((0..length as i64).map(element).collect()))
}

pub(crate) fn element<'a, T>(elements: &'a [T], index: &Value) -> Evaluated<&'a T> {
    Ok(&elements[position(elements.len(), index)?])
}

pub(crate) fn position(length: usize, index: &Value) -> Evaluated<usize> {
    let int = index.expect_int()?;
    let position = usize::try_from(int).ok().filter(|&position| position < length);
    position
        .ok_or_else(|| Fault::new(index.span, format!("index {int} is out of range: the size is {length}")))
}

pub(crate) fn size(value: &Value) -> Evaluated<usize> {
    match &value.data {
        Data::List(elements) => Ok(elements.len()),
        Data::String(text) => Ok(text.len()),
        Data::Dag(dag) => Ok(dag.arguments.len()),
        _ => Err(value.is_not("a list, a string or a dag")),
    }
}
