//! The one search over register states. It is breadth-first, so a state is first reached by a shortest
//! signature, and a `Strategy` says which arguments are tried from each state:
//!
//! - `exhaustive` tries all that can touch the register banks in use.
//! - `sweep` passes one argument again and again.
//! - `diff::search` tries each on two conventions at once.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::OutOfBudget;

pub(crate) trait Strategy {
    type State;
    /// Only states with the same key can cover each other.
    type Key: Eq + Hash;

    /// Tries arguments after `node`, and adds the states that are worth going on from.
    fn expand(&mut self, search: &mut Search<Self::State, Self::Key>, node: usize)
    -> Result<(), OutOfBudget>;
}

/// A state, and the arguments that lead to it.
#[derive(Clone, Debug)]
pub(crate) struct Node<S> {
    pub state: S,
    /// The node before, and the strategy's number for the argument in between.
    pub origin: Option<(usize, usize)>,
    /// The number of arguments.
    pub length: usize,
}

pub(crate) struct Search<S, K> {
    pub nodes: Vec<Node<S>>,
    by_key: FxHashMap<K, SmallVec<[usize; 4]>>,
}

impl<S, K> Default for Search<S, K> {
    fn default() -> Self {
        Self { nodes: Vec::new(), by_key: FxHashMap::default() }
    }
}

impl<S, K: Eq + Hash> Search<S, K> {
    /// A state with no key covers none.
    pub(crate) fn add(&mut self, state: S, key: Option<K>, origin: Option<(usize, usize)>) -> usize {
        let (node, length) =
            (self.nodes.len(), origin.map_or(0, |(before, _)| self.nodes[before].length + 1));
        self.nodes.push(Node { state, origin, length });
        key.into_iter().for_each(|key| self.by_key.entry(key).or_default().push(node));
        node
    }

    /// The nodes that may cover a state with this key.
    pub(crate) fn rivals(&self, key: &K) -> impl ExactSizeIterator<Item = &Node<S>> + Clone {
        self.by_key.get(key).map_or(&[][..], |nodes| nodes).iter().map(|&node| &self.nodes[node])
    }

    /// Expands `starts`, and then all that comes of them.
    pub(crate) fn run(
        &mut self,
        starts: impl IntoIterator<Item = usize>,
        strategy: &mut impl Strategy<State = S, Key = K>,
    ) -> Result<(), OutOfBudget> {
        let mut next = self.nodes.len();
        starts.into_iter().try_for_each(|start| strategy.expand(self, start))?;
        while next < self.nodes.len() {
            strategy.expand(self, next)?;
            next += 1;
        }
        Ok(())
    }
}

/// The arguments that lead to a node, the last first.
pub(crate) fn arguments_before<S>(nodes: &[Node<S>], node: &Node<S>) -> impl Iterator<Item = usize> {
    std::iter::successors(node.origin, |&(before, _)| nodes[before].origin).map(|(_, argument)| argument)
}

impl<S> Node<S> {
    pub(crate) fn map<T>(self, change: impl FnOnce(S) -> T) -> Node<T> {
        Node { state: change(self.state), origin: self.origin, length: self.length }
    }
}
