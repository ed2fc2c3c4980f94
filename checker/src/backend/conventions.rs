//! Conventions by name: which there are, what each is for, and which calls come to it.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Backend, QueryError};
use crate::analysis::names::role_from_name;
use crate::analysis::{EntryConvention, Standing};
use crate::assignment::{AssignFn, Vocabulary};
use crate::call::{Condition, Query, Role};
use crate::exploration::CallSet;
use crate::machine::facts::ConventionUse;
use crate::span::Name;
use crate::spelling::nearest;
use crate::target::ConventionId;
use crate::types::{Direction, Flags};

/// How many names an error lists when none is near.
const LISTED_NAMES: usize = 12;

/// What can change a convention's layouts, besides the signature.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choices {
    /// Those that the rules ask come first, then those that decide the legal types.
    pub queries: Vec<Query>,
    /// `C` comes first.
    pub calling_convs: Vec<Name>,
}

impl Backend {
    /// Those defined in TableGen, then those written wholly in C++.
    pub fn convention_names(&self) -> Vec<Name> {
        let generated = self.target.conventions.iter().map(|convention| convention.name);
        generated.chain(self.facts.uses.iter().map(|used| used.convention)).unique().collect()
    }

    /// The convention of that name, or without one the main convention for arguments.
    pub fn convention(&self, name: Option<&str>) -> Result<Name, QueryError> {
        let Some(name) = name else {
            let none = || QueryError("there is no calling convention here".into());
            return self.main_convention(false).ok_or_else(none);
        };
        self.assign_fn(name.into()).map(|_| name.into())
    }

    pub fn is_for_results(&self, convention: Name) -> bool {
        self.role(convention) == Role::Results
    }

    pub fn role(&self, convention: Name) -> Role {
        let configured = self.config.conventions.get(&*convention).and_then(|settings| settings.role);
        let inferred = || match self.target.convention_named(&convention) {
            Some(id) => self
                .entries_of(id)
                .iter()
                .map(|entry| (entry.standing, entry.role))
                .min()
                .map(|(_, role)| role),
            None => self.uses_of(convention).map(|used| role_of(used.site.direction())).min(),
        };
        configured.or_else(inferred).unwrap_or_else(|| role_from_name(&convention))
    }

    pub fn choices(&self, convention: Name) -> Result<Choices, QueryError> {
        let own = Vocabulary::of(&self.program, self.assign_fn(convention)?);
        let mut of_types = Vocabulary::default();
        let is_configured = self.config.settings_for(&convention).legal.is_some();
        let legal = self.legal.iter().filter(|_| !is_configured);
        legal.for_each(|(_, legality)| of_types.add_condition(&legality.condition));
        Ok(Choices {
            queries: own.queries.iter().chain(&of_types.queries).copied().unique().collect(),
            calling_convs: std::iter::once("C".into()).chain(own.calling_convs).unique().collect(),
        })
    }

    /// C, and all that the rules or the lowering test for.
    pub fn calling_convs(&self) -> Vec<Name> {
        let mut named = Vocabulary::default();
        self.facts.uses.iter().for_each(|used| named.add_condition(&used.condition));
        self.program.all_rules().for_each(|rule| named.add_rule(&self.program, rule));
        std::iter::once("C".into()).chain(named.calling_convs).unique().collect()
    }

    pub(crate) fn assign_fn(&self, name: Name) -> Result<AssignFn, QueryError> {
        if let Some(id) = self.target.convention_named(&name) {
            return Ok(AssignFn::Generated(id));
        }
        if !self.cpp.functions(&name).is_empty() {
            return Ok(AssignFn::Native(name));
        }
        let names = self.convention_names();
        let hint = match nearest(&name, names.iter().map(|name| &**name)) {
            Some(near) => format!("; did you mean `{near}`?"),
            None if names.is_empty() => String::new(),
            None => {
                let more = if names.len() > LISTED_NAMES { " and more" } else { "" };
                format!("; there are {}{more}", names.iter().take(LISTED_NAMES).join(", "))
            }
        };
        Err(QueryError(format!("no calling convention is named `{name}`{hint}")))
    }

    /// A convention's own entry conventions, or if it is only delegated to, those that lead to it.
    pub(crate) fn entries_of(&self, id: ConventionId) -> Vec<&EntryConvention> {
        if self.own_entries(id).any(|entry| entry.standing != Standing::Auxiliary) {
            return self.own_entries(id).collect();
        }
        self.program.leading_to(id).into_iter().flat_map(|caller| self.own_entries(caller)).collect()
    }

