//! Whether two conventions, or two versions of a backend, place every signature alike.

mod calls;
mod causes;
mod code;
mod conventions;
mod digest;
mod entries;
mod fixes;
mod logic;
mod machines;
mod moves;
mod pair;
mod passing;
mod probes;
mod processors;
mod registers;
mod save_lists;
mod search;
mod step;
#[cfg(test)]
mod tests;
mod uses;
mod versions;

pub use self::digest::digest;
use self::versions::Versions;
use crate::backend::{Backend, QueryError};
use crate::call::{Machine, Role};
use crate::layout::Layout;
use crate::span::Name;

/// Something of the old side, and the same of the new.
type Both<T> = [T; 2];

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
    /// The shortest for each type that is placed differently, those that assume least first.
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

/// One cause of differences.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// Its shortest witness among the commonest calls.
    pub difference: Difference,
    pub details: Vec<Detail>,
    /// Those that it was seen on.
    pub machines: Vec<Machine>,
}

/// Something that has changed and that no place shows, such as the byte order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Detail {
    pub subject: String,
    pub old: String,
    pub new: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SaveListChange {
    pub list: Name,
    /// The one that the same calls had before.
    pub old_list: Name,
    /// The first that is seen to have it, if the C++ shows that.
    pub calling_conv: Option<Name>,
    pub machines: Vec<Machine>,
    /// Registers that a call now preserves, and those that it no longer does.
    pub added: Vec<Name>,
    pub removed: Vec<Name>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BackendComparison {
    pub conventions: Vec<Comparison>,
    pub save_lists: Vec<SaveListChange>,
    /// The commonest first.
    pub changes: Vec<Change>,
    /// What has changed in the C++ or the machines, and may matter to any convention.
    pub doubts: Vec<String>,
    /// All that were compared.
    pub machines: Vec<Machine>,
    /// The entry conventions and the save lists that only one side has, where no C++ shows their use.
    pub added: Vec<Name>,
    pub removed: Vec<Name>,
}

impl Difference {
    pub fn role(&self) -> Role {
        match self.new.signature.named {
            _ if self.new.is_results => Role::Results,
            Some(_) => Role::Variadic,
            None => Role::Arguments,
        }
    }
}

impl Detail {
    fn of(subject: impl ToString, [old, new]: Both<String>) -> Option<Self> {
        (old != new).then(|| Self { subject: subject.to_string(), old, new })
    }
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
        let has_changed = !(self.changes.is_empty()
            && self.save_lists.is_empty()
            && self.added.is_empty()
            && self.removed.is_empty());
        let unknown = if self.doubts.is_empty() { Verdict::Equal } else { Verdict::Unknown };
        let own = if has_changed { Verdict::Different } else { unknown };
        self.conventions.iter().map(Comparison::verdict).fold(own, Verdict::max)
    }
}

/// Compares two conventions, whichever calls come to them.
pub fn compare(old: Side<'_>, new: Side<'_>) -> Result<Comparison, QueryError> {
    Versions::new(old.backend, new.backend).compare_conventions([old.convention, new.convention])
}

/// Compares the calls of each machine, calling convention and role.
pub fn compare_backends(old: &Backend, new: &Backend) -> BackendComparison {
    calls::compare(&Versions::new(old, new))
}
