//! Compares a layout with what llc's two sides do.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::FaultKind;
use super::mir::{Function, Seen};
use crate::layout::{Layout, Place, PlacedArgument};
use crate::target::{RegisterId, Target};
use crate::types::{Flags, IrType};

/// Where a value is, in the terms of a layout.
#[derive(Clone, Debug, Default)]
struct Spot {
    registers: Vec<RegisterId>,
    slots: Vec<Range<i64>>,
    /// There may be more of it than was seen.
    is_partial: bool,
    /// Some of it is in a register that has no name yet.
    is_in_virtual: bool,
}

/// What it takes to read one machine's MIR.
pub(super) struct Judge<'a> {
    target: &'a Target,
    by_mir_name: FxHashMap<String, RegisterId>,
    /// Such as the stack pointer, which an address may come from.
    reserved: FxHashSet<RegisterId>,
    is_big_endian: bool,
    /// With register windows, what the callee calls each of the caller's registers.
    window: FxHashMap<String, String>,
    /// What the callee's and the caller's offsets have over a layout's.
    pub biases: [i64; 2],
}

/// What is wrong, and with which value.
pub(super) struct Verdict {
    pub kind: FaultKind,
    pub index: usize,
    pub message: String,
}

impl<'a> Judge<'a> {
    pub(super) fn new(target: &'a Target, reserved: FxHashSet<RegisterId>, is_big_endian: bool) -> Self {
        let by_mir_name = target.register_ids().map(|id| (target[id].name.to_lowercase(), id)).collect();
        Self { target, by_mir_name, reserved, is_big_endian, window: FxHashMap::default(), biases: [0; 2] }
    }

    /// From a call of plain words: if no register has one name on both sides, there are windows.
    pub(super) fn find_window(&mut self, count: usize, writer: &Function<'_>, reader: &Function<'_>) {
        let only = |seen: Seen| seen.registers.into_iter().exactly_one().ok();
        let pairs = (0..count)
            .filter_map(|index| only(writer.written(index)).zip(only(reader.read(index))))
            .collect_vec();
        if pairs.len() > 1 && pairs.iter().all(|(caller, _)| pairs.iter().all(|it| it.1 != *caller)) {
            self.window = pairs.into_iter().collect();
        }
    }

    fn spot(&self, seen: Seen, is_of_caller: bool, ours: &Spot) -> Spot {
        let named =
            seen.registers.iter().map(|name| self.window.get(name).filter(|_| is_of_caller).unwrap_or(name));
        let registers = named.filter_map(|name| self.by_mir_name.get(name).copied()).filter(|id| {
            !self.reserved.contains(id) || ours.registers.iter().any(|own| self.target.alias(*own, *id))
        });
        let bias = self.biases[usize::from(is_of_caller)];
        let slots =
            seen.slots.iter().map(|slot| slot.start.saturating_sub(bias)..slot.end.saturating_sub(bias));
        Spot {
            registers: registers.collect(),
            slots: slots.collect(),
            is_partial: seen.is_elsewhere,
            is_in_virtual: seen.is_in_virtual,
        }
    }

    fn ours(&self, placed: &PlacedArgument) -> Spot {
        let slots = placed.parts.iter().filter_map(|part| match part.place {
            Place::Stack { offset, size } => Some(offset as i64..(offset + size.max(1)) as i64),
            _ => None,
        });
        Spot {
            registers: placed.registers().map(|name| self.target.register_ids[&name]).collect(),
            slots: slots.collect(),
            ..Spot::default()
        }
    }

    /// A side may move less than a slot, or a narrower view of a register, so overlap is enough.
    fn covers(&self, whole: &Spot, part: &Spot) -> bool {
        let has_register = |&id: &RegisterId| {
            whole.is_in_virtual || whole.registers.iter().any(|&other| self.target.alias(id, other))
        };
        let has_slot = |slot: &Range<i64>| {
            whole.is_partial || whole.slots.iter().any(|it| it.start < slot.end && slot.start < it.end)
        };
        part.registers.iter().all(has_register) && part.slots.iter().all(has_slot)
    }

    /// A scalar that is widened and then split may leave whole parts empty, and llc moves nothing for those.
    fn without_padding(&self, placed: &PlacedArgument) -> Option<PlacedArgument> {
        let (&IrType::Value(whole), part) = (&placed.argument.ty, placed.parts.first()?.value_type) else {
            return None;
        };
        (whole.is_scalar_float() && part.is_scalar_integer() && part.bits() <= whole.bits()).then_some(())?;
        let count = whole.bits().div_ceil(part.bits()) as usize;
        let spare = placed.parts.len().checked_sub(count).filter(|&spare| spare > 0)?;
        let parts = placed.parts[if self.is_big_endian { spare } else { 0 }..][..count].to_vec();
        Some(PlacedArgument { parts, ..placed.clone() })
    }

