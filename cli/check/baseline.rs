//! Findings that have been accepted. Each is known by its code and not by its line, so it stays
//! accepted when it moves or is laid out anew.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cclint_checker::finding::Finding;
use cclint_checker::sources::{Sources, decode};
use cclint_checker::span::FileId;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::lint::CheckedProject;
use crate::paths;
use crate::terminal::{self, counted};

const VERSION: u64 = 1;

/// How much of a finding's code identifies it, so that a long one survives edits further down.
const CODE_CHARACTERS: usize = 120;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u64,
    /// One entry accepts one finding.
    findings: Vec<AcceptedFinding>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
struct AcceptedFinding {
    /// From the baseline's folder.
    file: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    convention: Option<String>,
    lint: String,
    /// Without white space.
    code: String,
    /// The last argument of the witness, which tells apart the findings of one place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    argument: Option<String>,
}

impl AcceptedFinding {
    /// What is left of it without its witness.
    fn place(&self) -> [String; 3] {
        [self.file.clone(), self.lint.clone(), self.code.clone()]
    }
}

pub struct Baseline {
    folder: PathBuf,
    entries: Vec<AcceptedFinding>,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        ensure!(path.is_file(), "there is no baseline `{}`; --update-baseline writes it", paths::shown(path));
        let read = || {
            let stored: serde_json::Value = serde_json::from_str(&decode(&std::fs::read(path)?))?;
            let version = &stored["version"];
            ensure!(*version == VERSION, "its version is {version}, and this cclint reads version {VERSION}");
            Ok(Self { entries: Stored::deserialize(stored)?.findings, ..Self::empty(path)? })
        };
        read().with_context(|| format!("cannot read the baseline `{}`", paths::shown(path)))
    }

    fn empty(path: &Path) -> Result<Self> {
        Ok(Self { folder: paths::existing(path.parent().unwrap_or(path))?, entries: Vec::new() })
    }

    /// Removes the accepted findings, and describes the entries that match none though their file
    /// was checked or is gone.
    pub fn filter(
        &self,
        sources: &Sources,
        findings: &mut Vec<Finding>,
        is_checked: impl Fn(FileId) -> bool,
    ) -> Vec<String> {
        let mut unused: HashMap<&AcceptedFinding, usize> = self.entries.iter().counts();
        let is_accepted = |finding: &mut Finding| {
            let count = unused.get_mut(&self.entry(sources, finding)).filter(|count| **count > 0);
            count.map(|count| *count -= 1).is_some()
        };
        findings.extract_if(.., is_accepted).for_each(drop);
        // A better witness may end in another argument, or come by another convention.
        let mut unused =
            unused.into_iter().flat_map(|(entry, count)| std::iter::repeat_n(entry.place(), count)).counts();
        let is_still_accepted = |finding: &mut Finding| {
            let count = unused.get_mut(&self.entry(sources, finding).place()).filter(|count| **count > 0);
            count.map(|count| *count -= 1).is_some()
        };
        findings.extract_if(.., is_still_accepted).for_each(drop);
        let is_stale = |([file, ..], count): &([String; 3], usize)| {
            let file = sources.id(&self.folder.join(file));
            *count > 0 && (is_checked(file) || !sources.exists(file.path()))
        };
        unused
            .into_iter()
            .filter(is_stale)
            .sorted()
            .map(|([file, lint, code], _)| format!("{lint} in {file} at `{code}`"))
            .collect()
    }

    fn entry(&self, sources: &Sources, finding: &Finding) -> AcceptedFinding {
        let source = sources.read(finding.span.file);
        let code =
            source.as_ref().ok().and_then(|file| file.text.get(finding.span.range())).unwrap_or_default();
        let argument = finding.witness.as_ref().and_then(|layout| layout.signature.arguments.last());
        AcceptedFinding {
            file: paths::relative(&self.folder, finding.span.file.path()),
            convention: finding.convention.map(|name| name.to_string()),
            lint: finding.lint.to_owned(),
            code: code.chars().filter(|character| !character.is_whitespace()).take(CODE_CHARACTERS).collect(),
            argument: argument.map(ToString::to_string),
        }
    }

    /// Replaces the entries of the files that were checked, and drops those of files that are gone.
    fn accept(&mut self, sources: &Sources, outcomes: &[&CheckedProject]) {
        let findings = || outcomes.iter().flat_map(|outcome| &outcome.findings);
        self.entries.retain(|entry| {
            let file = sources.id(&self.folder.join(&entry.file));
            let was_checked = outcomes.iter().any(|outcome| outcome.is_about(file))
                || findings().any(|finding| finding.span.file == file);
            sources.exists(file.path()) && !was_checked
        });
        let fresh = findings().map(|finding| self.entry(sources, finding)).collect_vec();
        self.entries.extend(fresh);
        self.entries.sort();
    }
}

pub fn update(sources: &Sources, outcomes: &[CheckedProject]) -> Result<()> {
    let mut by_baseline: BTreeMap<&Path, Vec<&CheckedProject>> = BTreeMap::new();
    for outcome in outcomes {
        let path = outcome.project.config.baseline.as_deref();
        let path = path.context("--update-baseline needs --baseline FILE, or `baseline` in cclint.toml")?;
        by_baseline.entry(path).or_default().push(outcome);
    }
    for (path, outcomes) in by_baseline {
        let _lock = paths::lock(path)?;
        let mut baseline = if path.exists() { Baseline::read(path)? } else { Baseline::empty(path)? };
        baseline.accept(sources, &outcomes);
        let count = counted(baseline.entries.len(), "finding");
        let text = serde_json::to_string_pretty(&Stored { version: VERSION, findings: baseline.entries })?;
        paths::write_atomically(path, format!("{text}\n").as_bytes())?;
        terminal::remark(format_args!("{} accepts {count}.", terminal::one_line(&paths::shown(path))));
    }
    Ok(())
}
