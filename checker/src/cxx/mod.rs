//! Reads and evaluates C++. It knows nothing of LLVM: what it cannot define, it asks a `Host`.
//!
//! `lexer` and `preprocess` make tokens, `parse` makes the `tree`, `library` finds definitions by
//! name, and `eval` runs them. A function's body stays text until it is first run.

pub(crate) mod eval;
pub(crate) mod lexer;
pub(crate) mod library;
mod parse;
pub(crate) mod preprocess;
mod resolution;
#[cfg(test)]
mod tests;
pub(crate) mod tree;

pub(crate) use parse::{parse_expression, parse_file};
