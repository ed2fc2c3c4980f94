//! Conventions by name: which there are, what each is for, and which calls come to it.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Backend, QueryError};
use crate::assignment::{Entry, Vocabulary};
use crate::call::{Condition, Query, Role};
use crate::exploration::World;
use crate::machine::facts::ConventionUse;
use crate::span::Name;
use crate::spelling::nearest;
use crate::survey::names::role_from_name;
use crate::survey::{Root, Standing};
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
        self.entry(name.into()).map(|_| name.into())
    }

    pub fn is_for_results(&self, convention: Name) -> bool {
        self.role(convention) == Role::Results
    }

    pub fn role(&self, convention: Name) -> Role {
        let configured = self.config.conventions.get(&*convention).and_then(|settings| settings.role);
        let inferred = || match self.target.convention_named(&convention) {
            Some(id) => {
                self.roots_of(id).iter().map(|root| (root.standing, root.role)).min().map(|(_, role)| role)
            }
            None => self.uses_of(convention).map(|used| role_of(used.site.direction())).min(),
        };
        configured.or_else(inferred).unwrap_or_else(|| role_from_name(&convention))
    }

    pub fn choices(&self, convention: Name) -> Result<Choices, QueryError> {
        let own = Vocabulary::of(&self.program, self.entry(convention)?);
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

    pub(crate) fn entry(&self, name: Name) -> Result<Entry, QueryError> {
        if let Some(id) = self.target.convention_named(&name) {
            return Ok(Entry::Generated(id));
        }
        if !self.cpp.functions(&name).is_empty() {
            return Ok(Entry::Native(name));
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

    /// A convention's own roots, or if it is only delegated to, those that lead to it.
    pub(crate) fn roots_of(&self, id: ConventionId) -> Vec<&Root> {
        if self.own_roots(id).any(|root| root.standing != Standing::Auxiliary) {
            return self.own_roots(id).collect();
        }
        self.program.leading_to(id).into_iter().flat_map(|caller| self.own_roots(caller)).collect()
    }

    pub(crate) fn own_roots(&self, id: ConventionId) -> impl Iterator<Item = &Root> {
        let first = self.roots.partition_point(|root| root.convention < id);
        self.roots[first..].iter().take_while(move |root| root.convention == id)
    }

    pub(super) fn uses_of(&self, convention: Name) -> impl Iterator<Item = &ConventionUse> {
        self.facts.uses.iter().filter(move |used| used.convention == convention)
    }

    /// The plainest call that agrees with `base` and comes to a convention.
    pub(super) fn world_reaching(&self, entry: Entry, base: &World) -> Option<World> {
        let goal = match entry {
            Entry::Generated(id) => id,
            Entry::Native(name) => {
                let worlds = self.uses_of(name).filter_map(|used| satisfying(base, &used.condition));
                return worlds.min_by_key(unusualness);
            }
        };
        let callers = self.program.leading_to(goal);
        let mut best: Vec<Option<World>> = vec![None; callers.len()];
        let offer = |best: &mut [Option<World>], id: ConventionId, from: &World, condition: &Condition| {
            if let Ok(index) = callers.binary_search(&id) {
                best[index] =
                    best[index].take().into_iter().chain(satisfying(from, condition)).min_by_key(unusualness);
            }
        };
        for root in
            callers.iter().flat_map(|&id| self.own_roots(id)).filter(|it| it.standing != Standing::Auxiliary)
        {
            offer(&mut best, root.convention, base, &root.scope);
        }
        // A rule delegates only to an earlier convention, so one pass from the end reaches all.
        for (index, &caller) in callers.iter().enumerate().rev().take_while(|it| *it.1 > goal) {
            let Some(world) = best[index].clone() else { continue };
            for rule in self.program.rules(caller) {
                if let Some(callee) = self.target[rule].delegate() {
                    offer(&mut best, callee, &world, &self.program.compiled(rule).condition);
                }
            }
        }
        best.swap_remove(callers.binary_search(&goal).ok()?)
    }

    pub(crate) fn main_convention(&self, is_for_results: bool) -> Option<Name> {
        let plainness = |scope: &Condition| {
            satisfying(&World::default(), scope).map_or((true, true, usize::MAX), |world| unusualness(&world))
        };
        let generated = self.roots.iter().map(|root| {
            let size = self.program.closure_rules(root.convention).count();
            let name = self.target[root.convention].name;
            ((root.role, root.standing, plainness(&root.scope), Reverse(size)), name)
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
fn satisfying(world: &World, condition: &Condition) -> Option<World> {
    let solve = |world: &World| {
        [Flags::empty(), Flags::UNNAMED].into_iter().find_map(|flags| world.satisfying(condition, flags))
    };
    let open = solve(world)?;
    let in_c = || solve(&world.satisfying(&Condition::CallingConv("C".into()), Flags::empty())?);
    Some(if open.allows_calling_conv("C".into()) { open } else { in_c().unwrap_or(open) })
}

fn unusualness(world: &World) -> (bool, bool, usize) {
    let features = world.assumptions().iter().filter(|assumption| assumption.holds).count();
    (!world.allows_calling_conv("C".into()), world.is_variadic == Some(true), features)
}
