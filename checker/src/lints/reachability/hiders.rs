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
            let graph = &analysis.exploration.graph;
            for (rule_path, input) in graph
                .rule_paths
                .iter()
                .flat_map(|rule_path| rule_path.inputs.iter().map(move |&input| (rule_path, input as usize)))
            {
                let parts = graph.inputs.list[input]
                    .parts
                    .iter()
                    .zip(&analysis.exploration.traces[rule_path.trace].parts);
                for (part, trace) in parts.filter(|(part, _)| {
                    graph.call_sets[rule_path.call_set].evaluate(condition, part.flags.set) != Some(false)
                }) {
                    let enters =
                        |event: &Event| backend.target[event.rule].delegate() == Some(rule.convention);
                    let is_inside =
                        analysis.entry.convention == rule.convention || trace.events.iter().any(enters);
                    let Some(event) = trace.events.iter().find(|event| hides(event, part, &is_wanted)) else {
                        continue;
                    };
                    if event.rule.convention != rule.convention || event.rule < rule {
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
