//! Questions about a call, and the enumeration of their answers.

use smallvec::SmallVec;

use super::{Call, Condition, MachineSet, Query};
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
