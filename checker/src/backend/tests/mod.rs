//! What is learnt from running C++: on sketches of a lowering, and on a whole small backend.

mod facts;
mod machines;

use itertools::Itertools;

use super::*;
use crate::call::Condition;
use crate::fixture::Fixture;
