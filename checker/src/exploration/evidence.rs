//! What one slice shows of the rules.

use std::mem::discriminant;

use indexmap::IndexMap;
use internment::Intern;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::slice::{Extent, Searched};
use super::undecided::{Divergence, divergences};
use super::{Act, Inputs, SearchedPath, Trace};
use crate::assignment::{Effect, Event, Program, Renumbering};
use crate::target::RuleId;
use crate::types::ValueType;

#[derive(Clone, Debug)]
pub(super) struct Evidence {
    pub acts: Vec<(RuleId, Vec<Act>)>,
    pub divergences: Vec<Divergence>,
    /// Those on a rule path of which the search has passed over some.
    pub unsearched: Vec<RuleId>,
    /// The delegations inside which a rule path of a sweep meets a register or an action.
    pub promising_delegations: Vec<RuleId>,
    pub misses: Vec<Miss>,
}

/// A rule path meets a register rule with a type that the sweep has not seen it act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Miss {
    pub rule: RuleId,
    pub ty: ValueType,
    pub call_set: usize,
}

impl Evidence {
    pub(super) fn new(program: &Program, inputs: &Inputs, searched: &Searched, traces: &[Trace]) -> Self {
        let is_unsearched =
            |path: &&SearchedPath| path.inputs.iter().any(|&input| path.is_unsearched(&inputs.list[input]));
        let unsearched = traces_of(searched.rule_paths.iter().filter(is_unsearched), traces);
        let unsearched: FxHashSet<_> = unsearched.flat_map(Trace::events).map(|event| event.rule).collect();
        let swept = if searched.extent == Extent::EveryState { &[] } else { &searched.rule_paths[..] };
        let acts = acts(inputs, searched, traces);
        Self {
            divergences: divergences(inputs, searched, traces),
            unsearched: Vec::from_iter(unsearched),
            promising_delegations: promising_delegations(traces_of(swept.iter(), traces)),
            misses: misses(program, inputs, swept, traces, &acts),
            acts: Vec::from_iter(acts),
        }
    }

    pub(super) fn renumber(&mut self, renumbering: &Renumbering) {
        let rules = itertools::chain!(
            self.acts.iter_mut().map(|it| &mut it.0),
            self.divergences.iter_mut().flat_map(Divergence::rules_mut),
            &mut self.unsearched,
            &mut self.promising_delegations,
            self.misses.iter_mut().map(|it| &mut it.rule),
        );
        rules.for_each(|rule| renumbering.apply(rule));
    }
}

/// Each once.
fn traces_of<'p, 't>(
    paths: impl Iterator<Item = &'p SearchedPath>,
    traces: &'t [Trace],
) -> impl Iterator<Item = &'t Trace> {
    paths.map(|path| path.trace).sorted_unstable().dedup().map(|index| &traces[index])
}

fn acts(inputs: &Inputs, Searched { found, .. }: &Searched, traces: &[Trace]) -> FxHashMap<RuleId, Vec<Act>> {
    let (mut met, mut seen) = (FxHashSet::default(), FxHashSet::default());
    let mut acts: FxHashMap<RuleId, IndexMap<_, Act, FxBuildHasher>> = FxHashMap::default();
    let mut before = None;
    for &(group, trace) in found.behaviours.keys() {
        let earlier = before
            .replace((group, trace))
            .filter(|it| it.0 == group)
            .map_or(&[][..], |it| &traces[it.1].parts);
        for (index, part) in traces[trace].parts.iter().enumerate() {
            // Most walks of a group start as its last one did. A delegation is judged by what follows it.
            let pairs = earlier.get(index).into_iter().flat_map(|it| it.events.iter().zip(&part.events));
            let known = pairs.take_while(|(a, b)| a == b).count();
            let is_new = |it: &(usize, &Intern<Event>)| it.0 >= known || it.1.effect == Effect::Delegated;
            for (position, event) in part.events.iter().enumerate().filter(is_new) {
                let is_idle = || {
                    event.effect == Effect::Delegated
                        && comes_back_idle(event.rule, &part.events[position + 1..])
                };
                // Most events come again and again, and are quicker to know by their address.
                let (same, alike) = (
                    (*event, group as u32, index as u32),
                    (event.rule, event.converted, discriminant(&event.effect), group as u32, index as u32),
                );
                if met.contains(&same) || is_idle() || met.insert(same) && !seen.insert(alike) {
                    continue;
                }
                let of_members =
                    found.groups[group].iter().map(|&input| &inputs.list[input]).map(|input| Act {
                        location_type: event.location_type(&input.parts[index]),
                        effect: event.effect,
                        kind: input.kind,
                    });
                acts.entry(event.rule).or_default().extend(of_members.map(|act| (act.outline(), act)));
            }
        }
    }
    acts.into_iter().map(|(rule, acts)| (rule, acts.values().copied().collect())).collect()
}

/// Whether a delegation returns with no handler having had a chance to change the state.
fn comes_back_idle(delegation: RuleId, later: &[Intern<Event>]) -> bool {
    let end = later.iter().position(|event| event.rule == delegation);
    end.is_some_and(|end| later[..end].iter().all(|event| event.effect != Effect::Declined))
}

fn promising_delegations<'t>(traces: impl Iterator<Item = &'t Trace>) -> Vec<RuleId> {
    let mut promising = FxHashSet::default();
    for events in traces.flat_map(|trace| &trace.parts).map(|part| &part.events) {
        for (position, event) in events.iter().enumerate().filter(|(_, it)| it.effect == Effect::Delegated) {
            let mut inside = events[position + 1..].iter().take_while(|later| later.rule != event.rule);
            if !promising.contains(&event.rule)
                && inside.any(|later| later.effect == Effect::Exhausted || later.effect.is_action())
            {
                promising.insert(event.rule);
            }
        }
    }
    Vec::from_iter(promising)
}

fn misses(
    program: &Program,
    inputs: &Inputs,
    paths: &[SearchedPath],
    traces: &[Trace],
    acts: &FxHashMap<RuleId, Vec<Act>>,
) -> Vec<Miss> {
    let mut misses = Vec::new();
    for path in paths {
        for (index, part) in traces[path.trace].parts.iter().enumerate() {
            for (position, event) in
                part.events.iter().enumerate().filter(|it| it.1.effect == Effect::Exhausted)
            {
                let (rule, acts) = (event.rule, acts.get(&event.rule).map_or(&[][..], Vec::as_slice));
                let types =
                    path.inputs.iter().map(|&input| event.location_type(&inputs.list[input].parts[index]));
                let mut unseen = types.dedup().filter(|&ty| !acts.iter().any(|act| act.takes(ty))).peekable();
                if unseen.peek().is_some() && !is_blocked(program, rule, &part.events[..position]) {
                    misses.extend(unseen.map(|ty| Miss { rule, ty, call_set: path.call_set }));
                }
            }
        }
    }
    misses
}

/// Whether each of a rule's registers contains one that an earlier rule has found taken.
fn is_blocked(program: &Program, rule: RuleId, earlier: &[Intern<Event>]) -> bool {
    let target = &program.target;
    let taken = || {
        earlier
            .iter()
            .filter(|event| event.effect == Effect::Exhausted)
            .flat_map(|event| target[event.rule].registers())
    };
    target[rule]
        .registers()
        .iter()
        .all(|own| taken().any(|other| target[other.value].units.is_subset(&target[own.value].units)))
}
