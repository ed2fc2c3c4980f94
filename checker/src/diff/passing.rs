//! One signature on both sides, and whether they pass it alike.

use itertools::Itertools;

use super::registers::named;
use super::versions::Versions;
use super::{Both, Detail, Difference};
use crate::assignment::{Request, Sides, lay_out};
use crate::backend::Setup;
use crate::call::Assumption;
use crate::layout::{Layout, Place, PlacedArgument, PlacedPart};
use crate::machine::Site;
use crate::span::Name;
use crate::types::{Flags, IrType, Legalizer, LocInfo, Signature, ValueType};

/// How a value sits in its place, as far as the other end of the call can tell.
pub(super) fn manner(
    info: LocInfo,
    location: ValueType,
    is_big_endian: bool,
    place: &Place,
) -> Option<(LocInfo, u64)> {
    match info {
        LocInfo::Full | LocInfo::BCvt | LocInfo::AExt
            if !is_big_endian || matches!(place, Place::Register(_)) =>
        {
            None
        }
        LocInfo::Full | LocInfo::BCvt | LocInfo::AExt => Some((LocInfo::Full, location.bits())),
        LocInfo::Indirect => Some((info, 0)),
        _ => Some((info, location.bits())),
    }
}

/// The calls of one calling convention on one machine.
#[derive(Clone)]
pub(super) struct Calls<'a> {
    pub versions: &'a Versions<'a>,
    pub setups: &'a Both<Setup<'a>>,
    pub legalizers: Both<Legalizer>,
    pub calling_conv: Name,
    assume: Both<Vec<Assumption>>,
    /// The caller's half is run even for a call that the callee can show.
    pub is_of_caller: bool,
}

impl<'a> Calls<'a> {
    pub(super) fn new(versions: &'a Versions<'a>, setups: &'a Both<Setup<'a>>, calling_conv: Name) -> Self {
        let legalizers = setups.each_ref().map(|setup| setup.request().legalizer());
        let assume = setups.each_ref().map(|setup| setup.assume.clone());
        Self { versions, setups, legalizers, calling_conv, assume, is_of_caller: false }
    }

    /// A machine keeps the answers that it has itself.
    pub(super) fn assuming(mut self, more: Both<&[Assumption]>) -> Self {
        for (side, setup) in self.setups.iter().enumerate() {
            let is_open = |it: &&Assumption| {
                setup.instance().is_none_or(|machine| machine.fixed_answer(it.query).is_none())
            };
            self.assume[side].extend(more[side].iter().filter(is_open));
        }
        self
    }

    pub(super) fn lay_out(&self, signature: &Signature) -> Option<Difference> {
        let [old, new] = [0, 1].map(|side| {
            let setup = &self.setups[side];
            let request =
                Request { calling_conv: self.calling_conv, assume: &self.assume[side], ..setup.request() };
            match self.is_of_caller {
                true => Sides { request, instance: setup.instance()? }.lay_out(Site::CallOperands, signature),
                false => lay_out(request, signature).ok(),
            }
        });
        Some(Difference { old: old?, new: new? })
    }

    pub(super) fn difference(&self, signature: &Signature) -> Option<Difference> {
        self.lay_out(signature).filter(|both| self.first_change(both).is_some())
    }

    /// The first argument that travels otherwise; the last, if only the whole has changed.
    pub(super) fn first_change(&self, Difference { old, new }: &Difference) -> Option<usize> {
        let is_known =
            |it: &PlacedArgument| !it.parts.iter().any(|part| matches!(part.place, Place::Unknown(_)));
        let last = old.arguments.len().saturating_sub(1);
        if old.is_demoted != new.is_demoted {
            return old.arguments.iter().chain(&new.arguments).all(is_known).then_some(last);
        }
        for (index, (before, after)) in old.arguments.iter().zip(&new.arguments).enumerate() {
            (is_known(before) && is_known(after)).then_some(())?;
            if self.first_changed_part(before, after).is_some() || self.has_turned(before) {
                return Some(index);
            }
            before.is_placed().then_some(())?;
        }
        (old.stack_size != new.stack_size).then_some(last)
    }

    pub(super) fn first_changed_part(&self, old: &PlacedArgument, new: &PlacedArgument) -> Option<usize> {
        self.passing(0, old)
            .zip_longest(self.passing(1, new))
            .position(|pair| pair.both().is_none_or(|(old, new)| old != new))
    }

