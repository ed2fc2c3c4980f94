//! Machines, calls and revisions in the custom requests.

use std::process::Command;

use serde_json::{Value, json};

use crate::project::{Editor, ROOT};
use crate::text::{assert_has, each, items};

fn places(editor: &mut Editor, params: Value) -> String {
    let answer = editor.about("cclint/layout", ROOT, params);
    let parts = items(&answer["layout"]["args"]).iter().flat_map(|it| items(&it["parts"]));
    let place = |part: &Value| {
        part["reg"].as_str().map_or_else(|| format!("stack+{}", part["stack"]["offset"]), Into::into)
    };
    parts.map(place).collect::<Vec<_>>().join(" ")
}

#[test]
fn hovers_and_layouts_follow_the_selected_machine() {
    let mut editor = Editor::oak();
    editor.open(ROOT);
    let listed = editor.about("cclint/machines", ROOT, json!({}));
    assert_eq!((&listed["root"], &listed["selected"]), (&json!(editor.uri(ROOT)), &json!(false)));
    assert!(each(&listed["machines"], "label").contains(&"features +vectors"), "{listed:#}");
    assert!(items(&listed["callingConvs"]).contains(&json!("Fast")));
    let vector = json!({"signature": "<4 x i32>"});
    assert_eq!(places(&mut editor, vector.clone()), "R0 R1 R2 stack+0");
    assert_has(&editor.hover(ROOT, "CCIfType<[|v4i32]"), &["split into 4"]);

    let answer = editor.about("cclint/selectMachine", ROOT, json!({"machine": {"features": "+vectors"}}));
    assert_eq!(
        (&answer["current"]["label"], &answer["selected"]),
        (&json!("features +vectors"), &json!(true))
    );
    assert_eq!(places(&mut editor, vector.clone()), "stack+0");
    assert_has(&editor.hover(ROOT, "CCIfType<[|v4i32]"), &["legal, so the rules see it", "+vectors"]);
    assert_has(&editor.hover(ROOT, "def |CC_Oak :"), &["+vectors", "v4i32"]);
    assert_eq!(
        places(&mut editor, json!({"signature": "<4 x i32>", "machine": {"features": "+half"}})),
        "R0 R1 R2 stack+0"
    );

    let answer = editor.about("cclint/selectMachine", ROOT, json!({"machine": {"features": "+vector"}}));
    assert_has(answer["error"]["message"].as_str().unwrap(), &["did you mean `vectors`"]);
    assert_eq!(places(&mut editor, vector.clone()), "stack+0");
    editor.about("cclint/selectMachine", ROOT, json!({"machine": null}));
    assert_eq!(places(&mut editor, vector), "R0 R1 R2 stack+0");
}

#[test]
fn the_lowering_picks_the_convention_for_a_call() {
    let mut editor = Editor::oak();
    let line = "define fastcc i64 @f(i32 %a, i32 %b, i32 %c, i32 %d) #0 {";
    assert_eq!(places(&mut editor, json!({"signature": line})), "R0 R1 R2 R3");
    assert_eq!(places(&mut editor, json!({"signature": line, "callingConv": "C"})), "R0 R1 R2 stack+0");
    assert_eq!(places(&mut editor, json!({"signature": line, "results": true})), "R0 R1");
    let answer = editor.about("cclint/layout", ROOT, json!({"signature": "i32, i32, i32", "results": true}));
    assert_eq!((&answer["convention"], &answer["layout"]["demoted"]), (&json!("RetCC_Oak"), &json!(true)));
}

#[test]
fn the_working_copy_is_compared_with_head() {
    let mut editor = Editor::oak();
    editor.open(ROOT);
    let diff = |editor: &mut Editor| editor.about("cclint/diff", ROOT, json!({}));
    assert_has(diff(&mut editor)["error"]["message"].as_str().unwrap(), &["not in a Git repository"]);
    for step in [
        "init -q",
        "add .",
        "-c user.name=a -c user.email=a@example.com -c commit.gpgsign=false commit -qm a",
    ] {
        assert!(
            Command::new("git").args(step.split(' ')).current_dir(&editor.folder).status().unwrap().success()
        );
    }
    assert_eq!(diff(&mut editor)["verdict"], "equal");

    editor.replace(ROOT, "CCAssignToReg<[R0, R1, R2]>", "CCAssignToReg<[R0, R2, R1]>");
    let answer = diff(&mut editor);
    assert_eq!(answer["verdict"], "different");
    assert_has(answer["changes"][0]["text"].as_str().unwrap(), &["i32 from R1 to R2"]);
    let mut call = answer["changes"][0]["call"].clone();
    assert_eq!(places(&mut editor, call.clone()), "R0 R2");
    call["revision"] = "HEAD".into();
    assert_eq!(places(&mut editor, call), "R0 R1");

    editor.replace(ROOT, "CCAssignToReg<[R0, R2, R1]>", "CCAssignToReg<[R0, R1, R2]>");
    editor.append(ROOT, "def Broken : Nothing;\ndef CSR_Broken : CalleeSavedRegs<(add Nowhere)>;");
    assert_eq!(diff(&mut editor)["verdict"], "unknown");
}
