//! One argument on both sides at once.

use itertools::Itertools;
use smallvec::SmallVec;

use super::Both;
use super::logic::run_code_of;
use super::moves::Move;
use super::pair::Pair;
use super::passing::manner;
use crate::assignment::{Detour, Outcome, Walk, slot_sizes};
use crate::call::Call;
use crate::exploration::Carry;
use crate::layout::Place;
use crate::state::{CallState, Location, Reads, Storage};
use crate::types::{LocInfo, Part};

const INTERPRETED_STEPS_PER_COST: usize = 8;

#[derive(Debug, PartialEq)]
pub(super) enum Agreement {
    Same,
    /// The same places here, but from stack requests that may differ at another offset.
    SameAtThisOffset,
    Different,
    Unknown(String),
}

pub(super) struct Step {
    pub agreement: Agreement,
    /// `None` if no argument can follow.
    pub next: Option<Both<Carry>>,
    pub reads: Both<Reads>,
    /// The greatest alignment that was asked for.
    pub align: u64,
    /// What running C++ took, in plain steps.
    pub cost: usize,
    /// Why the step cannot be laid out, though both sides went round the same C++.
    pub detour: Option<String>,
}

/// What one side did.
struct Half {
    places: Vec<(Place, Option<(LocInfo, u64)>)>,
    /// The lowering treats these locations by code of its own.
    custom: Vec<bool>,
    outcome: Outcome,
    requests: SmallVec<[(u64, u64); 4]>,
    detours: Vec<Detour>,
    next: Carry,
    reads: Reads,
    interpreted: usize,
}

impl Pair<'_> {
    pub(super) fn step(&self, from: &Both<Carry>, argument: &Move, call: &mut dyn Call) -> Step {
        let [old, new] = [0, 1].map(|side| self.half(side, &from[side], argument, call));
        let detour = old.detours.iter().chain(&new.detours).next().map(|detour| detour.reason.clone());
        let same_detours = old.detours.len() == new.detours.len()
            && old.detours.iter().zip(&new.detours).all(|(old, new)| self.is_same_detour([old, new]));
        let goes_on = [&old, &new].map(|half| half.outcome == Outcome::Assigned);
        let agreement = match old
            .outcome
            .unknown_reason()
            .or(new.outcome.unknown_reason())
            .or(detour.as_deref().filter(|_| !same_detours))
        {
            Some(reason) => Agreement::Unknown(reason.to_owned()),
            None if old.places != new.places || goes_on[0] != goes_on[1] => Agreement::Different,
            None if old.custom != new.custom => {
                Agreement::Unknown("what the lowering does with a custom location".to_owned())
            }
            None if old.requests != new.requests => Agreement::SameAtThisOffset,
            None => Agreement::Same,
        };
        Step {
            agreement,
            cost: (old.interpreted + new.interpreted) / INTERPRETED_STEPS_PER_COST,
            align: old.requests.iter().chain(&new.requests).map(|&(_, align)| align).max().unwrap_or(1),
            next: (goes_on == [true; 2]).then_some([old.next, new.next]),
            reads: [old.reads, new.reads],
            detour,
        }
    }

    fn half(&self, side: usize, from: &Carry, argument: &Move, call: &mut dyn Call) -> Half {
        let (setup, parts) = (&self.setups[side], &argument.parts[side]);
        let program = setup.request().program;
        let mut state = CallState::new(&program.target, &argument.data_layouts[side], call);
        (state.direction, state.stack_size) = (setup.lowering.direction, from.stack_size);
        state.used.clone_from(&from.used);
        state.locations.extend(from.last);

        let (mut events, mut detours) = (Vec::new(), Vec::new());
        let mut walk = Walk {
            program,
            state: &mut state,
            events: &mut events,
            detours: Some(&mut detours),
            replays: None,
            context: None,
        };
        let mut outcomes = parts
            .iter()
            .zip(from.part_count..)
            .map(|(part, number)| walk.assign(setup.assign_fn, Part { number, ..*part }));
        let outcome = outcomes.find(|outcome| *outcome != Outcome::Assigned).unwrap_or(Outcome::Assigned);

        let sizes = slot_sizes(&state.slots, &state.locations);
        let place = |location: &Location| match location.storage {
            Storage::Register(register) => Place::Register(program.target[register].name),
            Storage::Stack(offset) => Place::Stack {
                offset,
                size: sizes.get(&offset).copied().unwrap_or(location.location_type.store_size()),
            },
            Storage::Pending { .. } => Place::Unassigned,
        };
        let own = state.locations.iter().filter(|location| location.part >= from.part_count);
        let is_big_endian = argument.data_layouts[side].is_big_endian();
        let passing = |location: &Location| {
            let place = self.versions.identify(side, &place(location));
            let manner = manner(location.info, location.location_type, is_big_endian, &place);
            (place, manner)
        };
        let (places, custom) = own.map(|location| (passing(location), location.is_custom)).unzip();
        let requests = state.slots.iter().map(|slot| slot.end - slot.start).zip(state.slot_aligns).collect();
        let (part_count, last) = (from.part_count + parts.len() as u32, state.locations.last().copied());
        let next = Carry { used: state.used, stack_size: state.stack_size, part_count, last };
        Half {
            places,
            custom,
            outcome,
            requests,
            detours,
            next,
            reads: state.reads,
            interpreted: state.steps,
        }
    }

    /// The same code, given the same part and the same free registers.
    fn is_same_detour(&self, detours: Both<&Detour>) -> bool {
        let backends = self.versions.backends;
        let given = [0, 1].map(|side| {
            let (target, detour) = (&backends[side].target, detours[side]);
            let taken = target.registers.iter().filter(|register| register.units.intersects(&detour.used));
            let shared = taken
                .map(|register| register.name)
                .filter(|name| backends[1 - side].target.register_ids.contains_key(name));
            let code =
                run_code_of(backends[side], detour.rule).map(|code| self.versions.logic[side].code[&code].1);
            (code.collect_vec(), detour.part, shared.sorted().collect_vec())
        });
        given[0] == given[1]
    }
}
