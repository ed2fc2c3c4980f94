//! Repeats what a function did before, if all that it looked at then is the same.
//!
//! Exploration reaches one handler by many ways, and with many flags that it never tests.

use std::hash::{Hash, Hasher};
use std::mem;

use rustc_hash::FxHashMap;

use super::host::{Item, Transcript};
use super::{Function, Stop};
use crate::cxx::eval::Tables;
use crate::cxx::library::FunctionId;
use crate::parallel::MostlyRead;
use crate::state::{CallState, Location, Reads};
use crate::target::UnitSet;
use crate::types::{ArgFlags, DataLayout, Direction, Flags, Part};

/// Searching more would cost as much as a run.
const MAX_RECORDINGS_PER_SITUATION: usize = 32;
/// A shorter run is not worth the memory.
const MIN_STEPS: usize = 8;

/// For one version of a backend, and for data layouts that outlive it. A replay leaves out `marked`
/// and `slots`, which only a layout needs, and of `slot_aligns` keeps only the largest.
#[derive(Default)]
pub(crate) struct Replays {
    recordings: MostlyRead<FxHashMap<Situation, Vec<Recording>>>,
    tables: Tables<Item>,
}

#[derive(PartialEq, Eq)]
struct Situation {
    function: FunctionId,
    /// Its address.
    data_layout: usize,
    direction: Direction,
    /// Without its flags.
    part: Part,
    holdings: Holdings,
}

/// What a function finds in a state, and leaves there.
#[derive(PartialEq, Eq)]
struct Holdings {
    used: UnitSet,
    stack_size: u64,
    max_slot_align: Option<u64>,
    pending: Box<[Location]>,
}

/// The other fields seldom differ where these agree.
impl Hash for Situation {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.function, self.part.location_type, self.part.number, &self.holdings.used).hash(hasher);
    }
}

struct Recording {
    transcript: Transcript,
    reads: Reads,
    result: Result<bool, Stop>,
    /// As the run left them.
    part: Part,
    holdings: Holdings,
    /// What the run added.
    locations: Box<[Location]>,
    steps: usize,
}

impl Replays {
    pub(crate) fn run(
        &self,
        function: &Function,
        part: &mut Part,
        state: &mut CallState<'_>,
    ) -> Result<bool, Stop> {
        let situation = Situation {
            function: function.id,
            data_layout: std::ptr::from_ref::<DataLayout>(state.data_layout).addr(),
            direction: state.direction,
            part: with_flags(*part, Flags::empty()),
            holdings: Holdings::of(state),
        };
        if let Some(known) = self.recordings.read().get(&situation)
            && let Some(recording) = known.iter().find(|it| it.fits(part, state))
        {
            return recording.replay(part, state);
        }
        let recording = Recording::new(function, part, state, &self.tables);
        let result = recording.result.clone();
        if recording.steps >= MIN_STEPS && !recording.transcript.is_incomplete {
            let mut recordings = self.recordings.write();
            let known = recordings.entry(situation).or_insert_with(|| Vec::with_capacity(1));
            known.extend((known.len() < MAX_RECORDINGS_PER_SITUATION).then_some(recording));
        }
        result
    }
}

impl Holdings {
    fn of(state: &CallState<'_>) -> Self {
        Self {
            used: state.used.clone(),
            stack_size: state.stack_size,
            max_slot_align: state.max_slot_align(),
            pending: state.pending[..].into(),
        }
    }

    fn put_in(&self, state: &mut CallState<'_>) {
        state.used.clone_from(&self.used);
        state.stack_size = self.stack_size;
        state.slot_aligns.extend(self.max_slot_align);
        self.pending[..].clone_into(&mut state.pending);
    }
}

impl Recording {
    fn new(function: &Function, part: &mut Part, state: &mut CallState<'_>, tables: &Tables<Item>) -> Self {
        let (outer, placed, steps) = (mem::take(&mut state.reads), state.locations.len(), state.steps);
        let (result, transcript) = function.run_alone(part, state, tables);
        let reads = mem::replace(&mut state.reads, outer);
        state.reads.add(&reads);
        Self {
            transcript,
            reads,
            result,
            part: *part,
            holdings: Holdings::of(state),
            locations: state.locations[placed..].into(),
            steps: state.steps - steps,
        }
    }

    /// It stops at the first answer that differs, and so asks nothing that a run would not.
    fn fits(&self, part: &Part, state: &mut CallState<'_>) -> bool {
        !(self.part.flags.set ^ part.flags.set).intersects(self.reads.flags)
            && self.transcript.answers.iter().all(|&(ask, answer)| ask.put_to(state.call) == answer)
    }

    fn replay(&self, part: &mut Part, state: &mut CallState<'_>) -> Result<bool, Stop> {
        *part = with_flags(self.part, part.flags.set);
        self.holdings.put_in(state);
        state.locations.extend(&self.locations);
        state.steps += self.steps;
        state.reads.add(&self.reads);
        self.result.clone()
    }
}

fn with_flags(part: Part, set: Flags) -> Part {
    Part { flags: ArgFlags { set, ..part.flags }, ..part }
}
