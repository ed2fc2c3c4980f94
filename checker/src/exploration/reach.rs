//! Which rules act on which types, and which might for all we can tell.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Ending, Graph, Kind, Trace};
use crate::assignment::{Effect, Event, Program};
use crate::cpp::interpreter::Stop;
use crate::target::{Action, ConventionId, Conversion, RuleId};
use crate::types::ValueType;

#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// All that each rule was seen to do once its guards had passed.
    pub acts: BTreeMap<RuleId, Vec<Act>>,
    /// Rules that may act in ways that the search cannot see.
    pub undecided: BTreeSet<RuleId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Act {
    pub location_type: ValueType,
    /// `Delegated` stands only for a delegation that did something.
    pub effect: Effect,
    pub kind: Kind,
}

impl Act {
    pub fn is_effective(&self) -> bool {
        self.effect.is_action() || self.effect == Effect::Delegated
    }
}

impl Reach {
    pub(super) fn new(program: &Program, graph: &Graph, traces: &[Trace]) -> Self {
        let mut reach = Self { acts: acts(graph, traces), undecided: BTreeSet::new() };
        let searched = graph.behaviours.iter().flat_map(|behaviour| {
            graph.groups[behaviour.group].iter().map(|&input| (behaviour.trace, input))
        });
        let routes =
            graph.routes.iter().flat_map(|route| route.inputs.iter().map(|&input| (route.trace, input)));
        let has_doubt: Vec<bool> = traces
            .iter()
            .map(|trace| trace.events().any(|event| raises_doubt(event, trace, graph)))
            .collect();
        let mut doubts = Doubts { program, undecided: &mut reach.undecided, visited: FxHashMap::default() };
        for (trace, input) in
            searched.chain(routes).filter(|&(trace, _)| has_doubt[trace]).collect::<BTreeSet<_>>()
        {
            for (part, arrived) in traces[trace].parts.iter().zip(&graph.inputs.list[input].parts) {
                for (index, event) in part
                    .events
                    .iter()
                    .enumerate()
                    .filter(|(_, event)| raises_doubt(event, &traces[trace], graph))
                {
                    let known = (event.effect != Effect::Stopped).then(|| event.location_type(arrived));
                    doubts.follow(&part.events[..index], event.rule, known);
                }
            }
        }
        // C++ that cannot be read may also take or free any register.
        let is_state_unknown = traces.iter().any(is_unknown);
        for route in &graph.routes {
            let is_unsearched =
                route.inputs.iter().any(|&input| route.is_unsearched(&graph.inputs.list[input]));
            if is_unsearched || is_state_unknown {
                reach.undecided.extend(traces[route.trace].events().map(|event| event.rule));
            }
        }
        reach
    }

    pub fn acts_of(&self, rule: RuleId) -> &[Act] {
        self.acts.get(&rule).map_or(&[], Vec::as_slice)
    }

    pub(super) fn renumbered(&self, new_id: impl Fn(RuleId) -> RuleId) -> Self {
        Self {
            acts: self.acts.iter().map(|(&rule, acts)| (new_id(rule), acts.clone())).collect(),
            undecided: self.undecided.iter().map(|&rule| new_id(rule)).collect(),
        }
    }
}

fn acts(graph: &Graph, traces: &[Trace]) -> BTreeMap<RuleId, Vec<Act>> {
    let mut seen = FxHashSet::default();
    let mut acts: FxHashMap<RuleId, indexmap::IndexSet<Act, rustc_hash::FxBuildHasher>> =
        FxHashMap::default();
    for behaviour in &graph.behaviours {
        for (index, part) in traces[behaviour.trace].parts.iter().enumerate() {
            for (position, event) in part.events.iter().enumerate() {
                let is_idle = event.effect == Effect::Delegated
                    && comes_back_idle(event.rule, &part.events[position + 1..]);
                if is_idle || !seen.insert((behaviour.group, index, event)) {
                    continue;
                }
                let members = graph.groups[behaviour.group].iter().map(|&input| &graph.inputs.list[input]);
                let of_members = members.map(|input| Act {
                    location_type: event.location_type(&input.parts[index]),
                    effect: event.effect,
                    kind: input.kind,
                });
                acts.entry(event.rule).or_default().extend(of_members);
            }
        }
    }
    acts.into_iter().map(|(rule, acts)| (rule, acts.into_iter().collect())).collect()
}

/// Whether a delegation returns with no handler having had a chance to change the state.
fn comes_back_idle(delegation: RuleId, later: &[Event]) -> bool {
    let end = later.iter().position(|event| event.rule == delegation);
    end.is_some_and(|end| later[..end].iter().all(|event| event.effect != Effect::Declined))
}

