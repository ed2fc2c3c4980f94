//! One backend, loaded: the questions that the command line and the server ask.

use std::sync::Arc;

use crate::config::{Config, Settings};
use crate::cpp::facts::Facts;
use crate::cpp::source::CppSources;
use crate::finding::Finding;
use crate::layout::Layout;
use crate::span::{FileId, Name};
use crate::target::Target;
use crate::types::Signature;

#[derive(Debug)]
pub struct Backend {
    pub root: FileId,
    /// Every TableGen file that the root pulls in.
    pub files: Vec<FileId>,
    pub config: Config,
    pub target: Arc<Target>,
    pub cpp: Arc<CppSources>,
    pub facts: Arc<Facts>,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct QueryError(pub String);

impl Backend {
    /// Every finding, at its lint's own level and before `allow` comments are applied.
    pub fn findings(&self) -> Vec<Finding> {
        Vec::new()
    }

    /// The convention of that name, or without one the main convention for arguments.
    pub fn convention(&self, _name: Option<&str>) -> Result<Name, QueryError> {
        todo!()
    }

    /// `settings` override the configuration.
    pub fn layout(
        &self,
        _convention: Name,
        _signature: &Signature,
        _settings: &Settings,
    ) -> Result<Layout, QueryError> {
        todo!()
    }
}
