//! Renames, and refusals.

use serde_json::{Value, json};

use crate::client::Client;
use crate::project::{CONVENTIONS, Editor, HANDLERS, REGISTERS};
use crate::text::{assert_has, each, items};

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
        ("add |KEPT", "register", "already in use in the C++"),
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

/// `@` marks each name that is to change.
const MARKED_CPP: &str = "// Toy::KEPT
int a = llvm::Toy::@KEPT + Other::KEPT + x.KEPT + KEPT + Toy::KEPT_TOO;
auto b = {@CSR_Toy_SaveList, @CSR_Toy_RegMask, &Toy::@WordsRegClass, Toy::@WordsRegClassID, Words};
static DecodeStatus Decode@WordsRegisterClass();
bool c = State.Analyze(@CC_Toy) && CC_Toy_Stack && \"CC_Toy\";
using namespace llvm::Toy;
int d() { return @KEPT; }
";
const MARKED_RULES: &str = r#"// Toy::KEPT
def RetCC_Toy : CallingConv<[CCIf<"!State.isAllocated(Toy::@KEPT)", CCAssignToReg<[A0]>>,
  CCIf<[{ State.isAllocated(Toy::@KEPT) }], CCAssignToReg<[A1]>>]>;
def Label : ToyReg<"KEPT">;
"#;

#[test]
fn a_rename_reaches_the_cpp_and_the_cpp_in_strings() {
    let cases = [
        (CONVENTIONS, "add |KEPT", "KEPT"),
        (CONVENTIONS, "def |CSR_Toy", "CSR_Toy"),
        (REGISTERS, "def |Words", "Words"),
        (CONVENTIONS, "def |CC_Toy :", "CC_Toy"),
    ];
    for (file, place, old) in cases {
        let mut editor = Editor::toy();
        editor.write("Parser/Parser.cpp", &MARKED_CPP.replace('@', ""));
        editor.append(CONVENTIONS, &MARKED_RULES.replace('@', ""));
        let edit = rename(&mut editor, file, place, "New").unwrap();
        editor.apply(&edit);
        let renamed = |marked: &str| marked.replace(&format!("@{old}"), "New").replace('@', "");
        assert_eq!(editor.text("Parser/Parser.cpp"), renamed(MARKED_CPP));
        assert!(editor.text(CONVENTIONS).ends_with(&renamed(MARKED_RULES)), "{}", editor.text(CONVENTIONS));
    }
}

#[test]
fn a_handler_is_renamed_with_its_function() {
    let mut editor = Editor::toy();
    let before = [CONVENTIONS, HANDLERS].map(|file| editor.text(file));
    let range = editor.at("prepareRename", CONVENTIONS, "|placeFloat");
    assert_eq!(editor.slice(CONVENTIONS, &range), "placeFloat");
    assert_has(&rename(&mut editor, CONVENTIONS, "|placeFloat", "isKept").unwrap_err(), &["already in use"]);
    let edit = rename(&mut editor, CONVENTIONS, "|placeFloat", "inBank").unwrap();
    editor.apply(&edit);
    assert_eq!(
        [CONVENTIONS, HANDLERS].map(|file| editor.text(file)),
        before.map(|it| it.replace("placeFloat", "inBank"))
    );
}

#[test]
fn an_editor_that_can_asks_before_a_doubtful_edit() {
    let mut editor = Editor::toy();
    let capabilities =
        json!({"workspace": {"workspaceEdit": {"documentChanges": true, "changeAnnotationSupport": {}}}});
    editor.client = Client::offering(&editor.folder, capabilities);
    editor.open(CONVENTIONS);
    editor.write("List.h", "#define ALL REG(KEPT)");
    editor.write("Table.cpp", "#define REG(name) Toy::name,\nint all[] = { ALL REG(KEPT) };");
    let edit = rename(&mut editor, CONVENTIONS, "add |KEPT", "New").unwrap();
    let asks = |it: &Value| {
        edit["changeAnnotations"][it["edits"][0]["annotationId"].as_str().unwrap()]["needsConfirmation"]
            == true
    };
    let describe = |it: &Value| {
        let name = it["textDocument"]["uri"].as_str().unwrap().rsplit('/').next().unwrap();
        format!("{name} {} {}", it["textDocument"]["version"], asks(it))
    };
    let mut documents: Vec<String> = items(&edit["documentChanges"]).iter().map(describe).collect();
    documents.sort();
    assert_eq!(
        documents,
        [
            "List.h null true",
            "Table.cpp null true",
            "ToyCallingConv.cpp null false",
            "ToyCallingConv.td 1 false",
            "ToyRegisterInfo.td null false"
        ]
    );
}
