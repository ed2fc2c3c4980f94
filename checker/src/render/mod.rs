//! Layouts and summaries, as text, JSON, Markdown and SVG.

mod drawing;
mod escape;
mod hover;
mod json;
mod markdown;
mod picture;
pub mod story;
mod svg;
#[cfg(test)]
mod tests;
mod text;
mod words;

pub use drawing::picture;
pub use escape::{code_block, code_cell, code_span, escape_markdown, escape_xml, one_line};
pub use hover::{layout_for_hover, summary_for_hover};
pub use json::json;
pub use markdown::{markdown, summary_markdown, table as markdown_table};
pub use picture::{Cell, CellKind, Picture, Row};
pub use svg::svg;
pub use text::{columns, table, trace};
pub use words::{HIDDEN_POINTER, part_rows, remarks, title};
