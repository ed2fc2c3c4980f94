//! One exploration of a convention's register states, which every lint then questions.
//!
//! A query is branched on only when a walk meets it (`world`), and inputs that no rule tells apart
//! are tried once (`routes`). The `search` of a small convention is `exhaustive`, one register bank
//! at a time (`plan`). A large one gets a `sweep`, and is searched in full only where that leaves a
//! rule undecided (`explore`).

mod cache;
mod doubts;
mod exhaustive;
mod explore;
mod fork;
mod input_maker;
mod inputs;
mod outcomes;
mod plan;
mod reach;
mod routes;
mod runner;
pub mod search;
mod sweep;
mod world;

use std::sync::Arc;

pub use cache::ExplorationCache;
pub use explore::Limits;
#[cfg(test)]
pub use explore::explore;
pub use fork::{Fork, OutOfBudget};
pub use inputs::{Input, Inputs, Kind, POINTER_ATTRIBUTES, may_follow};
pub use reach::{Act, Reach};
pub use routes::Route;
pub use runner::{Carry, Ending, PartTrace, Trace};
pub use world::{GENERAL_CALLING_CONVS, World};

use self::routes::SearchedRoute;
use self::search::Node;
use crate::target::UnitSet;

type Steps = smallvec::SmallVec<[Step; 1]>;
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
pub struct Prefix {
    pub used: UnitSet,
    /// The least plain of them.
    pub kind: Kind,
}

/// One thing that can happen to the inputs of one group.
#[derive(Clone, Debug)]
pub struct Behaviour {
    pub group: usize,
    pub trace: usize,
    /// That of the group's plainest input.
    pub kind: Kind,
    /// When it happens, the shortest signature first.
    pub occasions: Box<[Occasion]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Occasion {
    pub node: u32,
    pub world: u32,
    /// How many earlier ones have the same world, of those after legal arguments and of all.
    ranks: [Option<u32>; 2],
}

impl Occasion {
    /// Its place among those in its world whose earlier arguments are as plain as `kind`, if it is one.
    pub fn rank(&self, kind: Kind) -> Option<u32> {
        self.ranks[usize::from(kind > Kind::Legal)]
    }
}

#[derive(Clone, Copy, Debug)]
struct Step {
    node: usize,
    world: usize,
    /// Other answers to a predicate that cannot be read give another result.
    is_guess: bool,
}

impl Exploration {
    pub fn members(&self, behaviour: &Behaviour) -> impl Iterator<Item = &Input> {
        self.graph.groups[behaviour.group].iter().map(|&input| &self.graph.inputs.list[input])
    }
}
