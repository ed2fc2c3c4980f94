//! The hovers of a register, a register class and a save list.

use std::cmp::Reverse;

use indexmap::IndexMap;
use itertools::Itertools;

use super::{few, listed, listed_up_to, paragraphs};
use crate::backend::{Backend, RegisterUse};
use crate::config::Settings;
use crate::render::code_span;
use crate::span::Name;
use crate::target::{RegisterId, Test};

const MAX_USES: usize = 8;
const MAX_MEMBERS: usize = 48;

pub(super) fn register(backend: &Backend, name: &str, hw_mode: Option<Name>) -> Option<String> {
    let target = &backend.target;
    let id = *target.register_ids.get(&name.into())?;
    let register = &target[id];
    let width = target.register_bits(id, hw_mode).map(|bits| format!(", {bits} bits")).unwrap_or_default();
    let inferred = "It is not defined here; its width and overlaps are inferred from its use.";
    let wider = target.registers.iter().filter(|other| other.sub_registers.contains(&id));
    let narrower = register.sub_registers.iter().map(|&part| &target[part]);
    let classes = register.classes.iter().map(|&class| &target.classes[class]);
    let (saving, others): (Vec<_>, Vec<_>) =
        target.save_lists.iter().partition(|list| list.preserved.binary_search(&id).is_ok());
    let facts = [
        ("Sub-registers", listed(narrower.sorted_by_key(|it| Reverse(it.bits)).map(|it| it.name))),
        ("Super-registers", few(wider.sorted_by_key(|it| (it.is_tuple, it.bits)).map(|it| it.name))),
        ("Classes", few(classes.map(|class| class.name))),
        ("Saved by", few(saving.iter().map(|list| list.name))),
        ("Not saved by", few(others.iter().map(|list| list.name))),
    ];
    let facts =
        facts.iter().filter(|(_, text)| !text.is_empty()).map(|(title, text)| format!("- {title}: {text}"));
    Some(paragraphs([
        format!("**Register** {}{width}", code_span(name)),
        if register.is_inferred { inferred.to_owned() } else { String::new() },
        facts.format("\n").to_string(),
        cargo(backend, id),
    ]))
}

pub(super) fn set(backend: &Backend, name: &str) -> Option<String> {
    let target = &backend.target;
    let members = |ids: Vec<RegisterId>| {
        let names = listed_up_to(MAX_MEMBERS, ids.iter().map(|&id| target[id].name));
        match ids.len() {
            0 => "No registers.".to_owned(),
            1 => format!("1 register: {names}"),
            count => format!("{count} registers: {names}"),
        }
    };
    if let Some(class) = target.classes.iter().find(|class| &*class.name == name) {
        let reserved = if class.is_allocatable { "" } else { ", not allocatable" };
        let title = format!("**Register class** {} for {}{reserved}", code_span(name), listed(&class.types));
        return Some(paragraphs([title, members(class.members.clone())]));
    }
    let list = target.save_lists.iter().find(|list| &*list.name == name)?;
    Some(paragraphs([
        format!("**Save list** {}", code_span(name)),
        members(list.registers.iter().map(|it| it.value).collect()),
    ]))
}

/// One line for the conventions that use it alike, those that a plain call comes to first.
fn cargo(backend: &Backend, id: RegisterId) -> String {
    let main = backend.convention(None).ok().and_then(|name| backend.target.convention_named(&name));
    let main = main.map(|main| backend.program.closure(main)).unwrap_or_default();
    let rank = |used: &RegisterUse| {
        let is_plain = backend
            .typical_settings(used.convention, &Settings::default())
            .is_ok_and(|it| it.calling_conv.is_none_or(|id| id == "C"));
        (!is_plain, used.is_result, !main.contains(&used.rule.convention))
    };
    let mut lines: IndexMap<String, Vec<Name>> = IndexMap::new();
    for used in backend.register_uses(id).into_iter().sorted_by_cached_key(rank) {
        lines.entry(value_carried(backend, &used)).or_default().push(used.convention);
    }
    let more = (lines.len() > MAX_USES).then(|| format!("and {} more", lines.len() - MAX_USES));
    let shown =
        lines.iter().take(MAX_USES).map(|(what, users)| format!("{what} in {}", few(users.iter().unique())));
    match shown.chain(more).collect_vec().as_slice() {
        [] => "No rule hands it out.".to_owned(),
        [only] => format!("It carries {only}."),
        several => format!("It carries:\n\n- {}", several.join("\n- ")),
    }
}

fn value_carried(backend: &Backend, used: &RegisterUse) -> String {
    let noun = if used.is_result { "result" } else { "argument" };
    let types = if used.types.is_empty() { String::new() } else { format!(" of type {}", few(&used.types)) };
    match flag_test(backend, used) {
        Some(test) => format!("the {} {noun}{types}", code_span(test)),
        None => format!("the {} {noun}{types}", ordinal(used.position + 1)),
    }
}

/// The class of the guard that reserves a lone register for a special argument, such as `CCIfNest`.
fn flag_test<'a>(backend: &'a Backend, used: &RegisterUse) -> Option<&'a str> {
    let rule = &backend.target[used.rule];
    let guard = rule
        .guards
        .iter()
        .find(|guard| matches!(guard.test, Test::Predicate(text) if text.contains("ArgFlags")))?;
    backend.text(guard.span).split('<').next().filter(|_| rule.registers().len() == 1)
}

fn ordinal(number: usize) -> String {
    let suffix = match (number % 10, number % 100) {
        (_, 11..=13) => "th",
        (1, _) => "st",
        (2, _) => "nd",
        (3, _) => "rd",
        _ => "th",
    };
    format!("{number}{suffix}")
}
