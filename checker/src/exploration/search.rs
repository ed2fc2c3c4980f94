//! The breadth-first search of every state. One is dropped if one as good has been reached sooner.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::fork::OutOfBudget;
use super::outcomes::{Branch, Outcomes};
use super::plan::{Move, Plan, Planner};
use super::runner::{Carry, Runner};
use super::{Found, Interner, Kind, Node, Route, Step, World, may_follow};
use crate::state::Location;
use crate::target::UnitSet;
use crate::types::Flags;

/// So many lookups or comparisons count for as much work as one walk.
const LOOKUPS_PER_WALK: usize = 8;

/// Visits every state of the calls that the world `start` stands for, in at most `work` more walks.
pub fn search(
    runner: &mut Runner<'_>,
    worlds: &mut Interner<World>,
    routes: &[Route],
    start: usize,
    work: usize,
) -> Result<Found, OutOfBudget> {
    let budget = runner.work + work;
    let routes = routes.iter().filter(|route| worlds[route.world].is_compatible(&worlds[start]));
    let routes: Result<Vec<_>, _> =
        routes.map(|route| route.tried_when_free(runner, worlds, budget)).collect();
    let planner = Planner::new(runner.inputs, routes?);
    let mut search = Search { runner, planner, worlds, start, budget, pass: Pass::default() };
    search.run()?;
    let Search { planner, pass, .. } = search;
    let nodes = pass.states.into_iter().map(|State { carry, origin, length, kind, .. }| Node {
        used: carry.used,
        origin,
        length,
        kind,
    });
    Ok(Found { groups: planner.groups, nodes: nodes.collect(), behaviours: pass.behaviours })
}

#[derive(Clone)]
struct State {
    carry: Carry,
    world: usize,
    origin: Option<(usize, usize)>,
    length: usize,
    kind: Kind,
    /// Attributes that cannot come again, and `UNNAMED` once nothing else can.
    spent: Flags,
}

struct Search<'a, 'r> {
    runner: &'a mut Runner<'r>,
    planner: Planner<'r>,
    worlds: &'a mut Interner<World>,
    start: usize,
    budget: usize,
    pass: Pass,
}

/// All that is thrown away when the search starts again.
#[derive(Default)]
struct Pass {
    outcomes: Outcomes,
    plans: FxHashMap<usize, Rc<Plan>>,
    meets: FxHashMap<(usize, usize), Option<usize>>,
    kinds: FxHashMap<(usize, usize), Kind>,
    states: Vec<State>,
    by_registers: FxHashMap<UnitSet, SmallVec<[usize; 4]>>,
    behaviours: IndexMap<(usize, usize), Vec<Step>, FxBuildHasher>,
    /// The plainest arguments after which each branch has been taken in each world.
    taken: FxHashMap<(usize, usize), Kind>,
    lookups: usize,
}

impl Search<'_, '_> {
    fn run(&mut self) -> Result<(), OutOfBudget> {
        loop {
            self.restart();
            let mut next = 0;
            while next < self.pass.states.len() {
                self.expand(next)?;
                next += 1;
            }
            if !self.pass.outcomes.has_strayed {
                return Ok(());
            }
        }
    }

    fn restart(&mut self) {
        self.planner.moves.clear();
        self.pass = Pass { lookups: self.pass.lookups, ..Pass::default() };
        let all_routes: Vec<usize> = (0..self.planner.routes.len()).collect();
        self.pass
            .plans
            .insert(self.start, self.planner.plan(self.worlds, &self.worlds[self.start], &all_routes).into());
        self.pass.by_registers.entry(UnitSet::default()).or_default().push(0);
        self.pass.states.push(State {
            carry: Carry::default(),
            world: self.start,
            origin: None,
            length: 0,
            kind: Kind::Legal,
            spent: Flags::empty(),
        });
    }

