//! Keeps what an edit has not touched: an entry convention's whole exploration, or else some of its slices.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex};

use foldhash::quality::FixedState;
use rustc_hash::FxHashMap;

use super::explore::{Family, explore};
use super::{Exploration, Inputs, Limits, Slice};
use crate::assignment::Program;
use crate::cpp::BodyEdit;
use crate::parallel::lock;
use crate::span::Name;
use crate::target::ConventionId;
use crate::types::Direction;

/// The latest of each entry convention.
#[derive(Debug, Default)]
pub(crate) struct ExplorationCache(Mutex<FxHashMap<(Name, Direction), Kept>>);

#[derive(Clone, Debug)]
struct Kept {
    /// A hash of the inputs and the registers.
    surroundings: u64,
    /// With a hash of the rules and their numbers.
    whole: Option<(u64, Arc<Exploration>)>,
    slices: Arc<Slices>,
}

/// A cancelled check leaves those that it has finished.
#[derive(Debug, Default)]
pub(super) struct Slices(Mutex<FxHashMap<Subject, (Order, Arc<Slice>)>>);

/// All that a slice is made from, besides its rules.
#[derive(Clone, Copy, Debug)]
pub(super) struct Order {
    pub subject: Subject,
    /// A hash of the arguments that it tries.
    pub basis: u64,
    /// The most that it may take.
    pub work: usize,
}

/// Which arguments a slice is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Everything,
    Family(Family),
    /// Those of a batch, after runs of others.
    Mixtures {
        home: Name,
        slice: Option<usize>,
    },
}

impl ExplorationCache {
    pub(crate) fn explore(
        &self,
        program: &Program,
        entry: ConventionId,
        inputs: Inputs,
        limits: Limits<'_>,
    ) -> Arc<Exploration> {
        let (key, hasher) = ((program.target[entry].name, inputs.direction), FixedState::default());
        let (surroundings, rules) =
            (hasher.hash_one((&inputs, program.register_fingerprint())), program.fingerprint(entry));
        let slices = {
            let mut all = lock(&self.0);
            let kept = all.remove(&key).filter(|it| it.surroundings == surroundings);
            let mut kept = kept.unwrap_or_else(|| Kept { surroundings, whole: None, slices: Arc::default() });
            // It would otherwise hold on to the slices, which could then not be changed in place.
            kept.whole.take_if(|it| it.0 != rules || !it.1.is_complete);
            match all.entry(key).or_insert(kept) {
                Kept { whole: Some((_, exploration)), .. } => return exploration.clone(),
                Kept { slices, .. } => slices.clone(),
            }
        };
        let exploration = Arc::new(explore(program, entry, inputs, limits, &slices));
        lock(&slices.0).retain(|_, (_, slice)| exploration.slices.iter().any(|it| Arc::ptr_eq(it, slice)));
        lock(&self.0).insert(key, Kept { surroundings, whole: Some((rules, exploration.clone())), slices });
        exploration
    }

    /// Forgets the conventions that are gone.
    pub(crate) fn trim(&self, program: &Program) {
        lock(&self.0).retain(|(name, _), _| program.target.convention_named(name).is_some());
    }

    /// Keeps only the slices that an edit to the C++ leaves true.
    pub(crate) fn take_in(&self, edit: BodyEdit) {
        for kept in lock(&self.0).values_mut() {
            kept.whole = None;
            lock(&kept.slices.0).retain(|_, (_, slice)| slice.outlasts(edit));
        }
    }

    /// A copy that can take in other versions without losing these.
    pub(crate) fn branched(&self) -> Self {
        let mut all = lock(&self.0).clone();
        for kept in all.values_mut() {
            let slices = lock(&kept.slices.0).clone();
            kept.slices = Slices(slices.into()).into();
        }
        Self(all.into())
    }
}

impl Slices {
    pub(super) fn get(
        &self,
        order: Order,
        program: &Program,
        make: impl FnOnce() -> Option<Slice>,
    ) -> Option<Arc<Slice>> {
        let serves = |(earlier, slice): &(Order, Arc<Slice>)| {
            earlier.basis == order.basis && (slice.is_complete() || earlier.work >= order.work)
        };
        let kept = lock(&self.0).remove(&order.subject).filter(serves);
        let kept = kept.and_then(|(earlier, slice)| Some((earlier, slice.brought_up_to(program)?)));
        let (order, slice) = kept.or_else(|| Some((order, make()?.into())))?;
        lock(&self.0).insert(order.subject, (order, slice.clone()));
        Some(slice)
    }
}
