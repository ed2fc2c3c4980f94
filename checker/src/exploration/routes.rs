//! Every way through a convention when all registers are taken.
//!
//! Such a walk meets each rule that it could ever meet. One input walks for a whole set, and the
//! set is divided only where it enters a convention or C++ that tells its members apart.

use std::hash::{BuildHasher, Hash};

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::fork::OutOfBudget;
use super::runner::{Carry, Runner};
use super::{Fork, Input, Interner, Kind, World};
use crate::assignment::Program;
use crate::call::{Call, Question};
use crate::state::Gate;
use crate::target::UnitSet;
use crate::types::{ArgFlags, Flags};

#[derive(Clone, Debug)]
pub struct Route {
    /// Sorted.
    pub inputs: Box<[u32]>,
    pub world: usize,
    pub trace: usize,
}

/// A route, with what a search needs to know of it.
#[derive(Clone, Debug)]
pub(super) struct SearchedRoute {
    /// Sorted.
    pub inputs: Vec<usize>,
    pub world: usize,
    pub trace: usize,
    /// Equal for routes that do the same in every state.
    pub(super) shape: u64,
    pub(super) footprint: UnitSet,
    pub(super) runs_code: bool,
    pub(super) reads_history: bool,
}

impl From<&SearchedRoute> for Route {
    fn from(SearchedRoute { inputs, world, trace, .. }: &SearchedRoute) -> Self {
        Self { inputs: inputs.iter().map(|&input| input as u32).collect(), world: *world, trace: *trace }
    }
}

impl SearchedRoute {
    /// A handler need not look at more registers when fewer are free, so a search tries it both ways.
    pub(super) fn tried_when_free(
        &self,
        runner: &mut Runner<'_>,
        worlds: &Interner<World>,
        budget: usize,
    ) -> Result<Self, OutOfBudget> {
        let (mut route, input) = (self.clone(), &runner.inputs.list[self.inputs[0]]);
        if self.runs_code {
            worlds[self.world].fork(
                |call| runner.run(&Carry::default(), input, call),
                |_, run| {
                    route.footprint.add(&run.reads.units);
                    route.reads_history |= run.reads.history;
                    route.shape = FxBuildHasher.hash_one((route.shape, run.trace, &route.footprint));
                },
            )?;
        }
        if runner.work > budget { Err(OutOfBudget) } else { Ok(route) }
    }

    /// Whether the search passes over some of what an input could do, so that only the route shows it.
    pub(super) fn is_unsearched(&self, input: &Input) -> bool {
        input.kind == Kind::Hypothetical && self.runs_code || !(input.spends() - Flags::UNNAMED).is_empty()
    }
}

pub(super) struct RouteFinder<'a, 'r> {
    runner: &'a mut Runner<'r>,
    worlds: &'a mut Interner<World>,
    /// For each gate, what it can see of each input.
    classes: FxHashMap<Gate, Vec<u64>>,
    pending: Vec<(Vec<usize>, World)>,
    full: Carry,
    routes: Vec<SearchedRoute>,
}

impl<'a, 'r> RouteFinder<'a, 'r> {
    pub fn find(
        runner: &'a mut Runner<'r>,
        worlds: &'a mut Interner<World>,
        budget: usize,
    ) -> (Vec<SearchedRoute>, Result<(), OutOfBudget>) {
        let list = &runner.inputs.list;
        let alike = (0..list.len())
            .into_group_map_by(|&input| (list[input].parts.len(), list[input].flags() & Flags::UNNAMED));
        let start = |inputs: Vec<usize>| {
            let is_unnamed = list[inputs[0]].flags().contains(Flags::UNNAMED);
            (inputs, World::default().with(is_unnamed.then_some((Question::Variadic, true))))
        };
        let pending = alike.into_values().sorted().rev().map(start).collect();
        let full = Carry { used: runner.program.all_units().clone(), ..Carry::default() };
        let mut finder =
            Self { runner, worlds, classes: FxHashMap::default(), pending, full, routes: Vec::new() };
        finder.runner.is_persistent = true;
        let result = finder.follow_all(budget);
        finder.runner.is_persistent = false;
        (finder.routes, result)
    }

    fn follow_all(&mut self, budget: usize) -> Result<(), OutOfBudget> {
        while let Some((inputs, world)) = self.pending.pop() {
            self.follow(inputs, &world);
            if self.runner.work > budget {
                return Err(OutOfBudget);
            }
        }
        Ok(())
    }

    /// Walks the first input, answering "no" to all that is open, and leaves each other way for later.
    fn follow(&mut self, mut inputs: Vec<usize>, base: &World) {
        let input = &self.runner.inputs.list[inputs[0]];
        // Routes are kept, so the budget has to bound their memory too.
        self.runner.work += 2 * base.assumptions().len();
        let mut fork = Fork::new(base);
        let run = self.runner.run(&self.full, input, &mut fork);
        let mut gates = run.reads.gates.iter().peekable();
        for asked in 0..=fork.decisions() {
            while let Some(&(gate, _)) = gates.next_if(|&&(_, before)| before == asked) {
                let others = self.divide(&mut inputs, gate);
                self.pending.extend((!others.is_empty()).then(|| (others, fork.world_after(asked))));
            }
            self.pending.extend(fork.world_instead(asked).map(|world| (inputs.clone(), world)));
        }

        let (world, trace) = (self.worlds.insert_full(fork.world()).0, run.trace);
        let runs_code = self.runner.traces[trace].runs_code();
        let (shape, footprint) =
            (FxBuildHasher.hash_one((world, trace, input.flags() & Flags::UNNAMED)), run.reads.units);
        inputs.shrink_to_fit();
        self.routes.push(SearchedRoute {
            inputs,
            world,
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
