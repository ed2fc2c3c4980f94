//! Input past a limit gets a located refusal in 2 GiB, never a crash or a hang.
#![cfg(target_os = "linux")]

use itertools::Itertools;
use serde_json::Value;

use crate::support::{CCLINT, CLEAN, CONVENTIONS, Project, Run, text};

/// Runs in 2 GiB of address space. The cap on processor time only turns a hang into a failure.
fn capped(project: &Project, args: &[&str]) -> Run {
    let script = r#"set -eu; ulimit -v 2097152; ulimit -t 300; exec "$@""#;
    Run::of(&mut project.command("sh", &[&["-c", script, "sh", CCLINT], args].concat()))
}

/// The first error, which must be on this line of the conventions' file.
#[track_caller]
fn refusal(project: &Project, line: u64) -> String {
    assert!(capped(project, &[CONVENTIONS]).exits(1).stdout.len() < 20_000, "the message is buried");
    let findings = capped(project, &[CONVENTIONS, "--format", "json"]).exits(1).findings();
    let error: &Value = findings.iter().find(|finding| finding["level"] == "error").unwrap();
    assert_eq!((text(&error["file"]), &error["line"]), (CONVENTIONS, &line.into()), "{error}");
    text(&error["message"]).to_owned()
}

fn with_rule(rule: &str) -> String {
    format!("def CC_Toy : CallingConv<[{rule}, CCAssignToStack<4, 4>]>;\n")
}

#[test]
fn fifty_thousand_nested_predicates() {
    let rule = format!("{}CCAssignToReg<[R0]>{}", "CCIfInReg<".repeat(50_000), ">".repeat(50_000));
    assert!(refusal(&Project::toy(with_rule(&rule)), 1).contains("nest"));
}

#[test]
fn fifty_thousand_parentheses_in_a_predicate() {
    let rule = format!("CCIf<\"{}true{}\", CCAssignToReg<[R0]>>", "(".repeat(50_000), ")".repeat(50_000));
    capped(&Project::toy(with_rule(&rule)), &[CONVENTIONS]).exits(0);
}

#[test]
fn a_loop_over_two_billion_values() {
    let project = Project::toy(format!("foreach i = 0...2000000000 in def Q#i : ToyReg<\"q\">;\n{CLEAN}"));
    assert!(refusal(&project, 1).contains("more than"));
}

#[test]
fn an_include_cycle() {
    let message = refusal(&Project::toy(format!("include \"{CONVENTIONS}\"\n{CLEAN}")), 1);
    assert!(message.contains("itself") || message.contains("cycle"), "{message}");
}

#[test]
fn a_class_that_instantiates_itself() {
    let class = "class Again<int n> : CCAction { int Size = Again<!add(n, 1)>.Size; }";
    let project = Project::toy(format!("{class} {}", with_rule("CCAssignToStack<Again<0>.Size, 4>")));
    assert!(refusal(&project, 1).contains("more than"));
}

#[test]
fn a_string_that_doubles_sixty_times() {
    let doubling = (0..60).map(|n| format!("defvar s{} = !strconcat(s{n}, s{n});", n + 1)).join(" ");
    let project = Project::toy(format!(
        "defvar s0 = \"x\"; {doubling} {}",
        with_rule("CCIf<s60, CCAssignToReg<[R0]>>")
    ));
    assert!(refusal(&project, 1).contains("string"));
}

#[test]
fn sixty_independent_subtarget_tests() {
    let test = |n| {
        let query = format!("State.getMachineFunction().getSubtarget<ToySubtarget>().hasFeature{n}()");
        format!("CCIf<\"{query}\", CCAssignToReg<[R{}]>>", n % 8)
    };
    let project = Project::toy(with_rule(&(0..60).map(test).join(",\n")));
    capped(&project, &[CONVENTIONS]).exits(0);
    capped(&project, &["layout", ".", "i32", "--assume", "hasFeature59()"]).exits(0).prints("R3");
}

#[test]
fn a_handler_that_loops_for_ever() {
    let handler = "static bool Spin(unsigned &ValNo, MVT &ValVT, MVT &LocVT, CCValAssign::LocInfo &LocInfo,
        ISD::ArgFlagsTy &ArgFlags, CCState &State) { while (true) { State.AllocateStack(0, Align(1)); } }";
    let project = Project::toy(with_rule("CCCustom<\"Spin\">")).with("ToyCallingConv.cpp", handler);
    capped(&project, &[CONVENTIONS]).exits(0);
    let layout = capped(&project, &["layout", ".", "i32", "--format", "json"]).json();
    assert!(text(&layout["args"][0]["parts"][0]["unknown"]).contains("limit"), "{layout}");
}

#[test]
fn an_include_of_a_device_a_pipe_or_a_folder() {
    for name in ["/dev/zero", "pipe.td", "folder.td"] {
        let project = Project::toy(format!("include \"{name}\"\n{CLEAN}")).with("folder.td/empty", "");
        Run::of(&mut project.command("mkfifo", &["pipe.td"])).exits(0);
        assert!(refusal(&project, 1).contains("not a regular file"), "{name}");
        capped(&project, &["."]).exits(1);
    }
}

#[test]
fn a_device_or_a_pipe_as_an_argument() {
    let project = Project::toy(CLEAN);
    Run::of(&mut project.command("mkfifo", &["pipe"])).exits(0);
    for args in
        [&["/dev/zero"][..], &["pipe"], &["--config", "pipe"], &["layout", ".", "--signatures", "/dev/zero"]]
    {
        capped(&project, args).refuses("not a regular file");
    }
}

#[test]
fn standard_input_that_never_ends() {
    let endless = std::fs::File::open("/dev/zero").unwrap();
    Run::of(Project::empty().command(CCLINT, &["-"]).stdin(endless)).refuses("standard input is larger than");
}

#[test]
fn a_file_that_is_too_large() {
    let project = Project::toy(CLEAN).with(CONVENTIONS, format!("include \"Huge.td\"\n{CLEAN}"));
    std::fs::File::create(project.path("Huge.td")).unwrap().set_len(3 << 30).unwrap();
    assert!(refusal(&project, 1).contains("larger than"));
    capped(&project, &["Huge.td"]).refuses("larger than");
}

#[test]
fn a_signature_that_is_too_large() {
    let project = Project::toy(CLEAN);
    for signature in ["[2000000000 x i32]".to_owned(), "{".repeat(50_000), vec!["i8"; 30_000].join(",")] {
        let run = capped(&project, &["layout", ".", &signature]).exits(2).remarks("^");
        assert!(run.stderr.len() < 1000);
    }
}
