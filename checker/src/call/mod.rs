//! What a convention may ask about the call, as opposed to the value at hand.

mod answers;
mod ask;
mod by_answers;
mod condition;
mod decisions;
mod machine;

use std::fmt;

pub(crate) use answers::{Answers, Question};
pub(crate) use ask::Ask;
pub(crate) use by_answers::ByAnswers;
pub use condition::Condition;
pub(crate) use decisions::Decisions;
pub use machine::{Machine, MachineSet};

use crate::span::{Name, Names};
use crate::types::Flags;

/// A subtarget or other opaque query, named by its last call: `is64Bit()`.
pub type Query = Name;

/// A query and its answer, written `hasFPU()` or `!hasFPU()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Assumption {
    pub query: Query,
    pub holds: bool,
}

impl fmt::Display for Assumption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.holds { "" } else { "!" }, self.query)
    }
}

/// Answers for one call. A layout has one fixed set; exploration tries each answer in turn, so
/// ask only what the result depends on, and in the order that the C++ would.
pub trait Call {
    /// `id` has no `CallingConv::` before it.
    fn has_calling_conv(&mut self, id: Name) -> bool;

    /// Code that treats these alike asks for them together, so that one run of it can stand for each.
    fn has_any_calling_conv(&mut self, ids: Names) -> bool {
        ids.iter().any(|&id| self.has_calling_conv(id))
    }

    fn is_variadic(&mut self) -> bool;

    /// A query whose answer is the same for the whole signature.
    fn holds(&mut self, query: Query) -> bool;

    /// A query whose answer may differ from one part to the next.
    fn holds_for_part(&mut self, query: Query) -> bool;

    /// Whether the call is on one of these machines.
    fn is_on(&mut self, machines: MachineSet) -> bool {
        machines.contains(0)
    }

    /// A query that it could not answer since this was last asked, and so called false.
    fn unanswered(&mut self) -> Option<Query> {
        None
    }

    /// Asked only of a call that stands for every part.
    fn has_flag(&mut self, _: Flags) -> bool {
        false
    }

    /// How often `holds_for_part` has been asked, for those who care.
    fn part_queries(&self) -> u32 {
        0
    }

    /// How many answers it has had to choose so far.
    fn decisions(&self) -> usize {
        0
    }
}

/// What a convention is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Role {
    Arguments,
    Results,
    /// The arguments of variadic calls alone.
    Variadic,
}

/// How the callee of a variadic call reads its unnamed arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VaList {
    /// One pointer that the generic `va_arg` walks upwards.
    Pointer,
    Struct,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Selector {
    /// Or GlobalISel, in a backend that has nothing else.
    SelectionDag,
    GlobalIsel,
    FastIsel,
}
