//! One breadth-first search of a convention's register states, which every lint then questions.
//!
//! Four things keep it small. A query is branched on only when a walk meets it (`world`). Inputs
//! that no rule tells apart are tried once (`routes`), and register banks that share nothing are
//! explored apart (`plan`). A state is dropped if one as good has been reached sooner (`search`).

mod cache;
mod inputs;
mod outcomes;
mod plan;
mod reach;
mod routes;
mod runner;
mod search;
mod world;

use std::sync::Arc;

pub use cache::ExplorationCache;
pub use inputs::{Input, Inputs, Kind, POINTER_ATTRIBUTES, may_follow};
pub use reach::{Act, Reach};
pub use routes::Route;
pub use runner::{Carry, Ending, PartTrace, Trace};
pub use world::{Fork, World};

use crate::assignment::Program;
use crate::target::{ConventionId, UnitSet};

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
    /// The empty signature first, then ever longer ones.
    pub nodes: Vec<Node>,
    pub behaviours: Vec<Behaviour>,
    /// False if the budget ran out. What was found is still true.
    pub is_complete: bool,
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
    pub fn run(program: &Program, root: ConventionId, inputs: Inputs, budget: usize) -> Self {
        let (graph, traces) = search::search(program, root, inputs, budget);
        let reach = Reach::new(program, &graph, &traces);
        Self { graph: Arc::new(graph), traces, reach }
    }

    pub fn members(&self, behaviour: &Behaviour) -> impl Iterator<Item = &Input> {
        self.graph.groups[behaviour.group].iter().map(|&input| &self.graph.inputs.list[input])
    }
}
