//! The end of a sweep: each input after the runs of plain values that get in its way at another pace.
//! That shows holes and straddles.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::runner::{Carry, Runner};
use super::slice::{Extent, Searched};
use super::sweep::{States, Sweep};
use super::{CallSet, Inputs, Interner, Kind, Slice};
use crate::span::Name;

/// A home with more has its mixtures cut up as its inputs are, so that an edit repeats few of them.
const MAX_SERIES: usize = 100;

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

/// The mixtures that make one slice.
pub(super) struct Batch<'s> {
    pub home: Name,
    /// The slice that the later inputs are from, if their home is cut up.
    pub slice: Option<usize>,
    pub mixtures: Vec<Mixture<'s>>,
}

pub(super) fn batches<'s>(inputs: &Inputs, slices: &'s [Arc<Slice>]) -> Vec<Batch<'s>> {
    let all =
        slices.iter().enumerate().flat_map(|(index, it)| it.graph.series.iter().map(move |it| (index, it)));
    let by_home = all.sorted_by_key(|it| it.1.inputs[0]).into_group_map_by(|it| it.1.home);
    let of_home = |(home, series): (Name, Vec<(usize, &'s Series)>)| {
        let plain =
            series.iter().map(|it| it.1).filter(|it| inputs.list[it.inputs[0]].is_plain()).collect_vec();
        let is_cut_up = series.len() > MAX_SERIES;
        let keyed = series.iter().flat_map(|&(slice, later)| {
            mixtures(&plain, later).into_iter().map(move |it| (is_cut_up.then_some(slice), it))
        });
        keyed.into_group_map().into_iter().map(move |(slice, mixtures)| Batch { home, slice, mixtures })
    };
    let mut batches: Vec<_> = by_home.into_par_iter().flat_map_iter(of_home).collect();
    batches.sort_by_key(|it| (it.home, it.slice));
    batches
}

/// With the first plain series of each other pace.
fn mixtures<'s>(plain: &[&'s Series], later: &'s Series) -> Vec<Mixture<'s>> {
    let (mut mixtures, mut paces) = (Vec::new(), vec![&later.states[0].used]);
    for &earlier in plain {
        let pace = &earlier.states[0].used;
        if pace.intersects(paces[0])
            && !paces.contains(&pace)
            && let Some(call_set) = later.call_set.meet(&earlier.call_set)
        {
            paces.push(pace);
            mixtures.push(Mixture { earlier, later: &later.inputs, call_set });
        }
    }
    mixtures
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
