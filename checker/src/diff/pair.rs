//! The two conventions that are compared, and the calls that both are asked about.

use itertools::Itertools;

use super::moves::{Move, moves};
use super::{Difference, Side};
use crate::assignment::{Entry, Request, lay_out};
use crate::backend::{QueryError, Setup, Wish};
use crate::call::{Assumption, Machine};
use crate::config::{MachineChoice, Settings};
use crate::exploration::{Fork, OutOfBudget, World};
use crate::layout::{Place, PlacedArgument};
use crate::span::Name;
use crate::target::Action;
use crate::types::{Flags, Signature};

/// Something of the old side, and the same of the new.
pub type Both<T> = [T; 2];

pub struct Pair<'a> {
    pub setups: Both<Setup<'a>>,
    /// What the settings decide, and what a call needs in order to come to the conventions.
    pub base: World,
    pub moves: Vec<Move>,
}

impl<'a> Pair<'a> {
    pub fn new(old: Side<'a>, new: Side<'a>, machine: &Machine) -> Result<Self, QueryError> {
        let machine = MachineChoice { name: None, given: machine.clone() };
        let wish = |side: Side<'a>| Wish {
            convention: Some(side.convention),
            is_results: false,
            machine: machine.clone(),
        };
        let setup = |side: Side<'a>| side.backend.setup_for(&wish(side), &Settings::default());
        let setups = [setup(old)?, setup(new)?];
        let settings = [old, new].map(|side| side.backend.config.settings_for(&side.convention));
        let mut base = World::of(&settings[0].overridden_by(&settings[1]));
        let is_tested = |query| setups.iter().any(|setup| setup.vocabulary.queries.contains(&query));
        let needed =
            setups[0].assume.iter().filter(|it| setups[1].assume.contains(it) && !is_tested(it.query));
        needed.for_each(|&assumption| base.assume(assumption));
        // A query that the two machines answer differently is left open.
        let [old_answers, new_answers] = setups.each_ref().map(|setup| setup.machine_answers().collect_vec());
        let is_denied = |it: &Assumption| {
            [&old_answers, &new_answers]
                .iter()
                .any(|all| all.contains(&Assumption { holds: !it.holds, ..*it }))
        };
        let agreed =
            old_answers.iter().chain(&new_answers).filter(|it| is_tested(it.query) && !is_denied(it));
        let agreed = agreed.filter(|it| base.answer(it.query).is_none()).copied().collect_vec();
        agreed.into_iter().for_each(|answer| base.assume(answer));
        Ok(Self { moves: moves(&setups, &base), setups, base })
    }

    /// The same for two machines on which a search would go alike.
    pub fn likeness(&self) -> impl Eq + std::hash::Hash + use<> {
        let parts = self.moves.iter().map(|it| it.parts.clone()).collect_vec();
        let starts = self.starts().ok().map(|all| all.into_iter().map(|start| start.0).collect_vec());
        (self.base.clone(), parts, starts)
    }

    /// Whether the two are the same rules on the same registers and parts, which needs no search.
    pub fn is_identical(&self) -> bool {
        let [old, new] = &self.setups;
        let logic = self.setups.each_ref().map(|setup| {
            let program = setup.request().program;
            match setup.entry {
                Entry::Generated(id) if !program.target[id].is_custom => {
                    let is_sound =
                        program.closure_rules(id).all(|rule| program.target[rule].action != Action::Broken);
                    is_sound.then(|| (program.fingerprint(id), program.register_fingerprint()))
                }
                entry => Some((
                    program.interpreter.function(&program.name(entry)).ok()?.fingerprint(),
                    program.register_fingerprint(),
                )),
            }
        });
        logic[0].is_some()
            && logic[0] == logic[1]
            && old.lowering.reserves_alike(&new.lowering)
            && self
                .moves
                .iter()
                .all(|it| it.parts[0] == it.parts[1] && it.data_layouts[0] == it.data_layouts[1])
    }

    /// The bytes that the sides reserve before the first argument: once where they agree, for any
    /// call, and then the plainest call for each way in which they do not.
    pub fn starts(&self) -> Result<Vec<(Both<u64>, World)>, OutOfBudget> {
        let mut starts = Vec::new();
        let reserve =
            |call: &mut Fork<'_>| self.setups.each_ref().map(|setup| setup.lowering.stack_start(call));
        self.base.fork(reserve, |fork, [old, new]| {
            starts.push(([old, new], if old == new { self.base.clone() } else { fork.world() }))
        })?;
        Ok(starts.into_iter().unique_by(|&([old, new], _)| (old != new).then_some([old, new])).collect())
    }

    /// Lays out the moves as one signature on both sides, if some real call has them all and
    /// the last one then differs.
    pub fn replay(&self, path: &[usize], world: &World) -> Option<Difference> {
        let moves = path.iter().map(|&index| &self.moves[index]).collect_vec();
        let world = moves
            .iter()
            .try_fold(world.clone(), |world, it| world.satisfying(&it.condition, Flags::empty()))?;
        let first_unnamed = moves.iter().position(|it| it.spends.contains(Flags::UNNAMED));
        let signature = Signature {
            arguments: moves.iter().map(|it| it.argument.clone()).collect(),
            named: first_unnamed.or((world.is_variadic == Some(true)).then_some(moves.len())),
        };
        // Ruling out a calling convention seldom matters, so a C call is tried all the same.
        let calling_convs = [world.calling_conv.unwrap_or("C".into()), "PreserveMost".into()];
        let count = if world.allows_calling_conv(calling_convs[0]) { 1 } else { 2 };
        calling_convs
            .into_iter()
            .take(count)
            .find_map(|calling_conv| self.difference(&signature, calling_conv, &world))
    }

    fn difference(&self, signature: &Signature, calling_conv: Name, world: &World) -> Option<Difference> {
        let [old, new] = self.setups.each_ref().map(|setup| {
            lay_out(Request { calling_conv, assume: world.assumptions(), ..setup.request() }, signature).ok()
        });
        let (old, new) = (old?, new?);
        let is_known = !old.parts().chain(new.parts()).any(|part| matches!(part.place, Place::Unknown(_)));
        let places = |argument: &PlacedArgument| {
            argument.parts.iter().map(|part| (part.place.clone(), part.is_indirect())).collect_vec()
        };
        (is_known && places(old.arguments.last()?) != places(new.arguments.last()?))
            .then_some(Difference { old, new })
    }
}
