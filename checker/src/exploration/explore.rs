//! Cuts an entry convention's inputs into slices, and chooses between the exhaustive search and a sweep.

use std::hash::BuildHasher;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::cache::{Order, Slices, Subject};
use super::exhaustive::visit_all;
use super::mixing::{Batch, batches, mix};
use super::rule_paths::PathFinder;
use super::runner::Runner;
use super::slice::{Extent, Searched};
use super::sweep::sweep;
use super::{CallSet, Exploration, Input, Inputs, Interner, Reach, Slice, settling};
use crate::assignment::Program;
use crate::cancellation::Cancellation;
use crate::cpp::Replays;
use crate::parallel;
use crate::target::ConventionId;
use crate::types::ValueType;

/// A convention with more rule paths is swept, and so is one whose search takes more work.
const MAX_SEARCHED_PATHS: usize = 200;
const MAX_SEARCH_WORK: usize = 1_500;

#[derive(Clone, Copy)]
pub(crate) struct Limits<'a> {
    /// In walks.
    pub work: usize,
    /// Otherwise even a small convention is swept.
    pub may_be_exhaustive: bool,
    /// A convention with more rule paths is cut into slices.
    pub rule_paths: usize,
    pub cancellation: &'a Cancellation,
    /// Shared, since many entry conventions come to the same handlers.
    pub replays: &'a Replays,
}

/// Types that most rules treat alike, so that little is walked twice if each family is explored apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Family {
    Integer {
        bits: u64,
    },
    Float {
        bits: u64,
    },
    Vector {
        bits: u64,
    },
    Other,
    /// No rule names them, so they go everywhere together.
    Unnamed,
}

impl<'a> Limits<'a> {
    pub(crate) fn new(work: usize, cancellation: &'a Cancellation, replays: &'a Replays) -> Self {
        Self { work, may_be_exhaustive: true, rule_paths: MAX_SEARCHED_PATHS, cancellation, replays }
    }
}

impl Family {
    fn of(input: &Input, named: &FxHashSet<ValueType>) -> Self {
        match input.value_type() {
            ty if !named.contains(&ty) => Self::Unnamed,
            ty if ty.is_scalar_integer() => {
                Self::Integer { bits: ty.bits().next_power_of_two().clamp(16, 64) }
            }
            ty if ty.is_scalar_float() => Self::Float { bits: ty.bits().clamp(32, 80) },
            ty if ty.is_opaque() || ty.is_scalable() || ty.element.bits() == 1 => Self::Other,
            ty => Self::Vector { bits: ty.bits().next_power_of_two().clamp(128, 512) },
        }
    }
}

pub(super) fn explore(
    program: &Program,
    entry: ConventionId,
    inputs: Inputs,
    limits: Limits<'_>,
    kept: &Slices,
) -> Exploration {
    let runner = || Runner::new(program, entry, &inputs, limits);
    let order = Order { subject: Subject::Everything, basis: 0, work: limits.work };
    let whole = kept.get(order, program, || search(runner(), (0..inputs.list.len()).collect(), limits));
    let of_family = |(family, members): &(Family, Vec<usize>), work| {
        let limits = Limits { work, may_be_exhaustive: false, rule_paths: usize::MAX, ..limits };
        let order = Order { subject: Subject::Family(*family), basis: FxBuildHasher.hash_one(members), work };
        kept.get(order, program, || search(runner(), members.clone(), limits))
    };
    let by_family = || share_out(limits.work, &families(program, entry, &inputs), |it| it.1.len(), of_family);
    let mut slices = whole.map_or_else(by_family, |it| vec![it]);
    let of_batch = |Batch { home, slice, mixtures }: &Batch<'_>, work| {
        let subject = Subject::Mixtures { home: *home, slice: *slice };
        let order = Order { subject, basis: FxBuildHasher.hash_one(mixtures), work };
        kept.get(order, program, || Some(mix(runner(), mixtures, work)))
    };
    slices.extend(share_out(limits.work, &batches(&inputs, &slices), |it| it.mixtures.len(), of_batch));
    let is_complete = slices.iter().all(|it| it.is_complete());
    let mut reach = Reach::new(program, &slices);
    if is_complete {
        reach.undecided.extend(settling::unsettled(runner(), &slices, &reach));
    }
    Exploration { inputs, slices, reach, is_complete }
}

fn families(program: &Program, entry: ConventionId, inputs: &Inputs) -> Vec<(Family, Vec<usize>)> {
    let listed = program.closure_rules(entry).filter_map(|rule| program.compiled(rule).types.as_ref());
    let named = listed.flatten().copied().collect();
    let by_family =
        (0..inputs.list.len()).into_group_map_by(|&input| Family::of(&inputs.list[input], &named));
    by_family.into_iter().sorted().collect()
}

/// Each job gets work by its size. Those that run out start again, with what the others have left.
fn share_out<T: Sync>(
    work: usize,
    jobs: &[T],
    size: impl Fn(&T) -> usize + Sync,
    make: impl Fn(&T, usize) -> Option<Arc<Slice>> + Sync,
) -> Vec<Arc<Slice>> {
    let total: usize = jobs.iter().map(&size).sum();
    let slices = parallel::map_costliest_first(
        jobs,
        |index| size(&jobs[index]),
        |job| make(job, work * size(job) / total),
    );
    let (complete, short): (Vec<_>, Vec<_>) = slices.iter().flatten().partition(|it| it.is_complete());
    if short.is_empty() {
        return slices.into_iter().flatten().collect();
    }
    let left = work.saturating_sub(complete.iter().map(|it| it.graph.work).sum()) / short.len();
    jobs.par_iter()
        .zip(slices)
        .filter_map(|(job, slice)| slice.filter(|it| it.is_complete()).or_else(|| make(job, left)))
        .collect()
}

/// `None` if the inputs have too many rule paths for one slice.
fn search(mut runner: Runner<'_>, members: Vec<usize>, limits: Limits<'_>) -> Option<Slice> {
    let mut call_sets = Interner::from_iter([CallSet::default()]);
    let mut finder = PathFinder::new(&mut runner, &mut call_sets, members, 0);
    let result = finder.follow_up_to(limits.rule_paths, limits.work);
    (result.is_err() || finder.is_done()).then_some(())?;
    let rule_paths = finder.rule_paths;
    let is_small = result.is_ok() && runner.work <= MAX_SEARCH_WORK;
    let visit = || visit_all(&mut runner, &mut call_sets, &rule_paths, 0, MAX_SEARCH_WORK).ok();
    let (found, series, extent) = match (is_small && limits.may_be_exhaustive).then(visit).flatten() {
        Some(found) => (found, Vec::new(), Extent::EveryState),
        None => {
            let (found, series, swept) = sweep(&mut runner, &mut call_sets, &rule_paths, limits.work);
            (found, series, result.and(swept).map_or(Extent::OutOfBudget, |()| Extent::Swept))
        }
    };
    Some(Slice::new(runner, Searched { call_sets, rule_paths, found, series, extent }))
}
