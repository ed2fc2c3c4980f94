//! Which of a convention's rules each type can match, so that a walk skips the others.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::program::CompiledRule;
use crate::call::Condition;
use crate::types::{Flags, Part, ValueType};

#[derive(Debug)]
pub struct Sieve {
    /// Lists of rules, by index. The first is for the types that no rule names.
    lists: Vec<Vec<u32>>,
    by_type: FxHashMap<ValueType, usize>,
    flags: Flags,
    tests_original_type: bool,
}

impl Sieve {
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
        Self { lists: lists.into_iter().collect(), by_type, flags, tests_original_type }
    }

    /// The rules from `first` on whose type tests pass.
    pub(super) fn admitting(&self, ty: ValueType, first: u32) -> &[u32] {
        let rules = &self.lists[self.list_of(ty)];
        &rules[rules.partition_point(|&rule| rule < first)..]
    }

    /// Equal for parts that the convention's own rules cannot tell apart, C++ aside.
    pub fn sees(&self, part: &Part) -> (usize, Flags, Option<ValueType>) {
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
