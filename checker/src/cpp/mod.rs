//! The backend's C++: facts read from it, and an interpreter for its predicates and handlers.

pub mod facts;
pub mod interpreter;
pub mod source;
pub mod syntax;
