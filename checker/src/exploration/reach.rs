//! Which rules act on which types, and which might for all we can tell.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::doubts::rules_in_doubt;
use super::{Graph, Kind, Route, Trace};
use crate::assignment::{Effect, Event, Program};
use crate::target::RuleId;
use crate::types::ValueType;

#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// All that each rule was seen to do once its guards had passed.
    pub acts: BTreeMap<RuleId, Vec<Act>>,
    /// Rules that may act in ways that the search cannot see.
    pub undecided: BTreeSet<RuleId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Act {
    pub location_type: ValueType,
    /// `Delegated` stands only for a delegation that did something.
    pub effect: Effect,
    pub kind: Kind,
}

impl Act {
    pub fn is_effective(&self) -> bool {
        self.effect.is_action() || self.effect == Effect::Delegated
    }
}

impl Reach {
    pub(super) fn new(program: &Program, graph: &Graph, traces: &[Trace]) -> Self {
        let (acts, undecided) =
            rayon::join(|| acts(graph, traces), || rules_in_doubt(program, graph, traces));
        let mut reach = Self { acts, undecided };
        // C++ that cannot be read may also take or free any register.
        let is_state_unknown = traces.iter().any(Trace::is_unknown);
        let is_unsearched = |route: &&Route| {
            is_state_unknown
                || route.inputs.iter().any(|&input| route.is_unsearched(&graph.inputs.list[input]))
        };
        let unsearched: FxHashSet<usize> =
            graph.routes.iter().filter(is_unsearched).map(|route| route.trace).collect();
        reach
            .undecided
            .extend(unsearched.into_iter().flat_map(|trace| traces[trace].events()).map(|event| event.rule));
        reach
    }

    pub fn acts_of(&self, rule: RuleId) -> &[Act] {
        self.acts.get(&rule).map_or(&[], Vec::as_slice)
    }

    pub(super) fn renumbered(self, new_id: impl Fn(RuleId) -> RuleId) -> Self {
        Self {
            acts: self.acts.into_iter().map(|(rule, acts)| (new_id(rule), acts)).collect(),
            undecided: self.undecided.into_iter().map(new_id).collect(),
        }
    }
}

fn acts(graph: &Graph, traces: &[Trace]) -> BTreeMap<RuleId, Vec<Act>> {
    let mut seen = FxHashSet::default();
    let mut acts: FxHashMap<RuleId, indexmap::IndexSet<Act, rustc_hash::FxBuildHasher>> =
        FxHashMap::default();
    for behaviour in &graph.behaviours {
        for (index, part) in traces[behaviour.trace].parts.iter().enumerate() {
            for (position, event) in part.events.iter().enumerate() {
                let is_idle = event.effect == Effect::Delegated
                    && comes_back_idle(event.rule, &part.events[position + 1..]);
                if is_idle || !seen.insert((behaviour.group, index, event)) {
                    continue;
                }
                let members = graph.groups[behaviour.group].iter().map(|&input| &graph.inputs.list[input]);
                let of_members = members.map(|input| Act {
                    location_type: event.location_type(&input.parts[index]),
                    effect: event.effect,
                    kind: input.kind,
                });
                acts.entry(event.rule).or_default().extend(of_members);
            }
        }
    }
    acts.into_iter().map(|(rule, acts)| (rule, acts.into_iter().collect())).collect()
}

/// Whether a delegation returns with no handler having had a chance to change the state.
fn comes_back_idle(delegation: RuleId, later: &[Event]) -> bool {
    let end = later.iter().position(|event| event.rule == delegation);
    end.is_some_and(|end| later[..end].iter().all(|event| event.effect != Effect::Declined))
}
