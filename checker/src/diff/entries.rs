//! The conventions that no lowering is seen to pick, which can only be paired by name or by content.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::code::Outlines;
use super::uses::Picked;
use super::versions::Versions;
use super::{BackendComparison, Both, Verdict};
use crate::analysis::Standing;
use crate::backend::Backend;
use crate::span::Name;

/// So many new conventions are tried as the successor of one that is gone.
const MAX_SUCCESSORS: usize = 8;

/// Every convention that something may enter.
pub(super) fn of(backend: &Backend) -> Vec<Name> {
    let is_mentioned = |name: Name| backend.facts.mentioned.iter().any(|it| it.value == name);
    let entries = backend.entries.iter().filter(|entry| {
        entry.standing != Standing::Unseen
            || !backend.facts.are_uses_complete
            || is_mentioned(backend.target[entry.convention].name)
    });
    let marked =
        backend.target.conventions.iter().filter(|it| it.is_entry && !it.is_custom).map(|it| it.name);
    let used = backend.facts.uses.iter().map(|used| used.convention);
    entries.map(|entry| backend.target[entry.convention].name).chain(used).chain(marked).unique().collect()
}

/// Whether calls can be followed from the lowering to their conventions.
pub(super) fn are_picked(versions: &Versions<'_>) -> bool {
    versions.backends.iter().all(|backend| {
        let is_described =
            backend.config.settings.legal.is_some() || !backend.config.settings.assume.is_empty();
        let has_tables = backend.config.conventions.values().any(|it| *it != Default::default());
        let is_set_aside = backend.factory.is_real && is_described && !backend.machines.are_chosen;
        backend.facts.are_uses_complete && !is_set_aside && !has_tables
    }) && versions.backends[0].factory.is_real == versions.backends[1].factory.is_real
}

pub(super) fn compare_the_rest(
    versions: &Versions<'_>,
    picked: &[Picked],
    outlines: &Outlines<'_>,
) -> BackendComparison {
    let is_narrowed = versions
        .backends
        .iter()
        .any(|it| it.machines.are_chosen || it.config.settings.calling_conv.is_some());
    let are_picked = are_picked(versions);
    let [old, new] = [0, 1].map(|side| {
        let backend = versions.backends[side];
        let is_used = |name: Name| backend.facts.uses.iter().any(|used| used.convention == name);
        // With a machine or a calling convention given, what only serves others is left out.
        let is_for_others =
            |name: Name| is_narrowed && backend.facts.has_lowering && !is_presumed(backend, name);
        of(backend)
            .into_iter()
            .filter(|&name| !are_picked || !is_used(name) && !is_for_others(name))
            .collect_vec()
    });
    let has = |side: usize, name: &Name| versions.backends[side].convention(Some(name)).is_ok();
    let in_place = outlines
        .conventions()
        .into_iter()
        .filter(|names| names[0] != names[1] && picked.iter().all(|it| it.conventions != *names));
    let in_place = in_place.filter(|_| !is_narrowed || !are_picked);
    let mut pairs = old
        .iter()
        .chain(&new)
        .filter(|name| has(0, name) && has(1, name))
        .map(|&name| [name; 2])
        .chain(in_place)
        .unique()
        .collect_vec();
    let unpaired = |side: usize, own: Vec<Name>, pairs: &[Both<Name>]| {
        let paired: FxHashSet<Name> = pairs.iter().map(|it| it[side]).collect();
        own.into_iter().filter(|name| !paired.contains(name)).collect_vec()
    };
    let (mut removed, mut added) = (unpaired(0, old, &pairs), unpaired(1, new, &pairs));
    removed.retain(|&old| {
        let role = versions.backends[0].role(old);
        let is_renamed = |&new: &Name| {
            role == versions.backends[1].role(new)
                && versions.compare_conventions([old, new]).is_ok_and(|it| it.verdict() == Verdict::Equal)
        };
        let successor = added.iter().take(MAX_SUCCESSORS).position(is_renamed);
        pairs.extend(successor.map(|index| [old, added.remove(index)]));
        successor.is_none()
    });
    // Where the lowering shows which calls there are, a convention that comes or goes is none of them.
    removed.retain(|&name| !are_picked || is_presumed(versions.backends[0], name));
    added.retain(|&name| !are_picked || is_presumed(versions.backends[1], name));
    let conventions =
        pairs.into_par_iter().filter_map(|names| versions.compare_conventions(names).ok()).collect();
    BackendComparison { conventions, added, removed, ..BackendComparison::default() }
}

/// Whether there is no C++ to say what it serves.
fn is_presumed(backend: &Backend, name: Name) -> bool {
    let mut own = backend.target.convention_named(&name).into_iter().flat_map(|id| backend.own_entries(id));
    own.any(|entry| entry.standing <= Standing::Presumed) || !backend.facts.has_lowering
}
