//! The protocol's positions, worked out apart from the server.

use std::ops::Range;

use serde_json::{Value, json};

fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    let breaks = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
    std::iter::once(0).chain(breaks.map(|(at, _)| at + 1))
}

pub fn position(text: &str, offset: usize) -> Value {
    let (line, start) = line_starts(text).take_while(|&start| start <= offset).enumerate().last().unwrap();
    json!({"line": line, "character": text[start..offset].encode_utf16().count()})
}

pub fn range(text: &str, offsets: Range<usize>) -> Value {
    json!({"start": position(text, offsets.start), "end": position(text, offsets.end)})
}

pub fn offset(text: &str, position: &Value) -> usize {
    let start = line_starts(text).nth(position["line"].as_u64().unwrap() as usize).unwrap();
    let units: Vec<u16> =
        text[start..].encode_utf16().take(position["character"].as_u64().unwrap() as usize).collect();
    start + String::from_utf16(&units).unwrap().len()
}

pub fn offsets(text: &str, range: &Value) -> Range<usize> {
    offset(text, &range["start"])..offset(text, &range["end"])
}

/// The offset of the `|` in `marked`, whose text without it must be in `text`.
pub fn find(text: &str, marked: &str) -> usize {
    let start = text.find(&marked.replace('|', "")).unwrap_or_else(|| panic!("no `{marked}` in:\n{text}"));
    start + marked.find('|').unwrap_or(0)
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("not a list: {list}"))
}

/// One string from each item of a list.
pub fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    items(list).iter().map(|item| item[key].as_str().unwrap_or_default()).collect()
}

#[track_caller]
pub fn assert_has(text: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(text.contains(piece), "no `{piece}` in:\n{text}");
    }
}
