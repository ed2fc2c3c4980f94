//! `--format sarif`: SARIF 2.1.0, with what GitHub code scanning asks for.

use std::path::Path;

use cclint_checker::finding::{Finding, Fix};
use cclint_checker::lints::{self, Lint};
use cclint_checker::span::Span;
use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Files;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

/// GitHub's limit.
const LONGEST_DESCRIPTION: usize = 1024;

const ENCODED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn log(findings: &[Finding], files: &Files) -> Value {
    let rules: Value = lints::all().iter().copied().map(rule).collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "cclint", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(|finding| result(finding, files)).collect::<Value>(),
        }],
    })
}

fn rule(lint: &Lint) -> Value {
    let first_paragraph = lint.explanation.trim().split("\n\n").next().unwrap_or_default();
    let description: String = first_paragraph.replace('\n', " ").chars().take(LONGEST_DESCRIPTION).collect();
    json!({
        "id": lint.name,
        "shortDescription": {"text": lint.summary},
        "fullDescription": {"text": description},
        "help": {"text": lint.explanation, "markdown": lint.page()},
        "defaultConfiguration": {"level": lint.level.name()},
        "properties": {"tags": [lint.group.title()]},
    })
}

fn result(finding: &Finding, files: &Files) -> Value {
    let labels = || finding.related.iter().zip(1..);
    // GitHub shows a related location only where the message links to it.
    let links = labels().map(|(label, id)| format!("[{}]({id})", plain(&label.message)));
    let related = labels().map(|(label, id)| {
        json!({"id": id, "physicalLocation": location(label.span, files), "message": {"text": plain(&label.message)}})
    });
    json!({
        "ruleId": finding.lint,
        "ruleIndex": lints::all().iter().position(|lint| lint.name == finding.lint).map_or(-1, |index| index as i64),
        "level": finding.level.name(),
        "message": {"text": ([plain(&super::story(finding))].into_iter().chain(links).join("\n"))},
        "locations": [{"physicalLocation": location(finding.span, files)}],
        "relatedLocations": related.collect::<Value>(),
        "fixes": finding.fixes.iter().map(|each| fix(each, files)).collect::<Value>(),
    })
}

/// In a message, brackets would make a link and braces a placeholder.
fn plain(text: &str) -> String {
    let unlinked = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    unlinked.replace('{', "{{").replace('}', "}}")
}

fn fix(fix: &Fix, files: &Files) -> Value {
    let changes = fix.edits.iter().map(|edit| edit.span.file).unique().map(|file| {
        let replacements = fix.edits.iter().filter(|edit| edit.span.file == file).map(
            |edit| json!({"deletedRegion": region(edit.span, files), "insertedContent": {"text": edit.text}}),
        );
        json!({"artifactLocation": artifact(file.path(), files), "replacements": replacements.collect::<Value>()})
    });
    json!({"description": {"text": plain(&fix.title)}, "artifactChanges": changes.collect::<Value>()})
}

fn location(span: Span, files: &Files) -> Value {
    json!({"artifactLocation": artifact(span.file.path(), files), "region": region(span, files)})
}

fn artifact(path: &Path, files: &Files) -> Value {
    let encoded = |path: &str| utf8_percent_encode(path, ENCODED_IN_PATHS).to_string();
    match files.in_repository(path) {
        Some(inside) => json!({"uri": encoded(&inside), "uriBaseId": "%SRCROOT%"}),
        None => {
            let absolute = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            json!({"uri": format!("file:///{}", encoded(absolute.trim_start_matches(['/', '?'])))})
        }
    }
}

fn region(span: Span, files: &Files) -> Value {
    let at = files.locate(span);
    json!({"startLine": at.line, "startColumn": at.column, "endLine": at.end_line, "endColumn": at.end_column})
}
