//! Applies `allow` comments, and reports those that silence nothing.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::directives::{Allow, Directives};
use crate::finding::{Edit, Finding, Fix, Level};
use crate::lints;
use crate::sources::{SourceFile, Sources};
use crate::span::{FileId, Span, Spanned};
use crate::spelling::nearest;

const UNUSED_ALLOW: &str = "unused-allow";

struct Commented {
    source: Arc<SourceFile>,
    directives: Directives,
}

pub(super) struct Allows<'a> {
    sources: &'a Sources,
    files: FxHashMap<FileId, Option<Arc<Commented>>>,
    /// The lint names, in comments, that have silenced something.
    used: FxHashSet<Span>,
}

impl<'a> Allows<'a> {
    pub(super) fn new(sources: &'a Sources) -> Self {
        Self { sources, files: FxHashMap::default(), used: FxHashSet::default() }
    }

    fn file(&mut self, id: FileId) -> Option<Arc<Commented>> {
        let read = || {
            let source = self.sources.read_uncached(id).ok()?;
            let directives = Directives::of(&source);
            let has_any = !directives.allows.is_empty() || !directives.malformed.is_empty();
            has_any.then(|| Arc::new(Commented { source, directives }))
        };
        self.files.entry(id).or_insert_with(read).clone()
    }

    /// Whether a comment allows the finding, at its own place or at its convention's.
    pub(super) fn silence(&mut self, finding: &Finding, convention: Option<Span>) -> bool {
        let mut is_allowed = false;
        for place in [finding.span].into_iter().chain(convention) {
            let Some(file) = self.file(place.file) else { continue };
            let covering = file.directives.allows.iter().filter(|allow| covers(allow, place));
            for name in covering.flat_map(|allow| &allow.lints).filter(|name| name.value == finding.lint) {
                self.used.insert(name.span);
                is_allowed = true;
            }
        }
        is_allowed
    }

    /// The faulty directives of a file. Unless it `is_sound`, an error may hide what a comment
    /// would have silenced.
    pub(super) fn unused(&mut self, id: FileId, is_sound: bool) -> Vec<Finding> {
        let Some(file) = self.file(id) else { return Vec::new() };
        let malformed = file.directives.malformed.iter();
        let mut findings: Vec<_> = malformed.map(|problem| warning(problem.span, &problem.value)).collect();
        for allow in &file.directives.allows {
            for name in allow.lints.iter().filter(|name| name.value != UNUSED_ALLOW) {
                if lints::find(&name.value).is_none() {
                    findings.push(unknown_lint(name));
                } else if is_sound && !self.used.contains(&name.span) {
                    findings.push(silences_nothing(&file.source, allow, name));
                }
            }
        }
        findings.retain(|finding| !self.silence(finding, None));
        findings
    }
}

fn covers(allow: &Allow, place: Span) -> bool {
    allow.scope.range().contains(&(place.start as usize)) || allow.comment.contains(place)
}

fn warning(span: Span, message: impl Into<String>) -> Finding {
    Finding::new(UNUSED_ALLOW, Level::Warning, span, message)
}

fn unknown_lint(name: &Spanned<String>) -> Finding {
    let finding = warning(name.span, format!("no lint is named `{}`", name.value));
    match nearest(&name.value, lints::names()) {
        Some(meant) => with_fix(finding, format!("Write `{meant}`"), name.span, meant)
            .help(format!("did you mean `{meant}`?")),
        None => finding.help("`cclint explain` lists the lints"),
    }
}

fn silences_nothing(source: &SourceFile, allow: &Allow, name: &Spanned<String>) -> Finding {
    let finding = warning(name.span, format!("there is no `{}` finding here to allow", name.value))
        .help("remove it, or move it to the line before the rule or convention that it is meant for");
    let index = allow.lints.iter().position(|other| other.span == name.span).unwrap_or_default();
    let removed = match (allow.lints[..index].last(), allow.lints.get(index + 1)) {
        (_, Some(next)) => Span { end: next.span.start, ..name.span },
        (Some(previous), None) => Span { start: previous.span.end, ..name.span },
        (None, None) => with_its_space(source, allow.comment),
    };
    with_fix(finding, format!("Remove the unused `allow({})`", name.value), removed, "")
}

/// A comment and the blanks before it, and its line end if nothing else is on the line.
fn with_its_space(source: &SourceFile, comment: Span) -> Span {
    let before = source.text[..comment.start as usize].trim_end_matches([' ', '\t']);
    let after = source.text[comment.end as usize..].trim_start_matches([' ', '\t']);
    let next_line = after.strip_prefix("\r\n").or_else(|| after.strip_prefix(['\n', '\r']));
    let starts_line = before.is_empty() || before.ends_with(['\n', '\r']);
    let (start, rest) = match next_line.or(after.is_empty().then_some(after)) {
        Some(next_line) if starts_line => (before.len(), next_line),
        Some(_) => (before.len(), after),
        None => (comment.start as usize, &source.text[comment.end as usize..]),
    };
    Span::new(comment.file, start..source.text.len() - rest.len())
}

fn with_fix(mut finding: Finding, title: String, span: Span, text: &str) -> Finding {
    finding.fixes.push(Fix { title, edits: vec![Edit { span, text: text.to_owned() }], changes_abi: false });
    finding
}
