//! The C++ half of a backend.

use serde_json::{Value, json};

use crate::project::{CONVENTIONS, DEAD_RULE, Editor, HANDLERS, ROOT, TOY};
use crate::text::{assert_has, items};

const LOWERING: &str = "OakLowering.cpp";

fn spelled(editor: &Editor, locations: &Value) -> Vec<String> {
    items(locations).iter().map(|it| editor.spell(it)).collect()
}

#[test]
fn problems_stay_while_any_file_of_the_backend_is_open() {
    let mut editor = Editor::with_files(&TOY);
    editor.write(CONVENTIONS, &(editor.text(CONVENTIONS) + DEAD_RULE));
    editor.write("Parser/Parser.cpp", "int x;");
    editor.open("Parser/Parser.cpp");
    editor.wait_for(CONVENTIONS, "unreachable-rule", true);
    editor.open(CONVENTIONS);
    editor.close("Parser/Parser.cpp");
    editor.open(HANDLERS);
    editor.close(CONVENTIONS);
    editor.append(HANDLERS, "\n");
    editor.diagnostics(HANDLERS);
    editor.wait_for(CONVENTIONS, "unreachable-rule", true);
    editor.close(HANDLERS);
    editor.wait_for(CONVENTIONS, "unreachable-rule", false);
}

#[test]
fn a_finding_in_cpp_is_shown_there() {
    let mut editor = Editor::oak();
    editor.open(LOWERING);
    assert_eq!(editor.diagnostics(LOWERING), json!([]));
    editor.replace(LOWERING, "{Oak::R0, Oak::R1, Oak::R2, Oak::R3}", "{Oak::R0, Oak::R15}");
    let found = editor.diagnostic(LOWERING, "reserved-register");
    assert_has(found["message"].as_str().unwrap(), &["R15"]);
}

#[test]
fn conventions_and_lowering_functions_have_a_lens_and_a_hover() {
    let mut editor = Editor::oak();
    editor.open(LOWERING);
    let lenses = editor.about("textDocument/codeLens", LOWERING, json!({}));
    let argument = |name: &str| {
        let lens = items(&lenses).iter().find(|it| editor.slice(LOWERING, &it["range"]) == name);
        lens.unwrap_or_else(|| panic!("{name} is not in {lenses:#}"))["command"]["arguments"][0].clone()
    };
    let uri = editor.uri(LOWERING);
    assert_eq!(argument("LowerReturn"), json!({"uri": uri, "results": true}));
    assert_eq!(argument("CC_Oak_Fast"), json!({"uri": uri, "results": false, "convention": "CC_Oak_Fast"}));
    assert_has(&editor.hover(LOWERING, "bool |CC_Oak_Fast"), &["R0 R1 R2 R3"]);
    assert_has(&editor.hover(LOWERING, "::|LowerFormalArguments"), &["CC_Oak", "R0 R1 R2"]);
    assert_eq!(editor.at("hover", LOWERING, "|MCRegister Reg ="), Value::Null);
    assert_eq!(editor.at("prepareRename", LOWERING, "bool |CC_Oak_Fast"), Value::Null);

    let answer = editor.about("cclint/layout", LOWERING, json!({"signature": "i32", "callingConv": "Fast"}));
    assert_has(&editor.spell(&answer["steps"][0][0][0]["location"]), &["OakLowering.cpp: ", "addLoc"]);
    let definition = editor.at("definition", LOWERING, "|RetCC_Oak");
    assert_eq!(editor.spell(&definition), format!("{ROOT}: RetCC_Oak"));
}

#[test]
fn a_handler_leads_to_its_rules() {
    let mut editor = Editor::toy();
    editor.append(CONVENTIONS, "def RetCC_Toy : CallingConv<[CCCustom<\"placeFloat\">]>;\n");
    editor.open(HANDLERS);
    editor.diagnostics(CONVENTIONS);
    let rules = ["ToyCallingConv.td: placeFloat"; 2];
    for (file, place) in [(CONVENTIONS, "[f32], CCCustom<\"|placeFloat"), (HANDLERS, "bool |placeFloat")] {
        let mut params = editor.place(file, place);
        params["context"] = json!({"includeDeclaration": false});
        let found = editor.client.request("textDocument/references", params);
        assert_eq!(spelled(&editor, &found), rules);
    }
    assert_has(&editor.hover(HANDLERS, "bool |placeFloat"), &["**Rule 4** of `CC_Toy`", "F0"]);
    let lenses = editor.about("textDocument/codeLens", HANDLERS, json!({}));
    let argument = &lenses[0]["command"]["arguments"][0];
    assert_eq!((&argument["convention"], &argument["signature"]), (&json!("CC_Toy"), &json!("f32")));
}

#[test]
fn new_cpp_is_noticed_in_any_header_and_in_a_new_subfolder() {
    for name in ["Late.hpp", "Calls/Late.cxx"] {
        let mut editor = Editor::toy();
        editor.append(
            CONVENTIONS,
            "def RetCC_Late : CallingConv<[CCCustom<\"late\">, CCAssignToReg<[A0]>]>;\n",
        );
        editor.wait_for(CONVENTIONS, "incomplete-analysis", true);
        editor.write(name, &editor.text(HANDLERS).replace("placeFloat", "late").replace("isKept", "other"));
        editor.wait_for(CONVENTIONS, "incomplete-analysis", false);
    }
}
