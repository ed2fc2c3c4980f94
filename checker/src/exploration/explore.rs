//! Chooses between the exhaustive search and a sweep, and settles what a sweep leaves open.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::exhaustive::visit_all;
use super::rule_paths::PathFinder;
use super::runner::Runner;
use super::search::Node;
use super::sweep::sweep;
use super::{
    Act, Behaviour, CallSet, Exploration, Found, Graph, Inputs, Interner, Kind, Occasion, Prefix, Reach,
    SearchedPath, Step, Steps, Trace,
};
use crate::assignment::{Effect, Event, Program};
use crate::cancellation::Cancellation;
use crate::target::{ConventionId, RuleId};
use crate::types::ValueType;

/// A convention with more rule paths is swept, and so is one whose search takes more work.
const MAX_SEARCHED_PATHS: usize = 200;
const MAX_SEARCH_WORK: usize = 1_500;
/// What settling one rule may take.
const MAX_SETTLING_WORK: usize = 2_000;

#[derive(Clone, Copy)]
pub(crate) struct Limits<'a> {
    /// In walks.
    pub work: usize,
    /// Otherwise even a small convention is swept.
    pub may_be_exhaustive: bool,
    pub cancellation: &'a Cancellation,
}

pub(crate) fn explore(
    program: &Program,
    entry: ConventionId,
    inputs: Inputs,
    limits: Limits<'_>,
) -> Exploration {
    let mut runner = Runner::new(program, entry, &inputs, limits.cancellation);
    let mut call_sets = Interner::from_iter([CallSet::default()]);
    let (rule_paths, result) = PathFinder::find(&mut runner, &mut call_sets, limits.work);
    let is_small = result.is_ok() && rule_paths.len() <= MAX_SEARCHED_PATHS && runner.work <= MAX_SEARCH_WORK;
    let visit = || visit_all(&mut runner, &mut call_sets, &rule_paths, 0, MAX_SEARCH_WORK).ok();
    let searched = (is_small && limits.may_be_exhaustive).then(visit).flatten();
    let is_exhaustive = searched.is_some();
    let (found, swept) = searched
        .map_or_else(|| sweep(&mut runner, &mut call_sets, &rule_paths, limits.work), |it| (it, Ok(())));
    let is_complete = result.and(swept).is_ok();
    let unsettled =
        (!is_exhaustive && is_complete).then(|| unsettled(&mut runner, &mut call_sets, &rule_paths, &found));

    let traces: Vec<Trace> = runner.into_traces();
    let seen =
        Seen { inputs: &inputs, rule_paths: &rule_paths, found: &found, traces: &traces, is_exhaustive };
    let (mut reach, mut behaviours) =
        rayon::join(|| Reach::new(program, &seen), || shown_behaviours(&seen, &call_sets));
    reach.undecided.extend(unsettled.into_iter().flatten());
    if !is_exhaustive {
        reach.undecided.extend(unswept_delegations(program, entry, &seen, &reach));
    }
    let mut rule_paths_by_input = vec![Vec::new(); inputs.list.len()];
    for (rule_path, index) in rule_paths.iter().zip(0..) {
        rule_path.inputs.iter().for_each(|&input| rule_paths_by_input[input].push(index));
    }
    let (nodes, rule_paths) =
        (used_nodes(&mut behaviours, &found.nodes), rule_paths.iter().map(Into::into).collect());
    let (call_sets, groups) = (call_sets.into_iter().collect(), found.groups.into_iter().collect());
    let mut graph =
        Graph { rule_paths_by_input, behaviours, call_sets, groups, nodes, is_complete, rule_paths, inputs };
    let traces = used_traces(&mut graph, traces);
    Exploration { graph: graph.into(), traces, reach }
}

/// All that the search has come across, of which an exploration keeps only what lints ask for.
pub(super) struct Seen<'a> {
    pub inputs: &'a Inputs,
    pub rule_paths: &'a [SearchedPath],
    pub found: &'a Found,
    pub traces: &'a [Trace],
    /// Every state was visited, and not just those of a sweep.
    pub is_exhaustive: bool,
}

