//! Reads and evaluates C++. It knows nothing of LLVM: what it cannot define, it asks a `Host`.
//!
//! `lexer` and `preprocess` make tokens, `parse` makes the `tree`, and `library` finds definitions by
//! name. `compile` resolves the tree's names, which gives the `compiled` form that `eval` runs. A block
//! stays text until it is first run.

mod compile;
pub(crate) mod compiled;
pub(crate) mod eval;
pub(crate) mod lexer;
pub(crate) mod library;
mod members;
mod parse;
pub(crate) mod preprocess;
#[cfg(test)]
mod tests;
pub(crate) mod tree;

pub(crate) use compile::{Compiled, Snippet};
pub(crate) use parse::{parse_expression, parse_file};
