//! Runs every lint's examples, and gives the lints' own tests their helpers.

use super::{Lint, all};
use crate::finding::Finding;
use crate::fixture::{Fixture, with_fix};

/// A convention named `CC` with these rules.
pub(super) fn rules(list: &str) -> String {
    format!("def CC : CallingConv<[{list}]>;")
}

fn findings(lint: &Lint, text: &str) -> Vec<Finding> {
    let found = Fixture::new(text).findings();
    let is_broken =
        |finding: &&Finding| ["syntax", "undefined-name", "invalid-definition"].contains(&finding.lint);
    assert_eq!(found.iter().filter(is_broken).find(|finding| finding.lint != lint.name), None, "in {text}");
    found.into_iter().filter(|finding| finding.lint == lint.name).collect()
}

pub(super) fn messages(lint: &Lint, text: &str) -> Vec<String> {
    findings(lint, text)
        .iter()
        .map(|it| format!("{}: {}", it.level.name(), it.message.split(" (assuming ").next().unwrap()))
        .collect()
}

/// The text after the first finding's fix, which must be in the first file.
pub(super) fn fixed(lint: &Lint, text: &str) -> String {
    with_fix(text, &findings(lint, text)[0].fixes[0])
}

#[test]
fn each_lint_fires_on_its_faulty_example() {
    let silent: Vec<_> =
        all().iter().filter(|lint| findings(lint, lint.bad).is_empty()).map(|lint| lint.name).collect();
    assert_eq!(silent, [""; 0]);
}

#[test]
fn each_lint_is_silent_on_its_mended_example() {
    assert_eq!(all().iter().flat_map(|lint| messages(lint, lint.good)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn each_fix_removes_its_finding() {
    for lint in all()
        .iter()
        .filter(|lint| findings(lint, lint.bad).first().is_some_and(|finding| !finding.fixes.is_empty()))
    {
        assert_eq!(messages(lint, &fixed(lint, lint.bad)), [""; 0], "{}", lint.name);
    }
}
