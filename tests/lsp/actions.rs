//! Each code action does what its title says.

use serde_json::{Value, json};

use crate::project::{CONVENTIONS, DEAD_RULE, Editor};
use crate::text::{assert_has, each, items};

fn actions(editor: &mut Editor, place: &str) -> Value {
    let position = &editor.place(CONVENTIONS, place)["position"];
    let params = json!({"range": {"start": position, "end": position}, "context": {"diagnostics": []}});
    editor.about("textDocument/codeAction", CONVENTIONS, params)
}

fn apply(editor: &mut Editor, place: &str, is_wanted: impl Fn(&str) -> bool) {
    let all = actions(editor, place);
    let action = items(&all).iter().find(|it| is_wanted(it["title"].as_str().unwrap()));
    editor.apply(&action.unwrap_or_else(|| panic!("not among {:?}", each(&all, "title")))["edit"]);
}

#[test]
fn a_fix_mends_its_finding() {
    let mut editor = Editor::toy();
    editor.append(CONVENTIONS, DEAD_RULE);
    apply(&mut editor, "|CCAssignToReg<[A0]>", |title| !title.starts_with("Allow"));
    assert!(!editor.has(CONVENTIONS, "unreachable-rule") && !editor.has(CONVENTIONS, "syntax"));
}

#[test]
fn allowing_keeps_the_indentation_and_the_line_ending() {
    let mut editor = Editor::toy();
    editor.append(
        CONVENTIONS,
        "def RetCC_Dead : CallingConv<[\r\n\tCCAssignToStack<8, 8>,\r\n\tCCAssignToReg<[A0]>\r\n]>;",
    );
    apply(&mut editor, "|CCAssignToReg<[A0]>", |title| title == "Allow unreachable-rule here");
    assert_has(&editor.text(CONVENTIONS), &[",\r\n\t// cclint: allow(unreachable-rule)\r\n\tCCAssignToReg"]);
    assert!(!editor.has(CONVENTIONS, "unreachable-rule") && !editor.has(CONVENTIONS, "unused-allow"));
}

#[test]
fn what_llvm_rejects_cannot_be_allowed() {
    let mut editor = Editor::toy();
    editor.replace(CONVENTIONS, "[A0, A1]", "[A0, Nowhere]");
    assert!(editor.has(CONVENTIONS, "undefined-name"));
    assert!(each(&actions(&mut editor, "|Nowhere"), "title").iter().all(|title| !title.starts_with("Allow")));
}

#[test]
fn a_pinned_layout_holds_until_the_convention_changes() {
    let mut editor = Editor::toy();
    editor.replace(CONVENTIONS, "// cclint: expect", "//");
    apply(&mut editor, "|CCAssignToReg<[F1]>", |title| title == "Pin the layout of CC_Toy(f32)");
    assert_has(
        &editor.text(CONVENTIONS),
        &["// cclint: expect CC_Toy(f32) = F1 when hasFPU()\ndef CC_Toy :"],
    );
    while actions(&mut editor, "def |CC_Toy :").to_string().contains("Pin") {
        apply(&mut editor, "def |CC_Toy :", |title| title.starts_with("Pin"));
    }
    assert!(editor.text(CONVENTIONS).matches("cclint: expect").count() > 3);
    assert!(!editor.has(CONVENTIONS, "expectation"));
    editor.replace(CONVENTIONS, "[A0, A1]", "[A1, A0]");
    assert!(editor.has(CONVENTIONS, "expectation"));
}
