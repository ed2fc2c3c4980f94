//! One part's way through a convention: what the generated C++ function does.

use std::mem;

use super::program::CompiledRule;
use super::{AssignFn, Detour, Effect, Event, Outcome, Program};
use crate::call::Condition;
use crate::cpp::host::Context;
use crate::cpp::{Function, Replays, Stop};
use crate::span::Spanned;
use crate::state::{CallState, Gate, Location, Storage};
use crate::target::{Action, ConventionId, Conversion, RegisterId, RuleId, Slot};
use crate::types::{Flags, LocInfo, Part, ValueType};

/// The deepest chain of delegations that is followed.
const MAX_DELEGATION_DEPTH: usize = 200;
/// The most events of one walk: conventions that each delegate twice make it exponential.
const MAX_EVENTS: usize = 10_000;
/// The query that stands for a predicate which a walk goes round.
const UNREADABLE: &str = "an unreadable predicate";
/// Flags that no signature asks for, and that a backend's own lowering may set.
const SET_BY_BACKEND: Flags = Flags::HVA.union(Flags::HVA_START).union(Flags::SECOND_PASS);

pub(crate) struct Walk<'a, 's, 'c> {
    pub program: &'a Program,
    pub state: &'a mut CallState<'s>,
    pub events: &'a mut Vec<Event>,
    /// If given, C++ that cannot be run is noted here and the walk goes on: a handler declines, and
    /// a predicate is a query of its own.
    pub detours: Option<&'a mut Vec<Detour>>,
    pub replays: Option<&'a Replays>,
    /// The lowering that has called the convention, if one has.
    pub context: Option<&'a mut Context<'c>>,
}

/// The private values of one invocation.
#[derive(Clone, Copy)]
struct Frame {
    part: Part,
    is_converted: bool,
    depth: usize,
}

