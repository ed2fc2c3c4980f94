//! The strategy that stands in for the exhaustive one where that would be slow.
//!
//! Repeating one input uses up each register list on its route in turn, so it shows nearly all that
//! the input can do. A few other arguments are then tried after such runs, for holes and straddles.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet, FxHasher};
use smallvec::SmallVec;

use super::fork::OutOfBudget;
use super::runner::{Carry, Run, Runner};
use super::search::{Search, Strategy};
use super::{Found, Interner, Kind, Prefix, SearchedRoute, Step, World};
use crate::assignment::{Effect, Event};
use crate::call::Call;
use crate::target::ConventionId;
use crate::types::Flags;

/// Nothing covers a state of a sweep, so it needs no key.
type States = Search<(Carry, Kind), Infallible>;

/// The nodes that repeating one route's input goes through, the start excluded.
struct Series<'a> {
    route: &'a SearchedRoute,
    nodes: Range<usize>,
}

struct Sweep<'a, 'r> {
    runner: &'a mut Runner<'r>,
    worlds: &'a mut Interner<World>,
    found: Found,
    budget: usize,
    /// The node at which a run first found the lists up to a stage used up. Others start there.
    milestones: FxHashMap<u64, usize>,
}

/// Passes one input again and again, until it takes no more registers.
struct Repetition<'s, 'a, 'r> {
    sweep: &'s mut Sweep<'a, 'r>,
    route: &'s SearchedRoute,
    group: usize,
    kind: Kind,
    stages: &'s [u64],
    /// How many of the stages have a milestone.
    passed: usize,
}

/// What was found before the budget ran out is still true.
pub fn sweep(
    runner: &mut Runner<'_>,
    worlds: &mut Interner<World>,
    routes: &[SearchedRoute],
    budget: usize,
) -> (Found, Result<(), OutOfBudget>) {
    let mut sweep =
        Sweep { runner, worlds, found: Found::default(), budget, milestones: FxHashMap::default() };
    let mut search = States::default();
    search.add((Carry::default(), Kind::Legal), None, None);
    let result = sweep.run(&mut search, routes);
    let nodes =
        search.nodes.into_iter().map(|node| node.map(|(carry, kind)| Prefix { used: carry.used, kind }));
    (Found { nodes: nodes.collect(), ..sweep.found }, result)
}

impl Strategy for Repetition<'_, '_, '_> {
    type State = (Carry, Kind);
    type Key = Infallible;

    fn expand(&mut self, search: &mut States, node: usize) -> Result<(), OutOfBudget> {
        let carry = &search.nodes[node].state.0;
        let Some(run) = self.sweep.step((self.route, self.group), self.route.world, node, carry)? else {
            return Ok(());
        };
        for &stage in self.stages.iter().take(run.exhausted).skip(self.passed) {
            self.sweep.milestones.entry(stage).or_insert(node);
        }
        self.passed = self.passed.max(run.exhausted);
        if let Some(next) = run.next.filter(|next| next.used != carry.used) {
            search.add((next, self.kind), None, Some((node, self.group)));
        }
        Ok(())
    }
}

