//! Save lists and reserved registers.

use std::rc::Rc;

use itertools::Itertools;

use super::SaveListUse;
use super::alternatives::Alternatives;
use super::reader::logic::{all, intricate, simplify};
use super::reader::{Case, Function, Reader, Value, Way};
use crate::call::Condition;
use crate::cpp::source::Form;
use crate::span::{Name, Spanned};

pub fn save_lists(reader: &Reader<'_>) -> Vec<SaveListUse> {
    let mut lists = returned_lists(reader, "getCalleeSavedRegs", "_SaveList");
    lists.extend(returned_lists(reader, "getCallPreservedMask", "_RegMask"));
    lists
}

fn returned_lists(reader: &Reader<'_>, hook: &str, suffix: &str) -> Vec<SaveListUse> {
    let mut found = Vec::new();
    for function in reader.functions(hook) {
        let class = function.definition.scope();
        for case in reader.returned(&reader.frame(&function)) {
            let Value::Symbol(name) = case.value else { continue };
            let Some(list) = name.strip_suffix(suffix) else { continue };
            found
                .push((class, SaveListUse { list: list.into(), condition: case.condition, span: case.span }));
        }
    }
    let classes = Alternatives::new(reader, found.iter().map(|(class, _)| *class));
    let finish = |(class, list): (&str, SaveListUse)| SaveListUse {
        condition: simplify(&all([classes.condition(class), list.condition])),
        ..list
    };
    // A list whose condition was lost would seem to go with every convention.
    let is_known = |it: &Condition| *it != Condition::NEVER && !it.tests(|test| *test == intricate());
    found.into_iter().map(finish).filter(|list| is_known(&list.condition)).collect()
}

/// Where several classes reserve registers, those that all of them do.
pub fn always_reserved(reader: &Reader<'_>) -> Vec<Spanned<Name>> {
    let common = |mut kept: Vec<Spanned<Name>>, other: Vec<Spanned<Name>>| {
        kept.retain(|register| other.iter().any(|it| it.value == register.value));
        kept
    };
    let functions = reader.functions("getReservedRegs");
    functions.iter().map(|function| reserved_by(reader, function)).reduce(common).unwrap_or_default()
}

fn reserved_by<'a>(reader: &Reader<'a>, function: &Rc<Function<'a>>) -> Vec<Spanned<Name>> {
    let freed = registers_given(reader, function, "reset", 0);
    let set =
        [("set", 0), ("markSuperRegs", 1)].map(|(name, at)| registers_given(reader, function, name, at));
    set.into_iter()
        .flatten()
        .filter(|(register, way)| {
            freed.iter().all(|(it, _)| it.value != register.value) && is_certain(reader, way)
        })
        .map(|(register, _)| register)
        .unique_by(|register| register.value)
        .collect()
}

fn is_certain<'a>(reader: &Reader<'a>, way: &Way<'a>) -> bool {
    let path = way.frame.function.body.path_to(way.offset);
    path.iter().all(|it| !matches!(it.form, Form::Loop)) && reader.condition(way) == Condition::ALWAYS
}

/// The registers that calls of `name` get as their last argument, which is at `position`.
fn registers_given<'a>(
    reader: &Reader<'a>,
    function: &Rc<Function<'a>>,
    name: &str,
    position: usize,
) -> Vec<(Spanned<Name>, Way<'a>)> {
    let mut found = Vec::new();
    for call in function.calls_to(name).into_iter().filter(|call| call.arguments.len() == position + 1) {
        for way in reader.ways(function, call.name.start, &|_| true) {
            // A name without a namespace is rather a member that holds some register.
            if let Some(&Case { value: Value::Symbol(value), span, .. }) =
                reader.value(&way.frame, &call.arguments[position]).single()
                && span.range().len() > value.len()
            {
                found.push((Spanned { value, span }, way));
            }
        }
    }
    found
}
