//! Keeps explorations across edits that leave a convention's logic as it was.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::explore::explore;
use super::{Exploration, Inputs, Limits};
use crate::assignment::Program;
use crate::parallel::lock;
use crate::span::Name;
use crate::target::{ConventionId, RuleId};
use crate::types::Direction;

/// The latest exploration of each entry convention.
#[derive(Debug, Default)]
pub(crate) struct ExplorationCache(Mutex<FxHashMap<(Name, Direction), Kept>>);

#[derive(Clone, Debug)]
struct Kept {
    /// Of all that it was made from. A change to the C++ drops the whole cache.
    fingerprint: u64,
    exploration: Arc<Exploration>,
    closure: Vec<ConventionId>,
}

impl ExplorationCache {
    pub(crate) fn explore(
        &self,
        program: &Program,
        entry: ConventionId,
        inputs: Inputs,
        limits: Limits<'_>,
    ) -> Arc<Exploration> {
        let (key, closure) = ((program.target[entry].name, inputs.direction), program.closure(entry));
        let mut hasher = DefaultHasher::new();
        (&inputs, program.register_fingerprint(), program.fingerprint(entry)).hash(&mut hasher);
        let fingerprint = hasher.finish();
        // One that is out of date is freed first, since the largest take a tenth of the server's memory.
        let kept = lock(&self.0).remove(&key).filter(|kept| kept.fingerprint == fingerprint);
        let exploration = match kept {
            Some(kept) if kept.closure == closure => kept.exploration,
            Some(kept) => Arc::new(renumbered(kept, &closure)),
            None => Arc::new(explore(program, entry, inputs, limits)),
        };
        lock(&self.0).insert(key, Kept { fingerprint, exploration: exploration.clone(), closure });
        exploration
    }

    /// Forgets the conventions that are gone.
    pub(crate) fn trim(&self, program: &Program) {
        lock(&self.0).retain(|(name, _), _| program.target.convention_named(name).is_some());
    }

    /// A copy that can take in other versions without losing these.
    pub(crate) fn branched(&self) -> Self {
        Self(lock(&self.0).clone().into())
    }
}

fn renumbered(kept: Kept, closure: &[ConventionId]) -> Exploration {
    let new_ids: FxHashMap<ConventionId, ConventionId> =
        kept.closure.into_iter().zip(closure.iter().copied()).collect();
    let new_id = |rule: RuleId| RuleId { convention: new_ids[&rule.convention], ..rule };
    let Exploration { graph, mut traces, reach } = Arc::unwrap_or_clone(kept.exploration);
    traces.iter_mut().for_each(|trace| trace.renumber(new_id));
    Exploration { graph, traces, reach: reach.renumbered(new_id) }
}
