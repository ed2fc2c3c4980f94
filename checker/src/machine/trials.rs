//! Makes a machine, and sums up how its calls go.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use foldhash::quality::FixedState;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::consulted::Consulted;
use super::samples::Samples;
use super::{Factory, Instance};
use crate::call::{Machine, Query};
use crate::cpp::Stop;
use crate::parallel::lock;

/// The most machines that count in the search for those that differ.
pub(super) const MAX_TRIALS: usize = 600;
/// How often features are added to a machine that earlier ones have made.
const ROUNDS: usize = 3;

pub(super) struct Trial {
    pub instance: Arc<Instance>,
    /// Equal for machines whose calls go alike. `None` if llc would not accept it.
    pub fingerprint: Option<u64>,
}

pub(super) struct Tester<'a> {
    pub factory: &'a Factory,
    /// Those that the rules ask.
    queries: &'a [Query],
    samples: Samples,
}

impl Trial {
    pub(super) fn accepted(&self) -> Option<&Arc<Instance>> {
        self.fingerprint.map(|_| &self.instance)
    }
}

impl<'a> Tester<'a> {
    pub(super) fn new(factory: &'a Factory, queries: &'a [Query]) -> Self {
        Self { factory, queries, samples: Samples::default() }
    }

    pub(super) fn try_all(&self, machines: &[Machine]) -> Vec<Trial> {
        // Code that has just run is quicker, so all are made before any is tried.
        let instances: Vec<_> =
            machines.par_iter().with_max_len(1).map(|it| self.factory.instance(it)).collect();
        let try_one = |instance: Arc<Instance>| {
            let (fingerprint, read) = Consulted::by(|| fingerprint(&instance, self.queries, &self.samples));
            lock(&instance.consulted).include_without_sources(&read);
            Trial { instance, fingerprint }
        };
        instances.into_par_iter().with_max_len(1).map(try_one).collect()
    }

    /// Switches each feature that the code reads, on the first machine where it is read: a test may
    /// come only after another has passed.
    pub(super) fn switch_features(&self, base: &Arc<Instance>) -> Vec<Trial> {
        let features = &self.factory.blueprint.features.records.features;
        let (mut parents, mut switched, mut trials) = (vec![base.clone()], FxHashSet::default(), Vec::new());
        for _ in 0..ROUNDS {
            let read = parents.iter().flat_map(|it| {
                lock(&it.consulted).features.clone().into_iter().map(move |index| (it, index))
            });
            let children = read.filter(|it| switched.insert(it.1)).map(|(parent, index)| {
                let sign = if parent.has_feature(index) { '-' } else { '+' };
                with_features(parent, &format!("{sign}{}", features[index].key))
            });
            let round = self.try_all(&children.take(MAX_TRIALS - trials.len()).collect_vec());
            parents = round.iter().filter_map(Trial::accepted).cloned().collect();
            trials.extend(round);
        }
        trials
    }
}

pub(super) fn spec(instance: &Instance) -> &Machine {
    static NONE: Machine =
        Machine { triple: String::new(), cpu: String::new(), features: String::new(), abi: String::new() };
    instance.machine.as_ref().unwrap_or(&NONE)
}

pub(super) fn with_features(instance: &Instance, features: &str) -> Machine {
    spec(instance).overridden_by(&Machine { features: features.into(), ..Machine::default() })
}

/// `None` for a machine that llc refuses, or whose ABI it warns of.
fn fingerprint(instance: &Arc<Instance>, queries: &[Query], samples: &Samples) -> Option<u64> {
    if matches!(instance.stop, Some(Stop::Abort { .. }))
        || !instance.warnings.is_empty() && !spec(instance).abi.is_empty()
    {
        return None;
    }
    let (mut hasher, layout) = (FixedState::default().build_hasher(), instance.data_layout());
    let answers = queries
        .iter()
        .map(|&query| instance.answer(query, &mut super::instance::PlainCall::default()))
        .collect_vec();
    let legal = instance.legal_types();
    let aligns = legal.iter().map(|&ty| layout.align_of(ty)).collect_vec();
    (legal, aligns, layout.is_big_endian(), layout.pointer_bits(0), answers).hash(&mut hasher);
    samples.of(instance)?.hash(&mut hasher);
    Some(hasher.finish())
}
