//! Every lint, and the one registry that feeds `cclint explain`, the server, SARIF and the docs.

mod lint;

pub use lint::{Group, Lint};

use crate::backend::Backend;
use crate::finding::Finding;

/// In the order of the manual.
pub fn all() -> &'static [&'static Lint] {
    &[]
}

pub fn names() -> Vec<&'static str> {
    all().iter().map(|lint| lint.name).collect()
}

pub fn find(name: &str) -> Option<&'static Lint> {
    all().iter().copied().find(|lint| lint.name == name)
}

impl Backend {
    /// Every finding, at its lint's own level and before `allow` comments are applied.
    pub fn findings(&self) -> &[Finding] {
        self.findings.get_or_init(|| self.loaded.problems.clone())
    }
}
