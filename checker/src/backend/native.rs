//! What is made from a backend's C++, and how much of it outlasts an edit to the TableGen.

use std::sync::{Arc, Mutex};

use crate::assignment::Lowerings;
use crate::call::{Machine, Query};
use crate::cpp::{CppSources, Interpreter};
use crate::exploration::ExplorationCache;
use crate::machine::facts::{Facts, mentioned};
use crate::machine::{Factory, Machines};
use crate::parallel::lock;
use crate::span::{Name, Spanned};
use crate::target::Target;

/// It lasts until the C++ changes.
#[derive(Clone, Debug)]
pub(crate) struct Native {
    pub cpp: Arc<CppSources>,
    pub interpreter: Arc<Interpreter>,
    pub explorations: Arc<ExplorationCache>,
    pub(super) lowerings: Arc<Lowerings>,
    last: Arc<Mutex<Option<Knowledge>>>,
}

/// The machines and the facts, with all that they were made from.
#[derive(Clone, Debug)]
pub(super) struct Knowledge {
    target: Arc<Target>,
    mentioned: Vec<Spanned<Name>>,
    queries: Vec<Query>,
    named: Vec<Machine>,
    pub factory: Arc<Factory>,
    pub machines: Arc<Machines>,
    pub facts: Arc<Facts>,
    /// Why the machines that were named cannot be made.
    pub refusal: Option<String>,
}

impl Native {
    pub(crate) fn new(cpp: CppSources) -> Self {
        let cpp = Arc::new(cpp);
        Self {
            interpreter: Interpreter::new(cpp.clone()).into(),
            cpp,
            explorations: Arc::default(),
            lowerings: Arc::default(),
            last: Arc::default(),
        }
    }

    /// A copy for a trial, which leaves this one as it is.
    pub(super) fn branched(&self) -> Self {
        Self {
            last: Mutex::new(self.last()).into(),
            explorations: self.explorations.branched().into(),
            ..self.clone()
        }
    }

    fn last(&self) -> Option<Knowledge> {
        lock(&self.last).clone()
    }

    /// With the conventions that the C++ names.
    pub(super) fn factory(&self, target: &Arc<Target>) -> (Arc<Factory>, Vec<Spanned<Name>>) {
        let names = |target: &Target| target.conventions.iter().map(|it| it.name).collect::<Vec<_>>();
        let new_factory = || Arc::new(Factory::new(self.interpreter.clone(), target.clone()));
        let search = || mentioned(&self.cpp, &names(target));
        let Some(last) = self.last().filter(|last| is_alike(&last.target, target)) else {
            return rayon::join(new_factory, search);
        };
        let mentioned = if names(&last.target) == names(target) { last.mentioned.clone() } else { search() };
        // A convention that the C++ never names changes nothing that it does.
        (if last.mentioned == mentioned { last.factory } else { new_factory() }, mentioned)
    }

    /// `queries` are those that the rules ask.
    pub(super) fn knowledge(
        &self,
        target: &Arc<Target>,
        (factory, mentioned): (Arc<Factory>, Vec<Spanned<Name>>),
        queries: &[Query],
        named: &[Machine],
    ) -> Knowledge {
        let last = self.last().filter(|last| Arc::ptr_eq(&last.factory, &factory) && last.named == named);
        let (machines, refusal) = match &last {
            Some(last) if last.queries == queries => (last.machines.clone(), last.refusal.clone()),
            _ => list(&factory, queries, named),
        };
        let specs =
            |machines: &Machines| machines.list.iter().map(|it| it.machine.clone()).collect::<Vec<_>>();
        let facts = last.filter(|last| specs(&last.machines) == specs(&machines)).map(|last| last.facts);
        let triple = named.first().map_or("", |machine| &machine.triple);
        let facts =
            facts.unwrap_or_else(|| Facts::read(&factory, &machines, triple, mentioned.clone()).into());
        let (target, queries, named) = (target.clone(), queries.to_vec(), named.to_vec());
        let knowledge = Knowledge { target, mentioned, queries, named, factory, machines, facts, refusal };
        *lock(&self.last) = Some(knowledge.clone());
        knowledge
    }
}

fn list(factory: &Factory, queries: &[Query], named: &[Machine]) -> (Arc<Machines>, Option<String>) {
    match (!named.is_empty()).then(|| factory.is_real.then(|| Machines::chosen(factory, named))) {
        _ if !factory.is_real => (Arc::default(), None),
        Some(Some(Ok(chosen))) => (chosen.into(), None),
        other => (Machines::of(factory, queries).into(), other.flatten().and_then(Result::err)),
    }
}

/// Whether C++ could not tell the two apart, conventions aside.
fn is_alike(old: &Target, new: &Target) -> bool {
    fn registers(target: &Target) -> impl Iterator<Item = impl PartialEq> {
        target.registers.iter().map(|it| (it.name, &it.units, &it.sub_registers, it.encoding, it.is_constant))
    }
    fn classes(target: &Target) -> impl Iterator<Item = impl PartialEq> {
        target.classes.iter().map(|it| (it.name, &it.members, &it.by_mode))
    }
    fn masks(target: &Target) -> impl Iterator<Item = impl PartialEq> {
        target.save_lists.iter().map(|it| (it.name, &it.preserved))
    }
    old.subtarget == new.subtarget
        && old.half_is_soft == new.half_is_soft
        && old.opaque_types == new.opaque_types
        && classes(old).eq(classes(new))
        && registers(old).eq(registers(new))
        && masks(old).eq(masks(new))
}
