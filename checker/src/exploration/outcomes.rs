//! What a move does, worked out once for each state of the registers that it can touch.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::fork::OutOfBudget;
use super::plan::Planner;
use super::runner::{Carry, Run, Runner};
use super::{CallSet, Fork, Interner};
use crate::call::Call;
use crate::target::UnitSet;
use crate::types::Flags;

/// One way that a move can go.
pub(crate) struct Branch {
    /// Tells branches apart.
    pub id: usize,
    pub trace: usize,
    /// What it needs to be decided.
    pub call_set: usize,
    /// Its `used` holds only the units in the move's footprint.
    pub next: Option<Carry>,
    /// Other answers to a predicate that cannot be read give another result.
    pub is_guess: bool,
}

#[derive(Default)]
pub(crate) struct Outcomes {
    known: FxHashMap<(usize, UnitSet), Rc<[Branch]>>,
    branches: usize,
    /// A handler touched registers outside its footprint, so the banks were too small.
    pub has_strayed: bool,
}

impl Outcomes {
    /// `used` is the part of `from` that lies in the move's footprint.
    pub(crate) fn of(
        &mut self,
        (index, used): (usize, &UnitSet),
        from: &Carry,
        (runner, planner, call_sets): (&mut Runner<'_>, &mut Planner<'_>, &mut Interner<CallSet>),
    ) -> Result<Rc<[Branch]>, OutOfBudget> {
        let (next, key) = (&planner.moves[index], (index, used.clone()));
        if let Some(branches) = self.known.get(&key) {
            return Ok(branches.clone());
        }
        let first = planner.groups[next.group][0];
        let (input, is_unnamed) = (&runner.inputs.list[first], next.spends.contains(Flags::UNNAMED));
        let mut runs: Vec<(Run, usize, bool)> = Vec::new();
        let run =
            |call: &mut Fork<'_>| (!is_unnamed || call.is_variadic()).then(|| runner.run(from, input, call));
        next.call_set.fork(run, |fork, run| {
            runs.extend(
                run.map(|run| (run, call_sets.insert_full(fork.call_set()).0, fork.part_queries() > 0)),
            )
        })?;

        let result =
            |run: &Run| runner.traces[run.trace].parts.iter().map(|part| (&part.ending, part.is_on_stack));
        let guessed =
            || runs.iter().filter(|(_, _, asked_about_part)| *asked_about_part).map(|(run, ..)| run);
        let guesses_matter =
            runs.len() == 1 || guessed().zip(guessed().skip(1)).any(|(a, b)| !result(a).eq(result(b)));
        let is_reusable = runs.iter().all(|(run, ..)| !run.reads.history);
        let branches = runs.into_iter().map(|(run, call_set, asked_about_part)| {
            if !run.reads.units.is_subset(&next.footprint) {
                self.has_strayed |= !run.reads.units.is_subset(&planner.stray_units[first]);
                planner.stray_units[first].add(&run.reads.units);
            }
            self.branches += 1;
            let carry = run.next.map(|carry| Carry {
                used: carry.used.common(&next.footprint),
                stack_size: carry.stack_size.saturating_sub(from.stack_size),
                part_count: carry.part_count - from.part_count,
                last: carry.last,
            });
            Branch {
                id: self.branches,
                trace: run.trace,
                call_set,
                next: carry,
                is_guess: asked_about_part && guesses_matter,
            }
        });
        let branches: Rc<[Branch]> = branches.collect();
        if is_reusable {
            self.known.insert(key, branches.clone());
        }
        Ok(branches)
    }
}
