//! A few C calls, which tell apart the machines whose lowering differs.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use itertools::Itertools;

use super::consulted::Consulted;
use super::facts::probe;
use super::instance::PlainCall;
use super::{Extent, Instance, Site};
use crate::cpp::Stop;
use crate::parallel::lock;

const CALLS: [(Site, &[&str]); 3] = [
    (Site::FormalArguments, &["i32", "f32", "f64", "i64", "i128", "f64", "i32", "i32", "i64", "i32"]),
    (Site::CallOperands, &["i32", "f64"]),
    (Site::Return, &["f64"]),
];

/// For each call, the machines that it has been run on.
#[derive(Default)]
pub(crate) struct Samples([Mutex<Vec<Arc<Sample>>>; CALLS.len()]);

struct Sample {
    instance: Arc<Instance>,
    read: Consulted,
    hash: Option<u64>,
}

impl Samples {
    /// A hash of how the calls go, or `None` if the machine refuses them. Most features and
    /// systems change nothing that the lowering of scalars reads, and then the calls are not run again.
    pub(crate) fn of(&self, instance: &Arc<Instance>) -> Option<u64> {
        let mut hasher = DefaultHasher::new();
        for (samples, (site, types)) in self.0.iter().zip(CALLS) {
            let earlier = lock(samples).clone();
            let is_like = |it: &Arc<Sample>| instance.is_like(&it.instance, &it.read);
            let sample = earlier.into_iter().find(is_like).unwrap_or_else(|| {
                let (hash, read) = Consulted::by(|| sample_call(instance, site, types));
                let sample = Arc::new(Sample { instance: instance.clone(), read, hash });
                lock(samples).push(sample.clone());
                sample
            });
            sample.read.note();
            sample.hash?.hash(&mut hasher);
        }
        Some(hasher.finish())
    }
}

/// A hash of how a C call goes, or `None` if the machine takes none at all.
fn sample_call(instance: &Instance, site: Site, types: &[&str]) -> Option<u64> {
    let mut call = PlainCall { is_variadic: site == Site::CallOperands, was_asked: false };
    let (lowered, mut hasher) =
        (probe(instance, site, types, Extent::Places, &mut call), DefaultHasher::new());
    let by_hand = lowered.by_hand.iter().flatten().map(|place| place.0).collect_vec();
    (&lowered.parts, by_hand, lowered.is_demoted).hash(&mut hasher);
    if let Some(state) = &lowered.state {
        let entered = state.entered.iter().map(|it| it.convention.value).collect_vec();
        (&state.contents.locations, entered).hash(&mut hasher);
    }
    let is_refused = lowered.state.is_none() && matches!(lowered.stop, Some(Stop::Abort { .. }));
    (site != Site::FormalArguments || !is_refused).then(|| hasher.finish())
}
