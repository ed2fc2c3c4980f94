//! Which inputs are worth trying in a state.
//!
//! With every register taken, a walk meets each rule that it could ever meet. Such a route shows
//! which inputs no rule tells apart, and which registers each can touch.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::runner::{Carry, Runner};
use super::world::TooManyForks;
use super::{Kind, World};
use crate::target::UnitSet;
use crate::types::Flags;

pub type Interner<T> = IndexSet<T, FxBuildHasher>;

#[derive(Clone, Debug)]
pub struct Route {
    pub input: usize,
    pub world: usize,
    pub trace: usize,
    /// Equal for routes that are the same in every state.
    shape: usize,
    footprint: usize,
    runs_code: bool,
    reads_history: bool,
}

/// The inputs of one world.
pub struct Plan {
    /// Those that are compatible with the world.
    pub routes: Vec<usize>,
    pub moves: Vec<Move>,
    /// The units of each set of moves that can get in each other's way.
    banks: Vec<UnitSet>,
}

/// A group of inputs.
pub struct Move {
    pub group: usize,
    pub footprint: UnitSet,
    pub spends: Flags,
    pub reads_history: bool,
}

#[derive(Default)]
pub struct Planner {
    pub routes: Vec<Route>,
    pub groups: Interner<Vec<usize>>,
    footprints: Interner<UnitSet>,
    /// For each input, the units that its handlers touch only in states between empty and full.
    pub stray_units: Vec<UnitSet>,
}

impl Planner {
    pub fn find_routes(
        &mut self,
        runner: &mut Runner<'_>,
        worlds: &mut Interner<World>,
        all_units: &UnitSet,
        budget: usize,
    ) -> Result<(), TooManyForks> {
        let inputs = runner.inputs;
        self.stray_units.resize(inputs.list.len(), UnitSet::default());
        let full = Carry { used: all_units.clone(), ..Carry::default() };
        let mut shapes = Interner::default();
        for (index, input) in inputs.list.iter().enumerate() {
            let mut runs = Vec::new();
            World::default()
                .fork(|call| runner.run(&full, input, call), |fork, run| runs.push((fork.world(), run)))?;
            // A handler need not look at more registers when fewer are free, so try it both ways.
            let with_code = runs.iter().filter(|(_, run)| runner.traces[run.trace].runs_code());
            for world in with_code.map(|(world, _)| world.clone()).collect::<Vec<_>>() {
                world.fork(
                    |call| runner.run(&Carry::default(), input, call),
                    |fork, run| runs.push((fork.world(), run)),
                )?;
            }
            for (world, run) in runs {
                let (world, trace) = (worlds.insert_full(world).0, run.trace);
                let runs_code = runner.traces[trace].runs_code();
                let shape = shapes.insert_full((world, trace, input.spends(), runs_code.then_some(index))).0;
                let footprint = self.footprints.insert_full(run.reads.units).0;
                let reads_history = run.reads.history;
                self.routes.push(Route {
                    input: index,
                    world,
                    trace,
                    shape,
                    footprint,
                    runs_code,
                    reads_history,
                });
            }
            if runner.work > budget {
                return Err(TooManyForks);
            }
        }
        Ok(())
    }

    /// `candidates` are the routes of a wider world.
    pub fn plan(
        &mut self,
        runner: &Runner<'_>,
        worlds: &Interner<World>,
        world: &World,
        candidates: &[usize],
    ) -> Plan {
        let mut compatible = vec![None; worlds.len()];
        let mut fits = |route: &Route| {
            *compatible[route.world].get_or_insert_with(|| world.is_compatible(&worlds[route.world]))
        };
        let routes: Vec<usize> =
            candidates.iter().copied().filter(|&route| fits(&self.routes[route])).collect();
        let shapes: Vec<usize> = routes.iter().map(|&route| self.routes[route].shape).collect();

        let mut alike: IndexMap<&[usize], (Vec<usize>, &[usize]), FxBuildHasher> = IndexMap::default();
        let mut start = 0;
        for of_input in routes.chunk_by(|&a, &b| self.routes[a].input == self.routes[b].input) {
            let key = &shapes[start..start + of_input.len()];
            start += of_input.len();
            let input = self.routes[of_input[0]].input;
            // Running C++ on every type that never arrives would cost more than all the rest.
            let is_skipped = runner.inputs.list[input].kind == Kind::Hypothetical
                && of_input.iter().any(|&route| self.routes[route].runs_code);
            if !is_skipped {
                alike.entry(key).or_insert((Vec::new(), of_input)).0.push(input);
            }
        }
        let moves: Vec<Move> =
            alike.into_values().map(|(members, routes)| self.make_move(runner, members, routes)).collect();
        Plan { banks: banks(&moves), moves, routes }
    }

    fn make_move(&mut self, runner: &Runner<'_>, members: Vec<usize>, routes: &[usize]) -> Move {
        let mut footprint = self.stray_units[members[0]].clone();
        routes.iter().for_each(|&route| footprint.add(&self.footprints[self.routes[route].footprint]));
        Move {
            footprint,
            spends: runner.inputs.list[members[0]].spends(),
            reads_history: routes.iter().any(|&route| self.routes[route].reads_history),
            group: self.groups.insert_full(members).0,
        }
    }
}

impl Route {
    /// Whether the search passes over some of what this input could do, so that only the route shows it.
    pub(super) fn is_unsearched(&self, input: &super::Input) -> bool {
        input.kind == Kind::Hypothetical && self.runs_code || !(input.spends() - Flags::UNNAMED).is_empty()
    }
}

impl Plan {
    /// The units of the banks that `used` has touched. A move outside them does what it does at the start.
    pub fn bank_of(&self, used: &UnitSet) -> UnitSet {
        let mut units = UnitSet::default();
        self.banks.iter().filter(|bank| bank.intersects(used)).for_each(|bank| units.add(bank));
        units
    }

    pub fn reads_history(&self) -> bool {
        self.moves.iter().any(|next| next.reads_history)
    }
}

fn banks(moves: &[Move]) -> Vec<UnitSet> {
    let mut banks: Vec<UnitSet> = Vec::new();
    for next in moves.iter().filter(|next| !next.footprint.is_empty()) {
        let mut merged = next.footprint.clone();
        banks.extract_if(.., |bank| bank.intersects(&next.footprint)).for_each(|bank| merged.add(&bank));
        banks.push(merged);
    }
    banks
}
