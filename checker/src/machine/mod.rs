//! One configuration of a backend, made by running its constructors, and the calls lowered on it.

mod alike;
mod construct;
mod consulted;
mod cutting;
mod factory;
pub(crate) mod facts;
mod instance;
mod listing;
mod lower;
mod named;
mod samples;
mod shared_runs;
mod supplies;
mod traits;
mod trials;

pub(crate) use crate::cpp::host::Extent;
pub(crate) use construct::parse_lowering_constructor;
pub(crate) use consulted::Consulted;
pub use factory::Factory;
pub(crate) use instance::{Instance, Overrides};
pub(crate) use listing::Machines;
pub(crate) use lower::{Lowered, Lowering, Side, Site};
pub(crate) use shared_runs::SharedRuns;
