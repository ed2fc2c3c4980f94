//! A few C calls, which tell apart the machines whose lowering differs.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use itertools::Itertools;

use super::consulted::Consulted;
use super::facts::probe;
use super::instance::{PlainCall, lock};
use super::{Extent, Instance, Site};
use crate::cpp::Stop;
use crate::types::{DataLayout, ValueType};

/// The machines that the calls have been run on.
#[derive(Default)]
pub struct Samples(Mutex<Vec<Arc<Sample>>>);

struct Sample {
    instance: Arc<Instance>,
    scalars: (Vec<ValueType>, DataLayout),
    read: Consulted,
    hash: Option<u64>,
}

impl Samples {
    /// A hash of how the calls go, or `None` if the machine refuses them. Most features change
    /// nothing that the lowering of scalars reads, and then the calls are not run again.
    pub fn of(&self, instance: &Arc<Instance>) -> Option<u64> {
        let legal = instance.legal_types().into_iter().filter(|ty| !ty.is_vector()).collect();
        let (scalars, earlier) = ((legal, instance.data_layout()), lock(&self.0).clone());
        let is_like = |it: &Arc<Sample>| it.scalars == scalars && instance.is_like(&it.instance, &it.read);
        let sample = earlier.into_iter().find(is_like).unwrap_or_else(|| {
            let mut hasher = DefaultHasher::new();
            let (hash, read) = Consulted::by(|| sample_calls(instance, &mut hasher).then(|| hasher.finish()));
            let sample = Arc::new(Sample { instance: instance.clone(), scalars, read, hash });
            lock(&self.0).push(sample.clone());
            sample
        });
        sample.read.note();
        sample.hash
    }
}

/// Hashes how a few C calls go, and gives whether the machine takes them at all.
fn sample_calls(instance: &Instance, hasher: &mut impl Hasher) -> bool {
    let samples: [(Site, &[&str]); 3] = [
        (Site::FormalArguments, &["i32", "f32", "f64", "i64", "i128", "f64", "i32", "i32", "i64", "i32"]),
        (Site::CallOperands, &["i32", "f64"]),
        (Site::Return, &["f64"]),
    ];
    samples.into_iter().all(|(site, types)| {
        let lowered = probe(
            instance,
            site,
            types,
            Extent::Places,
            &mut PlainCall { is_variadic: site == Site::CallOperands, was_asked: false },
        );
        let by_hand = lowered.by_hand.iter().flatten().map(|place| place.0).collect_vec();
        (&lowered.parts, by_hand, lowered.is_demoted).hash(hasher);
        if let Some(state) = &lowered.state {
            (&state.contents.locations, state.entered.iter().map(|it| it.convention.value).collect_vec())
                .hash(hasher);
        }
        site != Site::FormalArguments
            || lowered.state.is_some()
            || !matches!(lowered.stop, Some(Stop::Abort { .. }))
    })
}
