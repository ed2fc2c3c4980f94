//! The strategy that visits every state. One is dropped if one as good has been reached sooner.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::fork::OutOfBudget;
use super::outcomes::{Branch, Outcomes};
use super::plan::{Move, Plan, Planner};
use super::runner::{Carry, Runner};
use super::search::{Search, Strategy};
use super::{CallSet, Found, Interner, Kind, Prefix, SearchedPath, Step, Steps, may_follow};
use crate::state::Location;
use crate::target::UnitSet;
use crate::types::Flags;

/// So many lookups or comparisons count for as much work as one walk.
const LOOKUPS_PER_WALK: usize = 8;

/// Visits every state of the calls that the call set `start` stands for, in at most `work` more walks.
pub(crate) fn visit_all(
    runner: &mut Runner<'_>,
    call_sets: &mut Interner<CallSet>,
    rule_paths: &[SearchedPath],
    start: usize,
    work: usize,
) -> Result<Found, OutOfBudget> {
    let budget = runner.work + work;
    let rule_paths =
        rule_paths.iter().filter(|rule_path| call_sets[rule_path.call_set].is_compatible(&call_sets[start]));
    let rule_paths: Result<Vec<_>, _> =
        rule_paths.map(|rule_path| rule_path.tried_when_free(runner, call_sets, budget)).collect();
    let planner = Planner::new(runner.inputs, rule_paths?);
    let mut strategy = Exhaustive { runner, planner, call_sets, budget, pass: Pass::default() };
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
    call_set: usize,
    kind: Kind,
    /// Attributes that cannot come again, and `UNNAMED` once nothing else can.
    spent: Flags,
}

type States = Search<State, UnitSet>;

struct Exhaustive<'a, 'r> {
    runner: &'a mut Runner<'r>,
    planner: Planner<'r>,
    call_sets: &'a mut Interner<CallSet>,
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
    /// The plainest arguments after which each branch has been taken in each call set.
    taken: FxHashMap<(usize, usize), Kind>,
    lookups: usize,
}

impl Strategy for Exhaustive<'_, '_> {
    type State = State;
    type Key = UnitSet;

    fn expand(&mut self, search: &mut States, node: usize) -> Result<(), OutOfBudget> {
        let state = search.nodes[node].state.clone();
        let plan = self.pass.plans[&state.call_set].clone();
        let bank = plan.bank_of(&state.carry.used);
        for &index in &plan.moves {
            let next = &self.planner.moves[index];
            let is_affected = node == 0 || next.reads_history || next.footprint.intersects(&bank);
            if !is_affected || !may_follow(next.spends, state.spent) {
                continue;
            }
            let (group, used) = (next.group, state.carry.used.common(&next.footprint));
            let means = (&mut *self.runner, &mut self.planner, &mut *self.call_sets);
            for branch in &*self.pass.outcomes.of((index, &used), &state.carry, means)? {
                let Some(call_set) = self.meet(state.call_set, branch.call_set) else { continue };
                self.note_step(group, branch, Step { node, call_set, is_guess: branch.is_guess }, state.kind);
                let starts_history = node == 0 && plan.reads_history;
                if let Some(change) =
                    branch.next.as_ref().filter(|change| change.used != used || starts_history)
                {
                    let new = State {
                        carry: after(&state.carry, &used, change),
                        kind: state.kind.max(self.kind_of(group, call_set)),
                        spent: state.spent | self.planner.moves[index].spends,
                        call_set,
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
    fn begin(&mut self, call_set: usize) -> States {
        self.planner.moves.clear();
        self.pass = Pass { lookups: self.pass.lookups, ..Pass::default() };
        let all_rule_paths: Vec<usize> = (0..self.planner.rule_paths.len()).collect();
        self.pass.plans.insert(
            call_set,
            self.planner.plan(self.call_sets, &self.call_sets[call_set], &all_rule_paths).into(),
        );
        let start = State { carry: Carry::default(), call_set, kind: Kind::Legal, spent: Flags::empty() };
        let mut search = Search::default();
        search.add(start, Some(UnitSet::default()), None);
        search
    }

    fn meet(&mut self, a: usize, b: usize) -> Option<usize> {
        self.pass.lookups += 1;
        *self.pass.meets.entry((a, b)).or_insert_with(|| {
            Some(self.call_sets.insert_full(self.call_sets[a].meet(&self.call_sets[b])?).0)
        })
    }

    /// A longer way to the same branch shows nothing new, unless its arguments are plainer.
    fn note_step(&mut self, group: usize, branch: &Branch, step: Step, kind: Kind) {
        let key = (branch.id, step.call_set);
        if self.pass.taken.get(&key).is_none_or(|&plainest| kind < plainest) {
            self.pass.taken.insert(key, kind);
            self.pass.behaviours.entry((group, branch.trace)).or_default().push(step);
        }
    }

    /// Whether some later argument could fare otherwise after `new` than after `from`.
    fn has_sequel(&mut self, new: &State, from: &State, plan: &Plan) -> bool {
        let new_plan = self.pass.plans.entry(new.call_set).or_insert_with(|| {
            self.pass.lookups += plan.rule_paths.len() + self.runner.inputs.list.len();
            self.planner.plan(self.call_sets, &self.call_sets[new.call_set], &plan.rule_paths).into()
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
        candidates.clone().any(|old| old.call_set == new.call_set)
            || candidates.any(|old| self.call_sets[new.call_set].implies(&self.call_sets[old.call_set]))
    }

    /// The plainest kind among the members of a group that can arrive in a call set.
    fn kind_of(&mut self, group: usize, call_set: usize) -> Kind {
        *self.pass.kinds.entry((group, call_set)).or_insert_with(|| {
            let mut members = self.planner.groups[group].iter().map(|&input| &self.runner.inputs.list[input]);
            let arriving = members.find(|input| {
                self.call_sets[call_set].evaluate(&input.condition, Flags::empty()) != Some(false)
            });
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
