//! Which convention each side's lowering picks for the same calls, and the search of those that differ.

use std::collections::BTreeSet;

use itertools::Itertools;
use rayon::prelude::*;

use super::logic::Residue;
use super::machines::OnMachine;
use super::pair::Pair;
use super::versions::Versions;
use super::{Both, Difference, search};
use crate::call::{Assumption, Condition, Role};
use crate::exploration::CallSet;
use crate::machine::Site;
use crate::machine::facts::ConventionUse;
use crate::span::Name;
use crate::types::{Direction, Flags};

/// The kinds of call that may each have a convention: where, whether variadic, and whether after the `...`.
const KINDS: [(Site, bool, bool); 8] = [
    (Site::FormalArguments, false, false),
    (Site::CallOperands, false, false),
    (Site::CallOperands, true, false),
    (Site::CallOperands, true, true),
    (Site::FormalArguments, true, false),
    (Site::Return, false, false),
    (Site::Return, true, false),
    (Site::CallResult, false, false),
];

const SEARCHES_AT_ONCE: usize = 2;

/// Some calls on one machine, and the convention that each side has for them.
#[derive(Clone)]
pub(super) struct Picked {
    /// An index into the shared machines.
    pub machine: usize,
    pub conventions: Both<Name>,
    pub calling_conv: Name,
    pub is_results: bool,
    is_variadic: bool,
    is_unnamed: bool,
    needs: Vec<Assumption>,
}

impl Picked {
    pub(super) fn all(
        versions: &Versions<'_>,
        (machine, on): (usize, &OnMachine<'_>),
        calling_convs: &[Name],
    ) -> Vec<Self> {
        let uses = [0, 1].map(|side| {
            Some(versions.backends[side].facts.uses_on(on.arguments.as_ref()?[side].instance()?))
        });
        let [Some(old), Some(new)] = &uses else { return Vec::new() };
        let base = CallSet::of(&versions.backends[1].config.settings);
        let mut all = Vec::new();
        for (&calling_conv, (site, is_variadic, is_unnamed)) in calling_convs.iter().cartesian_product(KINDS)
        {
            let [old, new] = [old, new].map(|(uses, index)| {
                let settles = |test: &Condition| match *test {
                    Condition::Machine(set) => Some(set.contains(*index)),
                    Condition::CallingConv(id) => Some(id == calling_conv),
                    Condition::Variadic => Some(is_variadic),
                    Condition::Flag(flag) => Some(is_unnamed && flag == Flags::UNNAMED),
                    _ => None,
                };
                let here = uses
                    .iter()
                    .filter(|used| used.site == site)
                    .map(|used| (used, used.condition.given(&settles)));
                here.filter(|it| it.1 != Condition::NEVER).collect_vec()
            });
            let partial = |all: &[(&'_ ConventionUse, Condition)]| {
                all.iter().positions(|it| it.0.is_partial).collect_vec()
            };
            let whole = (0..old.len())
                .cartesian_product(0..new.len())
                .filter(|&(a, b)| !old[a].0.is_partial && !new[b].0.is_partial);
            for (a, b) in whole.chain(partial(&old).into_iter().zip(partial(&new))) {
                let Some(call_set) = base.satisfying(&old[a].1.clone().and(new[b].1.clone()), Flags::empty())
                else {
                    continue;
                };
                let (conventions, needs) =
                    ([old[a].0.convention, new[b].0.convention], call_set.assumptions().to_vec());
                let is_results = site.direction() == Direction::Results;
                all.push(Self {
                    machine,
                    conventions,
                    calling_conv,
                    is_results,
                    is_variadic,
                    is_unnamed,
                    needs,
                });
            }
        }
        all.into_iter()
            .unique_by(|it| (it.conventions, it.calling_conv, it.is_results, it.is_variadic))
            .collect()
    }

    pub(super) fn residues(&self, versions: &Versions<'_>, on: &OnMachine<'_>) -> Option<Both<Residue>> {
        let [old, new] = [0, 1].map(|side| {
            let (backend, instance) = (versions.backends[side], on.arguments.as_ref()?[side].instance()?);
            let settles = |test: &Condition| match *test {
                Condition::CallingConv(id) => Some(id == self.calling_conv),
                Condition::Variadic => Some(self.is_variadic),
                Condition::Query(query) => instance.fixed_answer(query),
                _ => None,
            };
            Some(versions.logic[side].residue(
                backend,
                backend.assign_fn(self.conventions[side]).ok()?,
                &settles,
            ))
        });
        Some([old?, new?])
    }

    fn search(
        &self,
        versions: &Versions<'_>,
        on: &OnMachine<'_>,
        residues: &Both<Residue>,
        budget: usize,
    ) -> (Vec<Difference>, Vec<String>) {
        // What is written in C++ may keep more between parts than a search tracks.
        if residues.iter().any(|it| it.rules.is_empty() && !it.code.is_empty()) {
            let unmatched = versions.unmatched_code(residues.each_ref());
            return (
                Vec::new(),
                if unmatched.is_empty() {
                    vec!["What its C++ names has changed.".to_owned()]
                } else {
                    unmatched
                },
            );
        }
        let calls =
            on.calls(if self.is_results { Role::Results } else { Role::Arguments }, self.calling_conv);
        let (Ok(setups), Some(calls)) =
            (versions.setups(Some(self.conventions), self.is_results, &on.machine), calls)
        else {
            return (Vec::new(), vec!["The calls cannot be laid out.".to_owned()]);
        };
        let mut call = CallSet::default();
        (call.calling_conv, call.is_variadic) = (Some(self.calling_conv), Some(self.is_variadic));
        let pair = Pair::new(versions, setups, residues.each_ref(), &call);
        search::search(
            &Pair { needs: self.needs.clone(), is_unnamed: self.is_unnamed, ..pair },
            calls.setups,
            budget,
        )
    }
}

/// Calls whose rules have changed, with what is left of both sides' conventions for them.
pub(super) type Changed = (Picked, Both<Residue>);

pub(super) struct Searched<'a> {
    changed: &'a Changed,
    pub differences: Vec<Difference>,
    pub unknowns: Vec<String>,
}

impl<'a> Searched<'a> {
    fn new(versions: &Versions<'_>, machines: &[OnMachine<'_>], changed: &'a Changed, budget: usize) -> Self {
        let (differences, unknowns) =
            changed.0.search(versions, &machines[changed.0.machine], &changed.1, budget);
        Self { changed, differences, unknowns }
    }

