//! Keeps the results of some code that depends on nothing but what it asks of the call.

use std::sync::RwLock;

use super::{Ask, Call, Query};
use crate::parallel::{reading, writing};
use crate::span::{Name, Names};
use crate::types::Flags;

#[derive(Debug)]
pub(crate) struct ByAnswers<T>(RwLock<Tree<T>>);

#[derive(Debug)]
enum Tree<T> {
    Untried,
    Result(T),
    /// What follows "no", and what follows "yes".
    Asks(Ask, Box<[Tree<T>; 2]>),
}

/// Hands each question on, and notes it once.
struct Recorder<'a> {
    inner: &'a mut dyn Call,
    answers: Vec<(Ask, bool)>,
}

impl<T> Default for ByAnswers<T> {
    fn default() -> Self {
        Self(Tree::Untried.into())
    }
}

impl<T: Clone> ByAnswers<T> {
    /// `call` is asked only what `run` would ask it.
    pub(crate) fn get(&self, call: &mut dyn Call, run: impl FnOnce(&mut dyn Call) -> T) -> T {
        if let Some(known) = reading(&self.0).find(call) {
            return known.clone();
        }
        let mut recorder = Recorder { inner: call, answers: Vec::new() };
        let result = run(&mut recorder);
        writing(&self.0).insert(&recorder.answers, result.clone());
        result
    }
}

impl<T> Tree<T> {
    fn find(&self, call: &mut dyn Call) -> Option<&T> {
        let mut tree = self;
        while let Self::Asks(asked, next) = tree {
            tree = &next[usize::from(asked.put_to(call))];
        }
        if let Self::Result(result) = tree { Some(result) } else { None }
    }

    fn insert(&mut self, answers: &[(Ask, bool)], result: T) {
        let mut tree = self;
        for &(asked, answer) in answers {
            if !matches!(tree, Self::Asks(..)) {
                *tree = Self::Asks(asked, [Self::Untried, Self::Untried].into());
            }
            let Self::Asks(_, next) = tree else { return };
            tree = &mut next[usize::from(answer)];
        }
        *tree = Self::Result(result);
    }
}

impl Recorder<'_> {
    fn ask(&mut self, asked: Ask) -> bool {
        let known = self.answers.iter().find(|it| it.0 == asked).map(|it| it.1);
        known.unwrap_or_else(|| {
            let answer = asked.put_to(self.inner);
            self.answers.push((asked, answer));
            answer
        })
    }
}

impl Call for Recorder<'_> {
    fn has_calling_conv(&mut self, id: Name) -> bool {
        self.ask(Ask::CallingConv(id))
    }

    fn has_any_calling_conv(&mut self, ids: Names) -> bool {
        self.ask(Ask::AnyCallingConv(ids))
    }

    fn is_variadic(&mut self) -> bool {
        self.ask(Ask::Variadic)
    }

    fn holds(&mut self, query: Query) -> bool {
        self.ask(Ask::Query(query))
    }

    fn holds_for_part(&mut self, query: Query) -> bool {
        self.holds(query)
    }

    fn has_flag(&mut self, flag: Flags) -> bool {
        self.ask(Ask::Flag(flag))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::call::answers::Answering;
    use crate::call::{Decisions, Question};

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

    #[test]
    fn calling_conventions_that_are_asked_for_together_share_a_run_and_are_still_told_apart() {
        let (results, mut runs) = (ByAnswers::default(), 0);
        let ids = ["Fast", "Cold", "Tail"].map(Name::from);
        let decisions = Decisions::of(99, |call| {
            results.get(call, |call| {
                runs += 1;
                call.has_any_calling_conv(ids.to_vec().into()) && !call.has_calling_conv(ids[1])
            })
        });
        assert_eq!(decisions.results().copied().collect::<Vec<_>>(), [false, true, false, true]);
        assert_eq!(runs, 3);
    }
}
