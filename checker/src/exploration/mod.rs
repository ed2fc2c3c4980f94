//! One exploration of a convention's register states, which every lint then questions.
//!
//! A query is branched on only when a walk meets it (`world`), and inputs that no rule tells apart
//! are tried once (`routes`). A small convention is then searched breadth-first (`search`), one
//! register bank at a time (`plan`). A large one is swept, and searched where that leaves a doubt
//! (`strategy`).

mod cache;
mod doubts;
mod fork;
mod input_maker;
mod inputs;
mod outcomes;
mod plan;
mod reach;
mod routes;
mod runner;
mod search;
mod strategy;
mod sweep;
mod world;

use std::sync::Arc;

pub use cache::ExplorationCache;
pub use fork::{Fork, OutOfBudget};
pub use inputs::{Input, Inputs, Kind, POINTER_ATTRIBUTES, may_follow};
pub use reach::{Act, Reach};
pub use routes::Route;
pub use runner::{Carry, Ending, PartTrace, Trace};
pub use world::{GENERAL_CALLING_CONVS, World};

use crate::target::UnitSet;

type Interner<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;

#[derive(Clone, Debug)]
pub struct Exploration {
    pub graph: Arc<Graph>,
    pub traces: Vec<Trace>,
    pub reach: Reach,
}

/// The part of an exploration that names no rule, and so outlives edits that renumber them.
#[derive(Debug)]
pub struct Graph {
    pub inputs: Inputs,
    pub worlds: Vec<World>,
    /// Inputs that behave alike, as indices into `inputs`, the plainest first.
    pub groups: Vec<Vec<usize>>,
    pub routes: Vec<Route>,
    /// For each input, indices into `routes`.
    pub routes_by_input: Vec<Vec<u32>>,
    /// The empty signature comes first.
    pub nodes: Vec<Node>,
    pub behaviours: Vec<Behaviour>,
    /// False if the budget ran out. What was found is still true.
    pub is_complete: bool,
    /// Every state was visited, and not just those of a sweep.
    pub is_exhaustive: bool,
}

/// What a search or a sweep has seen.
#[derive(Default)]
struct Found {
    groups: Interner<Vec<usize>>,
    nodes: Vec<Node>,
    /// By group and trace.
    behaviours: indexmap::IndexMap<(usize, usize), Vec<Step>, rustc_hash::FxBuildHasher>,
}

/// The state after some arguments.
#[derive(Clone, Debug)]
pub struct Node {
    pub used: UnitSet,
    /// The node before, and the group of the argument that led here.
    pub origin: Option<(usize, usize)>,
    pub length: usize,
    /// The least plain of the arguments so far.
    pub kind: Kind,
}

/// One thing that can happen to the inputs of one group.
#[derive(Clone, Debug)]
pub struct Behaviour {
    pub group: usize,
    pub trace: usize,
    /// When it happens, the shortest signature first.
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub node: usize,
    pub world: usize,
    /// Other answers to a predicate that cannot be read give another result.
    pub is_guess: bool,
}

impl Exploration {
    pub fn members(&self, behaviour: &Behaviour) -> impl Iterator<Item = &Input> {
        self.graph.groups[behaviour.group].iter().map(|&input| &self.graph.inputs.list[input])
    }
}
