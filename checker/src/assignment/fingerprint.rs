//! Hashes of what rules do, blind to where they are written.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;
use itertools::Itertools;

use super::Program;
use crate::span::Spanned;
use crate::target::{Action, ConventionId, RegisterId, Rule, Slot, Target};

impl Program {
    /// Covers the conventions that are delegated to, and their numbers.
    pub(crate) fn fingerprint(&self, entry: ConventionId) -> u64 {
        let mut hasher = FixedState::default().build_hasher();
        for convention in self.closure(entry) {
            (convention, self.target[convention].rules.len(), self.target[convention].is_custom)
                .hash(&mut hasher);
            self.rules(convention).for_each(|rule| self.compiled(rule).digest.hash(&mut hasher));
        }
        hasher.finish()
    }
}

/// Handlers, registers and other conventions count by name.
pub(super) fn digest(target: &Target, rule: &Rule, guards: impl Hash) -> u64 {
    let names =
        |registers: &[Spanned<RegisterId>]| registers.iter().map(|it| target[it.value].name).collect_vec();
    let numbers = |slot: &Slot| (slot.size.value, slot.align.value);
    let hasher = &mut FixedState::default().build_hasher();
    (guards, std::mem::discriminant(&rule.action)).hash(hasher);
    rule.predicates().for_each(|text| text.hash(hasher));
    match &rule.action {
        Action::Register { registers, shadows, reserves } => {
            (names(registers), shadows.as_deref().map(names), reserves.as_ref().map(numbers)).hash(hasher);
        }
        Action::Stack { slot, shadows } => (numbers(slot), shadows.as_deref().map(names)).hash(hasher),
        Action::ByVal(slot) => numbers(slot).hash(hasher),
        Action::Convert(conversion, ty) => (conversion, ty.value).hash(hasher),
        &Action::Delegate(callee) => (target[callee].name, target[callee].is_custom).hash(hasher),
        Action::Custom(handler) => handler.value.hash(hasher),
        Action::Broken => {}
    }
    hasher.finish()
}