    /// Up to the first part that has no place, where LLVM stops.
    fn passing<'p>(
        &'p self,
        side: usize,
        placed: &'p PlacedArgument,
    ) -> impl Iterator<Item = (Place, Option<(LocInfo, u64)>)> {
        let of_part = move |part: &PlacedPart| match part.place {
            Place::Unassigned => (Place::Unassigned, None),
            _ => {
                let place = self.versions.identify(side, &part.place);
                (
                    place,
                    manner(
                        extension(placed, part),
                        part.location_type,
                        self.is_big_endian(side),
                        &part.place,
                    ),
                )
            }
        };
        placed.parts.iter().map(of_part).take_while_inclusive(|it| it.0 != Place::Unassigned)
    }

    fn is_big_endian(&self, side: usize) -> bool {
        self.legalizers[side].data_layout.is_big_endian()
    }

    /// Whether the halves of a scalar have changed places with the byte order.
    fn has_turned(&self, placed: &PlacedArgument) -> bool {
        let is_split =
            matches!(placed.argument.ty, IrType::Value(ty) if !ty.is_vector()) && placed.parts.len() > 1;
        self.is_big_endian(0) != self.is_big_endian(1) && (is_split || placed.stack_offset().is_some())
    }

    /// With no argument that it can do without.
    pub(super) fn shortest(&self, mut found: Difference) -> Difference {
        let without = |signature: &Signature, range: std::ops::Range<usize>| {
            let mut shorter = signature.clone();
            shorter.named = shorter.named.map(|named| named - range.clone().filter(|&it| it < named).count());
            shorter.arguments.drain(range);
            let is_last = |both: &Difference| {
                self.first_change(both) == Some(shorter.arguments.len().saturating_sub(1))
            };
            self.lay_out(&shorter).filter(is_last)
        };
        let (end, count) = (self.first_change(&found).map_or(0, |it| it + 1), found.old.arguments.len());
        found = (end < count).then(|| without(&found.old.signature, end..count)).flatten().unwrap_or(found);
        for size in [8, 2, 1] {
            let mut start = 0;
            while start + size < found.old.arguments.len() {
                match without(&found.old.signature, start..start + size) {
                    Some(shorter) => found = shorter,
                    None => start += size,
                }
            }
        }
        found
    }

    /// What has changed that the places do not show.
    pub(super) fn details(&self, Difference { old, new }: &Difference) -> Vec<Detail> {
        let order = [0, 1]
            .map(|side| if self.is_big_endian(side) { "big-endian" } else { "little-endian" }.to_owned());
        let registers = new.arguments.iter().flat_map(PlacedArgument::registers).unique();
        let moved =
            registers.filter(|&name| self.versions.registers.identity(1, name) != name).filter_map(|name| {
                let [old, new] = self.versions.backends.map(|backend| named(&backend.target, name));
                Detail::of(
                    name,
                    [old?, new?].map(|it| format!("{}, encoding {}", it.assembly_name, it.encoding)),
                )
            });
        let has_same_places = old.places() == new.places() && slots(old).eq(slots(new));
        let stack = Detail::of("stack size", [old, new].map(|it| it.stack_size.to_string()))
            .filter(|_| has_same_places);
        Detail::of("byte order", order).into_iter().chain(moved).chain(stack).collect()
    }
}

fn slots(layout: &Layout) -> impl Iterator<Item = &Place> {
    layout.parts().map(|part| &part.place)
}

/// Whether the convention extends a value, or the legalizer did before it.
fn extension(placed: &PlacedArgument, part: &PlacedPart) -> LocInfo {
    let was_widened = matches!(placed.argument.ty, IrType::Value(ty) if ty.bits() < part.value_type.bits());
    match part.info {
        LocInfo::Full if was_widened && placed.argument.attributes.contains(Flags::SEXT) => LocInfo::SExt,
        LocInfo::Full if was_widened && placed.argument.attributes.contains(Flags::ZEXT) => LocInfo::ZExt,
        info => info,
    }
}

impl Versions<'_> {
    pub(super) fn identify(&self, side: usize, place: &Place) -> Place {
        match *place {
            Place::Register(name) => Place::Register(self.registers.identity(side, name)),
            _ => place.clone(),
        }
    }
}
