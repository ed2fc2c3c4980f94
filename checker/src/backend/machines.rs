//! Which of a backend's machines a question is about.

use std::sync::Arc;

use super::{Backend, QueryError, Setup, Wish};
use crate::analysis::Analysis;
use crate::assignment::{AssignFn, Sides};
use crate::call::{Assumption, Condition, Machine};
use crate::config::{MachineChoice, Settings};
use crate::cpp::Stop;
use crate::exploration::CallSet;
use crate::machine::Instance;
use crate::span::Name;
use crate::types::{Flags, ValueType};

/// One of the machines whose layouts differ.
#[derive(Clone, Debug)]
pub struct ListedMachine {
    pub machine: Machine,
    /// Sorted.
    pub legal_types: Vec<ValueType>,
    pub hw_mode: Option<Name>,
}

impl Backend {
    /// The default first. There are none if the backend has no subtarget in C++.
    pub fn listed_machines(&self) -> Result<Vec<ListedMachine>, QueryError> {
        if let Some(Stop::Unknown { reason, .. }) = &self.factory.obstacle {
            return Err(QueryError(format!("this backend's subtarget cannot be constructed: {reason}")));
        }
        let listed = |it: &Arc<Instance>| {
            Some(ListedMachine {
                machine: it.machine.clone()?,
                legal_types: it.legal_types(),
                hw_mode: it.hw_mode,
            })
        };
        Ok(self.machines.list.iter().filter_map(listed).collect())
    }

    /// For the calls of `call_set`, on its first machine, with the convention that the lowering picks.
    pub(crate) fn setup_in(&self, call_set: &CallSet, is_results: bool) -> Result<Setup<'_>, QueryError> {
        let instance = self.machines.list.get(call_set.machines().0.trailing_zeros() as usize);
        let given = instance.and_then(|it| it.machine.clone()).unwrap_or_default();
        let (assume, calling_conv) =
            (call_set.assumptions().to_vec(), call_set.calling_conv.map(|id| id.to_string()));
        let wish = Wish {
            convention: None,
            is_results,
            machine: MachineChoice { given, ..MachineChoice::default() },
        };
        self.setup_for(&wish, &Settings { assume, calling_conv, ..Settings::default() })
    }

    /// Both sides of an entry convention's calls in `call_set`.
    pub(crate) fn sides<'a>(&'a self, analysis: &'a Analysis, call_set: &'a CallSet) -> Option<Sides<'a>> {
        Some(Sides {
            request: analysis.request(call_set),
            instance: self.facts.instance(call_set.machines())?,
        })
    }

    /// The listed machines on which a call comes to the convention; all, if none does.
    pub fn machines_for(&self, convention: Name) -> Vec<Machine> {
        let base = CallSet::of(&self.config.settings_for(&convention));
        let reaching = self.assign_fn(convention).map_or_else(
            |_| Vec::new(),
            |assign_fn| self.reaching(assign_fn, &base).map(|it| it.0).collect(),
        );
        let listed = self
            .machines
            .list
            .iter()
            .enumerate()
            .filter(|(index, _)| reaching.is_empty() || reaching.contains(index));
        listed.filter_map(|(_, instance)| instance.machine.clone()).collect()
    }

    /// Whether some call on a machine comes to the convention, going by the listed one that is most like it.
    pub(crate) fn is_reached_on(&self, convention: Name, instance: &Instance) -> bool {
        let unlikeness = |listed: &&Arc<Instance>| {
            let disagreements =
                self.queries.iter().filter(|&&it| listed.fixed_answer(it) != instance.fixed_answer(it));
            (disagreements.count(), listed.machine != instance.machine, listed.triple() != instance.triple())
        };
        let like = self.machines.list.iter().min_by_key(unlikeness).and_then(|it| it.machine.as_ref());
        like.is_none_or(|like| self.machines_for(convention).contains(like))
    }

    fn reaching(&self, assign_fn: AssignFn, base: &CallSet) -> impl Iterator<Item = (usize, CallSet)> {
        (0..self.machines.list.len()).filter_map(move |index| {
            let mut call_set =
                base.satisfying(&Condition::from(self.machines.only(index)), Flags::empty())?;
            let open =
                self.answers_of(&self.machines.list[index]).filter(|it| base.answer(it.query).is_none());
            open.for_each(|answer| call_set.assume(answer));
            Some((index, self.call_set_reaching(assign_fn, &call_set)?))
        })
    }

    /// What a machine says to the rules' queries, whatever the call.
    pub(crate) fn answers_of(&self, instance: &Instance) -> impl Iterator<Item = Assumption> {
        self.queries
            .iter()
            .filter_map(|&query| Some(Assumption { query, holds: instance.fixed_answer(query)? }))
    }

    /// The first listed machine on which a call comes to the convention, a C call if any does.
    pub(super) fn machine_reaching(&self, assign_fn: AssignFn, base: &CallSet) -> Option<(usize, CallSet)> {
        let mut first = None;
        for (index, call_set) in self.reaching(assign_fn, base) {
            if call_set.allows_calling_conv("C".into()) {
                return Some((index, call_set));
            }
            first = first.or(Some((index, call_set)));
        }
        first
    }

    /// The first of those that are named, else the first that reaches `assign_fn`, else the default.
    pub(super) fn machine_for(
        &self,
        named: &[Machine],
        assign_fn: Option<AssignFn>,
        base: &CallSet,
    ) -> Result<(Arc<Instance>, usize), QueryError> {
        let reaching =
            || assign_fn.and_then(|assign_fn| self.machine_reaching(assign_fn, base)).map(|(index, _)| index);
        let is_listed = named.is_empty()
            || named.len() > 1 && named.len() == self.machines.list.len() && self.machines.are_chosen;
        if let Some(index) = is_listed.then(reaching).flatten() {
            return Ok((self.machines.list[index].clone(), index));
        }
        let instance = self.factory.make(named.first().unwrap_or(&Machine::default())).map_err(QueryError)?;
        let index = self.machines.list.iter().position(|listed| listed.machine == instance.machine);
        let alike = || {
            assign_fn.map_or(0, |assign_fn| {
                self.machine_like(assign_fn, &self.answers_of(&instance).collect::<Vec<_>>())
            })
        };
        Ok((instance.clone(), index.unwrap_or_else(alike)))
    }

    /// The listed machine that stands for a subtarget of which only these answers are known.
    pub(super) fn machine_like(&self, assign_fn: AssignFn, assume: &[Assumption]) -> usize {
        let reaches = |index| {
            let call_set = CallSet::default().satisfying(&self.machines.only(index).into(), Flags::empty());
            call_set.is_some_and(|call_set| self.call_set_reaching(assign_fn, &call_set).is_some())
        };
        let disagreements = |&index: &usize| {
            let is_assumed = |query| assume.iter().rfind(|it| it.query == query).is_some_and(|it| it.holds);
            let differs = |&query: &_| {
                self.machines.list[index].fixed_answer(query).is_some_and(|holds| holds != is_assumed(query))
            };
            let given = assume.iter().map(|it| it.query).filter(differs).count();
            (!reaches(index), given, self.queries.iter().copied().filter(differs).count())
        };
        (0..self.machines.list.len()).min_by_key(disagreements).unwrap_or(0)
    }
}
