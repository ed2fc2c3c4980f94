//! The formats of `check`.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::{CCLINT, CLEAN, DEAD_RULE, GAP, Project, Run, items, text};

fn two_faults() -> Project {
    Project::empty().with_backend("dead rule", DEAD_RULE).with_backend("gap", GAP)
}

fn format(project: &Project, format: &str) -> Run {
    project.run(&["--format", format, "--min-level", "warning", "--legal", "i32"])
}

#[test]
fn full_quotes_the_rule_and_lays_out_the_witness() {
    let run = format(&two_faults(), "full").exits(1).prints("warning[unreachable-rule]: ");
    let run =
        run.prints("dead rule/ToyCallingConv.td:3:3").prints("3 │   CCIfType<[i32], CCAssignToReg<[R1]>>,");
    run.prints("error[no-location]: ")
        .prints("witness: CC_Toy(i32, i32, i32)")
        .prints("nowhere")
        .prints("help: ");
}

#[test]
fn concise_has_a_line_for_each_finding() {
    let run = format(&two_faults(), "concise").exits(1);
    let [first, second] = run.stdout.lines().collect_array().unwrap();
    assert!(first.starts_with("dead rule/ToyCallingConv.td:3:3: warning[unreachable-rule]: "), "{first}");
    assert!(
        second.starts_with("gap/ToyCallingConv.td:") && second.contains(": error[no-location]: "),
        "{second}"
    );
}

#[test]
fn json_keeps_its_contract() {
    let run = format(&two_faults(), "json").exits(1);
    assert_eq!((&run.json()["version"], &*run.stderr), (&json!(1), ""));
    let dead = run.finding("unreachable-rule");
    let keys = ["level", "file", "line", "column", "end_line", "end_column", "convention"];
    let expected = json!(["warning", "dead rule/ToyCallingConv.td", 3, 3, 3, 39, "CC_Toy"]);
    assert_eq!(json!(keys.map(|key| &dead[key])), expected);
    let related = &dead["related"][0];
    assert!(
        related["line"] == 2 && related["column"].is_u64() && related["message"].is_string(),
        "{related}"
    );
    let witness = &run.finding("no-location")["witness"];
    assert_eq!(
        json!(["signature", "calling_conv", "assume"].map(|key| &witness[key])),
        json!(["i32, i32, i32", "C", []])
    );
}

#[test]
fn github_names_files_from_the_top_of_the_repository() {
    let project = two_faults().with(".git/HEAD", "");
    let run =
        Run::of(project.command(CCLINT, &["--format", "github"]).current_dir(project.path("dead rule")));
    let place = "file=dead rule/ToyCallingConv.td,line=3,endLine=3,col=3,endColumn=39";
    run.exits(1)
        .prints(&format!("::warning title=cclint (unreachable-rule),{place}::ToyCallingConv.td:3:3: "));
}

