//! The findings that an editor shows.

use std::hash::BuildHasher;

use cclint_syntax::{Entry, Macros, Preprocessor, Range, SyntaxError, parse_entry};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{OpenFile, lock};
use crate::cancellation::Cancellation;
use crate::finding::{Finding, Level};
use crate::render;
use crate::report::{self, Checked};
use crate::span::Span;

const SYNTAX: &str = "syntax";

impl OpenFile {
    /// Says that `findings` is about to be called, so that a hover leaves the exploration to it.
    pub fn announce_check(&self) {
        self.check.set(true);
    }

    /// Does the work of `findings`, and gives whether it came to its end.
    pub fn check_unless(&self, cancellation: &Cancellation) -> bool {
        let is_checked =
            self.standing().is_none() && !self.id().is_llvm_header() && self.describes_a_backend();
        let backends = if is_checked { self.backends() } else { &[] }.iter();
        let is_done =
            Cancellation::catch(|| backends.for_each(|it| _ = it.findings_unless(cancellation))).is_some();
        self.check.set(false);
        is_done
    }

    /// Those of every file of its backends, and this file's syntax errors.
    pub fn findings(&self) -> &[Finding] {
        self.findings.get_or_init(|| {
            let report =
                |checked: &[Checked]| report::for_files(&self.sources, checked, &self.config, |_| true);
            let anew = || match self.loaded() {
                _ if self.id().is_llvm_header() => Vec::new(),
                Ok(backends) if self.describes_a_backend() => report(&self.check_anew(backends)),
                Ok(_) => Vec::new(),
                Err(error) => {
                    vec![Finding::new("missing-include", Level::Error, self.point(0), error.to_string())]
                }
            };
            let mut findings = self.standing().map_or_else(anew, |(_, checked)| report(checked));
            if !self.config.excludes(self.id().path()) && self.config.lints.get(SYNTAX) != Some(&None) {
                self.add_syntax_errors(&mut findings);
            }
            self.check.set(false);
            findings
        })
    }

    /// TableGen for MLIR or Clang needs classes and headers that we know nothing of.
    fn describes_a_backend(&self) -> bool {
        let mut targets = self.backends().iter().map(|backend| &backend.target);
        targets.any(|target| !target.conventions.is_empty() || !target.registers.is_empty())
    }

    /// The loader reports only those in the statements that it needs.
    fn add_syntax_errors(&self, findings: &mut Vec<Finding>) {
        let known: FxHashSet<_> = findings.iter().filter(|it| it.lint == SYNTAX).map(|it| it.span).collect();
        let errors =
            self.syntax_errors().iter().map(|error| (self.outline.span(error.range), &error.message));
        let new = errors.filter(|(span, _)| !known.contains(span));
        findings.extend(new.map(|(span, message)| Finding::new(SYNTAX, Level::Error, span, message)));
    }

    pub(super) fn syntax_errors(&self) -> &[SyntaxError] {
        self.syntax_errors.get_or_init(|| self.find_syntax_errors())
    }

    /// Parses only the statements that were not there, or not sound, the last time.
    fn find_syntax_errors(&self) -> Vec<SyntaxError> {
        let mut macros: Macros = self.config.define.iter().cloned().collect();
        let preprocessed = Preprocessor::new(self.text(), &self.outline.skim).finish(&mut macros);
        let (inactive, mut errors) = (preprocessed.inactive, preprocessed.errors);
        let is_active =
            |entry: &&Entry| !inactive.iter().any(|it| it.bytes().contains(&entry.range.bytes().start));
        let has_gap = |whole: Range| inactive.iter().any(|it| whole.bytes().contains(&it.bytes().start));

        let earlier = lock(&self.caches.sound_statements).remove(&self.id()).unwrap_or_default();
        let mut sound = FxHashSet::default();
        for entry in self.outline.skim.entries.iter().filter(is_active) {
            let hash =
                (!has_gap(entry.range)).then(|| FxBuildHasher.hash_one(self.outline.slice(entry.range)));
            let found = match hash {
                Some(hash) if earlier.contains(&hash) => Vec::new(),
                _ => parse_entry(self.text(), entry, &inactive).1,
            };
            sound.extend(hash.filter(|_| found.is_empty()));
            errors.extend(found);
        }
        lock(&self.caches.sound_statements).insert(self.id(), sound);
        errors
    }
}

/// The finding's message, witness and help, as plain text.
pub fn message(finding: &Finding) -> String {
    let witness = finding.witness.iter().map(|it| {
        let machine = it.machine_flags().map(|flags| format!(" when {flags}")).unwrap_or_default();
        format!("for example: {} = {}{machine}", render::title(it), it.places())
    });
    let help = finding.help.iter().map(|help| format!("help: {help}"));
    itertools::join([finding.message.clone()].into_iter().chain(witness).chain(help), "\n")
}

/// Whether an editor should grey out what it points at.
pub fn marks_dead_code(finding: &Finding) -> bool {
    report::DEAD_CODE_LINTS.contains(&finding.lint)
        || matches!(finding.lint, "illegal-type-rule" | "unused-allow")
}

/// What to underline. An editor may draw a note over a warning, so a finding keeps out of graver ones.
pub fn underlined(finding: &Finding, all: &[Finding]) -> Span {
    let own = finding.span;
    let overlaps = |span: &Span| span.file == own.file && span.start < own.end && own.start < span.end;
    let graver = || all.iter().filter(|it| it.level > finding.level).map(|it| it.span).filter(overlaps);
    match graver().map(|it| it.start).min().zip(graver().map(|it| it.end).max()) {
        None => own,
        Some((start, _)) if start > own.start => Span { end: start, ..own },
        Some((_, end)) => Span { start: end, end: end.max(own.end), ..own },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::span::FileId;

    #[test]
    fn a_note_keeps_out_of_a_warning() {
        let finding =
            |level, range| Finding::new("a", level, Span::new(FileId::new("/a.td".as_ref()), range), "");
        let all = [finding(Level::Warning, 10..20)];
        let of_note = |range| underlined(&finding(Level::Note, range), &all).range();
        assert_eq!(
            [0..30, 10..30, 10..20, 12..14, 20..30].map(of_note),
            [0..10, 20..30, 20..20, 20..20, 20..30]
        );
        assert_eq!(underlined(&finding(Level::Error, 0..30), &all).range(), 0..30);
    }
}
