//! Parts of a backend that must agree, run side by side.

pub mod byval_not_copied;
pub mod call_mismatch;
mod comparison;
pub mod save_list_coverage;
pub mod save_mask_mismatch;
pub mod selector_mismatch;
#[cfg(test)]
mod tests;
mod toy;
mod unexplored;
pub mod unhandled_location;

use super::Lint;
use super::support::answerable_surveys;
use crate::backend::Backend;
use crate::call::Condition;
use crate::exploration::World;
use crate::finding::Finding;
use crate::machine::Site;
use crate::survey::{Standing, Survey};
use crate::types::Flags;

/// Where a variadic callee looks for a named argument that its caller has put elsewhere.
pub(super) fn named_mismatches(lint: &Lint, backend: &Backend) -> Vec<Finding> {
    unexplored::mismatches(lint, backend, comparison::Arity::AllNamed)
}

/// The roots that the lowering is seen to run.
fn declared_surveys(backend: &Backend) -> impl Iterator<Item = &Survey> {
    answerable_surveys(backend)
        .filter(|it| it.root.standing == Standing::Declared && !it.root.uses.is_empty())
}

/// A call that a root serves, with no `...` if it can be.
fn plainest_world(survey: &Survey) -> Option<World> {
    [!Condition::Variadic, Condition::Variadic]
        .iter()
        .find_map(|it| survey.narrow(&World::default(), it, Flags::empty()))
}

/// The callee's side of a root's calls, and the caller's.
pub(super) fn sides(survey: &Survey) -> [Site; 2] {
    match survey.is_for_arguments() {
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
