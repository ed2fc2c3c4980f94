//! The condition under which control gets from the start of a statement to a place inside it.

use std::ops::Range;
use std::rc::Rc;

use super::logic::{all, any, intricate, not, simplify, size, without_queries};
use super::{Frame, Reader};
use crate::call::Condition;
use crate::cpp::source::{Form, Statement};

impl<'a> Reader<'a> {
    /// A loop is taken to run.
    pub fn reach(&self, frame: &Rc<Frame<'a>>, from: &Statement, offset: usize) -> Condition {
        all(from.path_to(offset).into_iter().map(|parent| self.enters(frame, parent, offset)))
    }

    /// Given that control is at `later`, whether it came by `earlier`. `None` if that is in a loop
    /// or a lambda, and so may have run any number of times.
    pub fn comes_before(&self, frame: &Rc<Frame<'a>>, earlier: usize, later: usize) -> Option<Condition> {
        let path = frame.function.body.path_to(earlier);
        let (common, own) = path.split_at(path.iter().take_while(|it| it.range.contains(&later)).count());
        if own.iter().any(|it| it.is_loop() || matches!(it.form, Form::Lambda { .. })) {
            return None;
        }
        let shared = match common.last() {
            Some(Statement { form: Form::If { .. }, .. }) => Condition::NEVER,
            Some(switch @ Statement { form: Form::Switch { .. }, .. }) => self.enters(frame, switch, earlier),
            _ => Condition::ALWAYS,
        };
        Some(all([shared].into_iter().chain(own.iter().map(|parent| self.enters(frame, parent, earlier)))))
    }

    /// Whether control gets to the child of `parent` that holds `offset`.
    pub(super) fn enters(&self, frame: &Rc<Frame<'a>>, parent: &Statement, offset: usize) -> Condition {
        let before = parent.before(offset);
        self.spend(before.len() / 32);
        let enters = self.step(|| self.enters_after(frame, parent, before, offset)).unwrap_or_else(intricate);
        self.spend(size(&enters));
        enters
    }

    fn enters_after(
        &self,
        frame: &Rc<Frame<'a>>,
        parent: &Statement,
        before: &[Statement],
        offset: usize,
    ) -> Condition {
        match &parent.form {
            Form::Block => all(before.iter().filter(|it| it.may_leave).map(|it| self.passes(frame, it))),
            Form::If { condition } if offset >= condition.end && before.is_empty() => {
                self.truth(frame, condition)
            }
            Form::If { condition } if offset >= condition.end => not(self.truth(frame, condition)),
            Form::Switch { subject } if offset >= subject.end => {
                self.runs_through(frame, parent, subject, before)
            }
            _ => Condition::ALWAYS,
        }
    }

    /// Whether control comes out at the end of `start`, which is the first part of a `switch`.
    fn runs_through(
        &self,
        frame: &Rc<Frame<'a>>,
        switch: &Statement,
        subject: &Range<usize>,
        start: &[Statement],
    ) -> Condition {
        let matches = |label: &Range<usize>| {
            let [subject_text, label_text] = [subject, label].map(|range| frame.function.text(range));
            let opaque = || Condition::Query(format!("({subject_text} == {label_text})").as_str().into());
            self.value(frame, subject).equals(&self.value(frame, label)).unwrap_or_else(opaque)
        };
        let labels = switch.children.iter().filter_map(|child| match &child.form {
            Form::Label(value) => value.as_ref(),
            _ => None,
        });
        let (mut entries, mut passed) = (Vec::new(), Condition::ALWAYS);
        for statement in start.iter().rev() {
            match &statement.form {
                Form::Label(Some(label)) => entries.push(all([matches(label), passed.clone()])),
                Form::Label(None) => {
                    entries.push(all([not(any(labels.clone().map(matches))), passed.clone()]))
                }
                _ => passed = all([self.passes(frame, statement), passed]),
            }
            self.spend(1 + size(&passed));
            if self.is_exhausted() {
                return intricate();
            } else if passed == Condition::NEVER {
                break;
            }
        }
        any(entries)
    }

    /// Whether control goes on to the next statement.
    fn passes(&self, frame: &Rc<Frame<'a>>, statement: &Statement) -> Condition {
        if !statement.may_leave || statement.is_loop() {
            return Condition::ALWAYS;
        }
        let frame = frame.up_to(statement.range.end);
        if let Some(known) = frame.passages.borrow().get(&statement.range.start) {
            self.spend(size(known));
            return known.clone();
        }
        // An abort that checks the backend's own state says nothing about the ABI.
        let weigh = |passes| if jumps(statement) { passes } else { without_queries(passes) };
        let passes = self.step(|| match (&statement.form, statement.children.as_slice()) {
            (Form::Block, children) => all(children.iter().map(|child| self.passes(frame, child))),
            (Form::If { condition }, [yes, no @ ..]) => {
                let (yes, no) = (self.passes(frame, yes), all(no.iter().map(|no| self.passes(frame, no))));
                if yes == no {
                    return yes;
                }
                let holds = self.truth(frame, condition);
                all([any([not(holds.clone()), yes]), any([holds, no])])
            }
            (Form::Switch { .. }, _) => {
                let exits =
                    statement.descendants().filter(|it| leaves_switch(it) || matches!(it.form, Form::Abort));
                let taken = exits.map(|exit| self.reach(frame, statement, exit.range.start));
                simplify(&weigh(not(any(taken))))
            }
            _ => Condition::NEVER,
        });
        let passes = weigh(passes.unwrap_or_else(intricate));
        frame.passages.borrow_mut().insert(statement.range.start, passes.clone());
        passes
    }
}

fn leaves_switch(statement: &Statement) -> bool {
    matches!(statement.form, Form::Return(_) | Form::Continue)
}

/// Whether it has a way out other than an abort.
fn jumps(statement: &Statement) -> bool {
    match statement.form {
        Form::Break | Form::Return(_) | Form::Continue => true,
        Form::Switch { .. } => statement.descendants().any(leaves_switch),
        _ => statement.children.iter().any(|child| child.may_leave && jumps(child)),
    }
}
