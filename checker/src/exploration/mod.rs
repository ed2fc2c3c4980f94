//! One exploration of a convention's register states, which every lint then questions.
//!
//! A query is branched on only when a walk meets it (`call_set`), and inputs that no rule tells apart
//! are tried once (`rule_paths`). The `search` of a small convention is `exhaustive`, one register bank
//! at a time (`plan`). A large one gets a `sweep`, and is searched in full only where that leaves a
//! rule undecided (`explore`).

mod cache;
mod call_set;
mod exhaustive;
mod explore;
mod fork;
mod input_maker;
mod inputs;
mod outcomes;
mod plan;
mod reach;
mod rule_paths;
mod runner;
pub(crate) mod search;
mod sweep;
mod undecided;

use std::sync::Arc;

pub(crate) use cache::ExplorationCache;
pub(crate) use call_set::{CallSet, GENERAL_CALLING_CONVS};
pub(crate) use explore::Limits;
#[cfg(test)]
pub(crate) use explore::explore;
pub(crate) use fork::{Fork, OutOfBudget};
pub(crate) use inputs::{Input, Inputs, Kind, POINTER_ATTRIBUTES, may_follow};
pub(crate) use reach::{Act, Reach};
pub(crate) use rule_paths::RulePath;
pub(crate) use runner::{Carry, Ending, PartTrace, Trace};

use self::rule_paths::SearchedPath;
use self::search::Node;
use crate::target::UnitSet;

type Steps = smallvec::SmallVec<[Step; 1]>;
type Interner<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;

#[derive(Clone, Debug)]
pub(crate) struct Exploration {
    pub graph: Arc<Graph>,
    pub traces: Vec<Trace>,
    pub reach: Reach,
}

/// The part of an exploration that names no rule, and so outlives edits that renumber them.
#[derive(Debug)]
pub(crate) struct Graph {
    pub inputs: Inputs,
    pub call_sets: Vec<CallSet>,
    /// Inputs that behave alike, as indices into `inputs`, the plainest first.
    pub groups: Vec<Vec<usize>>,
    pub rule_paths: Vec<RulePath>,
    /// For each input, indices into `rule_paths`.
    pub rule_paths_by_input: Vec<Vec<u32>>,
    /// Those that lead to a behaviour. An argument is known by its group.
    pub nodes: Vec<Node<Prefix>>,
    /// Those that a real argument shows in a call that findings are wanted for.
    pub behaviours: Vec<Behaviour>,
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
    /// That of the group's plainest input.
    pub kind: Kind,
    /// When it happens, the shortest signature first.
    pub occasions: Box<[Occasion]>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Occasion {
    pub node: u32,
    pub call_set: u32,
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
    pub(crate) fn members(&self, behaviour: &Behaviour) -> impl Iterator<Item = &Input> {
        self.graph.groups[behaviour.group].iter().map(|&input| &self.graph.inputs.list[input])
    }
}
