//! Each part's places, and the rules behind them in words.

use std::collections::HashMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Effect, Event, Outcome, Program};
use crate::layout::{Place, PlacedPart, TraceStep};
use crate::state::{CallState, Location, Storage};
use crate::target::{Action, Conversion, Target};
use crate::types::Part;

pub struct PartWalk {
    pub events: Vec<Event>,
    pub outcome: Outcome,
}

/// Matches the locations that a state ends with to the parts that they are for.
pub struct Placement<'a> {
    program: &'a Program,
    walks: &'a [PartWalk],
    locations: HashMap<u32, Vec<&'a Location>>,
    slot_sizes: FxHashMap<u64, u64>,
}

impl<'a> Placement<'a> {
    pub fn new(program: &'a Program, state: &'a CallState<'_>, walks: &'a [PartWalk]) -> Self {
        let locations = state.locations.iter().into_group_map_by(|location| location.part);
        let slot_sizes = state.slots.iter().map(|slot| (slot.start, slot.end - slot.start)).collect();
        Self { program, walks, locations, slot_sizes }
    }

    pub fn places(&self, part: &Part) -> Vec<PlacedPart> {
        let walk = self.walks.get(part.number as usize);
        let events = walk.iter().flat_map(|walk| &walk.events);
        let trace: Vec<TraceStep> =
            events.filter_map(|event| trace_step(&self.program.target, event)).collect();
        let is_unknown = walk.is_none_or(|walk| walk.outcome.unknown_reason().is_some());
        let Some(locations) = self.locations.get(&part.number).filter(|_| !is_unknown) else {
            let has_failed = walk.is_some_and(|walk| walk.outcome != Outcome::Assigned) && !is_unknown;
            let reason =
                self.walks.last().and_then(|last| last.outcome.unknown_reason()).filter(|_| !has_failed);
            let place = reason.map_or(Place::Unassigned, |reason| Place::Unknown(reason.to_owned()));
            let Part { value_type, location_type, info, .. } = *part;
            return vec![PlacedPart { value_type, location_type, info, place, trace }];
        };
        let placed = locations.iter().map(|location| PlacedPart {
            value_type: part.value_type,
            location_type: location.location_type,
            info: location.info,
            place: self.place(location),
            trace: trace.clone(),
        });
        placed.collect()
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

fn trace_step(target: &Target, event: &Event) -> Option<TraceStep> {
    let rule = &target[event.rule];
    let callee = || match rule.action {
        Action::Delegate(callee) => target[callee].name.to_string(),
        Action::Custom(handler) => handler.value.to_string(),
        _ => "the rule".to_owned(),
    };
    let effect = match (event.effect, &rule.action) {
        (Effect::RanPredicate | Effect::Doubtful, _) => return None,
        (Effect::Took(register), _) => format!("takes {}", target[register].name),
        (Effect::Exhausted, _) => "no register is free".to_owned(),
        (Effect::Reserved { size, align }, _) => format!("takes a {size}-byte slot aligned to {align}"),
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
        (Effect::Delegated, _) => format!("goes on to {}", callee()),
        (Effect::Returned, _) => format!("{} gives up", callee()),
        (Effect::Handled, _) => format!("{} handles it", callee()),
        (Effect::Declined, _) => format!("{} passes it on", callee()),
        (Effect::Stopped, _) => format!("{} gives no result", callee()),
    };
    Some(TraceStep { convention: target[event.rule.convention].name, rule: rule.span, effect })
}
