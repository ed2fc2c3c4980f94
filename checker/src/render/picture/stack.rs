//! The stack, cut into rows.

use itertools::Itertools;

use super::{Cell, CellKind, Row, part_cells, with_holes};
use crate::layout::{Layout, Place};

const SHORTEST_ROW: u64 = 4;
const LONGEST_ROW: u64 = 16;

/// The rows are about as long as the widest register, or the widest slot that fits in one.
pub(super) fn rows(layout: &Layout, widest_register: u64) -> Vec<Row> {
    let slots = part_cells(layout).filter_map(|(part, cell)| match part.place {
        Place::Stack { offset, size } => {
            Some(Cell { start: offset, bytes: size, name: format!("stack+{offset}"), ..cell })
        }
        _ => None,
    });
    let mut cells = slots.collect_vec();
    let widest = cells
        .iter()
        .map(|cell| cell.bytes)
        .filter(|&bytes| bytes <= LONGEST_ROW)
        .fold(widest_register, u64::max);
    let length = widest.clamp(SHORTEST_ROW, LONGEST_ROW).next_power_of_two();
    cells.push(Cell::empty(CellKind::Reserved, 0, layout.stack_start));
    let pieces = with_holes(cells, layout.stack_size).into_iter().flat_map(|cell| cut(cell, length));
    let rows = pieces.chunk_by(|piece| piece.start - piece.start % length);
    let rows = rows.into_iter().map(|(start, cells)| {
        let cells = cells.collect_vec();
        Row { name: format!("stack+{start}"), start, bytes: cells.iter().map(|cell| cell.bytes).sum(), cells }
    });
    rows.collect()
}

/// One piece for each row that the cell touches; of many, only the first and the last.
fn cut(cell: Cell, length: u64) -> Vec<Cell> {
    let (first, last) = (cell.start / length, (cell.end() - 1) / length);
    let rows = if last - first > 2 { vec![first, last] } else { (first..=last).collect() };
    let piece = |row: u64| {
        let start = cell.start.max(row * length);
        let end = cell.end().min((row * length).saturating_add(length));
        Cell { start, bytes: end - start, ..cell.clone() }
    };
    rows.into_iter().map(piece).collect()
}
