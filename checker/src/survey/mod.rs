//! The conventions that LLVM enters from outside, each explored, and the witnesses drawn from them.

pub mod names;
mod roots;
mod witness;

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

pub use roots::{Root, Standing, find_roots};
pub use witness::{Occurrence, Witness};

use crate::assignment::{Entry, Lowering, On, Program, Request, Route, Vocabulary, lay_out};
use crate::call::{Assumption, Condition};
use crate::config::Settings;
use crate::exploration::{
    Exploration, ExplorationCache, GENERAL_CALLING_CONVS, Input, Inputs, Kind, Trace, World,
};
use crate::layout::Layout;
use crate::machine::{Instance, Machines};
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
    pub machines: Arc<Machines>,
    /// What runs the hooks where there are no machines.
    open: Option<Arc<Instance>>,
    pub settings: Settings,
    pub vocabulary: Vocabulary,
    pub lowering: Lowering,
    pub exploration: Arc<Exploration>,
    /// What the settings decide. Exploration ignores it, so that no setting makes a rule look dead.
    pub base: World,
    /// For each world of the exploration, whether it may hold a call that this root serves.
    served: Vec<bool>,
    /// Several lints ask for the same calls.
    layouts: Mutex<FxHashMap<(Signature, World), Option<Layout>>>,
}

impl Survey {
    pub fn new(
        root: Root,
        program: Arc<Program>,
        (machines, open): (Arc<Machines>, Option<Arc<Instance>>),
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
        Self {
            root,
            closure,
            program,
            machines,
            open,
            settings,
            vocabulary,
            lowering,
            exploration,
            base,
            served,
            layouts: Mutex::default(),
        }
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
        let worlds = self.on_each_machine(&world);
        let with_id = |id: &str| {
            let in_call = |world: &World| {
                world.satisfying(&Condition::CallingConv(id.into()), flags)?.satisfying(&both, flags)
            };
            worlds.iter().find_map(in_call)
        };
        GENERAL_CALLING_CONVS.into_iter().find_map(with_id).or_else(|| {
            let mut world = worlds.iter().find_map(|world| world.satisfying(&both, flags))?;
            world.calling_conv.get_or_insert_with(|| "PreserveMost".into());
            Some(world)
        })
    }

    /// `world` on each machine that answers as it does. The settings' assumptions beat a machine.
    pub fn on_each_machine(&self, world: &World) -> Vec<World> {
        let agrees = |instance: &Instance| {
            let mut own = world
                .assumptions()
                .iter()
                .filter(|it| self.settings.assume.iter().all(|given| given.query != it.query));
            own.all(|it| instance.fixed_answer(it.query) != Some(!it.holds))
        };
        let possible = self
            .machines
            .list
            .iter()
            .enumerate()
            .filter(|(index, it)| world.machines().contains(*index) && agrees(it));
        let worlds = possible
            .filter_map(|(index, _)| world.satisfying(&self.machines.only(index).into(), Flags::empty()));
        if self.machines.list.is_empty() { vec![world.clone()] } else { worlds.collect() }
    }

    /// The layout that `cclint layout` gives when told of `world`.
    pub fn lay_out(&self, signature: &Signature, world: &World) -> Option<Layout> {
        let (key, known) = ((signature.clone(), world.clone()), || {
            self.layouts.lock().unwrap_or_else(PoisonError::into_inner)
        });
        if let Some(layout) = known().get(&key) {
            return layout.clone();
        }
        let layout = self.lay_out_anew(signature, world);
        known().insert(key, layout.clone());
        layout
    }

    fn lay_out_anew(&self, signature: &Signature, world: &World) -> Option<Layout> {
        let request = self.request(world);
        let is_real = |on: &On<'_>| {
            on.route == Route::Forced
                && !self.root.uses.is_empty()
                && self.root.standing == Standing::Declared
        };
        let chosen = request
            .on
            .filter(is_real)
            .map(|on| Request { on: Some(On { route: Route::Chosen, ..on }), ..request });
        let is_own = |layout: &Layout| {
            layout.convention == self.name()
                || layout.parts().flat_map(|it| &it.trace).any(|step| step.convention == self.name())
        };
        chosen
            .and_then(|it| lay_out(it, signature).ok())
            .filter(is_own)
            .or_else(|| lay_out(request, signature).ok())
    }

    pub fn request<'a>(&'a self, world: &'a World) -> Request<'a> {
        let index = world.machines().0.trailing_zeros() as usize;
        let real = self.machines.list.get(index).map(|instance| On { instance, index, route: Route::Forced });
        Request {
            on: real.or(self.open.as_deref().map(|instance| On { instance, index, route: Route::Direct })),
            program: &self.program,
            entry: Some(Entry::Generated(self.root.convention)),
            lowering: &self.lowering,
            calling_conv: world.calling_conv.unwrap_or_else(|| "C".into()),
            assume: world.assumptions(),
        }
    }
}