impl Walk<'_, '_, '_> {
    /// Runs a part through a convention. `events` is left holding that part's alone.
    pub(crate) fn assign(&mut self, assign_fn: AssignFn, part: Part) -> Outcome {
        self.events.clear();
        let name = match assign_fn {
            AssignFn::Generated(id) if !self.program.target[id].is_custom => {
                return self.run_convention(id, Frame { part, is_converted: false, depth: 0 });
            }
            _ => self.program.name(assign_fn),
        };
        let function = self.program.interpreter.function(&name);
        match function
            .and_then(|function| function.run(&mut { part }, self.state, self.context.as_deref_mut()))
        {
            Ok(true) => Outcome::GaveUp,
            Ok(false) => Outcome::Assigned,
            Err(stop) => Outcome::Stopped(Box::new(stop)),
        }
    }

    fn run_convention(&mut self, convention: ConventionId, mut frame: Frame) -> Outcome {
        if frame.depth > MAX_DELEGATION_DEPTH || self.events.len() > MAX_EVENTS {
            return unknown(format!(
                "the walk passes the limit of {MAX_DELEGATION_DEPTH} nested delegations or {MAX_EVENTS} steps"
            ));
        }
        self.enter(Gate::Convention(convention));
        let index = self.program.index(convention);
        let mut rules = index.admitting(frame.part.location_type, 0);
        while let Some((&first, later)) = rules.split_first() {
            let (rule, ty) = (RuleId { convention, index: first }, frame.part.location_type);
            let compiled = self.program.compiled(rule);
            rules = later;
            match self.passes_guards(rule, compiled, &frame) {
                Ok(true) => {}
                Ok(false) => continue,
                Err(stop) => return self.stop(rule, &frame, stop),
            }
            if let Some((last, length, units)) =
                index.used_up(ty, first, &self.state.used).filter(|_| !self.state.is_thorough)
            {
                self.state.reads.units.add(units);
                self.state.reads.passed_over += length - 1;
                // A layout tells of every step. A search has no use for them.
                if self.replays.is_none() {
                    self.record(rule, &frame, Effect::PassedOver(length as u32 - 1));
                }
                self.record(RuleId { convention, index: last }, &frame, Effect::Exhausted);
                rules = &later[length - 1..];
            } else if let Some(outcome) = self.act(rule, compiled, &mut frame) {
                return outcome;
            } else if frame.part.location_type != ty {
                rules = index.admitting(frame.part.location_type, first + 1);
            }
        }
        Outcome::GaveUp
    }

    fn enter(&mut self, gate: Gate) {
        self.state.reads.gates.push((gate, self.state.call.decisions()));
    }

    #[inline]
    fn passes_guards(&mut self, rule: RuleId, compiled: &CompiledRule, frame: &Frame) -> Result<bool, Stop> {
        match &compiled.condition {
            _ if compiled.split_from.is_some() || !compiled.code.is_empty() || compiled.exact.is_some() => {}
            // Most guards are no more than this.
            Condition::All(terms) if terms.is_empty() => return Ok(true),
            Condition::Flag(flag) => return Ok(frame.part.flags.has(*flag)),
            Condition::CallingConv(id) => return Ok(self.state.call.has_calling_conv(*id)),
            _ => {}
        }
        self.passes_any_guards(rule, compiled, frame)
    }

    fn passes_any_guards(
        &mut self,
        rule: RuleId,
        compiled: &CompiledRule,
        frame: &Frame,
    ) -> Result<bool, Stop> {
        let (part, exact) = (&frame.part, compiled.exact.as_ref().filter(|_| self.context.is_some()));
        let (condition, code) =
            exact.map_or((&compiled.condition, &compiled.code), |exact| (&exact.0, &exact.1));
        if compiled.split_from.as_ref().is_some_and(|types| !types.contains(&part.original_type))
            || !self.holds(condition, part.flags.set)?
        {
            return Ok(false);
        }
        for expression in code {
            if compiled.code_sees_part {
                self.enter(Gate::Predicate);
            }
            self.record(rule, frame, Effect::RanPredicate);
            let holds = match self
                .run_code(rule, frame, |walk| expression.holds(part, walk.state, walk.context.as_deref_mut()))
            {
                Err(stop) if self.goes_round(rule, frame, &stop) => {
                    self.state.call.holds_for_part(UNREADABLE.into())
                }
                result => result?,
            };
            if !holds {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn holds(&mut self, condition: &Condition, flags: Flags) -> Result<bool, Stop> {
        let holds = condition.holds(flags, self.state.call);
        if self.state.call.unanswered().is_none() {
            return Ok(holds);
        }
        match condition {
            Condition::Query(query) => {
                self.program.interpreter.answer(*query, self.state, self.context.as_deref_mut())
            }
            Condition::Not(inner) => Ok(!self.holds(inner, flags)?),
            Condition::All(terms) => {
                terms.iter().try_fold(true, |all, term| Ok(all && self.holds(term, flags)?))
            }
            Condition::Any(terms) => {
                terms.iter().try_fold(false, |any, term| Ok(any || self.holds(term, flags)?))
            }
            _ => Ok(holds),
        }
    }

    /// Gives the outcome if the action ends the walk.
    fn act(&mut self, rule: RuleId, compiled: &CompiledRule, frame: &mut Frame) -> Option<Outcome> {
        let action = &self.program.target[rule].action;
        if let Some(function) = &compiled.function {
            return self.call(rule, function, matches!(action, Action::Custom(_)), frame);
        }
        match action {
            // Exploration meets most lists when they are used up.
            Action::Register { .. } if self.state.are_all_used(&compiled.units) => {
                self.record(rule, frame, Effect::Exhausted);
                None
            }
            Action::Register { registers, shadows, reserves } => {
                self.take_register(rule, registers, shadows.as_deref(), *reserves, frame)
            }
            Action::Stack { slot, shadows } => {
                shadows.iter().flatten().for_each(|shadow| self.state.mark(shadow.value));
                let (size, align) = match shadows {
                    Some(_) => literal(*slot),
                    None => self.with_defaults(*slot, frame.part.location_type),
                };
                Some(self.take_slot(rule, size, align, frame))
            }
            Action::ByVal(slot) => {
                let ((size, align), flags) = (literal(*slot), frame.part.flags);
                let (size, own_align) = (size.max(flags.byval_size), align.max(flags.byval_align.into()));
                let context = self.context.as_deref_mut();
                Some(match self.program.interpreter.handle_by_val(size, own_align, self.state, context) {
                    Ok(size) => {
                        let size = size.checked_next_multiple_of(align).unwrap_or(u64::MAX);
                        self.take_slot(rule, size, own_align, frame)
                    }
                    Err(stop) => self.stop(rule, frame, stop),
                })
            }
            Action::Convert(Conversion::IndirectBySamePointer, _) if !frame.part.flags.has(Flags::SPLIT) => {
                self.record(rule, frame, Effect::SharedPointer);
                let previous = self.state.locations.last().copied();
                self.state
                    .locations
                    .extend(previous.map(|previous| Location { part: frame.part.number, ..previous }));
                Some(Outcome::Assigned)
            }
            Action::Convert(conversion, ty) => {
                self.record(rule, frame, Effect::Converted(ty.value));
                frame.part.info = info_after(*conversion, ty.value, frame.part.flags.set);
                frame.part.location_type = ty.value;
                frame.is_converted = true;
                None
            }
            Action::Delegate(callee) => {
                self.record(rule, frame, Effect::Delegated);
                match self.run_convention(*callee, Frame { depth: frame.depth + 1, ..*frame }) {
                    Outcome::GaveUp => self.record(rule, frame, Effect::Returned),
                    outcome => return Some(outcome),
                }
                None
            }
            Action::Custom(_) | Action::Broken => {
                self.record(rule, frame, Effect::Stopped);
                Some(unknown("a rule on the way has an error".into()))
            }
        }
    }

    fn take_register(
        &mut self,
        rule: RuleId,
        registers: &[Spanned<RegisterId>],
        shadows: Option<&[Spanned<RegisterId>]>,
        reserves: Option<Slot>,
        frame: &Frame,
    ) -> Option<Outcome> {
        let Some(index) = self.state.first_unallocated(registers.iter().map(|register| register.value))
        else {
            self.record(rule, frame, Effect::Exhausted);
            return None;
        };
        let register = registers[index].value;
        self.state.mark(register);
        if let Some(shadow) = shadows.and_then(|shadows| shadows.get(index)) {
            self.state.mark(shadow.value);
        }
        if let Some(slot) = reserves {
            let (size, align) = self.with_defaults(slot, frame.part.location_type);
            self.state.allocate_stack(size, align);
        }
        self.record(rule, frame, Effect::Took(register));
        Some(self.place(&frame.part, Storage::Register(register)))
    }

    fn take_slot(&mut self, rule: RuleId, size: u64, align: u64, frame: &Frame) -> Outcome {
        self.record(rule, frame, Effect::Reserved { size, align });
        let offset = self.state.allocate_stack(size, align);
        self.place(&frame.part, Storage::Stack(offset))
    }

    /// A handler returns true for "handled" and may change the part; a convention does neither.
    fn call(
        &mut self,
        rule: RuleId,
        function: &Result<std::sync::Arc<Function>, Stop>,
        is_handler: bool,
        frame: &mut Frame,
    ) -> Option<Outcome> {
        let mentions = self.program.compiled(rule).mentions.as_ref();
        self.enter(Gate::Handler(mentions.map_or(Flags::empty(), |it| it.flags)));
        let mut part = frame.part;
        let run = |walk: &mut Self| match (function, walk.replays) {
            (Ok(function), Some(replays)) => replays.run(function, &mut part, walk.state),
            (Ok(function), None) => function.run(&mut part, walk.state, walk.context.as_deref_mut()),
            (Err(stop), _) => Err(stop.clone()),
        };
        match self.run_code(rule, frame, run) {
            Err(stop) if self.goes_round(rule, frame, &stop) => None,
            Err(stop) => Some(self.stop(rule, frame, stop)),
            Ok(result) if result == is_handler => {
                self.record(rule, frame, Effect::Handled);
                Some(Outcome::Assigned)
            }
            Ok(_) => {
                self.record(rule, frame, Effect::Declined);
                if is_handler {
                    if part.location_type != frame.part.location_type {
                        frame.is_converted = true;
                        self.state.reads.recasts.push((rule.convention, part.location_type));
                    }
                    frame.part = part;
                }
                None
            }
        }
    }

    fn goes_round(&mut self, rule: RuleId, frame: &Frame, stop: &Stop) -> bool {
        let (Some(detours), Stop::Unknown { reason, .. }) = (&mut self.detours, stop) else { return false };
        detours.push(Detour {
            rule,
            reason: reason.clone(),
            part: frame.part,
            used: self.state.used.clone(),
        });
        true
    }

    /// Runs C++, and records whether its answer may differ for values that look alike.
    fn run_code<T>(&mut self, rule: RuleId, frame: &Frame, run: impl FnOnce(&mut Self) -> T) -> T {
        let reads = &mut self.state.reads;
        let (history, details, flags) =
            (mem::take(&mut reads.history), mem::take(&mut reads.details), mem::take(&mut reads.flags));
        let part_queries = self.state.call.part_queries();
        let result = run(self);
        let reads = &self.state.reads;
        if reads.history
            || reads.details
            || reads.flags.intersects(SET_BY_BACKEND)
            || self.state.call.part_queries() > part_queries
        {
            self.record(rule, frame, Effect::Inexact);
        }
        self.state.reads.history |= history;
        self.state.reads.details |= details;
        self.state.reads.flags |= flags;
        result
    }

    fn with_defaults(&self, slot: Slot, ty: ValueType) -> (u64, u64) {
        let (size, align) = literal(slot);
        let layout = self.state.data_layout;
        (
            if size == 0 { layout.size_of(ty) } else { size },
            if slot.align.value == 0 { layout.align_of(ty) } else { align },
        )
    }

    fn place(&mut self, part: &Part, storage: Storage) -> Outcome {
        self.state.locations.push(Location::of(part, storage));
        Outcome::Assigned
    }

    fn stop(&mut self, rule: RuleId, frame: &Frame, stop: Stop) -> Outcome {
        self.record(rule, frame, Effect::Stopped);
        Outcome::Stopped(Box::new(stop))
    }

    fn record(&mut self, rule: RuleId, frame: &Frame, effect: Effect) {
        let converted = frame.is_converted.then_some(frame.part.location_type);
        self.events.push(Event { rule, converted, effect });
    }
}

fn unknown(reason: String) -> Outcome {
    Outcome::Stopped(Box::new(Stop::Unknown { reason, span: None }))
}

/// Invalid numbers are for `stack-slot` to report; a layout takes the least valid ones.
fn literal(slot: Slot) -> (u64, u64) {
    (slot.size.value.max(0) as u64, slot.align.value.max(1) as u64)
}

fn info_after(conversion: Conversion, ty: ValueType, flags: Flags) -> LocInfo {
    let by_flag = |signed, unsigned, any| match (flags.contains(Flags::SEXT), flags.contains(Flags::ZEXT)) {
        (true, _) => signed,
        (_, true) => unsigned,
        _ => any,
    };
    match conversion {
        Conversion::Promote if ty.is_float() => LocInfo::FPExt,
        Conversion::Promote => by_flag(LocInfo::SExt, LocInfo::ZExt, LocInfo::AExt),
        Conversion::PromoteToUpperBits => by_flag(LocInfo::SExtUpper, LocInfo::ZExtUpper, LocInfo::AExtUpper),
        Conversion::BitConvert => LocInfo::BCvt,
        Conversion::Truncate => LocInfo::Trunc,
        Conversion::Indirect | Conversion::IndirectBySamePointer => LocInfo::Indirect,
    }
}
