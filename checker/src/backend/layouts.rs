//! Lays out signatures, filling in whatever the settings leave open.

use std::sync::Arc;

use itertools::Itertools;

use super::{Backend, QueryError};
use crate::assignment::{AssignFn, Invocation, LegalTypes, Lowering, On, Request, Vocabulary, lay_out};
use crate::call::{Assumption, Call, Condition, Machine, Role};
use crate::config::{MachineChoice, Settings};
use crate::cpp::host::takes_only_a_part;
use crate::directives::Expectation;
use crate::exploration::{CallSet, Fork};
use crate::layout::Layout;
use crate::machine::Instance;
use crate::span::Name;
use crate::types::{Direction, Flags, Legalizer, Signature, ValueType};

/// A summary shows a subtarget that has these types, if any has.
const EVERYDAY_TYPES: [&str; 5] = ["i64", "v2f64", "v4f32", "f64", "f32"];

/// Which calls are to be laid out. What it leaves open, the backend decides.
#[derive(Clone, Debug, Default)]
pub struct Wish {
    /// Without one, the lowering picks it for each signature.
    pub convention: Option<Name>,
    pub is_results: bool,
    pub machine: MachineChoice,
}

/// A convention with all that its layouts depend on.
pub struct Setup<'a> {
    backend: &'a Backend,
    pub(crate) assign_fn: AssignFn,
    pub(crate) lowering: Lowering,
    pub(crate) vocabulary: Vocabulary,
    pub calling_conv: Name,
    pub assume: Vec<Assumption>,
    on: Option<(Arc<Instance>, usize, Invocation)>,
}

impl Setup<'_> {
    pub(crate) fn request(&self) -> Request<'_> {
        let is_walkable = !matches!(self.assign_fn, AssignFn::Native(name) if name.is_empty());
        Request {
            program: &self.backend.program,
            assign_fn: Some(self.assign_fn).filter(|_| is_walkable),
            lowering: &self.lowering,
            calling_conv: self.calling_conv,
            assume: &self.assume,
            on: self.on.as_ref().map(|(instance, index, invocation)| On {
                instance,
                index: *index,
                invocation: *invocation,
            }),
        }
    }

    pub fn is_for_results(&self) -> bool {
        self.lowering.direction == Direction::Results
    }

    pub(crate) fn instance(&self) -> Option<&Arc<Instance>> {
        self.on.as_ref().map(|on| &on.0)
    }

    /// What its machine says to the rules' queries.
    pub(crate) fn machine_answers(&self) -> impl Iterator<Item = Assumption> {
        self.on.iter().flat_map(|(instance, ..)| self.backend.answers_of(instance))
    }

    /// Under another calling convention.
    pub fn lay_out_under(&self, calling_conv: Name, signature: &Signature) -> Result<Layout, QueryError> {
        lay_out(Request { calling_conv, ..self.request() }, signature).map_err(QueryError)
    }

    pub fn lay_out(&self, signature: &Signature) -> Result<Layout, QueryError> {
        lay_out(self.request(), signature).map_err(QueryError)
    }
}

impl Backend {
    /// `settings` override the configuration.
    pub fn layout(
        &self,
        convention: Name,
        signature: &Signature,
        settings: &Settings,
    ) -> Result<Layout, QueryError> {
        self.setup(convention, settings)?.lay_out(signature)
    }

    /// The layout that an `expect` comment is about.
    pub(crate) fn expected_layout(
        &self,
        expected: &Expectation,
        signature: &Signature,
    ) -> Result<Layout, QueryError> {
        let wish = Wish {
            convention: Some(expected.convention.value),
            is_results: false,
            machine: expected.machine.clone(),
        };
        self.setup_for(&wish, &expected.settings)?.lay_out(signature)
    }

    /// What becomes of each type before a convention sees it.
    pub fn legalizer(&self, convention: Name, settings: &Settings) -> Result<Legalizer, QueryError> {
        Ok(self.setup(convention, settings)?.request().legalizer())
    }

