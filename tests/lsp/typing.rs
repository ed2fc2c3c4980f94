//! Text as it is while someone types.

use serde_json::json;

use crate::client::uri;
use crate::project::{CONVENTIONS, DEAD_RULE, Editor, REGISTERS, TOY};
use crate::text;

const PIECES: [&str; 22] = [
    "\n",
    "\r\n",
    "\r",
    " ",
    "🦀",
    "é",
    "/* 🦀\r\n */",
    "// 寄\n",
    "\"",
    "<",
    ">",
    "[",
    "]",
    ",",
    ";",
    "{",
    "#",
    "A1",
    "i32",
    "CCAssignToStack<4, 4>,",
    "def ",
    DEAD_RULE,
];

/// Any panic comes back as an error, which fails the test.
pub fn ask_everything(editor: &mut Editor, name: &str, offset: usize) {
    let source = editor.text(name);
    let offset = offset.min(source.len());
    let params = json!({
        "textDocument": {"uri": editor.uri(name)},
        "position": text::position(&source, offset),
        "range": text::range(&source, 0..offset),
        "context": {"includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false},
    });
    let methods = "hover definition references documentHighlight completion signatureHelp codeAction documentSymbol \
                   documentLink foldingRange inlayHint codeLens semanticTokens/full";
    for method in methods.split_whitespace() {
        editor.client.request(&format!("textDocument/{method}"), params.clone());
    }
    editor.client.request("cclint/layout", params.clone());
    let refusal = editor.client.try_request("textDocument/prepareRename", params).err();
    assert!(refusal.as_ref().is_none_or(|error| error["code"] == -32803), "{refusal:?}");
}

/// Types a file from nothing, and asks everything after one character in `ask_every`.
pub fn type_out(editor: &mut Editor, name: &str, ask_every: usize) {
    let whole = editor.text(name);
    editor.open(name);
    let expected = editor.diagnostics(name);
    editor.edit(name, 0..whole.len(), "");
    for (count, (offset, character)) in whole.char_indices().enumerate() {
        editor.append(name, &character.to_string());
        editor.diagnostics(name);
        if count % ask_every == 0 {
            ask_everything(editor, name, offset + character.len_utf8());
        }
    }
    assert_eq!(editor.diagnostics(name), expected);
}

#[test]
fn every_prefix_of_a_convention_file() {
    type_out(&mut Editor::with_files(&TOY), CONVENTIONS, 9);
}

#[test]
fn random_edits_end_with_the_diagnostics_of_a_fresh_open() {
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut editor = Editor::toy();
        editor.open(REGISTERS);
        for _ in 0..40 {
            edit_at_random(&mut editor, &mut random);
        }
        // An edit of its own gives the file a version that has seen all the others.
        editor.append(CONVENTIONS, " ");

        let mut fresh = Editor::in_folder(&editor.folder);
        [REGISTERS, CONVENTIONS].iter().for_each(|name| fresh.open_as(name, &editor.text(name)));
        let [edited, opened] = [&mut editor, &mut fresh].map(|it| {
            // Each server has a cache folder of its own.
            it.diagnostics(CONVENTIONS).to_string().replace(&uri(it.client.cache.path()), "")
        });
        assert_eq!(edited, opened, "seed {seed}:\n{}", editor.text(CONVENTIONS));
    }
}

/// Most edits are taken back, so that some of the text still means something at the end.
fn edit_at_random(editor: &mut Editor, random: &mut fastrand::Rng) {
    let name = if random.u8(..4) == 0 { REGISTERS } else { CONVENTIONS };
    let source = editor.text(name);
    let positions: Vec<usize> = (0..=source.len()).filter(|&at| is_position(&source, at)).collect();
    let first = random.usize(..positions.len());
    let (start, end) = (positions[first], positions[(first + random.usize(..6)).min(positions.len() - 1)]);
    let piece = random.choice(PIECES).unwrap();
    editor.edit(name, start..end, piece);
    match random.u8(..4) {
        0 => drop(editor.diagnostics(name)),
        1 => ask_everything(editor, name, start + piece.len()),
        _ => {}
    }
    let edited = editor.text(name);
    if random.u8(..10) > 0 && is_position(&edited, start) && is_position(&edited, start + piece.len()) {
        editor.edit(name, start..start + piece.len(), &source[start..end]);
    }
}

/// The protocol cannot name the middle of a character or of a CRLF.
fn is_position(text: &str, offset: usize) -> bool {
    text.split_at_checked(offset)
        .is_some_and(|(before, after)| !(before.ends_with('\r') && after.starts_with('\n')))
}
