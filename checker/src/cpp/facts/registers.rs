//! Save lists and reserved registers.

use std::rc::Rc;

use itertools::Itertools;

use super::SaveListUse;
use super::legal_types::Alternatives;
use super::reader::logic::{all, simplify};
use super::reader::{Function, Reader, Value};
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
    found.into_iter().map(finish).filter(|list| list.condition != Condition::NEVER).collect()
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
    let registers = |name: &str, position: usize| {
        let mut found = Vec::new();
        for call in function.calls_to(name).into_iter().filter(|call| call.arguments.len() == position + 1) {
            let path = function.body.path_to(call.name.start);
            let may_not_run = path.iter().any(|statement| matches!(statement.form, Form::Loop));
            for way in reader.ways(function, call.name.start, &|_| true) {
                let is_certain = way.condition == Condition::ALWAYS && !may_not_run;
                let cases = reader.value(&way.frame, &call.arguments[position]);
                if let Some(case) = cases.single()
                    && let Value::Symbol(value) = case.value
                {
                    found.push((Spanned { value, span: case.span }, is_certain));
                }
            }
        }
        found
    };
    let freed = registers("reset", 0);
    let set = registers("set", 0).into_iter().chain(registers("markSuperRegs", 1));
    set.filter(|(register, is_certain)| *is_certain && freed.iter().all(|(it, _)| it.value != register.value))
        .map(|(register, _)| register)
        .unique_by(|register| register.value)
        .collect()
}
