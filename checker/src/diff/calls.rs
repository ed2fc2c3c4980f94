//! Compares two backends call by call.
//!
//! "Equal" needs three things: the same C++ wherever a call can come, the same machines, and
//! conventions that are the same or that a search finds alike. All else is a difference if some
//! signature shows one, and an unknown if none does.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::causes::{changes, entry, stack_alignments};
use super::code::{Outlines, fields_in, hooks};
use super::logic::Residue;
use super::machines::OnMachine;
use super::probes::probe;
use super::uses::{Changed, Picked, Searched, finish, search_briefly};
use super::versions::Versions;
use super::{BackendComparison, Both, entries, processors, save_lists};
use crate::assignment::Vocabulary;
use crate::call::{Condition, Role};
use crate::cpp::Word;
use crate::exploration::CallSet;
use crate::span::Name;
use crate::types::Flags;

/// One of these stands for the calling conventions that no code names.
const OTHERS: [&str; 5] = ["Fast", "Cold", "PreserveMost", "Swift", "Tail"];

pub(super) fn compare(versions: &Versions<'_>) -> BackendComparison {
    let wholes = [0, 1].map(|side| {
        let names = entries::of(versions.backends[side]).into_iter();
        names.filter_map(|name| versions.whole(side, name).ok()).collect_vec()
    });
    let functions = versions
        .backends
        .into_iter()
        .flat_map(hooks)
        .unique()
        .chain(versions.getters([&wholes[0], &wholes[1]]));
    let outlines = Outlines::new(versions, &functions.collect_vec());
    let code = versions.logic.iter().flat_map(|it| it.code.values().map(|it| &it.0)).chain(&outlines.both);
    let fields = fields_in(code);
    let on = |machine| OnMachine::new(versions, machine);
    let mut machines: Vec<_> = versions.shared_machines(None).into_par_iter().map(on).collect();
    let mut unknowns = outlines.changes();
    unknowns.extend(changes_to_machines(versions, &machines, &fields));
    if unknowns.is_empty() {
        let others = processors::set_apart(versions, &fields);
        unknowns.extend(
            others.iter().map(|machine| format!("What the constructors make of {machine} has changed.")),
        );
        machines.extend(others.into_iter().map(on));
    }
    let calling_convs = calling_convs(versions, &outlines);
    let picked: Vec<Picked> = match entries::are_picked(versions) {
        true => machines
            .par_iter()
            .enumerate()
            .flat_map_iter(|on| Picked::all(versions, on, &calling_convs))
            .collect(),
        false => Vec::new(),
    };

    let mut whole = entries::compare_the_rest(versions, &picked, &outlines);
    whole.doubts.extend(unknowns);
    let changed = changed_calls(versions, &machines, &picked, &mut whole);
    let mut searches = search_briefly(versions, &machines, &changed);
    let suspects: FxHashSet<_> =
        changed.iter().map(|(it, _)| (it.machine, it.calling_conv, it.is_results)).collect();
    let is_suspect = |machine, id, role| {
        !whole.doubts.is_empty() || suspects.contains(&(machine, id, role == Role::Results))
    };
    let may_differ = !whole.doubts.is_empty() || !searches.iter().all(Searched::is_equal);
    let has_lowering = versions.backends.iter().all(|it| it.facts.has_lowering);
    let mut found =
        if may_differ && has_lowering { probe(&machines, &calling_convs, is_suspect) } else { Vec::new() };
    if found.is_empty() {
        finish(versions, &machines, &mut searches);
    }
    for searched in searches {
        let (machine, unknowns) = (
            searched.picked().machine,
            &mut entry(&mut whole.conventions, searched.picked().conventions).doubts,
        );
        *unknowns = unknowns.drain(..).chain(searched.unknowns).unique().collect();
        found.extend(searched.differences.into_iter().map(|it| (machine, it)));
    }
    save_lists::compare(versions, &machines, &outlines, &mut whole);
    whole.changes = changes(versions, &machines, found, &mut whole.conventions);
    whole.changes.extend(stack_alignments(&machines));
    whole.machines = machines.into_iter().map(|it| it.machine).filter(|it| !it.is_empty()).collect();
    whole.conventions.iter_mut().for_each(|it| it.doubts.retain(|unknown| !whole.doubts.contains(unknown)));
    whole
}

