//! The rules that some walks could meet. What came of the walks holds until an edit changes one of those.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Effect, Event, Program};
use crate::span::Name;
use crate::state::Reads;
use crate::target::RuleId;
use crate::types::ValueType;

/// Where walks have been, and with which types.
#[derive(Clone, Debug, Default)]
pub(crate) struct Visits {
    /// Those that parts arrive with, which count in every convention.
    types: SmallVec<[ValueType; 2]>,
    conventions: Vec<Visit>,
}

#[derive(Clone, Debug)]
struct Visit {
    convention: Name,
    converted: SmallVec<[ValueType; 1]>,
}

#[derive(Clone, Debug)]
pub(crate) struct MetRules {
    visits: Visits,
    rules: Vec<RuleId>,
    /// Of what they do.
    digest: u64,
}

/// The new numbers of the rules that an edit has moved, by their old convention and index.
#[derive(Default)]
pub(crate) struct Renumbering(Vec<Vec<Option<RuleId>>>);

impl Visits {
    pub(crate) fn add_start(&mut self, convention: Name, ty: ValueType) {
        self.visit(convention);
        add_new(&mut self.types, Some(ty));
    }

    pub(crate) fn add_event(&mut self, program: &Program, event: &Event) {
        let target = &program.target;
        let own = || target[event.rule.convention].name;
        match (event.effect, target[event.rule].delegate()) {
            (Effect::Delegated, Some(callee)) => {
                add_new(&mut self.visit(target[callee].name).converted, event.converted)
            }
            (Effect::Converted(ty), _) => add_new(&mut self.visit(own()).converted, Some(ty)),
            _ => {}
        }
    }

    /// What a handler has made of a part is in no event.
    pub(crate) fn add_recasts(&mut self, program: &Program, reads: &Reads) {
        for &(convention, ty) in &reads.recasts {
            add_new(&mut self.visit(program.target[convention].name).converted, Some(ty));
        }
    }

    pub(crate) fn rules(self, program: &Program) -> MetRules {
        let mut rules = Vec::new();
        let digest = self.digest(program, |rule| rules.push(rule));
        MetRules { visits: self, rules, digest }
    }

    fn visit(&mut self, convention: Name) -> &mut Visit {
        let index = self.conventions.iter().position(|it| it.convention == convention).unwrap_or_else(|| {
            self.conventions.push(Visit { convention, converted: SmallVec::new() });
            self.conventions.len() - 1
        });
        &mut self.conventions[index]
    }

    fn digest(&self, program: &Program, mut each: impl FnMut(RuleId)) -> u64 {
        let mut hasher = FxBuildHasher.build_hasher();
        for visit in &self.conventions {
            let Some(convention) = program.target.convention_named(&visit.convention) else { continue };
            let index = program.index(convention);
            (visit.convention, program.target[convention].is_custom, index.tests()).hash(&mut hasher);
            let rules = index.admitting_any(self.types.iter().chain(&visit.converted).copied());
            for rule in rules.into_iter().map(|index| RuleId { convention, index }) {
                program.compiled(rule).digest.hash(&mut hasher);
                each(rule);
            }
        }
        hasher.finish()
    }
}

impl MetRules {
    /// `None` unless they are still the same rules.
    pub(crate) fn renumbering(&self, program: &Program) -> Option<Renumbering> {
        let (mut old, mut moved) = (self.rules.iter().copied(), Renumbering::default());
        let note =
            |new| old.next().filter(|&old| old != new).into_iter().for_each(|old| moved.insert(old, new));
        (self.visits.digest(program, note) == self.digest).then_some(moved)
    }

    pub(crate) fn renumber(&mut self, renumbering: &Renumbering) {
        self.rules.iter_mut().for_each(|rule| renumbering.apply(rule));
    }
}

impl Renumbering {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn apply(&self, rule: &mut RuleId) {
        let moved =
            self.0.get(rule.convention.0 as usize).and_then(|rules| *rules.get(rule.index as usize)?);
        *rule = moved.unwrap_or(*rule);
    }

    fn insert(&mut self, old: RuleId, new: RuleId) {
        let (convention, index) = (old.convention.0 as usize, old.index as usize);
        self.0.resize_with(self.0.len().max(convention + 1), Vec::new);
        let rules = &mut self.0[convention];
        rules.resize(rules.len().max(index + 1), None);
        rules[index] = Some(new);
    }
}

fn add_new<A: smallvec::Array<Item = ValueType>>(list: &mut SmallVec<A>, ty: Option<ValueType>) {
    list.extend(ty.filter(|ty| !list.contains(ty)));
}
