//! One exploration of a convention's register states, which every lint then questions.
//!
//! A query is branched on only when a walk meets it (`call_set`), and inputs that no rule tells apart
//! are tried once (`rule_paths`). The `search` of a small convention is `exhaustive`, one register bank
//! at a time (`plan`). A large one gets a `sweep`, and is searched in full only where that leaves a
//! rule undecided (`settling`). The largest are cut into a `slice` for each family of types (`explore`),
//! and a slice is kept for as long as no edit changes a rule that it could meet (`cache`).

mod cache;
mod call_set;
mod evidence;
mod exhaustive;
mod explore;
mod fork;
mod input_maker;
mod inputs;
mod mixing;
mod outcomes;
mod plan;
mod reach;
mod rule_paths;
mod runner;
pub(crate) mod search;
mod settling;
mod slice;
mod sweep;
mod undecided;

use std::sync::Arc;

pub(crate) use cache::ExplorationCache;
pub(crate) use call_set::{CallSet, GENERAL_CALLING_CONVS};
pub(crate) use explore::Limits;
pub(crate) use fork::{Fork, OutOfBudget};
pub(crate) use inputs::{Input, Inputs, Kind, POINTER_ATTRIBUTES, may_follow};
pub(crate) use reach::{Act, Reach};
pub(crate) use rule_paths::RulePath;
pub(crate) use runner::{Carry, Ending, PartTrace, Trace};
pub(crate) use slice::{Graph, Slice};

use self::rule_paths::SearchedPath;
use self::search::Node;
use crate::call::MachineSet;
use crate::target::UnitSet;

type Steps = smallvec::SmallVec<[Step; 1]>;
type Interner<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;

#[derive(Debug)]
pub(crate) struct Exploration {
    pub inputs: Inputs,
    pub slices: Vec<Arc<Slice>>,
    pub reach: Reach,
    /// False if the budget ran out. What was found is still true.
    pub is_complete: bool,
}

/// What a search or a sweep has seen.
#[derive(Default)]
struct Found {
    groups: Interner<Vec<usize>>,
    nodes: Vec<Node<Prefix>>,
    /// By group and trace.
    behaviours: indexmap::IndexMap<(usize, usize), Steps, rustc_hash::FxBuildHasher>,
}

/// What some arguments leave behind.
#[derive(Clone, Debug)]
pub(crate) struct Prefix {
    pub used: UnitSet,
    /// The least plain of them.
    pub kind: Kind,
}

/// One thing that can happen to the inputs of one group.
#[derive(Clone, Debug)]
pub(crate) struct Behaviour {
    pub group: usize,
    pub trace: usize,
    /// The fewest arguments that it happens after.
    pub shortest: u32,
    /// When it happens, the shortest signature first.
    pub occasions: Box<[Occasion]>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Occasion {
    pub node: u32,
    pub call_set: u32,
    /// The number of arguments before.
    pub length: u32,
    /// Its call set rules out the C calling convention.
    pub is_special: bool,
    pub machines: MachineSet,
    /// How many earlier ones have the same call set, of those after legal arguments and of all.
    ranks: [Option<u32>; 2],
}

impl Occasion {
    /// Its place among those in its call set whose earlier arguments are as plain as `kind`, if it is one.
    pub(crate) fn rank(&self, kind: Kind) -> Option<u32> {
        self.ranks[usize::from(kind > Kind::Legal)]
    }
}

#[derive(Clone, Copy, Debug)]
struct Step {
    node: usize,
    call_set: usize,
    /// Other answers to a predicate that cannot be read give another result.
    is_guess: bool,
}

impl Exploration {
    pub(crate) fn traces(&self) -> impl Iterator<Item = &Trace> {
        self.slices.iter().flat_map(|slice| &slice.traces)
    }

    /// Each rule path's inputs, calls and trace.
    pub(crate) fn rule_paths(
        &self,
    ) -> impl Iterator<Item = (impl Iterator<Item = &Input>, &CallSet, &Trace)> {
        self.slices.iter().flat_map(move |slice| {
            slice.graph.rule_paths.iter().map(move |path| {
                let inputs = path.inputs.iter().map(|&input| &self.inputs.list[input as usize]);
                (inputs, &slice.graph.call_sets[path.call_set], &slice.traces[path.trace])
            })
        })
    }
}