#[test]
fn paths_start_at_the_backends_own_checkout() {
    for (marker, content, path) in [
        ("toy/.git/HEAD", "", "lib/ToyCallingConv.td"),
        ("toy/.git", "gitdir: /elsewhere/.git/worktrees/toy", "lib/ToyCallingConv.td"),
        ("toy/.git", "gitdir: ../.git/modules/toy", "toy/lib/ToyCallingConv.td"),
    ] {
        let project = Project::empty().with_backend("toy/lib", DEAD_RULE).with(".git/HEAD", "");
        project.write(marker, content);
        format(&project, "github").prints(&format!(",file={path},"));
        let log = format(&project, "sarif").json();
        let location = &log["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
        assert_eq!(location["artifactLocation"]["uri"], path);
    }
}

#[test]
fn github_gives_no_columns_for_several_lines() {
    let run = format(&Project::toy(DEAD_RULE.replace("], ", "],\n")), "github");
    run.prints("file=ToyCallingConv.td,line=4,endLine=5::");
}

#[test]
fn junit_has_a_suite_for_each_file() {
    for (project, suites, failures) in [(two_faults(), 2, 2), (Project::toy(CLEAN), 1, 0)] {
        let run = format(&project, "junit");
        let document = roxmltree::Document::parse(&run.stdout).unwrap();
        let count = |name| document.descendants().filter(|node| node.has_tag_name(name)).count();
        assert_eq!(["testsuite", "testcase", "failure"].map(count), [suites, suites, failures]);
        assert_eq!(document.root_element().attribute("failures"), Some(&*failures.to_string()));
    }
}

#[test]
fn sarif_meets_the_standard_and_code_scanning() {
    let log = format(&two_faults(), "sarif").exits(1).json();
    assert_is_sarif(&log);
    let [dead, gap] = items(&log["runs"][0]["results"]) else { panic!("{log}") };
    let location = &dead["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "dead%20rule/ToyCallingConv.td");
    assert_eq!(location["region"], json!({"startLine": 3, "startColumn": 3, "endLine": 3, "endColumn": 39}));
    assert!(text(&dead["message"]["text"]).contains("](1)"));
    assert!(text(&gap["message"]["text"]).contains("witness: CC_Toy(i32, i32, i32)"));
}

#[test]
fn sarif_says_that_a_clean_run_took_place() {
    let log = format(&Project::toy(CLEAN), "sarif").exits(0).json();
    assert_is_sarif(&log);
    assert_eq!(log["runs"][0]["results"], json!([]));
}

/// The required properties, types and ranges of SARIF 2.1.0, and what GitHub adds to them.
pub fn assert_is_sarif(log: &Value) {
    assert!(text(&log["$schema"]).contains("sarif-2.1.0") && log["version"] == "2.1.0");
    assert!(!has_null(log), "no property of SARIF may be null");
    let [run] = items(&log["runs"]) else { panic!("{log}") };
    assert_eq!(
        (text(&run["tool"]["driver"]["name"]), text(&run["columnKind"])),
        ("cclint", "unicodeCodePoints")
    );
    let rules = items(&run["tool"]["driver"]["rules"]);
    assert!(rules.iter().map(|rule| text(&rule["id"])).all_unique());
    for rule in rules {
        for description in ["shortDescription", "fullDescription"] {
            assert!((1..=1024).contains(&text(&rule[description]["text"]).chars().count()), "{rule}");
        }
        assert!(!text(&rule["help"]["text"]).is_empty());
        assert_is_level(&rule["defaultConfiguration"]["level"]);
    }
    for result in run["results"].as_array().unwrap() {
        assert_eq!(rules[result["ruleIndex"].as_u64().unwrap() as usize]["id"], result["ruleId"]);
        assert_is_result(result);
    }
}

fn assert_is_result(result: &Value) {
    assert_is_level(&result["level"]);
    let message = text(&result["message"]["text"]);
    assert!(
        !message.is_empty() && !message.replace("{{", "").replace("}}", "").contains(['{', '}']),
        "{message}"
    );
    let (locations, related) = (items(&result["locations"]), items(&result["relatedLocations"]));
    assert!(locations.len() == 1 && related.iter().map(|each| each["id"].as_u64().unwrap()).all_unique());
    for location in locations.iter().chain(related) {
        assert_is_artifact(&location["physicalLocation"]["artifactLocation"]);
        assert_is_region(&location["physicalLocation"]["region"]);
    }
    assert!(items(&result["fixes"]).iter().map(Value::to_string).all_unique());
    for fix in items(&result["fixes"]) {
        assert!(!items(&fix["artifactChanges"]).is_empty());
        for change in items(&fix["artifactChanges"]) {
            assert_is_artifact(&change["artifactLocation"]);
            assert!(!items(&change["replacements"]).is_empty());
            items(&change["replacements"]).iter().for_each(|each| assert_is_region(&each["deletedRegion"]));
        }
    }
}

fn assert_is_level(level: &Value) {
    assert!(["none", "note", "warning", "error"].contains(&text(level)));
}

fn assert_is_artifact(artifact: &Value) {
    let uri = text(&artifact["uri"]);
    assert!(
        !uri.starts_with('/') && uri.chars().all(|c| c.is_ascii_alphanumeric() || "/.-_%".contains(c)),
        "{uri}"
    );
}

fn assert_is_region(region: &Value) {
    let [line, column, end_line, end_column] =
        ["startLine", "startColumn", "endLine", "endColumn"].map(|key| region[key].as_u64().unwrap());
    assert!(line >= 1 && column >= 1 && (line, column) <= (end_line, end_column), "{region}");
}

fn has_null(value: &Value) -> bool {
    match value {
        Value::Object(object) => object.values().any(has_null),
        Value::Array(array) => array.iter().any(has_null),
        value => value.is_null(),
    }
}
