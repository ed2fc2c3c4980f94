//! Runs one argument from a saved state, and notes what happened in a form that can be compared.

use internment::Intern;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Input, Inputs, Limits};
use crate::assignment::{AssignFn, Effect, Event, Outcome, Program, Renumbering, Visits, Walk};
use crate::call::Call;
use crate::cancellation::Cancellation;
use crate::cpp::{Replays, Stop};
use crate::state::{CallState, Location, Parked, Reads, Storage};
use crate::target::{ConventionId, RegisterId, RuleId, UnitSet};
use crate::types::{LocInfo, Part, ValueType};

/// The work that a run of C++ counts for, where a plain walk counts for one.
const CODE_COST: usize = 8;
/// Steps of interpreted C++ that cost as much as one walk.
const STEPS_PER_COST: usize = 16;
/// A walk counts for one more with each so many rules that it may have to look at.
const RULES_PER_COST: usize = 400;

/// What became of each part of one argument. Stack offsets are left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Trace {
    pub parts: SmallVec<[PartTrace; 1]>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct PartTrace {
    /// Interned, since a few thousand make up a hundred thousand.
    pub events: Vec<Intern<Event>>,
    pub ending: Ending,
    pub registers: SmallVec<[RegisterId; 2]>,
    pub is_on_stack: bool,
    pub is_indirect: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Ending {
    #[default]
    Assigned,
    GaveUp,
    Stopped(Box<Stop>),
}

impl Trace {
    pub(crate) fn events(&self) -> impl DoubleEndedIterator<Item = &Event> {
        self.parts.iter().flat_map(PartTrace::events)
    }

    /// The part at which the walk ended.
    pub(crate) fn last(&self) -> &PartTrace {
        &self.parts[self.parts.len() - 1]
    }

    pub(crate) fn is_assigned(&self) -> bool {
        self.last().ending == Ending::Assigned
    }

    /// Whether it ended in C++ that cannot be run.
    pub(crate) fn is_unknown(&self) -> bool {
        matches!(&self.last().ending, Ending::Stopped(stop) if matches!(**stop, Stop::Unknown { .. }))
    }

    pub(crate) fn registers(&self) -> impl Iterator<Item = RegisterId> {
        self.parts.iter().flat_map(|part| part.registers.iter().copied())
    }

    pub(crate) fn uses_stack(&self) -> bool {
        self.parts.iter().any(|part| part.is_on_stack)
    }

    pub(crate) fn runs_code(&self) -> bool {
        self.events().any(Event::runs_code)
    }

    /// `known` holds what has become of the events of other traces.
    pub(super) fn renumber(
        &mut self,
        renumbering: &Renumbering,
        known: &mut FxHashMap<Intern<Event>, Intern<Event>>,
    ) {
        for event in self.parts.iter_mut().flat_map(|part| &mut part.events) {
            let mut new = **event;
            renumbering.apply(&mut new.rule);
            if new.rule != event.rule {
                *event = *known.entry(*event).or_insert_with(|| new.into());
            }
        }
    }
}

impl PartTrace {
    pub(crate) fn events(&self) -> impl DoubleEndedIterator<Item = &Event> {
        self.events.iter().map(|event| &**event)
    }

    /// The rule that placed the part.
    pub(crate) fn placing_rule(&self) -> Option<RuleId> {
        self.events.last().filter(|_| self.ending == Ending::Assigned).map(|event| event.rule)
    }
}

impl Event {
    /// The `LocVT` that the rule saw, for a part that arrived as `part`.
    pub(crate) fn location_type(&self, part: &Part) -> ValueType {
        self.converted.unwrap_or(part.value_type)
    }

    fn runs_code(&self) -> bool {
        matches!(self.effect, Effect::Handled | Effect::Declined | Effect::Stopped | Effect::RanPredicate)
    }
}

/// What one argument leaves for the next.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Carry {
    pub used: UnitSet,
    pub stack_size: u64,
    pub part_count: u32,
    pub last: Option<Location>,
}

pub(crate) struct Run {
    /// An index into the runner's traces.
    pub trace: usize,
    /// `None` if no argument can follow.
    pub next: Option<Carry>,
    pub reads: Reads,
    /// How many register rules the first part found used up.
    pub exhausted: usize,
}