/// `C` comes first.
fn calling_convs(versions: &Versions<'_>, outlines: &Outlines<'_>) -> Vec<Name> {
    if let Some(given) = &versions.backends[1].config.settings.calling_conv {
        return vec![given.as_str().into()];
    }
    let mut named = Vocabulary::default();
    for backend in versions.backends {
        backend.facts.uses.iter().for_each(|used| named.add_condition(&used.condition));
        backend
            .program
            .all_rules()
            .for_each(|rule| named.add_condition(&backend.program.compiled(rule).condition));
    }
    let code = versions.logic.iter().flat_map(|it| it.code.values().map(|it| &it.0)).chain(&outlines.both);
    let in_code = code.flat_map(|it| it.words()).filter_map(|word| match word.value {
        Word::Text(text) => text.strip_prefix("CallingConv::").map(Name::from),
        _ => None,
    });
    named.calling_convs.extend(in_code);
    let other = OTHERS.into_iter().map(Name::from).find(|it| !named.calling_convs.contains(it));
    let general = OTHERS.into_iter().map(Name::from).filter(|it| named.calling_convs.contains(it));
    ["C".into()]
        .into_iter()
        .chain(general)
        .chain(named.calling_convs.iter().copied())
        .chain(other)
        .unique()
        .collect()
}

fn changed_calls(
    versions: &Versions<'_>,
    machines: &[OnMachine<'_>],
    picked: &[Picked],
    whole: &mut BackendComparison,
) -> Vec<Changed> {
    let mut changed = Vec::new();
    for names in picked.iter().map(|it| it.conventions).unique() {
        let comparison = entry(&mut whole.conventions, names);
        let (Ok(old), Ok(new)) = (versions.whole(0, names[0]), versions.whole(1, names[1])) else { continue };
        if !versions.are_identical([&old, &new]) {
            let own = picked.par_iter().filter(|it| it.conventions == names);
            let own: Vec<_> = own
                .filter_map(|it| Some((it.clone(), it.residues(versions, &machines[it.machine])?)))
                .collect();
            comparison
                .doubts
                .extend((names[0] == names[1]).then(|| unreached(versions, [&old, &new], &own)).flatten());
            changed.extend(own.into_iter().filter(|it| !versions.are_identical(it.1.each_ref())));
        }
    }
    changed
}

/// The list of machines may lack the one that a changed rule is for.
fn unreached(versions: &Versions<'_>, wholes: Both<&Residue>, residues: &[Changed]) -> Option<String> {
    let backend = versions.backends[1];
    (!backend.machines.are_chosen && backend.config.settings.calling_conv.is_none()).then_some(())?;
    let condition = |side: usize, rule| &versions.backends[side].program.compiled(rule).condition;
    let key = |side: usize, rule| (versions.logic[side].of_rule(rule), condition(side, rule));
    [1, 0].into_iter().find_map(|side| {
        let reached: FxHashSet<_> = residues.iter().flat_map(|it| &it.1[side].rules).collect();
        let others: FxHashSet<_> = wholes[1 - side].rules.iter().map(|&rule| key(1 - side, rule)).collect();
        let is_possible = |it: &Condition| {
            CallSet::default()
                .satisfying(&it.given(&|it| matches!(it, Condition::Flag(_)).then_some(true)), Flags::empty())
                .is_some()
        };
        let mut changed = wholes[side].rules.iter().filter(|&&rule| !others.contains(&key(side, rule)));
        let &rule = changed.find(|&rule| !reached.contains(rule) && is_possible(condition(side, *rule)))?;
        let place = versions.at(side, versions.backends[side].target[rule].span);
        Some(format!("The rule{place} has changed, and no listed machine comes to it."))
    })
}

fn changes_to_machines(versions: &Versions<'_>, machines: &[OnMachine<'_>], fields: &[Name]) -> Vec<String> {
    // Without a lowering there is no machine, and the search of each convention covers its types.
    let real = machines
        .par_iter()
        .filter(|_| versions.backends.iter().any(|it| it.facts.has_lowering || it.factory.is_real));
    let changed: Vec<_> = real
        .flat_map_iter(|on| on.changed_traits(fields).into_iter().map(|name| (name, &on.machine)))
        .collect();
    let changed = changed
        .into_iter()
        .unique_by(|it| it.0.clone())
        .map(|(name, machine)| format!("On {machine}, {name} has changed."));
    let refused = versions.listed(0, None).into_iter().find_map(|machine| versions.refusal(&machine));
    changed.chain(refused.map(|(_, why)| format!("A machine of the old side is gone: {why}."))).collect()
}
