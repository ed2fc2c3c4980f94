//! The strategy that visits every state. One is dropped if one as good has been reached sooner.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::fork::OutOfBudget;
use super::outcomes::{Branch, Outcomes};
use super::plan::{Move, Plan, Planner};
use super::runner::{Carry, Runner};
use super::search::{Search, Strategy};
use super::{Found, Interner, Kind, Prefix, SearchedRoute, Step, Steps, World, may_follow};
use crate::state::Location;
use crate::target::UnitSet;
use crate::types::Flags;

/// So many lookups or comparisons count for as much work as one walk.
const LOOKUPS_PER_WALK: usize = 8;

/// Visits every state of the calls that the world `start` stands for, in at most `work` more walks.
pub fn visit_all(
    runner: &mut Runner<'_>,
    worlds: &mut Interner<World>,
    routes: &[SearchedRoute],
    start: usize,
    work: usize,
) -> Result<Found, OutOfBudget> {
    let budget = runner.work + work;
    let routes = routes.iter().filter(|route| worlds[route.world].is_compatible(&worlds[start]));
    let routes: Result<Vec<_>, _> =
        routes.map(|route| route.tried_when_free(runner, worlds, budget)).collect();
    let planner = Planner::new(runner.inputs, routes?);
    let mut strategy = Exhaustive { runner, planner, worlds, budget, pass: Pass::default() };
    let nodes = loop {
        let mut search = strategy.begin(start);
        search.run([0], &mut strategy)?;
        if !strategy.pass.outcomes.has_strayed {
            break search.nodes;
        }
    };
    let nodes = nodes.into_iter().map(|node| node.map(|it| Prefix { used: it.carry.used, kind: it.kind }));
    Ok(Found {
        groups: strategy.planner.groups,
        nodes: nodes.collect(),
        behaviours: strategy.pass.behaviours,
    })
}

#[derive(Clone)]
struct State {
    carry: Carry,
    world: usize,
    kind: Kind,
    /// Attributes that cannot come again, and `UNNAMED` once nothing else can.
    spent: Flags,
}

type States = Search<State, UnitSet>;

struct Exhaustive<'a, 'r> {
    runner: &'a mut Runner<'r>,
    planner: Planner<'r>,
    worlds: &'a mut Interner<World>,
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
    behaviours: IndexMap<(usize, usize), Steps, FxBuildHasher>,
    /// The plainest arguments after which each branch has been taken in each world.
    taken: FxHashMap<(usize, usize), Kind>,
    lookups: usize,
}

impl Strategy for Exhaustive<'_, '_> {
    type State = State;
    type Key = UnitSet;

    fn expand(&mut self, search: &mut States, node: usize) -> Result<(), OutOfBudget> {
        let state = search.nodes[node].state.clone();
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
                        kind: state.kind.max(self.kind_of(group, world)),
                        spent: state.spent | self.planner.moves[index].spends,
                        world,
                    };
                    if !self.is_covered(search, &new, starts_history) && self.has_sequel(&new, &state, &plan)
                    {
                        let key = new.carry.used.clone();
                        search.add(new, Some(key), Some((node, group)));
                    }
                }
            }
            if self.runner.work + self.pass.lookups / LOOKUPS_PER_WALK > self.budget {
                return Err(OutOfBudget);
            }
        }
        Ok(())
    }
}

impl Exhaustive<'_, '_> {
    fn begin(&mut self, world: usize) -> States {
        self.planner.moves.clear();
        self.pass = Pass { lookups: self.pass.lookups, ..Pass::default() };
        let all_routes: Vec<usize> = (0..self.planner.routes.len()).collect();
        self.pass
            .plans
            .insert(world, self.planner.plan(self.worlds, &self.worlds[world], &all_routes).into());
        let start = State { carry: Carry::default(), world, kind: Kind::Legal, spent: Flags::empty() };
        let mut search = Search::default();
        search.add(start, Some(UnitSet::default()), None);
        search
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

    /// Whether some later argument could fare otherwise after `new` than after `from`.
    fn has_sequel(&mut self, new: &State, from: &State, plan: &Plan) -> bool {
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
        moves.any(|later| may_follow(later.spends, new.spent) && matters(later))
    }

    /// Whether a state found earlier allows all that this one does.
    fn is_covered(&mut self, search: &States, new: &State, differs_from_start: bool) -> bool {
        let earlier = search.rivals(&new.carry.used);
        self.pass.lookups += earlier.len() / 4;
        let candidates =
            earlier.filter(|node| node.length > 0 || !differs_from_start).map(|node| &node.state);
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
