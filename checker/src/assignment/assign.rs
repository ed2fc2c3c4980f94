//! A whole signature's way through a convention, told as a `Layout`.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::placement::{PartWalk, Placement};
use super::{AssignFn, LegalSource, Lowering, Outcome, Program, Walk, lowered};
use crate::call::{Ask, Assumption, Call, MachineSet, Query};
use crate::cpp::Stop;
use crate::cpp::host::add_new;
use crate::layout::{Layout, Place, PlacedArgument, PlacedPart, REFUSAL};
use crate::machine::{Instance, Overrides};
use crate::span::{Name, Names};
use crate::state::{CallState, Parked, Storage};
use crate::target::{RegisterId, Target, UnitSet};
use crate::types::{
    Argument, Direction, Flags, IrType, Legalizer, LocInfo, Part, Signature, ValueType, join_results,
};

/// The most parts that one signature may have.
const MAX_PARTS: usize = 100_000;

/// Everything but the signature that decides a layout.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub program: &'a Program,
    /// `None` if the backend has no convention, but only a lowering.
    pub assign_fn: Option<AssignFn>,
    pub lowering: &'a Lowering,
    pub calling_conv: Name,
    /// Of two for one query the later counts. Any other query is the machine's to answer, or false.
    pub assume: &'a [Assumption],
    pub on: Option<On<'a>>,
}

/// The machine that a call is made on.
#[derive(Clone, Copy)]
pub(crate) struct On<'a> {
    pub instance: &'a Instance,
    /// Its place among the backend's listed machines, or that of the one most like it.
    pub index: usize,
    pub invocation: Invocation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Invocation {
    /// The lowering runs, and picks the convention.
    Chosen,
    /// The lowering runs, with the entry in place of the convention that it picks.
    Forced,
    /// Only the hooks that cut values run.
    Direct,
}

impl<'a> Request<'a> {
    pub(super) fn real(self) -> Option<&'a Instance> {
        self.on.map(|on| on.instance).filter(|instance| instance.machine.is_some())
    }

    pub(crate) fn legalizer(self) -> Legalizer {
        match self.real() {
            Some(instance) => self.lowering.legalizer_of(instance),
            None => self.lowering.legalizer(&mut AssumedCall::new(self, &Signature::default())),
        }
    }

    /// The type that the machine's hooks cut an argument into.
    pub(crate) fn part_type(self, argument: &Argument) -> Option<ValueType> {
        let signature = Signature { arguments: vec![argument.clone()], named: None };
        let (instance, legalizer) = (self.on?.instance, self.overrides_types().then(|| self.legalizer()));
        let mut call = AssumedCall::new(self, &signature);
        instance.part_type(&signature, self.lowering.direction, &mut call, self.overrides(legalizer.as_ref()))
    }

    /// An open subtarget takes its types from the settings and the facts.
    pub(super) fn overrides_types(self) -> bool {
        self.real().is_none()
            || self.lowering.legal.source == LegalSource::Settings
            || self.lowering.is_layout_given
    }

    /// `legalizer` is needed only if it overrides types.
    pub(super) fn overrides<'l>(self, legalizer: Option<&'l Legalizer>) -> Overrides<'l> {
        let if_given = |is_given: bool| legalizer.filter(|_| is_given || self.real().is_none());
        Overrides {
            legal: if_given(self.lowering.legal.source == LegalSource::Settings).map(|it| &it.legal[..]),
            data_layout: if_given(self.lowering.is_layout_given).map(|it| &it.data_layout),
            stack_start: self.lowering.given_stack_start,
        }
    }
}

