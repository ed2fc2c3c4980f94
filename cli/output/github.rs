//! `--format github`: workflow commands, which GitHub Actions shows as annotations.

use cclint_checker::finding::{Finding, Level};

use super::Files;
use crate::{paths, terminal};

pub fn annotations(findings: &[Finding], files: &Files) -> String {
    findings.iter().map(|finding| annotation(finding, files)).collect()
}

fn annotation(finding: &Finding, files: &Files) -> String {
    let command = match finding.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    };
    let at = files.locate(finding.span);
    let file = files.in_repository(at.path).unwrap_or_else(|| paths::shown(at.path));
    let mut place = format!("file={},line={},endLine={}", property(&file), at.line, at.end_line);
    // GitHub refuses columns on a span of several lines.
    if at.line == at.end_line {
        place += &format!(",col={},endColumn={}", at.column, at.end_column);
    }
    // The log shows only the message, so it repeats the place.
    let message = data(&format!("{at}: {}", super::story(finding)));
    format!("::{command} title=cclint ({}),{place}::{message}\n", finding.lint)
}

fn data(text: &str) -> String {
    let encoded = text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    terminal::lines(&encoded)
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