    pub(crate) fn own_entries(&self, id: ConventionId) -> impl Iterator<Item = &EntryConvention> {
        let first = self.entries.partition_point(|entry| entry.convention < id);
        self.entries[first..].iter().take_while(move |entry| entry.convention == id)
    }

    pub(super) fn uses_of(&self, convention: Name) -> impl Iterator<Item = &ConventionUse> {
        self.facts.uses.iter().filter(move |used| used.convention == convention)
    }

    /// The plainest call that agrees with `base` and comes to a convention.
    pub(super) fn call_set_reaching(&self, assign_fn: AssignFn, base: &CallSet) -> Option<CallSet> {
        let goal = match assign_fn {
            AssignFn::Generated(id) => id,
            AssignFn::Native(name) => {
                let call_sets = self.uses_of(name).filter_map(|used| satisfying(base, &used.condition));
                return call_sets.min_by_key(unusualness);
            }
        };
        let callers = self.program.leading_to(goal);
        let mut best: Vec<Option<CallSet>> = vec![None; callers.len()];
        let offer = |best: &mut [Option<CallSet>],
                     id: ConventionId,
                     from: &CallSet,
                     condition: &Condition| {
            if let Ok(index) = callers.binary_search(&id) {
                best[index] =
                    best[index].take().into_iter().chain(satisfying(from, condition)).min_by_key(unusualness);
            }
        };
        for entry in callers
            .iter()
            .flat_map(|&id| self.own_entries(id))
            .filter(|it| it.standing != Standing::Auxiliary)
        {
            offer(&mut best, entry.convention, base, &entry.scope);
        }
        // A rule delegates only to an earlier convention, so one pass from the end reaches all.
        for (index, &caller) in callers.iter().enumerate().rev().take_while(|it| *it.1 > goal) {
            let Some(call_set) = best[index].clone() else { continue };
            for rule in self.program.rules(caller) {
                if let Some(callee) = self.target[rule].delegate() {
                    offer(&mut best, callee, &call_set, &self.program.compiled(rule).condition);
                }
            }
        }
        best.swap_remove(callers.binary_search(&goal).ok()?)
    }

    pub(crate) fn main_convention(&self, is_for_results: bool) -> Option<Name> {
        let plainness = |scope: &Condition| {
            satisfying(&CallSet::default(), scope)
                .map_or((true, true, usize::MAX), |call_set| unusualness(&call_set))
        };
        let generated = self.entries.iter().map(|entry| {
            let size = self.program.closure_rules(entry.convention).count();
            let name = self.target[entry.convention].name;
            ((entry.role, entry.standing, plainness(&entry.scope), Reverse(size)), name)
        });
        let native =
            self.facts.uses.iter().filter(|used| self.target.convention_named(&used.convention).is_none());
        let native = native.map(|used| {
            (
                (role_of(used.site.direction()), Standing::Declared, plainness(&used.condition), Reverse(0)),
                used.convention,
            )
        });
        let fitting = generated.chain(native).filter(|(rank, _)| !is_for_results || rank.0 == Role::Results);
        let best = fitting.min_by_key(|&(rank, _)| rank).map(|(_, name)| name);
        best.or_else(|| self.convention_names().first().copied().filter(|_| !is_for_results))
    }
}

fn role_of(direction: Direction) -> Role {
    if direction == Direction::Results { Role::Results } else { Role::Arguments }
}

/// Prefers the C calling convention, but leaves it open where it can: a later rule may need another.
fn satisfying(call_set: &CallSet, condition: &Condition) -> Option<CallSet> {
    let solve = |call_set: &CallSet| {
        [Flags::empty(), Flags::UNNAMED].into_iter().find_map(|flags| call_set.satisfying(condition, flags))
    };
    let open = solve(call_set)?;
    let in_c = || solve(&call_set.satisfying(&Condition::CallingConv("C".into()), Flags::empty())?);
    Some(if open.allows_calling_conv("C".into()) { open } else { in_c().unwrap_or(open) })
}

fn unusualness(call_set: &CallSet) -> (bool, bool, usize) {
    let features = call_set.assumptions().iter().filter(|assumption| assumption.holds).count();
    (!call_set.allows_calling_conv("C".into()), call_set.is_variadic == Some(true), features)
}
