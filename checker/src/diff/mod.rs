//! Whether two conventions, or two versions of a backend, place every signature alike.

mod moves;
mod pair;
mod save_lists;
mod search;
mod step;
#[cfg(test)]
mod tests;

use itertools::Itertools;
use rayon::prelude::*;

use self::pair::Pair;
use crate::backend::{Backend, QueryError};
use crate::call::Machine;
use crate::layout::Layout;
use crate::span::Name;

/// Ordered so that the verdict of a whole is the greatest of its parts'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Equal,
    Unknown,
    Different,
}

/// Each side runs under its own backend's configuration.
#[derive(Clone, Copy, Debug)]
pub struct Side<'a> {
    pub backend: &'a Backend,
    pub convention: Name,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub old: Name,
    pub new: Name,
    /// The shortest for each type that is placed differently, those that assume least first.
    pub differences: Vec<Difference>,
    /// Why there may be more, as sentences.
    pub doubts: Vec<String>,
}

/// One signature, whose last argument the two sides place differently.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub old: Layout,
    pub new: Layout,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SaveListChange {
    pub list: Name,
    /// Registers that a call now preserves, and those that it no longer does.
    pub added: Vec<Name>,
    pub removed: Vec<Name>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BackendComparison {
    pub conventions: Vec<Comparison>,
    pub save_lists: Vec<SaveListChange>,
    /// The root conventions and the save lists that only one side has.
    pub added: Vec<Name>,
    pub removed: Vec<Name>,
}

impl Comparison {
    pub fn verdict(&self) -> Verdict {
        match (self.differences.is_empty(), self.doubts.is_empty()) {
            (false, _) => Verdict::Different,
            (true, false) => Verdict::Unknown,
            (true, true) => Verdict::Equal,
        }
    }
}

impl BackendComparison {
    pub fn verdict(&self) -> Verdict {
        let has_changed = !(self.save_lists.is_empty() && self.added.is_empty() && self.removed.is_empty());
        let own = if has_changed { Verdict::Different } else { Verdict::Equal };
        self.conventions.iter().map(Comparison::verdict).fold(own, Verdict::max)
    }
}

/// So many machines are searched together. Once as many differ, more would only add witnesses.
const MACHINES_AT_ONCE: usize = 4;

pub fn compare(old: Side<'_>, new: Side<'_>) -> Result<Comparison, QueryError> {
    let pairs: Vec<_> = shared_machines(old, new)
        .par_iter()
        .map(|machine| Pair::new(old, new, machine))
        .collect::<Result<_, _>>()?;
    let pairs = pairs.into_iter().filter(|pair| !pair.is_identical()).unique_by(Pair::likeness).collect_vec();
    let (mut differences, mut doubts) = (Vec::<Vec<_>>::new(), Vec::<Vec<_>>::new());
    for batch in pairs.chunks(MACHINES_AT_ONCE) {
        let searches: (Vec<_>, Vec<_>) = batch.par_iter().map(search::search).unzip();
        differences.extend(searches.0);
        doubts.extend(searches.1);
        if differences.iter().filter(|found| !found.is_empty()).count() >= MACHINES_AT_ONCE {
            break;
        }
    }
    let last_type = |it: &Difference| it.old.signature.arguments.last().map(|argument| argument.ty.clone());
    let differences = differences.into_iter().flatten().unique_by(last_type).collect();
    Ok(Comparison {
        old: old.convention,
        new: new.convention,
        differences,
        doubts: doubts.into_iter().flatten().unique().collect(),
    })
}

/// Those that either side lists and both can make. The empty one stands for the settings alone.
fn shared_machines(old: Side<'_>, new: Side<'_>) -> Vec<Machine> {
    let is_described = |side: &Side<'_>| {
        side.backend.config.settings_for(&side.convention).legal.is_some()
            && !side.backend.machines.are_chosen
    };
    let can_make = |side: &Side<'_>, machine: &Machine| {
        !side.backend.factory.is_real || side.backend.factory.make(machine).is_ok()
    };
    let sides = [old, new];
    let listed = sides
        .iter()
        .filter(|side| !is_described(side))
        .flat_map(|side| side.backend.machines_for(side.convention));
    let shared =
        listed.unique().filter(|machine| sides.iter().all(|side| can_make(side, machine))).collect_vec();
    if shared.is_empty() { vec![Machine::default()] } else { shared }
}

/// Compares the roots and the save lists that have the same name.
pub fn compare_backends(old: &Backend, new: &Backend) -> BackendComparison {
    let (old_roots, new_roots) = (root_names(old), root_names(new));
    let is_in = |backend: &Backend, name: Name| backend.convention(Some(&name)).is_ok();
    let shared = old_roots
        .iter()
        .chain(&new_roots)
        .copied()
        .unique()
        .filter(|&name| is_in(old, name) && is_in(new, name));
    let compare =
        |convention| compare(Side { backend: old, convention }, Side { backend: new, convention }).ok();
    let only_in = |roots: &[Name], here: &Backend, there: &Backend| {
        let lists = here.target.save_lists.iter().map(|list| list.name);
        let lists = lists.filter(|&name| there.target.save_lists.iter().all(|list| list.name != name));
        roots.iter().copied().filter(|&name| !is_in(there, name)).chain(lists).collect()
    };
    BackendComparison {
        conventions: shared.collect_vec().into_par_iter().filter_map(compare).collect(),
        save_lists: save_lists::changes(&old.target, &new.target),
        added: only_in(&new_roots, new, old),
        removed: only_in(&old_roots, old, new),
    }
}

fn root_names(backend: &Backend) -> Vec<Name> {
    let generated = backend.roots.iter().map(|root| backend.target[root.convention].name);
    generated.chain(backend.facts.uses.iter().map(|used| used.convention)).unique().collect()
}
