//! Searches in full for the register rules that a sweep has met and not seen act.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::exhaustive::visit_all;
use super::rule_paths::PathFinder;
use super::runner::Runner;
use super::{CallSet, Interner, OutOfBudget, Reach, SearchedPath, Slice};
use crate::assignment::Effect;
use crate::target::RuleId;

/// What the searches for one rule may take.
const MAX_SETTLING_WORK: usize = 2_000;
/// And finding the rule paths of one call set.
const MAX_PATH_WORK: usize = 20_000;

struct Settler<'r> {
    runner: Runner<'r>,
    call_sets: Interner<CallSet>,
    /// By the call set that they start from.
    rule_paths: FxHashMap<usize, Result<Vec<SearchedPath>, OutOfBudget>>,
}

/// Those that might act on some type all the same.
pub(super) fn unsettled(runner: Runner<'_>, slices: &[Arc<Slice>], reach: &Reach) -> BTreeSet<RuleId> {
    let misses =
        slices.iter().flat_map(|it| it.evidence.misses.iter().map(|miss| (miss, &it.graph.call_sets)));
    let open = misses.filter(|(miss, _)| !reach.acts_of(miss.rule).iter().any(|act| act.takes(miss.ty)));
    let by_rule = open.map(|(miss, call_sets)| (miss.rule, &call_sets[miss.call_set])).into_group_map();
    let mut settler = Settler { runner, call_sets: Interner::default(), rule_paths: FxHashMap::default() };
    let mut is_dead = |rule: RuleId, starts: &[&CallSet]| {
        let starts: Interner<&CallSet> = starts.iter().copied().collect();
        let work = MAX_SETTLING_WORK / starts.len();
        !reach.acts_of(rule).iter().any(|act| matches!(act.effect, Effect::Took(_)))
            && starts.iter().all(|start| settler.takers(start, work).is_ok_and(|it| !it.contains(&rule)))
    };
    let in_order = by_rule.into_iter().sorted_by_key(|it| it.0);
    in_order.filter(|(rule, starts)| !is_dead(*rule, starts)).map(|it| it.0).collect()
}

impl Settler<'_> {
    /// The rules that give out a register in some call of `start`.
    fn takers(&mut self, start: &CallSet, work: usize) -> Result<FxHashSet<RuleId>, OutOfBudget> {
        let Self { runner, call_sets, rule_paths } = self;
        let start = call_sets.insert_full(start.clone()).0;
        let paths = rule_paths.entry(start).or_insert_with(|| {
            let (all, budget) = ((0..runner.inputs.list.len()).collect(), runner.work + MAX_PATH_WORK);
            let mut finder = PathFinder::new(runner, call_sets, all, start);
            finder.follow_up_to(usize::MAX, budget).map(|()| finder.rule_paths)
        });
        let found = visit_all(runner, call_sets, paths.as_ref().map_err(|it| *it)?, start, work)?;
        let parts = found.behaviours.keys().flat_map(|&(_, trace)| &runner.traces[trace].parts);
        let last_events = parts.filter_map(|part| part.events.last());
        Ok(last_events.filter(|it| matches!(it.effect, Effect::Took(_))).map(|it| it.rule).collect())
    }
}
