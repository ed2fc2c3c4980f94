//! The strategy that stands in for the exhaustive one where that would be slow.
//!
//! Repeating one input uses up each register list on its rule path in turn, so it shows nearly all that
//! the input can do. `mixing` then tries a few other arguments after such runs.

use std::convert::Infallible;
use std::hash::{BuildHasher, Hash, Hasher};

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet, FxHasher};
use smallvec::SmallVec;

use super::fork::OutOfBudget;
use super::mixing::Series;
use super::runner::{Carry, Run, Runner};
use super::search::{Search, Strategy};
use super::{CallSet, Found, Interner, Kind, Prefix, SearchedPath, Step};
use crate::assignment::{Effect, Event};
use crate::call::Call;
use crate::types::Flags;

/// Nothing covers a state of a sweep, so it needs no key.
pub(super) type States = Search<(Carry, Kind), Infallible>;

pub(super) struct Sweep<'a, 'r> {
    runner: &'a mut Runner<'r>,
    pub call_sets: &'a mut Interner<CallSet>,
    found: Found,
    budget: usize,
    /// The node at which a run first found the lists up to a stage used up. Others start there.
    milestones: FxHashMap<u64, usize>,
    series: Vec<Series>,
}

/// Passes one input again and again, until it takes no more registers.
struct Repetition<'s, 'a, 'r> {
    sweep: &'s mut Sweep<'a, 'r>,
    rule_path: &'s SearchedPath,
    group: usize,
    kind: Kind,
    stages: &'s [u64],
    /// How many of the stages have a milestone.
    passed: usize,
}

/// What was found before the budget ran out is still true.
pub(super) fn sweep(
    runner: &mut Runner<'_>,
    call_sets: &mut Interner<CallSet>,
    rule_paths: &[SearchedPath],
    budget: usize,
) -> (Found, Vec<Series>, Result<(), OutOfBudget>) {
    let (mut sweep, mut search) = Sweep::start(runner, call_sets, budget);
    let result = sweep.run(&mut search, rule_paths);
    let series = std::mem::take(&mut sweep.series);
    (sweep.finish(search), series, result)
}

