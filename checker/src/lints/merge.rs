//! One cause gives one finding, and a hazard is noted once for each convention.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::finding::{Finding, Label, Level};

/// Takes the findings of one lint.
pub fn merged(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.retain(|finding| !finding.span.file.is_llvm_header());
    findings.sort_by_key(|finding| {
        let witness = finding.witness.as_ref();
        let plainness = witness.map(|layout| (&*layout.calling_conv != "C", layout.arguments.len()));
        (Reverse(finding.level), plainness, finding.span)
    });
    let mut kept: Vec<Finding> = Vec::new();
    let mut notes = rustc_hash::FxHashMap::default();
    for finding in findings.into_iter().unique_by(|finding| finding.span) {
        let convention = finding.convention.filter(|_| finding.level == Level::Note);
        match convention.map(|convention| *notes.entry(convention).or_insert(kept.len())) {
            Some(first) if first < kept.len() => {
                kept[first]
                    .related
                    .push(Label { span: finding.span, message: format!("likewise, {}", finding.message) });
            }
            _ => kept.push(finding),
        }
    }
    kept.sort_by_key(|finding| finding.span);
    kept
}
