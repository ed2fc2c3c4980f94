//! Parts of a backend that must agree, run side by side.

pub mod call_mismatch;
pub mod unhandled_location;

use crate::machine::Site;
use crate::survey::Survey;

/// The callee's side of a root's calls, and the caller's.
fn sides(survey: &Survey) -> [Site; 2] {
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
