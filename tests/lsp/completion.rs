//! Completion and signature help, in code that is half typed.

use serde_json::{Value, json};

use crate::project::{CONVENTIONS, Editor};
use crate::text::{self, each, items};

/// Asks at the end of the file with `typed` added, and takes that away again.
fn after(editor: &mut Editor, method: &str, typed: &str) -> Value {
    let end = editor.text(CONVENTIONS).len();
    editor.append(CONVENTIONS, typed);
    let position = text::position(&editor.text(CONVENTIONS), end + typed.len());
    let answer = editor.about(method, CONVENTIONS, json!({"position": position}));
    editor.edit(CONVENTIONS, end..end + typed.len(), "");
    answer
}

#[test]
fn only_what_belongs_is_offered() {
    let mut editor = Editor::toy();
    let rule = |rest: &str| {
        format!("def CC_New : CallingConv<[\n  CCIfType<[i16], CCPromoteToType<i32>>,\n  {rest}")
    };
    for (typed, offered, withheld) in [
        (rule(""), "CCIfType CCAssignToReg", "A0 i32 ToyReg CCAction"),
        (rule("CCIfType<[i16, "), "i32 f64 v4f32", "A0 CCIfType"),
        (rule("CCIfType<[i16], CCAss"), "CCAssignToStack", "i32 A0"),
        (rule("CCIfType<[i16], CCAssignToReg<[A0, "), "A1 F0", "i32 CCIfType Words ToyReg"),
        (rule("CCIf<\"a < b, c\", CCPromoteToType<"), "i32", "A0"),
        (rule("CCDelegateTo<"), "CC_Toy CC_Toy_Stack", "A0 CCIfType"),
        (rule("CCCustom<\""), "placeFloat", "isKept A0"),
        (rule("CCAssignToStack<"), "", "A0 i32 CCIfType"),
        (rule("// CCIf"), "", "CCIfType"),
        ("class If<CCAction then_do> : CCIfInReg<".into(), "then_do CCIfType", "A0"),
        ("def CSR_New : CalleeSavedRegs<(".into(), "add sequence", "A0"),
        ("def CSR_New : CalleeSavedRegs<(add ".into(), "A0 CSR_Toy", "i32"),
        ("def X : ".into(), "ToyReg CallingConv", "A0"),
        ("def X : ToyReg<\"x\"> { let ".into(), "Price SubRegs", "A0"),
        ("def X : ToyReg<\"x\"> { let SubRegIndices = [".into(), "low", "A0"),
        ("defvar x = !".into(), "foreach listconcat", "A0"),
        ("de".into(), "def defm", "A0"),
        ("include \"Toy".into(), "ToyRegisterInfo.td", "ToyCallingConv.cpp"),
        ("// cclint: allow(unreachable-".into(), "unreachable-rule", "A0"),
        ("// cclint: expect ".into(), "CC_Toy", "A0"),
    ] {
        let answer = after(&mut editor, "textDocument/completion", &typed);
        let labels = each(&answer["items"], "label");
        assert!(offered.split_whitespace().all(|it| labels.contains(&it)), "after `{typed}`: {labels:?}");
        assert!(!withheld.split_whitespace().any(|it| labels.contains(&it)), "after `{typed}`: {labels:?}");
    }
}

#[test]
fn an_action_comes_with_its_brackets_and_replaces_the_word() {
    let typed = "def CC_New : CallingConv<[CCAss";
    let answer = after(&mut Editor::toy(), "textDocument/completion", typed);
    let item = items(&answer["items"]).iter().find(|it| it["label"] == "CCAssignToStack").unwrap();
    assert_eq!(item["textEdit"]["newText"], "CCAssignToStack<${1:size}, ${2:align}>");
    assert_eq!(item["textEdit"]["range"]["start"]["character"], typed.len() - "CCAss".len());
}

#[test]
fn signature_help_follows_the_innermost_class() {
    let mut editor = Editor::toy();
    for (typed, parameter) in [
        ("def CC_New : CallingConv<[CCIfType<[i16, i32], CCAssignToStack<4, ", "int align"),
        ("def X : ToyReg<!strconcat(\"a\", ", "string name"),
        ("def X : ToyReg<cost = ", "int cost = 1"),
    ] {
        let help = after(&mut editor, "textDocument/signatureHelp", typed);
        let active = help["activeParameter"].as_u64().unwrap() as usize;
        assert_eq!(help["signatures"][0]["parameters"][active]["label"], parameter);
    }
    assert!(after(&mut editor, "textDocument/signatureHelp", "def X : ToyReg<\"x\">").is_null());
}
