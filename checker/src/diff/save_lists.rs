//! What calls preserve, before and after.

use std::collections::BTreeSet;

use itertools::Itertools;
use rayon::prelude::*;

use super::code::Outlines;
use super::machines::OnMachine;
use super::versions::Versions;
use super::{BackendComparison, Both, SaveListChange};
use crate::backend::Backend;
use crate::machine::facts::{Kept, saves_of_both};
use crate::span::{Name, Spanned};
use crate::target::RegisterId;

pub(super) fn compare(
    versions: &Versions<'_>,
    machines: &[OnMachine<'_>],
    outlines: &Outlines<'_>,
    whole: &mut BackendComparison,
) {
    let chooses = |backend: &Backend| {
        ["getCalleeSavedRegs", "getCallPreservedMask"].iter().any(|it| !backend.cpp.functions(it).is_empty())
    };
    if !versions.backends.into_iter().all(chooses) {
        return compare_by_name(versions, whole);
    }
    let found: Vec<SaveListChange> =
        machines.par_iter().flat_map_iter(|on| on_machine(versions, on)).collect();
    for change in found.into_iter().sorted_by_key(|it| it.calling_conv.is_some_and(|id| &*id != "C")) {
        let key = |it: &SaveListChange| (it.list, it.old_list, it.added.clone(), it.removed.clone());
        match whole.save_lists.iter_mut().find(|it| key(it) == key(&change)) {
            Some(known) if known.calling_conv != change.calling_conv => {}
            Some(known) => {
                known.machines = known.machines.drain(..).chain(change.machines).unique().collect()
            }
            None => whole.save_lists.push(change),
        }
    }
    let is_narrowed = versions.backends[1].machines.are_chosen
        || versions.backends[1].config.settings.calling_conv.is_some();
    let named = outlines
        .save_lists()
        .into_iter()
        .filter(|_| !is_narrowed)
        .filter_map(|names| change_of_named(versions, names));
    let unseen = named.filter(|it| whole.save_lists.iter().all(|seen| seen.list != it.list));
    whole
        .doubts
        .extend(unseen.map(|it| format!("`{}` has changed, and no listed machine comes to it.", it.list)));
}

fn on_machine(versions: &Versions<'_>, on: &OnMachine<'_>) -> Vec<SaveListChange> {
    let Some([Some(old), Some(new)]) =
        on.arguments.as_ref().map(|both| both.each_ref().map(|it| it.instance()))
    else {
        return Vec::new();
    };
    let wanted = versions.backends[1].config.settings.calling_conv.as_deref();
    let cases = saves_of_both(old, new);
    let is_named = |id: &str| cases.iter().any(|case| &*case.calling_conv == id);
    let wanted = wanted.map(|id| if is_named(id) { id } else { "C" });
    let lists =
        cases.iter().filter(|case| wanted.is_none_or(|id| &*case.calling_conv == id)).flat_map(|case| {
            let [old, new] = &case.value;
            [old.list.as_ref().zip(new.list.as_ref()), old.mask.as_ref().zip(new.mask.as_ref())]
                .into_iter()
                .flatten()
                .map(move |both| (case, both))
        });
    let distinct = lists.unique_by(|(_, (old, new))| (old.span(), new.span(), old.name(), new.name()));
    let changes = distinct.filter_map(|(case, both)| {
        let machines = Vec::from_iter(Some(on.machine.clone()).filter(|it| !it.is_empty()));
        Some(SaveListChange {
            calling_conv: Some(case.calling_conv),
            machines,
            ..change(versions, both.into())?
        })
    });
    changes.collect()
}

/// With no C++ to choose among them, any list may be in use. A new one cannot have been.
fn compare_by_name(versions: &Versions<'_>, whole: &mut BackendComparison) {
    let [old, new] =
        versions.backends.map(|it| it.target.save_lists.iter().map(|list| list.name).collect_vec());
    for &name in &old {
        let is_successor =
            |other: &Name| !old.contains(other) && change_of_named(versions, [name, *other]).is_none();
        match new.contains(&name) {
            true => whole.save_lists.extend(change_of_named(versions, [name; 2])),
            false => whole.removed.extend((!new.iter().any(is_successor)).then_some(name)),
        }
    }
}

fn change_of_named(versions: &Versions<'_>, names: Both<Name>) -> Option<SaveListChange> {
    let [old, new] = [0, 1].map(|side| {
        let list = versions.backends[side].target.save_list(names[side])?;
        Some(Kept::Named(Spanned { value: list.name, span: list.span }))
    });
    change(versions, [&old?, &new?])
}

/// The order of a list is the callee's own business, so only what it preserves is compared.
fn change(versions: &Versions<'_>, lists: Both<&Kept>) -> Option<SaveListChange> {
    let (removed, added) = (only_in(versions, 0, lists)?, only_in(versions, 1, lists)?);
    let [old_list, list] = lists.map(|it| it.name().unwrap_or("getCalleeSavedRegs".into()));
    (!added.is_empty() || !removed.is_empty()).then_some(SaveListChange {
        list,
        old_list,
        added,
        removed,
        calling_conv: None,
        machines: Vec::new(),
    })
}

/// The widest registers that one list preserves and the other does not. A sub-register or tuple
/// that only one side defines is no change.
fn only_in(versions: &Versions<'_>, side: usize, lists: Both<&Kept>) -> Option<Vec<Name>> {
    let (target, other) = (&versions.backends[side].target, &versions.backends[1 - side].target);
    let others = lists[1 - side]
        .preserved(other)?
        .into_iter()
        .map(|id| versions.registers.identity(1 - side, other[id].name));
    let (others, listed) = (BTreeSet::from_iter(others), lists[side].listed(target)?);
    let counts = |id: &RegisterId| {
        listed.contains(id) || other.register_ids.contains_key(&target[*id].name) && !target[*id].is_tuple
    };
    let is_alone = |id: &RegisterId| !others.contains(&versions.registers.identity(side, target[*id].name));
    let own = lists[side].preserved(target)?.into_iter().filter(is_alone).filter(counts).collect_vec();
    let widest = own.iter().filter(|id| {
        listed.contains(id) || !own.iter().any(|&whole| target[whole].sub_registers.contains(id))
    });
    Some(widest.map(|&id| target[id].name).collect())
}