pub(crate) struct Runner<'a> {
    pub program: &'a Program,
    pub entry: ConventionId,
    pub inputs: &'a Inputs,
    pub traces: indexmap::IndexSet<Trace, rustc_hash::FxBuildHasher>,
    pub work: usize,
    /// Parts go on even after one has found no place, and no rule is passed over, as a rule path needs.
    pub is_persistent: bool,
    cancellation: &'a Cancellation,
    walk_cost: usize,
    visits: Visits,
    /// The table of all events is behind a lock.
    interned: FxHashMap<Event, Intern<Event>>,
    events: Vec<Event>,
    scratch: Trace,
    /// Its lists keep their room from one run to the next.
    spare: Parked,
    replays: &'a Replays,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(
        program: &'a Program,
        entry: ConventionId,
        inputs: &'a Inputs,
        Limits { cancellation, replays, .. }: Limits<'a>,
    ) -> Self {
        let walk_cost = 1 + program.target[entry].rules.len() / RULES_PER_COST;
        Self {
            program,
            entry,
            inputs,
            traces: Default::default(),
            work: 0,
            is_persistent: false,
            cancellation,
            walk_cost,
            visits: Visits::default(),
            interned: FxHashMap::default(),
            events: Vec::new(),
            scratch: Trace::default(),
            spare: Parked::default(),
            replays,
        }
    }

    /// Frees the rest, which is large.
    pub(super) fn finish(mut self) -> (Vec<Trace>, Visits) {
        let events = self.interned.keys().sorted_by_key(|event| event.rule);
        events.for_each(|event| self.visits.add_event(self.program, event));
        (self.traces.into_iter().collect(), self.visits)
    }

    pub(crate) fn run(&mut self, from: &Carry, input: &Input, call: &mut dyn Call) -> Run {
        let mut state =
            CallState::new(&self.program.target, &self.inputs.data_layouts[input.data_layout], call);
        self.cancellation.check();
        state.swap(&mut self.spare);
        state.is_thorough = self.is_persistent;
        state.direction = self.inputs.direction;
        state.used.clone_from(&from.used);
        state.stack_size = from.stack_size;
        state.locations.extend(from.last);

        let (parts, mut exhausted) = (&mut self.scratch.parts, 0);
        parts.resize_with(input.parts.len(), PartTrace::default);
        for (index, part) in input.parts.iter().enumerate() {
            let part = Part { number: from.part_count + index as u32, ..*part };
            let mut walk = Walk {
                program: self.program,
                state: &mut state,
                events: &mut self.events,
                detours: None,
                replays: Some(self.replays),
                context: None,
            };
            parts[index].ending = match walk.assign(AssignFn::Generated(self.entry), part) {
                Outcome::Assigned => Ending::Assigned,
                Outcome::GaveUp => Ending::GaveUp,
                Outcome::Stopped(stop) => Ending::Stopped(stop),
            };
            let (events, interned) = (&self.events, &mut self.interned);
            let noted = &mut parts[index].events;
            // Most walks start as the last one did.
            noted.truncate(noted.iter().zip(events).take_while(|(noted, event)| ***noted == **event).count());
            let rest = events[noted.len()..].iter();
            noted.extend(rest.map(|&it| *interned.entry(it).or_insert_with(|| it.into())));
            if index == 0 {
                exhausted = state.reads.passed_over
                    + events.iter().filter(|it| it.effect == Effect::Exhausted).count();
            }
            self.work += self.walk_cost
                + events.len() / 16
                + CODE_COST * events.iter().filter(|event| event.runs_code()).count();
            if parts[index].ending != Ending::Assigned
                && !(self.is_persistent && parts[index].ending == Ending::GaveUp)
            {
                parts.truncate(index + 1);
                break;
            }
        }
        self.visits.add_recasts(self.program, &state.reads);
        self.work += state.steps / STEPS_PER_COST;
        for (trace, number) in parts.iter_mut().zip(from.part_count..) {
            note_locations(trace, state.locations.iter().filter(|location| location.part == number));
        }

        let trace = self
            .traces
            .get_index_of(&self.scratch)
            .unwrap_or_else(|| self.traces.insert_full(self.scratch.clone()).0);
        let next = (self.scratch.is_assigned() && state.pending.is_empty()).then(|| Carry {
            used: state.used.clone(),
            stack_size: state.stack_size,
            part_count: from.part_count + input.parts.len() as u32,
            last: state.locations.last().copied(),
        });
        state.swap(&mut self.spare);
        self.spare.clear();
        Run { trace, next, reads: state.reads, exhausted }
    }
}

fn note_locations<'a>(trace: &mut PartTrace, locations: impl Iterator<Item = &'a Location>) {
    trace.registers.clear();
    (trace.is_on_stack, trace.is_indirect) = (false, false);
    for location in locations {
        trace.is_indirect |= location.info == LocInfo::Indirect;
        match location.storage {
            Storage::Register(register) => trace.registers.push(register),
            Storage::Stack(_) => trace.is_on_stack = true,
            Storage::Pending { .. } => {}
        }
    }
}