fn shown_behaviours(Seen { inputs, found, .. }: &Seen<'_>, call_sets: &Interner<CallSet>) -> Vec<Behaviour> {
    let in_focus: Vec<bool> = call_sets.iter().map(|call_set| inputs.is_in_focus(call_set)).collect();
    let kind_before = |step: &Step| found.nodes[step.node].state.kind;
    let mut counts: FxHashMap<usize, [u32; 2]> = FxHashMap::default();
    let shown = |(&(group, trace), steps): (&(usize, usize), &Steps)| {
        let kind = Some(inputs.list[found.groups[group][0]].kind).filter(|&it| it != Kind::Hypothetical)?;
        let is_real = |step: &Step| {
            !step.is_guess && in_focus[step.call_set] && kind_before(step) != Kind::Hypothetical
        };
        let mut steps: Steps = steps.iter().copied().filter(is_real).collect();
        steps.sort_by_key(|step| found.nodes[step.node].length);
        counts.clear();
        let occasion = |step: &Step| {
            let ([legal, all], is_legal) =
                (counts.entry(step.call_set).or_default(), kind_before(step) == Kind::Legal);
            let ranks = [is_legal.then_some(*legal), Some(*all)];
            (*legal, *all) = (*legal + u32::from(is_legal), *all + 1);
            Occasion { node: step.node as u32, call_set: step.call_set as u32, ranks }
        };
        (!steps.is_empty()).then(|| Behaviour {
            group,
            trace,
            kind,
            occasions: steps.iter().map(occasion).collect(),
        })
    };
    let mut behaviours: Vec<_> = found.behaviours.iter().filter_map(shown).collect();
    behaviours.shrink_to_fit();
    behaviours
}

/// Keeps those that lead to an occasion.
fn used_nodes(behaviours: &mut [Behaviour], nodes: &[Node<Prefix>]) -> Vec<Node<Prefix>> {
    let mut is_used = vec![false; nodes.len()];
    behaviours.iter().flat_map(|it| &it.occasions).for_each(|it| is_used[it.node as usize] = true);
    for (index, node) in nodes.iter().enumerate().rev() {
        if let Some((before, _)) = node.origin {
            is_used[before] |= is_used[index];
        }
    }
    let kept: Vec<usize> = (0..nodes.len()).filter(|&index| is_used[index]).collect();
    let new_index = |old: usize| kept.partition_point(|&it| it < old);
    behaviours
        .iter_mut()
        .flat_map(|it| &mut it.occasions)
        .for_each(|it| it.node = new_index(it.node as usize) as u32);
    let moved = |node: &Node<Prefix>| Node {
        origin: node.origin.map(|(before, group)| (new_index(before), group)),
        ..node.clone()
    };
    kept.iter().map(|&index| moved(&nodes[index])).collect()
}

/// Keeps those that the graph refers to, and those that tell of C++ that cannot be run.
fn used_traces(graph: &mut Graph, traces: Vec<Trace>) -> Vec<Trace> {
    let (mut kept, mut new_indices) = (Vec::new(), vec![None; traces.len()]);
    let mut traces: Vec<Option<Trace>> = traces.into_iter().map(Some).collect();
    let of_behaviours = graph.behaviours.iter_mut().map(|it| &mut it.trace);
    for index in of_behaviours.chain(graph.rule_paths.iter_mut().map(|it| &mut it.trace)) {
        *index = *new_indices[*index].get_or_insert_with(|| {
            kept.extend(traces[*index].take());
            kept.len() - 1
        });
    }
    kept.extend(traces.into_iter().flatten().filter(Trace::is_unknown));
    kept.shrink_to_fit();
    kept
}

