//! Chooses between the full search and a sweep, and settles what a sweep leaves open.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::routes::RouteFinder;
use super::runner::Runner;
use super::search::search;
use super::sweep::Sweep;
use super::{Act, Behaviour, Exploration, Found, Graph, Inputs, Interner, Reach, Route, Trace, World};
use crate::assignment::{Effect, Event, Program};
use crate::target::{ConventionId, RuleId};
use crate::types::ValueType;

/// A convention with more routes is swept, and so is one whose search takes more work.
const MAX_SEARCHED_ROUTES: usize = 200;
const MAX_SEARCH_WORK: usize = 1_500;
/// What settling one rule may take.
const MAX_SETTLING_WORK: usize = 2_000;

pub fn explore(program: &Program, root: ConventionId, inputs: Inputs, budget: usize) -> Exploration {
    let (mut runner, mut worlds) =
        (Runner::new(program, root, &inputs), Interner::from_iter([World::default()]));
    let (routes, mut result) = RouteFinder::find(&mut runner, &mut worlds, budget);
    let is_small = result.is_ok() && routes.len() <= MAX_SEARCHED_ROUTES && runner.work <= MAX_SEARCH_WORK;
    let searched =
        is_small.then(|| search(&mut runner, &mut worlds, &routes, 0, MAX_SEARCH_WORK).ok()).flatten();
    let is_exhaustive = searched.is_some();
    let found = searched.unwrap_or_else(|| {
        let mut sweep = Sweep::new(&mut runner, &mut worlds, budget);
        result = sweep.run(&routes).and(result);
        sweep.found
    });
    let unsettled = if is_exhaustive || result.is_err() {
        BTreeSet::new()
    } else {
        unsettled(&mut runner, &mut worlds, &routes, &found)
    };
    let traces: Vec<Trace> = runner.traces.into_iter().collect();
    let behaviours = found.behaviours.into_iter().map(|((group, trace), mut steps)| {
        steps.sort_by_key(|step| found.nodes[step.node].length);
        Behaviour { group, trace, steps }
    });
    let mut routes_by_input = vec![Vec::new(); inputs.list.len()];
    for (route, index) in routes.iter().zip(0..) {
        route.inputs.iter().for_each(|&input| routes_by_input[input].push(index));
    }
    let graph = Graph {
        routes_by_input,
        behaviours: behaviours.collect(),
        worlds: worlds.into_iter().collect(),
        groups: found.groups.into_iter().collect(),
        nodes: found.nodes,
        is_complete: result.is_ok(),
        routes,
        inputs,
        is_exhaustive,
    };
    let mut reach = Reach::new(program, &graph, &traces);
    reach.undecided.extend(unsettled);
    if !is_exhaustive {
        reach.undecided.extend(unswept_delegations(&graph, &traces, &reach));
    }
    Exploration { graph: graph.into(), traces, reach }
}

/// The register rules that a sweep has not seen act on some type, and that might all the same.
fn unsettled(
    runner: &mut Runner<'_>,
    worlds: &mut Interner<World>,
    routes: &[Route],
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
            let searched = search(runner, worlds, routes, start, MAX_SETTLING_WORK / starts.len());
            searched.is_ok_and(|found| takings(runner, &found).iter().all(|&(other, _)| other != rule))
        })
    };
    open.into_iter()
        .filter(|(rule, starts)| acting.contains(rule) || !is_dead(*rule, starts))
        .map(|(rule, _)| rule)
        .collect()
}

/// A sweep passes over routes that differ from another only in how they were dispatched.
fn unswept_delegations(graph: &Graph, traces: &[Trace], reach: &Reach) -> BTreeSet<RuleId> {
    let mut unswept = BTreeSet::new();
    let routes: FxHashSet<usize> = graph.routes.iter().map(|route| route.trace).collect();
    for events in routes.into_iter().flat_map(|trace| &traces[trace].parts).map(|part| &part.events) {
        for (position, event) in
            events.iter().enumerate().filter(|(_, event)| event.effect == Effect::Delegated)
        {
            let mut inside = events[position + 1..].iter().take_while(|later| later.rule != event.rule);
            if !reach.acts_of(event.rule).iter().any(Act::is_effective)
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
