//! The conventions that LLVM enters from outside, each explored, and the witnesses drawn from them.

pub mod names;
mod roots;
mod witness;

use std::sync::Arc;

pub use roots::{Root, Standing, direction_of, find_roots};
pub use witness::{Occurrence, Witness};

use crate::assignment::{Entry, Lowering, Program, Request, Vocabulary, lay_out};
use crate::call::{Assumption, Condition};
use crate::config::Settings;
use crate::exploration::{
    Exploration, ExplorationCache, GENERAL_CALLING_CONVS, Input, Inputs, Kind, Trace, World,
};
use crate::layout::Layout;
use crate::span::Name;
use crate::target::{ConventionId, RuleId};
use crate::types::{Direction, Flags, Signature, ValueType};

/// One root, explored.
#[derive(Debug)]
pub struct Survey {
    pub root: Root,
    /// The root and all that it delegates to.
    pub closure: Vec<ConventionId>,
    pub program: Arc<Program>,
    pub settings: Settings,
    pub vocabulary: Vocabulary,
    pub lowering: Lowering,
    pub exploration: Arc<Exploration>,
    /// What the settings decide. Exploration ignores it, so that no setting makes a rule look dead.
    pub base: World,
    /// For each world of the exploration, whether it may hold a call that this root serves.
    served: Vec<bool>,
}

impl Survey {
    pub fn new(
        root: Root,
        program: Arc<Program>,
        settings: Settings,
        (vocabulary, lowering): (Vocabulary, Lowering),
        cache: &ExplorationCache,
        budget: usize,
    ) -> Self {
        let mut base = World::of(&settings);
        let big_endian = lowering
            .data_layout
            .as_ref()
            .map(|layout| Assumption { query: "isBigEndian()".into(), holds: layout.is_big_endian() });
        big_endian
            .filter(|known| vocabulary.queries.contains(&known.query))
            .iter()
            .chain(&settings.assume)
            .for_each(|&known| base.assume(known));
        let focus = Condition::All(vec![root.scope.clone(), base.condition()]);
        let inputs = Inputs { focus, ..Inputs::new(&vocabulary, &lowering, root.may_split_results) };
        let exploration = cache.explore(&program, root.convention, inputs, budget);
        let served = exploration
            .graph
            .worlds
            .iter()
            .map(|world| exploration.graph.inputs.is_in_focus(world))
            .collect();
        let closure = program.closure(root.convention);
        Self { root, closure, program, settings, vocabulary, lowering, exploration, base, served }
    }

    pub fn name(&self) -> Name {
        self.program.target[self.root.convention].name
    }

    pub fn is_for_arguments(&self) -> bool {
        self.root.direction == Direction::Arguments
    }

    pub fn rules(&self) -> impl Iterator<Item = RuleId> {
        self.closure.iter().flat_map(|&convention| self.program.rules(convention))
    }

    /// Whether a rule may act in ways that the search has not seen.
    pub fn is_undecided(&self, rule: RuleId) -> bool {
        !self.exploration.graph.is_complete || self.exploration.reach.undecided.contains(&rule)
    }

    pub fn inputs(&self) -> &[Input] {
        &self.exploration.graph.inputs.list
    }

    /// An input's ways through the rules when every register is taken, in worlds that fit `world`.
    pub fn routes<'a>(&'a self, input: &'a Input, world: &'a World) -> impl Iterator<Item = &'a Trace> {
        let graph = &self.exploration.graph;
        let index = graph.inputs.list.iter().position(|other| std::ptr::eq(other, input));
        let routes = index
            .into_iter()
            .flat_map(|index| &graph.routes_by_input[index])
            .map(|&route| &graph.routes[route as usize]);
        routes
            .filter(|route| graph.worlds[route.world].is_compatible(world))
            .map(|route| &self.exploration.traces[route.trace])
    }

    /// Whether a value of this type can reach a rule as SelectionDAG hands it over.
    pub fn really_acts_on(&self, rule: RuleId, ty: ValueType) -> bool {
        self.exploration
            .reach
            .acts_of(rule)
            .iter()
            .any(|act| act.location_type == ty && act.kind != Kind::Hypothetical)
    }

    /// `world`, narrowed to a call that the settings allow, that this root serves and that meets
    /// `condition`. The calling convention is C if it can be.
    pub fn narrow(&self, world: &World, condition: &Condition, flags: Flags) -> Option<World> {
        let world = world.meet(&self.base)?;
        let both = Condition::All(vec![self.root.scope.clone(), condition.clone()]);
        let with_id =
            |id: &str| world.satisfying(&Condition::CallingConv(id.into()), flags)?.satisfying(&both, flags);
        GENERAL_CALLING_CONVS.into_iter().find_map(with_id).or_else(|| {
            let mut world = world.satisfying(&both, flags)?;
            world.calling_conv.get_or_insert_with(|| "PreserveMost".into());
            Some(world)
        })
    }

    /// The layout that `cclint layout` gives when told of `world`.
    pub fn lay_out(&self, signature: &Signature, world: &World) -> Option<Layout> {
        lay_out(self.request(world), signature).ok()
    }

    pub fn request<'a>(&'a self, world: &'a World) -> Request<'a> {
        Request {
            program: &self.program,
            entry: Entry::Generated(self.root.convention),
            lowering: &self.lowering,
            calling_conv: world.calling_conv.unwrap_or_else(|| "C".into()),
            assume: world.assumptions(),
        }
    }
}
