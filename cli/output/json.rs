//! `--format json`. Keys may be added without a new version, but none is removed or changed.

use cclint_checker::finding::{Finding, Fix};
use cclint_checker::layout::Layout;
use cclint_checker::render;
use cclint_checker::span::Span;
use serde_json::{Value, json};

use super::Files;
use crate::paths;

const VERSION: u32 = 1;

pub fn report(findings: &[Finding], files: &Files) -> Value {
    let findings: Value = findings.iter().map(|each| finding(each, files)).collect();
    json!({"version": VERSION, "findings": findings})
}

fn finding(finding: &Finding, files: &Files) -> Value {
    let related =
        finding.related.iter().map(|label| at(label.span, files, json!({"message": label.message})));
    let fields = json!({
        "lint": finding.lint,
        "level": finding.level.name(),
        "confidence": finding.confidence.name(),
        "message": finding.message,
        "convention": finding.convention.as_deref(),
        "help": finding.help,
        "related": related.collect::<Value>(),
        "witness": finding.witness.as_deref().map(witness),
        "fixes": finding.fixes.iter().map(|each| fix(each, files)).collect::<Value>(),
    });
    at(finding.span, files, fields)
}

fn witness(layout: &Layout) -> Value {
    let mut object = json!({
        "signature": layout.signature.to_string(),
        "calling_conv": &*layout.calling_conv,
        "assume": layout.assumed.iter().map(ToString::to_string).collect::<Value>(),
        "layout": render::json(layout),
    });
    if let Some(machine) = &layout.machine {
        object["machine"] = json!(machine);
    }
    object
}

fn fix(fix: &Fix, files: &Files) -> Value {
    let edits: Value =
        fix.edits.iter().map(|edit| at(edit.span, files, json!({"text": edit.text}))).collect();
    json!({"title": fix.title, "changes_abi": fix.changes_abi, "edits": edits})
}

/// Adds a place to an object.
fn at(span: Span, files: &Files, mut object: Value) -> Value {
    let location = files.locate(span);
    object["file"] = paths::shown(location.path).into();
    object["line"] = location.line.into();
    object["column"] = location.column.into();
    object["end_line"] = location.end_line.into();
    object["end_column"] = location.end_column.into();
    object
}