/// Fails if an argument has a type that cannot be passed.
pub(crate) fn lay_out(request: Request<'_>, signature: &Signature) -> Result<Layout, String> {
    let through = request.on.filter(|on| on.invocation != Invocation::Direct);
    let site = lowered::usual_site(request.lowering.direction, signature);
    let lowered = through.and_then(|on| {
        lowered::lay_out(request, on.instance, site.into(), on.invocation == Invocation::Forced, signature)
    });
    let mut layout = lowered.unwrap_or_else(|| walk_directly(request, signature))?;
    let sizeless =
        signature.arguments.iter().enumerate().find_map(|(index, it)| Some((index, it.undefined_type()?)));
    if let Some((index, name)) = sizeless {
        let unknown = Place::Unknown(format!("the size of `{name}` is not known; give its `type` line too"));
        layout.arguments[index..]
            .iter_mut()
            .flat_map(|it| &mut it.parts)
            .for_each(|part| part.place = unknown.clone());
    }
    Ok(layout)
}

fn walk_directly(request: Request<'_>, signature: &Signature) -> Result<Layout, String> {
    let Request { program, lowering, .. } = request;
    let assign_fn = request.assign_fn.ok_or("there is no calling convention here")?;
    let mut call = AssumedCall::new(request, signature);
    let legalizer = request.legalizer();
    let cut = request.on.filter(|on| on.instance.machine.is_some() || lowering.has_cutting_hooks);
    let cut = cut.map(|on| {
        on.instance.cut(signature, lowering.direction, &mut call, request.overrides(Some(&legalizer)))
    });
    let (parts, cut_short) = match cut.map(|cut| (cut.parts, cut.stop)) {
        Some((_, Some(Stop::Abort { message, .. }))) => return Err(message),
        Some(cut) => cut,
        None => (cut_into_parts(signature, &legalizer, lowering)?, None),
    };
    ask_what_shaped_the_parts(lowering, signature, &parts, &mut call);
    let stack_start = lowering.stack_start(&mut call);

    let mut state = CallState::new(&program.target, &legalizer.data_layout, &mut call);
    state.direction = lowering.direction;
    state.stack_size = stack_start;
    let walks = walk_parts(program, assign_fn, parts.iter().flatten(), &mut state);
    let mut contents = Parked::default();
    state.swap(&mut contents);
    let stops = walks
        .values()
        .filter_map(|walk| if let Outcome::Stopped(stop) = &walk.outcome { Some(&**stop) } else { None });
    let stop = stops.max_by_key(|stop| matches!(stop, Stop::Unknown { .. })).or(cut_short.as_ref());
    let placement = Placement::new(program, &contents, &walks, stop);
    let layout = finish(
        request,
        program.name(assign_fn),
        signature,
        (&parts, &|part| placement.places(part)),
        &contents,
        stop,
        call.assumed(),
    );
    Ok(Layout { stack_start, ..layout })
}

/// The parts of each value that could be cut, and the places of a part.
type Placed<'a> = (&'a [Vec<Part>], &'a dyn Fn(&Part) -> Vec<PlacedPart>);

pub(super) fn finish(
    request: Request<'_>,
    convention: Name,
    signature: &Signature,
    (parts, places): Placed<'_>,
    contents: &Parked,
    stop: Option<&Stop>,
    assumed: Vec<Assumption>,
) -> Layout {
    let uncut = |argument: &Argument| {
        let ty = if let IrType::Value(ty) = argument.ty { ty } else { ValueType::from_record("Other", 0) };
        let place = stop.map_or(Place::Unassigned, Stop::place);
        vec![PlacedPart { value_type: ty, location_type: ty, info: LocInfo::Full, place, trace: Vec::new() }]
    };
    let arguments = signature.arguments.iter().enumerate().map(|(index, argument)| PlacedArgument {
        argument: argument.clone(),
        parts: parts
            .get(index)
            .map_or_else(|| uncut(argument), |parts| parts.iter().flat_map(places).collect()),
    });
    let (target, real) = (&*request.program.target, request.real());
    let arguments = arguments.collect_vec();
    let carriers =
        arguments.iter().flat_map(PlacedArgument::registers).map(|name| target.register_ids[&name]);
    let assigned = assigned_registers(contents).chain(carriers).collect_vec();
    Layout {
        convention,
        calling_conv: request.calling_conv,
        machine: real.and_then(|instance| instance.machine.clone()),
        hw_mode: real.and_then(|instance| instance.hw_mode),
        is_results: request.lowering.direction == Direction::Results,
        is_demoted: false,
        signature: signature.clone(),
        arguments,
        stack_start: 0,
        stack_size: contents.stack_size,
        burned: burned_registers(target, contents, &assigned),
        notes: notes(request, &assigned, stop),
        assumed,
    }
}

