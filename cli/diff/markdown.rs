//! A comparison for a pull request.

use cclint_checker::render::story::{self, Section, word};
use cclint_checker::render::{code_cell, code_span, escape_markdown};
use itertools::Itertools;

use super::Answer;

pub fn report(answer: &Answer) -> String {
    let head = format!("### ABI: {}\n", word(answer.verdict));
    let lead = story::lead(&answer.comparison).map(|lead| format!("{}\n", escape_markdown(&lead)));
    let end = format!("cclint {}.\n", escape_markdown(&answer.conclusion()));
    [head]
        .into_iter()
        .chain(lead)
        .chain(story::sections(&answer.comparison).iter().map(section))
        .chain([end])
        .join("\n")
}

fn section(section: &Section) -> String {
    let Some(witness) = &section.witness else {
        let items = section.lines.iter().map(|line| format!("- {}\n", sentence(line))).join("");
        return format!("#### {}\n\n{items}", section.title);
    };
    let row = |row: &[String; 3]| {
        let [what, old, new] = row.each_ref().map(|cell| code_cell(cell));
        if old == new {
            format!("| {what} | {old} | {new} |\n")
        } else {
            format!("| **{what}** | **{old}** | **{new}** |\n")
        }
    };
    let lines = section.lines.iter().map(|line| format!("\n{}\n", escape_markdown(line))).join("");
    format!(
        "#### {}\n\n| | Old | New |\n|---|---|---|\n{}{lines}",
        code_span(&witness.call),
        witness.rows.iter().map(row).join("")
    )
}

/// What stands between backticks is code.
fn sentence(text: &str) -> String {
    let piece = |(index, piece)| if index % 2 == 1 { code_span(piece) } else { escape_markdown(piece) };
    text.split('`').enumerate().map(piece).collect()
}
