//! Whether two conventions, or two versions of a backend, place every signature alike.

use crate::backend::{Backend, QueryError};
use crate::layout::Layout;
use crate::span::Name;

/// Ordered so that the verdict of a whole is the greatest of its parts'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Equal,
    Unknown,
    Different,
}

/// Each side runs under its own backend's configuration.
#[derive(Clone, Copy, Debug)]
pub struct Side<'a> {
    pub backend: &'a Backend,
    pub convention: Name,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub old: Name,
    pub new: Name,
    /// The shortest for each type that is placed differently.
    pub differences: Vec<Difference>,
    /// Why there may be more, as sentences.
    pub doubts: Vec<String>,
}

/// One signature, whose last argument the two sides place differently.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub old: Layout,
    pub new: Layout,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SaveListChange {
    pub list: Name,
    /// Registers that a call now preserves, and those that it no longer does.
    pub added: Vec<Name>,
    pub removed: Vec<Name>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BackendComparison {
    pub conventions: Vec<Comparison>,
    pub save_lists: Vec<SaveListChange>,
    /// The root conventions and the save lists that only one side has.
    pub added: Vec<Name>,
    pub removed: Vec<Name>,
}

impl Comparison {
    pub fn verdict(&self) -> Verdict {
        match (self.differences.is_empty(), self.doubts.is_empty()) {
            (false, _) => Verdict::Different,
            (true, false) => Verdict::Unknown,
            (true, true) => Verdict::Equal,
        }
    }
}

impl BackendComparison {
    pub fn verdict(&self) -> Verdict {
        let has_changed = !(self.save_lists.is_empty() && self.added.is_empty() && self.removed.is_empty());
        let own = if has_changed { Verdict::Different } else { Verdict::Equal };
        self.conventions.iter().map(Comparison::verdict).fold(own, Verdict::max)
    }
}

pub fn compare(_old: Side<'_>, _new: Side<'_>) -> Result<Comparison, QueryError> {
    todo!()
}

/// Compares the roots and the save lists that have the same name.
pub fn compare_backends(_old: &Backend, _new: &Backend) -> BackendComparison {
    todo!()
}
