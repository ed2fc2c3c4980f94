//! The registers that rules hand out.

pub(super) mod callee_saved_conflict;
mod declared_aliases;
pub(super) mod duplicate_register;
pub(super) mod isolated_register_class;
mod look_alikes;
pub(super) mod register_aliasing;
pub(super) mod register_overlap;
pub(super) mod register_type_mismatch;
pub(super) mod reserved_register;
pub(super) mod shadow_list;

use crate::assignment::Effect;
use crate::backend::Backend;
use crate::exploration::{Input, Trace};
use crate::finding::Finding;
use crate::lints::Lint;
use crate::target::{RegisterId, RuleId};
use crate::types::ValueType;

/// A rule's giving a register to a part.
#[derive(Clone, Copy)]
pub(super) struct Grant {
    rule: RuleId,
    pub register: RegisterId,
    location_type: ValueType,
}

fn grants<'a>(trace: &'a Trace, input: &'a Input) -> impl Iterator<Item = Grant> + 'a {
    trace.parts.iter().zip(&input.parts).filter_map(|(trace, part)| {
        let event = trace.events.last()?;
        let Effect::Took(register) = event.effect else { return None };
        Some(Grant { rule: event.rule, register, location_type: event.location_type(part) })
    })
}

impl Lint {
    /// Points at the register in the rule's list, or at the rule if the list is made elsewhere.
    fn at_register(&self, backend: &Backend, rule: RuleId, register: RegisterId, message: String) -> Finding {
        let listed = backend.target[rule].registers().iter().find(|listed| listed.value == register);
        let finding = self.at_rule(backend, rule, message);
        Finding {
            span: listed
                .map(|listed| listed.span)
                .filter(|&span| finding.span.contains(span))
                .unwrap_or(finding.span),
            ..finding
        }
    }
}
