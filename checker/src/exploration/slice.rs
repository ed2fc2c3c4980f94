//! What is kept of the search of some inputs: as much as lints ask for.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::evidence::Evidence;
use super::mixing::Series;
use super::runner::Runner;
use super::search::Node;
use super::{
    Behaviour, CallSet, Ending, Found, Inputs, Interner, Kind, Occasion, Prefix, RulePath, SearchedPath,
    Step, Steps, Trace,
};
use crate::assignment::{MetRules, Program};
use crate::call::MachineSet;
use crate::cpp::BodyEdit;

#[derive(Clone, Debug)]
pub(crate) struct Slice {
    pub graph: Arc<Graph>,
    pub traces: Vec<Trace>,
    pub(super) evidence: Evidence,
    pub(super) met: MetRules,
    runs_code: bool,
}

/// The part of a slice that names no rule, and so outlives edits that renumber them.
#[derive(Debug)]
pub(crate) struct Graph {
    pub call_sets: Vec<CallSet>,
    /// Inputs that behave alike, as indices into the exploration's, the plainest first.
    pub groups: Vec<Vec<usize>>,
    pub rule_paths: Vec<RulePath>,
    /// For each input, indices into `rule_paths`.
    pub rule_paths_by_input: BTreeMap<usize, Vec<u32>>,
    /// Those that lead to a behaviour. An argument is known by its group.
    pub nodes: Vec<Node<Prefix>>,
    /// Those that a real argument shows on some machine, in a call that findings are wanted for.
    pub behaviours: Vec<Behaviour>,
    pub(super) series: Vec<Series>,
    /// In walks.
    pub work: usize,
    extent: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Extent {
    EveryState,
    Swept,
    OutOfBudget,
}

/// All that a search has come across, but for its traces.
pub(super) struct Searched {
    pub call_sets: Interner<CallSet>,
    pub rule_paths: Vec<SearchedPath>,
    pub found: Found,
    pub series: Vec<Series>,
    pub extent: Extent,
}

impl Slice {
    pub(super) fn new(runner: Runner<'_>, searched: Searched) -> Self {
        let Runner { program, inputs, entry, work, .. } = runner;
        let (traces, mut visits) = runner.finish();
        let evidence = Evidence::new(program, inputs, &searched, &traces);
        let Searched { call_sets, rule_paths, found, series, extent } = searched;

        let mut rule_paths_by_input = BTreeMap::<usize, Vec<u32>>::new();
        for (rule_path, index) in rule_paths.iter().zip(0..) {
            rule_path
                .inputs
                .iter()
                .for_each(|&input| rule_paths_by_input.entry(input).or_default().push(index));
        }
        let walked = rule_paths_by_input.keys().chain(found.groups.iter().flatten());
        let types = walked.flat_map(|&input| &inputs.list[input].parts).map(|part| part.value_type);
        let mut seen = FxHashSet::default();
        types.filter(|&ty| seen.insert(ty)).for_each(|ty| visits.add_start(program.target[entry].name, ty));

        let mut behaviours = shown_behaviours(inputs, &found, &call_sets);
        let mut graph = Graph {
            nodes: used_nodes(&mut behaviours, &found.nodes),
            rule_paths: rule_paths.iter().map(Into::into).collect(),
            call_sets: call_sets.into_iter().collect(),
            groups: found.groups.into_iter().collect(),
            rule_paths_by_input,
            behaviours,
            series,
            work,
            extent,
        };
        let runs_code = traces.iter().any(Trace::runs_code);
        let traces = used_traces(&mut graph, traces);
        Self { graph: graph.into(), traces, evidence, met: visits.rules(program), runs_code }
    }

    pub(super) fn is_complete(&self) -> bool {
        self.graph.extent != Extent::OutOfBudget
    }

    /// Whether the same search would find the same again, places in the C++ included.
    pub(super) fn outlasts(&self, edit: BodyEdit) -> bool {
        let endings = self.traces.iter().map(|trace| &trace.last().ending);
        let mut stops =
            endings.filter_map(|it| if let Ending::Stopped(stop) = it { stop.span() } else { None });
        !(self.runs_code && edit.changes_rules) && stops.all(|span| Some(span.file) != edit.file)
    }

