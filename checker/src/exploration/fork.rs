//! Runs code under every way to answer what a call set leaves open.

use super::CallSet;
use crate::call::{Answers, Call, MachineSet, Query, Question};
use crate::span::Name;

/// The most ways in which one walk is tried.
const MAX_FORKS: usize = 20_000;

/// There were more ways than `MAX_FORKS`, or than the budget allows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OutOfBudget;

impl CallSet {
    /// Runs `run` once for each way to answer what it asks and this call set leaves open.
    pub(crate) fn fork<T>(
        &self,
        mut run: impl FnMut(&mut Fork<'_>) -> T,
        mut each: impl FnMut(&Fork<'_>, T),
    ) -> Result<usize, OutOfBudget> {
        let mut fork = Fork::new(self);
        for count in 1..=MAX_FORKS {
            let result = run(&mut fork);
            each(&fork, result);
            if !fork.answers.advance() {
                return Ok(count);
            }
            (fork.part_queries, fork.affirms_part_query) = (0, false);
        }
        Err(OutOfBudget)
    }
}

/// One set of answers to what a call set leaves open.
pub(crate) struct Fork<'w> {
    base: &'w CallSet,
    answers: Answers,
    part_queries: u32,
    affirms_part_query: bool,
}

impl<'w> Fork<'w> {
    /// Answers "no" to all that `base` leaves open.
    pub(crate) fn new(base: &'w CallSet) -> Self {
        Self { base, answers: Answers::default(), part_queries: 0, affirms_part_query: false }
    }

    pub(crate) fn call_set(&self) -> CallSet {
        self.call_set_after(self.decisions())
    }

    /// Whether the run took something for true of its part that no signature can say.
    pub(crate) fn affirms_part_query(&self) -> bool {
        self.affirms_part_query
    }

    /// The call set as it was after so many decisions.
    pub(crate) fn call_set_after(&self, decisions: usize) -> CallSet {
        self.base.with(self.answers.so_far()[..decisions].iter().copied())
    }

    /// The call set if the decision after so many had gone the other way.
    pub(crate) fn call_set_instead(&self, decisions: usize) -> Option<CallSet> {
        let &(question, answer) = self.answers.so_far().get(decisions)?;
        Some(self.base.with(self.answers.so_far()[..decisions].iter().copied().chain([(question, !answer)])))
    }

    #[inline]
    fn ask(&mut self, question: Question) -> bool {
        if let Some(answer) = self.base.known(question) {
            return answer;
        }
        if let Question::Machine(_) = question
            && let Some(answer) = self.call_set().known(question)
        {
            return answer;
        }
        self.answers.ask(question)
    }
}

impl Call for Fork<'_> {
    fn has_calling_conv(&mut self, id: Name) -> bool {
        self.ask(Question::CallingConv(id))
    }

    fn is_variadic(&mut self) -> bool {
        self.ask(Question::Variadic)
    }

    fn holds(&mut self, query: Query) -> bool {
        self.ask(Question::Query(query))
    }

    /// Answered alike for all parts, as a layout does. The walk marks the rule as inexact.
    fn holds_for_part(&mut self, query: Query) -> bool {
        self.part_queries += 1;
        let holds = self.holds(query);
        self.affirms_part_query |= holds;
        holds
    }

    fn is_on(&mut self, machines: MachineSet) -> bool {
        self.ask(Question::Machine(machines))
    }

    fn part_queries(&self) -> u32 {
        self.part_queries
    }

    fn decisions(&self) -> usize {
        self.answers.so_far().len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_is_forked_only_where_it_is_asked() {
        let mut results = Vec::new();
        let run = |call: &mut Fork<'_>| {
            call.holds("a()".into()) && call.holds("b()".into()) && call.holds("a()".into())
        };
        CallSet::default()
            .fork(run, |fork, result| results.push((fork.call_set().assumptions().len(), result)))
            .unwrap();
        assert_eq!(results, [(1, false), (2, false), (2, true)]);
    }

    #[test]
    fn calling_conventions_exclude_each_other() {
        let run = |call: &mut Fork<'_>| {
            (call.has_calling_conv("Fast".into()), call.has_calling_conv("Cold".into()))
        };
        let mut results = Vec::new();
        CallSet::default().fork(run, |_, result| results.push(result)).unwrap();
        assert_eq!(results, [(false, false), (false, true), (true, false)]);
    }
}
