//! Draws pictures as one SVG document, for light and dark pages alike.

use super::escape::{escape_xml, one_line};
use super::picture::{Cell, CellKind, Picture, Row};
use super::words;
use crate::layout::Layout;
use crate::target::Target;

const MARGIN: f64 = 16.0;
const LINE: f64 = 20.0;
const ROW: f64 = 28.0;
/// The advance of the monospace font.
const CHARACTER: f64 = 7.3;
const LONGEST_ROW: f64 = 640.0;
const WIDEST_BYTE: f64 = 128.0;
/// Titles and remarks are cut to this many characters.
const LONGEST_LINE: usize = 140;
/// The number of `.a…` classes in the style sheet.
const COLOURS: usize = 6;

const HEAD: &str = r##"<style>
text { font: 12px ui-monospace, Menlo, Consolas, monospace; fill: #1f2328; dominant-baseline: central }
.title { font-weight: bold } .faint { fill: #6e7781 } .caption { text-anchor: middle }
rect { stroke: #8c959f; fill-opacity: .28 } .page { fill: #fff; fill-opacity: 1; stroke: none }
.hole { fill: none; stroke-dasharray: 2 3 } .reserved { fill: #8c959f } .burned { fill: url(#hatch); fill-opacity: 1 }
.pointer { stroke-dasharray: 6 2 } .overlap { stroke: #e5484d; stroke-width: 2 }
.a0 { fill: #3b82f6 } .a1 { fill: #f59e0b } .a2 { fill: #10b981 }
.a3 { fill: #a855f7 } .a4 { fill: #ec4899 } .a5 { fill: #06b6d4 }
@media (prefers-color-scheme: dark) { text { fill: #e6edf3 } .faint { fill: #9198a1 } .page { fill: #0d1117 } }
</style>
<pattern id="hatch" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
<path d="M3 0V6" stroke="#8c959f" stroke-opacity=".45"/>
</pattern>
<rect class="page" width="100%" height="100%"/>
"##;

/// The layouts, one below another.
pub fn svg(layouts: &[Layout], target: &Target) -> String {
    let mut canvas = Canvas { body: String::new(), right: MARGIN, y: MARGIN };
    layouts.iter().for_each(|layout| canvas.layout(layout, target));
    let (width, height) = ((canvas.right + MARGIN).ceil(), canvas.y);
    let size = format!(r#"width="{width}" height="{height}" viewBox="0 0 {width} {height}""#);
    format!("<svg xmlns=\"http://www.w3.org/2000/svg\" {size}>\n{HEAD}{}</svg>\n", canvas.body)
}

struct Canvas {
    body: String,
    /// How far the drawing reaches so far.
    right: f64,
    y: f64,
}

/// Where bytes lie across the page.
#[derive(Clone, Copy)]
struct Scale {
    left: f64,
    byte: f64,
}

impl Scale {
    fn x(self, byte: u64) -> f64 {
        (self.left + byte as f64 * self.byte).round()
    }
}

impl Canvas {
    fn layout(&mut self, layout: &Layout, target: &Target) {
        let picture = Picture::new(layout, target);
        self.line("title", &picture.title);
        let longest_name = picture.rows().map(|row| row.name.chars().count()).max().unwrap_or(0);
        let scale = Scale {
            left: MARGIN + (longest_name + 2) as f64 * CHARACTER,
            byte: WIDEST_BYTE.min(LONGEST_ROW / picture.width() as f64),
        };
        self.ruler(picture.width(), scale);
        self.rows(&picture.registers, scale);
        self.rows(&picture.stack, scale);
        for (index, placed) in layout.arguments.iter().enumerate().filter(|(_, placed)| !placed.is_placed()) {
            self.line(
                "title",
                &format!("{} {} has no known place.", words::argument_number(index), placed.argument),
            );
        }
        words::remarks(layout, one_line, one_line).iter().for_each(|remark| self.line("faint", remark));
        self.y += MARGIN;
    }

    fn ruler(&mut self, bytes: u64, scale: Scale) {
        for byte in (0..bytes).step_by(bytes.div_ceil(16).next_power_of_two() as usize) {
            self.text("faint", scale.x(byte), LINE, &byte.to_string());
        }
        self.y += LINE;
    }

    fn rows(&mut self, rows: &[Row], scale: Scale) {
        for (index, row) in rows.iter().enumerate() {
            if index > 0 && row.follows_gap(&rows[index - 1]) {
                self.line("faint", "⋮");
            }
            self.text("name", MARGIN, ROW, &row.name);
            row.cells.iter().for_each(|cell| self.cell(cell, row, scale));
            self.y += if index + 1 == rows.len() { ROW + LINE / 2.0 } else { ROW };
        }
    }

    fn cell(&mut self, cell: &Cell, row: &Row, scale: Scale) {
        let (left, right) = (scale.x(cell.start - row.start), scale.x(cell.start - row.start + cell.bytes));
        let colour = cell.argument.unwrap_or(0) % COLOURS;
        let class = match cell.kind {
            CellKind::Value => format!("a{colour}"),
            CellKind::Pointer => format!("a{colour} pointer"),
            CellKind::Hole => "hole".into(),
            CellKind::Burned => "burned".into(),
            CellKind::Reserved => "reserved".into(),
        } + if cell.overlap { " overlap" } else { "" };
        let (top, width, height) = (self.y + 2.0, right - left, ROW - 4.0);
        let tip =
            escape_xml(format!("{} {} ({})", cell.name, cell.label, words::bytes(cell.bytes)).trim_start());
        self.body += &format!(
            r#"<rect class="{class}" x="{left}" y="{top}" width="{width}" height="{height}" rx="3">"#
        );
        self.body += &format!("<title>{tip}</title></rect>\n");
        self.text("caption", left + width / 2.0, ROW, &cell.caption(row, (width / CHARACTER) as usize));
        self.right = self.right.max(right);
    }

    fn line(&mut self, class: &str, text: &str) {
        let text = match text.char_indices().nth(LONGEST_LINE) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text.to_owned(),
        };
        self.text(class, MARGIN, LINE, &text);
        self.right = self.right.max(MARGIN + text.chars().count() as f64 * CHARACTER);
        self.y += LINE;
    }

    /// Centred in a band of that height.
    fn text(&mut self, class: &str, x: f64, height: f64, text: &str) {
        if !text.is_empty() {
            let (y, text) = (self.y + height / 2.0, escape_xml(text));
            self.body += &format!("<text class=\"{class}\" x=\"{x}\" y=\"{y}\">{text}</text>\n");
        }
    }
}
