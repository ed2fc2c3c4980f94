//! The TableGen evaluator. It loads only the statements that can contribute what is wanted.

mod evaluator;
mod excerpt;
mod fault;
mod graph;
mod limits;
mod loader;
mod lower;
mod operators;
pub(crate) mod order;
mod parsing;
mod program;
mod record;
mod scope;
mod tree;
mod value;

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use excerpt::{Excerpt, ExcerptRequest};
pub use loader::Loader;
pub use record::{Origin, Record, RecordId};
pub use value::{Dag, DagArgument, Data, Value};

use crate::finding::Finding;
use crate::sources::SourceFile;
use crate::span::{FileId, Name, Span};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    pub root: FileId,
    /// Searched after the root's folder, and before that of the including file.
    pub include_dirs: Vec<PathBuf>,
    pub defines: Vec<String>,
    /// Every record that derives from one of these classes is loaded. With none, all are.
    pub wanted: &'static [&'static str],
    /// Makes the root a snippet: this file is included first, and unknown registers are inferred.
    pub snippet_prelude: Option<FileId>,
    /// The built-in prelude stands in for LLVM's headers, so an unknown class may be one of LLVM's.
    pub has_partial_headers: bool,
}

/// The wanted records, and whatever they refer to.
#[derive(Clone, Debug, Default)]
pub struct Records {
    slots: Vec<Option<Arc<Record>>>,
    /// In the order of definition.
    order: Vec<RecordId>,
    names: FxHashMap<Name, RecordId>,
    pub excerpts: Vec<Arc<Excerpt>>,
    pub findings: Vec<Finding>,
    /// The root and all that it includes, in the order of first inclusion.
    pub files: Vec<Arc<SourceFile>>,
    /// Each `include`'s string, and the file that it names.
    pub includes: Vec<(Span, FileId)>,
    /// This is a snippet or an include is missing, so a name that is not found may still exist.
    pub is_partial: bool,
}

impl Records {
    /// The loaded record of that name.
    pub fn named(&self, name: &str) -> Option<&Record> {
        self.names.get(&Name::from(name)).map(|&id| &self[id])
    }

    /// The record that a value refers to.
    pub fn of(&self, value: &Value) -> Option<&Record> {
        value.as_record().map(|id| &self[id])
    }

    /// In the order of definition, anonymous ones included.
    pub fn all(&self) -> impl Iterator<Item = &Record> {
        self.order.iter().map(|&id| &self[id])
    }

    /// In the order of definition, anonymous ones included. Complete only for a wanted class.
    pub fn derived_from(&self, class: &str) -> impl Iterator<Item = &Record> + use<'_> {
        let class = Name::from(class);
        self.all().filter(move |record| record.classes.contains(&class))
    }

    /// Whether the records of these classes, and all that they refer to, are the very ones of an
    /// earlier load, with the same ids and spans.
    pub fn unchanged_since(&self, earlier: &Records, classes: &[&str]) -> bool {
        classes.iter().all(|class| {
            let now = self.derived_from(class).map(std::ptr::from_ref);
            now.eq(earlier.derived_from(class).map(std::ptr::from_ref))
        })
    }
}

impl std::ops::Index<RecordId> for Records {
    type Output = Record;

    fn index(&self, id: RecordId) -> &Record {
        self.slots[id.0 as usize].as_deref().expect("a value refers only to live records")
    }
}

#[cfg(test)]
mod tests;
