//! Which inputs are worth trying in a call set: one of each group whose rule paths are the same there.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{CallSet, Inputs, Interner, Kind, SearchedPath};
use crate::target::UnitSet;
use crate::types::Flags;

/// The inputs of one call set.
pub(super) struct Plan {
    /// Those that are compatible with the call set.
    pub rule_paths: Vec<usize>,
    /// Indices into the planner's moves.
    pub moves: Vec<usize>,
    pub reads_history: bool,
    /// The units of each set of moves that can get in each other's way.
    banks: Vec<UnitSet>,
}

/// A group of inputs with the rule paths that they share. Many call sets have the same move.
pub(super) struct Move {
    pub group: usize,
    /// What all its rule paths have decided alike.
    pub call_set: CallSet,
    pub footprint: UnitSet,
    pub spends: Flags,
    pub reads_history: bool,
}

pub(super) struct Planner<'a> {
    inputs: &'a Inputs,
    pub rule_paths: Vec<SearchedPath>,
    pub groups: Interner<Vec<usize>>,
    /// By group, and by a hash of the rule paths.
    pub moves: IndexMap<(usize, u64), Move, FxBuildHasher>,
    /// For each input, the units that its handlers touch only in states between empty and full.
    pub stray_units: Vec<UnitSet>,
}

impl<'a> Planner<'a> {
    pub(crate) fn new(inputs: &'a Inputs, rule_paths: Vec<SearchedPath>) -> Self {
        let stray_units = vec![UnitSet::default(); inputs.list.len()];
        Self { inputs, rule_paths, groups: Interner::default(), moves: IndexMap::default(), stray_units }
    }

    /// `candidates` are the rule paths of a wider call set.
    pub(crate) fn plan(
        &mut self,
        call_sets: &Interner<CallSet>,
        call_set: &CallSet,
        candidates: &[usize],
    ) -> Plan {
        let mut compatible = vec![None; call_sets.len()];
        let mut fits = |rule_path: &SearchedPath| {
            *compatible[rule_path.call_set]
                .get_or_insert_with(|| call_set.is_compatible(&call_sets[rule_path.call_set]))
        };
        let rule_paths: Vec<usize> =
            candidates.iter().copied().filter(|&rule_path| fits(&self.rule_paths[rule_path])).collect();

        // A sum of strong hashes, since inputs that were divided early meet their paths in another order.
        let mut shapes = vec![(0u64, false); self.inputs.list.len()];
        for rule_path in rule_paths.iter().map(|&rule_path| &self.rule_paths[rule_path]) {
            let shape = FixedState::default().hash_one(rule_path.shape);
            rule_path.inputs.iter().for_each(|&input| {
                shapes[input] = (shapes[input].0.wrapping_add(shape), shapes[input].1 | rule_path.runs_code)
            });
        }
        let mut alike: IndexMap<u64, Vec<usize>, FxBuildHasher> = IndexMap::default();
        for (input, &(shape, runs_code)) in shapes.iter().enumerate() {
            if shape != 0 && !(runs_code && self.inputs.list[input].kind == Kind::Hypothetical) {
                alike.entry(shape).or_default().push(input);
            }
        }
        let moves: Vec<usize> = alike
            .into_iter()
            .map(|(shape, members)| self.intern_move(call_sets, shape, members, &rule_paths))
            .collect();
        let all = || moves.iter().map(|&index| &self.moves[index]);
        Plan { banks: banks(all()), reads_history: all().any(|next| next.reads_history), moves, rule_paths }
    }

    fn intern_move(
        &mut self,
        call_sets: &Interner<CallSet>,
        shape: u64,
        members: Vec<usize>,
        rule_paths: &[usize],
    ) -> usize {
        let first = members[0];
        let group = self.groups.insert_full(members).0;
        let entry = self.moves.entry((group, shape));
        let index = entry.index();
        entry.or_insert_with(|| {
            let own = rule_paths
                .iter()
                .map(|&rule_path| &self.rule_paths[rule_path])
                .filter(|rule_path| rule_path.inputs.binary_search(&first).is_ok());
            let (mut footprint, mut reads_history, mut common) =
                (self.stray_units[first].clone(), false, None::<CallSet>);
            for rule_path in own {
                footprint.add(&rule_path.footprint);
                reads_history |= rule_path.reads_history;
                common = Some(common.map_or_else(
                    || call_sets[rule_path.call_set].clone(),
                    |common| common.shared_with(&call_sets[rule_path.call_set]),
                ));
            }
            Move {
                group,
                call_set: common.unwrap_or_default(),
                footprint,
                spends: self.inputs.list[first].spends(),
                reads_history,
            }
        });
        index
    }
}

impl Plan {
    /// The units of the banks that `used` has touched. A move outside them does what it does at the start.
    pub(crate) fn bank_of(&self, used: &UnitSet) -> UnitSet {
        let mut units = UnitSet::default();
        self.banks.iter().filter(|bank| bank.intersects(used)).for_each(|bank| units.add(bank));
        units
    }
}

fn banks<'m>(moves: impl Iterator<Item = &'m Move>) -> Vec<UnitSet> {
    let mut banks: Vec<UnitSet> = Vec::new();
    for next in moves.filter(|next| !next.footprint.is_empty()) {
        let mut merged = next.footprint.clone();
        banks.extract_if(.., |bank| bank.intersects(&next.footprint)).for_each(|bank| merged.add(&bank));
        banks.push(merged);
    }
    banks
}
