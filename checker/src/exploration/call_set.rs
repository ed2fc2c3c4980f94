//! Partly known calls.

use smallvec::SmallVec;

use super::Fork;
use crate::call::{Assumption, Condition, MachineSet, Query, Question};
use crate::config::Settings;
use crate::span::Name;
use crate::types::Flags;

/// The calling conventions that any function may be given, by a front end or by the optimizer.
pub(crate) const GENERAL_CALLING_CONVS: [&str; 3] = ["C", "Fast", "Cold"];
/// The most ways in which one condition is tried.
const MAX_TRIES: usize = 20_000;

/// What has been decided about a call. It stands for every call that agrees with it.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct CallSet {
    pub calling_conv: Option<Name>,
    /// Ids ruled out, while `calling_conv` is open.
    other_calling_convs: SmallVec<[Name; 4]>,
    pub is_variadic: Option<bool>,
    /// Sorted by query.
    answers: SmallVec<[Assumption; 4]>,
    other_machines: MachineSet,
}

/// `SmallVec` would clone its items one by one.
impl Clone for CallSet {
    fn clone(&self) -> Self {
        let (other_calling_convs, answers) =
            (SmallVec::from_slice(&self.other_calling_convs), SmallVec::from_slice(&self.answers));
        Self { other_calling_convs, answers, ..*self }
    }
}

impl CallSet {
    /// What the settings decide.
    pub(crate) fn of(settings: &Settings) -> Self {
        let mut call_set =
            Self { calling_conv: settings.calling_conv.as_deref().map(Name::from), ..Self::default() };
        settings.assume.iter().for_each(|&assumption| call_set.assume(assumption));
        call_set
    }

    /// Reopens those of the queries answered "no" that `reopens` accepts.
    pub(crate) fn forget_denials(&mut self, reopens: impl Fn(Query) -> bool) {
        self.answers.retain(|answer| answer.holds || !reopens(answer.query));
    }

    pub(crate) fn assumptions(&self) -> &[Assumption] {
        &self.answers
    }

    pub(crate) fn answer(&self, query: Query) -> Option<bool> {
        self.answers.iter().find(|answer| answer.query == query).map(|answer| answer.holds)
    }

    pub(crate) fn allows_calling_conv(&self, id: Name) -> bool {
        self.known(Question::CallingConv(id)) != Some(false)
    }

    /// Those that it has not ruled out.
    pub(crate) fn machines(&self) -> MachineSet {
        MachineSet(!self.other_machines.0)
    }

    /// Whether any function may be given its calling convention.
    pub(crate) fn is_general(&self) -> bool {
        self.calling_conv.is_none_or(|id| GENERAL_CALLING_CONVS.contains(&&*id))
    }

    /// Its calling convention and its answers, as a condition.
    pub(crate) fn condition(&self) -> Condition {
        let chosen = self.calling_conv.map(Condition::CallingConv);
        let machines = (self.other_machines.0 != 0).then(|| Condition::Machine(self.machines()));
        Condition::All(
            chosen
                .into_iter()
                .chain(machines)
                .chain(self.answers.iter().map(|&answer| answer.into()))
                .collect(),
        )
    }

    /// Decides a query, in the place of any earlier answer.
    pub(crate) fn assume(&mut self, assumption: Assumption) {
        self.forget(assumption.query);
        self.decide(Question::Query(assumption.query), assumption.holds);
    }

    pub(crate) fn forget(&mut self, query: Query) {
        self.answers.retain(|answer| answer.query != query);
    }

    /// Whether every call that `self` stands for is one that `wider` stands for.
    pub(crate) fn implies(&self, wider: &CallSet) -> bool {
        wider.decisions().all(|(question, answer)| self.known(question) == Some(answer))
    }

    /// Whether some call agrees with both.
    pub(crate) fn is_compatible(&self, other: &CallSet) -> bool {
        other.decisions().all(|(question, answer)| self.known(question) != Some(!answer))
    }

    /// The calls that agree with both.
    pub(crate) fn meet(&self, other: &CallSet) -> Option<CallSet> {
        self.is_compatible(other).then(|| self.with(other.decisions()))
    }

    /// What both have decided alike.
    pub(crate) fn shared_with(&self, other: &CallSet) -> CallSet {
        let ruled_out = other.other_calling_convs.iter().map(|&id| (Question::CallingConv(id), false));
        let shared = |&(question, answer): &(Question, bool)| {
            [self, other].iter().all(|call_set| call_set.known(question) == Some(answer))
        };
        let other_machines = MachineSet(self.other_machines.0 & other.other_machines.0);
        CallSet {
            other_machines,
            ..CallSet::default().with(self.decisions().chain(ruled_out).filter(shared))
        }
    }

    /// The value of a condition, if what is decided settles it.
    pub(crate) fn evaluate(&self, condition: &Condition, flags: Flags) -> Option<bool> {
        self.settle(condition, flags).ok()
    }

