//! Holds layouts against what an llc does with the same signatures. The caller runs that llc.

mod judge;
mod mir;
mod module;
mod search;
mod signatures;

use std::time::Duration;

use crate::backend::Backend;
use crate::call::Machine;
use crate::layout::Layout;
use crate::span::Name;
use crate::types::{Argument, Signature};

/// What makes llc print the MIR that is read here.
pub const MIR_FLAGS: [&str; 4] = ["-O1", "-stop-before=finalize-isel", "-o", "-"];

pub enum Compiled {
    Mir(String),
    /// With its last words.
    Stopped(String),
    Hung(Duration),
}

pub struct Plan {
    /// Only this convention is compared, for its own role.
    pub convention: Option<Name>,
    /// Without them, the machine's legal types and the common others.
    pub types: Option<Vec<Argument>>,
    pub seed: u64,
    /// These alone are compared, if there are any.
    pub signatures: Vec<Signature>,
    /// They are what functions return.
    pub are_results: bool,
}

pub struct Verifier<'a> {
    pub backend: &'a Backend,
    pub machine: &'a Machine,
    pub plan: &'a Plan,
    /// Fails only if llc cannot be run at all.
    pub compile: &'a (dyn Fn(&str) -> Result<Compiled, String> + Sync),
    /// Is told how many signatures are done, and how many more there are to do.
    pub progress: &'a (dyn Fn(u64, u64) + Sync),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FaultKind {
    /// A value is not written where it is read.
    SidesDisagree,
    Stops,
    /// The sides agree with each other, and not with the layout.
    Differs,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub message: String,
    /// Ours, of a shortest signature.
    pub layout: Layout,
    /// The IR that shows it.
    pub module: String,
}

#[derive(Debug, Default)]
pub struct Report {
    pub faults: Vec<Fault>,
    pub compared: usize,
    /// Signatures that were left out, since their layouts are unknown.
    pub unknown: usize,
    /// The rules, and lines of C++, that placed or changed some value.
    pub rules_reached: usize,
    /// What else was left out, as sentences.
    pub notes: Vec<String>,
}
