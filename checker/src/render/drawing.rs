//! Draws a picture in characters.

use itertools::Itertools;

use super::escape::one_line;
use super::picture::{Cell, CellKind, Picture, Row};
use crate::layout::Layout;
use crate::target::Target;

/// The columns of the longest row, which with its name fits a terminal and a hover.
const MOST_COLUMNS: u64 = 64;
const FEWEST_COLUMNS: u64 = 24;
/// A name that is longer sticks out rather than indent every row.
const LONGEST_NAME: usize = 32;
/// The ruler's numbers are at least this far apart.
const TICK_COLUMNS: usize = 4;

/// The registers and stack bytes in use, to scale; nothing if there are none.
pub fn picture(layout: &Layout, target: &Target) -> String {
    let picture = Picture::new(layout, target);
    let Some(scale) = Scale::of(&picture) else { return String::new() };
    let indent = picture.rows().map(|row| row.name.chars().count()).max().unwrap_or(0).min(LONGEST_NAME);
    let line =
        |name: &str, body: &str| format!("{}\n", format!("  {:indent$} {body}", one_line(name)).trim_end());
    let draw = |rows: &[Row]| {
        let lines = rows.iter().enumerate().map(|(index, row)| {
            let has_gap = index > 0 && row.follows_gap(&rows[index - 1]);
            (if has_gap { line("", "⋮") } else { String::new() }) + &line(&row.name, &scale.row(row))
        });
        lines.format("").to_string()
    };
    let banks = [draw(&picture.registers), draw(&picture.stack)];
    line("byte", &scale.ruler()) + &banks.iter().filter(|bank| !bank.is_empty()).join("\n")
}

/// `bytes` take `columns`.
struct Scale {
    bytes: u64,
    columns: u64,
}

impl Scale {
    /// The smallest that has room for every caption, as far as the width allows.
    fn of(picture: &Picture) -> Option<Self> {
        let bytes = picture.width();
        let wanted = picture.rows().flat_map(|row| {
            row.cells
                .iter()
                .map(move |cell| (cell.caption(row, usize::MAX).len() as u64 + 3).div_ceil(cell.bytes))
        });
        let per_byte = wanted.max()?.max(FEWEST_COLUMNS.div_ceil(bytes)).min(MOST_COLUMNS / bytes);
        Some(Self { bytes, columns: if per_byte == 0 { MOST_COLUMNS } else { per_byte * bytes } })
    }

    fn column(&self, byte: u64) -> usize {
        (byte * self.columns / self.bytes) as usize
    }

    fn ruler(&self) -> String {
        let mut steps = (0..32).map(|power| 1 << power);
        let step = steps.find(|&step| self.column(step) >= TICK_COLUMNS + usize::from(step > 8)).unwrap_or(1);
        let ticks = (0..self.bytes).step_by(step as usize);
        ticks.map(|byte| format!("{byte:<0$}", self.column(byte + step) - self.column(byte))).join("")
    }

    fn row(&self, row: &Row) -> String {
        let cells = row.cells.iter().filter_map(|cell| {
            let start = cell.start - row.start;
            let room = (self.column(start + cell.bytes) - self.column(start)).checked_sub(1)?;
            Some(fill(cell, row, room))
        });
        let warning = if row.cells.iter().any(|cell| cell.overlap) { " overlaps" } else { "" };
        format!("│{}│{warning}", cells.format("│"))
    }
}

fn fill(cell: &Cell, row: &Row, room: usize) -> String {
    let caption = one_line(&cell.caption(row, room));
    let caption = if caption.is_empty() || caption.chars().count() + 2 > room {
        caption
    } else {
        format!(" {caption} ")
    };
    match cell.kind {
        CellKind::Value | CellKind::Pointer => format!("{caption:room$}"),
        CellKind::Hole => format!("{caption:·<room$}"),
        CellKind::Burned => format!("{caption:×^room$}"),
        CellKind::Reserved => format!("{caption:░^room$}"),
    }
}
