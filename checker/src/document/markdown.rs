//! The document as Markdown.

use itertools::Itertools;

use super::{Block, Document, marked_up};
use crate::render::{self, code_cell, escape_markdown};
use crate::target::Target;

fn text(marked: &str) -> String {
    // The escape takes each piece for the start of a line, and would trim it.
    marked_up(marked, |piece| escape_markdown(&format!("x{piece}"))[1..].to_owned(), code_cell)
}

impl Document {
    pub fn markdown(&self, target: &Target) -> String {
        let block = |block: &Block| match block {
            Block::Heading(heading) => format!("## {heading}\n"),
            Block::Paragraph(paragraph) => format!("{}\n", text(paragraph)),
            Block::Table(headings, rows) => {
                let rows = rows
                    .iter()
                    .map(|row| format!("| {} |\n", row.iter().map(|cell| text(cell)).join(" | ")))
                    .join("");
                format!("| {} |\n{}|\n{rows}", headings.join(" | "), "|:--".repeat(headings.len()))
            }
            Block::Example(title, layout) => format!("### {title}\n\n{}", render::markdown(layout, target)),
        };
        [format!("# {}\n", escape_markdown(&self.title))]
            .into_iter()
            .chain(self.blocks.iter().map(block))
            .join("\n")
    }
}
