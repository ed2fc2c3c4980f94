//! Everything that understands a backend: plain data in and out, no protocol.
//!
//! Each module depends only on those listed before it.

pub mod span;

pub mod cancellation;

pub mod spelling;

pub mod types;

pub mod call;

pub mod layout;

pub mod finding;

pub mod sources;

pub mod config;

pub mod directives;

pub mod records;

pub mod target;

pub mod load;

pub mod state;

pub mod cxx;

pub mod cpp;

pub mod machine;

pub mod assignment;

pub mod exploration;

pub mod survey;

pub mod backend;

pub mod lints;

pub mod diff;

pub mod render;

pub mod repro;

pub mod verify;

pub mod document;

pub mod workspace;

pub mod history;

pub mod report;

pub mod ide;

#[cfg(test)]
mod fixture;

#[cfg(test)]
mod properties;
