//! Parts of a backend that must agree, run side by side.

pub(super) mod byval_not_copied;
pub(super) mod call_mismatch;
mod comparison;
pub(super) mod save_list_coverage;
pub(super) mod save_mask_mismatch;
pub(super) mod selector_mismatch;
#[cfg(test)]
mod tests;
mod toy;
mod unexplored;
pub(super) mod unhandled_location;

use super::Lint;
use super::support::answerable_analyses;
use crate::analysis::{Analysis, Standing};
use crate::backend::Backend;
use crate::call::Condition;
use crate::exploration::CallSet;
use crate::finding::Finding;
use crate::machine::Site;
use crate::types::Flags;

/// Where a variadic callee looks for a named argument that its caller has put elsewhere.
pub(super) fn named_mismatches(lint: &Lint, backend: &Backend) -> Vec<Finding> {
    unexplored::mismatches(lint, backend, comparison::Arity::AllNamed)
}

/// The entry conventions that the lowering is seen to run.
fn declared_analyses(backend: &Backend) -> impl Iterator<Item = &Analysis> {
    answerable_analyses(backend)
        .filter(|it| it.entry.standing == Standing::Declared && !it.entry.uses.is_empty())
}

/// A call that an entry convention serves, with no `...` if it can be.
fn plainest_call_set(analysis: &Analysis) -> Option<CallSet> {
    [!Condition::Variadic, Condition::Variadic]
        .iter()
        .find_map(|it| analysis.narrow(&CallSet::default(), it, Flags::empty()))
}

/// The callee's side of an entry convention's calls, and the caller's.
pub(super) fn sides(analysis: &Analysis) -> [Site; 2] {
    match analysis.is_for_arguments() {
        true => [Site::FormalArguments, Site::CallOperands],
        false => [Site::Return, Site::CallResult],
    }
}

fn party(site: Site) -> &'static str {
    match site {
        Site::FormalArguments | Site::Return => "callee",
        Site::CallOperands | Site::CallResult => "caller",
    }
}