/// The register rules that a sweep has not seen act on some type, and that might all the same.
fn unsettled(
    runner: &mut Runner<'_>,
    call_sets: &mut Interner<CallSet>,
    rule_paths: &[SearchedPath],
    found: &Found,
) -> BTreeSet<RuleId> {
    let taken = takings(runner, found);
    let mut open: BTreeMap<RuleId, BTreeSet<usize>> = BTreeMap::new();
    for rule_path in rule_paths {
        for (index, part) in runner.traces[rule_path.trace].parts.iter().enumerate() {
            for (position, event) in
                part.events.iter().enumerate().filter(|(_, event)| event.effect == Effect::Exhausted)
            {
                let mut types = rule_path
                    .inputs
                    .iter()
                    .map(|&input| event.location_type(&runner.inputs.list[input].parts[index]));
                if !types.all(|ty| taken.contains(&(event.rule, ty)))
                    && !is_blocked(runner.program, event.rule, &part.events[..position])
                {
                    open.entry(event.rule).or_default().insert(rule_path.call_set);
                }
            }
        }
    }
    let acting: FxHashSet<RuleId> = taken.into_iter().map(|(rule, _)| rule).collect();
    let mut is_dead = |rule: RuleId, starts: &BTreeSet<usize>| {
        starts.iter().all(|&start| {
            let searched = visit_all(runner, call_sets, rule_paths, start, MAX_SETTLING_WORK / starts.len());
            searched.is_ok_and(|found| takings(runner, &found).iter().all(|&(other, _)| other != rule))
        })
    };
    open.into_iter()
        .filter(|(rule, starts)| acting.contains(rule) || !is_dead(*rule, starts))
        .map(|(rule, _)| rule)
        .collect()
}

/// A sweep passes over rule paths that differ from another only in how they were dispatched.
fn unswept_delegations(
    program: &Program,
    entry: ConventionId,
    Seen { rule_paths, traces, .. }: &Seen<'_>,
    reach: &Reach,
) -> BTreeSet<RuleId> {
    let mut unswept = BTreeSet::new();
    let delegations = program.closure_rules(entry).filter(|&rule| program.target[rule].delegate().is_some());
    let idle: FxHashSet<RuleId> =
        delegations.filter(|&rule| !reach.acts_of(rule).iter().any(Act::is_effective)).collect();
    let rule_paths: FxHashSet<usize> = rule_paths.iter().map(|rule_path| rule_path.trace).collect();
    for events in rule_paths.into_iter().flat_map(|trace| &traces[trace].parts).map(|part| &part.events) {
        for (position, event) in
            events.iter().enumerate().filter(|(_, event)| event.effect == Effect::Delegated)
        {
            let mut inside = events[position + 1..].iter().take_while(|later| later.rule != event.rule);
            if idle.contains(&event.rule)
                && inside.any(|later| later.effect == Effect::Exhausted || later.effect.is_action())
            {
                unswept.insert(event.rule);
            }
        }
    }
    unswept
}

fn takings(runner: &Runner<'_>, found: &Found) -> FxHashSet<(RuleId, ValueType)> {
    let takings = found.behaviours.keys().flat_map(|&(group, trace)| {
        let last_events = runner.traces[trace]
            .parts
            .iter()
            .enumerate()
            .filter_map(|(index, part)| Some((index, part.events.last()?)));
        last_events
            .filter(|(_, event)| matches!(event.effect, Effect::Took(_)))
            .map(move |(index, event)| (group, index, event.rule, event.converted))
    });
    let distinct: FxHashSet<_> = takings.collect();
    let of_members = distinct.into_iter().flat_map(|(group, index, rule, converted)| {
        found.groups[group]
            .iter()
            .map(move |&input| (rule, converted.unwrap_or(runner.inputs.list[input].parts[index].value_type)))
    });
    of_members.collect()
}

/// Whether each of a rule's registers contains one that an earlier rule has found taken.
fn is_blocked(program: &Program, rule: RuleId, earlier: &[Event]) -> bool {
    let target = &program.target;
    let taken = || {
        earlier
            .iter()
            .filter(|event| event.effect == Effect::Exhausted)
            .flat_map(|event| target[event.rule].registers())
    };
    target[rule]
        .registers()
        .iter()
        .all(|own| taken().any(|other| target[other.value].units.is_subset(&target[own.value].units)))
}
