//! `dump`, `explain`, `completions`, `--help` and `--version`.

use cclint_checker::lints;
use serde_json::json;

use crate::support::{CLEAN, CONVENTIONS, Project, items};

#[test]
fn dump_keeps_its_contract() {
    let more = "def CSR_Toy : CalleeSavedRegs<(add R6, R7)>;
        def low : SubRegIndex<32>; def high : SubRegIndex<32, 32>;
        def D0 : ToyReg<\"d0\"> { let SubRegs = [R0, R1]; let SubRegIndices = [low, high]; }";
    let dump = Project::toy(format!("{CLEAN}{more}"))
        .run(&["dump", CONVENTIONS, "--format", "json"])
        .exits(0)
        .json();
    assert_eq!(dump["registers"]["D0"]["subregs"], json!(["R0", "R1"]));
    assert_eq!(items(&dump["register_classes"]["GPR"]).len(), 8);
    assert_eq!(dump["conventions"]["CC_Toy"]["custom"], false);
    assert_eq!(dump["callee_saved"], json!({"CSR_Toy": ["R6", "R7"]}));
}

#[test]
fn dump_fails_on_an_error_and_still_prints_the_rest() {
    let run = Project::toy(CLEAN.replace("R1", "Q1")).run(&["dump", "."]).exits(1).remarks("undefined-name");
    assert!(run.json()["registers"]["R0"].is_object());
}

#[test]
fn explain_lists_and_describes_every_lint() {
    let project = Project::empty();
    let list = project.run(&["explain"]).exits(0).stdout;
    for lint in lints::all() {
        assert!(list.contains(lint.name) && list.contains(lint.summary));
        project.run(&["explain", lint.name]).exits(0).prints(lint.explanation.trim());
    }
    assert_eq!(items(&project.run(&["explain", "--format", "json"]).json()).len(), lints::all().len());
    assert_eq!(project.run(&["explain", "no-location", "--format", "json"]).json()["level"], "error");
    project.run(&["explain", "no-locaton"]).refuses("did you mean `no-location`?");
}

#[test]
fn every_shell_completes_the_flags() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        Project::empty().run(&["completions", shell]).exits(0).prints("unsafe-fixes");
    }
    Project::empty().run(&["completions", "dos"]).refuses("possible values");
}

#[test]
fn help_and_version() {
    let project = Project::empty();
    project.run(&["--version"]).exits(0).prints(concat!("cclint ", env!("CARGO_PKG_VERSION")));
    project.run(&["--help"]).exits(0).prints("Exit status");
    project.run(&["lsp", "--help"]).exits(0).prints("--stdio");
    project.run(&["--fromat", "json"]).refuses("--format");
}
