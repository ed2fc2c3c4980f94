//! Findings as the protocol's diagnostics.

use cclint_checker::config::ConfigError;
use cclint_checker::finding::{Finding, Level};
use cclint_checker::ide;
use tower_lsp::lsp_types::{
    CodeDescription, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag,
    NumberOrString, Url,
};

use crate::cache;
use crate::places::Places;

const SOURCE: &str = "cclint";

/// `all` are the findings that are shown with it.
pub fn of_finding(places: &Places, finding: &Finding, all: &[Finding]) -> Diagnostic {
    let supports = places.inputs.supports;
    let related = finding.related.iter().filter(|_| supports.related_information).filter_map(|label| {
        Some(DiagnosticRelatedInformation {
            location: places.location(label.span)?,
            message: label.message.clone(),
        })
    });
    let page = supports
        .code_description
        .then(|| cache::lint_page(finding.lint))
        .flatten()
        .and_then(|page| Url::from_file_path(page).ok());
    Diagnostic {
        range: places.range(ide::underlined(finding, all)),
        severity: Some(match finding.level {
            Level::Error => DiagnosticSeverity::ERROR,
            Level::Warning => DiagnosticSeverity::WARNING,
            Level::Note => DiagnosticSeverity::INFORMATION,
        }),
        code: Some(NumberOrString::String(finding.lint.into())),
        code_description: page.map(|href| CodeDescription { href }),
        source: Some(SOURCE.into()),
        message: ide::message(finding),
        related_information: Some(related.collect()).filter(|related: &Vec<_>| !related.is_empty()),
        tags: (supports.unnecessary_tag && ide::marks_dead_code(finding))
            .then(|| vec![DiagnosticTag::UNNECESSARY]),
        data: None,
    }
}

pub fn of_config_error(places: &Places, error: &ConfigError) -> Diagnostic {
    Diagnostic {
        range: error.span.map(|span| places.range(span)).unwrap_or_default(),
        severity: Some(DiagnosticSeverity::ERROR),
        source: Some(SOURCE.into()),
        message: error.message.clone(),
        ..Diagnostic::default()
    }
}
