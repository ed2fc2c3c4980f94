//! Files as people save them, and URIs as editors spell them.

use crate::project::{CONVENTIONS, DEAD_RULE, Editor, REGISTERS, TOY};

/// Opens a convention file, and finds a dead rule in it at the right columns.
fn finds_the_dead_rule(editor: &mut Editor, name: &str, text: &str) {
    editor.open_as(name, text);
    let dead = editor.diagnostic(name, "unreachable-rule");
    assert_eq!(editor.slice(name, &dead["range"]), "CCAssignToReg<[A0]>");
    assert!(!editor.has(name, "syntax") && !editor.has(name, "undefined-name"));
}

#[test]
fn a_byte_order_mark_crlf_and_wide_characters() {
    let mut editor = Editor::with_files(&TOY);
    let registers = editor.text(REGISTERS).replace('\n', "\r\n");
    editor.write(REGISTERS, &format!("\u{feff}/* 寄存器 🦀 */ def Z : Register<\"z\">;\r\n{registers}"));
    let text = format!("\u{feff}/* é🦀 */\t{DEAD_RULE}{}defvar z = Z;", editor.text(CONVENTIONS))
        .replace('\n', "\r\n");
    finds_the_dead_rule(&mut editor, CONVENTIONS, &text);
    // An editor drops the mark when it reads the file.
    let location = editor.at("definition", CONVENTIONS, "= |Z");
    assert_eq!(location["range"]["start"]["character"], "/* 寄存器 🦀 */ def ".encode_utf16().count());
}

#[test]
fn windows_style_and_unsaved_uris_come_back_as_they_were_sent() {
    let mut editor = Editor::with_files(&[]);
    for uri in [
        "file:///c%3A/My%20Backend/One.td",
        "file:///C:/Work/Two.td",
        "file://server/share/Three.td",
        "untitled:Untitled-1",
    ] {
        finds_the_dead_rule(&mut editor, uri, DEAD_RULE);
        assert_eq!(editor.at("definition", uri, "def |RetCC_Dead")["uri"], uri);
    }
}

#[test]
fn spaces_and_non_ascii_in_a_path() {
    let mut editor = Editor::with_files(&[]);
    TOY.iter().for_each(|(name, text)| editor.write(&format!("my 后端 #1+/{name}"), text));
    // Editors differ in what they escape.
    let uri = editor.uri(&format!("my 后端 #1+/{CONVENTIONS}")).replace('+', "%2b");
    finds_the_dead_rule(&mut editor, &uri, DEAD_RULE);
    let location = editor.at("definition", &uri, "[|A0]");
    assert_eq!(editor.spell(&location), "ToyRegisterInfo.td: A0");
}

#[cfg(unix)]
#[test]
fn a_backend_opened_through_a_link_keeps_that_name() {
    let mut editor = Editor::with_files(&[]);
    TOY.iter().for_each(|(name, text)| editor.write(&format!("real/{name}"), text));
    std::os::unix::fs::symlink("real", editor.folder.join("link")).unwrap();
    let (conventions, registers) = (format!("link/{CONVENTIONS}"), format!("link/{REGISTERS}"));
    finds_the_dead_rule(&mut editor, &conventions, DEAD_RULE);
    assert_eq!(editor.at("definition", &conventions, "[|A0]")["uri"], editor.uri(&registers));

    let real = format!("real/{REGISTERS}");
    editor.open(&real);
    editor.replace(&real, "def A0 ", "def B0 ");
    editor.wait_for(&conventions, "undefined-name", true);
}
