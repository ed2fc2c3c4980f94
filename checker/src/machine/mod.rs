//! One configuration of a backend, made by running its constructors, and the calls lowered on it.

mod construct;
mod consulted;
mod cutting;
mod factory;
pub mod facts;
mod instance;
mod listing;
mod lower;
mod named;
mod samples;
mod supplies;
mod traits;

pub use crate::cpp::host::Extent;
pub use consulted::{Consulted, SharedRuns};
pub use factory::Factory;
pub use instance::{Instance, Overrides};
pub use listing::Machines;
pub use lower::{Lowered, Lowering, Side, Site};
