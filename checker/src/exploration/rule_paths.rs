//! Every way through a convention when all registers are taken.
//!
//! Such a walk meets each rule that it could ever meet. One input walks for a whole set, and the
//! set is divided only where it enters a convention or C++ that tells its members apart.

use std::hash::{BuildHasher, Hash};

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::fork::OutOfBudget;
use super::runner::{Carry, Runner};
use super::{CallSet, Fork, Input, Interner, Kind};
use crate::assignment::Program;
use crate::call::{Call, Question};
use crate::state::Gate;
use crate::target::UnitSet;
use crate::types::{ArgFlags, Flags};

#[derive(Clone, Debug)]
pub(crate) struct RulePath {
    /// Sorted.
    pub inputs: Box<[u32]>,
    pub call_set: usize,
    pub trace: usize,
}

/// A rule path, with what a search needs to know of it.
#[derive(Clone, Debug)]
pub(super) struct SearchedPath {
    /// Sorted.
    pub inputs: Vec<usize>,
    pub call_set: usize,
    pub trace: usize,
    /// Equal for rule paths that do the same in every state.
    pub(super) shape: u64,
    pub(super) footprint: UnitSet,
    pub(super) runs_code: bool,
    pub(super) reads_history: bool,
}

impl From<&SearchedPath> for RulePath {
    fn from(SearchedPath { inputs, call_set, trace, .. }: &SearchedPath) -> Self {
        Self {
            inputs: inputs.iter().map(|&input| input as u32).collect(),
            call_set: *call_set,
            trace: *trace,
        }
    }
}

impl SearchedPath {
    /// A handler need not look at more registers when fewer are free, so a search tries it both ways.
    pub(super) fn tried_when_free(
        &self,
        runner: &mut Runner<'_>,
        call_sets: &Interner<CallSet>,
        budget: usize,
    ) -> Result<Self, OutOfBudget> {
        let (mut rule_path, input) = (self.clone(), &runner.inputs.list[self.inputs[0]]);
        if self.runs_code {
            call_sets[self.call_set].fork(
                |call| runner.run(&Carry::default(), input, call),
                |_, run| {
                    rule_path.footprint.add(&run.reads.units);
                    rule_path.reads_history |= run.reads.history;
                    rule_path.shape =
                        FxBuildHasher.hash_one((rule_path.shape, run.trace, &rule_path.footprint));
                },
            )?;
        }
        if runner.work > budget { Err(OutOfBudget) } else { Ok(rule_path) }
    }

    /// Whether the search passes over some of what an input could do, so that only the rule path shows it.
    pub(super) fn is_unsearched(&self, input: &Input) -> bool {
        input.kind == Kind::Hypothetical && self.runs_code || !(input.spends() - Flags::UNNAMED).is_empty()
    }
}

pub(super) struct PathFinder<'a, 'r> {
    runner: &'a mut Runner<'r>,
    call_sets: &'a mut Interner<CallSet>,
    /// For each gate, what it can see of each input.
    classes: FxHashMap<Gate, Vec<u64>>,
    pending: Vec<(Vec<usize>, CallSet)>,
    full: Carry,
    pub rule_paths: Vec<SearchedPath>,
}

impl<'a, 'r> PathFinder<'a, 'r> {
    /// For some inputs, in the calls of the call set `start`.
    pub(super) fn new(
        runner: &'a mut Runner<'r>,
        call_sets: &'a mut Interner<CallSet>,
        members: Vec<usize>,
        start: usize,
    ) -> Self {
        let list = &runner.inputs.list;
        let alike = members
            .into_iter()
            .into_group_map_by(|&input| (list[input].parts.len(), list[input].flags() & Flags::UNNAMED));
        let first_step = |inputs: Vec<usize>| {
            let is_unnamed = list[inputs[0]].flags().contains(Flags::UNNAMED);
            let own = CallSet::default().with(is_unnamed.then_some((Question::Variadic, true)));
            Some((inputs, call_sets[start].meet(&own)?))
        };
        let pending = alike.into_values().sorted().rev().filter_map(first_step).collect();
        let full = Carry { used: runner.program.all_units().clone(), ..Carry::default() };
        Self { runner, call_sets, classes: FxHashMap::default(), pending, full, rule_paths: Vec::new() }
    }