impl Sweep<'_, '_> {
    fn run(&mut self, search: &mut States, routes: &[SearchedRoute]) -> Result<(), OutOfBudget> {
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
            let resumed = stages.iter().rev().find_map(|stage| self.milestones.get(stage)).copied();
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
                let (first, kind) = (search.nodes.len(), self.kind_of(route));
                let mut repetition =
                    Repetition { sweep: self, route, group, kind, stages: &stages, passed: 0 };
                search.run([resumed.unwrap_or(0)], &mut repetition)?;
                let run = Series { route, nodes: first..search.nodes.len() };
                let home = self.runner.traces[route.trace].events().find(|event| !is_dispatch(event));
                if let Some(home) = home.filter(|_| starts_here && !run.nodes.is_empty()) {
                    by_convention.entry(home.rule.convention).or_default().push(run);
                }
            }
        }
        by_convention.values().try_for_each(|runs| self.mix(search, runs))
    }

    fn group_of(&mut self, route: &SearchedRoute) -> usize {
        let groups = &mut self.found.groups;
        groups.get_index_of(&route.inputs).unwrap_or_else(|| groups.insert_full(route.inputs.clone()).0)
    }

    /// Hashes of a route up to each register list, and of all of it. They are equal for routes
    /// that differ only in how they were dispatched, and whose inputs are as relevant.
    fn stages(&self, route: &SearchedRoute, group: usize, is_in_focus: bool) -> (Vec<u64>, u64) {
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
    fn dispatch(&self, route: &SearchedRoute, group: usize) -> u64 {
        let (program, events) = (self.runner.program, &self.runner.traces[route.trace].parts[0].events);
        let before_first = events
            .iter()
            .take_while(|event| is_dispatch(event))
            .filter(|event| !matches!(event.effect, Effect::Converted(_)));
        let before_first = before_first.collect_vec();
        let tests_types = before_first.iter().any(|event| program.compiled(event.rule).types.is_some());
        FxBuildHasher.hash_one((before_first, tests_types.then_some(group), events.iter().all(is_dispatch)))
    }

    /// That of the plainest input that can arrive on the route.
    fn kind_of(&self, route: &SearchedRoute) -> Kind {
        let mut members = route.inputs.iter().map(|&input| &self.runner.inputs.list[input]);
        let arriving = members
            .find(|input| self.worlds[route.world].evaluate(&input.condition, Flags::empty()) != Some(false));
        arriving.map_or(Kind::Hypothetical, |input| input.kind)
    }

    /// Tries each input after the runs of plain values that get in its way at another pace.
    fn mix(&mut self, search: &States, runs: &[Series<'_>]) -> Result<(), OutOfBudget> {
        let list = &self.runner.inputs.list;
        let first = |run: &Series<'_>| &search.nodes[run.nodes.start].state;
        let is_real = |run: &&Series<'_>| first(run).1 != Kind::Hypothetical;
        let real = runs.iter().filter(is_real).collect_vec();
        let plain = real.iter().filter(|run| list[run.route.inputs[0]].is_plain()).collect_vec();
        for later in &real {
            let (group, parts) = (self.group_of(later.route), list[later.route.inputs[0]].parts.len());
            let mut paces = vec![&first(later).0.used];
            for earlier in &plain {
                let pace = &first(earlier).0.used;
                if !pace.intersects(paces[0]) || paces.contains(&pace) {
                    continue;
                }
                let Some(world) = self.worlds[later.route.world].meet(&self.worlds[earlier.route.world])
                else {
                    continue;
                };
                let world = self.worlds.insert_full(world).0;
                paces.push(pace);
                let last_few =
                    earlier.nodes.clone().skip(earlier.nodes.len().saturating_sub(parts + 1).max(1));
                for node in [earlier.nodes.start].into_iter().chain(last_few) {
                    self.step((later.route, group), world, node, &search.nodes[node].state.0)?;
                }
            }
        }
        Ok(())
    }

    /// Notes what a route's input does in a state, and gives the plainest way that it goes.
    fn step(
        &mut self,
        (route, group): (&SearchedRoute, usize),
        world: usize,
        node: usize,
        from: &Carry,
    ) -> Result<Option<Run>, OutOfBudget> {
        let input = &self.runner.inputs.list[route.inputs[0]];
        let is_unnamed = input.flags().contains(Flags::UNNAMED);
        let (mut first, mut runs) = (None, SmallVec::<[_; 2]>::new());
        self.worlds[world].fork(
            |call| (!is_unnamed || call.is_variadic()).then(|| self.runner.run(from, input, call)),
            |fork, run| {
                let Some(run) = run else { return };
                runs.push((
                    run.trace,
                    (fork.decisions() > 0).then(|| fork.world()),
                    fork.affirms_part_query(),
                ));
                first.get_or_insert(run);
            },
        )?;
        for (trace, narrower, is_guess) in runs {
            let world = narrower.map_or(world, |narrower| self.worlds.insert_full(narrower).0);
            self.found.behaviours.entry((group, trace)).or_default().push(Step { node, world, is_guess });
        }
        if self.runner.work > self.budget { Err(OutOfBudget) } else { Ok(first) }
    }
}

/// Whether an event only says where the part went on to, or as what.
fn is_dispatch(event: &Event) -> bool {
    matches!(event.effect, Effect::Delegated | Effect::Returned | Effect::Converted(_))
}
