//! What a check says on standard error, beside its findings.

use std::path::Path;

use anyhow::{Result, bail};
use cclint_checker::finding::{Finding, Level};
use cclint_checker::report::Checked;
use cclint_checker::span::Span;
use itertools::Itertools;

use super::discover::Inputs;
use super::lint::Outcome;
use crate::paths;
use crate::terminal::{self, counted};

/// Says which paths hold no convention. Folders with no backend at all are a mistake, which must
/// not let a CI job pass.
pub fn warn_of_idle_paths(inputs: &Inputs, outcomes: &[Outcome]) -> Result<()> {
    let backends = || outcomes.iter().flat_map(|outcome| &outcome.checked);
    let idle = inputs.paths.iter().filter(|path| !backends().any(|backend| has_convention(backend, path)));
    let remarks =
        idle.map(|path| match inputs.projects.iter().any(|project| project.config.excludes(path)) {
            true => format!("`{}` is excluded", paths::shown(path)),
            false => format!("there is no calling convention in `{}`", paths::shown(path)),
        });
    if backends().next().is_none() && inputs.paths.iter().all(|path| path.is_dir()) {
        bail!("{}", remarks.format("\n"));
    }
    remarks.for_each(terminal::warning);
    Ok(())
}

fn has_convention(backend: &Checked, path: &Path) -> bool {
    let is_inside = |name: &Span| name.file.path().starts_with(path);
    backend.conventions.values().any(is_inside)
        || backend.root.path().starts_with(path) && backend.has_conventions
}

/// `Checked 3 conventions in 1 backend: 1 error, 2 notes.`
pub fn totals(findings: &[Finding], outcomes: &[Outcome]) -> String {
    let backends = outcomes.iter().flat_map(|outcome| &outcome.checked).count();
    let conventions = outcomes.iter().flat_map(|outcome| {
        let all = outcome.checked.iter().flat_map(|backend| &backend.conventions);
        all.filter(|(_, name)| outcome.is_about(name.file))
    });
    let checked = format!(
        "{} in {}",
        counted(conventions.unique().count(), "convention"),
        counted(backends, "backend")
    );
    let by_level = findings.iter().counts_by(|finding| finding.level);
    let levels = [Level::Error, Level::Warning, Level::Note].into_iter();
    let mut counts =
        levels.filter_map(|level| Some(counted(*by_level.get(&level)?, level.name()))).collect_vec();
    if counts.is_empty() {
        counts.push("no findings".to_owned());
    }
    let accepted: usize = outcomes.iter().map(|outcome| outcome.accepted).sum();
    if accepted > 0 {
        counts.push(format!("{accepted} accepted by the baseline"));
    }
    format!("Checked {checked}: {}.{}", counts.join(", "), fixable(findings))
}

fn fixable(findings: &[Finding]) -> String {
    let fixes = findings.iter().filter_map(|finding| finding.fixes.first());
    let (changing, safe): (Vec<_>, Vec<_>) = fixes.partition(|fix| fix.changes_abi);
    match (safe.len(), changing.len()) {
        (0, 0) => String::new(),
        (safe, 0) => format!(" --fix mends {safe}."),
        (0, changing) => format!(" --fix --unsafe-fixes mends {changing}."),
        (safe, changing) => format!(" --fix mends {safe}, and with --unsafe-fixes {changing} more."),
    }
}
