//! A whole signature's way through a convention, told as a `Layout`.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::placement::{PartWalk, Placement};
use super::{Entry, LegalSource, Lowering, Outcome, Program, Walk};
use crate::call::{Assumption, Call, Query};
use crate::cpp::interpreter::Stop;
use crate::layout::{Layout, PlacedArgument};
use crate::span::Name;
use crate::state::{CallState, Storage};
use crate::target::RegisterId;
use crate::types::{Flags, IrType, Legalizer, Part, Signature};

/// The most parts that one signature may have.
const MAX_PARTS: usize = 100_000;

/// Everything but the signature that decides a layout.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub program: &'a Program,
    pub entry: Entry,
    pub lowering: &'a Lowering,
    pub calling_conv: Name,
    /// Of two for one query the later counts. Any other query is false.
    pub assume: &'a [Assumption],
}

impl Request<'_> {
    pub fn legalizer(self) -> Legalizer {
        self.lowering.legalizer(&mut AssumedCall::new(self, &Signature::default()))
    }
}

/// Fails if an argument has a type that cannot be passed.
pub fn lay_out(request: Request<'_>, signature: &Signature) -> Result<Layout, String> {
    let Request { program, lowering, .. } = request;
    let mut call = AssumedCall::new(request, signature);
    let legalizer = request.legalizer();
    let parts = cut_into_parts(signature, &legalizer, lowering)?;
    ask_what_shaped_the_parts(lowering, signature, &parts, &mut call);
    let stack_start = lowering.stack_start(&mut call);

    let mut state = CallState::new(&program.target, &legalizer.data_layout, &mut call);
    state.direction = lowering.direction;
    state.stack_size = stack_start;
    let walks = walk_parts(request, parts.iter().flatten(), &mut state);
    let placement = Placement::new(program, &state, &walks);
    let arguments = signature.arguments.iter().zip(&parts).map(|(argument, parts)| PlacedArgument {
        argument: argument.clone(),
        parts: parts.iter().flat_map(|part| placement.places(part)).collect(),
    });
    Ok(Layout {
        convention: program.name(request.entry),
        calling_conv: request.calling_conv,
        machine: None,
        hw_mode: None,
        is_results: false,
        is_demoted: false,
        signature: signature.clone(),
        arguments: arguments.collect(),
        stack_start,
        stack_size: state.stack_size,
        burned: burned_registers(&state),
        notes: notes(lowering, &state, &walks),
        assumed: call.asked.into_iter().sorted().collect(),
    })
}

/// Answers from a request, and remembers what was asked.
struct AssumedCall<'a> {
    request: Request<'a>,
    is_variadic: bool,
    asked: FxHashSet<Assumption>,
}

impl<'a> AssumedCall<'a> {
    fn new(request: Request<'a>, signature: &Signature) -> Self {
        let mut call = Self { request, is_variadic: signature.named.is_some(), asked: FxHashSet::default() };
        // What is assumed true is always listed, so that the list alone gives this layout again.
        request
            .assume
            .iter()
            .filter(|assumption| assumption.holds)
            .for_each(|assumption| _ = call.holds(assumption.query));
        call
    }
}

impl Call for AssumedCall<'_> {
    fn has_calling_conv(&mut self, id: Name) -> bool {
        id == self.request.calling_conv
    }

    fn is_variadic(&mut self) -> bool {
        self.is_variadic
    }

    fn holds(&mut self, query: Query) -> bool {
        // An assumption always ends in parentheses, but a query about a variable has none.
        let is_meant = |given: Query| given == query || given.strip_suffix("()") == Some(&query);
        let assumed = self.request.assume.iter().rfind(|assumption| is_meant(assumption.query));
        let data_layout = self.request.lowering.data_layout.as_ref().filter(|_| &*query == "isBigEndian()");
        let holds =
            assumed.map_or(data_layout.is_some_and(|layout| layout.is_big_endian()), |assumed| assumed.holds);
        self.asked.insert(Assumption { query, holds });
        holds
    }

    fn holds_for_part(&mut self, query: Query) -> bool {
        self.holds(query)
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
    arguments.collect()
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
    request: Request<'_>,
    parts: impl Iterator<Item = &'a Part>,
    state: &mut CallState<'_>,
) -> Vec<PartWalk> {
    let mut walks = Vec::new();
    for part in parts {
        let mut events = Vec::new();
        let outcome =
            Walk { program: request.program, state, events: &mut events, detours: None, replays: None }
                .assign(request.entry, *part);
        let is_unknown = outcome.unknown_reason().is_some();
        walks.push(PartWalk { events, outcome });
        if is_unknown {
            break;
        }
    }
    walks
}

fn assigned_registers(state: &CallState<'_>) -> Vec<RegisterId> {
    let registers = state.locations.iter().filter_map(|location| match location.storage {
        Storage::Register(register) => Some(register),
        _ => None,
    });
    registers.unique().collect()
}

fn burned_registers(state: &CallState<'_>) -> Vec<Name> {
    let (target, assigned) = (state.target, assigned_registers(state));
    let burned = state
        .marked
        .iter()
        .unique()
        .filter(|&&marked| !assigned.iter().any(|&used| target.alias(used, marked)));
    burned.map(|&register| target[register].name).collect()
}

fn notes(lowering: &Lowering, state: &CallState<'_>, walks: &[PartWalk]) -> Vec<String> {
    let mut notes = Vec::new();
    let guess = match lowering.legal.source {
        LegalSource::RegisterClasses => Some("the register classes"),
        LegalSource::Rules => Some("the rules"),
        LegalSource::Settings | LegalSource::Cpp => None,
    };
    notes.extend(guess.map(|source| format!("The legal types are inferred from {source}.")));
    if assigned_registers(state).iter().any(|&register| state.target[register].is_inferred) {
        notes.push(
            "The registers are not defined here, so their overlap is inferred from their names.".to_owned(),
        );
    }
    let refusals = walks.iter().filter_map(|walk| match &walk.outcome {
        Outcome::Stopped(stop) => match &**stop {
            Stop::Abort { message, .. } => Some(format!("The backend's C++ refuses a value: {message}")),
            Stop::Unknown { .. } => None,
        },
        _ => None,
    });
    notes.extend(refusals.unique());
    notes
}
