//! From all that the lints found to what the user sees: `allow` comments, lint levels and
//! exclusions are applied here, so the command line and the server agree.

mod allow;
mod respelling;

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::backend::Backend;
use crate::config::Config;
use crate::cpp::Shift;
use crate::finding::{Finding, Label, Level};
use crate::sources::Sources;
use crate::span::{FileId, Name, Span};

/// These say that nothing uses a piece of code, which is true only if it is true of every root.
pub(crate) const DEAD_CODE_LINTS: [&str; 3] = ["unreachable-rule", "unreachable-type", "unused-convention"];

/// What a report needs of one backend, which can then be dropped.
#[derive(Clone, Debug)]
pub struct Checked {
    pub root: FileId,
    /// The root and what it includes, without LLVM's headers.
    pub files: Vec<FileId>,
    /// Where each convention is named.
    pub conventions: FxHashMap<Name, Span>,
    /// Those written wholly in C++ too.
    pub convention_names: Vec<Name>,
    pub is_passed_over: bool,
    findings: Vec<Finding>,
    /// The front-end errors, which make every other result unsure.
    faults: Vec<Finding>,
}

impl Checked {
    /// Runs the lints.
    pub fn of(backend: &Backend) -> Self {
        let loaded = &backend.loaded;
        let errors = loaded.problems.iter().filter(|problem| problem.level == Level::Error);
        let errors: FxHashSet<_> = errors.map(|error| (error.lint, error.span)).collect();
        let is_fault = |it: &Finding| it.level == Level::Error && errors.contains(&(it.lint, it.span));
        let (faults, findings): (Vec<_>, Vec<_>) = backend.findings().iter().cloned().partition(is_fault);
        let is_users = |file: FileId| file == loaded.root || !file.is_llvm_header();
        let conventions = backend.target.conventions.iter().map(|each| (each.name, each.span));
        Self {
            root: loaded.root,
            files: loaded.files.iter().copied().filter(|&file| is_users(file)).collect(),
            conventions: conventions.collect(),
            convention_names: backend.convention_names(),
            is_passed_over: false,
            findings: findings.into_iter().filter(|finding| is_users(finding.span.file)).collect(),
            faults: faults.into_iter().map(|fault| out_of_headers(fault, loaded.root)).collect(),
        }
    }

    /// A root of which there is only this to say.
    pub fn passed_over(note: Finding) -> Self {
        let (root, (conventions, convention_names, faults)) = (note.span.file, Default::default());
        Self {
            root,
            files: vec![root],
            conventions,
            convention_names,
            is_passed_over: true,
            findings: vec![note],
            faults,
        }
    }

    /// After an edit that has only moved some C++. `None` if a sentence names a line that may have moved.
    pub(crate) fn shifted(mut self, shift: Shift) -> Option<Self> {
        let line_of_file = format!("{}:", shift.file.path().file_name()?.display());
        let names_a_line = || self.all().flat_map(Finding::texts).any(|text| text.contains(&line_of_file));
        (!(shift.moves_lines && names_a_line())).then_some(())?;
        self.findings.iter_mut().flat_map(Finding::spans_mut).for_each(|span| shift.apply(span));
        Some(self)
    }

    fn all(&self) -> impl Iterator<Item = &Finding> {
        self.faults.iter().chain(&self.findings)
    }

    /// The name of the convention that a finding is about, where it is defined.
    fn convention_of(&self, finding: &Finding) -> Option<Span> {
        self.conventions.get(&finding.convention?).copied()
    }

    /// A finding in the C++ belongs with its convention.
    fn home_of(&self, finding: &Finding) -> FileId {
        match self.files.contains(&finding.span.file) {
            true => finding.span.file,
            false => self.convention_of(finding).map_or(self.root, |name| name.file),
        }
    }
}

/// Moves a fault that surfaced in LLVM's headers to the user's code that led there.
fn out_of_headers(mut fault: Finding, root: FileId) -> Finding {
    if fault.span.file != root && fault.span.file.is_llvm_header() {
        let cause = fault.related.iter().position(|label| !label.span.file.is_llvm_header());
        let span = cause.map_or(Span::new(root, 0..0), |index| fault.related.remove(index).span);
        let inner = std::mem::replace(&mut fault.span, span);
        fault.related.push(Label { span: inner, message: "in this header".to_owned() });
    }
    fault
}

