//! Pins the errors and warnings on LLVM 19. docs/upstream.md says how each was confirmed.

use itertools::Itertools;

use crate::tools::{attempt, cclint, llvm_targets};

/// Leaves out the column and the message, which may be reworded.
fn place_and_lint(finding: &str) -> String {
    let (file, line, _, lint) = finding.split(':').next_tuple().expect("a finding in the concise format");
    format!("{file}:{line}{lint}")
}

#[test]
#[ignore = "needs CCLINT_LLVM"]
fn corpus_findings_are_the_confirmed_ones() {
    let mut check = cclint();
    check.args(["check", "--no-config", "--format=concise"]).current_dir(llvm_targets());
    let report = String::from_utf8(attempt(&mut check, "").stdout).unwrap();
    let (notes, others): (Vec<_>, Vec<_>) = report.lines().partition(|line| line.contains(": note["));

    let mut unfinished = notes.iter().filter(|note| note.contains("passed the limit on work"));
    assert_eq!(unfinished.join("\n"), "");
    let found = others.into_iter().map(place_and_lint).collect_vec();
    assert_eq!(found, include_str!("findings.txt").lines().collect_vec());
}
