//! Chooses between the exhaustive search and a sweep, and settles what a sweep leaves open.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::exhaustive::visit_all;
use super::routes::RouteFinder;
use super::runner::Runner;
use super::search::Node;
use super::sweep::sweep;
use super::{
    Act, Behaviour, Exploration, Found, Graph, Inputs, Interner, Kind, Occasion, Prefix, Reach,
    SearchedRoute, Step, Steps, Trace, World,
};
use crate::assignment::{Effect, Event, Program};
use crate::cancellation::Cancellation;
use crate::target::{ConventionId, RuleId};
use crate::types::ValueType;

/// A convention with more routes is swept, and so is one whose search takes more work.
const MAX_SEARCHED_ROUTES: usize = 200;
const MAX_SEARCH_WORK: usize = 1_500;
/// What settling one rule may take.
const MAX_SETTLING_WORK: usize = 2_000;

#[derive(Clone, Copy)]
pub struct Limits<'a> {
    /// In walks.
    pub work: usize,
    /// Otherwise even a small convention is swept.
    pub may_be_exhaustive: bool,
    pub cancellation: &'a Cancellation,
}

pub fn explore(program: &Program, root: ConventionId, inputs: Inputs, limits: Limits<'_>) -> Exploration {
    let mut runner = Runner::new(program, root, &inputs, limits.cancellation);
    let mut worlds = Interner::from_iter([World::default()]);
    let (routes, result) = RouteFinder::find(&mut runner, &mut worlds, limits.work);
    let is_small = result.is_ok() && routes.len() <= MAX_SEARCHED_ROUTES && runner.work <= MAX_SEARCH_WORK;
    let visit = || visit_all(&mut runner, &mut worlds, &routes, 0, MAX_SEARCH_WORK).ok();
    let searched = (is_small && limits.may_be_exhaustive).then(visit).flatten();
    let is_exhaustive = searched.is_some();
    let (found, swept) =
        searched.map_or_else(|| sweep(&mut runner, &mut worlds, &routes, limits.work), |it| (it, Ok(())));
    let is_complete = result.and(swept).is_ok();
    let unsettled =
        (!is_exhaustive && is_complete).then(|| unsettled(&mut runner, &mut worlds, &routes, &found));

    let traces: Vec<Trace> = runner.traces.into_iter().collect();
    let seen = Seen { inputs: &inputs, routes: &routes, found: &found, traces: &traces, is_exhaustive };
    let (mut reach, mut behaviours) =
        rayon::join(|| Reach::new(program, &seen), || shown_behaviours(&seen, &worlds));
    reach.undecided.extend(unsettled.into_iter().flatten());
    if !is_exhaustive {
        reach.undecided.extend(unswept_delegations(program, root, &seen, &reach));
    }
    let mut routes_by_input = vec![Vec::new(); inputs.list.len()];
    for (route, index) in routes.iter().zip(0..) {
        route.inputs.iter().for_each(|&input| routes_by_input[input].push(index));
    }
    let (nodes, routes) =
        (used_nodes(&mut behaviours, &found.nodes), routes.iter().map(Into::into).collect());
    let (worlds, groups) = (worlds.into_iter().collect(), found.groups.into_iter().collect());
    let mut graph = Graph { routes_by_input, behaviours, worlds, groups, nodes, is_complete, routes, inputs };
    let traces = used_traces(&mut graph, traces);
    Exploration { graph: graph.into(), traces, reach }
}

/// All that the search has come across, of which an exploration keeps only what lints ask for.
pub(super) struct Seen<'a> {
    pub inputs: &'a Inputs,
    pub routes: &'a [SearchedRoute],
    pub found: &'a Found,
    pub traces: &'a [Trace],
    /// Every state was visited, and not just those of a sweep.
    pub is_exhaustive: bool,
}

fn shown_behaviours(Seen { inputs, found, .. }: &Seen<'_>, worlds: &Interner<World>) -> Vec<Behaviour> {
    let in_focus: Vec<bool> = worlds.iter().map(|world| inputs.is_in_focus(world)).collect();
    let kind_before = |step: &Step| found.nodes[step.node].state.kind;
    let mut counts: FxHashMap<usize, [u32; 2]> = FxHashMap::default();
    let shown = |(&(group, trace), steps): (&(usize, usize), &Steps)| {
        let kind = Some(inputs.list[found.groups[group][0]].kind).filter(|&it| it != Kind::Hypothetical)?;
        let is_real =
            |step: &Step| !step.is_guess && in_focus[step.world] && kind_before(step) != Kind::Hypothetical;
        let mut steps: Steps = steps.iter().copied().filter(is_real).collect();
        steps.sort_by_key(|step| found.nodes[step.node].length);
        counts.clear();
        let occasion = |step: &Step| {
            let ([legal, all], is_legal) =
                (counts.entry(step.world).or_default(), kind_before(step) == Kind::Legal);
            let ranks = [is_legal.then_some(*legal), Some(*all)];
            (*legal, *all) = (*legal + u32::from(is_legal), *all + 1);
            Occasion { node: step.node as u32, world: step.world as u32, ranks }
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
    for index in of_behaviours.chain(graph.routes.iter_mut().map(|it| &mut it.trace)) {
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
    worlds: &mut Interner<World>,
    routes: &[SearchedRoute],
    found: &Found,
) -> BTreeSet<RuleId> {
    let taken = takings(runner, found);
    let mut open: BTreeMap<RuleId, BTreeSet<usize>> = BTreeMap::new();
    for route in routes {
        for (index, part) in runner.traces[route.trace].parts.iter().enumerate() {
            for (position, event) in
                part.events.iter().enumerate().filter(|(_, event)| event.effect == Effect::Exhausted)
            {
                let mut types = route
                    .inputs
                    .iter()
                    .map(|&input| event.location_type(&runner.inputs.list[input].parts[index]));
                if !types.all(|ty| taken.contains(&(event.rule, ty)))
                    && !is_blocked(runner.program, event.rule, &part.events[..position])
                {
                    open.entry(event.rule).or_default().insert(route.world);
                }
            }
        }
    }
    let acting: FxHashSet<RuleId> = taken.into_iter().map(|(rule, _)| rule).collect();
    let mut is_dead = |rule: RuleId, starts: &BTreeSet<usize>| {
        starts.iter().all(|&start| {
            let searched = visit_all(runner, worlds, routes, start, MAX_SETTLING_WORK / starts.len());
            searched.is_ok_and(|found| takings(runner, &found).iter().all(|&(other, _)| other != rule))
        })
    };
    open.into_iter()
        .filter(|(rule, starts)| acting.contains(rule) || !is_dead(*rule, starts))
        .map(|(rule, _)| rule)
        .collect()
}

/// A sweep passes over routes that differ from another only in how they were dispatched.
fn unswept_delegations(
    program: &Program,
    root: ConventionId,
    Seen { routes, traces, .. }: &Seen<'_>,
    reach: &Reach,
) -> BTreeSet<RuleId> {
    let mut unswept = BTreeSet::new();
    let delegations = program.closure_rules(root).filter(|&rule| program.target[rule].delegate().is_some());
    let idle: FxHashSet<RuleId> =
        delegations.filter(|&rule| !reach.acts_of(rule).iter().any(Act::is_effective)).collect();
    let routes: FxHashSet<usize> = routes.iter().map(|route| route.trace).collect();
    for events in routes.into_iter().flat_map(|trace| &traces[trace].parts).map(|part| &part.events) {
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