    pub(super) fn picked(&self) -> &Picked {
        &self.changed.0
    }

    pub(super) fn is_equal(&self) -> bool {
        self.differences.is_empty() && self.unknowns.is_empty()
    }

    fn is_unfinished(&self) -> bool {
        self.differences.is_empty() && self.unknowns.iter().any(|it| it == search::OUT_OF_BUDGET)
    }
}

/// A short search, once for all calls that come to the same rules with the same types. Where the
/// plainest and the richest machine show a difference, those between are passed over.
pub(super) fn search_briefly<'a>(
    versions: &Versions<'_>,
    machines: &[OnMachine<'_>],
    changed: &'a [Changed],
) -> Vec<Searched<'a>> {
    let types = |picked: &Picked| {
        let calls = machines[picked.machine].calls(Role::Arguments, picked.calling_conv);
        calls.map(|it| it.legalizers.map(|it| (BTreeSet::from_iter(it.legal), it.data_layout)))
    };
    let groups = changed
        .iter()
        .into_group_map_by(|(picked, [old, new])| (old.hash, new.hash, picked.is_results, picked.is_unnamed));
    let of_group = |group: Vec<&'a Changed>| {
        let mut distinct =
            group.into_iter().map(|it| (it, types(&it.0))).unique_by(|it| it.1.clone()).collect_vec();
        distinct[1..].sort_by_key(|it| std::cmp::Reverse(it.1.as_ref().map(|both| both[1].0.len())));
        let mut searched = Vec::<Searched<'_>>::new();
        for (changed, _) in distinct {
            searched.push(match searched.iter().find(|it| !it.is_equal()).filter(|_| searched.len() >= 2) {
                Some(earlier) if earlier.is_unfinished() => {
                    Searched { changed, differences: Vec::new(), unknowns: earlier.unknowns.clone() }
                }
                Some(_) => break,
                None => Searched::new(versions, machines, changed, search::SHORT_BUDGET),
            });
        }
        searched
    };
    let groups = groups.into_values().sorted_by_key(|group| {
        group.first().map(|(it, _)| {
            (it.machine, it.calling_conv, it.conventions, it.is_variadic, it.is_unnamed, it.is_results)
        })
    });
    groups.collect_vec().into_par_iter().with_max_len(1).flat_map_iter(of_group).collect()
}

/// Gives the unfinished searches their whole budget, for as long as "equal" is still in reach.
pub(super) fn finish(versions: &Versions<'_>, machines: &[OnMachine<'_>], all: &mut [Searched<'_>]) {
    if all.iter().all(|it| it.is_equal() || it.is_unfinished()) {
        for batch in all.iter_mut().filter(|it| it.is_unfinished()).collect_vec().chunks_mut(SEARCHES_AT_ONCE)
        {
            batch
                .par_iter_mut()
                .for_each(|it| **it = Searched::new(versions, machines, it.changed, search::BUDGET));
            if !batch.iter().all(|it| it.is_equal()) {
                return;
            }
        }
    }
}
