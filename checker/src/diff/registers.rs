//! Which register of one side is which of the other, when names or numbers have changed.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Both;
use crate::span::Name;
use crate::target::{Register, Target};

pub(super) struct Registers {
    /// For each register of the new side that is not the old side's of its name, a name that says which it is.
    identities: FxHashMap<Name, Name>,
    /// The registers that both sides have overlap in the same way.
    pub overlap_alike: bool,
}

impl Registers {
    pub(super) fn new([old, new]: Both<&Target>) -> Self {
        // Above its low byte an encoding holds flags.
        let hardware = |it: &Register| (it.assembly_name.clone(), it.encoding as u8, it.bits);
        let by_hardware = old
            .registers
            .iter()
            .filter(|it| !it.assembly_name.is_empty())
            .into_group_map_by(|it| hardware(it));
        let respelled = new
            .registers
            .iter()
            .filter(|it| named(old, it.name).is_none_or(|was| was.assembly_name != it.assembly_name));
        let taken: BTreeSet<&str> = respelled.map(|it| &*it.assembly_name).collect();
        let identity = |register: &Register| {
            let namesake = named(old, register.name);
            let stays = |was: &Register| {
                was.encoding as u8 == register.encoding as u8
                    && (was.assembly_name == register.assembly_name || !taken.contains(&*was.assembly_name))
            };
            let is_gone =
                |was: &&&Register| named(new, was.name).is_none_or(|now| hardware(now) != hardware(was));
            let predecessor =
                || by_hardware.get(&hardware(register))?.iter().filter(is_gone).exactly_one().ok();
            match namesake {
                Some(was) if stays(was) => None,
                _ => predecessor()
                    .map(|was| was.name)
                    .or(namesake.map(|was| format!("{}'", was.name).as_str().into())),
            }
        };
        let identities = new.registers.iter().filter_map(|it| Some((it.name, identity(it)?))).collect();
        let mut registers = Self { identities, overlap_alike: true };
        registers.overlap_alike = registers.overlaps(0, old, new) == registers.overlaps(1, new, old);
        registers
    }

    /// Equal for the two sides exactly when they mean one register.
    pub(super) fn identity(&self, side: usize, name: Name) -> Name {
        self.identities.get(&name).filter(|_| side == 1).map_or(name, |&it| it)
    }

    /// The groups of registers that share a unit, of those that the other side has too.
    fn overlaps(&self, side: usize, own: &Target, other: &Target) -> BTreeSet<Vec<Name>> {
        let others: BTreeSet<Name> =
            other.registers.iter().map(|it| self.identity(1 - side, it.name)).collect();
        let shared = own
            .registers
            .iter()
            .map(|it| (self.identity(side, it.name), it))
            .filter(|it| others.contains(&it.0));
        let by_unit =
            shared.flat_map(|(name, it)| it.units.iter().map(move |unit| (unit, name))).into_group_map();
        by_unit
            .into_values()
            .filter(|all| all.len() > 1)
            .map(|all| all.into_iter().sorted().collect())
            .collect()
    }
}

pub(super) fn named(target: &Target, name: Name) -> Option<&Register> {
    target.register_ids.get(&name).map(|&id| &target[id])
}