    fn described(&self, spot: &Spot) -> String {
        let slots =
            spot.slots.iter().map(|slot| slot.start).sorted().dedup().map(|start| format!("stack{start:+}"));
        let places =
            spot.registers.iter().map(|&id| self.target[id].name.to_string()).chain(slots).collect_vec();
        if places.is_empty() { "nowhere".to_owned() } else { places.join(" ") }
    }

    /// `Err` if nothing could be read. `moved` gives the offset from which the callee takes a value
    /// that has a slot, since a lowering may add an amount to the one that the convention assigns.
    pub(super) fn judge(
        &self,
        layout: &Layout,
        writer: &Function<'_>,
        reader: &Function<'_>,
        moved: impl Fn(usize) -> Option<i64>,
    ) -> Result<Option<Verdict>, ()> {
        let sides = |(index, placed)| {
            let ours = self.ours(placed);
            (
                self.spot(writer.written(index), !layout.is_results, &ours),
                self.spot(reader.read(index), layout.is_results, &ours),
            )
        };
        let sides = layout.arguments.iter().enumerate().map(sides).collect_vec();
        let is_seen = |spot: &Spot| !spot.registers.is_empty() || !spot.slots.is_empty();
        if layout.is_results {
            let is_demoted = sides.iter().all(|(written, read)| {
                written.registers.is_empty() && read.registers.is_empty() && read.is_partial
            });
            if is_demoted != layout.is_demoted
                && (is_demoted || sides.iter().any(|it| !it.1.registers.is_empty()))
            {
                let [llc, ours] = [is_demoted, layout.is_demoted]
                    .map(|it| if it { "through a hidden pointer" } else { "in registers" });
                return Ok(Some(Verdict {
                    kind: FaultKind::Differs,
                    index: sides.len() - 1,
                    message: format!("llc returns them {llc}, and cclint has them {ours}"),
                }));
            } else if layout.is_demoted {
                return Ok(None);
            }
        }
        sides.iter().any(|(written, read)| is_seen(written) || is_seen(read)).then_some(()).ok_or(())?;
        let [writes, reads] = if layout.is_results { ["callee", "caller"] } else { ["caller", "callee"] };
        let of_value = |(index, ((written, read), placed)): (usize, (&(Spot, Spot), &PlacedArgument))| {
            let (mut ours, value) = (self.ours(placed), format!("#{} ({})", index + 1, placed.argument));
            if layout.is_results && !ours.slots.is_empty() {
                (ours.slots, ours.is_partial) = (Vec::new(), true);
            }
            // The copy of a byval is made in too many ways to follow, and results on the stack have no fixed place.
            let is_written = is_seen(written)
                && !placed.argument.attributes.contains(Flags::BY_VAL)
                && (!layout.is_results || written.slots.is_empty());
            // MIR may name the start of a slot for an access to its end.
            let in_our_slots = |spot: &Spot| {
                let whole = |it: &Range<i64>| {
                    ours.slots.iter().find(|own| own.contains(&it.start)).unwrap_or(it).clone()
                };
                Spot { slots: spot.slots.iter().map(whole).collect(), ..spot.clone() }
            };
            let agree = self.covers(written, read) || self.covers(&in_our_slots(written), read);
            let (kind, message) = if is_written && is_seen(read) && !agree {
                (
                    FaultKind::SidesDisagree,
                    format!(
                        "the {writes} puts {value} in {}, and the {reads} takes it from {}",
                        self.described(written),
                        self.described(read)
                    ),
                )
            } else {
                let theirs = if is_seen(read) { read } else { Some(written).filter(|_| is_written)? };
                let needed = self.without_padding(placed).map_or_else(|| ours.clone(), |it| self.ours(&it));
                // A caller may put a value in more places than the callee looks in.
                let is_whole =
                    written.is_in_virtual || self.covers(if is_written { written } else { read }, &needed);
                // A callee reads a byval back from where it has stored its registers.
                let is_stored = placed.argument.attributes.contains(Flags::BY_VAL)
                    && ours.slots.is_empty()
                    && !read.registers.is_empty();
                let is_alike = is_whole
                    && self.covers(&Spot { is_partial: is_stored, ..ours.clone() }, read)
                    && placed.is_placed();
                let is_moved = || match (&ours.slots[..], &read.slots[..]) {
                    ([_], [slot]) if ours.registers.is_empty() && read.registers.is_empty() => {
                        moved(index) == slot.start.checked_add(self.biases[0])
                    }
                    _ => false,
                };
                (!is_alike && !is_moved()).then_some(())?;
                (
                    FaultKind::Differs,
                    format!(
                        "llc has {value} in {}, and cclint in {}",
                        self.described(theirs),
                        self.described(&ours)
                    ),
                )
            };
            Some(Verdict { kind, index, message })
        };
        Ok(sides.iter().zip(&layout.arguments).enumerate().find_map(of_value))
    }
}
