//! The strategy that searches both sides' states together.
//!
//! The first pass keeps independent register banks apart and ignores the stack offset. That is
//! exact while both sides ask the same of the stack. Where they do not, a second pass tries every
//! combination of banks at every offset, up to the greatest alignment.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::pair::Pair;
use super::step::{Agreement, Step};
use super::{Both, Difference};
use crate::backend::Setup;
use crate::call::Call;
use crate::exploration::search::{Search, Strategy, arguments_before};
use crate::exploration::{CallSet, Carry, Fork, OutOfBudget, may_follow};
use crate::state::Reads;
use crate::target::UnitSet;
use crate::types::{Flags, IrType};

/// The most steps of one pass. One that runs C++ counts for several.
pub(super) const BUDGET: usize = 2_000_000;
/// The most of a pass that can only add to the differences.
pub(super) const SHORT_BUDGET: usize = 20_000;
/// The most of a pass that is to prove a fix safe, for which a check or an editor waits.
pub(super) const PROOF_BUDGET: usize = 50_000;
pub(super) const OUT_OF_BUDGET: &str = "There are too many states to compare them all.";

#[derive(Clone)]
struct State {
    carries: Both<Carry>,
    call_set: CallSet,
    spent: Flags,
    /// Unreadable C++ on the way, which keeps a difference from being shown.
    detour: Option<String>,
}

/// The units in use, how much further the new side's stack has come, and the offset within the greatest alignment.
type Key = (Both<UnitSet>, i64, u64);
type States = Search<State, Key>;

/// The units that a move can touch in one call set.
struct Footprint {
    index: usize,
    call_set: CallSet,
    units: Both<UnitSet>,
    reads_history: bool,
}

#[derive(Default)]
struct Findings {
    differences: IndexMap<IrType, Difference>,
    unknowns: BTreeSet<String>,
    /// Where the first pass was not exact.
    suspects: IndexSet<CallSet>,
    greatest_align: u64,
    budget: usize,
    has_unconfirmed: bool,
    /// Some code has looked at more than the search varies.
    is_inexact: bool,
}

struct Pass<'a> {
    pair: &'a Pair<'a>,
    replayers: &'a Both<Setup<'a>>,
    findings: &'a mut Findings,
    /// `None` in the second pass.
    footprints: Option<Vec<Footprint>>,
    work: usize,
}

/// A difference counts once `replayers` show it.
pub(super) fn search(
    pair: &Pair<'_>,
    replayers: &Both<Setup<'_>>,
    budget: usize,
) -> (Vec<Difference>, Vec<String>) {
    let mut findings = Findings { greatest_align: 1, budget, ..Findings::default() };
    let mut result = footprints(pair)
        .and_then(|footprints| Pass::new(pair, replayers, &mut findings, Some(footprints)).run());
    if result.is_ok() && !findings.suspects.is_empty() {
        result = Pass::new(pair, replayers, &mut findings, None).run();
    }
    findings.unknowns.extend(result.err().map(|OutOfBudget| OUT_OF_BUDGET.to_owned()));
    if findings.has_unconfirmed && findings.differences.is_empty() {
        findings
            .unknowns
            .insert("The rules differ for a call that may not be possible on any subtarget.".to_owned());
    }
    findings.unknowns.extend(pair.redirected_query.clone());
    if findings.is_inexact || findings.has_unconfirmed {
        findings.unknowns.extend(pair.unmatched_code.iter().cloned());
    }
    let differences = findings.differences.into_values().sorted_by_key(|Difference { old, .. }| {
        (old.assumed.iter().filter(|assumption| assumption.holds).count(), old.arguments.len())
    });
    (differences.collect(), findings.unknowns.into_iter().collect())
}

/// With every register taken a walk meets every rule; a handler may look further when none is.
fn footprints(pair: &Pair<'_>) -> Result<Vec<Footprint>, OutOfBudget> {
    let full = pair
        .setups
        .each_ref()
        .map(|setup| Carry { used: setup.request().program.all_units().clone(), ..Carry::default() });
    let mut footprints = Vec::new();
    for (index, argument) in pair.moves.iter().enumerate() {
        let run =
            |call: &mut Fork<'_>| [&full, &Both::default()].map(|from| pair.step(from, argument, call).reads);
        let note = |fork: &Fork<'_>, runs: [Both<Reads>; 2]| {
            let mut units = Both::<UnitSet>::default();
            runs.iter().for_each(|reads| add(&mut units, reads.each_ref().map(|reads| &reads.units)));
            let reads_history = runs.iter().flatten().any(|reads| reads.history);
            footprints.push(Footprint { index, call_set: fork.call_set(), units, reads_history });
        };
        pair.base.fork(run, note)?;
    }
    Ok(footprints)
}

fn add(units: &mut Both<UnitSet>, more: Both<&UnitSet>) {
    units.iter_mut().zip(more).for_each(|(units, more)| units.add(more));
}

impl Strategy for Pass<'_> {
    type State = State;
    type Key = Key;

    fn expand(&mut self, search: &mut States, node: usize) -> Result<(), OutOfBudget> {
        let state = search.nodes[node].state.clone();
        for index in self.moves_from(&state) {
            let (argument, mut steps) = (&self.pair.moves[index], Vec::new());
            let is_unnamed = argument.spends.contains(Flags::UNNAMED);
            let run = |call: &mut Fork<'_>| {
                (!is_unnamed || call.is_variadic()).then(|| self.pair.step(&state.carries, argument, call))
            };
            let note = |fork: &Fork<'_>, step: Option<Step>| {
                let looks_further = step.iter().flat_map(|it| &it.reads).any(|it| it.history || it.details);
                self.findings.is_inexact |= looks_further || fork.part_queries() > 0;
                steps.extend(step.map(|step| (fork.call_set(), step)));
            };
            self.work += state.call_set.fork(run, note)?;
            steps.retain(|(call_set, _)| {
                call_set.evaluate(&argument.condition, Flags::empty()) != Some(false)
            });
            steps
                .into_iter()
                .for_each(|(call_set, step)| self.take(search, (node, index), &state, call_set, step));
        }
        if self.work > if self.findings.differences.is_empty() { self.findings.budget } else { SHORT_BUDGET }
        {
            return Err(OutOfBudget);
        }
        Ok(())
    }
}

