//! What one rule or one register does for the conventions.

use itertools::Itertools;

use super::Backend;
use crate::analysis::Analysis;
use crate::assignment::Effect;
use crate::exploration::{Act, Kind, Trace};
use crate::layout::Layout;
use crate::span::Name;
use crate::target::{RegisterId, RuleId};
use crate::types::ValueType;

#[derive(Clone, Debug, PartialEq)]
pub struct RuleReach {
    /// The types of the values that it acts on, as the rule sees them.
    pub types: Vec<ValueType>,
    /// Further types that it would act on, but that the legalizer never hands over.
    pub illegal_types: Vec<ValueType>,
    /// The shortest signature whose last argument makes it act.
    pub witness: Option<Layout>,
    /// It may act on more, since C++ that cannot be read or the budget is in the way.
    pub is_undecided: bool,
}

/// A rule's handing out a register.
#[derive(Clone, Debug, PartialEq)]
pub struct RegisterUse {
    pub convention: Name,
    pub rule: RuleId,
    /// Its place in the rule's list, from 0.
    pub position: usize,
    /// Empty if the rule takes any type.
    pub types: Vec<ValueType>,
    pub is_result: bool,
}

impl Backend {
    pub fn rule_reach(&self, rule: RuleId) -> RuleReach {
        let analyses = self.analyses_of(rule).collect_vec();
        let acts = analyses.iter().flat_map(|analysis| analysis.exploration.reach.acts_of(rule));
        let (real, illegal): (Vec<&Act>, Vec<&Act>) =
            acts.filter(|act| act.is_effective()).partition(|act| act.kind != Kind::Hypothetical);
        let types = real.into_iter().map(|act| act.location_type).sorted().dedup().collect_vec();
        let listed = self.program.compiled(rule).types.iter().flatten();
        let illegal_types =
            listed.filter(|&ty| !types.contains(ty) && illegal.iter().any(|act| act.location_type == *ty));
        let acts_in = |trace: &Trace, _: &_| {
            let delegates = self.target[rule].delegate().is_some();
            let mut events = trace.events().filter(|event| event.rule == rule);
            trace.is_assigned()
                && events.next_back().is_some_and(|event| {
                    event.effect.is_action() || delegates && event.effect == Effect::Delegated
                })
        };
        let shortest = |kind| {
            let witnesses = analyses.iter().filter_map(|analysis| analysis.up_to(kind).witness(acts_in));
            witnesses
                .map(|witness| witness.layout)
                .min_by_key(|layout| (layout.arguments.len(), &*layout.calling_conv != "C"))
        };
        RuleReach {
            illegal_types: illegal_types.copied().collect(),
            witness: shortest(Kind::Legal).or_else(|| shortest(Kind::Compound)),
            is_undecided: analyses.iter().any(|analysis| analysis.is_undecided(rule)),
            types,
        }
    }

    /// In the order of the rules.
    pub fn register_uses(&self, register: RegisterId) -> Vec<RegisterUse> {
        let uses = self.program.all_rules().filter_map(|rule| {
            let position =
                self.target[rule].registers().iter().position(|listed| listed.value == register)?;
            let convention = self.target[rule.convention].name;
            let types = self.program.compiled(rule).types.clone().unwrap_or_default();
            Some(RegisterUse {
                convention,
                rule,
                position,
                types,
                is_result: self.is_for_results(convention),
            })
        });
        uses.collect()
    }

    /// The analyses of the entry conventions that lead to a rule's convention.
    pub(crate) fn analyses_of(&self, rule: RuleId) -> impl Iterator<Item = &Analysis> {
        self.analyses().iter().filter(move |analysis| analysis.closure.contains(&rule.convention))
    }
}
