//! Which of a backend's machines a question is about.

use std::sync::Arc;

use super::{Backend, QueryError, Setup, Wish};
use crate::assignment::{Entry, Sides};
use crate::call::{Assumption, Condition, Machine};
use crate::config::{MachineChoice, Settings};
use crate::exploration::World;
use crate::machine::Instance;
use crate::span::Name;
use crate::survey::Survey;
use crate::types::Flags;

impl Backend {
    /// For the calls of `world`, on its first machine, with the convention that the lowering picks.
    pub(crate) fn setup_in(&self, world: &World, is_results: bool) -> Result<Setup<'_>, QueryError> {
        let instance = self.machines.list.get(world.machines().0.trailing_zeros() as usize);
        let given = instance.and_then(|it| it.machine.clone()).unwrap_or_default();
        let (assume, calling_conv) =
            (world.assumptions().to_vec(), world.calling_conv.map(|id| id.to_string()));
        let wish = Wish {
            convention: None,
            is_results,
            machine: MachineChoice { given, ..MachineChoice::default() },
        };
        self.setup_for(&wish, &Settings { assume, calling_conv, ..Settings::default() })
    }

    /// Both sides of a root's calls in `world`.
    pub(crate) fn sides<'a>(&'a self, survey: &'a Survey, world: &'a World) -> Option<Sides<'a>> {
        Some(Sides { request: survey.request(world), instance: self.facts.instance(world.machines())? })
    }

    /// The listed machines on which a call comes to the convention; all, if none does.
    pub fn machines_for(&self, convention: Name) -> Vec<Machine> {
        let base = World::of(&self.config.settings_for(&convention));
        let reaching = self
            .entry(convention)
            .map_or_else(|_| Vec::new(), |entry| self.reaching(entry, &base).map(|it| it.0).collect());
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
        let triple = |it: &Instance| it.machine.as_ref().map(|machine| machine.triple.clone());
        let unlikeness = |listed: &&Arc<Instance>| {
            let disagreements =
                self.queries.iter().filter(|&&it| listed.fixed_answer(it) != instance.fixed_answer(it));
            (disagreements.count(), listed.machine != instance.machine, triple(listed) != triple(instance))
        };
        let like = self.machines.list.iter().min_by_key(unlikeness).and_then(|it| it.machine.as_ref());
        like.is_none_or(|like| self.machines_for(convention).contains(like))
    }

    fn reaching(&self, entry: Entry, base: &World) -> impl Iterator<Item = (usize, World)> {
        (0..self.machines.list.len()).filter_map(move |index| {
            let mut world = base.satisfying(&Condition::from(self.machines.only(index)), Flags::empty())?;
            let open =
                self.answers_of(&self.machines.list[index]).filter(|it| base.answer(it.query).is_none());
            open.for_each(|answer| world.assume(answer));
            Some((index, self.world_reaching(entry, &world)?))
        })
    }

    /// What a machine says to the rules' queries, whatever the call.
    pub fn answers_of(&self, instance: &Instance) -> impl Iterator<Item = Assumption> {
        self.queries
            .iter()
            .filter_map(|&query| Some(Assumption { query, holds: instance.fixed_answer(query)? }))
    }

    /// The first listed machine on which a call comes to the convention, a C call if any does.
    pub(super) fn machine_reaching(&self, entry: Entry, base: &World) -> Option<(usize, World)> {
        let mut first = None;
        for (index, world) in self.reaching(entry, base) {
            if world.allows_calling_conv("C".into()) {
                return Some((index, world));
            }
            first = first.or(Some((index, world)));
        }
        first
    }

    /// The first of those that are named, else the first that reaches `entry`, else the default.
    pub(super) fn machine_for(
        &self,
        named: &[Machine],
        entry: Option<Entry>,
        base: &World,
    ) -> Result<(Arc<Instance>, usize), QueryError> {
        let reaching = || entry.and_then(|entry| self.machine_reaching(entry, base)).map(|(index, _)| index);
        let is_listed = named.is_empty()
            || named.len() > 1 && named.len() == self.machines.list.len() && self.machines.are_chosen;
        if let Some(index) = is_listed.then(reaching).flatten() {
            return Ok((self.machines.list[index].clone(), index));
        }
        let instance = self.factory.make(named.first().unwrap_or(&Machine::default())).map_err(QueryError)?;
        let index = self.machines.list.iter().position(|listed| listed.machine == instance.machine);
        let alike = || {
            entry.map_or(0, |entry| self.machine_like(entry, &self.answers_of(&instance).collect::<Vec<_>>()))
        };
        Ok((instance.clone(), index.unwrap_or_else(alike)))
    }

    /// The listed machine that stands for a subtarget of which only these answers are known.
    pub(super) fn machine_like(&self, entry: Entry, assume: &[Assumption]) -> usize {
        let reaches = |index| {
            let world = World::default().satisfying(&self.machines.only(index).into(), Flags::empty());
            world.is_some_and(|world| self.world_reaching(entry, &world).is_some())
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
