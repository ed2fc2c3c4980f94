//! A signature's way through the backend's own lowering, told as a `Layout`.

use super::Program;
use super::assign::{Request, finish};
use super::lowerings::{self, Order, Run};
use super::placement::Placement;
use crate::cpp::Stop;
use crate::cpp::host::HandPlace;
use crate::cxx::eval::Halt;
use crate::layout::{Layout, Place, PlacedPart, TraceStep};
use crate::machine::{Extent, Instance, Lowered, Side, Site};
use crate::span::Span;
use crate::state::Parked;
use crate::types::{Direction, Part, Signature};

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
    let Request { program, assign_fn, .. } = request;
    let forced = assign_fn.filter(|_| is_forced).map(|assign_fn| program.name(assign_fn));
    let order = Order { side, signature: signature.clone(), forced, extent: Extent::Places };
    let (run, renumbering) = lowerings::run(request, instance, order)?;
    let Run { lowered, walks, assumed, .. } = &*run;
    let is_cut_short = lowered.parts.len() < signature.arguments.len();
    if let Some(Stop::Abort { message, span: None }) = lowered.stop.as_ref().filter(|_| is_cut_short) {
        return Some(Err(message.clone()));
    }
    let entered =
        lowered.state.as_ref().and_then(|state| state.entered.first()).map(|it| it.convention.value);
    let shows_nothing =
        lowered.state.is_none() && lowered.by_hand.iter().all(Vec::is_empty) && !lowered.is_demoted;
    let refusal = lowered.diagnosis.filter(|_| shows_nothing).map(|span| Stop::Abort {
        message: "the lowering reports an error in place of passing it".to_owned(),
        span: Some(span),
    });
    let stop = lowered.stop.as_ref().or(refusal.as_ref());
    let is_refused = matches!(stop, Some(Stop::Abort { .. }));
    let may_walk = instance.machine.is_none() && !is_refused || lowered.function.is_none() && stop.is_none();
    if assign_fn.is_some() && (is_forced && entered.is_none() || shows_nothing && may_walk) {
        return None;
    }
    let (state, empty) = (lowered.state.as_ref(), Parked::default());
    let contents = state.map_or(&empty, |state| &state.contents);
    let placement = Placement::new(program, contents, walks, stop).in_lowering(state, renumbering);
    let places = |part: &Part| match state {
        _ if lowered.is_demoted => Vec::new(),
        Some(_) => without_copies(placement.places(part), lowered.by_hand.get(part.number as usize)),
        None => by_hand(program, lowered, stop, part),
    };
    let first_placer =
        state.iter().flat_map(|state| &state.placed_by).find(|it| it.0 == 0 && !walks.contains_key(&0));
    let by_function =
        first_placer.filter(|_| entered.is_none_or(|name| program.target.convention_named(&name).is_some()));
    let convention = by_function.map(|it| it.1.value).or(entered).or(lowered.function.map(|it| it.value));
    let convention = convention
        .filter(|_| !is_forced)
        .or(assign_fn.map(|it| program.name(it)))
        .unwrap_or("the lowering".into());
    let mut layout =
        finish(request, convention, signature, (&lowered.parts, &places), contents, stop, assumed.clone());
    layout.stack_start = state.and_then(|state| state.stack_start).unwrap_or(0);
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
fn by_hand(program: &Program, lowered: &Lowered, stop: Option<&Stop>, part: &Part) -> Vec<PlacedPart> {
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
    let unseen = || match (stop, lowered.function) {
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
    let places = lowered.by_hand.get(part.number as usize).filter(|all| !all.is_empty() && stop.is_none());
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
