//! A layout to scale. The text drawing, the SVG and the editor's panel all draw this.

mod registers;
mod stack;

use serde::Serialize;

use super::words;
use crate::layout::{Layout, PlacedPart};
use crate::span::Span;
use crate::target::Target;
use crate::types::{Flags, IrType};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Picture {
    pub title: String,
    pub arguments: Vec<String>,
    /// Each row is one whole register, whose least significant byte is byte 0.
    pub registers: Vec<Row>,
    /// Rows of equal length. Those in the middle of a long slot are left out.
    pub stack: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Row {
    pub name: String,
    /// The stack offset; 0 for a register.
    pub start: u64,
    pub bytes: u64,
    /// They cover the row, in order.
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cell {
    /// Counted from where the row's `start` is counted.
    pub start: u64,
    pub bytes: u64,
    pub kind: CellKind,
    /// The sub-register, or `stack+8`.
    pub name: String,
    /// Such as `#2 i64 1/2`.
    pub label: String,
    /// An index into the picture's arguments.
    pub argument: Option<usize>,
    /// Another value has these bytes too, and the register has a row for each.
    pub overlap: bool,
    /// The rule that chose the place.
    #[serde(skip)]
    pub rule: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CellKind {
    Value,
    /// The address of a value that is passed indirectly.
    Pointer,
    Hole,
    /// Marked as used, but carrying nothing.
    Burned,
    /// Stack that the backend sets aside before the first argument.
    Reserved,
}

impl Picture {
    pub fn new(layout: &Layout, target: &Target) -> Self {
        let registers = registers::rows(layout, target);
        let widest = registers.iter().map(|row| row.bytes).max().unwrap_or(0);
        Self {
            title: words::title(layout),
            arguments: layout.arguments.iter().map(|placed| placed.argument.to_string()).collect(),
            stack: stack::rows(layout, widest),
            registers,
        }
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = &Row> {
        self.registers.iter().chain(&self.stack)
    }

    /// The bytes in the longest row.
    pub(super) fn width(&self) -> u64 {
        self.rows().map(|row| row.bytes).max().unwrap_or(0)
    }
}

impl Row {
    /// Whether stack rows were left out between `previous` and this one.
    pub(super) fn follows_gap(&self, previous: &Row) -> bool {
        self.start > previous.start + previous.bytes
    }
}

impl Cell {
    fn empty(kind: CellKind, start: u64, bytes: u64) -> Self {
        let label = match kind {
            CellKind::Burned => "burned",
            CellKind::Reserved => "reserved",
            _ => "",
        };
        Self {
            start,
            bytes,
            kind,
            name: String::new(),
            label: label.into(),
            argument: None,
            overlap: false,
            rule: None,
        }
    }

    fn end(&self) -> u64 {
        self.start.saturating_add(self.bytes)
    }

    /// The fullest wording that takes at most `room` characters.
    pub(super) fn caption(&self, row: &Row, room: usize) -> String {
        let is_view = !self.name.is_empty() && self.name != row.name && !self.name.starts_with("stack+");
        let full = if is_view { format!("{} {}", self.name, self.label) } else { self.label.clone() };
        let short = self
            .argument
            .into_iter()
            .flat_map(|index| [words::argument_number(index), (index + 1).to_string()]);
        let mut wordings = [full, self.label.clone()].into_iter().chain(short);
        wordings.find(|wording| wording.chars().count() <= room).unwrap_or_default()
    }
}

/// Each part with its cell, which has no extent yet.
fn part_cells(layout: &Layout) -> impl Iterator<Item = (&PlacedPart, Cell)> {
    layout.arguments.iter().enumerate().flat_map(|(index, placed)| {
        placed.parts.iter().enumerate().map(move |(position, part)| {
            let (kind, pointer) =
                if part.is_indirect() { (CellKind::Pointer, "&") } else { (CellKind::Value, "") };
            let ty = match (&placed.argument.ty, &placed.argument.pointee) {
                (IrType::Array(..) | IrType::Struct { .. }, _) => part.value_type.to_string(),
                (_, Some(_)) if placed.argument.attributes.contains(Flags::BY_VAL) => "byval".into(),
                (ty, _) => ty.to_string(),
            };
            let which = match placed.parts.len() {
                count if count == 1 || part.is_indirect() => String::new(),
                count => format!(" {}/{count}", position + 1),
            };
            let label = format!("{} {pointer}{ty}{which}", words::argument_number(index));
            let rule = part.trace.last().map(|step| step.rule);
            (part, Cell { label, argument: Some(index), rule, ..Cell::empty(kind, 0, 0) })
        })
    })
}

/// Sorts the cells and fills what they leave of `0..end` with holes. Where two overlap, the
/// earlier keeps the bytes.
fn with_holes(mut cells: Vec<Cell>, end: u64) -> Vec<Cell> {
    cells.sort_by_key(|cell| cell.start);
    let mut tiled = Vec::new();
    let mut covered = 0;
    for cell in cells.into_iter().chain([Cell::empty(CellKind::Hole, end, 0)]) {
        let start = cell.start.max(covered);
        tiled.push(Cell::empty(CellKind::Hole, covered, start - covered));
        covered = cell.end().max(start);
        tiled.push(Cell { start, bytes: covered - start, ..cell });
    }
    tiled.retain(|cell| cell.bytes > 0);
    tiled
}
