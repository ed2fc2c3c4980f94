//! What is learnt from running C++: on sketches of a lowering, and on a whole small backend.

mod constructors;
mod facts;
mod machines;
mod shared_runs;

use itertools::Itertools;

use super::*;
use crate::call::Condition;
use crate::fixture::Fixture;
