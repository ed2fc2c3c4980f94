//! What is published, and what makes it change.

use serde_json::json;

use crate::client::read_uri;
use crate::project::{CONVENTIONS, DEAD_RULE, Editor, HANDLERS, REGISTERS, TOY};
use crate::text::{assert_has, each, items};

fn with_dead_rule() -> Editor {
    let mut editor = Editor::toy();
    editor.append(CONVENTIONS, DEAD_RULE);
    assert!(editor.has(CONVENTIONS, "unreachable-rule"));
    editor
}

#[test]
fn a_dead_rule_is_greyed_out_and_leads_to_its_cause_and_its_page() {
    let mut editor = with_dead_rule();
    let dead = editor.diagnostic(CONVENTIONS, "unreachable-rule");
    assert_eq!(editor.slice(CONVENTIONS, &dead["range"]), "CCAssignToReg<[A0]>");
    assert_eq!((&dead["severity"], &dead["tags"]), (&json!(2), &json!([1])));
    assert_eq!(
        editor.spell(&dead["relatedInformation"][0]["location"]),
        "ToyCallingConv.td: CCAssignToStack<8, 8>"
    );
    assert!(read_uri(&dead["codeDescription"]["href"]).starts_with("# unreachable-rule\n"));
}

#[test]
fn editing_the_registers_updates_the_conventions() {
    let mut editor = Editor::toy();
    editor.open(REGISTERS);
    editor.replace(REGISTERS, "def A1 ", "def B1 ");
    editor.wait_for(CONVENTIONS, "undefined-name", true);
    editor.close(REGISTERS);
    editor.wait_for(CONVENTIONS, "undefined-name", false);
}

#[test]
fn editing_a_handler_updates_the_findings() {
    let mut editor = Editor::toy();
    assert!(!editor.has(CONVENTIONS, "expectation"));
    editor.open(HANDLERS);
    editor.replace(HANDLERS, "Toy::F0", "Toy::F1");
    editor.wait_for(CONVENTIONS, "expectation", true);
}

#[test]
fn changes_on_disk_are_seen_with_or_without_a_watcher() {
    let mut editor = Editor::toy();
    let registers = editor.text(REGISTERS);
    editor.write(REGISTERS, &registers.replace("def A1 ", "def Other "));
    editor.wait_for(CONVENTIONS, "undefined-name", true);
    editor.write(REGISTERS, &registers);
    let changes = json!({"changes": [{"uri": editor.uri(REGISTERS), "type": 2}]});
    editor.client.notify("workspace/didChangeWatchedFiles", changes);
    editor.wait_for(CONVENTIONS, "undefined-name", false);
}

#[test]
fn a_missing_include_is_found_once_it_is_made() {
    let mut editor = Editor::toy();
    editor.append(CONVENTIONS, "include \"Later.td\"\n");
    assert!(editor.has(CONVENTIONS, "missing-include"));
    editor.write("Later.td", "");
    editor.wait_for(CONVENTIONS, "missing-include", false);
}

#[test]
fn the_disk_never_overrides_an_open_buffer() {
    let mut editor = with_dead_rule();
    editor.write(CONVENTIONS, "junk");
    let changes = json!({"changes": [{"uri": editor.uri(CONVENTIONS), "type": 2}]});
    editor.client.notify("workspace/didChangeWatchedFiles", changes);
    editor.append(CONVENTIONS, "\n");
    assert!(editor.has(CONVENTIONS, "unreachable-rule"));
}

#[test]
fn cclint_toml_is_picked_up_and_its_errors_are_shown_in_it() {
    let mut editor = with_dead_rule();
    editor.write("cclint.toml", "[lints]\nunreachable-rule = \"allow\"\n");
    editor.wait_for(CONVENTIONS, "unreachable-rule", false);

    editor.open_as("cclint.toml", "leagl = [\"i32\"]\n");
    let error = &editor.diagnostics("cclint.toml")[0];
    assert_eq!(editor.slice("cclint.toml", &error["range"]), "leagl");
    assert_has(error["message"].as_str().unwrap(), &["did you mean `legal`"]);
}

#[test]
fn the_editors_settings_are_pushed_or_pulled() {
    let mut editor = with_dead_rule();
    let settings =
        json!({"lints": {"unreachable-rule": "allow"}, "server": {"path": "x"}, "root": null, "legal": []});
    editor.client.notify("workspace/didChangeConfiguration", json!({"settings": {"cclint": settings}}));
    editor.wait_for(CONVENTIONS, "unreachable-rule", false);

    editor.client.settings = json!({"colour": 1});
    editor.client.notify("workspace/didChangeConfiguration", json!({"settings": null}));
    editor.client.wait_until(|client| !client.shown.is_empty());
    assert_has(&editor.client.shown[0], &["unknown key `colour`"]);
    assert!(editor.has(CONVENTIONS, "unreachable-rule"));
}

#[test]
fn closing_the_last_file_clears_its_backend() {
    let mut editor = with_dead_rule();
    editor.close(CONVENTIONS);
    editor.wait_for(CONVENTIONS, "unreachable-rule", false);
}

#[test]
fn several_backends_are_kept_apart() {
    let mut editor = with_dead_rule();
    TOY.iter().for_each(|(name, text)| editor.write(&format!("other/{name}"), &text.replace("A1", "B1")));
    let other = format!("other/{CONVENTIONS}");
    editor.open(&other);
    editor.replace(&other, "[A0, B1]", "[A0, A1]");
    assert!(editor.has(&other, "undefined-name") && !editor.has(&other, "unreachable-rule"));
    assert!(!editor.has(CONVENTIONS, "undefined-name") && editor.has(CONVENTIONS, "unreachable-rule"));
}

#[test]
fn other_tablegen_gets_only_syntax_errors() {
    let text = "include \"mlir/IR/OpBase.td\"\nclass MyOp<string name> : Op<Dialect, name>;\n\
                def AddOp : MyOp<\"add\"> { let summary = [{ Adds. }]; }\n#ifdef NEVER\n)))\n#endif\n";
    let mut editor = Editor::with_files(&[("Ops.td", text)]);
    editor.open("Ops.td");
    assert_eq!(editor.diagnostics("Ops.td"), json!([]));
    let class = editor.at("definition", "Ops.td", ": |MyOp<");
    assert_eq!(editor.spell(&class), "Ops.td: MyOp");
    editor.replace("Ops.td", "summary =", "summary");
    assert_eq!(each(&editor.diagnostics("Ops.td"), "code"), ["syntax"]);
}

#[test]
fn a_syntax_error_is_shown_once_whether_or_not_its_statement_is_needed() {
    for faulty in ["def CC_Bad : CallingConv<[,]>;\n", "def Unneeded : Instruction { let = 1; }\n"] {
        let mut editor = Editor::toy();
        editor.append(CONVENTIONS, faulty);
        let diagnostics = editor.diagnostics(CONVENTIONS);
        assert_eq!(
            items(&diagnostics).iter().filter(|it| it["code"] == "syntax").count(),
            1,
            "{diagnostics:#}"
        );
    }
}