impl<'a> Pass<'a> {
    fn new(
        pair: &'a Pair<'a>,
        replayers: &'a Both<Setup<'a>>,
        findings: &'a mut Findings,
        footprints: Option<Vec<Footprint>>,
    ) -> Self {
        Self { pair, replayers, findings, footprints, work: 0 }
    }

    fn run(mut self) -> Result<(), OutOfBudget> {
        let mut search = States::default();
        for (reserved, call_set) in self.pair.starts()? {
            let carries = reserved.map(|stack_size| Carry { stack_size, ..Carry::default() });
            search.add(State { carries, call_set, spent: Flags::empty(), detour: None }, None, None);
        }
        search.run(0..search.nodes.len(), &mut self)
    }

    /// In the first pass, a move outside the banks in use does what it did at the start.
    fn moves_from(&mut self, state: &State) -> Vec<usize> {
        let moves = &self.pair.moves;
        let is_possible = |&index: &usize| {
            may_follow(moves[index].spends, state.spent)
                && state.call_set.evaluate(&moves[index].condition, Flags::empty()) != Some(false)
        };
        let mut bank = state.carries.each_ref().map(|carry| carry.used.clone());
        let is_apart = bank.iter().any(|used| !used.is_empty())
            && state.carries[0].stack_size == state.carries[1].stack_size;
        let Some(footprints) = self.footprints.as_ref().filter(|_| is_apart) else {
            return (0..moves.len()).filter(is_possible).collect();
        };
        self.work += footprints.len() / 64;
        let mut outside =
            footprints.iter().filter(|it| state.call_set.is_compatible(&it.call_set)).collect_vec();
        let mut inside = Vec::new();
        loop {
            let touches = |it: &mut &Footprint| {
                it.reads_history || it.units.iter().zip(&bank).any(|(units, bank)| units.intersects(bank))
            };
            let joining = outside.extract_if(.., touches).collect_vec();
            if joining.is_empty() {
                return inside.into_iter().sorted().dedup().filter(is_possible).collect();
            }
            for footprint in joining {
                add(&mut bank, footprint.units.each_ref());
                inside.push(footprint.index);
            }
        }
    }

    fn take(
        &mut self,
        search: &mut States,
        origin: (usize, usize),
        from: &State,
        call_set: CallSet,
        step: Step,
    ) {
        self.work += step.cost;
        let detour = from.detour.clone().or(step.detour);
        self.findings.greatest_align = self.findings.greatest_align.max(step.align);
        match (step.agreement, &detour) {
            (Agreement::Unknown(reason), _) => return self.note_unknown(&reason),
            (Agreement::Different, Some(reason)) => return self.note_unknown(reason),
            (Agreement::Different, None) => return self.confirm(search, origin, &call_set),
            (Agreement::SameAtThisOffset, _) if self.footprints.is_some() => {
                _ = self.findings.suspects.insert(call_set.clone())
            }
            _ => {}
        }
        let is_wanted = self.footprints.is_some()
            || self.findings.suspects.iter().any(|suspect| suspect.is_compatible(&call_set));
        if let Some(carries) = step.next.filter(|_| is_wanted && !self.pair.moves[origin.1].comes_last) {
            let spent = from.spent | self.pair.moves[origin.1].spends;
            self.enqueue(search, State { carries, call_set, spent, detour }, origin);
        }
    }

    fn enqueue(&mut self, search: &mut States, state: State, origin: (usize, usize)) {
        let [old, new] = &state.carries;
        let residue =
            if self.footprints.is_some() { 0 } else { old.stack_size % self.findings.greatest_align };
        let key = (
            [old.used.clone(), new.used.clone()],
            new.stack_size.wrapping_sub(old.stack_size) as i64,
            residue,
        );
        self.work += search.rivals(&key).len() / 16;
        let covers = |other: &State| {
            state.spent.contains(other.spent)
                && other.detour.is_some() <= state.detour.is_some()
                && state.call_set.implies(&other.call_set)
        };
        if !search.rivals(&key).any(|earlier| covers(&earlier.state)) {
            search.add(state, Some(key), Some(origin));
        }
    }

    fn note_unknown(&mut self, reason: &str) {
        self.findings.unknowns.insert(format!("The result depends on what cannot be run: {reason}."));
    }

    fn confirm(&mut self, search: &States, last: (usize, usize), call_set: &CallSet) {
        let mut path =
            [last.1].into_iter().chain(arguments_before(&search.nodes, &search.nodes[last.0])).collect_vec();
        path.reverse();
        let ty = &self.pair.moves[last.1].argument.ty;
        if self.findings.differences.get(ty).is_none_or(|known| path.len() < known.old.arguments.len()) {
            self.work += 16 * path.len();
            match self.pair.replay(&path, call_set, self.replayers) {
                Some(difference) => _ = self.findings.differences.insert(ty.clone(), difference),
                None => self.findings.has_unconfirmed = true,
            }
        }
    }
}
