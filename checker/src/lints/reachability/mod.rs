//! Rules, types and conventions that nothing reaches.

mod hiders;
pub(super) mod precedence;
pub mod preempted_rule;
pub mod unreachable_rule;
pub mod unreachable_type;
pub mod unused_convention;

use rustc_hash::FxHashMap;

use crate::assignment::Effect;
use crate::backend::Backend;
use crate::exploration::Act;
use crate::target::{ConventionId, RuleId};

/// What the surveys say of the rules in one convention.
#[derive(Default)]
struct Evidence<'a> {
    surveys: Vec<&'a crate::survey::Survey>,
    is_entered: bool,
}

/// All that each rule was seen to do, from every root.
struct Activity<'a>(FxHashMap<ConventionId, Evidence<'a>>);

impl<'a> Activity<'a> {
    fn new(backend: &'a Backend) -> Self {
        let mut by_convention: FxHashMap<ConventionId, Evidence<'a>> = FxHashMap::default();
        for survey in backend.surveys() {
            survey.closure.iter().for_each(|&id| by_convention.entry(id).or_default().surveys.push(survey));
            let acts = survey.exploration.reach.acts.iter();
            let delegations = acts.filter(|(_, acts)| acts.iter().any(|act| act.effect == Effect::Delegated));
            let callees = delegations.filter_map(|(&rule, _)| backend.target[rule].delegate());
            callees
                .chain([survey.root.convention])
                .for_each(|id| by_convention.entry(id).or_default().is_entered = true);
        }
        Self(by_convention)
    }

    /// `None` if the rule may do more than was seen, or if the fault lies with a delegation that
    /// never gets as far as its convention.
    fn of(&self, rule: RuleId) -> Option<impl Iterator<Item = &'a Act> + Clone> {
        let evidence = self.0.get(&rule.convention).filter(|evidence| evidence.is_entered)?;
        let is_decided = evidence.surveys.iter().all(|survey| !survey.is_undecided(rule));
        is_decided
            .then(|| evidence.surveys.iter().flat_map(move |survey| survey.exploration.reach.acts_of(rule)))
    }
}
