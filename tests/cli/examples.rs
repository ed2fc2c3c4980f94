//! The shipped examples, and the generated page of lints.

use std::process::Command;

use itertools::Itertools;

use crate::support::{CCLINT, Run, in_repository, text};

fn check(example: &str) -> Run {
    Run::of(Command::new(CCLINT).arg(in_repository("examples").join(example)).args(["--format", "json"]))
}

#[test]
fn each_faulty_example_shows_its_faults_and_the_mended_one_does_not() {
    let examples: [(&str, &[&str]); 5] = [
        ("mixed-widths", &["no-location", "register-overlap", "vararg-mismatch", "vararg-slot"]),
        ("va-arg", &["vararg-order"]),
        ("aggregates", &["aggregate-straddle", "expectation"]),
        ("split-types", &["expectation", "illegal-type-rule"]),
        ("parameter-bank", &["isolated-register-class", "no-location"]),
    ];
    for (example, faults) in examples {
        let found = |run: Run| {
            let findings = run.findings();
            let telling =
                findings.iter().filter(|it| it["level"] != "note" || faults.contains(&text(&it["lint"])));
            telling.map(|finding| text(&finding["lint"]).to_owned()).sorted().dedup().collect_vec()
        };
        assert_eq!(found(check(&format!("{example}/faulty")).exits(1)), faults, "{example}");
        assert_eq!(found(check(&format!("{example}/mended")).exits(0)), [""; 0], "{example}");
    }
}

#[test]
fn the_page_of_lints_is_current() {
    let (path, current) = (in_repository("docs/lints.md"), cclint_checker::lints::manual());
    if std::env::var_os("CCLINT_UPDATE").is_some() {
        std::fs::write(&path, &current).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == current, "run this test with CCLINT_UPDATE=1");
}
