//! The server outlives its client's mistakes, and keeps to what the client has offered.

use serde_json::{Value, json};

use crate::client::{Client, uri};
use crate::project::{CONVENTIONS, DEAD_RULE, Editor, REGISTERS};
use crate::text::{assert_has, items};

#[test]
fn a_message_that_cannot_be_read_gets_an_error() {
    let mut editor = Editor::toy();
    let deep = "[".repeat(100_000);
    for (body, code) in
        [("{\"jsonrpc\": ", -32700), ("", -32700), (&deep, -32700), ("[]", -32600), ("{\"id\": 1.5}", -32600)]
    {
        editor.client.send_body(body);
        assert_eq!(editor.client.answer_to(Value::Null).unwrap_err()["code"], code, "{body:.20}");
    }
    editor.client.send_body(r#"{"id": "own", "method": "textDocument/hover"}"#);
    assert_eq!(editor.client.answer_to("own").unwrap_err()["code"], -32600);
    for framed in ["Content-Type: text/plain\r\n\r\n{}", "content-length: 3\r\n\r\n{\"too\": \"short\"}"] {
        editor.client.send_raw(framed);
        assert_eq!(editor.client.answer_to(Value::Null).unwrap_err()["code"], -32700);
    }
    editor.client.send_body(r#"{"jsonrpc": "2.0", "id": 9999}"#);
    assert_has(&editor.hover(CONVENTIONS, "[|A0, A1]"), &["32 bits"]);
}

#[test]
fn a_flood_of_changes_to_the_settings_ends_with_the_last() {
    let mut editor = Editor::toy();
    editor.append(CONVENTIONS, DEAD_RULE);
    editor.wait_for(CONVENTIONS, "unreachable-rule", true);
    editor.client.settings = json!({"lints": {"unreachable-rule": "allow"}});
    (0..2000).for_each(|_| editor.client.notify("workspace/didChangeConfiguration", json!({"settings": {}})));
    editor.wait_for(CONVENTIONS, "unreachable-rule", false);
    assert!(editor.client.heard.iter().filter(|it| *it == "workspace/configuration").count() < 10);
}

#[test]
fn an_unknown_dollar_request_is_answered_and_a_notification_is_not() {
    let mut editor = Editor::toy();
    editor.client.notify("$/whatever", json!({}));
    assert_eq!(editor.client.try_request("$/whatever", json!({})).unwrap_err()["code"], -32601);
}

#[test]
fn requests_outside_the_session_are_refused() {
    let mut client = Client::spawn();
    assert_eq!(client.try_request("shutdown", Value::Null).unwrap_err()["code"], -32002);
    client.request("initialize", json!({"capabilities": {}}));
    assert_eq!(client.try_request("initialize", json!({"capabilities": {}})).unwrap_err()["code"], -32600);
    client.request("shutdown", json!({}));
    assert_eq!(client.try_request("workspace/symbol", json!({"query": ""})).unwrap_err()["code"], -32600);
    assert_eq!(client.exit().code(), Some(0));
}

#[cfg(unix)]
#[test]
fn it_ends_with_the_process_that_started_it() {
    let mut parent = std::process::Command::new("sleep").arg("600").spawn().unwrap();
    let mut client = Client::spawn();
    client.request("initialize", json!({"processId": parent.id(), "capabilities": {}}));
    client.request("workspace/symbol", json!({"query": ""}));
    parent.kill().and_then(|()| parent.wait()).unwrap();
    assert_eq!(client.end().code(), Some(1));
}

#[test]
fn an_empty_array_serves_as_an_empty_object() {
    let mut editor = Editor::toy();
    editor.client = Client::spawn();
    editor.client.settings = json!({"lints": []});
    let capabilities =
        json!({"workspace": {"configuration": true, "symbol": []}, "textDocument": [], "window": []});
    let params =
        json!({"rootUri": uri(&editor.folder), "capabilities": capabilities, "initializationOptions": []});
    editor.client.request("initialize", params);
    editor.client.notify("initialized", json!([]));
    editor.client.notify("workspace/didChangeConfiguration", json!({"settings": {"cclint": []}}));
    editor.open(CONVENTIONS);
    editor.diagnostics(CONVENTIONS);
    let layout = editor.about("cclint/layout", CONVENTIONS, json!({"machine": [], "assume": []}));
    assert_eq!(layout["convention"], "CC_Toy");
    assert!(editor.client.heard.iter().any(|it| it == "workspace/configuration"));
    assert_eq!(editor.client.shown, [""; 0]);
}

#[test]
fn a_client_that_offers_nothing_gets_the_plain_protocol() {
    let mut editor = Editor::toy();
    editor.client = Client::spawn();
    let offered = editor.client.request("initialize", json!({"capabilities": {}}))["capabilities"].clone();
    assert_eq!((&offered["renameProvider"], &offered["codeActionProvider"]), (&json!(true), &Value::Null));
    editor.client.notify("initialized", json!({}));
    editor.open(CONVENTIONS);
    editor.append(CONVENTIONS, DEAD_RULE);
    let dead = editor.diagnostic(CONVENTIONS, "unreachable-rule");
    assert!(
        ["tags", "relatedInformation", "codeDescription"].iter().all(|key| dead[key].is_null()),
        "{dead}"
    );
    assert_eq!(editor.at("hover", CONVENTIONS, "[|A0, A1]")["contents"]["kind"], "plaintext");
    let symbols = editor.about("textDocument/documentSymbol", REGISTERS, json!({}));
    assert!(items(&symbols).iter().any(|it| it["name"] == "Price" && it["containerName"] == "ToyReg"));
    let completions = editor.at("completion", CONVENTIONS, "[|A0, A1]");
    assert!(
        items(&symbols).iter().chain(items(&completions["items"])).all(|it| it["kind"].as_u64() <= Some(18))
    );
    assert!(
        editor.client.heard.iter().all(|it| it == "textDocument/publishDiagnostics"),
        "{:?}",
        editor.client.heard
    );
}
