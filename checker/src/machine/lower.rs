//! Runs one of the backend's lowering functions on a signature, and watches where the parts go.

use crate::call::Selector;
use crate::cpp::host::Item;
use crate::state::Location;
use crate::types::Flags;
use itertools::Itertools;

use super::cutting::result_type;
use super::instance::{Instance, Overrides, enter_function};
use super::supplies::{call, supplies};
use crate::call::Call;
use crate::cpp::Stop;
use crate::cpp::host::{self, Conventions, Entered, Eval, Extent, HandPlace, Moves, StateRecord, Value};
use crate::cxx::eval::{CellId, Halt, Run};
use crate::cxx::library::FunctionId;
use crate::span::{Name, Span, Spanned};
use crate::target::RegisterId;
use crate::types::{Direction, IrType, Part, Signature};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Site {
    FormalArguments,
    CallOperands,
    /// `AnalyzeReturn` or `CheckReturn`.
    Return,
    CallResult,
}

/// Who lowers a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Side {
    pub site: Site,
    pub selector: Selector,
}

impl From<Site> for Side {
    fn from(site: Site) -> Self {
        site.by(Selector::SelectionDag)
    }
}

/// One call to lower.
#[derive(Clone, Copy)]
pub(crate) struct Lowering<'a> {
    pub side: Side,
    pub signature: &'a Signature,
    pub conventions: &'a dyn Conventions,
    pub overrides: Overrides<'a>,
    /// A convention that runs in place of whichever the lowering picks.
    pub forced: Option<Value>,
    pub extent: Extent,
}

#[derive(Debug, Default)]
pub(crate) struct Lowered {
    /// Of each value, as far as they could be cut.
    pub parts: Vec<Vec<Part>>,
    /// The state that was handed the parts, if one was.
    pub state: Option<StateRecord>,
    /// The conventions that ran on its other states.
    pub also_entered: Vec<Entered>,
    /// Where the lowering was seen to move each part, and the code that does so.
    pub by_hand: Vec<Vec<(HandPlace, Span)>>,
    /// The name of the function that was run.
    pub entry: Option<Span>,
    /// The function that moved the values, or else the one that was run.
    pub function: Option<Spanned<Name>>,
    pub stop: Option<Stop>,
    pub is_demoted: bool,
    /// Where the lowering told the user of an error, and where it first read a register.
    pub diagnosis: Option<Span>,
    pub first_live_in: Option<Span>,
    pub moves: Moves,
    /// The registers that the call's mask preserves, if the lowering has made a mask of its own.
    pub own_mask: Option<Spanned<Vec<RegisterId>>>,
    /// The function has returned true, by which GlobalISel and FastISel say that they do not fall back.
    pub is_taken: bool,
}

impl Site {
    pub(crate) fn by(self, selector: Selector) -> Side {
        Side { site: self, selector }
    }

    pub(crate) fn direction(self) -> Direction {
        match self {
            Self::FormalArguments | Self::CallOperands => Direction::Arguments,
            Self::Return | Self::CallResult => Direction::Results,
        }
    }

    /// Its method in SelectionDAG's `TargetLowering`, and in GlobalISel's `CallLowering`.
    fn methods(self) -> [&'static str; 2] {
        match self {
            Self::FormalArguments => ["LowerFormalArguments", "lowerFormalArguments"],
            Self::CallOperands | Self::CallResult => ["LowerCall", "lowerCall"],
            Self::Return => ["LowerReturn", "lowerReturn"],
        }
    }
}

impl Instance {
    pub(crate) fn lower(&self, lowering: Lowering<'_>, call: &mut dyn Call) -> Lowered {
        self.run(call, lowering.overrides, Some(lowering.conventions), |run| {
            let Lowering { side: Side { site, .. }, signature, .. } = lowering;
            run.host.state.direction = site.direction();
            (run.host.session.forced, run.host.session.extent) = (lowering.forced, lowering.extent);
            let parameters = if site == Site::FormalArguments { &signature.arguments[..] } else { &[] };
            let result = result_type(signature).filter(|_| site.direction() == Direction::Results);
            let _ = enter_function(run, parameters, result.as_ref().filter(|_| site == Site::Return));
            let whole = self.cut_in(run, signature, site.direction(), lowering.overrides);
            let mut lowered =
                Lowered { parts: whole.parts, stop: self.stop.clone().or(whole.stop), ..Lowered::default() };
            // How earlier results travel depends on the later ones.
            if self.stop.is_none() && (lowered.stop.is_none() || site.direction() == Direction::Arguments) {
                run.checks_assertions = lowering.extent == Extent::End;
                let halt = run_site(run, lowering, result.as_ref(), &mut lowered).err();
                collect(run, halt, &mut lowered);
            }
            lowered
        })
    }
}

fn run_site(
    run: &mut Eval,
    lowering: Lowering<'_>,
    result: Option<&IrType>,
    lowered: &mut Lowered,
) -> Run<()> {
    let site = lowering.side.site;
    let supplies = supplies(run, lowering, &lowered.parts, result)?;
    let (selector, owner, id) = find_method(run, lowering.side)?.ok_or(Halt::Finished)?;
    lowered.function = Some(Spanned { value: run.library[id].name, span: run.library[id].name_span });
    lowered.entry = Some(run.library[id].name_span);
    let check = ["CanLowerReturn", "canLowerReturn"][selector];
    if let Some(check) = defined_in(run, owner, check).filter(|_| site == Site::Return) {
        let fits = call(run, owner, check, &supplies)?;
        // A sketch of the function may give no answer.
        if fits != Value::Void && !run.certain_truth(fits)? {
            lowered.is_demoted = true;
            return Ok(());
        }
        host::forget_states(run);
    }
    lowered.is_taken = call(run, owner, id, &supplies)?.number() == Some(1);
    if site == Site::FormalArguments {
        let Value::List(list) = supplies.values[1] else { return Ok(()) };
        let received = run.heap.list(list);
        let value = |index| received.items.get(index).copied().or(received.open_end.map(Value::Unknown));
        let (dag, parts) = (&run.host.session.dag, lowered.parts.iter().flatten().enumerate());
        let places = |(index, part): (usize, &Part)| {
            let places = value(index).map_or_else(Vec::new, |it| dag.places(it));
            if part.flags.has(Flags::BY_VAL) { dag.with_homed(places) } else { places }
        };
        lowered.by_hand = parts.map(places).collect();
    }
    Ok(())
}

