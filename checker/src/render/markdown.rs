//! Layouts and summaries as Markdown, for previews and ABI documents.

use itertools::Itertools;

use super::drawing::picture;
use super::escape::{code_block, code_cell, code_span, escape_markdown};
use super::words::{self, TABLE_HEADINGS};
use crate::backend::{Overflow, Summary, TypeRow};
use crate::call::Role;
use crate::layout::Layout;
use crate::target::Target;

/// A longer list of registers is shown by its ends.
const LONGEST_LIST: usize = 16;

/// The signature, the table, the picture and the remarks.
pub fn markdown(layout: &Layout, target: &Target) -> String {
    let code = |cell: &str| if cell.is_empty() { String::new() } else { code_cell(cell) };
    let rows = words::table_rows(layout).into_iter();
    let rows =
        rows.map(|[number, value, place, how]| [number, code(&value), code(&place), escape_markdown(&how)]);
    let picture = picture(layout, target);
    paragraphs([
        format!("**{}**", code_span(&words::title(layout))),
        table(TABLE_HEADINGS, rows),
        if picture.is_empty() { picture } else { code_block("text", &picture) },
        words::remarks(layout, code_span, escape_markdown).join(" "),
    ])
}

/// Where each type goes, and a few telling signatures.
pub fn summary_markdown(summary: &Summary) -> String {
    let examples = summary.examples.iter().map(|example| {
        let layout = &example.layout;
        let places = layout.arguments.iter().map(|placed| placed.parts.iter().map(words::place).join(" "));
        let signature = format!("({})", layout.signature);
        [example.title.to_owned(), code_cell(&signature), code_cell(&places.format(", ").to_string())]
    });
    paragraphs([
        summary_title(summary),
        table(["Types", "Registers", "Then"], summary.rows.iter().map(|row| type_row(row, summary.role))),
        table(["Example", "Signature", "Places"], examples),
        summary_remarks(summary),
    ])
}

pub(super) fn summary_title(summary: &Summary) -> String {
    let serves = match summary.role {
        Role::Arguments => "arguments",
        Role::Results => "results",
        Role::Variadic => "the arguments of variadic calls",
    };
    let under = match &*summary.calling_conv {
        "C" => String::new(),
        id => format!(" under {}", code_span(&format!("CallingConv::{id}"))),
    };
    format!("**{}** places {serves}{under}.", code_span(&summary.convention))
}

pub(super) fn summary_remarks(summary: &Summary) -> String {
    let assumed = summary.assumed.iter().map(|assumption| code_span(&assumption.to_string())).join(", ");
    let assumed = (!assumed.is_empty()).then(|| format!("Assuming: {assumed}."));
    assumed.into_iter().chain(summary.notes.iter().map(|note| escape_markdown(note))).join(" ")
}

fn type_row(row: &TypeRow, role: Role) -> [String; 3] {
    let types = row.arguments.iter().map(|argument| code_cell(&argument.to_string())).join(" ");
    let names = row.registers.iter().map(|name| code_cell(name)).collect_vec();
    let registers = match &names[..] {
        [] => "none".to_owned(),
        [first, second, .., last] if names.len() > LONGEST_LIST => {
            format!("{first} {second} … {last} ({} in all)", names.len())
        }
        _ => names.join(" "),
    };
    let then = match &row.overflow {
        Overflow::Stack { size } => format!("stack, {} each", words::bytes(*size)),
        Overflow::Unassigned if role == Role::Results => "no place".to_owned(),
        Overflow::Unassigned => "**no place**".to_owned(),
        Overflow::Unknown(reason) => format!("unknown: {}", escape_markdown(reason)),
    };
    [if row.is_indirect { format!("{types}, by pointer") } else { types }, registers, then]
}

/// Nothing, if there are no rows.
pub fn table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows = rows.map(|row| format!("| {} |\n", row.join(" | "))).join("");
    if rows.is_empty() {
        rows
    } else {
        format!("| {} |\n{}|\n{rows}", headings.join(" | "), "|:--".repeat(N))
    }
}

pub(super) fn paragraphs<const N: usize>(blocks: [String; N]) -> String {
    blocks.iter().filter(|block| !block.is_empty()).map(|block| format!("{}\n", block.trim_end())).join("\n")
}
