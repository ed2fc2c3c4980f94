//! Definitions, references, highlights and links.

use serde_json::json;

use crate::project::{CONVENTIONS, Editor, REGISTERS, ROOT};
use crate::text::items;

#[test]
fn definitions() {
    let mut editor = Editor::toy();
    editor.append(
        CONVENTIONS,
        "multiclass Op<int n> { def rr : Instruction { int N = !foreach(n, [1], n)[0]; } }\n",
    );
    editor.append(CONVENTIONS, "defm ADD : Op<1>;\ndefvar made = ADDrr;\ndefvar price = A1.Price;\n");
    for (file, place, expected) in [
        (CONVENTIONS, "[A0, |A1]", "ToyRegisterInfo.td: A1"),
        (CONVENTIONS, "[|F1]", "ToyRegisterInfo.td: F#i"),
        (CONVENTIONS, "<|CC_Toy_Stack>", "ToyCallingConv.td: CC_Toy_Stack"),
        (CONVENTIONS, "expect |CC_Toy", "ToyCallingConv.td: CC_Toy"),
        (CONVENTIONS, "\"place|Float\"", "ToyCallingConv.cpp: placeFloat"),
        (CONVENTIONS, "= |ADDrr", "ToyCallingConv.td: ADD"),
        (CONVENTIONS, ": |Op<1>", "ToyCallingConv.td: Op"),
        (CONVENTIONS, "A1.|Price", "ToyRegisterInfo.td: Price"),
        (REGISTERS, "\"a1\", |cost", "ToyRegisterInfo.td: cost"),
        (REGISTERS, "\"f\"#|i", "ToyRegisterInfo.td: i"),
        (ROOT, "\"ToyReg|isterInfo.td\"", "ToyRegisterInfo.td: "),
    ] {
        let location = editor.at("definition", file, place);
        assert_eq!(editor.spell(&location), expected, "at {place}");
    }
    let shadowing = editor.at("definition", CONVENTIONS, "[1], |n)");
    assert_eq!(shadowing["range"]["start"], editor.place(CONVENTIONS, "!foreach(|n")["position"]);
}

#[test]
fn the_built_in_prelude_opens_and_leads_on() {
    let mut editor = Editor::toy();
    let field = editor.at("definition", REGISTERS, "let |SubRegs");
    assert!(editor.spell(&field).ends_with(".td: SubRegs"));
    let class = editor.at("definition", CONVENTIONS, "|CCAssignToStack");
    assert!(editor.spell(&class).ends_with(".td: CCAssignToStack"));

    let prelude = class["uri"].as_str().unwrap();
    editor.open(prelude);
    assert_eq!(editor.diagnostics(prelude), json!([]));
    let base = editor.at("definition", prelude, ": |CCAction");
    assert!(editor.spell(&base).ends_with(".td: CCAction"));
}

#[test]
fn references_cross_files_and_leave_out_other_names() {
    let mut editor = Editor::toy();
    editor.append(CONVENTIONS, "// A1\nclass Other<int A1> { int x = A1; string s = \"A1\"; }\n");
    let mut params = editor.place(CONVENTIONS, "[A0, |A1]");
    for (with_declaration, count) in [(true, 4), (false, 3)] {
        params["context"] = json!({"includeDeclaration": with_declaration});
        let found = editor.client.request("textDocument/references", params.clone());
        let mut found: Vec<String> = items(&found).iter().map(|it| editor.spell(it)).collect();
        found.sort();
        assert_eq!(
            found,
            [
                "ToyCallingConv.td: A1",
                "ToyCallingConv.td: A1",
                "ToyRegisterInfo.td: A1",
                "ToyRegisterInfo.td: A1"
            ][..count]
        );
    }
    assert_eq!(items(&editor.at("documentHighlight", CONVENTIONS, "x = |A1")).len(), 2);
}

#[test]
fn includes_are_links() {
    let mut editor = Editor::toy();
    let links = editor.about("textDocument/documentLink", ROOT, json!({}));
    let paths: Vec<String> = items(&links).iter().map(|link| editor.slice(ROOT, &link["range"])).collect();
    assert_eq!(paths, ["llvm/Target/Target.td", REGISTERS, CONVENTIONS]);
    assert!(crate::client::read_uri(&links[0]["target"]).contains("class"));
    assert_eq!(links[1]["target"], editor.uri(REGISTERS));
}
