//! Each part's places, and the rules behind them in words.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Effect, Event, Outcome, Program, Renumbering};
use crate::cpp::Stop;
use crate::cpp::host::StateRecord;
use crate::layout::{Place, PlacedPart, TraceStep};
use crate::state::{Location, Parked, Storage};
use crate::target::{Action, Conversion, Target};
use crate::types::Part;

#[derive(Clone, Debug)]
pub(crate) struct PartWalk {
    pub events: Vec<Event>,
    pub outcome: Outcome,
}

/// Matches the locations that a state ends with to the parts that they are for.
pub(crate) struct Placement<'a> {
    program: &'a Program,
    walks: &'a BTreeMap<u32, PartWalk>,
    locations: FxHashMap<u32, SmallVec<[&'a Location; 2]>>,
    slot_sizes: FxHashMap<u64, u64>,
    stop: Option<&'a Stop>,
    lowering: Option<&'a StateRecord>,
    renumbering: Renumbering,
}

impl<'a> Placement<'a> {
    pub(crate) fn new(
        program: &'a Program,
        state: &'a Parked,
        walks: &'a BTreeMap<u32, PartWalk>,
        stop: Option<&'a Stop>,
    ) -> Self {
        let mut locations: FxHashMap<u32, SmallVec<_>> = FxHashMap::default();
        state
            .locations
            .iter()
            .for_each(|location| locations.entry(location.part).or_default().push(location));
        let slot_sizes = slot_sizes(&state.slots, &state.locations);
        Self {
            program,
            walks,
            locations,
            slot_sizes,
            stop,
            lowering: None,
            renumbering: Renumbering::default(),
        }
    }

    pub(crate) fn in_lowering(self, lowering: Option<&'a StateRecord>, renumbering: Renumbering) -> Self {
        Self { lowering, renumbering, ..self }
    }

    pub(crate) fn places(&self, part: &Part) -> Vec<PlacedPart> {
        let walk = self.walks.get(&part.number);
        let trace = walk.map_or_else(
            || self.trace_in_cpp(part),
            |walk| walk.events.iter().filter_map(|&event| self.step(event)).collect(),
        );
        // What stops a lowering in or after the last part that it hands over may yet move that part.
        let is_last = self.lowering.is_some_and(|it| part.number + 1 == it.handed);
        let is_unknown = walk.is_some_and(|walk| walk.outcome.unknown_reason().is_some())
            || is_last && matches!(self.stop, Some(Stop::Unknown { .. }));
        let Some(locations) = self.locations.get(&part.number).filter(|_| !is_unknown) else {
            let has_failed = walk.is_some_and(|walk| walk.outcome != Outcome::Assigned) && !is_unknown;
            let place = self.stop.filter(|_| !has_failed).map_or(Place::Unassigned, Stop::place);
            let Part { value_type, location_type, info, .. } = *part;
            return vec![PlacedPart { value_type, location_type, info, place, trace }];
        };
        let placed = |location: &Location| PlacedPart {
            value_type: part.value_type,
            location_type: location.location_type,
            info: location.info,
            place: self.place(location),
            trace: Vec::new(),
        };
        let byval = self.lowering.iter().flat_map(|it| &it.byval_registers).filter(|it| it.0 == part.number);
        let mut places = byval
            .map(|it| placed(&Location { storage: Storage::Register(it.1), ..*locations[0] }))
            .collect_vec();
        // The next value's slot may start at the same offset.
        let last = walk.and_then(|walk| walk.events.iter().rfind(|it| it.effect.is_action()));
        let has_no_bytes = last.is_some_and(|it| matches!(it.effect, Effect::Reserved { size: 0, .. }));
        let is_empty =
            |part: &PlacedPart| matches!(part.place, Place::Stack { size, .. } if size == 0 || has_no_bytes);
        let is_in_registers = !places.is_empty();
        places.extend(
            locations
                .iter()
                .map(|location| placed(location))
                .filter(|part| !(is_in_registers && is_empty(part))),
        );
        let traces = std::iter::repeat_n(trace, places.len());
        places.iter_mut().zip(traces).for_each(|(part, trace)| part.trace = trace);
        places
    }

