//! The hovers of a register, a register class and a save list.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{MAX_LISTED, listed, paragraphs};
use crate::backend::{Backend, RegisterUse};
use crate::render::code_span;
use crate::target::{RegisterId, Target};

pub fn register(backend: &Backend, name: &str) -> Option<String> {
    let target = &backend.target;
    let id = *target.register_ids.get(&name.into())?;
    let register = &target[id];
    let width = register.bits.map(|bits| format!(", {bits} bits")).unwrap_or_default();
    let inferred = "It is not defined here; its width and overlaps are inferred from its use.";
    let wider = target.registers.iter().filter(|other| other.sub_registers.contains(&id));
    let narrower = register.sub_registers.iter().map(|&part| &target[part]);
    let classes = register.classes.iter().map(|&class| &target.classes[class]);
    let facts = [
        ("Sub-registers", listed(narrower.sorted_by_key(|it| Reverse(it.bits)).map(|it| it.name))),
        ("Super-registers", listed(wider.sorted_by_key(|it| (it.is_tuple, it.bits)).map(|it| it.name))),
        ("Classes", listed(classes.map(|class| class.name))),
        ("Across calls", preservation(target, id)),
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

pub fn set(backend: &Backend, name: &str) -> Option<String> {
    let target = &backend.target;
    let members = |ids: Vec<RegisterId>| match ids.len() {
        0 => "No registers.".to_owned(),
        count => {
            let shown = ids.iter().take(4 * MAX_LISTED).map(|&id| code_span(&target[id].name));
            let more = (count > 4 * MAX_LISTED).then(|| "…".to_owned());
            format!("{count} register{}: {}", if count == 1 { "" } else { "s" }, shown.chain(more).join(", "))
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

/// Names the shorter side: the lists that save it, or those that do not.
fn preservation(target: &Target, id: RegisterId) -> String {
    let (saving, others): (Vec<_>, Vec<_>) =
        target.save_lists.iter().partition(|it| it.preserved.binary_search(&id).is_ok());
    match (saving.len(), others.len()) {
        (0, 0) => String::new(),
        (0, _) => "in no save list".to_owned(),
        (2.., 0) => "saved by every list".to_owned(),
        (many, few) if few < many && many > MAX_LISTED => {
            format!("saved by every list but {}", listed(others.iter().map(|it| it.name)))
        }
        _ => format!("saved by {}", listed(saving.iter().map(|list| list.name))),
    }
}

/// One line for the conventions that use it alike.
fn cargo(backend: &Backend, id: RegisterId) -> String {
    let what = |used: &RegisterUse| {
        let noun = if used.is_result { "result" } else { "argument" };
        let rule = &backend.target[used.rule];
        let types =
            if used.types.is_empty() { String::new() } else { format!(" of {}", listed(&used.types)) };
        match flag_test(backend, used) {
            Some(test) => {
                format!("an {noun}{types} under {}", code_span(test)).replace("an result", "a result")
            }
            None if rule.registers().len() == 1 => format!("the one {noun}{types}"),
            None => format!("the {} {noun}{types}", ordinal(used.position + 1)),
        }
    };
    let mut lines: Vec<(String, Vec<_>)> = Vec::new();
    for used in backend.register_uses(id).iter().sorted_by_key(|used| used.is_result) {
        let what = what(used);
        match lines.iter_mut().find(|(known, _)| *known == what) {
            Some((_, conventions)) => conventions.push(used.convention),
            None => lines.push((what, vec![used.convention])),
        }
    }
    let more = (lines.len() > MAX_LISTED).then(|| format!("- and {} more", lines.len() - MAX_LISTED));
    let shown = lines
        .iter()
        .take(MAX_LISTED)
        .map(|(what, users)| format!("- {what} in {}", listed(users.iter().unique())));
    match lines.is_empty() {
        true => "No rule hands it out.".to_owned(),
        false => format!("It carries\n\n{}", shown.chain(more).join("\n")),
    }
}

/// The class of the guard that reserves a lone register for a special argument, such as `CCIfNest`.
fn flag_test<'a>(backend: &'a Backend, used: &RegisterUse) -> Option<&'a str> {
    let rule = &backend.target[used.rule];
    let guard = rule.guards.iter().find(
        |guard| matches!(guard.test, crate::target::Test::Predicate(text) if text.contains("ArgFlags")),
    )?;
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
