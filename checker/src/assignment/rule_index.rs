//! Which of a convention's rules each type can match, so that a walk skips the others.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::program::CompiledRule;
use crate::call::Condition;
use crate::target::UnitSet;
use crate::types::{Flags, Part, ValueType};

/// The register rules that a walk can pass at once. No real convention has as many in a row.
const BLOCK: usize = 16;

/// Some whole blocks at the start of a row of register rules with the same guards.
#[derive(Debug)]
struct Prefix {
    last: u32,
    length: usize,
    units: UnitSet,
}

#[derive(Debug)]
pub(crate) struct RuleIndex {
    /// Lists of rules, by index. The first is for the types that no rule names.
    lists: Vec<Vec<u32>>,
    by_type: FxHashMap<ValueType, usize>,
    /// By list and first rule, the shortest first.
    prefixes: FxHashMap<(usize, u32), Vec<Prefix>>,
    flags: Flags,
    tests_original_type: bool,
}

impl RuleIndex {
    pub(super) fn new(rules: &[CompiledRule]) -> Self {
        let (mut untyped, mut typed, mut flags) =
            (Vec::new(), FxHashMap::<ValueType, Vec<u32>>::default(), Flags::SPLIT);
        for (rule, index) in rules.iter().zip(0..) {
            rule.types.iter().flatten().for_each(|&ty| typed.entry(ty).or_default().push(index));
            untyped.extend(rule.types.is_none().then_some(index));
            rule.condition.visit_tests(&mut |test, _| {
                if let Condition::Flag(flag) = test {
                    flags |= *flag
                }
            });
        }
        let mut lists = IndexSet::from([untyped.clone()]);
        let merged = |own: Vec<u32>| {
            itertools::Itertools::dedup(itertools::merge(own, untyped.iter().copied())).collect()
        };
        let by_type = typed.into_iter().map(|(ty, own)| (ty, lists.insert_full(merged(own)).0)).collect();
        let tests_original_type = rules.iter().any(|rule| rule.split_from.is_some());
        let rows =
            lists.iter().enumerate().filter(|(_, list)| list.len() >= BLOCK).flat_map(|(index, list)| {
                let rows = list.chunk_by(|&a, &b| rules[a as usize].continues_in(&rules[b as usize]));
                rows.filter(|row| row.len() >= BLOCK).map(move |row| ((index, row[0]), prefixes(rules, row)))
            });
        Self {
            prefixes: rows.collect(),
            lists: lists.into_iter().collect(),
            by_type,
            flags,
            tests_original_type,
        }
    }

    /// The longest stretch from `first` on that has no free register: its last rule, its length and its units.
    pub(super) fn used_up(
        &self,
        ty: ValueType,
        first: u32,
        used: &UnitSet,
    ) -> Option<(u32, usize, &UnitSet)> {
        self.has_blocks().then_some(())?;
        let all = self.prefixes.get(&(self.list_of(ty), first))?;
        let longest = all[..all.partition_point(|it| it.units.is_subset(used))].last()?;
        Some((longest.last, longest.length, &longest.units))
    }

    pub(super) fn has_blocks(&self) -> bool {
        !self.prefixes.is_empty()
    }

    /// The rules from `first` on whose type tests pass.
    pub(super) fn admitting(&self, ty: ValueType, first: u32) -> &[u32] {
        let rules = &self.lists[self.list_of(ty)];
        &rules[rules.partition_point(|&rule| rule < first)..]
    }

    /// The rules whose type tests one of these passes, in order.
    pub(super) fn admitting_any(&self, types: impl Iterator<Item = ValueType>) -> SmallVec<[u32; 32]> {
        let mut rules: SmallVec<_> = types.flat_map(|ty| self.admitting(ty, 0)).copied().collect();
        rules.sort_unstable();
        rules.dedup();
        rules
    }

    /// What `sees` looks at besides the type.
    pub(super) fn tests(&self) -> (Flags, bool) {
        (self.flags, self.tests_original_type)
    }

    /// Equal for parts that the convention's own rules cannot tell apart, C++ aside.
    pub(crate) fn sees(&self, part: &Part) -> (usize, Flags, Option<ValueType>) {
        (
            self.list_of(part.value_type),
            part.flags.set & self.flags,
            self.tests_original_type.then_some(part.original_type),
        )
    }

    fn list_of(&self, ty: ValueType) -> usize {
        self.by_type.get(&ty).copied().unwrap_or(0)
    }
}

fn prefixes(rules: &[CompiledRule], row: &[u32]) -> Vec<Prefix> {
    let mut units = UnitSet::default();
    let prefix = |(block, count): (&[u32], usize)| {
        block.iter().for_each(|&rule| units.add(&rules[rule as usize].units));
        Prefix { last: block[BLOCK - 1], length: count * BLOCK, units: units.clone() }
    };
    row.chunks_exact(BLOCK).zip(1..).map(prefix).collect()
}
