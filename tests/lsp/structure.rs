//! Symbols, semantic tokens, folds and inlay hints.

use serde_json::json;

use crate::project::{CONVENTIONS, Editor, REGISTERS};
use crate::text::{self, each, items};

#[test]
fn document_symbols() {
    let mut editor = Editor::toy();
    let symbols = editor.about("textDocument/documentSymbol", REGISTERS, json!({}));
    assert_eq!(
        each(&symbols, "name"),
        ["low", "ToyReg", "A0L", "A0", "A1", "KEPT", "F#i", "Halves", "Words", "Floats"]
    );
    assert_eq!(each(&symbols[1]["children"], "name"), ["Price"]);
    assert_eq!((&symbols[1]["kind"], &symbols[2]["kind"]), (&json!(5), &json!(22)));
    assert_eq!(editor.slice(REGISTERS, &symbols[5]["range"]), "def KEPT : ToyReg<\"kept\">;");
}

#[test]
fn workspace_symbols_include_pasted_names() {
    let mut editor = Editor::toy();
    for (query, first) in [("F1", "ToyRegisterInfo.td: F#i"), ("toystack", "ToyCallingConv.td: CC_Toy_Stack")]
    {
        let symbols = editor.client.request("workspace/symbol", json!({"query": query}));
        assert_eq!(editor.spell(&symbols[0]["location"]), first);
    }
}

#[test]
fn semantic_tokens() {
    const TYPES: [&str; 8] =
        ["function", "enumMember", "enum", "type", "class", "parameter", "property", "variable"];
    let mut editor = Editor::toy();
    editor.replace(CONVENTIONS, "CCIfType<[i32]", "/* 🦀 */ CCIfType<[i32]");
    let data = editor.about("textDocument/semanticTokens/full", CONVENTIONS, json!({}))["data"].clone();
    let data: Vec<usize> = serde_json::from_value(data).unwrap();
    let (source, mut line, mut character) = (editor.text(CONVENTIONS), 0, 0);
    let tokens = data.chunks(5).map(|token| {
        (line, character) = (line + token[0], token[1] + if token[0] == 0 { character } else { 0 });
        let start = text::offset(&source, &json!({"line": line, "character": character}));
        (&source[start..start + token[2]], TYPES[token[3]], token[4])
    });
    let tokens: Vec<_> = tokens.collect();
    let (declared, llvms) = (1, 2);
    for expected in [
        ("CC_Toy_Stack", "function", declared),
        ("CC_Toy_Stack", "function", 0),
        ("CCIfType", "class", llvms),
        ("i32", "type", llvms),
        ("A1", "enumMember", 0),
        ("F1", "enumMember", 0),
        ("CSR_Toy", "enum", declared),
    ] {
        assert!(tokens.contains(&expected), "no {expected:?} in {tokens:?}");
    }
}

#[test]
fn folds() {
    let mut editor = Editor::toy();
    let folds = editor.about("textDocument/foldingRange", REGISTERS, json!({}));
    let folds: Vec<_> =
        items(&folds).iter().map(|it| json!([it["startLine"], it["endLine"], it["kind"]])).collect();
    assert_eq!(
        json!(folds),
        json!([[0, 1, null], [3, 4, "comment"], [5, 8, null], [11, 14, null], [17, 18, null]])
    );
}

#[test]
fn inlay_hints_name_numbers_and_count_registers() {
    let mut editor = Editor::toy();
    editor.replace(CONVENTIONS, "[A0, A1]", "[A0, A0L, A1]");
    let mut source = editor.text(CONVENTIONS);
    let hints = editor.about(
        "textDocument/inlayHint",
        CONVENTIONS,
        json!({"range": text::range(&source, 0..source.len())}),
    );
    for hint in items(&hints).iter().rev() {
        source.insert_str(
            text::offset(&source, &hint["position"]),
            &format!("«{}»", hint["label"].as_str().unwrap()),
        );
    }
    text::assert_has(&source, &["<«size:»4, «align:»4>", "[A0, A0L, A1]>>,«up to 2 values»"]);
}
