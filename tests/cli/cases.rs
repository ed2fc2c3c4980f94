//! The acceptance cases of tests/cases, whose keys cases.toml explains.

use std::path::Path;
use std::process::Command;

use cclint_checker::types::Signature;
use rayon::prelude::*;
use serde_json::Value;

use crate::support::{CCLINT, Run, in_repository, items, places, text};

const LLVM_HEADERS: &str = "/usr/lib/llvm-22/include";

#[test]
fn cases_hold_with_the_built_in_prelude() {
    assert_cases_hold("cases.toml", &[]);
}

#[test]
fn tablegen_of_every_version_is_read() {
    assert_cases_hold("tablegen.toml", &[]);
}

#[test]
fn machine_cases_hold() {
    assert_cases_hold("machines.toml", &[]);
}

#[test]
fn contract_cases_hold() {
    assert_cases_hold("contract.toml", &[]);
}

#[test]
#[ignore = "needs llvm-22-dev"]
fn llvm_cases_hold_with_its_own_headers() {
    assert!(Path::new(LLVM_HEADERS).join("llvm/Target/Target.td").exists(), "install llvm-22-dev");
    assert_cases_hold("cases.toml", &["-I", LLVM_HEADERS]);
    assert_cases_hold("contract.toml", &["-I", LLVM_HEADERS]);
}

fn assert_cases_hold(manifest: &str, flags: &[&str]) {
    let manifest = std::fs::read_to_string(in_repository("tests/cases").join(manifest)).unwrap();
    let manifest: Value = toml::from_str(&manifest).unwrap();
    let cases = items(&manifest["case"]);
    assert!(!cases.is_empty());
    let can_run = |case: &&Value| case["needs_headers"] != true || !flags.is_empty();
    let problems = cases.par_iter().filter(can_run).flat_map_iter(|case| {
        problems(case, flags).into_iter().map(|problem| format!("{}: {problem}", text(&case["file"])))
    });
    let problems: Vec<_> = problems.collect();
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

fn problems(case: &Value, flags: &[&str]) -> Vec<String> {
    let file = in_repository("tests/cases").join(text(&case["file"]));
    let run = |command: &str, args: &[&str]| {
        let flags = flags.iter().copied().chain(flags_of(case)).chain(["--format", "json"]);
        let run = Run::of(Command::new(CCLINT).arg(command).arg(&file).args(args).args(flags));
        if matches!(run.status, Some(0 | 1)) { Ok(run) } else { Err(run.stderr) }
    };
    let mut problems =
        run("check", &[]).map_or_else(|error| vec![error], |run| finding_problems(case, &run.findings()));
    for want in items(&case["layouts"]) {
        let signature = text(&want["signature"]);
        let convention = want["cc"].as_str().into_iter().flat_map(|name| ["--cc", name]);
        let args: Vec<_> = [signature].into_iter().chain(convention).chain(flags_of(want)).collect();
        let problem = run("layout", &args).map_or_else(Some, |run| layout_problem(want, &run.json()));
        problems.extend(problem.map(|problem| format!("({signature}): {problem}")));
    }
    problems
}

fn flags_of(table: &Value) -> impl Iterator<Item = &str> {
    items(&table["flags"]).iter().map(text)
}

fn layout_problem(want: &Value, layout: &Value) -> Option<String> {
    let found = Value::from(places(layout));
    match (layout["demoted"] == true, want["demoted"] == true) {
        (true, false) => Some("is demoted".to_owned()),
        (false, true) => Some(format!("is {found}, not demoted")),
        _ => want
            .get("places")
            .filter(|&places| *places != found)
            .map(|places| format!("is {found}, not {places}")),
    }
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
        && want
            .get("level")
            .is_none_or(|level| finding["level"] == *level || items(level).contains(&finding["level"]))
        && want.get("line").is_none_or(|line| lines.contains(&line.as_u64()))
        && items(&want["mentions"]).iter().all(|word| words.contains(text(word)))
        && want
            .get("witness")
            .is_none_or(|length| *length == Signature::parse(witness, &[]).unwrap().arguments.len())
}
