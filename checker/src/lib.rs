//! Everything that understands a backend: plain data in and out, no protocol.
//!
//! [`sources::Sources`] holds the files, a [`workspace::Workspace`] loads a [`backend::Backend`] from them,
//! and the backend gives findings and layouts.
//!
//! ```
//! use cclint_checker::config::{Config, Settings};
//! use cclint_checker::sources::Sources;
//! use cclint_checker::types::Signature;
//! use cclint_checker::workspace::Workspace;
//!
//! let mut sources = Sources::default();
//! let file = sources.id("Toy.td".as_ref());
//! let text = "def CC_Toy : CallingConv<[CCIfType<[i32], CCAssignToReg<[R0, R1]>>]>;";
//! sources.set_buffer(file, text.to_owned());
//! let backend = Workspace::default().backend(&sources, file, &Config::default())?;
//!
//! let gap = backend.findings().iter().find(|finding| finding.lint == "no-location").unwrap();
//! assert_eq!(gap.witness.as_ref().unwrap().signature.to_string(), "i32, i32, i32");
//!
//! let signature = Signature::parse("i32, i32", &[])?;
//! let layout = backend.layout("CC_Toy".into(), &signature, &Settings::default())?;
//! assert_eq!(layout.places(), "R0, R1");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Apply `allow` comments and lint levels | [`report`], with the catalogue in [`lints`] |
//! | Show a layout or a finding | [`render`], [`repro`], [`document`] |
//! | Compare two versions, or with llc | [`diff`], [`history`], [`verify`] |
//! | Serve an editor | [`ide`] |
//!
//! The engine behind them is private. Each module depends only on those listed before it.

#![warn(unreachable_pub)]

mod recent;

mod names;
pub mod span;

pub mod cancellation;

mod parallel;

mod stack;

pub mod spelling;

pub mod types;

pub mod call;

pub mod layout;

pub mod finding;

pub mod sources;

pub mod config;

mod directives;

pub mod records;

pub mod target;

pub mod load;

mod state;

mod cxx;

mod cpp;

mod machine;

mod assignment;

mod exploration;

mod analysis;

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
