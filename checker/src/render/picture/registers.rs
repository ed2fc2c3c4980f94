//! The registers in use, each drawn within the widest one that the rules name.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Cell, CellKind, Row, part_cells, with_holes};
use crate::layout::{Layout, Place};
use crate::span::{Name, Spanned};
use crate::target::{Register, RegisterId, Rule, Target};

/// No register is drawn as a part of a wider one than this, where it would be a speck.
const WIDEST_FRAME: u64 = 16;
/// For a register of which nothing tells the width.
const USUAL_BYTES: u64 = 4;

/// Banks come in the order of their first use.
pub(super) fn rows(layout: &Layout, target: &Target) -> Vec<Row> {
    let mode = layout.hw_mode;
    let used = used_registers(layout, target);
    let lists = register_lists(layout, target);
    let listed = lists.iter().copied().flatten().map(|register| register.value);
    let frames = listed.filter(|&id| bytes(target, mode, id).is_some_and(|bytes| bytes <= WIDEST_FRAME));
    let frames = frames.chain(used.iter().map(|&(id, _)| id)).unique().collect_vec();

    let mut framed: IndexMap<RegisterId, Vec<Cell>> = IndexMap::new();
    for (id, cell) in used {
        let around = frames.iter().copied().filter(|&frame| contains(target, mode, frame, id));
        let frame = around.max_by_key(|&frame| bytes(target, mode, frame)).unwrap_or(id);
        framed.entry(frame).or_default().push(Cell { start: offset(target, mode, frame, id), ..cell });
    }
    let mut banks = IndexSet::new();
    let ranks = framed.keys().map(|&frame| {
        let (list, position) = place_in_lists(target, &lists, frame).unzip();
        (banks.insert_full(list).0, position)
    });
    let ranks = ranks.collect_vec();
    let ranked = ranks.into_iter().zip(framed).sorted_by_key(|&(rank, _)| rank);
    ranked.flat_map(|(_, (frame, cells))| frame_rows(target, mode, frame, cells)).collect()
}

/// Those that carry a part or are burned, with cells that start at 0.
fn used_registers(layout: &Layout, target: &Target) -> Vec<(RegisterId, Cell)> {
    let carrying = part_cells(layout).filter_map(|(part, cell)| match part.place {
        Place::Register(name) => Some((name, Cell { bytes: part.location_type.store_size(), ..cell })),
        _ => None,
    });
    let carrying = carrying.unique_by(|(name, cell)| (*name, cell.argument)).collect_vec();
    let usual = carrying.first().map_or(USUAL_BYTES, |(_, cell)| cell.bytes);
    let burned = layout.burned.iter().map(|&name| (name, Cell::empty(CellKind::Burned, 0, usual)));
    let cells = carrying.into_iter().chain(burned).filter_map(|(name, cell)| {
        let id = *target.register_ids.get(&name)?;
        let whole = bytes(target, layout.hw_mode, id).unwrap_or(cell.bytes);
        // A scalar in a vector register leaves the rest of it as a hole.
        let bytes = if cell.kind == CellKind::Burned { whole } else { whole.min(cell.bytes) };
        Some((id, Cell { name: name.to_string(), bytes: bytes.max(1), ..cell }))
    });
    cells.collect()
}

/// The register lists of the conventions that the parts went through.
fn register_lists<'t>(layout: &Layout, target: &'t Target) -> Vec<&'t [Spanned<RegisterId>]> {
    let names = layout.parts().flat_map(|part| &part.trace).map(|step| step.convention).unique();
    let rules = names.filter_map(|name| target.convention_named(&name)).flat_map(|id| &target[id].rules);
    rules.map(Rule::registers).collect()
}

/// The longest list that reaches into a register stands for its bank, and gives its rank there.
fn place_in_lists(
    target: &Target,
    lists: &[&[Spanned<RegisterId>]],
    id: RegisterId,
) -> Option<(usize, usize)> {
    let position =
        |list: &[Spanned<RegisterId>]| list.iter().position(|listed| target.alias(id, listed.value));
    let places = lists.iter().enumerate().filter_map(|(index, list)| Some((index, position(list)?)));
    places.min_by_key(|&(index, _)| Reverse(lists[index].len()))
}

/// One row, or more where values collide.
fn frame_rows(target: &Target, mode: Option<Name>, frame: RegisterId, cells: Vec<Cell>) -> Vec<Row> {
    let bytes = cells.iter().map(Cell::end).fold(bytes(target, mode, frame).unwrap_or(0), u64::max);
    let mut layers: Vec<Vec<Cell>> = Vec::new();
    for cell in cells {
        let is_clear = |other: &Cell| other.end() <= cell.start || cell.end() <= other.start;
        match layers.iter().position(|layer| layer.iter().all(is_clear)) {
            Some(0) => layers[0].push(cell),
            _ if layers.is_empty() => layers.push(vec![cell]),
            _ if cell.kind == CellKind::Burned => {}
            Some(free) => layers[free].push(Cell { overlap: true, ..cell }),
            None => layers.push(vec![Cell { overlap: true, ..cell }]),
        }
    }
    let row = |cells| Row {
        name: target[frame].name.to_string(),
        start: 0,
        bytes,
        cells: with_holes(cells, bytes),
    };
    layers.into_iter().map(row).collect()
}

fn bytes(target: &Target, mode: Option<Name>, id: RegisterId) -> Option<u64> {
    target.register_bits(id, mode).map(|bits| u64::from(bits).div_ceil(8))
}

fn contains(target: &Target, mode: Option<Name>, outer: RegisterId, inner: RegisterId) -> bool {
    target[outer].sub_registers.contains(&inner) && bytes(target, mode, outer) > bytes(target, mode, inner)
}

/// The byte of `outer` at which `inner` starts.
fn offset(target: &Target, mode: Option<Name>, mut outer: RegisterId, inner: RegisterId) -> u64 {
    let holds_inner =
        |&(piece, _): &(RegisterId, u64)| piece == inner || target[piece].sub_registers.contains(&inner);
    let mut offset = 0;
    while let Some((piece, start)) = pieces(target, mode, outer).into_iter().find(holds_inner) {
        (outer, offset) = (piece, offset + start);
    }
    offset
}

/// The direct sub-registers and their first bytes. Unless the indices say otherwise, they lie one
/// after another.
fn pieces(target: &Target, mode: Option<Name>, id: RegisterId) -> Vec<(RegisterId, u64)> {
    let Register { sub_registers, sub_register_offsets, .. } = &target[id];
    // The indices' offsets are those of the default mode.
    if !sub_register_offsets.is_empty() && bytes(target, mode, id) == bytes(target, None, id) {
        let inside = sub_register_offsets.iter().filter(|(piece, _)| sub_registers.contains(piece));
        return inside.map(|&(piece, bit)| (piece, u64::from(bit / 8))).collect();
    }
    let nested: FxHashSet<_> = sub_registers.iter().flat_map(|&piece| &target[piece].sub_registers).collect();
    let place = |end: &mut u64, &piece| {
        Some((piece, std::mem::replace(end, *end + bytes(target, mode, piece).unwrap_or(0))))
    };
    sub_registers.iter().filter(|piece| !nested.contains(piece)).scan(0, place).collect()
}
