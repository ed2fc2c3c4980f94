//! A layout as a table, and the rules behind it, for a terminal.

use itertools::Itertools;

use super::escape::one_line;
use super::words::{self, TABLE_HEADINGS};
use crate::layout::{Layout, TraceStep};
use crate::sources::Sources;

/// How much of a rule a trace quotes.
const LONGEST_QUOTE: usize = 60;

/// The signature, the place of each part, and what the layout rests on.
pub fn table(layout: &Layout) -> String {
    let rows = words::table_rows(layout);
    let headings = (!rows.is_empty()).then(|| TABLE_HEADINGS.map(str::to_owned));
    let remarks = words::remarks(layout, one_line, one_line);
    let lines = columns(headings.into_iter().chain(rows)).into_iter().chain(remarks);
    format!("{}\n{}", one_line(&words::title(layout)), lines.map(|line| format!("  {line}\n")).join(""))
}

/// Each part, and the rules that acted on it.
pub fn trace(layout: &Layout, sources: &Sources) -> String {
    let steps = layout.parts().flat_map(|part| &part.trace);
    let mut steps = columns(steps.map(|step| step_cells(step, sources))).into_iter();
    let mut text = String::new();
    for (index, placed) in layout.arguments.iter().enumerate() {
        for (position, part) in placed.parts.iter().enumerate() {
            let which = match placed.parts.len() {
                1 => String::new(),
                count => format!(", part {} of {count}", position + 1),
            };
            let (number, place) = (words::argument_number(index), words::place(part));
            text += &one_line(&format!("{number} {}{which} → {place}", placed.argument));
            text += "\n";
            text.extend(steps.by_ref().take(part.trace.len()).map(|line| format!("  {line}\n")));
        }
    }
    text
}

fn step_cells(step: &TraceStep, sources: &Sources) -> [String; 4] {
    let file = sources.read(step.rule.file).ok();
    let text = file.as_ref().map_or("", |file| &file.text);
    let before = text.as_bytes().get(..step.rule.start as usize).unwrap_or_default();
    let line = memchr::memchr_iter(b'\n', before).count() + 1;
    let name = step.rule.file.path().file_name().unwrap_or_default().display();
    let rule = quote(text.get(step.rule.range()).unwrap_or_default());
    [format!("{name}:{line}"), step.convention.to_string(), step.effect.clone(), rule]
}

fn quote(rule: &str) -> String {
    let rule = rule.split_whitespace().take(LONGEST_QUOTE).join(" ");
    match rule.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("{}…", &rule[..end]),
        None => rule,
    }
}

/// Lines up the cells of the rows.
pub fn columns<const N: usize>(rows: impl Iterator<Item = [String; N]>) -> Vec<String> {
    let rows = rows.map(|row| row.map(|cell| one_line(&cell))).collect_vec();
    // A very long cell sticks out rather than widen every row.
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).filter(|&it| it <= 80).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    let line =
        |row: &[String; N]| row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).join("  ");
    rows.iter().map(|row| line(row).trim_end().to_owned()).collect()
}
