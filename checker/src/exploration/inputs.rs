//! The arguments that exploration tries.

use internment::Intern;

use super::CallSet;
use crate::call::{Assumption, Condition, MachineSet};
use crate::types::{Argument, DataLayout, Direction, Flags, IrType, Part, ValueType};

/// Attributes for pointers that exclude each other. A signature has at most one of each, but for byval.
pub(crate) const POINTER_ATTRIBUTES: [Flags; 10] = [
    Flags::BY_VAL,
    Flags::SRET,
    Flags::NEST,
    Flags::SWIFT_SELF,
    Flags::SWIFT_ERROR,
    Flags::SWIFT_ASYNC,
    Flags::CF_GUARD_TARGET,
    Flags::PREALLOCATED,
    Flags::IN_ALLOCA,
    Flags::BY_REF,
];

/// How far an input is from a plain value of a legal type. Witnesses use the nearest kind that will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Kind {
    Legal,
    /// A split value or an array.
    Compound,
    /// SelectionDAG would never hand it over, but FastISel, another subtarget or C++ might. It
    /// keeps a rule alive, and proves no fault.
    Hypothetical,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Input {
    pub argument: Argument,
    pub parts: Vec<Part>,
    pub kind: Kind,
    /// When the argument really arrives as these parts.
    pub condition: Condition,
    /// Those on which that may hold.
    pub machines: MachineSet,
    pub data_layout: usize,
}

impl Input {
    pub(crate) fn flags(&self) -> Flags {
        self.parts[0].flags.set
    }

    pub(crate) fn value_type(&self) -> ValueType {
        self.parts[0].value_type
    }

    /// One value, not a pointer, of a legal type and with no attribute.
    pub(crate) fn is_plain(&self) -> bool {
        self.kind == Kind::Legal
            && self.argument.attributes.is_empty()
            && matches!(self.argument.ty, IrType::Value(_))
    }

    /// A scalar that the legalizer cuts up.
    pub(crate) fn is_split(&self) -> bool {
        self.parts.len() > 1 && matches!(self.argument.ty, IrType::Value(_))
    }

    /// The attributes that no later argument may have again.
    pub(crate) fn spends(&self) -> Flags {
        let repeatable = Flags::BY_VAL | Flags::BY_REF | Flags::PREALLOCATED;
        self.flags()
            & ((Flags::from_iter(POINTER_ATTRIBUTES) - repeatable) | Flags::RETURNED | Flags::UNNAMED)
    }
}

/// Whether an input that `spends` some attributes may come after those that have `spent` others.
pub(crate) fn may_follow(spends: Flags, spent: Flags) -> bool {
    let is_in_order = spends.contains(Flags::UNNAMED) || !spent.contains(Flags::UNNAMED);
    is_in_order && !(spends - Flags::UNNAMED).intersects(spent)
}

/// All that exploration needs to know of a convention's surroundings.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Inputs {
    /// The plainest first, which is the order that witnesses prefer.
    pub list: Vec<Input>,
    /// Interned, since replays know a layout by its address.
    pub data_layouts: Vec<Intern<DataLayout>>,
    pub direction: Direction,
    /// The calls that findings are wanted for.
    pub focus: Condition,
    /// For some answers, the machines that never give them.
    pub denials: Vec<(Assumption, MachineSet)>,
}

impl Inputs {
    /// Those that may answer as a call set does.
    pub(super) fn machines_of(&self, call_set: &CallSet) -> MachineSet {
        let denials =
            self.denials.iter().filter(|(answer, _)| call_set.answer(answer.query) == Some(answer.holds));
        MachineSet(denials.fold(u64::MAX, |possible, (_, denying)| possible & !denying.0))
    }

    /// Whether a call set may hold a call that findings are wanted for.
    pub(crate) fn is_in_focus(&self, call_set: &CallSet) -> bool {
        [Flags::empty(), Flags::UNNAMED, Flags::BY_VAL]
            .into_iter()
            .any(|flags| call_set.evaluate(&self.focus, flags) != Some(false))
    }
}
