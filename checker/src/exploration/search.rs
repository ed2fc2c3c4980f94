//! The breadth-first search itself.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::plan::{Interner, Move, Plan, Planner};
use super::runner::{Carry, Run, Runner};
use super::world::TooManyForks;
use super::{Behaviour, Graph, Inputs, Kind, Node, Step, Trace, World, may_follow};
use crate::assignment::Program;
use crate::call::Call;
use crate::target::{ConventionId, UnitSet};
use crate::types::Flags;

/// Comparing a new state with this many old ones counts for as much work as one walk.
const COMPARISONS_PER_COST: usize = 16;

pub fn search(program: &Program, root: ConventionId, inputs: Inputs, budget: usize) -> (Graph, Vec<Trace>) {
    let mut search = Search::new(Runner::new(program, root, &inputs), budget);
    let is_complete = search.run(program.all_units()).is_ok();
    let Search { runner, planner, worlds, states, behaviours, .. } = search;
    let traces = runner.traces.into_iter().collect();
    let behaviours = behaviours.into_iter().map(|((group, trace), steps)| Behaviour { group, trace, steps });
    let nodes = states.into_iter().map(|State { carry, origin, length, kind, .. }| Node {
        used: carry.used,
        origin,
        length,
        kind,
    });
    let graph = Graph {
        worlds: worlds.into_iter().collect(),
        groups: planner.groups.into_iter().collect(),
        routes: planner.routes,
        nodes: nodes.collect(),
        behaviours: behaviours.collect(),
        inputs,
        is_complete,
    };
    (graph, traces)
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

/// One way that a move can go.
struct Branch {
    run: Run,
    world: usize,
    asked_about_part: bool,
}

struct Search<'a> {
    runner: Runner<'a>,
    planner: Planner,
    worlds: Interner<World>,
    plans: FxHashMap<usize, Rc<Plan>>,
    states: Vec<State>,
    by_registers: FxHashMap<UnitSet, Vec<usize>>,
    behaviours: IndexMap<(usize, usize), Vec<Step>, FxBuildHasher>,
    has_strayed: bool,
    budget: usize,
}

impl<'a> Search<'a> {
    fn new(runner: Runner<'a>, budget: usize) -> Self {
        Self {
            runner,
            planner: Planner::default(),
            worlds: Interner::from_iter([World::default()]),
            plans: FxHashMap::default(),
            states: Vec::new(),
            by_registers: FxHashMap::default(),
            behaviours: IndexMap::default(),
            has_strayed: false,
            budget,
        }
    }

    fn run(&mut self, all_units: &UnitSet) -> Result<(), TooManyForks> {
        self.planner.find_routes(&mut self.runner, &mut self.worlds, all_units, self.budget)?;
        loop {
            self.restart();
            let mut next = 0;
            while next < self.states.len() {
                self.expand(next)?;
                next += 1;
            }
            // A handler touched registers outside its bank, so the banks were too small.
            if !std::mem::take(&mut self.has_strayed) {
                return Ok(());
            }
        }
    }

    fn restart(&mut self) {
        let start = State {
            carry: Carry::default(),
            world: 0,
            origin: None,
            length: 0,
            kind: Kind::Legal,
            spent: Flags::empty(),
        };
        self.states = vec![start];
        self.by_registers = FxHashMap::from_iter([(UnitSet::default(), vec![0])]);
        self.behaviours.clear();
        let all_routes: Vec<usize> = (0..self.planner.routes.len()).collect();
        let plan = self.planner.plan(&self.runner, &self.worlds, &World::default(), &all_routes);
        self.plans = FxHashMap::from_iter([(0, Rc::new(plan))]);
    }

    fn expand(&mut self, node: usize) -> Result<(), TooManyForks> {
        let state = self.states[node].clone();
        let (plan, world) = (self.plans[&state.world].clone(), self.worlds[state.world].clone());
        let bank = plan.bank_of(&state.carry.used);
        let is_affected = |next: &Move| node == 0 || next.reads_history || next.footprint.intersects(&bank);
        let mut branches = Vec::new();
        for next in plan.moves.iter().filter(|next| may_follow(next.spends, state.spent) && is_affected(next))
        {
            self.branch(&state, &world, next, &mut branches)?;
            for branch in &branches {
                let step = Step { node, world: branch.world, is_guess: self.is_guess(branch, &branches) };
                self.behaviours.entry((next.group, branch.run.trace)).or_default().push(step);
            }
            for branch in branches.drain(..) {
                self.note_stray_units(next, &branch.run);
                self.enqueue(node, &state, &plan, next, branch);
            }
            if self.runner.work > self.budget {
                return Err(TooManyForks);
            }
        }
        Ok(())
    }

