//! What stands in for the full search where that would be slow.
//!
//! Repeating one input uses up each register list on its route in turn, so it shows nearly all that
//! the input can do. A few other arguments are then tried after such runs, for holes and straddles.

use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::runner::{Carry, Runner};
use super::world::TooManyForks;
use super::{Found, Interner, Kind, Node, Route, Step, World};
use crate::assignment::{Effect, Event};
use crate::call::{Call, Condition};
use crate::target::ConventionId;
use crate::types::Flags;

/// The states that repeating one route's input goes through, the start excluded.
struct Run<'a> {
    route: &'a Route,
    states: Vec<(usize, Carry)>,
}

pub struct Sweep<'a, 'r> {
    pub runner: &'a mut Runner<'r>,
    pub worlds: &'a mut Interner<World>,
    pub found: Found,
    pub budget: usize,
}

impl Sweep<'_, '_> {
    pub fn run(&mut self, routes: &[Route]) -> Result<(), TooManyForks> {
        self.found.nodes.push(Node { used: Default::default(), origin: None, length: 0, kind: Kind::Legal });
        let (mut seen, mut entered) = (FxHashSet::default(), FxHashSet::default());
        let in_focus = self.worlds.iter().map(|world| self.runner.inputs.is_in_focus(world)).collect_vec();
        let mut by_convention: FxHashMap<ConventionId, Vec<Run<'_>>> = FxHashMap::default();
        for route in routes {
            let input = &self.runner.inputs.list[route.inputs[0]];
            if input.kind == Kind::Hypothetical && route.runs_code {
                continue;
            }
            let group = self.found.groups.insert_full(route.inputs.clone()).0;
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
            let is_new = seen.insert(self.essence(route, group, in_focus[route.world]));
            // Lints learn how each calling convention starts from what a pointer does.
            let is_pointer = route
                .inputs
                .iter()
                .any(|&input| self.runner.inputs.list[input].flags() - Flags::UNNAMED == Flags::POINTER);
            let dispatch = self.dispatch(route, group);
            if !(entered.insert(dispatch) || is_new || is_pointer) {
                continue;
            }
            let Some(first) = self.step((route, group), route.world, 0, &Carry::default())? else { continue };
            if is_new && !first.used.is_empty() && (input.spends() - Flags::UNNAMED).is_empty() {
                let run = self.repeat(route, group, first)?;
                let mut events = self.runner.traces[route.trace].events();
                let home = events.find(|event| {
                    !matches!(event.effect, Effect::Delegated | Effect::Returned | Effect::Converted(_))
                });
                by_convention
                    .entry(home.map_or(ConventionId(0), |event| event.rule.convention))
                    .or_default()
                    .push(run);
            }
        }
        by_convention.into_iter().sorted_by_key(|&(id, _)| id).try_for_each(|(_, runs)| self.mix(&runs))
    }

    /// Equal for routes that differ only in how they were dispatched, and are as relevant.
    fn essence(&self, route: &Route, group: usize, is_in_focus: bool) -> u64 {
        let (world, inputs) = (&self.worlds[route.world], self.runner.inputs);
        let may_hold = |condition: &Condition| world.evaluate(condition, Flags::UNNAMED) != Some(false);
        let events = self.runner.traces[route.trace]
            .events()
            .filter(|event| event.effect != Effect::Delegated)
            .collect_vec();
        let arriving =
            route.inputs.iter().map(|&input| may_hold(&inputs.list[input].condition)).collect_vec();
        FxBuildHasher.hash_one((group, events, arriving, is_in_focus, world.is_general()))
    }

    /// Equal for routes on which the same delegations lead to a register or a slot.
    fn dispatch(&self, route: &Route, group: usize) -> u64 {
        let (program, events) = (self.runner.program, &self.runner.traces[route.trace].parts[0].events);
        let is_dispatch = |event: &&Event| {
            matches!(event.effect, Effect::Delegated | Effect::Returned | Effect::Converted(_))
        };
        let before_first = events
            .iter()
            .take_while(is_dispatch)
            .filter(|event| !matches!(event.effect, Effect::Converted(_)))
            .collect_vec();
        let tests_types = before_first.iter().any(|event| program.compiled(event.rule).types.is_some());
        FxBuildHasher.hash_one((
            before_first,
            tests_types.then_some(group),
            events.iter().all(|event| is_dispatch(&event)),
        ))
    }

    fn repeat<'a>(&mut self, route: &'a Route, group: usize, first: Carry) -> Result<Run<'a>, TooManyForks> {
        let mut members = route.inputs.iter().map(|&input| &self.runner.inputs.list[input]);
        let arriving = members
            .find(|input| self.worlds[route.world].evaluate(&input.condition, Flags::empty()) != Some(false));
        let kind = arriving.map_or(Kind::Hypothetical, |input| input.kind);
        let (mut states, mut next, mut node) = (Vec::<(usize, Carry)>::new(), Some(first), 0);
        while let Some(carry) =
            next.filter(|carry| states.last().is_none_or(|(_, last)| last.used != carry.used))
        {
            let origin = Some((std::mem::replace(&mut node, self.found.nodes.len()), group));
            self.found.nodes.push(Node { used: carry.used.clone(), origin, length: states.len() + 1, kind });
            next = self.step((route, group), route.world, node, &carry)?;
            states.push((node, carry));
        }
        Ok(Run { route, states })
    }

    /// Tries each input after the runs of plain values that get in its way at another pace.
    fn mix(&mut self, runs: &[Run<'_>]) -> Result<(), TooManyForks> {
        let list = &self.runner.inputs.list;
        let is_real = |run: &&Run<'_>| self.found.nodes[run.states[0].0].kind != Kind::Hypothetical;
        let real = runs.iter().filter(is_real).collect_vec();
        let plain = real.iter().filter(|run| list[run.route.inputs[0]].is_plain()).collect_vec();
        for later in &real {
            let (group, parts) = (
                self.found.groups.insert_full(later.route.inputs.clone()).0,
                list[later.route.inputs[0]].parts.len(),
            );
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

    /// Notes what a route's input does in a state, and gives the state that it leaves.
    fn step(
        &mut self,
        (route, group): (&Route, usize),
        world: usize,
        node: usize,
        from: &Carry,
    ) -> Result<Option<Carry>, TooManyForks> {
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
        let mut next = None;
        for (run, narrower, is_guess) in runs {
            let world = narrower.map_or(world, |narrower| self.worlds.insert_full(narrower).0);
            self.found.behaviours.entry((group, run.trace)).or_default().push(Step { node, world, is_guess });
            next = next.or(run.next);
        }
        if self.runner.work > self.budget { Err(TooManyForks) } else { Ok(next) }
    }
}
