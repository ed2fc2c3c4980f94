//! `--format junit`: a suite for each file and a case for each finding.

use cclint_checker::finding::{Finding, Level};

use super::Files;
use crate::{paths, terminal};

/// Some readers take a report with no case for a run that broke.
const PASSED: &str = r#"  <testsuite name="cclint" tests="1" failures="0" errors="0">
    <testcase name="no findings" classname="cclint"/>
  </testsuite>
"#;

pub fn report(findings: &[Finding], files: &Files) -> String {
    let suites = match findings {
        [] => PASSED.to_owned(),
        _ => findings.chunk_by(|a, b| a.span.file == b.span.file).map(|own| suite(own, files)).collect(),
    };
    let declaration = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
    format!("{declaration}\n<testsuites name=\"cclint\" {}>\n{suites}</testsuites>\n", counts(findings))
}

fn counts(findings: &[Finding]) -> String {
    let failures = findings.iter().filter(|finding| is_failure(finding)).count();
    format!(r#"tests="{}" failures="{failures}" errors="0""#, findings.len().max(1))
}

fn is_failure(finding: &Finding) -> bool {
    finding.level > Level::Note
}

fn suite(findings: &[Finding], files: &Files) -> String {
    let file = attribute(&paths::shown(findings[0].span.file.path()));
    let cases: String = findings.iter().map(|finding| case(finding, &file, files)).collect();
    format!("  <testsuite name=\"{file}\" {}>\n{cases}  </testsuite>\n", counts(findings))
}

fn case(finding: &Finding, file: &str, files: &Files) -> String {
    let at = files.locate(finding.span);
    let (level, message) = (finding.level.name(), attribute(&finding.message));
    let story = text(&format!("{at}: {}", super::story(finding)));
    let result = match is_failure(finding) {
        true => format!(r#"<failure type="{level}" message="{message}">{story}</failure>"#),
        false => format!("<system-out>{story}</system-out>"),
    };
    let (lint, line, column) = (finding.lint, at.line, at.column);
    let names = format!(r#"name="{lint} at {line}:{column}" classname="{file}" file="{file}" line="{line}""#);
    format!("    <testcase {names}>\n      {result}\n    </testcase>\n")
}

/// XML has no way to write most control characters, nor these two.
fn text(text: &str) -> String {
    let legal = terminal::lines(text).replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}");
    legal.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn attribute(value: &str) -> String {
    text(value).replace('\n', "&#10;")
}
