//! Every lint, and the one registry that feeds `cclint explain`, the server, SARIF and the docs.

mod contract;
mod coverage;
mod guesses;
mod input;
mod lint;
mod manual;
mod merge;
mod reachability;
mod registers;
mod slot_ends;
mod split;
mod stack_slot;
mod support;
#[cfg(test)]
mod tests;
mod variadic;

use itertools::Itertools;
use rustc_hash::FxHashMap;

pub use lint::{Group, Lint};
pub use manual::manual;

pub(crate) use reachability::precedence::forestallers;

use crate::backend::Backend;
use crate::cancellation::Cancellation;
use crate::finding::Finding;
use crate::parallel;

/// These need no exploration, and run beside it.
static EARLY: [&Lint; 3] =
    [&input::UNDEFINED_NAME, &coverage::expectation::LINT, &contract::save_list_coverage::LINT];
/// The second needs the conflicts that the first finds, and would hold up a core until it had them.
static FIRST_AND_LAST: [&Lint; 2] =
    [&registers::callee_saved_conflict::LINT, &contract::save_mask_mismatch::LINT];

/// In the order of the manual.
pub fn all() -> &'static [&'static Lint] {
    static ALL: &[&Lint] = &[
        &input::SYNTAX,
        &input::UNDEFINED_NAME,
        &input::INVALID_DEFINITION,
        &input::MISSING_INCLUDE,
        &input::SNIPPET,
        &input::incomplete_analysis::LINT,
        &reachability::unreachable_rule::LINT,
        &reachability::unreachable_type::LINT,
        &reachability::preempted_rule::LINT,
        &reachability::unused_convention::LINT,
        &coverage::no_location::LINT,
        &coverage::delegation_fallthrough::LINT,
        &coverage::stack_before_registers::LINT,
        &coverage::return_overflow::LINT,
        &coverage::expectation::LINT,
        &registers::register_overlap::LINT,
        &registers::register_aliasing::LINT,
        &registers::register_type_mismatch::LINT,
        &registers::duplicate_register::LINT,
        &registers::shadow_list::LINT,
        &registers::callee_saved_conflict::LINT,
        &registers::reserved_register::LINT,
        &registers::isolated_register_class::LINT,
        &stack_slot::LINT,
        &split::illegal_type_rule::LINT,
        &split::split_straddle::LINT,
        &split::split_alignment::LINT,
        &split::split_indirect::LINT,
        &split::aggregate_straddle::LINT,
        &variadic::vararg_registers::LINT,
        &variadic::vararg_order::LINT,
        &variadic::vararg_slot::LINT,
        &variadic::vararg_promotion::LINT,
        &variadic::vararg_mismatch::LINT,
        &contract::call_mismatch::LINT,
        &contract::selector_mismatch::LINT,
        &contract::save_mask_mismatch::LINT,
        &contract::save_list_coverage::LINT,
        &contract::unhandled_location::LINT,
        &contract::byval_not_copied::LINT,
        &input::UNUSED_ALLOW,
    ];
    ALL
}

pub fn names() -> Vec<&'static str> {
    all().iter().map(|lint| lint.name).collect()
}

pub fn find(name: &str) -> Option<&'static Lint> {
    all().iter().copied().find(|lint| lint.name == name)
}

impl Backend {
    /// Every finding, at its lint's own level and before `allow` comments are applied.
    pub fn findings(&self) -> &[Finding] {
        self.findings_unless(&Cancellation::default())
    }

    pub(crate) fn findings_unless(&self, cancellation: &Cancellation) -> &[Finding] {
        self.findings.get_or_init(|| {
            let check = |lint: &&Lint| {
                cancellation.check();
                let found = merge::merged((lint.check)(self)).into_iter();
                found.map(|finding| guesses::named(self, finding)).collect_vec()
            };
            // What several lints need is made before they start, so that it is made only once.
            let meanwhile = || {
                self.native_runs();
                EARLY.iter().map(|lint| (lint.name, check(lint))).collect::<FxHashMap<_, _>>()
            };
            let (_, early) = rayon::join(|| self.analyses_unless(cancellation), meanwhile);
            let findings_of = |lint: &&Lint| early.get(lint.name).cloned().unwrap_or_else(|| check(lint));
            // The later lints run the lowering, and take longest.
            let cost = |index: usize| {
                let place = FIRST_AND_LAST.iter().position(|it| it.name == all()[index].name);
                place.map_or(index, |place| [usize::MAX, 0][place])
            };
            let of_lints = parallel::map_costliest_first(all(), cost, findings_of);
            self.loaded.problems.iter().cloned().chain(of_lints.into_iter().flatten()).collect()
        })
    }
}