    /// With its rules numbered as they are now, if they are the same rules.
    pub(super) fn brought_up_to(mut self: Arc<Self>, program: &Program) -> Option<Arc<Self>> {
        let renumbering = self.met.renumbering(program)?;
        if !renumbering.is_empty() {
            let slice = Arc::make_mut(&mut self);
            let mut known = FxHashMap::default();
            slice.traces.iter_mut().for_each(|trace| trace.renumber(&renumbering, &mut known));
            slice.evidence.renumber(&renumbering);
            slice.met.renumber(&renumbering);
        }
        Some(self)
    }
}

fn shown_behaviours(inputs: &Inputs, found: &Found, call_sets: &Interner<CallSet>) -> Vec<Behaviour> {
    let in_focus =
        |call_set: &CallSet| if inputs.is_in_focus(call_set) { inputs.machines_of(call_set).0 } else { 0 };
    let machines: Vec<u64> = call_sets.iter().map(in_focus).collect();
    let c = "C".into();
    let kind_before = |step: &Step| found.nodes[step.node].state.kind;
    let mut counts: FxHashMap<usize, [u32; 2]> = FxHashMap::default();
    let shown = |(&(group, trace), steps): (&(usize, usize), &Steps)| {
        let of_members =
            found.groups[group].iter().fold(0, |any, &input| any | inputs.list[input].machines.0);
        let is_real = |step: &Step| {
            !step.is_guess
                && machines[step.call_set] & of_members != 0
                && kind_before(step) != Kind::Hypothetical
        };
        let mut steps: Steps = steps.iter().copied().filter(is_real).collect();
        steps.sort_by_key(|step| found.nodes[step.node].length);
        counts.clear();
        let occasion = |step: &Step| {
            let ([legal, all], is_legal) =
                (counts.entry(step.call_set).or_default(), kind_before(step) == Kind::Legal);
            let ranks = [is_legal.then_some(*legal), Some(*all)];
            (*legal, *all) = (*legal + u32::from(is_legal), *all + 1);
            let length = found.nodes[step.node].length as u32;
            let is_special = !call_sets[step.call_set].allows_calling_conv(c);
            Occasion {
                length,
                is_special,
                machines: MachineSet(machines[step.call_set]),
                node: step.node as u32,
                call_set: step.call_set as u32,
                ranks,
            }
        };
        let occasions: Box<[Occasion]> = steps.iter().map(occasion).collect();
        Some(Behaviour { group, trace, shortest: occasions.first()?.length, occasions })
    };
    let mut behaviours: Vec<_> = found.behaviours.iter().filter_map(shown).collect();
    behaviours.shrink_to_fit();
    behaviours
}

/// Keeps those that lead to an occasion.
fn used_nodes(behaviours: &mut [Behaviour], nodes: &[Node<Prefix>]) -> Vec<Node<Prefix>> {
    let mut is_used = vec![false; nodes.len()];
    behaviours.iter().flat_map(|it| &it.occasions).for_each(|it| is_used[it.node as usize] = true);
    for (index, node) in nodes.iter().enumerate().rev() {
        if let Some((before, _)) = node.origin {
            is_used[before] |= is_used[index];
        }
    }
    let kept: Vec<usize> = (0..nodes.len()).filter(|&index| is_used[index]).collect();
    let new_index = |old: usize| kept.partition_point(|&it| it < old);
    behaviours
        .iter_mut()
        .flat_map(|it| &mut it.occasions)
        .for_each(|it| it.node = new_index(it.node as usize) as u32);
    let moved = |node: &Node<Prefix>| Node {
        origin: node.origin.map(|(before, group)| (new_index(before), group)),
        ..node.clone()
    };
    kept.iter().map(|&index| moved(&nodes[index])).collect()
}

/// Keeps those that the graph refers to, and those that tell of C++ that cannot be run.
fn used_traces(graph: &mut Graph, traces: Vec<Trace>) -> Vec<Trace> {
    let (mut kept, mut new_indices) = (Vec::new(), vec![None; traces.len()]);
    let mut traces: Vec<Option<Trace>> = traces.into_iter().map(Some).collect();
    let of_behaviours = graph.behaviours.iter_mut().map(|it| &mut it.trace);
    for index in of_behaviours.chain(graph.rule_paths.iter_mut().map(|it| &mut it.trace)) {
        *index = *new_indices[*index].get_or_insert_with(|| {
            kept.extend(traces[*index].take());
            kept.len() - 1
        });
    }
    kept.extend(traces.into_iter().flatten().filter(Trace::is_unknown));
    kept.shrink_to_fit();
    kept
}
