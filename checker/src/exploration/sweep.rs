//! What stands in for the full search where that would be slow.
//!
//! Repeating one input uses up each register list on its route in turn, so it shows nearly all that
//! the input can do. A few other arguments are then tried after such runs, for holes and straddles.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash, Hasher};

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet, FxHasher};

use super::fork::OutOfBudget;
use super::runner::{Carry, Run, Runner};
use super::{Found, Interner, Kind, Node, Route, Step, World};
use crate::assignment::{Effect, Event};
use crate::call::Call;
use crate::target::ConventionId;
use crate::types::Flags;

/// The states that repeating one route's input goes through, the start excluded.
struct Series<'a> {
    route: &'a Route,
    states: Vec<(usize, Carry)>,
}

pub struct Sweep<'a, 'r> {
    runner: &'a mut Runner<'r>,
    worlds: &'a mut Interner<World>,
    pub found: Found,
    budget: usize,
    /// The state in which a run first found the lists up to a stage used up. Others start there.
    milestones: FxHashMap<u64, (usize, Carry)>,
}

impl<'a, 'r> Sweep<'a, 'r> {
    pub fn new(runner: &'a mut Runner<'r>, worlds: &'a mut Interner<World>, budget: usize) -> Self {
        let start = Node { used: Default::default(), origin: None, length: 0, kind: Kind::Legal };
        let found = Found { nodes: vec![start], ..Found::default() };
        Self { runner, worlds, found, budget, milestones: FxHashMap::default() }
    }

    pub fn run(&mut self, routes: &[Route]) -> Result<(), OutOfBudget> {
        let (mut seen, mut entered) = (FxHashSet::default(), FxHashSet::default());
        let inputs = self.runner.inputs;
        let in_focus = self.worlds.iter().map(|world| inputs.is_in_focus(world)).collect_vec();
        let mut by_convention: BTreeMap<ConventionId, Vec<Series<'_>>> = BTreeMap::new();
        for route in routes {
            let input = &inputs.list[route.inputs[0]];
            if input.kind == Kind::Hypothetical && route.runs_code {
                continue;
            }
            let group = self.group_of(route);
            if route.footprint.is_empty()
                && !route.runs_code
                && input.parts.len() == 1
                && !input.flags().contains(Flags::UNNAMED)
            {
                // It meets no register, so its route is all that it does.
                let step = Step { node: 0, world: route.world, is_guess: false };
                self.found.behaviours.entry((group, route.trace)).or_default().push(step);
                continue;
            }
            let (stages, whole) = self.stages(route, group, in_focus[route.world]);
            let is_unseen = seen.insert(whole);
            let is_new = is_unseen && (input.spends() - Flags::UNNAMED).is_empty();
            let resumed = stages.iter().rev().find_map(|stage| self.milestones.get(stage)).cloned();
            // Lints learn how each calling convention starts from what a pointer does.
            let is_pointer = route
                .inputs
                .iter()
                .any(|&input| inputs.list[input].flags() - Flags::UNNAMED == Flags::POINTER);
            let starts_here = is_new && resumed.is_none();
            if (entered.insert(self.dispatch(route, group)) || is_pointer || is_unseen && !is_new)
                && !starts_here
            {
                self.step((route, group), route.world, 0, &Carry::default())?;
            }
            if is_new {
                let run = self.repeat((route, group), &stages, resumed.unwrap_or_default())?;
                let home = self.runner.traces[route.trace].events().find(|event| !is_dispatch(event));
                if let Some(home) = home.filter(|_| starts_here && !run.states.is_empty()) {
                    by_convention.entry(home.rule.convention).or_default().push(run);
                }
            }
        }
        by_convention.values().try_for_each(|runs| self.mix(runs))
    }

    fn group_of(&mut self, route: &Route) -> usize {
        let groups = &mut self.found.groups;
        groups.get_index_of(&route.inputs).unwrap_or_else(|| groups.insert_full(route.inputs.clone()).0)
    }

    /// Hashes of a route up to each register list, and of all of it. They are equal for routes
    /// that differ only in how they were dispatched, and whose inputs are as relevant.
    fn stages(&self, route: &Route, group: usize, is_in_focus: bool) -> (Vec<u64>, u64) {
        let (world, list) = (&self.worlds[route.world], &self.runner.inputs.list);
        let mut hasher = FxHasher::default();
        (group, is_in_focus, world.is_general()).hash(&mut hasher);
        for &input in &route.inputs {
            (world.evaluate(&list[input].condition, Flags::empty()) == Some(false)).hash(&mut hasher);
        }
        let mut stages = Vec::new();
        let parts = &self.runner.traces[route.trace].parts;
        // Later parts take registers before the first has used up a list.
        parts[1..]
            .iter()
            .flat_map(|part| &part.events)
            .filter(|event| !is_dispatch(event))
            .for_each(|event| event.hash(&mut hasher));
        for event in parts[0].events.iter().filter(|event| !is_dispatch(event)) {
            event.hash(&mut hasher);
            stages.extend((event.effect == Effect::Exhausted).then(|| hasher.finish()));
        }
        parts[0]
            .events
            .iter()
            .filter(|event| is_dispatch(event) && event.effect != Effect::Delegated)
            .for_each(|event| event.hash(&mut hasher));
        (stages, hasher.finish())
    }

