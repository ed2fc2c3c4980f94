//! Tests of the crate's public interface.

mod limits;
mod parsing;
mod preprocessing;
mod recovery;
mod show;
mod skimming;
mod trees;

/// Uses every statement and every kind of token.
const CONVENTION: &str = include_str!("convention.td");
