//! What a check says on standard error, beside its findings.

use std::path::Path;

use anyhow::{Result, bail};
use cclint_checker::finding::{Finding, Level};
use cclint_checker::report::Checked;
use cclint_checker::span::{FileId, Span};
use cclint_checker::spelling::did_you_mean;
use itertools::Itertools;

use super::discover::Inputs;
use super::lint::CheckedProject;
use crate::paths;
use crate::terminal::{self, counted};

const MOST_STALE_ENTRIES: usize = 5;

/// Says which paths hold no convention. Folders with no backend at all are a mistake, which must
/// not let a CI job pass.
pub fn warn_of_idle_paths(inputs: &Inputs, outcomes: &[CheckedProject]) -> Result<()> {
    let backends = || outcomes.iter().flat_map(|outcome| &outcome.checked);
    let idle = inputs.paths.iter().filter(|path| !backends().any(|backend| has_convention(backend, path)));
    let remarks =
        idle.map(|path| match inputs.projects.iter().any(|project| project.config.excludes(path)) {
            true => format!("`{}` is excluded", paths::shown(path)),
            false => {
                let own = backends().find(|backend| backend.files.iter().any(|file| file.path() == path));
                let hint = own.and_then(where_conventions_are).unwrap_or_default();
                format!("there is no calling convention in `{}`{hint}", paths::shown(path))
            }
        });
    if backends().next().is_none()
        && inputs.paths.iter().map(|path| path.is_dir()).all_equal_value() == Ok(true)
    {
        bail!("{}", remarks.format("\n"));
    }
    remarks.for_each(terminal::warning);
    Ok(())
}

fn has_convention(backend: &Checked, path: &Path) -> bool {
    let is_inside = |name: &Span| name.file.path().starts_with(path);
    backend.conventions.values().any(is_inside)
        || backend.root.path().starts_with(path) && !backend.convention_names.is_empty()
}

fn where_conventions_are(backend: &Checked) -> Option<String> {
    let place = match backend.conventions.values().map(|name| name.file.path()).min() {
        Some(file) => format!("`{}`", paths::shown(file)),
        None => backend.convention_names.first().map(|_| "C++".to_owned())?,
    };
    Some(format!("; its backend's are in {place}"))
}

/// Says which tables of a configuration are for no convention. One that lies above the backends
/// that were checked may be meant for others.
pub fn warn_of_idle_tables(inputs: &Inputs, outcome: &CheckedProject) {
    let is_beside_root =
        |file: FileId| outcome.checked.iter().any(|it| it.root.path().parent() == file.path().parent());
    let Some(file) = outcome.project.config_file.filter(|&file| inputs.covers(file) || is_beside_root(file))
    else {
        return;
    };
    let known = || outcome.checked.iter().flat_map(|backend| &backend.convention_names).map(|name| &**name);
    for name in outcome.project.config.conventions.keys().filter(|name| !known().contains(&name.as_str())) {
        let (file, hint) = (paths::shown(file.path()), did_you_mean(name, known()));
        terminal::warning(format_args!("{file}: no calling convention is named `{name}`{hint}"));
    }
}

/// An entry that accepts nothing today would hide the fault if it came back.
pub fn warn_of_stale_entries(outcomes: &[CheckedProject]) {
    let stale = outcomes.iter().flat_map(|outcome| &outcome.stale).unique().collect_vec();
    if !stale.is_empty() {
        let listed = stale.iter().take(MOST_STALE_ENTRIES).join("; ");
        let more = if stale.len() > MOST_STALE_ENTRIES {
            format!("; and {} more", stale.len() - MOST_STALE_ENTRIES)
        } else {
            String::new()
        };
        terminal::warning(format_args!(
            "the baseline accepts what is no longer found: {listed}{more}; --update-baseline drops it"
        ));
    }
}

/// `Checked 3 conventions in 1 backend: 1 error, 2 notes.`
pub fn totals(findings: &[Finding], inputs: &Inputs, outcomes: &[CheckedProject]) -> String {
    let backends =
        outcomes.iter().flat_map(|outcome| &outcome.checked).filter(|it| !it.is_passed_over).count();
    let conventions = outcomes.iter().flat_map(|outcome| {
        let places = outcome.checked.iter().flat_map(|backend| {
            let home = |name| backend.conventions.get(name).map_or(backend.root, |span| span.file);
            backend.convention_names.iter().map(move |name| (name, home(name)))
        });
        places.filter(|&(_, file)| outcome.is_about(file))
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
    let held_back: usize = outcomes.iter().map(|outcome| outcome.held_back).sum();
    if held_back > 0 {
        counts.push(format!("{} with --pedantic", counted(held_back, "more note")));
    }
    format!("Checked {checked}: {}.{}", counts.join(", "), fixable(inputs, outcomes))
}

fn fixable(inputs: &Inputs, outcomes: &[CheckedProject]) -> String {
    let (named, others): (Vec<_>, Vec<_>) = super::fix::offered(outcomes)
        .unique_by(|(_, fix)| fix.edits.iter().map(|it| (it.span, &it.text)).collect_vec())
        .partition(|it| inputs.covers(it.0));
    let changing = named.iter().filter(|(_, fix)| fix.changes_abi).count();
    let offer = match (named.len() - changing, changing) {
        (0, 0) => String::new(),
        (safe, 0) => format!(" --fix may mend {safe}."),
        (0, changing) => format!(" --fix --unsafe-fixes mends {changing}."),
        (safe, changing) => format!(" --fix may mend {safe}, and with --unsafe-fixes {changing} more."),
    };
    let others =
        others.iter().map(|(file, _)| format!("`{}`", paths::shown(file.path()))).sorted().dedup().join(", ");
    if others.is_empty() || inputs.stdin.is_some() {
        offer
    } else {
        format!("{offer} --fix edits {others} only if named.")
    }
}
