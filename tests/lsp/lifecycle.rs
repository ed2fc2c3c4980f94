//! From `initialize` to `exit`.

use serde_json::{Value, json};

use crate::client::Client;
use crate::project::{CONVENTIONS, DEAD_RULE, Editor};
use crate::text::{assert_has, each, items};
use crate::typing::ask_everything;

#[test]
fn a_whole_session() {
    let mut editor = Editor::toy();
    assert!(!editor.has(CONVENTIONS, "unreachable-rule"));
    editor.append(CONVENTIONS, DEAD_RULE);
    assert!(editor.has(CONVENTIONS, "unreachable-rule"));
    assert_has(&editor.hover(CONVENTIONS, "def |RetCC_Dead"), &["RetCC_Dead", "results"]);
    editor.replace(CONVENTIONS, DEAD_RULE, "");
    assert!(!editor.has(CONVENTIONS, "unreachable-rule"));
    assert_eq!(editor.client.request("shutdown", Value::Null), Value::Null);
    assert_eq!(editor.client.exit().code(), Some(0));
}

#[test]
fn exit_without_shutdown_is_a_failure() {
    assert_eq!(Editor::toy().client.exit().code(), Some(1));
    assert_eq!(Client::spawn().exit().code(), Some(1));
}

#[test]
fn the_end_of_input_ends_the_server() {
    assert_eq!(Editor::toy().client.hang_up().code(), Some(1));
}

#[test]
fn a_bad_request_fails_alone() {
    let mut editor = Editor::toy();
    assert_eq!(editor.client.try_request("cclint/nothing", json!({})).unwrap_err()["code"], -32601);
    assert_eq!(editor.client.try_request("cclint/layout", json!({})).unwrap_err()["code"], -32602);
    let far = json!({"position": {"line": 9999, "character": 9999}});
    assert_eq!(editor.about("textDocument/hover", CONVENTIONS, far.clone()), Value::Null);
    assert_eq!(editor.about("textDocument/hover", "Missing.td", far), Value::Null);
    assert_has(&editor.hover(CONVENTIONS, "[|A0, A1]"), &["32 bits"]);
}

#[test]
fn a_request_can_be_cancelled() {
    let mut editor = Editor::toy();
    let place = editor.place(CONVENTIONS, "def |CC_Toy :");
    // Far more than run at once, so that the last still waits when it is cancelled.
    editor.append(CONVENTIONS, "foreach i = 0...20000 in def : ToyReg<\"x\">;\n");
    let last = (0..30).map(|_| editor.client.ask("textDocument/hover", place.clone())).max().unwrap();
    editor.client.notify("$/cancelRequest", json!({"id": last}));
    assert_eq!(editor.client.answer_to(last).unwrap_err()["code"], -32800);
}

#[test]
fn the_first_check_shows_its_progress() {
    let mut client = Client::spawn();
    client.request("initialize", json!({"capabilities": {"window": {"workDoneProgress": true}}}));
    client.notify("initialized", json!({}));

    let document = json!({"uri": "untitled:Long", "languageId": "tablegen", "version": 1, "text": DEAD_RULE});
    client.notify("textDocument/didOpen", json!({"textDocument": document}));
    client.wait_until(|client| client.heard.iter().filter(|method| *method == "$/progress").count() == 2);
    assert!(client.heard.iter().any(|method| method == "window/workDoneProgress/create"));
}

#[test]
fn a_refusal_at_a_limit_leaves_the_server_alive() {
    let nested = format!(
        "def CC_Deep : CallingConv<[{}CCAssignToStack<4, 4>{}]>;",
        "CCIfInReg<".repeat(50_000),
        ">".repeat(50_000)
    );
    let too_much = [
        nested.as_str(),
        "foreach i = 0...2000000000 in def X#i : ToyReg<\"x\">;",
        "class Loop<int n> { int v = Loop<!add(n, 1)>.v; } def L : ToyReg<\"x\", Loop<0>.v>;",
        "include \"ToyCallingConv.td\"",
    ];
    let mut editor = Editor::toy();
    let before = editor.diagnostics(CONVENTIONS);
    for text in too_much {
        editor.append(CONVENTIONS, text);
        let diagnostics = editor.diagnostics(CONVENTIONS);
        assert!(
            items(&diagnostics).iter().any(|it| it["severity"] == 1),
            "{:?}",
            each(&diagnostics, "message")
        );
        ask_everything(&mut editor, CONVENTIONS, usize::MAX);
        editor.replace(CONVENTIONS, text, "");
        assert_eq!(editor.diagnostics(CONVENTIONS), before);
    }
}
