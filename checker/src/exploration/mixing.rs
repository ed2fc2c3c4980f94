//! The end of a sweep: each input after the runs of plain values that get in its way at another pace.
//! That shows holes and straddles.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::runner::{Carry, Runner};
use super::slice::{Extent, Searched};
use super::sweep::{States, Sweep};
use super::{CallSet, Inputs, Interner, Kind, Slice};
use crate::span::Name;

/// One input, passed again and again from the start.
#[derive(Debug, Hash)]
pub(super) struct Series {
    /// The convention whose rules it meets first, dispatch aside.
    pub home: Name,
    pub inputs: Vec<usize>,
    pub call_set: CallSet,
    pub kind: Kind,
    /// What each turn leaves. Only a plain input has more than the first.
    pub states: Vec<Carry>,
}

/// An input to be tried after a series of another, in the calls that both have.
#[derive(Hash)]
pub(super) struct Mixture<'s> {
    earlier: &'s Series,
    later: &'s [usize],
    call_set: CallSet,
}

/// The series of plain values, by home, the plainest first.
pub(super) struct Pacemakers<'s>(HashMap<Name, Vec<&'s Series>>);

impl<'s> Pacemakers<'s> {
    pub(super) fn new(inputs: &Inputs, slices: &'s [Arc<Slice>]) -> Self {
        let all = slices.iter().flat_map(|it| &it.graph.series).sorted_by_key(|it| it.inputs[0]);
        Self(all.filter(|it| inputs.list[it.inputs[0]].is_plain()).into_group_map_by(|it| it.home))
    }

    /// For each series of a slice, the first of each other pace.
    pub(super) fn mixtures(&self, slice: &'s Slice) -> Vec<Mixture<'s>> {
        let mut mixtures = Vec::new();
        for later in &slice.graph.series {
            let mut paces = vec![&later.states[0].used];
            for &earlier in self.0.get(&later.home).into_iter().flatten() {
                let pace = &earlier.states[0].used;
                if pace.intersects(paces[0])
                    && !paces.contains(&pace)
                    && let Some(call_set) = later.call_set.meet(&earlier.call_set)
                {
                    paces.push(pace);
                    mixtures.push(Mixture { earlier, later: &later.inputs, call_set });
                }
            }
        }
        mixtures
    }
}

pub(super) fn mix(mut runner: Runner<'_>, mixtures: &[Mixture<'_>], budget: usize) -> Slice {
    let (inputs, mut call_sets) = (&runner.inputs.list, Interner::from_iter([CallSet::default()]));
    let ((mut sweep, mut search), mut added) =
        (Sweep::start(&mut runner, &mut call_sets, budget), FxHashMap::default());
    let result = mixtures.iter().try_for_each(|&Mixture { earlier, later, ref call_set }| {
        let nodes = added
            .entry(std::ptr::from_ref(earlier))
            .or_insert_with(|| add_nodes(&mut sweep, &mut search, earlier));
        let (group, call_set) = (sweep.group_of(later), sweep.call_sets.insert_full(call_set.clone()).0);
        let last_few =
            nodes.clone().skip(nodes.len().saturating_sub(inputs[later[0]].parts.len() + 1).max(1));
        let mut tried = [nodes.start].into_iter().chain(last_few);
        tried.try_for_each(|node| sweep.step(group, call_set, node, &search.nodes[node].state.0).map(drop))
    });
    let (found, extent) = (sweep.finish(search), result.map_or(Extent::OutOfBudget, |()| Extent::Swept));
    Slice::new(runner, Searched { call_sets, rule_paths: Vec::new(), found, series: Vec::new(), extent })
}

fn add_nodes(sweep: &mut Sweep<'_, '_>, search: &mut States, series: &Series) -> Range<usize> {
    let (first, group) = (search.nodes.len(), sweep.group_of(&series.inputs));
    series
        .states
        .iter()
        .fold(0, |before, state| search.add((state.clone(), series.kind), None, Some((before, group))));
    first..search.nodes.len()
}
