//! What llvm-tblgen cannot show. Values are compared with it in tests/llvm/evaluator.rs.

mod edits;
mod findings;
mod intrinsics;
mod limits;
mod selection;
mod versions;

use std::path::Path;

use super::{Loader, Records, Request, Value};
use crate::sources::Sources;
use crate::span::{FileId, Span};

/// Files that exist only as buffers. The root is root.td, and records of class `Wanted` are loaded.
struct Project {
    sources: Sources,
    loader: Loader,
    request: Request,
}

impl Project {
    fn new(root: &str) -> Self {
        let request = Request {
            root: file("root.td"),
            include_dirs: Vec::new(),
            defines: Vec::new(),
            wanted: &["Wanted"],
            snippet_prelude: None,
            has_partial_headers: false,
        };
        Self { sources: Sources::default(), loader: Loader::default(), request }.with("root.td", root)
    }

    fn with(mut self, name: &str, text: &str) -> Self {
        self.edit(name, text);
        self
    }

    fn edit(&mut self, name: &str, text: &str) {
        self.sources.set_buffer(file(name), text.to_owned());
    }

    fn load(&self) -> Records {
        self.loader.load(&self.sources, &self.request).unwrap()
    }

    fn text(&self, span: Span) -> String {
        self.sources.read(span.file).unwrap().slice(span).to_owned()
    }

    /// Each as `lint at text: message`.
    fn describe(&self, records: &Records) -> Vec<String> {
        let findings = records.findings.iter();
        findings
            .map(|finding| format!("{} at {}: {}", finding.lint, self.text(finding.span), finding.message))
            .collect()
    }

    fn findings(&self) -> Vec<String> {
        self.describe(&self.load())
    }
}

fn file(name: &str) -> FileId {
    FileId::new(&std::path::absolute(Path::new("no such folder").join(name)).unwrap())
}

fn names(records: &Records) -> Vec<&str> {
    records.all().map(|record| &*record.name).filter(|name| !name.starts_with("anonymous")).collect()
}

fn field<'r>(records: &'r Records, record: &str, field: &str) -> &'r Value {
    records.named(record).unwrap().field(field).unwrap()
}
