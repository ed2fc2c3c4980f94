//! Keeps explorations across edits that leave a convention's logic as it was.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::strategy::explore;
use super::{Exploration, Inputs};
use crate::assignment::Program;
use crate::target::{ConventionId, RuleId};

/// How many versions of each root are kept: the current one, and the one that undo goes back to.
const VERSIONS: usize = 2;

#[derive(Debug, Default)]
pub struct ExplorationCache {
    /// The least recently used first.
    entries: Mutex<IndexMap<u64, Entry>>,
}

#[derive(Debug)]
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
        // A change to the C++ drops the whole cache.
        let mut hasher = DefaultHasher::new();
        (&inputs, program.register_fingerprint(), program.fingerprint(root)).hash(&mut hasher);
        let key = hasher.finish();
        let cached = self.lock().shift_remove(&key);
        let exploration = match cached {
            Some(entry) if entry.closure == closure => entry.exploration,
            Some(entry) => Arc::new(renumbered(entry, &closure)),
            None => Arc::new(explore(program, root, inputs, budget)),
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

fn renumbered(entry: Entry, closure: &[ConventionId]) -> Exploration {
    let new_ids: FxHashMap<ConventionId, ConventionId> =
        entry.closure.into_iter().zip(closure.iter().copied()).collect();
    let new_id = |rule: RuleId| RuleId { convention: new_ids[&rule.convention], ..rule };
    let Exploration { graph, mut traces, reach } = Arc::unwrap_or_clone(entry.exploration);
    traces.iter_mut().for_each(|trace| trace.renumber(new_id));
    Exploration { graph, traces, reach: reach.renumbered(new_id) }
}
