//! Changes to an ABI that are intended. A digest of the new ABI decides; the witnesses beside it are for reviewers.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cclint_checker::backend::Backend;
use cclint_checker::diff::{self, Verdict};
use cclint_checker::render::story;
use cclint_checker::sources::decode;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Answer;
use crate::{paths, terminal};

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u64,
    accepted: Vec<AcceptedChange>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct AcceptedChange {
    /// The root, from the file's folder.
    backend: String,
    /// The machines and conventions that the comparison kept to.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    scope: String,
    abi: String,
    #[serde(default)]
    changes: Vec<String>,
}

/// Today's ABI of one backend, and the file that may accept it.
pub struct Record {
    path: PathBuf,
    entry: AcceptedChange,
}

impl Record {
    pub fn new(path: &Path, backend: &Backend, conventions: &[String]) -> Self {
        let machines = backend.config.chosen_machines(&Default::default()).unwrap_or_default();
        let scope = machines
            .iter()
            .map(|it| it.flags())
            .chain(backend.config.settings.calling_conv.clone())
            .chain(conventions.iter().cloned())
            .join("; ");
        let root = paths::relative(path.parent().unwrap_or(path), backend.loaded.root.path());
        Self {
            path: path.to_owned(),
            entry: AcceptedChange { backend: root, scope, abi: diff::digest(backend), changes: Vec::new() },
        }
    }

    /// A file that does not exist yet accepts nothing.
    fn entries(&self) -> Result<Vec<AcceptedChange>> {
        let read = || {
            let stored: serde_json::Value = serde_json::from_str(&decode(&std::fs::read(&self.path)?))?;
            let version = &stored["version"];
            ensure!(*version == VERSION, "its version is {version}, and this cclint reads version {VERSION}");
            Ok(Stored::deserialize(stored)?.accepted)
        };
        if self.path.exists() {
            read().with_context(|| format!("cannot read `{}`", paths::shown(&self.path)))
        } else {
            Ok(Vec::new())
        }
    }

    fn is_for_the_same(&self, other: &AcceptedChange) -> bool {
        (&self.entry.backend, &self.entry.scope) == (&other.backend, &other.scope)
    }

    pub fn is_saved(&self) -> Result<bool> {
        Ok(self.entries()?.iter().any(|it| self.is_for_the_same(it) && it.abi == self.entry.abi))
    }

    /// Takes the place of what was accepted for the same backend and scope.
    pub fn save(&self, answer: &Answer) -> Result<()> {
        let _lock = paths::lock(&self.path)?;
        let mut accepted = self.entries()?;
        accepted.retain(|it| !self.is_for_the_same(it));
        let changes = story::sections(&answer.comparison).iter().flat_map(story::Section::in_brief).collect();
        accepted.extend(
            (answer.verdict != Verdict::Equal).then(|| AcceptedChange { changes, ..self.entry.clone() }),
        );
        accepted.sort();
        let text = serde_json::to_string_pretty(&Stored { version: VERSION, accepted })?;
        paths::write_atomically(&self.path, format!("{text}\n").as_bytes())?;
        terminal::remark(format_args!("Wrote {}.", terminal::one_line(&paths::shown(&self.path))));
        Ok(())
    }
}
