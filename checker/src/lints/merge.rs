//! One cause gives one finding, however many conventions inherit its rule.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::finding::Finding;

/// Takes the findings of one lint, and keeps for each place the gravest and plainest.
pub(super) fn merged(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.retain(|finding| !finding.span.file.is_llvm_header());
    findings.sort_by_key(|finding| {
        let witness = finding.witness.as_ref();
        let plainness = witness.map(|layout| (&*layout.calling_conv != "C", layout.arguments.len()));
        (finding.span, Reverse(finding.level), finding.is_pedantic, plainness)
    });
    findings.into_iter().dedup_by(|a, b| a.span == b.span).collect()
}
