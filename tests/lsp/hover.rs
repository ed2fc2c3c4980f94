//! What a hover says about each kind of thing.

use crate::project::{CONVENTIONS, DEAD_RULE, Editor, HANDLERS, REGISTERS};
use crate::text::assert_has;

#[test]
fn a_convention() {
    let hover = Editor::toy().hover(CONVENTIONS, "def |CC_Toy :");
    assert_has(
        &hover,
        &[
            "A0 A1",
            "then stack, 4 bytes",
            "  A0   A1   stack+0",
            "Mixed widths",
            "Overflow to the stack",
            "A split value",
            "A variadic call",
            "```text",
        ],
    );
}

#[test]
fn a_convention_is_shown_in_a_call_that_comes_to_it() {
    let mut editor = Editor::toy();
    editor.append(CONVENTIONS, "def CC_Fast : CallingConv<[CCAssignToReg<[A1]>]>;\n");
    editor.append(
        CONVENTIONS,
        "def CC_Top : CallingConv<[CCIfCC<\"CallingConv::Fast\", CCDelegateTo<CC_Fast>>]>;\n",
    );
    assert_has(&editor.hover(CONVENTIONS, "def |CC_Fast"), &["under `CallingConv::Fast`"]);
}

#[test]
fn a_defm_lists_what_it_makes() {
    let mut editor = Editor::toy();
    editor.append(
        CONVENTIONS,
        "multiclass Pair { def _lo : ToyReg<\"l\">; def _hi : ToyReg<\"h\">; } defm P : Pair;",
    );
    assert_eq!(editor.hover(CONVENTIONS, "defm |P"), "Defines `P_hi`, `P_lo`.");
    editor.append(CONVENTIONS, "multiclass Base { def CC_#NAME : CallingConv<[CCAssignToStack<4, 4>]>; } defm One : Base; defm Two : Base;");
    assert_eq!(editor.hover(CONVENTIONS, "def |CC_#NAME"), "Defines `CC_One`, `CC_Two`.");
}

#[test]
fn a_rule() {
    let mut editor = Editor::toy();
    let hover = editor.hover(CONVENTIONS, "|CCDelegateTo<");
    assert_has(
        &hover,
        &[
            "**Rule 5** of `CC_Toy` acts on `i32`, `f32`",
            "CC_Toy(f32, f32)",
            "class CCDelegateTo<CallingConv",
        ],
    );
    editor.append(CONVENTIONS, DEAD_RULE);
    assert_has(&editor.hover(CONVENTIONS, "|CCAssignToReg<[A0]>"), &["never acts"]);
}

#[test]
fn a_register() {
    let mut editor = Editor::toy();
    let pieces = [
        "32 bits",
        "Sub-registers: `A0L`",
        "Classes: `Words`",
        "Not saved by: `CSR_Toy`",
        "1st argument of type `i32` in `CC_Toy`",
    ];
    assert_has(&editor.hover(CONVENTIONS, "[|A0, A1]"), &pieces);
    assert_has(&editor.hover(CONVENTIONS, "add |KEPT"), &["Saved by: `CSR_Toy`"]);
    assert_has(&editor.hover(REGISTERS, "def |A0L"), &["16 bits", "Super-registers: `A0`"]);
    assert_has(&editor.hover(REGISTERS, "def |F#i"), &["Defines `F0`, `F1`"]);
    assert_has(&editor.hover(REGISTERS, "def |Floats"), &["for `f32`", "2 registers: `F0`, `F1`"]);
}

#[test]
fn a_type() {
    let mut editor = Editor::toy();
    editor.replace(CONVENTIONS, "[i16]", "[i8, i16, i64, f64]");
    assert_has(&editor.hover(CONVENTIONS, "[|i32]"), &["32 bits: legal", "`A0`", "`Words`"]);
    assert_has(&editor.hover(CONVENTIONS, "[|i8"), &["promoted to `i16`"]);
    assert_has(&editor.hover(CONVENTIONS, "|i64"), &["split into 2 × `i32`", "`A0 A1`"]);
}

#[test]
fn a_class_shows_its_comment() {
    let mut editor = Editor::toy();
    assert_has(
        &editor.hover(REGISTERS, ": |ToyReg"),
        &["class ToyReg<string name, int cost = 1> : Register", "A register of the Toy machine."],
    );
    let builtin = editor.hover(CONVENTIONS, "|CCAssignToStack<");
    assert_has(&builtin, &["class CCAssignToStack<int size, int align>", "`size` bytes of stack"]);
}

#[test]
fn a_handler() {
    assert_has(&Editor::toy().hover(CONVENTIONS, "place|Float"), &["ToyCallingConv.cpp:1", "acts on `f32`"]);
}

#[test]
fn an_expect_comment() {
    assert_has(
        &Editor::toy().hover(CONVENTIONS, "cclint: |expect"),
        &["`CC_Toy(i32, f32, i32, i32) = A0, F0, A1, stack+0`", "```text"],
    );
}

#[test]
fn a_witness() {
    let mut editor = Editor::toy();
    editor.append(
        CONVENTIONS,
        "def CC_Short : CallingConv<[CCIfType<[i16, i32, f32], CCAssignToReg<[A1]>>]>;\n",
    );
    let place = editor.diagnostic(CONVENTIONS, "no-location")["range"]["start"].clone();
    let hover = editor.about("textDocument/hover", CONVENTIONS, serde_json::json!({"position": place}));
    assert_has(hover["contents"]["value"].as_str().unwrap(), &["no-location", "CC_Short("]);
}

#[test]
fn a_comment_stays_text() {
    let mut editor = Editor::toy();
    editor.append(CONVENTIONS, "// See <b>this</b> and [that](x).\nclass Marked;\n");
    let hover = editor.hover(CONVENTIONS, "class |Marked");
    assert!(hover.contains("See") && !hover.contains(" <b>") && !hover.contains(" [that]"), "{hover}");
}

#[test]
fn a_handler_is_only_shown_whole_blocks() {
    let mut editor = Editor::toy();
    editor.open(HANDLERS);
    editor.append(
        HANDLERS,
        "bool placePair(unsigned No, MVT Value, MVT Loc, CCValAssign::LocInfo Info, ISD::ArgFlagsTy Flags, CCState &State) {
          auto &Held = State.getPendingLocs();
          Held.push_back(CCValAssign::getPending(No, Value, Loc, Info));
          if (!Flags.isSplitEnd()) return true;
          unsigned Offset = State.AllocateStack(8, Align(8));
          Held[0].convertToMem(Offset);
          Held[1].convertToMem(Offset + 4);
          State.addLoc(Held[0]);
          State.addLoc(Held[1]);
          Held.clear();
          return true;
        }",
    );
    let rule = r#"CCIf<"ArgFlags.isSplit() || ArgFlags.isSplitEnd()", CCCustom<"placePair">>"#;
    editor.append(CONVENTIONS, &format!("def CC_Pair : CallingConv<[{rule}, CCAssignToStack<8, 8>]>;"));
    let hover = editor.hover(CONVENTIONS, "CCCustom<\"|placePair");
    assert_has(&hover, &["acts on `i32`", "CC_Pair(i64) = stack+0 stack+4"]);
    assert!(!hover.contains("past"), "{hover}");
}
