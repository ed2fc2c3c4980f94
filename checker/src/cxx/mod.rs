//! Reads and evaluates C++. It knows nothing of LLVM: what it cannot define, it asks a `Host`.
//!
//! `lexer` and `preprocess` make tokens, `parse` makes the `tree`, `library` finds definitions by
//! name, and `eval` runs them. A function's body stays text until it is first run.

pub mod eval;
pub mod lexer;
pub mod library;
mod parse;
pub mod preprocess;
mod resolution;
#[cfg(test)]
mod tests;
pub mod tree;

pub use parse::{parse_expression, parse_file};
