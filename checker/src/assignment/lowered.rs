//! A signature's way through the backend's own lowering, told as a `Layout`.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::assign::{AssumedCall, Request, finish};
use super::placement::{PartWalk, Placement};
use super::{Entry, Outcome, Program, Walk};
use crate::cpp::Stop;
use crate::cpp::host::{Context, Conventions, HandPlace, Item, Value};
use crate::cxx::eval::{CellId, Halt};
use crate::layout::{Layout, Place, PlacedPart, TraceStep};
use crate::machine::{Extent, Instance, Lowered, Lowering, Side, Site};
use crate::span::{Name, Span};
use crate::state::CallState;
use crate::types::{Direction, Part, Signature};

/// Runs the generated conventions that a lowering calls, and keeps each part's walk.
pub(super) struct Walker<'a> {
    program: &'a Program,
    /// By state and part.
    walks: RefCell<BTreeMap<(Option<CellId>, u32), PartWalk>>,
}

impl<'a> Walker<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { program, walks: RefCell::default() }
    }
}

impl Conventions for Walker<'_> {
    fn assign(
        &self,
        name: Name,
        part: Part,
        state: &mut CallState<'_>,
        context: &mut Context<'_>,
    ) -> Result<bool, Stop> {
        let (program, mut events, key) = (self.program, Vec::new(), (context.state.object(), part.number));
        let entry = program.target.convention_named(&name).map_or(Entry::Native(name), Entry::Generated);
        let mut walk = Walk {
            program,
            state,
            events: &mut events,
            detours: None,
            replays: None,
            context: Some(context),
        };
        let mut outcome = walk.assign(entry, part);
        if let Some(query) = state.call.unanswered() {
            outcome = Outcome::Stopped(Stop::unanswered(query).into());
        }
        let mut walks = self.walks.borrow_mut();
        let earlier = walks.remove(&key).map_or_else(Vec::new, |walk| walk.events);
        walks.insert(key, PartWalk { events: [earlier, events].concat(), outcome: outcome.clone() });
        match outcome {
            Outcome::Stopped(stop) => Err(*stop),
            outcome => Ok(outcome == Outcome::GaveUp),
        }
    }
}

/// The side of a call that tells most about a signature: only the caller sees unnamed arguments.
pub(super) fn usual_site(direction: Direction, signature: &Signature) -> Site {
    match (direction, signature.named) {
        (Direction::Results, _) => Site::Return,
        (_, Some(_)) => Site::CallOperands,
        (_, None) => Site::FormalArguments,
    }
}

