//! The two formats for people: `full` and `concise`.

use anyhow::Result;
use cclint_checker::finding::{Finding, Level};
use cclint_checker::layout::Layout;
use cclint_checker::render;
use cclint_checker::span::{FileId, Span};
use codespan_reporting::diagnostic::{Diagnostic, Label, LabelStyle, Severity};
use codespan_reporting::term::{self, termcolor};

use super::Files;
use crate::terminal::{self, BOLD, GREEN, RED, YELLOW, one_line};

/// A longer line is generated code, and quoting it would bury the message.
const LONGEST_QUOTED_LINE: usize = 1000;

/// How many lines are shown at each end of a long witness. The fault is in its last arguments.
const WITNESS_HEAD: usize = 4;
const WITNESS_TAIL: usize = 8;

pub fn concise(findings: &[Finding], files: &Files) -> String {
    let line = |finding: &Finding| {
        let Finding { lint, level, .. } = finding;
        let color = match level {
            Level::Error => RED,
            Level::Warning => YELLOW,
            Level::Note => GREEN,
        };
        let (place, message) = (files.locate(finding.span), one_line(&finding.message));
        format!("{BOLD}{place}{BOLD:#}: {color}{}[{lint}]{color:#}: {message}\n", level.name())
    };
    findings.iter().map(line).collect()
}

pub fn full(findings: &[Finding], files: &Files) -> Result<String> {
    let mut text = termcolor::Ansi::new(Vec::new());
    let config = term::Config::default();
    for finding in findings {
        term::emit_to_write_style(&mut text, &config, files, &diagnostic(finding, files))?;
    }
    Ok(String::from_utf8(text.into_inner())?)
}

fn diagnostic(finding: &Finding, files: &Files) -> Diagnostic<FileId> {
    let severity = match finding.level {
        Level::Error => Severity::Error,
        Level::Warning => Severity::Warning,
        Level::Note => Severity::Note,
    };
    let mut diagnostic =
        Diagnostic::new(severity).with_code(finding.lint).with_message(one_line(&finding.message));
    let mut point = |style, span: Span, message: &str| match is_quotable(files.lines(span)) {
        true => {
            diagnostic.labels.push(Label::new(style, span.file, span.range()).with_message(one_line(message)))
        }
        false => diagnostic.notes.push(format!("at {} {}", files.locate(span), one_line(message))),
    };
    point(LabelStyle::Primary, finding.span, "");
    for label in &finding.related {
        point(LabelStyle::Secondary, label.span, &label.message);
    }
    let help = finding.help.iter().map(|help| format!("help: {help}"));
    let notes = finding.witness.as_deref().map(witness).into_iter().chain(help).chain(fix(finding));
    diagnostic.with_notes_iter(notes.map(|note| terminal::lines(&note)))
}

fn is_quotable(lines: &str) -> bool {
    !lines.is_empty() && lines.lines().all(|line| line.len() <= LONGEST_QUOTED_LINE)
}

fn witness(layout: &Layout) -> String {
    let table = render::table(layout);
    let mut lines: Vec<_> = table.lines().collect();
    if lines.len() > WITNESS_HEAD + WITNESS_TAIL + 1 {
        lines.splice(WITNESS_HEAD..lines.len() - WITNESS_TAIL, ["  ⋮"]);
    }
    format!("witness: {}", lines.join("\n"))
}

fn fix(finding: &Finding) -> Option<String> {
    let fix = finding.fixes.first()?;
    let how = match (fix.changes_abi, finding.level) {
        (false, _) => "--fix".to_owned(),
        (true, Level::Note) => format!("changes the ABI: --fix --unsafe-fixes --deny {}", finding.lint),
        (true, _) => "changes the ABI: --fix --unsafe-fixes".to_owned(),
    };
    Some(format!("fix: {} ({how})", one_line(&fix.title)))
}
