//! Strings: what `std::string` and the views of it have in common.

use super::{Arg, Evaluator, Host, Integer, Run, Val, Value};
use crate::span::Name;

/// A string, a character, or a number in decimal.
fn spelled<T: Copy>(value: Value<T>) -> Option<String> {
    match value {
        Value::Text(text) => Some(text.to_string()),
        Value::Integer(integer) if integer.bits() == 8 => Some(char::from(integer.value as u8).into()),
        _ => value.number().map(|number| number.to_string()),
    }
}

impl<H: Host> Evaluator<'_, H> {
    pub(super) fn concatenate(left: Val<H>, right: Val<H>) -> Option<Val<H>> {
        Value::checked_text(&(spelled(left)? + &spelled(right)?))
    }

    pub(super) fn note_comparison(&mut self, a: Name, b: Name) {
        if let Some((watched, others)) =
            self.reads.texts.as_mut().filter(|(watched, _)| [a, b].contains(watched))
        {
            others.push(if a == *watched { b } else { a });
        }
    }

    pub(super) fn text_method(
        &mut self,
        receiver: Arg<H>,
        text: &str,
        name: Name,
        arguments: &[Arg<H>],
    ) -> Run<Option<Val<H>>> {
        let first = arguments.first().map(|argument| argument.value);
        let other = first.and_then(spelled);
        if let Some(Value::Text(other)) = first {
            self.note_comparison(text.into(), other);
        }
        let mut write = |new: Option<Val<H>>, result: Val<H>| -> Run<Option<Val<H>>> {
            let new = new.unwrap_or(self.unknown());
            receiver.place.into_iter().for_each(|place| self.store(place, new));
            Ok(Some(result))
        };
        match (&*name, other.as_deref()) {
            ("clear", _) => write(Some("".into()), Value::Void),
            ("append" | "push_back", more) => {
                write(more.and_then(|it| Value::checked_text(&format!("{text}{it}"))), Value::Void)
            }
            ("consume_front", Some(start)) => {
                write(Some(text.strip_prefix(start).unwrap_or(text).into()), text.starts_with(start).into())
            }
            ("consume_back", Some(end)) => {
                write(Some(text.strip_suffix(end).unwrap_or(text).into()), text.ends_with(end).into())
            }
            ("insert" | "erase" | "replace" | "assign" | "resize" | "pop_back", _) => {
                write(None, Value::Void)
            }
            ("getAsInteger" | "consumeInteger", _) => {
                let digits =
                    text.find(|it: char| !it.is_ascii_digit()).filter(|_| &*name == "consumeInteger");
                let (digits, rest) = text.split_at(digits.unwrap_or(text.len()));
                let number = digits.parse::<i64>().ok();
                if number.is_some() && &*name == "consumeInteger" {
                    write(Some(rest.into()), Value::Void)?;
                }
                if let (Some(number), Some(&result)) = (number, arguments.get(1)) {
                    self.assign_with(None, result, Value::size(number as u64))?;
                }
                Ok(Some(number.is_none().into()))
            }
            ("split" | "rsplit", Some(separator)) if arguments.len() == 1 => {
                let halves =
                    if &*name == "split" { text.split_once(separator) } else { text.rsplit_once(separator) };
                let (before, after) = halves.unwrap_or((text, ""));
                self.construct_object(
                    "pair".into(),
                    &[Value::from(before).into(), Value::from(after).into()],
                    false,
                )
                .map(Some)
            }
            ("split", _) if !arguments.is_empty() => {
                let (Some(Value::List(list)), Some(pieces)) = (first, split(text, &arguments[1..])) else {
                    return Ok(None);
                };
                let pieces = self.new_list(pieces);
                self.list_method(list, "append".into(), &[pieces.into()]).map(|_| Some(Value::Void))
            }
            _ => Ok(first
                .and_then(Value::cause)
                .map(Value::Unknown)
                .or_else(|| ask(text, &name, other.as_deref(), arguments))),
        }
    }
}

/// Takes the separator, the most splits, and whether empty pieces are kept.
fn split<T: Copy>(text: &str, arguments: &[super::Operand<T>]) -> Option<Vec<Value<T>>> {
    let separator = spelled(arguments.first()?.value).filter(|it| !it.is_empty())?;
    let number = |at: usize, default| arguments.get(at).map_or(Some(default), |it| it.value.number());
    let (most, keeps_empty) = (usize::try_from(number(1, -1)?).unwrap_or(usize::MAX), number(2, 1)? != 0);
    let pieces = text.splitn(most.saturating_add(1), &separator);
    Some(pieces.filter(|it| keeps_empty || !it.is_empty()).map(Value::from).collect())
}

fn ask<T: Copy>(
    text: &str,
    name: &str,
    other: Option<&str>,
    arguments: &[super::Operand<T>],
) -> Option<Value<T>> {
    let index = |at: usize, default: usize| {
        arguments
            .get(at)
            .map_or(Some(default), |it| it.value.number().map(|number| number as usize))
            .map(|it| it.min(text.len()))
    };
    let position = |found: Option<usize>| Value::size(found.map_or(u64::MAX, |at| at as u64));
    let character = |byte: &u8| Value::Integer(Integer::character(*byte));
    Some(match name {
        "str" | "c_str" | "data" => text.into(),
        "empty" => text.is_empty().into(),
        "size" | "length" => Value::size(text.len() as u64),
        "front" => character(text.as_bytes().first()?),
        "back" => character(text.as_bytes().last()?),
        "lower" => text.to_ascii_lowercase().as_str().into(),
        "upper" => text.to_ascii_uppercase().as_str().into(),
        "trim" if arguments.is_empty() => text.trim().into(),
        "equals" => (text == other?).into(),
        "equals_insensitive" | "equals_lower" => text.eq_ignore_ascii_case(other?).into(),
        "compare" => Value::int(text.cmp(other?) as i64),
        "starts_with" | "startswith" => text.starts_with(other?).into(),
        "ends_with" | "endswith" => text.ends_with(other?).into(),
        "contains_insensitive" | "contains_lower" => {
            text.to_lowercase().contains(&other?.to_lowercase()).into()
        }
        "contains" => text.contains(other?).into(),
        "count" => Value::size(text.matches(other?).count() as u64),
        "find" => {
            index(1, 0).and_then(|from| Some(position(text.get(from..)?.find(other?).map(|at| from + at))))?
        }
        "find_first_of" if arguments.len() == 1 => {
            position(text.find(|it| other.is_some_and(|all| all.contains(it))))
        }
        "rfind" => position(text.rfind(other?)),
        "substr" => {
            let start = index(0, 0)?;
            text.get(start..(start + index(1, text.len())?).min(text.len()))?.into()
        }
        "slice" => text.get(index(0, 0)?..index(1, text.len())?).unwrap_or_default().into(),
        "drop_front" => text.get(index(0, 1)?..)?.into(),
        "drop_back" => text.get(..text.len() - index(0, 1)?)?.into(),
        "take_front" => text.get(..index(0, 1)?)?.into(),
        "take_back" => text.get(text.len() - index(0, 1)?..)?.into(),
        _ => return None,
    })
}
