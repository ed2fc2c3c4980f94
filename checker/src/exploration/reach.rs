//! Which rules act on which types, and which might for all we can tell.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::discriminant;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::explore::Seen;
use super::undecided::undecided_rules;
use super::{Kind, SearchedPath, Trace};
use crate::assignment::{Effect, Event, Program};
use crate::target::RuleId;
use crate::types::ValueType;

#[derive(Clone, Debug, Default)]
pub(crate) struct Reach {
    /// All that each rule was seen to do once its guards had passed.
    pub acts: BTreeMap<RuleId, Vec<Act>>,
    /// Rules that may act in ways that the search cannot see.
    pub undecided: BTreeSet<RuleId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Act {
    pub location_type: ValueType,
    /// `Delegated` stands only for a delegation that did something. One register or slot stands for all.
    pub effect: Effect,
    pub kind: Kind,
}

impl Act {
    pub(crate) fn is_effective(&self) -> bool {
        self.effect.is_action() || self.effect == Effect::Delegated
    }
}

impl Reach {
    pub(super) fn new(program: &Program, seen: &Seen<'_>) -> Self {
        let Seen { inputs, rule_paths, traces, .. } = *seen;
        let (acts, undecided) = rayon::join(|| acts(seen), || undecided_rules(program, seen));
        let mut reach = Self { acts, undecided };
        // C++ that cannot be read may also take or free any register.
        let is_state_unknown = traces.iter().any(Trace::is_unknown);
        let is_unsearched = |rule_path: &&SearchedPath| {
            is_state_unknown
                || rule_path.inputs.iter().any(|&input| rule_path.is_unsearched(&inputs.list[input]))
        };
        let unsearched: FxHashSet<usize> =
            rule_paths.iter().filter(is_unsearched).map(|rule_path| rule_path.trace).collect();
        reach
            .undecided
            .extend(unsearched.into_iter().flat_map(|trace| traces[trace].events()).map(|event| event.rule));
        reach
    }

    pub(crate) fn acts_of(&self, rule: RuleId) -> &[Act] {
        self.acts.get(&rule).map_or(&[], Vec::as_slice)
    }

    pub(super) fn renumbered(self, new_id: impl Fn(RuleId) -> RuleId) -> Self {
        Self {
            acts: self.acts.into_iter().map(|(rule, acts)| (new_id(rule), acts)).collect(),
            undecided: self.undecided.into_iter().map(new_id).collect(),
        }
    }
}

fn acts(Seen { inputs, found, traces, .. }: &Seen<'_>) -> BTreeMap<RuleId, Vec<Act>> {
    let mut seen = FxHashSet::default();
    let mut acts: FxHashMap<RuleId, IndexMap<_, Act, FxBuildHasher>> = FxHashMap::default();
    for &(group, trace) in found.behaviours.keys() {
        for (index, part) in traces[trace].parts.iter().enumerate() {
            for (position, event) in part.events.iter().enumerate() {
                let is_idle = || {
                    event.effect == Effect::Delegated
                        && comes_back_idle(event.rule, &part.events[position + 1..])
                };
                let key =
                    (event.rule, event.converted, discriminant(&event.effect), group as u32, index as u32);
                if is_idle() || !seen.insert(key) {
                    continue;
                }
                let of_members =
                    found.groups[group].iter().map(|&input| &inputs.list[input]).map(|input| Act {
                        location_type: event.location_type(&input.parts[index]),
                        effect: event.effect,
                        kind: input.kind,
                    });
                acts.entry(event.rule).or_default().extend(
                    of_members.map(|act| ((act.location_type, discriminant(&act.effect), act.kind), act)),
                );
            }
        }
    }
    acts.into_iter().map(|(rule, acts)| (rule, acts.values().copied().collect())).collect()
}

/// Whether a delegation returns with no handler having had a chance to change the state.
fn comes_back_idle(delegation: RuleId, later: &[Event]) -> bool {
    let end = later.iter().position(|event| event.rule == delegation);
    end.is_some_and(|end| later[..end].iter().all(|event| event.effect != Effect::Declined))
}
