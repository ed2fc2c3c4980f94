//! The custom requests and the code lens.

use serde_json::json;

use crate::project::{CONVENTIONS, Editor, REGISTERS};
use crate::text::{assert_has, each, items};

#[test]
fn each_convention_has_a_lens() {
    let mut editor = Editor::toy();
    let lenses = editor.about("textDocument/codeLens", CONVENTIONS, json!({}));
    assert_eq!(items(&lenses).len(), 2);
    let argument = json!({"uri": editor.uri(CONVENTIONS), "convention": "CC_Toy"});
    assert_eq!(
        lenses[1]["command"],
        json!({"title": "Show layout", "command": "cclint.showLayout", "arguments": [argument]})
    );
}

#[test]
fn conventions_come_with_their_choices() {
    let mut editor = Editor::toy();
    let answer = editor.about("cclint/conventions", REGISTERS, json!({}));
    assert_eq!(answer["default"], "CC_Toy");
    assert_eq!(each(&answer["conventions"], "name"), ["CC_Toy_Stack", "CC_Toy"]);
    let main = &answer["conventions"][1];
    assert_eq!(main["queries"], json!([{"name": "hasFPU()", "holds": false}]));
    assert_eq!((&main["role"], &main["callingConvs"]), (&json!("arguments"), &json!(["C"])));
    assert_eq!(editor.spell(&main["location"]), "ToyCallingConv.td: CC_Toy");
    let inside = editor.place(CONVENTIONS, "<4, |4>");
    assert_eq!(editor.client.request("cclint/conventions", inside)["default"], "CC_Toy_Stack");
}

#[test]
fn any_signature_is_laid_out_under_any_assumption() {
    let mut editor = Editor::toy();
    for (assume, register) in [("!hasFPU()", "F0"), ("hasFPU()", "F1")] {
        let answer = editor.about(
            "cclint/layout",
            CONVENTIONS,
            json!({"signature": "float, i64, i32", "assume": [assume]}),
        );
        assert_eq!(answer["layout"]["args"][0]["parts"][0]["reg"], register);
        assert_has(answer["text"].as_str().unwrap(), &[register, "stack+0"]);
        assert_has(answer["markdown"].as_str().unwrap(), &[&format!("`{register}`")]);
        let slot = &answer["picture"]["stack"][0]["cells"][0];
        assert_eq!((&slot["argument"], &slot["bytes"]), (&json!(2), &json!(4)));
        assert_eq!(editor.spell(&slot["location"]), "ToyCallingConv.td: CCAssignToStack<4, 4>");
        let step = items(&answer["steps"][2][0]).last().unwrap();
        assert_eq!(step["location"], slot["location"]);
        assert_eq!(step["effect"], "takes a slot of size 4, aligned to 4");
    }
    let answer = editor.about("cclint/layout", CONVENTIONS, json!({}));
    assert_eq!(answer["signature"], answer["examples"][0]["signature"]);
}

#[test]
fn a_mistake_is_an_ordinary_result() {
    let mut editor = Editor::toy();
    let answer = editor.about("cclint/layout", CONVENTIONS, json!({"signature": "i32, i3x"}));
    assert_eq!(answer["error"]["range"], json!({"start": 5, "end": 8}));
    let answer = editor.about("cclint/layout", CONVENTIONS, json!({"convention": "CC_Tyo"}));
    assert_has(answer["error"]["message"].as_str().unwrap(), &["did you mean `CC_Toy`"]);
}

#[test]
fn a_preview_hears_of_each_check() {
    let mut editor = Editor::toy();
    editor.replace(CONVENTIONS, "[A0, A1]", "[A1, A0]");
    editor.diagnostics(CONVENTIONS);
    editor.client.heard.clear();
    editor.client.wait_until(|client| client.heard.iter().any(|method| method == "cclint/didCheck"));
    let answer = editor.about("cclint/layout", CONVENTIONS, json!({"signature": "i32"}));
    assert_eq!(answer["layout"]["args"][0]["parts"][0]["reg"], "A1");
}
