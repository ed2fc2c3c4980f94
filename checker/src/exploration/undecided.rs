//! The rules that a value might reach after C++ whose answer need not hold for all like it.

use std::collections::BTreeSet;

use internment::Intern;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::slice::{Extent, Searched};
use super::{Inputs, Trace};
use crate::assignment::{Effect, Event, Program};
use crate::target::{Action, ConventionId, Conversion, RuleId};
use crate::types::ValueType;

pub(super) fn undecided_rules<'d>(
    program: &Program,
    divergences: impl Iterator<Item = &'d Divergence>,
) -> BTreeSet<RuleId> {
    let mut follower = Follower { program, undecided: FxHashSet::default(), visited: FxHashMap::default() };
    divergences.for_each(|divergence| follower.follow(divergence));
    follower.undecided.into_iter().collect()
}

pub(super) fn divergences(inputs: &Inputs, searched: &Searched, traces: &[Trace]) -> Vec<Divergence> {
    let Searched { rule_paths, found, extent, .. } = searched;
    let is_exhaustive = *extent == Extent::EveryState;
    let searched = found.behaviours.keys().map(|&(group, trace)| (trace, &found.groups[group]));
    let rule_paths = rule_paths.iter().map(|rule_path| (rule_path.trace, &rule_path.inputs));
    let raises: Vec<bool> =
        traces.iter().map(|trace| trace.events().any(|it| may_diverge(it, trace, is_exhaustive))).collect();
    let mut divergences = FxHashSet::default();
    for (trace, mut groups) in searched.chain(rule_paths).filter(|it| raises[it.0]).into_group_map() {
        let trace = &traces[trace];
        groups.dedup();
        for (index, part) in trace.parts.iter().enumerate() {
            for (position, event) in part.events.iter().enumerate() {
                if !may_diverge(event, trace, is_exhaustive) {
                    continue;
                }
                let inputs = groups.iter().copied().flatten().map(|&input| &inputs.list[input]);
                let types = inputs.map(|input| {
                    (event.effect != Effect::Stopped).then(|| event.location_type(&input.parts[index]))
                });
                let point = Divergence::new(&part.events[..position], event.rule);
                divergences
                    .extend(types.dedup().map(|location_type| Divergence { location_type, ..point.clone() }));
            }
        }
    }
    Vec::from_iter(divergences)
}

/// A handler may decline in a state that a sweep has passed over.
fn may_diverge(event: &Event, trace: &Trace, is_exhaustive: bool) -> bool {
    event.effect == Effect::Handled && !is_exhaustive
        || event.effect == Effect::Inexact
        || event.effect == Effect::Stopped && trace.is_unknown()
}

/// A point at which a walk could have gone another way.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Divergence {
    rule: RuleId,
    /// The delegations that led there.
    callers: SmallVec<[RuleId; 4]>,
    was_converted: bool,
    /// `None` if it may be any.
    location_type: Option<ValueType>,
}

impl Divergence {
    fn new(before: &[Intern<Event>], rule: RuleId) -> Self {
        let mut divergence =
            Self { rule, callers: SmallVec::new(), was_converted: false, location_type: None };
        for event in before {
            match event.effect {
                Effect::Delegated => divergence.callers.push(event.rule),
                Effect::Returned => _ = divergence.callers.pop(),
                Effect::Converted(_) | Effect::Declined => divergence.was_converted = true,
                _ => {}
            }
        }
        divergence
    }

    pub(super) fn rules_mut(&mut self) -> impl Iterator<Item = &mut RuleId> {
        self.callers.iter_mut().chain([&mut self.rule])
    }
}

/// The types that a value may have at some point of a walk that cannot be followed exactly.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Types {
    Only(BTreeSet<ValueType>),
    Except(BTreeSet<ValueType>),
}

impl Types {
    const ANY: Self = Self::Except(BTreeSet::new());

    fn meets(&self, listed: Option<&[ValueType]>) -> bool {
        match (self, listed) {
            (Self::Only(types), None) => !types.is_empty(),
            (Self::Only(types), Some(listed)) => listed.iter().any(|ty| types.contains(ty)),
            (Self::Except(types), listed) => {
                listed.is_none_or(|listed| listed.iter().any(|ty| !types.contains(ty)))
            }
        }
    }

    fn remove(&mut self, listed: Option<&[ValueType]>) {
        match (&mut *self, listed) {
            (_, None) => *self = Self::Only(BTreeSet::new()),
            (Self::Only(types), Some(listed)) => types.retain(|ty| !listed.contains(ty)),
            (Self::Except(types), Some(listed)) => types.extend(listed),
        }
    }

    fn insert(&mut self, ty: ValueType) {
        match self {
            Self::Only(types) => types.insert(ty),
            Self::Except(types) => types.remove(&ty),
        };
    }
}

/// Follows a walk on from a divergence, letting every guard but the types go either way.
struct Follower<'a> {
    program: &'a Program,
    undecided: FxHashSet<RuleId>,
    /// Whether a value can run off the end, for each start that has been followed.
    visited: FxHashMap<(ConventionId, u32, Types), bool>,
}

impl Follower<'_> {
    fn follow(&mut self, divergence: &Divergence) {
        let types = divergence.location_type.map_or(Types::ANY, |ty| Types::Only([ty].into()));
        self.undecided.extend(&divergence.callers);
        let mut runs_off = self.run_on(divergence.rule.convention, divergence.rule.index, types.clone());
        for caller in divergence.callers.iter().rev() {
            // The caller has its own type back, which a conversion may have hidden from us.
            let types = if divergence.was_converted { Types::ANY } else { types.clone() };
            runs_off = runs_off && self.run_on(caller.convention, caller.index + 1, types);
        }
    }

    fn run_on(&mut self, convention: ConventionId, from: u32, mut types: Types) -> bool {
        let key = (convention, from, types.clone());
        if let Some(&runs_off) = self.visited.get(&key) {
            return runs_off;
        }
        for id in self.program.rules(convention).skip(from as usize) {
            if !types.meets(None) {
                break;
            }
            let compiled = self.program.compiled(id);
            let listed = compiled.types.as_deref();
            if !types.meets(listed) {
                continue;
            }
            self.undecided.insert(id);
            let action = &self.program.target[id].action;
            let takes_all = match action {
                Action::Stack { .. } | Action::ByVal(_) => true,
                Action::Convert(conversion, _) => *conversion != Conversion::IndirectBySamePointer,
                Action::Delegate(callee) if compiled.function.is_none() => {
                    !self.run_on(*callee, 0, types.clone())
                }
                _ => false,
            };
            if takes_all && compiled.is_unconditional() {
                types.remove(listed);
            }
            match (action, &compiled.mentions) {
                (Action::Convert(_, ty), _) => types.insert(ty.value),
                (Action::Custom(_), Some(mentions)) => mentions.types.iter().for_each(|&ty| types.insert(ty)),
                (Action::Custom(_) | Action::Broken, _) => types = Types::ANY,
                _ => {}
            }
        }
        let runs_off = types.meets(None);
        self.visited.insert(key, runs_off);
        runs_off
    }
}
