//! A hash of what a convention does, blind to where it is written.

use std::hash::{DefaultHasher, Hash, Hasher};

use itertools::Itertools;

use super::Program;
use crate::span::{Name, Spanned};
use crate::target::{Action, ConventionId, RegisterId, RuleId, Slot};

impl Program {
    /// Covers the conventions that are delegated to, and handlers and registers by name.
    pub fn fingerprint(&self, root: ConventionId) -> u64 {
        let closure = self.closure(root);
        let mut hasher = DefaultHasher::new();
        for &convention in &closure {
            (self.target[convention].rules.len(), self.target[convention].is_custom).hash(&mut hasher);
            self.rules(convention).for_each(|rule| self.hash_rule(rule, &closure, &mut hasher));
        }
        hasher.finish()
    }

    /// The C++ function that a rule calls.
    pub fn handler(&self, id: RuleId) -> Option<Name> {
        match self.target[id].action {
            Action::Custom(handler) => Some(handler.value),
            Action::Delegate(callee) if self.target[callee].is_custom => Some(self.target[callee].name),
            _ => None,
        }
    }

    fn hash_rule(&self, id: RuleId, closure: &[ConventionId], hasher: &mut DefaultHasher) {
        let (action, compiled) = (&self.target[id].action, self.compiled(id));
        let names = |registers: &[Spanned<RegisterId>]| {
            registers.iter().map(|it| self.target[it.value].name).collect_vec()
        };
        let numbers = |slot: &Slot| (slot.size.value, slot.align.value);
        (&compiled.types, &compiled.split_from, self.handler(id), std::mem::discriminant(action))
            .hash(hasher);
        self.target[id].predicates().for_each(|text| text.hash(hasher));
        match action {
            Action::Register { registers, shadows, reserves } => {
                (names(registers), shadows.as_deref().map(names), reserves.as_ref().map(numbers))
                    .hash(hasher);
            }
            Action::Stack { slot, shadows } => (numbers(slot), shadows.as_deref().map(names)).hash(hasher),
            Action::ByVal(slot) => numbers(slot).hash(hasher),
            Action::Convert(conversion, ty) => (conversion, ty.value).hash(hasher),
            Action::Delegate(callee) => closure.iter().position(|id| id == callee).hash(hasher),
            Action::Custom(_) | Action::Broken => {}
        }
    }
}
