//! The two conventions that are compared, and the calls that both are asked about.

use itertools::Itertools;

use super::logic::Residue;
use super::moves::{Move, moves};
use super::passing::Calls;
use super::versions::Versions;
use super::{Both, Difference};
use crate::backend::Setup;
use crate::call::Assumption;
use crate::cpp::Word;
use crate::exploration::{CallSet, Fork, OutOfBudget};
use crate::types::{Flags, Signature};

pub(super) struct Pair<'a> {
    pub versions: &'a Versions<'a>,
    pub setups: Both<Setup<'a>>,
    /// What the settings decide, and what a call needs in order to come to the conventions.
    pub base: CallSet,
    pub moves: Vec<Move>,
    /// The code that only one side runs, as sentences.
    pub unmatched_code: Vec<String>,
    pub redirected_query: Option<String>,
    /// What a witness assumes, where the search has left it open.
    pub needs: Vec<Assumption>,
    /// The conventions see only what follows the `...`.
    pub is_unnamed: bool,
}

impl<'a> Pair<'a> {
    /// `call` holds the calling convention and whether it is variadic, if those are decided.
    pub(super) fn new(
        versions: &'a Versions<'a>,
        setups: Both<Setup<'a>>,
        residues: Both<&Residue>,
        call: &CallSet,
    ) -> Self {
        let settings = [0, 1].map(|side| {
            let backend = versions.backends[side];
            backend.config.settings_for(&backend.program.name(setups[side].assign_fn))
        });
        let mut base = CallSet::of(&settings[0].overridden_by(&settings[1]));
        (base.calling_conv, base.is_variadic) = (call.calling_conv.or(base.calling_conv), call.is_variadic);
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
        let code = (0..2)
            .flat_map(|side| residues[side].code.iter().map(move |it| &versions.logic[side].code[it].0));
        let words: Vec<Word> = code.flat_map(|outline| outline.words().map(|it| it.value)).unique().collect();
        let (moves, unmatched_code) = (moves(&setups, &base, &words), versions.unmatched_code(residues));
        Self {
            versions,
            moves,
            setups,
            base,
            unmatched_code,
            redirected_query: versions.redirected_query(residues),
            needs: Vec::new(),
            is_unnamed: false,
        }
    }

    /// The same for two machines on which a search would go alike.
    pub(super) fn likeness(&self) -> impl Eq + std::hash::Hash + use<> {
        let parts = self.moves.iter().map(|it| it.parts.clone()).collect_vec();
        let starts = self.starts().ok().map(|all| all.into_iter().map(|start| start.0).collect_vec());
        (self.base.clone(), parts, starts)
    }

    /// Whether the same rules would be handed the same parts, on the same stack.
    pub(super) fn cuts_alike(&self) -> bool {
        self.setups[0].lowering.reserves_alike(&self.setups[1].lowering)
            && self
                .moves
                .iter()
                .all(|it| it.parts[0] == it.parts[1] && it.data_layouts[0] == it.data_layouts[1])
    }

    /// The bytes that the sides reserve before the first argument: once where they agree, for any
    /// call, and then the plainest call for each way in which they do not.
    pub(super) fn starts(&self) -> Result<Vec<(Both<u64>, CallSet)>, OutOfBudget> {
        let mut starts = Vec::new();
        let reserve =
            |call: &mut Fork<'_>| self.setups.each_ref().map(|setup| setup.lowering.stack_start(call));
        self.base.fork(reserve, |fork, [old, new]| {
            starts.push(([old, new], if old == new { self.base.clone() } else { fork.call_set() }))
        })?;
        Ok(starts.into_iter().unique_by(|&([old, new], _)| (old != new).then_some([old, new])).collect())
    }

    /// Lays out the moves as one signature on both sides, if some real call has them all and
    /// the last one then differs.
    pub(super) fn replay(
        &self,
        path: &[usize],
        call_set: &CallSet,
        setups: &Both<Setup<'_>>,
    ) -> Option<Difference> {
        let moves = path.iter().map(|&index| &self.moves[index]).collect_vec();
        let call_set = moves
            .iter()
            .try_fold(call_set.clone(), |call_set, it| call_set.satisfying(&it.condition, Flags::empty()))?;
        let first_unnamed = moves.iter().position(|it| self.is_unnamed || it.spends.contains(Flags::UNNAMED));
        let signature = Signature {
            arguments: moves.iter().map(|it| it.argument.clone()).collect(),
            named: first_unnamed.or((call_set.is_variadic == Some(true)).then_some(moves.len())),
        };
        // Ruling out a calling convention seldom matters, so a C call is tried all the same.
        let calling_convs = [call_set.calling_conv.unwrap_or("C".into()), "PreserveMost".into()];
        let count = if call_set.allows_calling_conv(calling_convs[0]) { 1 } else { 2 };
        let assume = [&self.needs, call_set.assumptions()].concat();
        let calls = calling_convs.map(|id| Calls::new(self.versions, setups, id).assuming([&assume; 2]));
        calls[..count].iter().find_map(|calls| calls.difference(&signature))
    }
}
