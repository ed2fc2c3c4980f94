//! Each feature's plain data in the protocol's types.

pub mod editing;
pub mod navigation;
pub mod preview;
pub mod reading;
pub mod semantic_tokens;
pub mod symbols;
pub mod typing;

use cclint_checker::ide::OpenFile;
use cclint_checker::span::Span;
use tower_lsp::lsp_types::Range;

use crate::capabilities::Supports;
use crate::places::Places;
use crate::snapshot::Snapshot;
use crate::text::Text;

/// The file that a request is about.
pub struct Request<'a> {
    pub file: &'a OpenFile,
    pub text: Text,
    pub places: Places<'a>,
    pub supports: Supports,
}

impl<'a> Request<'a> {
    pub fn new(snapshot: &'a Snapshot, file: &'a OpenFile) -> Option<Self> {
        let places = Places::new(&snapshot.inputs);
        Some(Self {
            file,
            text: places.text(file.id())?,
            places,
            supports: Supports::of(&snapshot.inputs.client),
        })
    }

    /// Of a span in this file.
    fn range(&self, span: Span) -> Range {
        self.text.range(span.range())
    }
}
