//! The backend as its TableGen describes it: registers, save lists, conventions and subtargets.

mod build;
mod convention;
mod dump;
mod own_types;
mod register;
mod register_name;
mod subtarget;
mod units;

pub use build::{Build, CLASSES, EXCERPTS};
pub use convention::{Action, Convention, ConventionId, Conversion, Guard, Rule, RuleId, Slot, Test};
pub use register::{ClassInMode, Register, RegisterClass, RegisterId, SaveList};
pub use register_name::RegisterName;
pub use subtarget::{Feature, HwMode, Processor, Subtargets};
pub use units::UnitSet;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::span::Name;
use crate::types::ValueType;

#[derive(Clone, Debug, Default)]
pub struct Target {
    /// In the order of the enum that llvm-tblgen generates.
    pub registers: Vec<Register>,
    pub register_ids: FxHashMap<Name, RegisterId>,
    pub classes: Vec<RegisterClass>,
    classes_by_name: FxHashMap<&'static str, usize>,
    pub save_lists: Vec<SaveList>,
    /// In the order of definition, so a rule delegates only to an earlier one.
    pub conventions: Vec<Convention>,
    conventions_by_name: FxHashMap<&'static str, ConventionId>,
    /// The types in use here that are only a name and a size, such as `x86mmx`.
    pub opaque_types: Vec<ValueType>,
    pub subtarget: Arc<Subtargets>,
    /// What `softPromoteHalfType` gives by default in the version of LLVM that it is built with.
    pub half_is_soft: bool,
}

impl Target {
    pub fn convention_named(&self, name: &str) -> Option<ConventionId> {
        self.conventions_by_name.get(name).copied()
    }

    pub fn convention_ids(&self) -> impl DoubleEndedIterator<Item = ConventionId> + use<> {
        (0..self.conventions.len() as u32).map(ConventionId)
    }

    pub fn register_ids(&self) -> impl Iterator<Item = RegisterId> + Clone + use<> {
        (0..self.registers.len() as u32).map(RegisterId)
    }

    pub fn save_list(&self, name: Name) -> Option<&SaveList> {
        self.save_lists.iter().find(|list| list.name == name)
    }

    /// An index into `classes`.
    pub fn class_named(&self, name: &str) -> Option<usize> {
        self.classes_by_name.get(name).copied()
    }

    /// The width under a hardware mode, where `None` is the default one. The widest class counts,
    /// since a vector register is often in a class of scalars too.
    pub fn register_bits(&self, register: RegisterId, mode: Option<Name>) -> Option<u32> {
        let Register { classes, bits, .. } = &self[register];
        classes.iter().filter_map(|&class| self.classes[class].width_in(mode)).max().or(*bits)
    }

    /// Whether LLVM takes the two for overlapping storage.
    pub fn alias(&self, a: RegisterId, b: RegisterId) -> bool {
        self[a].units.intersects(&self[b].units)
    }
}

impl std::ops::Index<RegisterId> for Target {
    type Output = Register;

    fn index(&self, id: RegisterId) -> &Register {
        &self.registers[id.0 as usize]
    }
}

impl std::ops::Index<ConventionId> for Target {
    type Output = Convention;

    fn index(&self, id: ConventionId) -> &Convention {
        &self.conventions[id.0 as usize]
    }
}

impl std::ops::Index<RuleId> for Target {
    type Output = Rule;

    fn index(&self, id: RuleId) -> &Rule {
        &self[id.convention].rules[id.index as usize]
    }
}
