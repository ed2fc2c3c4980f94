//! Rules, types and conventions that nothing reaches.

mod hiders;
pub(super) mod precedence;
pub(super) mod preempted_rule;
pub(super) mod unreachable_rule;
pub(super) mod unreachable_type;
pub(super) mod unused_convention;

use rustc_hash::FxHashMap;

use crate::assignment::Effect;
use crate::backend::Backend;
use crate::exploration::Act;
use crate::target::{ConventionId, RuleId};

/// What the analyses say of the rules in one convention.
#[derive(Default)]
struct Evidence<'a> {
    analyses: Vec<&'a crate::analysis::Analysis>,
    is_entered: bool,
}

/// All that each rule was seen to do, from every entry convention.
struct Activity<'a>(FxHashMap<ConventionId, Evidence<'a>>);

impl<'a> Activity<'a> {
    fn new(backend: &'a Backend) -> Self {
        let mut by_convention: FxHashMap<ConventionId, Evidence<'a>> = FxHashMap::default();
        for analysis in backend.analyses() {
            analysis
                .closure
                .iter()
                .for_each(|&id| by_convention.entry(id).or_default().analyses.push(analysis));
            let acts = analysis.exploration.reach.acts.iter();
            let delegations = acts.filter(|(_, acts)| acts.iter().any(|act| act.effect == Effect::Delegated));
            let callees = delegations.filter_map(|(&rule, _)| backend.target[rule].delegate());
            callees
                .chain([analysis.entry.convention])
                .for_each(|id| by_convention.entry(id).or_default().is_entered = true);
        }
        Self(by_convention)
    }

    /// `None` if the rule may do more than was seen, or if the fault lies with a delegation that
    /// never gets as far as its convention.
    fn of(&self, rule: RuleId) -> Option<impl Iterator<Item = &'a Act> + Clone> {
        let evidence = self.0.get(&rule.convention).filter(|evidence| evidence.is_entered)?;
        let is_decided = evidence.analyses.iter().all(|analysis| !analysis.is_undecided(rule));
        is_decided.then(|| {
            evidence.analyses.iter().flat_map(move |analysis| analysis.exploration.reach.acts_of(rule))
        })
    }
}