/// `None` if the lowering shows nothing, and the convention had better be walked on its own.
pub(super) fn lay_out(
    request: Request<'_>,
    instance: &Instance,
    side: Side,
    is_forced: bool,
    signature: &Signature,
) -> Option<Result<Layout, String>> {
    let Request { program, entry, .. } = request;
    let forced = match entry.filter(|_| is_forced) {
        Some(Entry::Generated(id)) if !program.target[id].is_custom => {
            Some(Item::Convention(program.target[id].name, program.target[id].span).into())
        }
        Some(entry) => Some(Value::Function(program.interpreter.function(&program.name(entry)).ok()?.id)),
        None => None,
    };
    let (legalizer, walker) = (request.legalizer(), Walker::new(program));
    let mut call = AssumedCall::new(request, signature);
    let overrides = request.overrides(&legalizer);
    let mut lowered = instance.lower(
        Lowering { side, signature, conventions: &walker, overrides, forced, extent: Extent::Places },
        &mut call,
    );
    let is_cut_short = lowered.parts.len() < signature.arguments.len();
    if let Some(Stop::Abort { message, span: None }) = lowered.stop.as_ref().filter(|_| is_cut_short) {
        return Some(Err(message.clone()));
    }
    let entered =
        lowered.state.as_ref().and_then(|state| state.entered.first()).map(|it| it.convention.value);
    let shows_nothing =
        lowered.state.is_none() && lowered.by_hand.iter().all(Vec::is_empty) && !lowered.is_demoted;
    if let Some(span) = lowered.diagnosis.filter(|_| shows_nothing && lowered.stop.is_none()) {
        let message = "the lowering reports an error in place of passing it".to_owned();
        lowered.stop = Some(Stop::Abort { message, span: Some(span) });
    }
    let is_refused = matches!(lowered.stop, Some(Stop::Abort { .. }));
    let may_walk =
        instance.machine.is_none() && !is_refused || lowered.function.is_none() && lowered.stop.is_none();
    if entry.is_some() && (is_forced && entered.is_none() || shows_nothing && may_walk) {
        return None;
    }
    let state = lowered.state.take();
    let walks = walker
        .walks
        .into_inner()
        .into_iter()
        .filter(|((own, _), _)| *own == state.as_ref().map(|it| it.object));
    let walks = walks.map(|((_, part), walk)| (part, walk)).collect();
    let contents = state.as_ref().map(|state| state.contents.clone()).unwrap_or_default();
    let placement =
        Placement::new(program, &contents, &walks, lowered.stop.as_ref()).in_lowering(state.as_ref());
    let places = |part: &Part| match state {
        _ if lowered.is_demoted => Vec::new(),
        Some(_) => without_copies(placement.places(part), lowered.by_hand.get(part.number as usize)),
        None => by_hand(program, &lowered, part),
    };
    let first_placer =
        state.iter().flat_map(|state| &state.placed_by).find(|it| it.0 == 0 && !walks.contains_key(&0));
    let by_function =
        first_placer.filter(|_| entered.is_none_or(|name| program.target.convention_named(&name).is_some()));
    let convention = by_function.map(|it| it.1.value).or(entered).or(lowered.function.map(|it| it.value));
    let convention = convention
        .filter(|_| !is_forced)
        .or(entry.map(|it| program.name(it)))
        .unwrap_or("the lowering".into());
    let mut layout = finish(
        request,
        convention,
        signature,
        (&lowered.parts, &places),
        &contents,
        lowered.stop.as_ref(),
        call,
    );
    layout.stack_start = state.as_ref().and_then(|state| state.stack_start).unwrap_or(0);
    let ends = layout.parts().filter_map(|part| {
        if let Place::Stack { offset, size } = part.place { offset.checked_add(size) } else { None }
    });
    let end = ends.max().filter(|_| state.is_none());
    layout.stack_size = end.unwrap_or(layout.stack_size);
    if lowered.is_demoted {
        (layout.is_demoted, layout.stack_size, layout.burned) = (true, 0, Vec::new());
    }
    Some(Ok(layout))
}

/// A callee that takes a part from registers alone ignores its copy on the stack.
fn without_copies(mut places: Vec<PlacedPart>, read: Option<&Vec<(HandPlace, Span)>>) -> Vec<PlacedPart> {
    let is_in_register = |part: &PlacedPart| matches!(part.place, Place::Register(_));
    let reads_registers = read
        .is_some_and(|all| !all.is_empty() && all.iter().all(|it| matches!(it.0, HandPlace::Register(_))));
    if reads_registers && places.iter().any(is_in_register) {
        places.retain(is_in_register);
    }
    places
}

/// A part that is seen to go nowhere may have gone by a way that is not watched, so it is unknown.
fn by_hand(program: &Program, lowered: &Lowered, part: &Part) -> Vec<PlacedPart> {
    let cpp = program.interpreter.cpp();
    let Part { value_type, location_type, info, .. } = *part;
    let placed = |place, span: Option<Span>| {
        let step = lowered.function.zip(span).map(|(function, rule)| TraceStep {
            convention: function.value,
            rule,
            effect: "placed by hand".into(),
        });
        PlacedPart { value_type, location_type, info, place, trace: Vec::from_iter(step) }
    };
    let unknown = |span| Stop::of(Halt::NeedsValue(span), cpp).place();
    let unseen = || match (&lowered.stop, lowered.function) {
        (Some(stop), _) => stop.place(),
        (None, Some(function)) => {
            let place = cpp.location(function.span).unwrap_or_default();
            Place::Unknown(format!(
                "`{}` at {place} puts it in no register or stack slot that can be seen",
                function.value
            ))
        }
        (None, None) => Place::Unknown("the backend's C++ has no lowering for this".into()),
    };
    let places =
        lowered.by_hand.get(part.number as usize).filter(|all| !all.is_empty() && lowered.stop.is_none());
    let each = |&(place, span): &(HandPlace, Span)| match place {
        HandPlace::Register(register) => placed(Place::Register(program.target[register].name), Some(span)),
        HandPlace::Stack { offset: offset @ 0.., size } => {
            placed(Place::Stack { offset: offset as u64, size }, Some(span))
        }
        HandPlace::Stack { .. } => placed(unknown(span), Some(span)),
        HandPlace::Unknown(cause) => placed(unknown(cause), Some(span)),
    };
    places.map_or_else(|| vec![placed(unseen(), None)], |places| places.iter().map(each).collect())
}
