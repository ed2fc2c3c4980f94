//! A hash of what a convention does, blind to where it is written.

use std::hash::{DefaultHasher, Hash, Hasher};

use itertools::Itertools;

use super::Program;
use crate::span::Spanned;
use crate::target::{Action, ConventionId, RegisterId, RuleId, Slot, Test};

impl Program {
    /// Covers the conventions that are delegated to and the handlers' code, and registers by name.
    pub fn fingerprint(&self, root: ConventionId) -> u64 {
        let closure = self.closure(root);
        let mut hasher = DefaultHasher::new();
        for &convention in &closure {
            (self.target[convention].rules.len(), self.target[convention].is_custom).hash(&mut hasher);
            self.rules(convention).for_each(|rule| self.hash_rule(rule, &closure, &mut hasher));
        }
        hasher.finish()
    }

    /// Tells apart the C++ that two rules run.
    pub fn code_fingerprint(&self, id: RuleId) -> u64 {
        let mut hasher = DefaultHasher::new();
        for guard in &self.target[id].guards {
            if let Test::Predicate(text) = guard.test {
                text.hash(&mut hasher);
            }
        }
        match self.target[id].action {
            Action::Custom(handler) => handler.value.hash(&mut hasher),
            Action::Delegate(callee) if self.target[callee].is_custom => {
                self.target[callee].name.hash(&mut hasher)
            }
            _ => {}
        }
        self.compiled(id)
            .function
            .iter()
            .flatten()
            .for_each(|function| function.fingerprint().hash(&mut hasher));
        hasher.finish()
    }

    fn hash_rule(&self, id: RuleId, closure: &[ConventionId], hasher: &mut DefaultHasher) {
        let (action, compiled) = (&self.target[id].action, self.compiled(id));
        let names = |registers: &[Spanned<RegisterId>]| {
            registers.iter().map(|it| self.target[it.value].name).collect_vec()
        };
        let numbers = |slot: &Slot| (slot.size.value, slot.align.value);
        (&compiled.types, &compiled.split_from, self.code_fingerprint(id), std::mem::discriminant(action))
            .hash(hasher);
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