    /// Fails with the first open test that it hangs on.
    #[inline]
    fn settle<'c>(&self, condition: &'c Condition, flags: Flags) -> Result<bool, &'c Condition> {
        match condition.question() {
            Some(Question::Flag(flag)) => Ok(flags.intersects(flag)),
            Some(question) => self.known(question).ok_or(condition),
            None => self.settle_compound(condition, flags),
        }
    }

    fn settle_compound<'c>(&self, condition: &'c Condition, flags: Flags) -> Result<bool, &'c Condition> {
        let (terms, deciding) = match condition {
            Condition::Not(inner) => return self.settle(inner, flags).map(|value| !value),
            Condition::All(terms) => (terms, false),
            Condition::Any(terms) => (terms, true),
            test => return Err(test),
        };
        let mut result = Ok(!deciding);
        for term in terms {
            match self.settle(term, flags) {
                Ok(value) if value == deciding => return Ok(deciding),
                Ok(_) => {}
                Err(open) => result = result.and(Err(open)),
            }
        }
        result
    }

    /// The value of a condition when all that is open is false, as in a layout.
    pub(crate) fn holds_by_default(&self, condition: &Condition) -> bool {
        condition.holds(Flags::empty(), &mut Fork::new(self))
    }

    /// The call set with just enough more decided to make a condition hold. False answers come first,
    /// so that the result is the plainest subtarget.
    pub(crate) fn satisfying(&self, condition: &Condition, flags: Flags) -> Option<CallSet> {
        self.satisfying_all(&[condition], flags)
    }

    pub(crate) fn satisfying_all(&self, conditions: &[&Condition], flags: Flags) -> Option<CallSet> {
        self.search(conditions, flags, &mut { MAX_TRIES })
    }

    /// Those of its calls that are on these machines, of which it must allow some.
    pub(crate) fn on(&self, machines: MachineSet) -> CallSet {
        self.with([(Question::Machine(machines), true)])
    }

    /// Those of its calls that have this calling convention, if there are any.
    pub(crate) fn under(&self, id: Name) -> Option<CallSet> {
        self.allows_calling_conv(id).then(|| self.with([(Question::CallingConv(id), true)]))
    }

    fn search(&self, conditions: &[&Condition], flags: Flags, budget: &mut usize) -> Option<CallSet> {
        *budget = budget.checked_sub(1)?;
        let mut open = None;
        for &condition in conditions {
            match self.settle(condition, flags) {
                Ok(holds) => holds.then_some(())?,
                Err(test) => open = open.or(Some(test)),
            }
        }
        let Some(open) = open else { return Some(self.clone()) };
        let question = open.question()?;
        [false, true]
            .into_iter()
            .find_map(|answer| self.with([(question, answer)]).search(conditions, flags, budget))
    }

    #[inline]
    pub(super) fn known(&self, question: Question) -> Option<bool> {
        match (question, self.calling_conv) {
            (Question::CallingConv(id), Some(actual)) => Some(id == actual),
            (Question::CallingConv(id), None) => self.other_calling_convs.contains(&id).then_some(false),
            (Question::Variadic, _) => self.is_variadic,
            (Question::Flag(_), _) => None,
            (Question::Query(query), _) => self.answer(query),
            (Question::Machine(asked), _) => match self.machines().0 & asked.0 {
                0 => Some(false),
                both => (both == self.machines().0).then_some(true),
            },
        }
    }

    fn decisions(&self) -> impl Iterator<Item = (Question, bool)> {
        let chosen = self.calling_conv.map(|id| (Question::CallingConv(id), true));
        let variadic = self.is_variadic.map(|answer| (Question::Variadic, answer));
        let answers = self.answers.iter().map(|answer| (Question::Query(answer.query), answer.holds));
        let ruled_out = self.other_calling_convs.iter().map(|&id| (Question::CallingConv(id), false));
        let machines =
            (self.other_machines.0 != 0).then_some((Question::Machine(self.other_machines), false));
        chosen.into_iter().chain(variadic).chain(answers).chain(ruled_out).chain(machines)
    }

    pub(super) fn with(&self, decisions: impl IntoIterator<Item = (Question, bool)>) -> CallSet {
        let mut call_set = self.clone();
        decisions.into_iter().for_each(|(question, answer)| call_set.decide(question, answer));
        call_set
    }

    fn decide(&mut self, question: Question, holds: bool) {
        match question {
            _ if self.known(question).is_some() => {}
            Question::CallingConv(id) if holds => {
                self.calling_conv = Some(id);
                self.other_calling_convs.clear();
            }
            Question::CallingConv(id) => {
                let index = self.other_calling_convs.partition_point(|other| address(*other) < address(id));
                self.other_calling_convs.insert(index, id);
            }
            Question::Variadic => self.is_variadic = Some(holds),
            Question::Flag(_) => {}
            Question::Machine(asked) => self.other_machines.0 |= if holds { !asked.0 } else { asked.0 },
            Question::Query(query) => {
                let index = self.answers.partition_point(|answer| answer.query < query);
                self.answers.insert(index, Assumption { query, holds });
            }
        }
    }
}

/// A cheap order, which only makes equal call sets compare equal.
fn address(name: Name) -> *const u8 {
    name.as_ptr()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn query(name: &str) -> Condition {
        Condition::Query(name.into())
    }

    #[test]
    fn satisfying_prefers_false_and_finds_contradictions() {
        let either = Condition::Any(vec![query("a()"), !query("b()")]);
        let call_set = CallSet::default().satisfying(&either, Flags::empty()).unwrap();
        assert!(call_set.assumptions().iter().all(|assumption| !assumption.holds));
        let never = Condition::All(vec![query("a()"), !query("a()")]);
        assert_eq!(CallSet::default().satisfying(&never, Flags::empty()), None);
    }
}
