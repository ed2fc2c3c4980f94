//! Operators on strings.

use crate::records::fault::{Evaluated, Fault, check_string_size};
use crate::records::{Data, Value};
use crate::span::Span;

pub(crate) fn join<S: AsRef<str>>(
    pieces: impl Iterator<Item = Evaluated<S>>,
    separator: &str,
    span: Span,
) -> Evaluated<Data> {
    let mut text = String::new();
    for (index, piece) in pieces.enumerate() {
        text.push_str(if index == 0 { "" } else { separator });
        text.push_str(piece?.as_ref());
        check_string_size(text.len(), span)?;
    }
    Ok(Data::String(text.into()))
}

pub(crate) fn interleave(list: &Value, separator: &Value, span: Span) -> Evaluated<Data> {
    let piece = |element: &Value| match element.as_int() {
        Some(int) => Ok(int.to_string().into()),
        None => element.expect_string().cloned(),
    };
    join(list.expect_list()?.iter().map(piece), separator.expect_string()?, span)
}

pub(crate) fn replace(old: &Value, new: &Value, text: &str, span: Span) -> Evaluated<Data> {
    match &**old.expect_string()? {
        "" => Err(Fault::new(old.span, "`!subst` cannot replace the empty string")),
        old => join(text.split(old).map(Ok), new.expect_string()?, span),
    }
}

pub(crate) fn substring(text: &Value, start: &Value, length: Option<&Value>) -> Evaluated<Data> {
    let text = text.expect_string()?.as_bytes();
    let rest = &text[offset(text, start)?..];
    let length = match length {
        Some(length) => usize::try_from(length.expect_int()?)
            .map_err(|_| Fault::new(length.span, "the length must not be negative"))?,
        None => rest.len(),
    };
    Ok(Data::String(String::from_utf8_lossy(&rest[..length.min(rest.len())]).into()))
}

pub(crate) fn find(text: &Value, needle: &Value, start: Option<&Value>) -> Evaluated<Data> {
    let text = text.expect_string()?.as_bytes();
    let start = start.map_or(Ok(0), |start| offset(text, start))?;
    let found = memchr::memmem::find(&text[start..], needle.expect_string()?.as_bytes());
    Ok(Data::Int(found.map_or(-1, |index| (start + index) as i64)))
}

fn offset(text: &[u8], position: &Value) -> Evaluated<usize> {
    let int = position.expect_int()?;
    usize::try_from(int).ok().filter(|&offset| offset <= text.len()).ok_or_else(|| {
        Fault::new(position.span, format!("position {int} is outside a string of {} bytes", text.len()))
    })
}
