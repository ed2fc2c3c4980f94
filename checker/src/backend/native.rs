//! What is made from a backend's C++, and how much of it outlasts an edit.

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

/// It lasts until the C++ changes, and may then hand some of its work on.
#[derive(Clone, Debug)]
pub(crate) struct Native {
    pub cpp: Arc<CppSources>,
    pub interpreter: Arc<Interpreter>,
    pub explorations: Arc<ExplorationCache>,
    pub(super) lowerings: Arc<Lowerings>,
    last: Arc<Mutex<Option<Knowledge>>>,
    /// From before an edit to C++ that the search for machines had not read.
    pub(super) listing: Option<Arc<Listing>>,
}

/// What a search for machines has found, and all that it went by besides the C++.
#[derive(Debug)]
pub(super) struct Listing {
    target: Arc<Target>,
    mentioned: Vec<Name>,
    queries: Vec<Query>,
    found: Vec<Machine>,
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
        let (explorations, lowerings, last, listing) = Default::default();
        Self {
            interpreter: Interpreter::new(cpp.clone()).into(),
            cpp,
            explorations,
            lowerings,
            last,
            listing,
        }
    }

    /// For the same folder after an edit, with the work that did not read what has changed.
    pub(crate) fn edited(&self, mut cpp: CppSources) -> Self {
        // A stale check may still be adding work, so the copy comes before the account of what it has read.
        let earlier = self.branched();
        let Some(edit) = cpp.follow(&earlier.cpp) else { return Self::new(cpp) };
        let mut new = Self::new(cpp);
        if !edit.changes_rules {
            new.interpreter = earlier.interpreter.successor(new.cpp.clone()).into();
        }
        if !edit.was_read {
            new.listing = earlier.last().and_then(Knowledge::listing).map(Arc::new);
        }
        earlier.explorations.take_in(edit);
        Self { explorations: earlier.explorations, ..new }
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
        let listing =
            self.listing.as_ref().filter(|it| named.is_empty() && it.holds_for(target, &mentioned, queries));
        let (machines, refusal) = match (&last, listing) {
            (Some(last), _) if last.queries == queries => (last.machines.clone(), last.refusal.clone()),
            (_, Some(listing)) => (Machines::again(&factory, &listing.found).into(), None),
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

impl Knowledge {
    /// `None` if the user has named the machines.
    fn listing(self) -> Option<Listing> {
        self.named.is_empty().then(|| Listing {
            target: self.target,
            mentioned: self.mentioned.iter().map(|it| it.value).collect(),
            queries: self.queries,
            found: self.machines.list.iter().filter_map(|it| it.machine.clone()).collect(),
        })
    }
}

impl Listing {
    fn holds_for(&self, target: &Target, mentioned: &[Spanned<Name>], queries: &[Query]) -> bool {
        self.queries == queries
            && mentioned.iter().map(|it| &it.value).eq(&self.mentioned)
            && is_alike(&self.target, target)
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
