//! Picks out of an exploration the occurrences that a lint asks about, the shortest first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::{Analysis, Occurrence, Witness};
use crate::call::Condition;
use crate::exploration::{Input, Kind, Trace};
use crate::types::Flags;

/// How many ways to one behaviour are tried, in case the shortest needs types that are never legal together.
const SPARE_STEPS: u32 = 4;

/// Some of an entry convention's inputs, after some of the signatures that may come before them.
pub(crate) struct Selection<'s> {
    analysis: &'s Analysis,
    kind: Kind,
    /// For each input.
    is_chosen: Vec<bool>,
    most_before: u32,
}

/// The shortest come first, and of those the ones that a C call can have, and then the plainest.
#[derive(Default)]
struct Queue<'s> {
    occurrences: Vec<Occurrence<'s>>,
    /// Each with the index of its occurrence in the low half.
    ranks: Vec<Reverse<u64>>,
}

impl Analysis {
    /// The signatures with no argument less plain than `kind`.
    pub(crate) fn up_to(&self, kind: Kind) -> Selection<'_> {
        let is_chosen = self.inputs().iter().map(|input| input.kind <= kind).collect();
        Selection { analysis: self, kind, is_chosen, most_before: u32::MAX }
    }
}

impl<'s> Selection<'s> {
    /// Those whose last argument is such an input. It is asked once, where a test of a trace is asked often.
    pub(crate) fn ending_in(mut self, accepts: impl Fn(&Input) -> bool) -> Self {
        let pairs = self.is_chosen.iter_mut().zip(self.analysis.inputs());
        pairs.for_each(|(is_chosen, input)| *is_chosen = *is_chosen && accepts(input));
        self
    }

    /// Those of one argument.
    pub(crate) fn alone(self) -> Self {
        Self { most_before: 0, ..self }
    }

    pub(crate) fn occurrences(&self, wanted: impl Fn(&Trace, &Input) -> bool) -> Vec<Occurrence<'s>> {
        self.queue(wanted, u32::MAX).into_sorted()
    }

    /// Only the shortest of those that differ in nothing but the arguments before.
    pub(crate) fn first_occurrences(&self, wanted: impl Fn(&Trace, &Input) -> bool) -> Vec<Occurrence<'s>> {
        self.queue(wanted, 1).into_sorted()
    }

    /// The shortest witness of what `wanted` accepts.
    pub(crate) fn witness(&self, wanted: impl Fn(&Trace, &Input) -> bool) -> Option<Witness<'s>> {
        self.queue(wanted, SPARE_STEPS).witness()
    }

    /// The shortest witness for each answer that `cause` gives.
    pub(crate) fn witnesses_by<K: Ord>(
        &self,
        cause: impl Fn(&Trace, &Input) -> Option<K>,
    ) -> BTreeMap<K, Witness<'s>> {
        let queues = self.queues(cause, SPARE_STEPS).into_iter();
        queues.filter_map(|(key, queue)| Some((key, queue.witness()?))).collect()
    }

    fn queue(&self, wanted: impl Fn(&Trace, &Input) -> bool, per_call_set: u32) -> Queue<'s> {
        self.queues(|trace, input| wanted(trace, input).then_some(()), per_call_set)
            .remove(&())
            .unwrap_or_default()
    }

    fn queues<K: Ord>(
        &self,
        cause: impl Fn(&Trace, &Input) -> Option<K>,
        per_call_set: u32,
    ) -> BTreeMap<K, Queue<'s>> {
        let (analysis, inputs, mut queues) =
            (self.analysis, self.analysis.inputs(), BTreeMap::<K, Queue<'s>>::new());
        let mut tests_only_machines = vec![None; inputs.len()];
        for slice in &analysis.exploration.slices {
            let graph = &*slice.graph;
            let has_chosen: Vec<bool> =
                graph.groups.iter().map(|it| it.iter().any(|&it| self.is_chosen[it])).collect();
            for behaviour in
                graph.behaviours.iter().filter(|it| has_chosen[it.group] && it.shortest <= self.most_before)
            {
                let trace = &slice.traces[behaviour.trace];
                for &index in graph.groups[behaviour.group].iter().filter(|&&index| self.is_chosen[index]) {
                    let input = &inputs[index];
                    let Some(key) = cause(trace, input) else { continue };
                    let is_sure = *tests_only_machines[index].get_or_insert_with(|| {
                        !input.condition.tests(|test| !matches!(test, Condition::Machine(_)))
                    });
                    let queue = queues.entry(key).or_default();
                    for occasion in behaviour.occasions.iter().take_while(|it| it.length <= self.most_before)
                    {
                        let call_set = &graph.call_sets[occasion.call_set as usize];
                        if occasion.rank(self.kind).is_some_and(|rank| rank < per_call_set)
                            && occasion.machines.0 & input.machines.0 != 0
                            && (is_sure || call_set.evaluate(&input.condition, Flags::empty()) != Some(false))
                        {
                            let before = &graph.nodes[occasion.node as usize];
                            let rank = (occasion.length as usize * 2 + usize::from(occasion.is_special))
                                * inputs.len();
                            queue.push(
                                rank + index,
                                Occurrence { analysis, graph, input, trace, before, call_set },
                            );
                        }
                    }
                }
            }
        }
        queues
    }
}

impl<'s> Queue<'s> {
    fn push(&mut self, rank: usize, occurrence: Occurrence<'s>) {
        self.ranks.push(Reverse((rank as u64) << u32::BITS | self.occurrences.len() as u64));
        self.occurrences.push(occurrence);
    }

    fn into_sorted(mut self) -> Vec<Occurrence<'s>> {
        self.ranks.sort_unstable_by_key(|it| it.0);
        self.ranks.iter().map(|rank| self.occurrences[rank.0 as u32 as usize]).collect()
    }

    /// The first nearly always has one, so the rest are not sorted.
    fn witness(self) -> Option<Witness<'s>> {
        let mut ranks = BinaryHeap::from(self.ranks);
        std::iter::from_fn(|| ranks.pop()).find_map(|rank| self.occurrences[rank.0 as u32 as usize].replay())
    }
}