/// Answers from a request, and remembers what was asked.
pub(super) struct AssumedCall<'a> {
    request: Request<'a>,
    is_variadic: bool,
    asked: FxHashSet<Assumption>,
    unanswered: Option<Query>,
    /// What has been asked about the calling convention, with the answers.
    pub of_calling_conv: Vec<(Ask, bool)>,
}

impl<'a> AssumedCall<'a> {
    pub(crate) fn new(request: Request<'a>, signature: &Signature) -> Self {
        let mut call = Self {
            request,
            is_variadic: signature.named.is_some(),
            asked: FxHashSet::default(),
            unanswered: None,
            of_calling_conv: Vec::new(),
        };
        // What is assumed true is always listed, so that the list alone gives this layout again.
        let listed = request.assume.iter().filter(|assumption| assumption.holds && request.real().is_none());
        listed.for_each(|assumption| _ = call.holds(assumption.query));
        call
    }

    pub(crate) fn assumed(self) -> Vec<Assumption> {
        self.asked.into_iter().sorted().collect()
    }

    fn note(&mut self, ask: Ask, answer: bool) -> bool {
        add_new(&mut self.of_calling_conv, (ask, answer));
        answer
    }

    fn unassumed(&mut self, query: Query) -> bool {
        let Some(instance) = self.request.real() else {
            return &*query == "isBigEndian()"
                && self.request.lowering.data_layout.as_ref().is_some_and(|it| it.is_big_endian());
        };
        let answer = instance.answer(query, self);
        self.unanswered = self.unanswered.or(answer.is_none().then_some(query));
        answer == Some(true)
    }
}

/// `(ABI == ABI_LP64)` names a convention's parameter, which the lowering fills from some getter.
fn is_about_parameter(given: Query, asked: Query) -> bool {
    let sides = given.split_once(" == ").zip(asked.split_once(" == "));
    sides.is_some_and(|((variable, own), (_, other))| {
        own == other && own.starts_with(char::is_alphabetic) && !variable.ends_with(')')
    })
}

impl Call for AssumedCall<'_> {
    fn has_calling_conv(&mut self, id: Name) -> bool {
        self.note(Ask::CallingConv(id), id == self.request.calling_conv)
    }

    fn has_any_calling_conv(&mut self, ids: Names) -> bool {
        self.note(Ask::AnyCallingConv(ids), ids.contains(&self.request.calling_conv))
    }

    fn is_variadic(&mut self) -> bool {
        self.is_variadic
    }

    fn holds(&mut self, query: Query) -> bool {
        // An assumption always ends in parentheses, but a query about a variable has none.
        let is_meant = |given: Query| given == query || given.strip_suffix("()") == Some(&query);
        let given = || self.request.assume.iter().rev();
        let assumed = given().find(|assumption| is_meant(assumption.query));
        let assumed =
            assumed.or_else(|| given().find(|assumption| is_about_parameter(assumption.query, query)));
        let holds = assumed.map_or_else(|| self.unassumed(query), |assumed| assumed.holds);
        // What a machine answers is no assumption.
        let is_the_machines =
            self.request.real().is_some_and(|it| assumed.is_none() || it.fixed_answer(query) == Some(holds));
        self.asked.extend((!is_the_machines).then_some(Assumption { query, holds }));
        holds
    }

    fn holds_for_part(&mut self, query: Query) -> bool {
        self.holds(query)
    }

    fn is_on(&mut self, machines: MachineSet) -> bool {
        machines.contains(self.request.on.map_or(0, |on| on.index))
    }

    fn unanswered(&mut self) -> Option<Query> {
        self.unanswered.take()
    }
}