    /// Equal for routes on which the same delegations lead to a register or a slot.
    fn dispatch(&self, route: &Route, group: usize) -> u64 {
        let (program, events) = (self.runner.program, &self.runner.traces[route.trace].parts[0].events);
        let before_first = events
            .iter()
            .take_while(|event| is_dispatch(event))
            .filter(|event| !matches!(event.effect, Effect::Converted(_)));
        let before_first = before_first.collect_vec();
        let tests_types = before_first.iter().any(|event| program.compiled(event.rule).types.is_some());
        FxBuildHasher.hash_one((before_first, tests_types.then_some(group), events.iter().all(is_dispatch)))
    }

    /// Passes the input again and again, from a node on, until it takes no more registers.
    fn repeat<'x>(
        &mut self,
        (route, group): (&'x Route, usize),
        stages: &[u64],
        (mut node, mut carry): (usize, Carry),
    ) -> Result<Series<'x>, OutOfBudget> {
        let mut members = route.inputs.iter().map(|&input| &self.runner.inputs.list[input]);
        let arriving = members
            .find(|input| self.worlds[route.world].evaluate(&input.condition, Flags::empty()) != Some(false));
        let kind = arriving.map_or(Kind::Hypothetical, |input| input.kind);
        let mut states = Vec::new();
        while let Some(run) = self.step((route, group), route.world, node, &carry)? {
            let exhausted = self.runner.traces[run.trace].parts[0]
                .events
                .iter()
                .filter(|event| event.effect == Effect::Exhausted);
            for (&stage, _) in stages.iter().zip(exhausted) {
                self.milestones.entry(stage).or_insert_with(|| (node, carry.clone()));
            }
            let Some(next) = run.next.filter(|next| next.used != carry.used) else { break };
            let length = self.found.nodes[node].length + 1;
            self.found.nodes.push(Node {
                used: next.used.clone(),
                origin: Some((node, group)),
                length,
                kind,
            });
            (node, carry) = (self.found.nodes.len() - 1, next);
            states.push((node, carry.clone()));
        }
        Ok(Series { route, states })
    }

    /// Tries each input after the runs of plain values that get in its way at another pace.
    fn mix(&mut self, runs: &[Series<'_>]) -> Result<(), OutOfBudget> {
        let list = &self.runner.inputs.list;
        let is_real = |run: &&Series<'_>| self.found.nodes[run.states[0].0].kind != Kind::Hypothetical;
        let real = runs.iter().filter(is_real).collect_vec();
        let plain = real.iter().filter(|run| list[run.route.inputs[0]].is_plain()).collect_vec();
        for later in &real {
            let (group, parts) = (self.group_of(later.route), list[later.route.inputs[0]].parts.len());
            let mut paces = vec![&later.states[0].1.used];
            for earlier in &plain {
                let pace = &earlier.states[0].1.used;
                if !pace.intersects(paces[0]) || paces.contains(&pace) {
                    continue;
                }
                let Some(world) = self.worlds[later.route.world].meet(&self.worlds[earlier.route.world])
                else {
                    continue;
                };
                let world = self.worlds.insert_full(world).0;
                paces.push(pace);
                let last_few = earlier.states.len().saturating_sub(parts + 1).max(1);
                for (node, carry) in earlier.states[..1].iter().chain(&earlier.states[last_few..]) {
                    self.step((later.route, group), world, *node, carry)?;
                }
            }
        }
        Ok(())
    }

    /// Notes what a route's input does in a state, and gives the plainest way that it goes.
    fn step(
        &mut self,
        (route, group): (&Route, usize),
        world: usize,
        node: usize,
        from: &Carry,
    ) -> Result<Option<Run>, OutOfBudget> {
        let input = &self.runner.inputs.list[route.inputs[0]];
        let is_unnamed = input.flags().contains(Flags::UNNAMED);
        let mut runs = Vec::new();
        self.worlds[world].fork(
            |call| (!is_unnamed || call.is_variadic()).then(|| self.runner.run(from, input, call)),
            |fork, run| {
                runs.extend(run.map(|run| {
                    (run, (fork.decisions() > 0).then(|| fork.world()), fork.affirms_part_query())
                }))
            },
        )?;
        let mut first = None;
        for (run, narrower, is_guess) in runs {
            let world = narrower.map_or(world, |narrower| self.worlds.insert_full(narrower).0);
            self.found.behaviours.entry((group, run.trace)).or_default().push(Step { node, world, is_guess });
            first.get_or_insert(run);
        }
        if self.runner.work > self.budget { Err(OutOfBudget) } else { Ok(first) }
    }
}

/// Whether an event only says where the part went on to, or as what.
fn is_dispatch(event: &Event) -> bool {
    matches!(event.effect, Effect::Delegated | Effect::Returned | Effect::Converted(_))
}