impl Strategy for Repetition<'_, '_, '_> {
    type State = (Carry, Kind);
    type Key = Infallible;

    fn expand(&mut self, search: &mut States, node: usize) -> Result<(), OutOfBudget> {
        let carry = &search.nodes[node].state.0;
        let Some(run) = self.sweep.step(self.group, self.rule_path.call_set, node, carry)? else {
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

impl<'a, 'r> Sweep<'a, 'r> {
    pub(super) fn start(
        runner: &'a mut Runner<'r>,
        call_sets: &'a mut Interner<CallSet>,
        budget: usize,
    ) -> (Self, States) {
        let (mut search, (found, milestones, series)) = (States::default(), Default::default());
        search.add((Carry::default(), Kind::Legal), None, None);
        (Self { runner, call_sets, found, budget, milestones, series }, search)
    }

    pub(super) fn finish(self, search: States) -> Found {
        let nodes =
            search.nodes.into_iter().map(|node| node.map(|(carry, kind)| Prefix { used: carry.used, kind }));
        Found { nodes: nodes.collect(), ..self.found }
    }

    fn run(&mut self, search: &mut States, rule_paths: &[SearchedPath]) -> Result<(), OutOfBudget> {
        let (mut seen, mut entered) = (FxHashSet::default(), FxHashSet::default());
        let inputs = self.runner.inputs;
        let in_focus = self.call_sets.iter().map(|call_set| inputs.is_in_focus(call_set)).collect_vec();
        for rule_path in rule_paths {
            let input = &inputs.list[rule_path.inputs[0]];
            if input.kind == Kind::Hypothetical && rule_path.runs_code {
                continue;
            }
            let group = self.group_of(&rule_path.inputs);
            if rule_path.footprint.is_empty()
                && !rule_path.runs_code
                && input.parts.len() == 1
                && !input.flags().contains(Flags::UNNAMED)
            {
                // It meets no register, so its rule path is all that it does.
                let step = Step { node: 0, call_set: rule_path.call_set, is_guess: false };
                self.found.behaviours.entry((group, rule_path.trace)).or_default().push(step);
                continue;
            }
            let (stages, whole) = self.stages(rule_path, group, in_focus[rule_path.call_set]);
            let is_unseen = seen.insert(whole);
            let is_new = is_unseen && (input.spends() - Flags::UNNAMED).is_empty();
            let resumed = stages.iter().rev().find_map(|stage| self.milestones.get(stage)).copied();
            // Lints learn how each calling convention starts from what a pointer does.
            let is_pointer = rule_path
                .inputs
                .iter()
                .any(|&input| inputs.list[input].flags() - Flags::UNNAMED == Flags::POINTER);
            let starts_here = is_new && resumed.is_none();
            if (entered.insert(self.dispatch(rule_path, group)) || is_pointer || is_unseen && !is_new)
                && !starts_here
            {
                self.step(group, rule_path.call_set, 0, &Carry::default())?;
            }
            if is_new {
                let (first, kind) = (search.nodes.len(), self.kind_of(rule_path));
                let mut repetition =
                    Repetition { sweep: self, rule_path, group, kind, stages: &stages, passed: 0 };
                search.run([resumed.unwrap_or(0)], &mut repetition)?;
                let home = self.runner.traces[rule_path.trace].events().find(|event| !is_dispatch(event));
                let is_worth_mixing = starts_here && first < search.nodes.len() && kind != Kind::Hypothetical;
                self.series.extend(home.filter(|_| is_worth_mixing).map(|home| {
                    Series {
                        home: self.runner.program.target[home.rule.convention].name,
                        inputs: rule_path.inputs.clone(),
                        call_set: self.call_sets[rule_path.call_set].clone(),
                        kind,
                        states: search.nodes[first..]
                            .iter()
                            .take(if input.is_plain() { usize::MAX } else { 1 })
                            .map(|node| node.state.0.clone())
                            .collect(),
                    }
                }));
            }
        }
        Ok(())
    }

    pub(super) fn group_of(&mut self, inputs: &[usize]) -> usize {
        let groups = &mut self.found.groups;
        groups.get_index_of(inputs).unwrap_or_else(|| groups.insert_full(inputs.to_vec()).0)
    }

    /// Hashes of a rule path up to each register list, and of all of it. They are equal for rule paths
    /// that differ only in how they were dispatched, and whose inputs are as relevant.
    fn stages(&self, rule_path: &SearchedPath, group: usize, is_in_focus: bool) -> (Vec<u64>, u64) {
        let (call_set, list) = (&self.call_sets[rule_path.call_set], &self.runner.inputs.list);
        let mut hasher = FxHasher::default();
        (group, is_in_focus, call_set.is_general()).hash(&mut hasher);
        for &input in &rule_path.inputs {
            (call_set.evaluate(&list[input].condition, Flags::empty()) == Some(false)).hash(&mut hasher);
        }
        let mut stages = Vec::new();
        let parts = &self.runner.traces[rule_path.trace].parts;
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

    /// Equal for rule paths on which the same delegations lead to a register or a slot.
    fn dispatch(&self, rule_path: &SearchedPath, group: usize) -> u64 {
        let (program, events) = (self.runner.program, &self.runner.traces[rule_path.trace].parts[0].events);
        let before_first = events
            .iter()
            .take_while(|event| is_dispatch(event))
            .filter(|event| !matches!(event.effect, Effect::Converted(_)));
        let before_first = before_first.collect_vec();
        let tests_types = before_first.iter().any(|event| program.compiled(event.rule).types.is_some());
        // Which plain values fall through to another convention is a finding of its own.
        let falls_through = before_first.iter().any(|event| event.effect == Effect::Returned)
            && self.runner.inputs.list[rule_path.inputs[0]].is_plain()
            && self.runner.inputs.machines_of(&self.call_sets[rule_path.call_set]).0 != 0;
        FxBuildHasher.hash_one((
            before_first,
            (tests_types || falls_through).then_some(group),
            events.iter().all(|event| is_dispatch(event)),
        ))
    }

    /// That of the plainest input that can arrive on the rule path.
    fn kind_of(&self, rule_path: &SearchedPath) -> Kind {
        let mut members = rule_path.inputs.iter().map(|&input| &self.runner.inputs.list[input]);
        let arriving = members.find(|input| {
            self.call_sets[rule_path.call_set].evaluate(&input.condition, Flags::empty()) != Some(false)
        });
        arriving.map_or(Kind::Hypothetical, |input| input.kind)
    }

    /// Notes what a group's input does in a state, and gives the plainest way that it goes.
    pub(super) fn step(
        &mut self,
        group: usize,
        call_set: usize,
        node: usize,
        from: &Carry,
    ) -> Result<Option<Run>, OutOfBudget> {
        let input = &self.runner.inputs.list[self.found.groups[group][0]];
        let is_unnamed = input.flags().contains(Flags::UNNAMED);
        let (mut first, mut runs) = (None, SmallVec::<[_; 2]>::new());
        self.call_sets[call_set].fork(
            |call| (!is_unnamed || call.is_variadic()).then(|| self.runner.run(from, input, call)),
            |fork, run| {
                let Some(run) = run else { return };
                runs.push((
                    run.trace,
                    (fork.decisions() > 0).then(|| fork.call_set()),
                    fork.affirms_part_query(),
                ));
                first.get_or_insert(run);
            },
        )?;
        for (trace, narrower, is_guess) in runs {
            let call_set = narrower.map_or(call_set, |narrower| self.call_sets.insert_full(narrower).0);
            self.found.behaviours.entry((group, trace)).or_default().push(Step { node, call_set, is_guess });
        }
        if self.runner.work > self.budget { Err(OutOfBudget) } else { Ok(first) }
    }
}

/// Whether an event only says where the part went on to, or as what.
fn is_dispatch(event: &Event) -> bool {
    matches!(event.effect, Effect::Delegated | Effect::Returned | Effect::Converted(_))
}
