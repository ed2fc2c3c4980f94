//! Renames, and refusals.

use serde_json::Value;

use crate::project::{CONVENTIONS, Editor, REGISTERS};
use crate::text::{assert_has, each};

fn rename(editor: &mut Editor, file: &str, place: &str, name: &str) -> Result<Value, String> {
    let mut params = editor.place(file, place);
    params["newName"] = name.into();
    editor.client.try_request("textDocument/rename", params).map_err(|error| error["message"].to_string())
}

#[test]
fn a_register_is_renamed_in_every_file_and_in_expect_comments() {
    let mut editor = Editor::toy();
    let (conventions, registers) = (editor.text(CONVENTIONS), editor.text(REGISTERS));
    let before = editor.diagnostics(CONVENTIONS);
    let range = editor.at("prepareRename", CONVENTIONS, "[A0, A|1]");
    assert_eq!(editor.slice(CONVENTIONS, &range), "A1");
    let edit = rename(&mut editor, CONVENTIONS, "[A0, |A1]", "Second").unwrap();
    editor.apply(&edit);
    assert_eq!(editor.text(CONVENTIONS), conventions.replace("A1", "Second"));
    assert_eq!(editor.text(REGISTERS), registers.replace("A1", "Second"));
    editor.append(CONVENTIONS, "\n");
    assert_eq!(each(&editor.diagnostics(CONVENTIONS), "code"), each(&before, "code"));
}

#[test]
fn classes_parameters_and_variables_are_renamed() {
    for (place, old, new) in [("class |ToyReg", "ToyReg<", "Reg<"), ("int |cost", "cost", "weight")] {
        let mut editor = Editor::toy();
        let before = editor.text(REGISTERS);
        let edit = rename(&mut editor, REGISTERS, place, new.trim_end_matches('<')).unwrap();
        editor.apply(&edit);
        assert_eq!(editor.text(REGISTERS), before.replace(old, new));
    }
    let mut editor = Editor::toy();
    let edit = rename(&mut editor, REGISTERS, "foreach |i", "n").unwrap();
    editor.apply(&edit);
    assert_has(&editor.text(REGISTERS), &["foreach n =", "def F#n : ToyReg<\"f\"#n>"]);
}

#[test]
fn what_cannot_be_done_safely_is_refused() {
    let mut editor = Editor::toy();
    editor.append(
        CONVENTIONS,
        "def B7 : ToyReg<\"b\">; def CSR_B : CalleeSavedRegs<(sequence \"B%u\", 7, 7)>;\n",
    );
    editor.append(
        CONVENTIONS,
        "def Q_hi : ToyReg<\"q\">; class Use<string n> { Register r = !cast<Register>(n # \"_hi\"); }\n",
    );
    editor.append(CONVENTIONS, "class Notes { dag D = (add); } def H_notes : Notes;\n");
    editor.append(CONVENTIONS, "class Half : ToyReg<\"h\"> { dag d = !cast<Notes>(NAME # \"_notes\").D; }\n");
    editor.append(CONVENTIONS, "def H : Half;\n");
    for (place, name, reason) in [
        ("[|F1]", "X", "pasted together"),
        ("|CCPromoteToType", "X", "LLVM defines it"),
        ("add |KEPT", "X", "the C++ uses it, at ToyCallingConv.cpp:10"),
        ("def |B7", "X", "build its name from a string"),
        ("def |Q_hi", "X", "build its name from a string"),
        ("def |H :", "X", "would cause an error"),
        ("dag |D", "X", "field"),
        ("[A0, |A1]", "KEPT", "already in use"),
        ("[A0, |A1]", "F0", "already in use"),
        ("[A0, |A1]", "let", "not a name"),
        ("[A0, |A1]", "a b", "not a name"),
        ("[A0, |A1]", "", "not a name"),
        ("<|4, 4>", "X", "no name"),
    ] {
        assert_has(&rename(&mut editor, CONVENTIONS, place, name).expect_err(place), &[reason]);
    }
}
