//! What calls preserve, before and after.

use std::collections::BTreeSet;

use super::SaveListChange;
use crate::span::Name;
use crate::target::{RegisterId, SaveList, Target};

/// The order of a list is the callee's own business, so only what it preserves is compared.
pub fn changes(old: &Target, new: &Target) -> Vec<SaveListChange> {
    let change = |old_list: &SaveList| {
        let new_list = new.save_lists.iter().find(|list| list.name == old_list.name)?;
        let (added, removed) =
            (only_in((new, new_list), (old, old_list)), only_in((old, old_list), (new, new_list)));
        (!added.is_empty() || !removed.is_empty()).then_some(SaveListChange {
            list: old_list.name,
            added,
            removed,
        })
    };
    old.save_lists.iter().filter_map(change).collect()
}

/// The widest registers that one list preserves and the other does not. A sub-register or tuple
/// that only one side defines is no change.
fn only_in(
    (target, list): (&Target, &SaveList),
    (other_target, other_list): (&Target, &SaveList),
) -> Vec<Name> {
    let others: BTreeSet<Name> = other_list.preserved.iter().map(|&id| other_target[id].name).collect();
    let is_listed = |id| list.registers.iter().any(|register| register.value == id);
    let counts = |&id: &RegisterId| {
        is_listed(id) || other_target.register_ids.contains_key(&target[id].name) && !target[id].is_tuple
    };
    let own: Vec<_> = list
        .preserved
        .iter()
        .copied()
        .filter(counts)
        .filter(|&id| !others.contains(&target[id].name))
        .collect();
    let widest = own
        .iter()
        .filter(|&&id| is_listed(id) || !own.iter().any(|&whole| target[whole].sub_registers.contains(&id)));
    widest.map(|&id| target[id].name).collect()
}