    fn step(&self, mut event: Event) -> Option<TraceStep> {
        self.renumbering.apply(&mut event.rule);
        trace_step(&self.program.target, &event)
    }

    fn trace_in_cpp(&self, part: &Part) -> Vec<TraceStep> {
        let own = self.lowering.iter().flat_map(|it| &it.placed_by).filter(|it| it.0 == part.number);
        let given_up = self.lowering.iter().flat_map(|it| &it.given_up).filter(|it| it.0 == part.number);
        let steps = given_up.map(|it| (it.1, "gives up")).chain(own.map(|it| (it.1, "placed by C++")));
        steps
            .map(|(by, effect)| TraceStep { convention: by.value, rule: by.span, effect: effect.into() })
            .dedup()
            .collect()
    }

    fn place(&self, location: &Location) -> Place {
        match location.storage {
            Storage::Register(register) => Place::Register(self.program.target[register].name),
            Storage::Stack(offset) => {
                let size = self.slot_sizes.get(&offset).copied();
                Place::Stack { offset, size: size.unwrap_or(location.location_type.store_size()) }
            }
            Storage::Pending { .. } => Place::Unassigned,
        }
    }
}

/// By offset. A slot that holds several parts is divided among them.
pub(crate) fn slot_sizes(slots: &[Range<u64>], locations: &[Location]) -> FxHashMap<u64, u64> {
    let offsets = locations
        .iter()
        .filter_map(|it| if let Storage::Stack(offset) = it.storage { Some(offset) } else { None });
    let offsets = offsets.sorted_unstable().collect_vec();
    let size = |slot: &Range<u64>| {
        let next = offsets.get(offsets.partition_point(|&it| it <= slot.start));
        next.map_or(slot.end, |&next| next.min(slot.end)) - slot.start
    };
    slots.iter().map(|slot| (slot.start, size(slot))).collect()
}

fn trace_step(target: &Target, event: &Event) -> Option<TraceStep> {
    let rule = &target[event.rule];
    let callee = || match rule.action {
        Action::Delegate(callee) => target[callee].name.as_ref(),
        Action::Custom(handler) => handler.value.as_ref(),
        _ => "the rule",
    };
    let effect = match (event.effect, &rule.action) {
        (Effect::RanPredicate | Effect::Inexact, _) => return None,
        (Effect::Took(register), _) => ["takes ", &target[register].name].concat(),
        (Effect::Exhausted, _) => "no register is free".to_owned(),
        (Effect::PassedOver(count), _) => format!("no register is free in {count} rules from here on"),
        (Effect::Reserved { size, align }, _) => format!("takes a slot of size {size}, aligned to {align}"),
        (Effect::Converted(ty), Action::Convert(Conversion::Promote, _)) => format!("promoted to {ty}"),
        (Effect::Converted(ty), Action::Convert(Conversion::PromoteToUpperBits, _)) => {
            format!("moved to the upper bits of {ty}")
        }
        (Effect::Converted(ty), Action::Convert(Conversion::BitConvert, _)) => {
            format!("reinterpreted as {ty}")
        }
        (Effect::Converted(ty), Action::Convert(Conversion::Truncate, _)) => format!("truncated to {ty}"),
        (Effect::Converted(ty), _) => format!("replaced by a pointer, {ty}"),
        (Effect::SharedPointer, _) => "shares the previous location".to_owned(),
        (Effect::Delegated, _) => ["goes on to ", callee()].concat(),
        (Effect::Returned, _) => [callee(), " gives up"].concat(),
        (Effect::Handled, _) => format!("{} handles it", callee()),
        (Effect::Declined, _) => format!("{} passes it on", callee()),
        (Effect::Stopped, _) => format!("{} gives no result", callee()),
    };
    Some(TraceStep { convention: target[event.rule.convention].name, rule: rule.span, effect })
}
