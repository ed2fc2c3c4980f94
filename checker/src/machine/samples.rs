//! A few C calls, which tell apart the machines whose lowering differs.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use foldhash::quality::FixedState;
use itertools::Itertools;

use super::facts::probe;
use super::instance::PlainCall;
use super::{Extent, Factory, Instance, SharedRuns, Site};
use crate::call::Machine;
use crate::cpp::Stop;

const CALLS: [(Site, &[&str]); 3] = [
    (Site::FormalArguments, &["i32", "f32", "f64", "i64", "i128", "f64", "i32", "i32", "i64", "i32"]),
    (Site::CallOperands, &["i32", "f64"]),
    (Site::Return, &["f64"]),
];

/// For each call, the machines that it has been run on.
#[derive(Default)]
pub(crate) struct Samples([SharedRuns<Option<u64>>; CALLS.len()]);

impl Samples {
    /// A hash of how the calls go, or `None` if the machine refuses them. Most features and
    /// systems change nothing that the lowering of scalars reads, and then the calls are not run again.
    pub(crate) fn of(&self, instance: &Arc<Instance>) -> Option<u64> {
        let mut hasher = FixedState::default().build_hasher();
        for (samples, (site, types)) in self.0.iter().zip(CALLS) {
            let sample = samples.on(instance, || sample_call(instance, site, types));
            sample.read.note_without_sources();
            sample.result?.hash(&mut hasher);
        }
        Some(hasher.finish())
    }
}

impl Factory {
    /// Code is compiled when it first runs, and the search for machines will run this.
    pub(crate) fn compile_callee(&self) {
        let (site, types) = CALLS[0];
        sample_call(&self.instance(&self.completed(&Machine::default())), site, types);
    }
}

/// A hash of how a C call goes, or `None` if the machine takes none at all.
fn sample_call(instance: &Instance, site: Site, types: &[&str]) -> Option<u64> {
    let mut call = PlainCall { is_variadic: site == Site::CallOperands, was_asked: false };
    let (lowered, mut hasher) =
        (probe(instance, site, types, Extent::Places, &mut call), FixedState::default().build_hasher());
    let by_hand = lowered.by_hand.iter().flatten().map(|place| place.0).collect_vec();
    (&lowered.parts, by_hand, lowered.is_demoted).hash(&mut hasher);
    if let Some(state) = &lowered.state {
        let entered = state.entered.iter().map(|it| it.convention.value).collect_vec();
        (&state.contents.locations, entered).hash(&mut hasher);
    }
    let is_refused = lowered.state.is_none() && matches!(lowered.stop, Some(Stop::Abort { .. }));
    (site != Site::FormalArguments || !is_refused).then(|| hasher.finish())
}
