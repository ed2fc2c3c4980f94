//! Compares two conventions that are given by name, on the machines that come to them.

use itertools::Itertools;
use rayon::prelude::*;

use super::code::Outlines;
use super::logic::Residue;
use super::pair::Pair;
use super::passing::Calls;
use super::versions::Versions;
use super::{Both, Comparison, Difference, Verdict, search};
use crate::backend::QueryError;
use crate::call::Role;
use crate::exploration::CallSet;
use crate::span::Name;
use crate::types::Direction;

/// So many machines are searched together. Once as many differ, more would only add witnesses.
const MACHINES_AT_ONCE: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Effort {
    Full,
    Proof,
}

impl Versions<'_> {
    /// With no test decided.
    pub(super) fn whole(&self, side: usize, convention: Name) -> Result<Residue, QueryError> {
        let backend = self.backends[side];
        Ok(self.logic[side].residue(backend, backend.assign_fn(convention)?, &|_| None))
    }

    pub(super) fn are_identical(&self, [old, new]: Both<&Residue>) -> bool {
        old.hash == new.hash && !old.is_broken && !new.is_broken && self.registers.overlap_alike
    }

    pub(super) fn compare_conventions(&self, names: Both<Name>) -> Result<Comparison, QueryError> {
        self.compare_with(names, Effort::Full)
    }

    /// It looks for no witness, and gives up early.
    pub(super) fn proves_equal(&self, convention: Name) -> bool {
        self.compare_with([convention; 2], Effort::Proof).is_ok_and(|it| it.verdict() == Verdict::Equal)
    }

    fn compare_with(&self, names: Both<Name>, effort: Effort) -> Result<Comparison, QueryError> {
        let residues = [self.whole(0, names[0])?, self.whole(1, names[1])?];
        let machines = self.shared_machines(Some(names));
        let pair_on = |machine| {
            Ok(Pair::new(
                self,
                self.setups(Some(names), false, machine)?,
                residues.each_ref(),
                &CallSet::default(),
            ))
        };
        let pairs: Vec<Pair<'_>> = machines.par_iter().map(pair_on).collect::<Result<_, _>>()?;
        let are_identical = self.are_identical(residues.each_ref());
        let searched = pairs
            .iter()
            .filter(|pair| !(are_identical && pair.cuts_alike()))
            .unique_by(|pair| pair.likeness());
        let getters = self.getters(residues.each_ref().map(std::slice::from_ref));
        let (mut differences, mut unknowns) = (Vec::<Vec<_>>::new(), Outlines::new(self, &getters).changes());
        for batch in searched.collect_vec().chunks(MACHINES_AT_ONCE) {
            let budget = match (differences.iter().all(Vec::is_empty) && unknowns.is_empty(), effort) {
                (true, Effort::Full) => search::BUDGET,
                (true, Effort::Proof) => search::PROOF_BUDGET,
                (false, Effort::Full) => search::SHORT_BUDGET,
                (false, Effort::Proof) => break,
            };
            let searches: (Vec<_>, Vec<_>) =
                batch.par_iter().map(|pair| search::search(pair, &pair.setups, budget)).unzip();
            differences.extend(searches.0);
            unknowns.extend(searches.1.concat());
            if differences.iter().filter(|found| !found.is_empty()).count() >= MACHINES_AT_ONCE {
                break;
            }
        }
        if differences.iter().all(Vec::is_empty) && (effort == Effort::Full || unknowns.is_empty()) {
            let suspects = pairs.iter().filter(|pair| !unknowns.is_empty() || !pair.cuts_alike());
            differences.extend(suspects.take(MACHINES_AT_ONCE).map(|pair| self.probe_pair(pair)));
        }
        let last_type =
            |it: &Difference| it.old.signature.arguments.last().map(|argument| argument.ty.clone());
        let differences = differences.into_iter().flatten().unique_by(last_type).collect();
        Ok(Comparison {
            old: names[0],
            new: names[1],
            differences,
            doubts: unknowns.into_iter().unique().collect(),
        })
    }

    fn probe_pair(&self, pair: &Pair<'_>) -> Vec<Difference> {
        let is_results = pair.setups[0].lowering.direction == Direction::Results;
        let calls = Calls::new(self, &pair.setups, pair.setups[0].calling_conv);
        calls.probe(if is_results { Role::Results } else { Role::Arguments })
    }
}
