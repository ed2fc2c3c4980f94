//! What a walk tells of itself.

use crate::cpp::Stop;
use crate::target::{RegisterId, RuleId, UnitSet};
use crate::types::{Part, ValueType};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Outcome {
    Assigned,
    GaveUp,
    Stopped(Box<Stop>),
}

/// Something that a rule did to a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Event {
    pub rule: RuleId,
    /// The `LocVT` that the rule saw, if an earlier rule has changed it.
    pub converted: Option<ValueType>,
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Effect {
    Took(RegisterId),
    /// No register of the list was free.
    Exhausted,
    /// Nor was any in so many rules like it, from this one on.
    PassedOver(u32),
    Reserved {
        size: u64,
        align: u64,
    },
    Converted(ValueType),
    SharedPointer,
    Delegated,
    /// The convention that was delegated to gave up.
    Returned,
    Handled,
    Declined,
    Stopped,
    /// A predicate had to be interpreted.
    RanPredicate,
    /// The rule's C++ rested on something that other values of this type need not share.
    Inexact,
}

impl Effect {
    /// Whether a layout could differ for the rule's being there.
    pub(crate) fn is_action(self) -> bool {
        use Effect::*;
        matches!(
            self,
            Took(_) | Reserved { .. } | Converted(_) | SharedPointer | Handled | Declined | Stopped
        )
    }
}

impl Outcome {
    /// Why the walk's end is not known, if it is not.
    pub(crate) fn unknown_reason(&self) -> Option<&str> {
        match self {
            Self::Stopped(stop) => match &**stop {
                Stop::Unknown { reason, .. } => Some(reason),
                Stop::Abort { .. } => None,
            },
            _ => None,
        }
    }
}

/// C++ that a walk went round, and what it would have been given.
#[derive(Clone, Debug)]
pub(crate) struct Detour {
    pub rule: RuleId,
    pub reason: String,
    pub part: Part,
    pub used: UnitSet,
}
