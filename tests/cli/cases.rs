//! The acceptance cases of tests/cases, whose manifest explains its keys.

use std::path::Path;
use std::process::Command;

use cclint_checker::types::Signature;
use rayon::prelude::*;
use serde_json::Value;

use crate::support::{CCLINT, Run, in_repository, items, places, text};

const LLVM_HEADERS: &str = "/usr/lib/llvm-22/include";

#[test]
fn cases_hold_with_the_built_in_prelude() {
    assert_cases_hold(&[]);
}

#[test]
#[ignore = "needs llvm-22-dev"]
fn llvm_cases_hold_with_its_own_headers() {
    assert!(Path::new(LLVM_HEADERS).join("llvm/Target/Target.td").exists(), "install llvm-22-dev");
    assert_cases_hold(&["-I", LLVM_HEADERS]);
}

fn assert_cases_hold(flags: &[&str]) {
    let manifest = std::fs::read_to_string(in_repository("tests/cases/cases.toml")).unwrap();
    let manifest: Value = toml::from_str(&manifest).unwrap();
    let cases = items(&manifest["case"]);
    assert!(!cases.is_empty());
    let problems = cases.par_iter().flat_map_iter(|case| {
        problems(case, flags).into_iter().map(|problem| format!("{}: {problem}", text(&case["file"])))
    });
    let problems: Vec<_> = problems.collect();
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

fn problems(case: &Value, flags: &[&str]) -> Vec<String> {
    let file = in_repository("tests/cases").join(text(&case["file"]));
    let run = |command: &str, args: &[&str]| {
        Run::of(
            Command::new(CCLINT).arg(command).arg(&file).args(args).args(flags).args(["--format", "json"]),
        )
    };
    let mut problems = finding_problems(case, &run("check", &[]).findings());
    for want in items(&case["layouts"]) {
        let signature = text(&want["signature"]);
        let found = Value::from(places(&run("layout", &[signature, "--cc", text(&want["cc"])]).json()));
        if found != want["places"] {
            problems.push(format!("({signature}) is {found}, not {}", want["places"]));
        }
    }
    problems
}

fn finding_problems(case: &Value, findings: &[Value]) -> Vec<String> {
    let wanted = items(&case["finds"]);
    let missing = wanted.iter().filter(|want| !findings.iter().any(|finding| matches(want, finding)));
    let unwanted = findings.iter().filter(|finding| {
        items(&case["never"]).contains(&finding["lint"])
            || finding["lint"] == case["only"] && !wanted.iter().any(|want| matches(want, finding))
            || case["quiet"] == true && finding["level"] != "note"
    });
    let unwanted =
        unwanted.map(|it| format!("unwanted {} on line {}: {}", it["lint"], it["line"], it["message"]));
    missing.map(|want| format!("missing {want}")).chain(unwanted).collect()
}

fn matches(want: &Value, finding: &Value) -> bool {
    let words = finding.to_string().replace(text(&finding["file"]), "");
    let lines = finding["line"].as_u64()..=finding["end_line"].as_u64();
    let witness = finding["witness"]["signature"].as_str().unwrap_or_default();
    finding["lint"] == want["lint"]
        && want.get("level").is_none_or(|level| finding["level"] == *level)
        && want.get("line").is_none_or(|line| lines.contains(&line.as_u64()))
        && items(&want["mentions"]).iter().all(|word| words.contains(text(word)))
        && want
            .get("witness")
            .is_none_or(|length| *length == Signature::parse(witness, &[]).unwrap().arguments.len())
}
