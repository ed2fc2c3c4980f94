//! Which inputs are worth trying in a world: one of each group whose routes are the same there.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Inputs, Interner, Kind, SearchedRoute, World};
use crate::target::UnitSet;
use crate::types::Flags;

/// The inputs of one world.
pub(super) struct Plan {
    /// Those that are compatible with the world.
    pub routes: Vec<usize>,
    /// Indices into the planner's moves.
    pub moves: Vec<usize>,
    pub reads_history: bool,
    /// The units of each set of moves that can get in each other's way.
    banks: Vec<UnitSet>,
}

/// A group of inputs with the routes that they share. Many worlds have the same move.
pub(super) struct Move {
    pub group: usize,
    /// What all its routes have decided alike.
    pub world: World,
    pub footprint: UnitSet,
    pub spends: Flags,
    pub reads_history: bool,
}

pub(super) struct Planner<'a> {
    inputs: &'a Inputs,
    pub routes: Vec<SearchedRoute>,
    pub groups: Interner<Vec<usize>>,
    /// By group, and by a hash of the routes.
    pub moves: IndexMap<(usize, u64), Move, FxBuildHasher>,
    /// For each input, the units that its handlers touch only in states between empty and full.
    pub stray_units: Vec<UnitSet>,
}

impl<'a> Planner<'a> {
    pub fn new(inputs: &'a Inputs, routes: Vec<SearchedRoute>) -> Self {
        let stray_units = vec![UnitSet::default(); inputs.list.len()];
        Self { inputs, routes, groups: Interner::default(), moves: IndexMap::default(), stray_units }
    }

    /// `candidates` are the routes of a wider world.
    pub fn plan(&mut self, worlds: &Interner<World>, world: &World, candidates: &[usize]) -> Plan {
        let mut compatible = vec![None; worlds.len()];
        let mut fits = |route: &SearchedRoute| {
            *compatible[route.world].get_or_insert_with(|| world.is_compatible(&worlds[route.world]))
        };
        let routes: Vec<usize> =
            candidates.iter().copied().filter(|&route| fits(&self.routes[route])).collect();

        // A sum of strong hashes, since inputs that were divided early meet the same routes in another order.
        let mut shapes = vec![(0u64, false); self.inputs.list.len()];
        for route in routes.iter().map(|&route| &self.routes[route]) {
            let shape = BuildHasherDefault::<DefaultHasher>::default().hash_one(route.shape);
            route.inputs.iter().for_each(|&input| {
                shapes[input] = (shapes[input].0.wrapping_add(shape), shapes[input].1 | route.runs_code)
            });
        }
        let mut alike: IndexMap<u64, Vec<usize>, FxBuildHasher> = IndexMap::default();
        for (input, &(shape, runs_code)) in shapes.iter().enumerate() {
            if shape != 0 && !(runs_code && self.inputs.list[input].kind == Kind::Hypothetical) {
                alike.entry(shape).or_default().push(input);
            }
        }
        let moves: Vec<usize> = alike
            .into_iter()
            .map(|(shape, members)| self.intern_move(worlds, shape, members, &routes))
            .collect();
        let all = || moves.iter().map(|&index| &self.moves[index]);
        Plan { banks: banks(all()), reads_history: all().any(|next| next.reads_history), moves, routes }
    }

    fn intern_move(
        &mut self,
        worlds: &Interner<World>,
        shape: u64,
        members: Vec<usize>,
        routes: &[usize],
    ) -> usize {
        let first = members[0];
        let group = self.groups.insert_full(members).0;
        let entry = self.moves.entry((group, shape));
        let index = entry.index();
        entry.or_insert_with(|| {
            let own = routes
                .iter()
                .map(|&route| &self.routes[route])
                .filter(|route| route.inputs.binary_search(&first).is_ok());
            let (mut footprint, mut reads_history, mut common) =
                (self.stray_units[first].clone(), false, None::<World>);
            for route in own {
                footprint.add(&route.footprint);
                reads_history |= route.reads_history;
                common = Some(common.map_or_else(
                    || worlds[route.world].clone(),
                    |common| common.shared_with(&worlds[route.world]),
                ));
            }
            Move {
                group,
                world: common.unwrap_or_default(),
                footprint,
                spends: self.inputs.list[first].spends(),
                reads_history,
            }
        });
        index
    }
}

impl Plan {
    /// The units of the banks that `used` has touched. A move outside them does what it does at the start.
    pub fn bank_of(&self, used: &UnitSet) -> UnitSet {
        let mut units = UnitSet::default();
        self.banks.iter().filter(|bank| bank.intersects(used)).for_each(|bank| units.add(bank));
        units
    }
}

fn banks<'m>(moves: impl Iterator<Item = &'m Move>) -> Vec<UnitSet> {
    let mut banks: Vec<UnitSet> = Vec::new();
    for next in moves.filter(|next| !next.footprint.is_empty()) {
        let mut merged = next.footprint.clone();
        banks.extract_if(.., |bank| bank.intersects(&next.footprint)).for_each(|bank| merged.add(&bank));
        banks.push(merged);
    }
    banks
}
