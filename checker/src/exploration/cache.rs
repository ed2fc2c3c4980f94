//! Keeps explorations across edits that leave a convention's logic as it was.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{Exploration, Inputs};
use crate::assignment::Program;
use crate::span::Spanned;
use crate::target::{Action, ConventionId, RegisterId, RuleId, Slot, Test};

/// How many versions of each root are kept: the current one, and the one that undo goes back to.
const VERSIONS: usize = 2;

#[derive(Debug, Default)]
pub struct ExplorationCache {
    /// The least recently used first.
    entries: Mutex<IndexMap<u64, Entry>>,
}

#[derive(Clone, Debug)]
struct Entry {
    exploration: Arc<Exploration>,
    closure: Vec<ConventionId>,
}

impl ExplorationCache {
    pub fn explore(
        &self,
        program: &Program,
        root: ConventionId,
        inputs: Inputs,
        budget: usize,
    ) -> Arc<Exploration> {
        let closure = program.closure(root);
        let key = fingerprint(program, &closure, &inputs);
        let cached = self.lock().shift_remove(&key);
        let exploration = match cached {
            Some(entry) if entry.closure == closure => entry.exploration,
            Some(entry) => Arc::new(renumbered(&entry, &closure)),
            None => Arc::new(Exploration::run(program, root, inputs, budget)),
        };
        self.lock().insert(key, Entry { exploration: exploration.clone(), closure });
        exploration
    }

    /// Forgets all but the latest versions of so many roots.
    pub fn trim(&self, roots: usize) {
        let mut entries = self.lock();
        let excess = entries.len().saturating_sub(roots + VERSIONS);
        entries.drain(..excess);
    }

    fn lock(&self) -> std::sync::MutexGuard<'_, IndexMap<u64, Entry>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn renumbered(entry: &Entry, closure: &[ConventionId]) -> Exploration {
    let new_ids: FxHashMap<ConventionId, ConventionId> =
        entry.closure.iter().copied().zip(closure.iter().copied()).collect();
    let new_id = |rule: RuleId| RuleId { convention: new_ids[&rule.convention], ..rule };
    let mut traces = entry.exploration.traces.clone();
    traces.iter_mut().for_each(|trace| trace.renumber(new_id));
    Exploration {
        graph: entry.exploration.graph.clone(),
        traces,
        reach: entry.exploration.reach.renumbered(new_id),
    }
}

/// Covers all that an exploration depends on but for the C++, whose change drops the whole cache.
fn fingerprint(program: &Program, closure: &[ConventionId], inputs: &Inputs) -> u64 {
    let target = &program.target;
    let mut hasher = DefaultHasher::new();
    (inputs, program.register_fingerprint()).hash(&mut hasher);
    let ids = |registers: &[Spanned<RegisterId>]| {
        registers.iter().map(|register| register.value).collect::<Vec<_>>()
    };
    let numbers = |slot: &Slot| (slot.size.value, slot.align.value);
    for &convention in closure {
        (target[convention].rules.len(), target[convention].is_custom).hash(&mut hasher);
        for id in program.rules(convention) {
            let (rule, compiled) = (&target[id], program.compiled(id));
            (&compiled.types, &compiled.split_from, std::mem::discriminant(&rule.action)).hash(&mut hasher);
            for guard in &rule.guards {
                if let Test::Predicate(text) = guard.test {
                    text.hash(&mut hasher);
                }
            }
            match &rule.action {
                Action::Register { registers, shadows, reserves } => {
                    (ids(registers), shadows.as_deref().map(ids), reserves.as_ref().map(numbers))
                        .hash(&mut hasher);
                }
                Action::Stack { slot, shadows } => {
                    (numbers(slot), shadows.as_deref().map(ids)).hash(&mut hasher)
                }
                Action::ByVal(slot) => numbers(slot).hash(&mut hasher),
                Action::Convert(conversion, ty) => (conversion, ty.value).hash(&mut hasher),
                Action::Delegate(callee) => {
                    (target[*callee].name, closure.iter().position(|id| id == callee)).hash(&mut hasher)
                }
                Action::Custom(handler) => handler.value.hash(&mut hasher),
                Action::Broken => {}
            }
        }
    }
    hasher.finish()
}