    /// `settings` with the calling convention of an everyday call to this convention, and where
    /// there are no machines its assumptions, as far as they and the configuration leave those open.
    pub fn typical_settings(&self, convention: Name, settings: &Settings) -> Result<Settings, QueryError> {
        let settings = self.config.settings_for(&convention).overridden_by(settings);
        let (base, assign_fn) = (CallSet::of(&settings), self.assign_fn(convention)?);
        let on_machine = self.machine_reaching(assign_fn, &base).map(|(_, call_set)| call_set);
        let mut call_set = on_machine.or_else(|| self.call_set_reaching(assign_fn, &base)).unwrap_or(base);
        // Which of several ABIs a dispatching convention picks is no feature of the subtarget.
        call_set.forget_denials(|query| settings.assume.iter().all(|given| given.query != query));
        for ty in EVERYDAY_TYPES.into_iter().filter_map(ValueType::from_name) {
            let richer = self.legal.get(ty).and_then(|it| call_set.satisfying(&it.condition, Flags::empty()));
            call_set =
                richer.filter(|richer| self.still_reaches(convention, &call_set, richer)).unwrap_or(call_set);
        }
        let assume = call_set
            .assumptions()
            .iter()
            .copied()
            .filter(|known| known.holds && self.machines.list.is_empty())
            .collect();
        let calling_conv = call_set.calling_conv.map(|id| id.to_string());
        Ok(Settings { assume, calling_conv, ..Settings::default() }.overridden_by(&settings))
    }

