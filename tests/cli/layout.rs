//! `cclint layout`.

use serde_json::{Value, json};

use crate::support::{CLEAN, CONVENTIONS, GAP, Project, ROOT, places};

const CHOOSY: &str = r#"def CC_Toy : CallingConv<[
  CCIfCC<"CallingConv::Fast", CCAssignToReg<[R4]>>,
  CCIf<"State.getMachineFunction().getSubtarget<ToySubtarget>().isWide()", CCAssignToReg<[R5]>>,
  CCIfConsecutiveRegs<CCAssignToReg<[R6]>>,
  CCIfType<[i32], CCAssignToReg<[R0]>>,
  CCAssignToStack<0, 0>
]>;
"#;

fn layout(project: &Project, args: &[&str]) -> Value {
    project.run(&[&["layout", CONVENTIONS, "--format", "json"], args].concat()).exits(0).json()
}

#[test]
fn text_has_a_table_and_on_request_a_trace() {
    let project = Project::toy(CLEAN);
    let plain =
        project.run(&["layout", ".", "i32, i64"]).exits(0).prints("CC_Toy(i32, i64)").prints("stack+0");
    assert!(!plain.stdout.contains("ToyCallingConv.td"));
    project
        .run(&["layout", ".", "i32, i64", "--trace"])
        .prints("ToyCallingConv.td:2")
        .prints("ToyCallingConv.td:3");
}

#[test]
fn json_keeps_its_contract() {
    let layout = layout(&Project::toy(CLEAN), &["i32, i64"]);
    assert_eq!(
        json!(["convention", "stack_size", "assumed"].map(|key| &layout[key])),
        json!(["CC_Toy", 4, []])
    );
    let (split, parts) = (&layout["args"][1], &layout["args"][1]["parts"]);
    assert_eq!(json!([split["type"], parts[0]["type"], parts[0]["reg"]]), json!(["i64", "i32", "R1"]));
    assert_eq!(parts[1]["stack"], json!({"offset": 0, "size": 4}));
}

#[test]
fn each_setting_has_its_effect() {
    let project = Project::toy(CHOOSY);
    for (args, expected) in [
        (&["i32"][..], "R0"),
        (&["i32", "--calling-conv", "Fast"], "R4"),
        (&["i32", "--assume", "isWide()"], "R5"),
        (&["i64", "--stack-start", "8"], "R0 stack+8"),
        (&["i64", "--legal", "i32,i64"], "stack+0"),
        (&["ptr", "--data-layout", "e-p:64:64"], "R0 stack+0"),
        (&["[1 x i32]"], "R6"),
        (&["[1 x i32]", "--consecutive-arrays=false"], "R0"),
        (&["--consecutive-arrays", "[1 x i32]"], "R6"),
    ] {
        assert_eq!(places(&layout(&project, args)), [expected], "{args:?}");
    }
    assert_eq!(layout(&project, &["i32"])["assumed"], json!(["!isWide()"]));
}

#[test]
fn a_part_with_no_location_fails() {
    let run = Project::toy(GAP).run(&["layout", ".", "i32, i32, i32", "--format", "json"]).exits(1);
    assert_eq!(run.json()["args"][2]["parts"][0]["unassigned"], true);
}

#[test]
fn a_list_of_signatures_gives_a_line_each() {
    let list = "i32\r\n\r\n# split\r\ni64\r\n";
    let project = Project::toy(CLEAN).with("list.txt", list).with("bad.txt", "i32\ni3x2\n");
    let args = |file| ["layout", ".", "--format", "json", "--signatures", file];
    for run in [project.run(&args("list.txt")), project.pipe(list, &args("-"))] {
        let lines: Vec<_> =
            run.stdout.lines().map(|line| places(&serde_json::from_str(line).unwrap())).collect();
        assert_eq!(lines, [["R0"], ["R0 R1"]]);
    }
    project.run(&args("bad.txt")).refuses("bad.txt:2: ");
}

#[test]
fn without_a_signature_it_sums_the_convention_up() {
    let project = Project::toy(CLEAN);
    project.run(&["layout", "."]).exits(0).prints("R0 R1, then the stack, 4 bytes each");
    assert_eq!(layout(&project, &[])["rows"][0]["registers"], json!(["R0", "R1"]));
}

#[test]
fn markdown_and_svg_are_for_documents() {
    let project = Project::toy(CLEAN);
    for signature in [&["i32, i64"][..], &[]] {
        let run = |format| project.run(&[&["layout", ".", "--format", format], signature].concat()).exits(0);
        run("markdown").prints("| `R0`").prints("```text");
        let svg = run("svg").prints("R1").stdout;
        assert!(roxmltree::Document::parse(&svg).unwrap().root_element().has_tag_name("svg"));
    }
}

#[test]
fn a_slip_is_named() {
    let project = Project::empty().with_backend("a", CLEAN).with_backend("b", CLEAN).with("c/Empty.td", "");
    project.run(&["layout", "a", "i32", "--cc", "CC_Toi"]).refuses("did you mean `CC_Toy`?");
    project.run(&["layout", "a", "i32, flaot, i8"]).refuses("\n  i32, flaot, i8\n       ^^^^^");
    project.run(&["layout", "a/Toi.td", "i32"]).refuses("did you mean `a/Toy.td`?");
    project.run(&["layout", ".", "i32"]).refuses("several backends; name one of\n  a/Toy.td\n  b/Toy.td");
    project.run(&["layout", "c", "i32"]).refuses("there is no calling convention");
    project.run(&["layout", "c/Empty.td", "i32"]).refuses("there is no calling convention");
}

#[test]
fn what_puts_the_answer_in_doubt_is_said() {
    Project::toy(CLEAN.replace("R1", "Q1"))
        .run(&["layout", ".", "i32"])
        .remarks("ToyCallingConv.td:2:38: error");
    Project::toy(CLEAN)
        .with("Other.td", ROOT)
        .run(&["layout", CONVENTIONS, "i32"])
        .exits(0)
        .remarks("choose with --root");
}

#[test]
fn a_misspelled_calling_convention_is_pointed_out() {
    let project = Project::toy(
        r#"def CC_Toy : CallingConv<[CCIfCC<"CallingConv::Fast", CCAssignToReg<[R0]>>, CCAssignToStack<4, 4>]>;"#,
    );
    project
        .run(&["layout", CONVENTIONS, "i32", "--calling-conv", "fast"])
        .exits(0)
        .remarks("did you mean `Fast`?");
}