    fn expand(&mut self, node: usize) -> Result<(), OutOfBudget> {
        let state = self.pass.states[node].clone();
        let plan = self.pass.plans[&state.world].clone();
        let bank = plan.bank_of(&state.carry.used);
        for &index in &plan.moves {
            let next = &self.planner.moves[index];
            let is_affected = node == 0 || next.reads_history || next.footprint.intersects(&bank);
            if !is_affected || !may_follow(next.spends, state.spent) {
                continue;
            }
            let (group, used) = (next.group, state.carry.used.common(&next.footprint));
            let means = (&mut *self.runner, &mut self.planner, &mut *self.worlds);
            for branch in &*self.pass.outcomes.of((index, &used), &state.carry, means)? {
                let Some(world) = self.meet(state.world, branch.world) else { continue };
                self.note_step(group, branch, Step { node, world, is_guess: branch.is_guess }, state.kind);
                let starts_history = node == 0 && plan.reads_history;
                if let Some(change) =
                    branch.next.as_ref().filter(|change| change.used != used || starts_history)
                {
                    let new = State {
                        carry: after(&state.carry, &used, change),
                        origin: Some((node, group)),
                        length: state.length + 1,
                        kind: state.kind.max(self.kind_of(group, world)),
                        spent: state.spent | self.planner.moves[index].spends,
                        world,
                    };
                    self.enqueue(new, &state, &plan, starts_history);
                }
            }
            if self.runner.work + self.pass.lookups / LOOKUPS_PER_WALK > self.budget {
                return Err(OutOfBudget);
            }
        }
        Ok(())
    }

    fn meet(&mut self, a: usize, b: usize) -> Option<usize> {
        self.pass.lookups += 1;
        *self
            .pass
            .meets
            .entry((a, b))
            .or_insert_with(|| Some(self.worlds.insert_full(self.worlds[a].meet(&self.worlds[b])?).0))
    }

    /// A longer way to the same branch shows nothing new, unless its arguments are plainer.
    fn note_step(&mut self, group: usize, branch: &Branch, step: Step, kind: Kind) {
        let key = (branch.id, step.world);
        if self.pass.taken.get(&key).is_none_or(|&plainest| kind < plainest) {
            self.pass.taken.insert(key, kind);
            self.pass.behaviours.entry((group, branch.trace)).or_default().push(step);
        }
    }

    fn enqueue(&mut self, new: State, from: &State, plan: &Plan, starts_history: bool) {
        if self.is_covered(&new, starts_history) {
            return;
        }
        let new_plan = self.pass.plans.entry(new.world).or_insert_with(|| {
            self.pass.lookups += plan.routes.len() + self.runner.inputs.list.len();
            self.planner.plan(self.worlds, &self.worlds[new.world], &plan.routes).into()
        });
        // A register that only `nest`, say, can take is in nobody's way once `nest` is spent.
        let mut changed = new.carry.used.clone();
        changed.remove(&from.carry.used);
        let matters =
            |later: &Move| later.reads_history || changed.is_empty() || later.footprint.intersects(&changed);
        let mut moves = new_plan.moves.iter().map(|&index| &self.planner.moves[index]);
        if moves.any(|later| may_follow(later.spends, new.spent) && matters(later)) {
            self.pass.by_registers.entry(new.carry.used.clone()).or_default().push(self.pass.states.len());
            self.pass.states.push(new);
        }
    }

    /// Whether a state found earlier allows all that this one does.
    fn is_covered(&mut self, new: &State, differs_from_start: bool) -> bool {
        let Some(earlier) = self.pass.by_registers.get(&new.carry.used) else { return false };
        self.pass.lookups += earlier.len() / 4;
        let candidates = earlier
            .iter()
            .filter(|&&index| index > 0 || !differs_from_start)
            .map(|&index| &self.pass.states[index]);
        let mut candidates = candidates.filter(|old| old.kind <= new.kind && new.spent.contains(old.spent));
        candidates.clone().any(|old| old.world == new.world)
            || candidates.any(|old| self.worlds[new.world].implies(&self.worlds[old.world]))
    }

    /// The plainest kind among the members of a group that can arrive in a world.
    fn kind_of(&mut self, group: usize, world: usize) -> Kind {
        *self.pass.kinds.entry((group, world)).or_insert_with(|| {
            let mut members = self.planner.groups[group].iter().map(|&input| &self.runner.inputs.list[input]);
            let arriving = members
                .find(|input| self.worlds[world].evaluate(&input.condition, Flags::empty()) != Some(false));
            arriving.map_or(Kind::Hypothetical, |input| input.kind)
        })
    }
}

/// The state that a branch leaves, where `used` is what it found in its footprint.
fn after(before: &Carry, used: &UnitSet, change: &Carry) -> Carry {
    let part_count = before.part_count + change.part_count;
    let last = change.last.map(|last| Location { part: part_count - 1, ..last });
    let mut carry = Carry {
        used: before.used.clone(),
        stack_size: before.stack_size.saturating_add(change.stack_size),
        part_count,
        last,
    };
    carry.used.remove(used);
    carry.used.add(&change.used);
    carry
}
