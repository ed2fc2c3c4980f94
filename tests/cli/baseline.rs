//! Accepting today's findings.

use crate::support::{CLEAN, CONVENTIONS, DEAD_RULE, GAP, Project};

const DEAD: &str = "  CCIfType<[i32], CCAssignToReg<[R1]>>,\n";

fn accepted(project: Project) -> Project {
    project.write("cclint.toml", "baseline = 'accepted.json'");
    project.run(&["--update-baseline"]).exits(0).remarks("accepted.json accepts");
    project
}

#[test]
fn accepted_findings_are_left_out_and_counted() {
    let project = accepted(Project::toy(DEAD_RULE));
    assert_eq!(project.run(&[]).exits(0).remarks("accepted by the baseline").stdout, "");
    project.run(&["--no-config"]).exits(1);
    project.run(&["--no-config", "--baseline", "accepted.json"]).exits(0);
}

#[test]
fn it_survives_moved_lines_and_a_moved_project() {
    let project = accepted(Project::toy(DEAD_RULE));
    let moved = format!("// A new header.\n\n{}", DEAD_RULE.replace("], ", "],\n\t\t")).replace('\n', "\r\n");
    let elsewhere = Project::toy(moved).with("accepted.json", project.bytes("accepted.json"));
    assert!(elsewhere.check(&["--baseline", "accepted.json"]).exits(0).findings().is_empty());
}

#[test]
fn a_new_finding_fails_even_if_it_looks_like_an_old_one() {
    let project = accepted(Project::toy(DEAD_RULE));
    project.write(CONVENTIONS, DEAD_RULE.replace(DEAD, &DEAD.repeat(2)));
    assert_eq!(project.check(&[]).exits(1).faults(), ["ToyCallingConv.td:4:3 unreachable-rule"]);
}

#[test]
fn an_entry_outlasts_a_change_of_its_witness() {
    let project = accepted(Project::toy(GAP));
    let stored = project.text("accepted.json");
    assert!(stored.contains("\"argument\": \""), "{stored}");
    project.write("accepted.json", stored.replace("\"argument\": \"", "\"argument\": \"v2"));
    assert!(project.check(&[]).exits(0).findings().is_empty());
}

#[test]
fn an_update_touches_only_what_was_checked() {
    let project = accepted(Project::empty().with_backend("a", DEAD_RULE).with_backend("b", GAP));
    project.write("a/ToyCallingConv.td", CLEAN);
    project.run(&["a", "--update-baseline"]).exits(0);
    let baseline = project.text("accepted.json");
    assert!(baseline.contains("no-location") && !baseline.contains("unreachable-rule"), "{baseline}");
    project.run(&["--update-baseline"]).exits(0);
    assert_eq!(project.text("accepted.json"), baseline);
}

#[test]
fn a_baseline_that_cannot_be_read_is_refused_and_kept() {
    let project = Project::toy(DEAD_RULE).with("newer.json", r#"{"version": 2}"#).with("broken.json", "{");
    project.run(&["--baseline", "none.json"]).refuses("--update-baseline writes it");
    project.run(&["--baseline", "newer.json"]).refuses("its version is 2");
    project
        .run(&["--baseline", "broken.json", "--update-baseline"])
        .refuses("cannot read the baseline `broken.json`");
    project.run(&["--update-baseline"]).refuses("needs --baseline FILE");
    assert_eq!(project.text("broken.json"), "{");
}

#[test]
fn updates_at_once_lose_nothing() {
    let names = ["a", "b", "c", "d", "e", "f"];
    let project = names.iter().fold(Project::empty(), |project, name| project.with_backend(name, DEAD_RULE));
    std::thread::scope(|scope| {
        for name in names {
            let project = &project;
            scope.spawn(move || {
                project.run(&["check", name, "--baseline", "old.json", "--update-baseline"]).exits(0)
            });
        }
    });
    project.run(&["check", "--baseline", "old.json"]).exits(0);
    assert!(!project.path("old.json.lock").exists());
}

#[test]
fn an_entry_that_matches_nothing_is_named() {
    let project = Project::empty().with_backend("a", DEAD_RULE).with_backend("b", DEAD_RULE);
    project.run(&["check", "--baseline", "old.json", "--update-baseline"]).exits(0);
    project.write("a/ToyCallingConv.td", crate::support::CLEAN);
    project
        .run(&["check", "--baseline", "old.json"])
        .exits(0)
        .remarks("no longer found: unreachable-rule in a/ToyCallingConv.td");
    assert!(!project.run(&["check", "b", "--baseline", "old.json"]).stderr.contains("no longer found"));
}