    fn branch(
        &mut self,
        state: &State,
        world: &World,
        next: &Move,
        branches: &mut Vec<Branch>,
    ) -> Result<(), TooManyForks> {
        let input = &self.runner.inputs.list[self.planner.groups[next.group][0]];
        let is_unnamed = next.spends.contains(Flags::UNNAMED);
        let run = |call: &mut super::world::Fork<'_>| {
            (!is_unnamed || call.is_variadic()).then(|| self.runner.run(&state.carry, input, call))
        };
        world.fork(run, |fork, run| {
            branches.extend(run.map(|run| Branch {
                run,
                world: if fork.has_decided() { self.worlds.insert_full(fork.world()).0 } else { state.world },
                asked_about_part: fork.part_queries() > 0,
            }));
        })?;
        Ok(())
    }

    fn is_guess(&self, branch: &Branch, all: &[Branch]) -> bool {
        let result = |branch: &Branch| {
            self.runner.traces[branch.run.trace].parts.iter().map(|part| (&part.ending, part.is_on_stack))
        };
        let mut asking = all.iter().filter(|other| other.asked_about_part);
        branch.asked_about_part && (all.len() == 1 || asking.any(|other| !result(other).eq(result(branch))))
    }

    fn note_stray_units(&mut self, next: &Move, run: &Run) {
        if !run.reads.units.is_subset(&next.footprint) {
            let input = self.planner.groups[next.group][0];
            self.has_strayed |= !run.reads.units.is_subset(&self.planner.stray_units[input]);
            self.planner.stray_units[input].add(&run.reads.units);
        }
    }

    fn enqueue(&mut self, node: usize, state: &State, plan: &Plan, next: &Move, branch: Branch) {
        let Some(carry) = branch.run.next else { return };
        let starts_history = node == 0 && plan.reads_history();
        if carry.used == state.carry.used && !starts_history {
            return;
        }
        let kind = state.kind.max(self.kind_of(next.group, branch.world));
        let spent = state.spent | next.spends;
        let new = State {
            carry,
            world: branch.world,
            origin: Some((node, next.group)),
            length: state.length + 1,
            kind,
            spent,
        };
        if self.is_covered(&new, starts_history) {
            return;
        }
        let new_plan = self.plans.entry(new.world).or_insert_with(|| {
            self.runner.work += plan.routes.len() / COMPARISONS_PER_COST;
            Rc::new(self.planner.plan(&self.runner, &self.worlds, &self.worlds[new.world], &plan.routes))
        });
        // A register that only `nest`, say, can take is in nobody's way once `nest` is spent.
        let mut changed = new.carry.used.clone();
        changed.remove(&state.carry.used);
        let matters =
            |later: &Move| later.reads_history || changed.is_empty() || later.footprint.intersects(&changed);
        if new_plan.moves.iter().any(|later| may_follow(later.spends, spent) && matters(later)) {
            self.by_registers.entry(new.carry.used.clone()).or_default().push(self.states.len());
            self.states.push(new);
        }
    }

    /// Whether a state found earlier allows all that this one does.
    fn is_covered(&mut self, new: &State, differs_from_start: bool) -> bool {
        let Some(earlier) = self.by_registers.get(&new.carry.used) else { return false };
        self.runner.work += earlier.len() / COMPARISONS_PER_COST;
        let candidates = earlier
            .iter()
            .filter(|&&index| index > 0 || !differs_from_start)
            .map(|&index| &self.states[index]);
        let mut candidates = candidates.filter(|old| old.kind <= new.kind && new.spent.contains(old.spent));
        candidates.clone().any(|old| old.world == new.world)
            || candidates.any(|old| self.worlds[new.world].implies(&self.worlds[old.world]))
    }

    /// The plainest kind among the members of a group that can arrive in a world.
    fn kind_of(&self, group: usize, world: usize) -> Kind {
        let mut members = self.planner.groups[group].iter().map(|&input| &self.runner.inputs.list[input]);
        let arriving = members
            .find(|input| self.worlds[world].evaluate(&input.condition, Flags::empty()) != Some(false));
        arriving.map_or(Kind::Hypothetical, |input| input.kind)
    }
}
