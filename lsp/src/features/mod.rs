//! Each feature's plain data in the protocol's types.

pub mod changes;
pub mod editing;
pub mod machines;
pub mod navigation;
pub mod preview;
pub mod reading;
pub mod semantic_tokens;
pub mod symbols;
pub mod typing;

use cclint_checker::ide::{CppFile, OpenFile};
use cclint_checker::span::{FileId, Span};
use tower_lsp::lsp_types::Range;

use crate::capabilities::Supports;
use crate::places::Places;
use crate::snapshot::Snapshot;
use crate::text::Text;

/// The file that a request is about.
pub struct Request<'a> {
    /// For a file that is not TableGen, the root of its backend.
    pub file: &'a OpenFile,
    pub id: FileId,
    pub text: Text,
    pub places: Places<'a>,
    pub supports: Supports,
}

impl<'a> Request<'a> {
    pub fn new(snapshot: &'a Snapshot, file: &'a OpenFile, id: FileId) -> Option<Self> {
        let places = Places::new(&snapshot.inputs);
        Some(Self { file, id, text: places.text(id)?, places, supports: snapshot.inputs.supports })
    }

    pub fn is_tablegen(&self) -> bool {
        self.id == self.file.id()
    }

    fn cpp(&self) -> Option<CppFile<'a>> {
        self.file.cpp_file(self.id)
    }

    /// Of a span in this file.
    fn range(&self, span: Span) -> Range {
        self.text.range(span.range())
    }
}