fn is_unknown(trace: &Trace) -> bool {
    matches!(&trace.last().ending, Ending::Stopped(stop) if matches!(**stop, Stop::Unknown { .. }))
}

/// A handler may decline in a state that a sweep has passed over.
fn raises_doubt(event: &Event, trace: &Trace, graph: &Graph) -> bool {
    event.effect == Effect::Handled && !graph.is_exhaustive
        || event.effect == Effect::Doubtful
        || event.effect == Effect::Stopped && is_unknown(trace)
}

/// The types that a value may have at some point of a walk that cannot be followed exactly.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Types {
    Only(BTreeSet<ValueType>),
    Except(BTreeSet<ValueType>),
}

impl Types {
    const ANY: Self = Self::Except(BTreeSet::new());

    fn meets(&self, listed: Option<&[ValueType]>) -> bool {
        match (self, listed) {
            (Self::Only(types), None) => !types.is_empty(),
            (Self::Only(types), Some(listed)) => listed.iter().any(|ty| types.contains(ty)),
            (Self::Except(types), listed) => {
                listed.is_none_or(|listed| listed.iter().any(|ty| !types.contains(ty)))
            }
        }
    }

    fn remove(&mut self, listed: Option<&[ValueType]>) {
        match (&mut *self, listed) {
            (_, None) => *self = Self::Only(BTreeSet::new()),
            (Self::Only(types), Some(listed)) => types.retain(|ty| !listed.contains(ty)),
            (Self::Except(types), Some(listed)) => types.extend(listed),
        }
    }

    fn insert(&mut self, ty: ValueType) {
        match self {
            Self::Only(types) => types.insert(ty),
            Self::Except(types) => types.remove(&ty),
        };
    }
}

/// Follows a walk on from a doubtful point, letting every guard but the types go either way.
struct Doubts<'a> {
    program: &'a Program,
    undecided: &'a mut BTreeSet<RuleId>,
    /// Whether a value can run off the end, for each start that has been followed.
    visited: FxHashMap<(ConventionId, u32, Types), bool>,
}

impl Doubts<'_> {
    fn follow(&mut self, before: &[Event], rule: RuleId, location_type: Option<ValueType>) {
        let types = location_type.map_or(Types::ANY, |ty| Types::Only([ty].into()));
        let mut callers: Vec<RuleId> = Vec::new();
        for event in before {
            match event.effect {
                Effect::Delegated => callers.push(event.rule),
                Effect::Returned => _ = callers.pop(),
                _ => {}
            }
        }
        self.undecided.extend(&callers);
        let mut runs_off = self.run_on(rule.convention, rule.index, types.clone());
        for caller in callers.iter().rev() {
            // The caller has its own type back, which a conversion may have hidden from us.
            let was_converted =
                before.iter().any(|event| matches!(event.effect, Effect::Converted(_) | Effect::Declined));
            let types = if was_converted { Types::ANY } else { types.clone() };
            runs_off = runs_off && self.run_on(caller.convention, caller.index + 1, types);
        }
    }

    fn run_on(&mut self, convention: ConventionId, from: u32, mut types: Types) -> bool {
        let key = (convention, from, types.clone());
        if let Some(&runs_off) = self.visited.get(&key) {
            return runs_off;
        }
        for id in self.program.rules(convention).skip(from as usize) {
            let compiled = self.program.compiled(id);
            let listed = compiled.types.as_deref();
            if !types.meets(listed) {
                continue;
            }
            self.undecided.insert(id);
            let action = &self.program.target[id].action;
            let takes_all = match action {
                Action::Stack { .. } | Action::ByVal(_) => true,
                Action::Convert(conversion, _) => *conversion != Conversion::IndirectBySamePointer,
                Action::Delegate(callee) if compiled.function.is_none() => {
                    !self.run_on(*callee, 0, types.clone())
                }
                _ => false,
            };
            if takes_all && compiled.is_unconditional() {
                types.remove(listed);
            }
            match (action, &compiled.function) {
                (Action::Convert(_, ty), _) => types.insert(ty.value),
                (Action::Custom(_), Some(Ok(handler))) => {
                    handler.mentions(&self.program.target).types.into_iter().for_each(|ty| types.insert(ty));
                }
                (Action::Custom(_) | Action::Broken, _) => types = Types::ANY,
                _ => {}
            }
        }
        let runs_off = types.meets(None);
        self.visited.insert(key, runs_off);
        runs_off
    }
}
