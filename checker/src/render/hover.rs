//! Layouts and summaries for a hover, which shows some 13 lines of 85 columns. Editors draw
//! Markdown tables badly or not at all, so columns are lined up in blocks of text.

use itertools::Itertools;

use super::drawing::picture;
use super::escape::{code_block, code_span, escape_markdown};
use super::markdown::{paragraphs, summary_remarks, summary_title};
use super::text::columns;
use super::words::{self, TABLE_HEADINGS};
use crate::backend::{Example, Overflow, Summary, TypeRow};
use crate::layout::{Layout, PlacedArgument};
use crate::span::Name;
use crate::target::Target;

/// The most characters that a row's types, and its registers, may take.
const TYPES_WIDTH: usize = 24;
const REGISTERS_WIDTH: usize = 36;

/// One line for a lone value; otherwise the picture, or the table if some value has no place in it.
pub fn layout_for_hover(layout: &Layout, target: &Target) -> String {
    let places =
        if layout.is_demoted { layout.places() } else { layout.arguments.iter().map(places).join(", ") };
    let drawing = match layout.arguments.iter().all(PlacedArgument::is_placed) {
        true if layout.is_demoted || layout.parts().count() == 1 => String::new(),
        true => picture(layout, target),
        false => columns([TABLE_HEADINGS.map(str::to_owned)].into_iter().chain(words::table_rows(layout)))
            .join("\n"),
    };
    paragraphs([
        code_span(&format!("{} = {places}", words::title(layout))),
        block(&drawing),
        words::remarks(layout, code_span, escape_markdown).join(" "),
    ])
}

/// The registers by type, the picture of the first example, and then the other examples.
pub fn summary_for_hover(summary: &Summary, target: &Target) -> String {
    let pictured = summary.examples.first().map(|Example { title, layout }| {
        format!("{title}: ({})\n{}", layout.signature, picture(layout, target).trim_end())
    });
    let others = summary.examples.iter().skip(1).map(example);
    let by_type = Some(columns(summary.rows.iter().map(type_row)).join("\n")).filter(|it| !it.is_empty());
    paragraphs([
        format!("{} {}", summary_title(summary), summary_remarks(summary)),
        block(&by_type.into_iter().chain(pictured).chain(others).join("\n\n")),
    ])
}

fn block(text: &str) -> String {
    if text.is_empty() { String::new() } else { code_block("text", text) }
}

fn places(argument: &PlacedArgument) -> String {
    argument.parts.iter().map(words::place).join(" ")
}

/// Each place stands under its argument.
fn example(Example { title, layout }: &Example) -> String {
    let mut pairs = layout.arguments.iter().map(|it| (it.argument.to_string(), places(it))).collect_vec();
    if let Some(named) = layout.signature.named {
        pairs.insert(named, ("...".to_owned(), String::new()));
    }
    let padded = pairs.iter().map(|(value, place)| {
        let width = value.len().max(place.len()) + 2;
        (format!("{value:width$}"), format!("{place:width$}"))
    });
    let (values, places): (String, String) = padded.unzip();
    format!("{title}:\n  {}\n  {}", values.trim_end(), places.trim_end())
}

fn type_row(row: &TypeRow) -> [String; 3] {
    let types = row.arguments.iter().map(ToString::to_string).collect_vec();
    let abridged = |shown: usize| match types.len() - shown {
        0 => types.join(", "),
        hidden => format!("{}, {hidden} more", types[..shown].join(", ")),
    };
    let types = (1..=types.len())
        .rev()
        .map(abridged)
        .find_or_last(|text| text.len() <= TYPES_WIDTH)
        .unwrap_or_default();
    let overflow = match &row.overflow {
        Overflow::Stack { size } => format!("stack, {}", words::bytes(*size)),
        Overflow::Unassigned => "no place".to_owned(),
        Overflow::Unknown(reason) => format!("unknown: {reason}"),
    };
    let pointer = if row.is_indirect { "pointer in " } else { "" };
    match row.registers.is_empty() {
        true => [types, format!("{pointer}{overflow}"), String::new()],
        false => [types, format!("{pointer}{}", registers(&row.registers)), format!("then {overflow}")],
    }
}

/// A long list is shown by its ends.
fn registers(names: &[Name]) -> String {
    match (names.iter().join(" "), names) {
        (all, [first, second, _, .., last]) if all.len() > REGISTERS_WIDTH => {
            format!("{first} {second} … {last} ({})", names.len())
        }
        (all, _) => all,
    }
}
