//! Questions about a call, and the enumeration of their answers.

use std::sync::RwLock;

use smallvec::SmallVec;

use super::{Call, Condition, MachineSet, Query};
use crate::parallel::{reading, writing};
use crate::span::Name;
use crate::types::Flags;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    CallingConv(Name),
    Variadic,
    Query(Query),
    Machine(MachineSet),
    Flag(Flags),
}

impl From<Question> for Condition {
    fn from(question: Question) -> Self {
        match question {
            Question::CallingConv(id) => Self::CallingConv(id),
            Question::Variadic => Self::Variadic,
            Question::Query(query) => Self::Query(query),
            Question::Machine(machines) => Self::Machine(machines),
            Question::Flag(flag) => Self::Flag(flag),
        }
    }
}

impl Condition {
    /// What it asks, if it is a plain test.
    #[inline]
    pub(crate) fn question(&self) -> Option<Question> {
        Some(match *self {
            Self::CallingConv(id) => Question::CallingConv(id),
            Self::Variadic => Question::Variadic,
            Self::Query(query) => Question::Query(query),
            Self::Machine(machines) => Question::Machine(machines),
            Self::Flag(flag) => Question::Flag(flag),
            Self::Not(_) | Self::All(_) | Self::Any(_) => return None,
        })
    }
}

/// The answers of one run of some code. It says "no" to what is new.
#[derive(Default)]
pub(crate) struct Answers {
    given: SmallVec<[(Question, bool); 16]>,
    /// How many of them this run has come to.
    asked: usize,
}

impl Answers {
    pub(crate) fn so_far(&self) -> &[(Question, bool)] {
        &self.given[..self.asked]
    }

    pub(crate) fn ask(&mut self, question: Question) -> bool {
        for &(earlier, answer) in self.so_far() {
            match (earlier, question) {
                _ if earlier == question => return answer,
                (Question::CallingConv(_), Question::CallingConv(_)) if answer => return false,
                _ => {}
            }
        }
        if self.asked == self.given.len() {
            self.given.push((question, false));
        }
        self.asked += 1;
        self.given[self.asked - 1].1
    }

    /// Gets ready for a run that says "yes" where this one last said "no". False if there is no such place.
    pub(crate) fn advance(&mut self) -> bool {
        let Some(last_no) = self.so_far().iter().rposition(|answer| !answer.1) else { return false };
        self.given.truncate(last_no + 1);
        (self.given[last_no].1, self.asked) = (true, 0);
        true
    }
}

/// Makes a `Call` of anything that answers questions.
pub(super) struct Answering<F>(pub F);

impl<F: FnMut(Question) -> bool> Call for Answering<F> {
    fn has_calling_conv(&mut self, id: Name) -> bool {
        self.0(Question::CallingConv(id))
    }

    fn is_variadic(&mut self) -> bool {
        self.0(Question::Variadic)
    }

    fn holds(&mut self, query: Query) -> bool {
        self.0(Question::Query(query))
    }

    fn holds_for_part(&mut self, query: Query) -> bool {
        self.holds(query)
    }

    fn has_flag(&mut self, flag: Flags) -> bool {
        self.0(Question::Flag(flag))
    }
}

/// The results of some code that depends on nothing but what it asks of the call.
#[derive(Debug)]
pub(crate) struct ByAnswers<T>(RwLock<Tree<T>>);

#[derive(Debug)]
enum Tree<T> {
    Untried,
    Result(T),
    /// What follows "no", and what follows "yes".
    Asks(Question, Box<[Tree<T>; 2]>),
}

impl<T> Default for ByAnswers<T> {
    fn default() -> Self {
        Self(Tree::Untried.into())
    }
}

impl<T: Clone> ByAnswers<T> {
    /// `call` is asked only what `run` would ask it.
    pub(crate) fn get(&self, call: &mut dyn Call, run: impl FnOnce(&mut dyn Call) -> T) -> T {
        let mut ask = |question| Condition::from(question).holds(Flags::empty(), call);
        if let Some(known) = reading(&self.0).find(&mut ask) {
            return known.clone();
        }
        let mut answers = Vec::new();
        let result = run(&mut Answering(|question| {
            let answer = ask(question);
            answers.extend((!answers.contains(&(question, answer))).then_some((question, answer)));
            answer
        }));
        writing(&self.0).insert(&answers, result.clone());
        result
    }
}

impl<T> Tree<T> {
    fn find(&self, ask: &mut impl FnMut(Question) -> bool) -> Option<&T> {
        let mut tree = self;
        while let Self::Asks(question, next) = tree {
            tree = &next[usize::from(ask(*question))];
        }
        if let Self::Result(result) = tree { Some(result) } else { None }
    }

    fn insert(&mut self, answers: &[(Question, bool)], result: T) {
        let mut tree = self;
        for &(question, answer) in answers {
            if !matches!(tree, Self::Asks(..)) {
                *tree = Self::Asks(question, [Self::Untried, Self::Untried].into());
            }
            let Self::Asks(_, next) = tree else { return };
            tree = &mut next[usize::from(answer)];
        }
        *tree = Self::Result(result);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_runs_once_for_the_answers_that_it_asks_for() {
        let (results, mut runs) = (ByAnswers::default(), 0);
        let mut result_for = |yes: &[&str]| {
            let mut call = Answering(|it| matches!(it, Question::Query(query) if yes.contains(&&*query)));
            results.get(&mut call, |call| {
                runs += 1;
                call.holds("a()".into()) && call.holds("b()".into())
            })
        };
        let calls: [&[&str]; 5] = [&[], &["b()"], &["a()"], &["a()", "b()"], &["a()", "b()", "c()"]];
        assert_eq!(calls.map(&mut result_for), [false, false, false, true, true]);
        assert_eq!(runs, 3);
    }
}
