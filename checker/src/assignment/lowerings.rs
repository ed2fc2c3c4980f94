//! Runs the backend's lowering with the generated conventions, and keeps each run for as long as no
//! edit changes a rule that its parts could meet.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::assign::{AssumedCall, Request};
use super::placement::PartWalk;
use super::{AssignFn, MetRules, Outcome, Program, Renumbering, Visits, Walk};
use crate::call::{Ask, Assumption};
use crate::cpp::Stop;
use crate::cpp::host::{Context, Conventions, Item, Value};
use crate::cxx::eval::CellId;
use crate::machine::{Consulted, Extent, Instance, Lowered, Lowering, Side};
use crate::parallel::lock;
use crate::span::Name;
use crate::state::CallState;
use crate::types::{Part, Signature};

/// With more parts than this among the runs that are kept, all are forgotten.
const MAX_KEPT_PARTS: usize = 12_000;

/// One call for the lowering to make.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Order {
    pub side: Side,
    pub signature: Signature,
    /// The convention that runs in place of whichever the lowering picks.
    pub forced: Option<Name>,
    pub extent: Extent,
}

#[derive(Debug)]
pub(super) struct Run {
    pub lowered: Arc<Lowered>,
    /// Of the parts of the state that `lowered` holds.
    pub walks: BTreeMap<u32, PartWalk>,
    pub assumed: Vec<Assumption>,
    /// What it read of the machine, if anyone was asking.
    read: Option<Consulted>,
    met: MetRules,
    /// It serves every calling convention that would answer so.
    of_calling_conv: Vec<(Ask, bool)>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Key {
    order: Order,
    instance: u64,
    index: usize,
    assume: Vec<Assumption>,
    stack_start: Option<u64>,
}

#[derive(Debug, Default)]
pub(crate) struct Lowerings(Mutex<Kept>);

#[derive(Debug, Default)]
struct Kept {
    runs: FxHashMap<Key, SmallVec<[Arc<Run>; 1]>>,
    parts: usize,
}

/// With what has become of its rules since. `None` if the convention that is to be forced cannot be found.
pub(super) fn run(
    request: Request<'_>,
    instance: &Instance,
    order: Order,
) -> Option<(Arc<Run>, Renumbering)> {
    let (program, index) = (request.program, request.on.map_or(0, |on| on.index));
    if !request.real().is_some_and(|own| std::ptr::eq(own, instance)) || request.overrides_types() {
        return run_anew(request, instance, &order).map(|run| (run.into(), Renumbering::default()));
    }
    let Request { calling_conv, assume, lowering, .. } = request;
    let (assume, stack_start) = (assume.to_vec(), lowering.given_stack_start);
    let key = Key { order, instance: instance.serial, index, assume, stack_start };
    let known = lock(&program.lowerings.0).find(&key, calling_conv);
    let known = known.filter(|run| run.read.is_some() || !Consulted::is_wanted());
    let current = known.and_then(|run| run.met.renumbering(program).map(|renumbering| (run, renumbering)));
    let (run, renumbering) = current.or_else(|| {
        let (run, read) = Consulted::by_if_wanted(|| run_anew(request, instance, &key.order));
        let run = Arc::new(Run { read, ..run? });
        lock(&program.lowerings.0).insert(key, calling_conv, run.clone());
        Some((run, Renumbering::default()))
    })?;
    run.read.iter().for_each(Consulted::note);
    Some((run, renumbering))
}

fn run_anew(request: Request<'_>, instance: &Instance, order: &Order) -> Option<Run> {
    let (program, Order { side, signature, forced, extent }) = (request.program, order);
    let as_value = |name: Name| match program.target.convention_named(&name).map(|id| &program.target[id]) {
        Some(convention) if !convention.is_custom => Some(Item::Convention(name, convention.span).into()),
        _ => program.interpreter.function(&name).ok().map(|function| Value::Function(function.id)),
    };
    let forced = forced.map_or(Some(None), |name| as_value(name).map(Some))?;
    let legalizer = request.overrides_types().then(|| request.legalizer());
    let (walker, mut call) =
        (Walker { program, seen: RefCell::default() }, AssumedCall::new(request, signature));
    let overrides = request.overrides(legalizer.as_ref());
    let lowered = instance.lower(
        Lowering { side: *side, signature, conventions: &walker, overrides, forced, extent: *extent },
        &mut call,
    );
    let (walks, visits) = walker.seen.into_inner();
    let own = lowered.state.as_ref().map(|it| it.object).filter(|_| *extent == Extent::Places);
    let walks =
        walks.into_iter().filter(|((state, _), _)| *state == own).map(|((_, part), walk)| (part, walk));
    Some(Run {
        lowered: lowered.into(),
        walks: walks.collect(),
        of_calling_conv: std::mem::take(&mut call.of_calling_conv),
        assumed: call.assumed(),
        read: None,
        met: visits.rules(program),
    })
}

impl Run {
    fn serves(&self, calling_conv: Name) -> bool {
        self.of_calling_conv.iter().all(|&(ask, answer)| match ask {
            Ask::AnyCallingConv(ids) => ids.contains(&calling_conv) == answer,
            _ => (ask == Ask::CallingConv(calling_conv)) == answer,
        })
    }

    fn size(&self) -> usize {
        1 + self.lowered.parts.iter().map(Vec::len).sum::<usize>()
    }
}

impl Kept {
    fn find(&self, key: &Key, calling_conv: Name) -> Option<Arc<Run>> {
        self.runs.get(key)?.iter().find(|run| run.serves(calling_conv)).cloned()
    }

    /// In the place of any that served the calling convention so far.
    fn insert(&mut self, key: Key, calling_conv: Name, run: Arc<Run>) {
        if self.parts > MAX_KEPT_PARTS {
            *self = Self::default();
        }
        self.parts += run.size();
        let runs = self.runs.entry(key).or_default();
        self.parts -= runs.iter().filter(|it| it.serves(calling_conv)).map(|it| it.size()).sum::<usize>();
        runs.retain(|it| !it.serves(calling_conv));
        runs.push(run);
    }
}

/// Each part's walk, by state and part.
type Walks = BTreeMap<(Option<CellId>, u32), PartWalk>;

/// Runs the generated conventions that a lowering calls.
struct Walker<'a> {
    program: &'a Program,
    seen: RefCell<(Walks, Visits)>,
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
        let assign_fn =
            program.target.convention_named(&name).map_or(AssignFn::Native(name), AssignFn::Generated);
        let mut walk = Walk {
            program,
            state,
            events: &mut events,
            detours: None,
            replays: None,
            context: Some(context),
        };
        let mut outcome = walk.assign(assign_fn, part);
        if let Some(query) = state.call.unanswered() {
            outcome = Outcome::Stopped(Stop::unanswered(query).into());
        }
        let (walks, visits) = &mut *self.seen.borrow_mut();
        visits.add_start(name, part.location_type);
        visits.add_recasts(program, &state.reads);
        events.iter().for_each(|event| visits.add_event(program, event));
        if let Some(earlier) = walks.remove(&key) {
            events.splice(..0, earlier.events);
        }
        walks.insert(key, PartWalk { events, outcome: outcome.clone() });
        match outcome {
            Outcome::Stopped(stop) => Err(*stop),
            outcome => Ok(outcome == Outcome::GaveUp),
        }
    }
}