fn cut_into_parts(
    signature: &Signature,
    legalizer: &Legalizer,
    lowering: &Lowering,
) -> Result<Vec<Vec<Part>>, String> {
    let mut count = 0;
    let arguments = signature.arguments.iter().enumerate().map(|(index, argument)| {
        let mut parts = legalizer.parts(argument, lowering.direction)?;
        for part in &mut parts {
            part.number = count as u32;
            part.flags.set.set(Flags::UNNAMED, signature.named.is_some_and(|named| index >= named));
            count += 1;
        }
        if count > MAX_PARTS {
            return Err(format!("the signature has more than {MAX_PARTS} parts"));
        }
        Ok(parts)
    });
    let mut parts: Vec<Vec<Part>> = arguments.try_collect()?;
    if lowering.direction == Direction::Results {
        join_results(&mut parts);
    }
    Ok(parts)
}

/// Of all the queries that legality rests on, lists those that bear on this signature.
fn ask_what_shaped_the_parts(
    lowering: &Lowering,
    signature: &Signature,
    parts: &[Vec<Part>],
    call: &mut dyn Call,
) {
    for ty in parts.iter().flatten().flat_map(|part| [part.original_type, part.value_type]).unique() {
        lowering.legal.is_legal(ty, call);
    }
    if signature.arguments.iter().any(|argument| matches!(argument.ty, IrType::Pointer { .. })) {
        lowering.legal.widest_integer(call);
    }
}

/// Stops after a walk whose end is unknown, since that may have changed anything.
fn walk_parts<'a>(
    program: &Program,
    assign_fn: AssignFn,
    parts: impl Iterator<Item = &'a Part>,
    state: &mut CallState<'_>,
) -> BTreeMap<u32, PartWalk> {
    let mut walks = BTreeMap::new();
    for part in parts {
        let mut events = Vec::new();
        let mut outcome =
            Walk { program, state, events: &mut events, detours: None, replays: None, context: None }
                .assign(assign_fn, *part);
        if let Some(query) = state.call.unanswered() {
            outcome = Outcome::Stopped(Stop::unanswered(query).into());
        }
        let is_unknown = outcome.unknown_reason().is_some();
        walks.insert(part.number, PartWalk { events, outcome });
        if is_unknown {
            break;
        }
    }
    walks
}

fn assigned_registers(contents: &Parked) -> impl Iterator<Item = RegisterId> {
    contents.locations.iter().filter_map(|location| match location.storage {
        Storage::Register(register) => Some(register),
        _ => None,
    })
}

fn burned_registers(target: &Target, contents: &Parked, assigned: &[RegisterId]) -> Vec<Name> {
    let mut carrying = UnitSet::default();
    assigned.iter().for_each(|&register| carrying.add(&target[register].units));
    let burned = contents.marked.iter().filter(|&&marked| !target[marked].units.intersects(&carrying));
    burned.unique().map(|&register| target[register].name).collect()
}

fn notes(request: Request<'_>, assigned: &[RegisterId], stop: Option<&Stop>) -> Vec<String> {
    let mut notes = Vec::new();
    let guess = match request.lowering.legal.source {
        LegalSource::RegisterClasses => Some("the register classes"),
        LegalSource::Rules => Some("the rules"),
        LegalSource::Settings | LegalSource::Cpp => None,
    };
    notes.extend(guess.map(|source| format!("The legal types are inferred from {source}.")));
    if assigned.iter().any(|&register| request.program.target[register].is_inferred) {
        notes.push(
            "The registers are not defined here, so their overlap is inferred from their names.".to_owned(),
        );
    }
    let warnings = request.real().into_iter().flat_map(|instance| instance.warnings.lines());
    notes.extend(warnings.map(|warning| format!("The backend warns of this machine: {}", warning.trim())));
    if let Some(Stop::Abort { message, .. }) = stop {
        notes.push(format!("{REFUSAL}: {message}"));
    }
    notes
}