/// The findings of every file of these backends.
pub fn for_backends(sources: &Sources, backends: &[Arc<Backend>], config: &Config) -> Vec<Finding> {
    let checked = backends.iter().map(|backend| Checked::of(backend)).collect_vec();
    for_files(sources, &checked, config, |_| true)
}

/// The findings of the wanted files and all front-end errors, each once, in order of place.
pub fn for_files(
    sources: &Sources,
    backends: &[Checked],
    config: &Config,
    is_wanted: impl Fn(FileId) -> bool,
) -> Vec<Finding> {
    let mut findings = with_pedantic(sources, backends, config, is_wanted);
    findings.retain(|finding| !finding.is_pedantic);
    findings
}

/// The same, with the notes that the settings hold back, which alone are still `is_pedantic`.
pub fn with_pedantic(
    sources: &Sources,
    backends: &[Checked],
    config: &Config,
    is_wanted: impl Fn(FileId) -> bool,
) -> Vec<Finding> {
    let is_wanted = |file: FileId| is_wanted(file) && !config.excludes(file.path());
    let mut allows = allow::Allows::new(sources);
    let mut reported_earlier = FxHashSet::default();
    let mut findings = Vec::new();
    for backend in backends {
        let is_needed = backend.files.iter().any(|&file| is_wanted(file));
        let faults = backend.faults.iter().filter(|_| is_needed);
        let own = backend.findings.iter().filter(|finding| is_wanted(backend.home_of(finding)));
        let shown = (faults.chain(own))
            .filter(|finding| holds_for_every_root(finding, backends))
            .filter(|finding| !allows.silence(finding, backend.convention_of(finding)))
            .filter(|finding| !reported_earlier.contains(&(finding.lint, finding.span)));
        findings.extend(shown.cloned());
        reported_earlier.extend(backend.all().map(|finding| (finding.lint, finding.span)));
    }
    for file in backends.iter().flat_map(|backend| &backend.files).unique().filter(|&&file| is_wanted(file)) {
        let is_sound = |backend: &Checked| backend.faults.is_empty() || !backend.files.contains(file);
        findings.extend(allows.unused(*file, backends.iter().all(is_sound)));
    }
    let respelled = |finding: Finding| {
        let fix = respelling::fix(sources, &finding);
        finding.fix(fix)
    };
    let mut findings =
        findings.into_iter().filter_map(|it| at_its_level(it, config)).map(respelled).collect();
    sort(&mut findings);
    findings
}

/// Puts findings in order of place, and drops repeats.
pub fn sort(findings: &mut Vec<Finding>) {
    fn key(finding: &Finding) -> impl Ord + '_ {
        let Span { file, start, end } = finding.span;
        (file.path(), start, std::cmp::Reverse(finding.level), end, finding.lint, &finding.message)
    }
    findings.sort_by(|a, b| key(a).cmp(&key(b)));
    findings.dedup_by(|a, b| key(a) == key(b));
}

fn holds_for_every_root(finding: &Finding, backends: &[Checked]) -> bool {
    let agrees = |backend: &Checked| {
        backend.findings.iter().any(|other| (other.lint, other.span) == (finding.lint, finding.span))
    };
    let mut roots = backends.iter().filter(|backend| backend.files.contains(&finding.span.file));
    backends.len() == 1 || !DEAD_CODE_LINTS.contains(&finding.lint) || roots.all(agrees)
}

fn at_its_level(finding: Finding, config: &Config) -> Option<Finding> {
    let level = config.lints.get(finding.lint).copied().unwrap_or(Some(finding.level))?;
    let is_pedantic = finding.is_pedantic && !config.is_pedantic && !config.lints.contains_key(finding.lint);
    (level >= config.min_level.unwrap_or(Level::Note)).then_some(Finding { level, is_pedantic, ..finding })
}
