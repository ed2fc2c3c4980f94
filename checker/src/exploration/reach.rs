//! Which rules act on which types, and which might for all we can tell.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::{Discriminant, discriminant};
use std::sync::Arc;

use super::undecided::undecided_rules;
use super::{Kind, Slice, Trace};
use crate::assignment::{Effect, Program};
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

    /// Whether it gives a register to this type.
    pub(super) fn takes(&self, ty: ValueType) -> bool {
        matches!(self.effect, Effect::Took(_)) && self.location_type == ty
    }

    /// Equal for acts of which only one is kept.
    pub(super) fn outline(&self) -> (ValueType, Discriminant<Effect>, Kind) {
        (self.location_type, discriminant(&self.effect), self.kind)
    }
}

impl Reach {
    pub(super) fn new(program: &Program, slices: &[Arc<Slice>]) -> Self {
        let evidence = || slices.iter().map(|slice| &slice.evidence);
        let undecided = || undecided_rules(program, evidence().flat_map(|it| &it.divergences));
        let (undecided, acts) = rayon::join(undecided, || merged_acts(slices));
        let mut reach = Self { acts, undecided };
        // A sweep passes over rule paths that differ from another only in how they were dispatched.
        let is_idle = |rule: &&RuleId| !reach.acts.get(rule).into_iter().flatten().any(Act::is_effective);
        reach.undecided.extend(evidence().flat_map(|it| &it.promising_delegations).filter(is_idle));
        reach.undecided.extend(evidence().flat_map(|it| &it.unsearched));
        // C++ that cannot be read may also take or free any register.
        if slices.iter().flat_map(|it| &it.traces).any(Trace::is_unknown) {
            let paths =
                slices.iter().flat_map(|it| it.graph.rule_paths.iter().map(|path| &it.traces[path.trace]));
            reach.undecided.extend(paths.flat_map(Trace::events).map(|event| event.rule));
        }
        reach
    }

    pub(crate) fn acts_of(&self, rule: RuleId) -> &[Act] {
        self.acts.get(&rule).map_or(&[], Vec::as_slice)
    }
}

fn merged_acts(slices: &[Arc<Slice>]) -> BTreeMap<RuleId, Vec<Act>> {
    let mut merged = BTreeMap::<RuleId, Vec<Act>>::new();
    for (rule, acts) in slices.iter().flat_map(|it| &it.evidence.acts) {
        let known = merged.entry(*rule).or_default();
        for act in acts {
            if !known.iter().any(|it| it.outline() == act.outline()) {
                known.push(*act);
            }
        }
    }
    merged
}
