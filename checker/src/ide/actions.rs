//! Code actions: apply a fix, allow a finding, pin a layout.

use std::ops::Range;

use itertools::Itertools;

use super::{OpenFile, line_start, lock};
use crate::config::Settings;
use crate::directives::expect_comment;
use crate::finding::{Edit, Finding, Level};
use crate::layout::Layout;
use crate::lints::{self, Group};
use crate::span::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct CodeAction<'a> {
    pub title: String,
    pub kind: ActionKind,
    pub edits: Vec<Edit>,
    pub finding: Option<&'a Finding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    /// The first fix of a finding, if it leaves the ABI alone.
    PreferredFix,
    Fix,
    Allow,
    Pin,
}

impl OpenFile {
    pub fn code_actions(&self, range: Range<usize>) -> Vec<CodeAction<'_>> {
        let touches = |span: Span| {
            span.file == self.id() && span.range().start <= range.end && range.start <= span.range().end
        };
        let findings = self.findings().iter().filter(|finding| touches(finding.span)).collect_vec();
        let fixes = findings.iter().flat_map(|finding| self.fixes(finding));
        let allows = findings.iter().filter_map(|finding| self.allow(finding));
        let pins = self.pinnable(range.start).into_iter().filter_map(|layout| self.pin(&layout));
        fixes
            .chain(allows)
            .chain(pins)
            .unique_by(|it| (it.title.clone(), it.edits.first().map(|edit| edit.span)))
            .collect()
    }

    fn fixes<'a>(&self, finding: &'a Finding) -> impl Iterator<Item = CodeAction<'a>> {
        let prove = || {
            let mut fixes = finding.fixes.clone();
            for backend in self.backends() {
                fixes.iter_mut().for_each(|fix| backend.prove_fixes([fix]));
            }
            fixes
        };
        // Editors ask at every move of the cursor.
        let fixes = lock(&self.proved_fixes)
            .entry((finding.lint, finding.span, finding.message.clone()))
            .or_insert_with(prove)
            .clone();
        fixes.into_iter().enumerate().map(move |(index, fix)| CodeAction {
            title: format!(
                "{}{}",
                capitalized(&fix.title),
                if fix.changes_abi { " (changes the ABI)" } else { "" }
            ),
            kind: if index == 0 && !fix.changes_abi { ActionKind::PreferredFix } else { ActionKind::Fix },
            edits: fix.edits.iter().map(|edit| self.edit(edit.span, &edit.text)).collect(),
            finding: Some(finding),
        })
    }

    /// What llvm-tblgen rejects, and what is wrong with a comment, is for mending.
    fn allow<'a>(&self, finding: &'a Finding) -> Option<CodeAction<'a>> {
        let group = lints::find(finding.lint)?.group;
        let is_for_mending =
            group == Group::Comments || group == Group::Input && finding.level == Level::Error;
        (!is_for_mending).then(|| CodeAction {
            title: format!("Allow {} here", finding.lint),
            kind: ActionKind::Allow,
            edits: vec![
                self.line_above(finding.span.start as usize, &format!("// cclint: allow({})", finding.lint)),
            ],
            finding: Some(finding),
        })
    }

    /// The layouts that a hover there shows.
    fn pinnable(&self, offset: usize) -> Vec<Layout> {
        let Some(backend) = self.backend() else { return Vec::new() };
        let named = backend.target.conventions.iter().filter(|it| it.span.contains(self.point(offset)));
        let summaries = named.filter_map(|it| {
            backend.summary_for(&self.wish(backend, Some(it.name)), &Settings::default()).ok()
        });
        let examples = summaries.flat_map(|summary| summary.examples).map(|example| example.layout);
        let of_rule = self
            .rule_at(offset)
            .and_then(|rule| self.on_selected(backend, rule, backend.rule_reach(rule).witness?).ok());
        examples
            .chain(self.witnesses_at(self.point(offset)).map(|(_, layout)| layout.clone()))
            .chain(of_rule)
            .collect()
    }

    fn pin(&self, layout: &Layout) -> Option<CodeAction<'_>> {
        let target = &self.backend()?.target;
        let convention = target[target.convention_named(&layout.convention)?].definition;
        let comment = expect_comment(layout);
        let has_places = !layout.is_demoted && layout.arguments.iter().all(|it| it.is_placed());
        let is_new = has_places && !self.text().contains(&comment);
        (is_new && convention.file == self.id()).then(|| CodeAction {
            title: format!("Pin the layout of {}({})", layout.convention, layout.signature),
            kind: ActionKind::Pin,
            edits: vec![self.line_above(convention.start as usize, &comment)],
            finding: None,
        })
    }

    /// Inserts a line with the indentation that is in use there.
    fn line_above(&self, offset: usize, line: &str) -> Edit {
        let start = line_start(self.text(), offset);
        let rest = &self.text()[start..];
        let indent = &rest[..rest.len() - rest.trim_start_matches([' ', '\t']).len()];
        self.edit(self.point(start + indent.len()), &format!("{line}\n{indent}"))
    }

    /// Gives the text the line ending of the file that it goes into.
    fn edit(&self, span: Span, text: &str) -> Edit {
        let has_crlf = self.sources.read(span.file).is_ok_and(|file| file.text.contains("\r\n"));
        Edit { span, text: text.replace("\r\n", "\n").replace('\n', if has_crlf { "\r\n" } else { "\n" }) }
    }
}

fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
