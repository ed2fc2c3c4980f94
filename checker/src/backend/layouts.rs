//! Lays out signatures, filling in whatever the settings leave open.

use itertools::Itertools;

use super::{Backend, QueryError};
use crate::assignment::{Entry, Lowering, Request, Vocabulary, lay_out};
use crate::call::{Assumption, Condition, Role};
use crate::config::Settings;
use crate::exploration::World;
use crate::layout::Layout;
use crate::span::Name;
use crate::survey::direction_of;
use crate::types::{Direction, Flags, Legalizer, Signature, ValueType};

/// A summary shows a subtarget that has these types, if any has.
const EVERYDAY_TYPES: [&str; 5] = ["i64", "v2f64", "v4f32", "f64", "f32"];

/// A convention with all that its layouts depend on.
pub struct Setup<'a> {
    backend: &'a Backend,
    pub entry: Entry,
    pub lowering: Lowering,
    pub vocabulary: Vocabulary,
    pub calling_conv: Name,
    pub assume: Vec<Assumption>,
}

impl Setup<'_> {
    pub fn request(&self) -> Request<'_> {
        let Self { entry, calling_conv, .. } = *self;
        Request {
            program: &self.backend.program,
            entry,
            lowering: &self.lowering,
            calling_conv,
            assume: &self.assume,
        }
    }

    pub fn lay_out(&self, signature: &Signature) -> Result<Layout, QueryError> {
        lay_out(self.request(), signature).map_err(QueryError)
    }
}

impl Backend {
    /// `settings` override the configuration. A query that neither answers is false, unless no
    /// call would then come to this convention.
    pub fn layout(
        &self,
        convention: Name,
        signature: &Signature,
        settings: &Settings,
    ) -> Result<Layout, QueryError> {
        self.setup(convention, settings)?.lay_out(signature)
    }

    /// What becomes of each type before a convention sees it.
    pub fn legalizer(&self, convention: Name, settings: &Settings) -> Result<Legalizer, QueryError> {
        Ok(self.setup(convention, settings)?.request().legalizer())
    }

    /// `settings` with the calling convention and the assumptions of an everyday call to this
    /// convention, where they and the configuration leave those open.
    pub fn typical_settings(&self, convention: Name, settings: &Settings) -> Result<Settings, QueryError> {
        let settings = self.config.settings_for(&convention).overridden_by(settings);
        let base = World::of(&settings);
        let mut world = self.world_reaching(self.entry(convention)?, &base).unwrap_or(base);
        // Which of several ABIs a dispatching convention picks is no feature of the subtarget.
        world.forget_denials(|query| settings.assume.iter().all(|given| given.query != query));
        for ty in EVERYDAY_TYPES.into_iter().filter_map(ValueType::from_name) {
            let richer = self.legal.get(ty).and_then(|it| world.satisfying(&it.condition, Flags::empty()));
            world = richer.filter(|richer| self.still_reaches(convention, &world, richer)).unwrap_or(world);
        }
        let tested = Vocabulary::of(&self.program, self.entry(convention)?).queries;
        let implied = world.assumptions().iter().filter(|known| known.holds).flat_map(|known| {
            tested
                .iter()
                .filter(|query| is_older_level(query, &known.query))
                .map(|&query| Assumption { query, holds: true })
        });
        let assume =
            implied.chain(world.assumptions().iter().copied().filter(|known| known.holds)).unique().collect();
        let calling_conv = world.calling_conv.map(|id| id.to_string());
        Ok(Settings { assume, calling_conv, ..Settings::default() }.overridden_by(&settings))
    }

    pub fn setup(&self, convention: Name, settings: &Settings) -> Result<Setup<'_>, QueryError> {
        let entry = self.entry(convention)?;
        let settings = self.config.settings_for(&convention).overridden_by(settings);
        let role = settings.role.unwrap_or_else(|| self.role(convention));
        let direction = if role == Role::Results { Direction::Results } else { Direction::Arguments };
        let vocabulary = Vocabulary::of(&self.program, entry);
        let uses = match entry {
            Entry::Generated(id) => self.roots_of(id).into_iter().flat_map(|root| &root.uses).collect_vec(),
            Entry::Native(name) => self.uses_of(name).collect(),
        };
        let uses = uses.into_iter().filter(|used| direction_of(used) == direction);
        let lowering = Lowering::new(direction, &settings, &self.facts, &self.legal, &vocabulary, uses);
        let needed = self.world_reaching(entry, &World::of(&settings)).unwrap_or_default();
        let needed = needed.assumptions().iter().filter(|assumption| assumption.holds);
        Ok(Setup {
            backend: self,
            entry,
            lowering,
            vocabulary,
            calling_conv: settings.calling_conv.as_deref().unwrap_or("C").into(),
            assume: needed.chain(&settings.assume).copied().collect(),
        })
    }

    /// Whether the features that `richer` adds leave calls coming to the same convention.
    fn still_reaches(&self, convention: Name, world: &World, richer: &World) -> bool {
        let added =
            richer.assumptions().iter().filter(|known| known.holds && world.answer(known.query).is_none());
        let Some(goal) = self.target.convention_named(&convention) else { return true };
        let leads_to_goal = |callee| self.program.closure(callee).contains(&goal);
        let callers = self.target.convention_ids().filter(|&caller| caller != goal && leads_to_goal(caller));
        let diverting = callers.flat_map(|caller| {
            let rules = self.program.rules(caller);
            rules.take_while(|&rule| !self.target[rule].delegate().is_some_and(leads_to_goal))
        });
        let diverting = diverting.filter(|&rule| self.target[rule].delegate().is_some()).collect_vec();
        added.cartesian_product(diverting).all(|(known, rule)| {
            !self.program.compiled(rule).condition.tests(|test| *test == Condition::Query(known.query))
        })
    }
}

/// Whether two queries name levels of one feature, as `hasSSE1()` and `hasSSE2()` do.
fn is_older_level(older: &str, newer: &str) -> bool {
    fn level(query: &str) -> Option<(&str, char)> {
        let name = query.strip_suffix("()")?;
        let stem = name.strip_suffix(|c: char| c.is_ascii_digit())?;
        (!stem.ends_with(|c: char| c.is_ascii_digit())).then_some((stem, name.chars().last()?))
    }
    level(older).zip(level(newer)).is_some_and(|(older, newer)| older.0 == newer.0 && older.1 < newer.1)
}