    /// On the first machine that reaches the convention, unless the configuration names one.
    pub fn setup(&self, convention: Name, settings: &Settings) -> Result<Setup<'_>, QueryError> {
        self.setup_for(&Wish { convention: Some(convention), ..Wish::default() }, settings)
    }

    pub fn setup_for(&self, wish: &Wish, settings: &Settings) -> Result<Setup<'_>, QueryError> {
        self.setup_among(self.config.chosen_machines(&wish.machine).map_err(QueryError)?, wish, settings)
    }

    /// On this machine, whatever the configuration and `wish` say of machines.
    pub fn setup_on(&self, machine: &Machine, wish: &Wish) -> Result<Setup<'_>, QueryError> {
        self.setup_among(
            Vec::from_iter(Some(machine.clone()).filter(|it| !it.is_empty())),
            wish,
            &Settings::default(),
        )
    }

    fn setup_among(
        &self,
        named: Vec<Machine>,
        wish: &Wish,
        settings: &Settings,
    ) -> Result<Setup<'_>, QueryError> {
        let given =
            wish.convention.map_or(self.config.settings.clone(), |name| self.config.settings_for(&name));
        let given = given.overridden_by(settings);
        // As released, assumptions and types that are given describe a subtarget of their own.
        let is_described = named.is_empty() && (given.legal.is_some() || !given.assume.is_empty());
        // A subtarget that cannot be constructed makes a call unknown, but a named convention can still be walked.
        let is_obstructed =
            self.factory.obstacle.is_some() && (wish.convention.is_none() || !named.is_empty());
        let is_real = (self.factory.is_real || is_obstructed) && !is_described;
        let is_results = wish.is_results || given.role == Some(Role::Results);
        // Arguments that are placed by hand have no convention, though the results may have one.
        let is_for_role =
            |&name: &Name| is_results || !self.facts.places_by_hand || !self.is_for_results(name);
        let convention = wish.convention.or_else(|| self.main_convention(is_results).filter(is_for_role));
        if convention.is_none() && !self.facts.has_lowering {
            let what = if is_results { "convention for results" } else { "calling convention" };
            return Err(QueryError(format!("there is no {what} here")));
        }
        let assign_fn = convention.map_or(Ok(AssignFn::Native("".into())), |name| self.assign_fn(name))?;
        let own = convention.filter(|_| !is_real || wish.convention.is_some());
        let settings = own.map_or(given, |name| self.config.settings_for(&name).overridden_by(settings));
        let role = settings.role.or(own.map(|name| self.role(name)));
        let direction =
            if is_results || role == Some(Role::Results) { Direction::Results } else { Direction::Arguments };
        let base = CallSet::of(&settings);
        let needed = self.call_set_reaching(assign_fn, &base).filter(|_| !is_real).unwrap_or_default();
        let needed = needed
            .assumptions()
            .iter()
            .filter(|it| it.holds && (wish.convention.is_some() || !self.facts.has_lowering));
        let assume = needed.chain(&settings.assume).copied().collect_vec();
        let invocation = self.invocation(wish, assign_fn, is_real);
        let (instance, index) = match is_real {
            true => self.machine_for(&named, wish.convention.map(|_| assign_fn), &base)?,
            // The lowering has to run, and its constructor may refuse a subtarget that has nothing.
            false if invocation == Invocation::Forced => {
                (self.open_assuming(&assume).into(), self.machine_like(assign_fn, &assume))
            }
            false => (self.factory.open(), self.machine_like(assign_fn, &assume)),
        };
        let vocabulary = Vocabulary::of(&self.program, assign_fn);
        let uses = match assign_fn {
            AssignFn::Generated(id) => {
                self.entries_of(id).into_iter().flat_map(|entry| &entry.uses).collect_vec()
            }
            AssignFn::Native(name) => self.uses_of(name).collect(),
        };
        let uses = uses.into_iter().filter(|used| used.site.direction() == direction);
        let legal = match is_real {
            true => LegalTypes::of_instance(&instance),
            false => (self.factory.is_real && settings.legal.is_none())
                .then(|| LegalTypes::of_instance(&self.open_assuming(&assume)))
                .flatten(),
        };
        let legal = legal.map_or_else(|| self.legal.clone(), Arc::new);
        let lowering = Lowering::new(direction, &settings, &self.facts, &legal, &vocabulary, uses)
            .on_machine(index, &instance);
        Ok(Setup {
            backend: self,
            assign_fn,
            lowering,
            vocabulary,
            calling_conv: settings.calling_conv.as_deref().unwrap_or("C").into(),
            assume,
            on: Some((instance, index, invocation)),
        })
    }

    /// A convention with parameters of its own can get them only from the lowering.
    fn invocation(&self, wish: &Wish, assign_fn: AssignFn, is_real: bool) -> Invocation {
        let needs_lowering = |name: Name| {
            self.program
                .interpreter
                .function(&name)
                .is_ok_and(|it| !takes_only_a_part(&self.cpp.library, it.id))
        };
        match assign_fn {
            _ if wish.convention.is_none() && (is_real || !self.factory.is_real) => Invocation::Chosen,
            AssignFn::Native(name) if name.is_empty() => Invocation::Chosen,
            AssignFn::Native(name) if needs_lowering(name) => Invocation::Forced,
            _ if is_real => Invocation::Forced,
            _ => Invocation::Direct,
        }
    }

    /// A subtarget that has what is assumed, and nothing else.
    fn open_assuming(&self, assume: &[Assumption]) -> Instance {
        let call_set = CallSet::of(&Settings { assume: assume.to_vec(), ..Settings::default() });
        self.factory.open_for("", &mut Fork::new(&call_set) as &mut dyn Call)
    }

    /// Whether the features that `richer` adds leave calls coming to the same convention.
    fn still_reaches(&self, convention: Name, call_set: &CallSet, richer: &CallSet) -> bool {
        let added =
            richer.assumptions().iter().filter(|known| known.holds && call_set.answer(known.query).is_none());
        let Some(goal) = self.target.convention_named(&convention) else { return true };
        let leading = self.program.leading_to(goal);
        let leads_to_goal = |callee| leading.binary_search(&callee).is_ok();
        let callers = leading.iter().copied().filter(|&caller| caller != goal);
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
