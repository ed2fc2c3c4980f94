//! The earlier rules that keep values from a rule.

use std::collections::{BTreeMap, BTreeSet};

use crate::assignment::{Effect, Event};
use crate::backend::Backend;
use crate::call::Condition;
use crate::finding::Finding;
use crate::lints::support::phrases::listed;
use crate::target::RuleId;
use crate::types::{Part, ValueType};

pub(super) const MAX_LABELS: usize = 6;

/// Each rule that places or converts such values first, with their types and what it makes of them.
pub(super) struct Hiders(BTreeMap<RuleId, (BTreeSet<ValueType>, Option<ValueType>)>);

impl Hiders {
    pub(super) fn of(backend: &Backend, rule: RuleId, is_wanted: impl Fn(ValueType) -> bool) -> Self {
        let (mut inside, mut outside) = (BTreeMap::new(), BTreeMap::new());
        let condition = &backend.program.compiled(rule).condition;
        for analysis in backend.analyses_of(rule) {
            let enters = |event: &Event| backend.target[event.rule].delegate() == Some(rule.convention);
            for (inputs, call_set, trace) in analysis.exploration.rule_paths() {
                let parts = inputs.flat_map(|input| input.parts.iter().zip(&trace.parts));
                let is_converted = trace.events().any(|event| event.converted.is_some_and(&is_wanted));
                for (part, trace) in parts.filter(|(part, _)| is_converted || is_wanted(part.value_type)) {
                    let Some(event) = trace.events().find(|event| hides(event, part, &is_wanted)) else {
                        continue;
                    };
                    let is_above = event.rule.convention != rule.convention || event.rule < rule;
                    if is_above && call_set.evaluate(condition, part.flags.set) != Some(false) {
                        let is_inside =
                            analysis.entry.convention == rule.convention || trace.events().any(enters);
                        let found = if is_inside { &mut inside } else { &mut outside };
                        let (types, into): &mut (BTreeSet<_>, _) = found.entry(event.rule).or_default();
                        types.insert(event.location_type(part));
                        *into = if let Effect::Converted(ty) = event.effect { Some(ty) } else { None };
                    }
                }
            }
        }
        // Where a test of the call keeps values out, the rules that take them elsewhere are not to blame.
        Self(if inside.is_empty() && !condition.tests(|test| !matches!(test, Condition::Flag(_))) {
            outside
        } else {
            inside
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn only_convert(&self) -> bool {
        !self.0.is_empty() && self.0.values().all(|(_, into)| into.is_some())
    }

    pub(super) fn label(&self, backend: &Backend, finding: Finding) -> Finding {
        self.0.iter().take(MAX_LABELS).fold(finding, |finding, (&rule, (types, into))| {
            let message = match (into, &backend.program.compiled(rule).types) {
                (Some(into), _) => format!("this turns {} into {into} first", listed(types)),
                (None, Some(_)) => format!("this takes {} first", listed(types)),
                (None, None) => "this takes values of any type first".to_owned(),
            };
            finding.label(backend.target[rule].span, message)
        })
    }
}

fn hides(event: &Event, part: &Part, is_wanted: impl Fn(ValueType) -> bool) -> bool {
    let ends_or_converts = match event.effect {
        Effect::Converted(ty) => !is_wanted(ty),
        effect => effect.is_action() && effect != Effect::Declined,
    };
    ends_or_converts && is_wanted(event.location_type(part))
}
