//! Checks the backends of the inputs, in parallel.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use cclint_checker::backend::Backend;
use cclint_checker::finding::{Finding, Level};
use cclint_checker::report::{self, Checked};
use cclint_checker::sources::is_tablegen;
use cclint_checker::span::FileId;
use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;
use rayon::prelude::*;

use super::baseline::Baseline;
use super::discover::{Inputs, Project};
use crate::args::{CheckArgs, CheckFormat};
use crate::session::Session;

/// What came of one project.
pub struct CheckedProject<'a> {
    pub project: &'a Project,
    pub checked: Vec<Checked>,
    /// Kept only if reproducers or proofs of fixes are wanted, since a whole tree's take much memory.
    pub backends: Vec<Arc<Backend>>,
    pub findings: Vec<Finding>,
    /// How many more the baseline accepts.
    pub accepted: usize,
    /// The baseline's entries for these files that match no finding.
    pub stale: Vec<String>,
    /// How many more `--pedantic` would show.
    pub held_back: usize,
}

impl CheckedProject<'_> {
    pub fn has_failed(&self) -> bool {
        let fail_on = self.project.config.fail_on.unwrap_or(Level::Warning);
        self.findings.iter().any(|finding| finding.level >= fail_on)
    }

    /// Whether the file's findings were asked for. A root stands for its whole backend, but for
    /// the files that the search of its folder passed over.
    pub fn is_about(&self, file: FileId) -> bool {
        let Project { named, found, .. } = self.project;
        let was_passed_over = |root: FileId| {
            is_tablegen(file.path()) && root.path().parent().is_some_and(|top| file.path().starts_with(top))
        };
        let is_asked =
            |root: FileId| named.contains(&root) || found.contains(&root) && !was_passed_over(root);
        named.contains(&file)
            || found.contains(&file)
            || self.checked.iter().any(|backend| backend.files.contains(&file) && is_asked(backend.root))
    }
}

pub fn all<'a>(args: &CheckArgs, session: &Session, inputs: &'a Inputs) -> Result<Vec<CheckedProject<'a>>> {
    let has_folders = inputs.projects.iter().any(|project| !project.found.is_empty());
    let progress = if has_folders && !args.quiet { progress_bar()? } else { ProgressBar::hidden() };
    let outcomes: Vec<_> = inputs
        .projects
        .par_iter()
        .map(|each| project(args, session, each, inputs.projects.len() == 1, &progress))
        .collect();
    progress.finish_and_clear();
    outcomes.into_iter().collect()
}

/// It shows only on a terminal.
fn progress_bar() -> Result<ProgressBar> {
    Ok(ProgressBar::new(0)
        .with_style(ProgressStyle::with_template("Checking {bar:30} {pos}/{len} {wide_msg}")?))
}

fn project<'a>(
    args: &CheckArgs,
    session: &Session,
    project: &'a Project,
    is_only_project: bool,
    progress: &ProgressBar,
) -> Result<CheckedProject<'a>> {
    let roots = roots(session, project)?;
    let has_others = roots.len() > 1;
    let proves_fixes = args.fix || args.diff || matches!(args.format, CheckFormat::Json | CheckFormat::Sarif);
    progress.inc_length(roots.len() as u64);
    let check = |(root, loaded): (FileId, Option<Arc<Backend>>)| {
        progress.set_message(root.path().file_name().unwrap_or_default().to_string_lossy());
        let note = || session.workspace.loader().unbuilt_note(&session.sources, root, &project.config);
        if let Some(note) = (loaded.is_none() && has_others).then(note).flatten() {
            progress.inc(1);
            return Ok((Checked::passed_over(note), None));
        }
        let backend = loaded.map_or_else(|| session.backend(root, &project.config), Ok)?;
        let checked = Checked::of(&backend);
        backend.share_cpp_with(&session.sources);
        progress.inc(1);
        let claims_safe_fix =
            || backend.findings().iter().flat_map(|it| &it.fixes).any(|fix| !fix.changes_abi);
        let is_needed = args.repro.is_some() || proves_fixes && claims_safe_fix();
        // The process ends sooner if its only backend is never freed.
        if !has_others && !args.fix && !args.diff && is_only_project {
            std::mem::forget(backend.clone());
        }
        Ok((checked, is_needed.then_some(backend)))
    };
    let results: Vec<Result<_>> = roots.into_par_iter().with_max_len(1).map(check).collect();
    let (checked, backends): (Vec<_>, Vec<_>) = results.into_iter().process_results(|all| all.unzip())?;
    let backends = backends.into_iter().flatten().collect();
    let mut outcome = CheckedProject {
        project,
        checked,
        backends,
        findings: Vec::new(),
        accepted: 0,
        stale: Vec::new(),
        held_back: 0,
    };
    let config = &project.config;
    outcome.findings =
        report::with_pedantic(&session.sources, &outcome.checked, config, |file| outcome.is_about(file));
    if let Some(path) = config.baseline.as_deref().filter(|_| !args.update_baseline) {
        let (baseline, count) = (Baseline::read(path)?, outcome.findings.len());
        let is_checked = |file| outcome.is_about(file);
        let mut findings = outcome.findings.clone();
        outcome.stale = baseline.filter(&session.sources, &mut findings, is_checked);
        (outcome.accepted, outcome.findings) = (count - findings.len(), findings);
    }
    outcome.held_back = outcome.findings.extract_if(.., |it| it.is_pedantic && !args.update_baseline).count();
    for backend in outcome.backends.iter().filter(|_| proves_fixes) {
        backend.prove_fixes(outcome.findings.iter_mut().flat_map(|it| &mut it.fixes));
    }
    Ok(outcome)
}

/// Each root once. Finding those of a named file has already loaded them.
fn roots(session: &Session, project: &Project) -> Result<Vec<(FileId, Option<Arc<Backend>>)>> {
    let mut roots = BTreeMap::new();
    if !project.found.is_empty() {
        let files = project.found.iter().copied().collect_vec();
        let found = session.workspace.loader().roots_among(&session.sources, &files, &project.config);
        roots.extend(found.into_iter().map(|root| (root, None)));
    }
    for &file in &project.named {
        let backends = session.backends(file, &project.config)?;
        roots.extend(backends.into_iter().map(|backend| (backend.loaded.root, Some(backend))));
    }
    Ok(roots.into_iter().collect())
}