fn collect(run: &mut Eval, halt: Option<Halt>, lowered: &mut Lowered) {
    host::park_states(run);
    let mask = run.host.session.dag.mask.filter(|it| halt.is_none() && it.value.item().is_none());
    lowered.own_mask = mask
        .and_then(|it| Some(Spanned { value: host::registers_in_mask(run, it.value).ok()?, span: it.span }));
    lowered.moves = std::mem::take(&mut run.host.session.moves);
    let session = &mut *run.host.session;
    let fullest = || {
        session
            .states
            .iter()
            .enumerate()
            .filter(|it| it.1.handed > 0)
            .rev()
            .max_by_key(|it| it.1.handed)
            .map(|it| it.0)
    };
    let was_complete = session.complete_state().is_some();
    lowered.state = session.complete_state().or_else(fullest).map(|index| session.states.swap_remove(index));
    if let Some((state, list)) = lowered.state.as_mut().and_then(|it| Some((&mut it.contents, it.list?))) {
        take_rewrites(&mut state.locations, &run.heap.list(list).items);
    }
    lowered.also_entered = session.states.iter().flat_map(|state| state.entered.iter().copied()).collect();
    if (lowered.state.is_none() || session.extent == Extent::End) && lowered.by_hand.is_empty() {
        let sent = session.dag.sent.iter().map(|&(part, place, span)| (part, (place, span))).into_group_map();
        let count = lowered.parts.iter().map(Vec::len).sum::<usize>() as u32;
        lowered.by_hand = (0..count).map(|part| sent.get(&part).cloned().unwrap_or_default()).collect();
    }
    let mover = session.dag.mover.map(|id| &run.library[id]);
    lowered.function = mover.map(|it| Spanned { value: it.name, span: it.name_span }).or(lowered.function);
    (lowered.diagnosis, lowered.first_live_in) = (session.diagnosis, session.dag.first_live_in);
    // What goes wrong while values are being moved changes nothing about where they were to go.
    let is_moving = mover.is_some() && was_complete && session.extent != Extent::End;
    let own = halt
        .filter(|&halt| halt != Halt::Finished && !is_moving)
        .map(|halt| Stop::of(halt, run.host.environment.cpp));
    lowered.stop = session.stop.take().or(own).or(lowered.stop.take());
}

/// A lowering may move a value after its convention has run, by writing to the list of locations.
/// A copy of another entry moves nothing: `VA = Locs[++i]` makes one where `VA` is a reference.
fn take_rewrites(locations: &mut [Location], listed: &[Value]) {
    let is_whole = locations.len() == listed.len();
    for (index, item) in listed.iter().enumerate().filter(|_| is_whole) {
        if let Value::Host(Item::Location(now, _)) = item
            && now.part == locations[index].part
            && locations[index..]
                .iter()
                .take_while(|it| it.part == now.part)
                .all(|it| it.storage != now.storage)
        {
            locations[index] = **now;
        }
    }
}

pub(super) fn defined_in(run: &Eval, owner: CellId, name: &str) -> Option<FunctionId> {
    let library = run.library;
    let is_own = |id: &&FunctionId| library[**id].body.is_some() && !library[**id].span.file.is_builtin();
    let own = library.methods(run.heap.class_of(owner), name.into()).find_map(|all| {
        // An overload with more parameters is a helper of the one that LLVM calls.
        all.iter().filter(is_own).min_by_key(|&&id| library[id].parameters.len())
    });
    own.copied()
}

/// The method, after the index of its name in `Site::methods`.
fn find_method(run: &mut Eval, Side { site, selector }: Side) -> Run<Option<(usize, CellId, FunctionId)>> {
    if selector == Selector::FastIsel {
        let owner =
            super::facts::helper(run, "createFastISel", "FastISel")?.filter(|_| site == Site::CallOperands);
        return Ok(owner.and_then(|owner| Some((0, owner, defined_in(run, owner, "fastLowerCall")?))));
    }
    let names = site.methods();
    let lowering =
        run.host.properties().lowering.and_then(Value::object).filter(|_| selector == Selector::SelectionDag);
    if let Some((owner, id)) = lowering.and_then(|owner| Some((owner, defined_in(run, owner, names[0])?))) {
        return Ok(Some((0, owner, id)));
    }
    let global = super::facts::helper(run, "getCallLowering", "CallLowering")?;
    let found = global.and_then(|owner| Some((1, owner, defined_in(run, owner, names[1])?)));
    let mut declared = lowering
        .into_iter()
        .flat_map(|it| run.library.methods(run.heap.class_of(it), names[0].into()).flatten());
    match declared.next().map(|&id| run.library[id].name_span) {
        Some(span) => Err(Halt::Unsupported { what: "a lowering function that is only declared", span }),
        None => Ok(found),
    }
}
