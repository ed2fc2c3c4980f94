//! The conventions that LLVM enters from outside, each explored, and the witnesses drawn from them.

mod conflict;
pub mod names;
mod roots;
mod witness;

use std::sync::{Arc, OnceLock};

pub use conflict::SaveConflict;
pub use roots::{Root, Standing, find_roots};
pub use witness::{Occurrence, Witness};

use crate::assignment::{Entry, Lowering, On, Program, Request, Route, Vocabulary, lay_out};
use crate::call::{Assumption, Condition, MachineSet};
use crate::config::Settings;
use crate::exploration::{Exploration, GENERAL_CALLING_CONVS, Input, Inputs, Kind, Trace, World};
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
    pub save_conflicts: OnceLock<Vec<SaveConflict>>,
}

impl Survey {
    pub fn new(
        root: Root,
        program: Arc<Program>,
        (machines, open): (Arc<Machines>, Option<Arc<Instance>>),
        settings: Settings,
        (vocabulary, lowering): (Vocabulary, Lowering),
        explore: impl FnOnce(&Program, Inputs) -> Arc<Exploration>,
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
        let exploration = explore(&program, inputs);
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
            save_conflicts: OnceLock::new(),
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
        let (world, both) = (world.meet(&self.base)?, [&self.root.scope, condition]);
        let on_some_machine = |world: &World| {
            both.iter().all(|it| world.evaluate(it, flags) != Some(false)).then_some(())?;
            self.on_each_machine(world).find_map(|world| world.satisfying_all(&both, flags))
        };
        let with_id =
            |id: &str| on_some_machine(&world.satisfying(&Condition::CallingConv(id.into()), flags)?);
        GENERAL_CALLING_CONVS.into_iter().find_map(with_id).or_else(|| {
            let mut world = on_some_machine(&world)?;
            world.calling_conv.get_or_insert_with(|| "PreserveMost".into());
            Some(world)
        })
    }

    /// `world` on each machine that answers as it does. The settings' assumptions beat a machine.
    pub fn on_each_machine(&self, world: &World) -> impl Iterator<Item = World> + use<'_> {
        let is_own = |it: &&Assumption| self.settings.assume.iter().all(|given| given.query != it.query);
        let denying = world.assumptions().iter().filter(is_own).map(|&it| self.machines.denying(it));
        let possible =
            MachineSet(denying.fold(world.machines().0, |possible, denying| possible & !denying.0));
        let (world, count) = (world.clone(), self.machines.list.len());
        let indices = (0..count.max(1)).filter(move |&index| count == 0 || possible.contains(index));
        indices.map(move |index| world.on(self.machines.only(index)))
    }

    /// The layout that `cclint layout` gives when told of `world`.
    pub fn lay_out(&self, signature: &Signature, world: &World) -> Option<Layout> {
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
