//! Loads backends, and reuses whatever an edit has not touched.

use std::sync::Arc;

use crate::backend::Backend;
use crate::config::Config;
use crate::sources::Sources;
use crate::span::FileId;

#[derive(Debug, Default)]
pub struct Workspace {}

impl Workspace {
    /// The backends that a TableGen file belongs to, one for each root; at least one.
    pub fn backends(
        &self,
        _sources: &Sources,
        _file: FileId,
        _config: &Config,
    ) -> std::io::Result<Vec<Arc<Backend>>> {
        todo!()
    }
}