    /// Stops as soon as it is sure that there are more than `count` rule paths.
    pub(super) fn follow_up_to(&mut self, count: usize, budget: usize) -> Result<(), OutOfBudget> {
        self.runner.is_persistent = true;
        while self.rule_paths.len() + self.pending.len() <= count
            && self.runner.work <= budget
            && let Some((inputs, call_set)) = self.pending.pop()
        {
            self.follow(inputs, &call_set);
        }
        self.runner.is_persistent = false;
        if self.runner.work > budget { Err(OutOfBudget) } else { Ok(()) }
    }

    pub(super) fn is_done(&self) -> bool {
        self.pending.is_empty()
    }

    /// Walks the first input, answering "no" to all that is open, and leaves each other way for later.
    fn follow(&mut self, mut inputs: Vec<usize>, base: &CallSet) {
        let input = &self.runner.inputs.list[inputs[0]];
        // Rule paths are kept, so the budget has to bound their memory too.
        self.runner.work += 2 * base.assumptions().len();
        let mut fork = Fork::new(base);
        let run = self.runner.run(&self.full, input, &mut fork);
        let mut gates = run.reads.gates.iter().peekable();
        for asked in 0..=fork.decisions() {
            while let Some(&(gate, _)) = gates.next_if(|&&(_, before)| before == asked) {
                let others = self.divide(&mut inputs, gate);
                self.pending.extend((!others.is_empty()).then(|| (others, fork.call_set_after(asked))));
            }
            self.pending.extend(fork.call_set_instead(asked).map(|call_set| (inputs.clone(), call_set)));
        }

        let (call_set, trace) = (self.call_sets.insert_full(fork.call_set()).0, run.trace);
        let runs_code = self.runner.traces[trace].runs_code();
        let (shape, footprint) =
            (FxBuildHasher.hash_one((call_set, trace, input.flags() & Flags::UNNAMED)), run.reads.units);
        inputs.shrink_to_fit();
        self.rule_paths.push(SearchedPath {
            inputs,
            call_set,
            trace,
            shape,
            footprint,
            runs_code,
            reads_history: run.reads.history,
        });
    }

    /// Takes out the inputs that a gate can tell from the first.
    fn divide(&mut self, inputs: &mut Vec<usize>, gate: Gate) -> Vec<usize> {
        let (program, list) = (self.runner.program, &self.runner.inputs.list);
        let classes = self.classes.entry(gate).or_insert_with(|| vec![0; list.len()]);
        let mut class_of = |input: usize| {
            if classes[input] == 0 {
                classes[input] = class(program, gate, &list[input]) | 1;
            }
            classes[input]
        };
        let first = class_of(inputs[0]);
        inputs.extract_if(1.., |&mut input| class_of(input) != first).collect()
    }
}

fn class(program: &Program, gate: Gate, input: &Input) -> u64 {
    let mut hasher = rustc_hash::FxHasher::default();
    for part in &input.parts {
        match gate {
            Gate::Convention(id) => program.index(id).sees(part).hash(&mut hasher),
            // Running handlers on every type that never arrives would cost more than all the rest.
            Gate::Handler(_) if input.kind == Kind::Hypothetical => {}
            Gate::Handler(read) => {
                let flags = ArgFlags { set: part.flags.set & read, ..part.flags };
                (part.value_type, part.original_type, flags).hash(&mut hasher);
            }
            Gate::Predicate => (part.value_type, part.original_type, part.flags).hash(&mut hasher),
        }
    }
    std::hash::Hasher::finish(&hasher)
}
