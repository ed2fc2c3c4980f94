//! LLVM's assignment of parts to places. Layouts, exploration and `diff` all run on this code,
//! so they cannot disagree.

mod assign;
mod events;
mod fingerprint;
mod legal_types;
mod lowered;
mod lowering;
mod lowerings;
mod met;
mod placement;
mod program;
mod rule_index;
mod sides;
mod vocabulary;
mod walk;

pub(crate) use assign::{Invocation, On, Request, lay_out};
pub(crate) use events::{Detour, Effect, Event, Outcome};
pub(crate) use legal_types::{LegalSource, LegalTypes, Legality};
pub(crate) use lowering::Lowering;
pub(crate) use lowerings::Lowerings;
pub(crate) use met::{MetRules, Renumbering, Visits};
pub(crate) use placement::slot_sizes;
pub(crate) use program::{AssignFn, CompiledRule, Program};
pub(crate) use sides::Sides;
pub(crate) use vocabulary::Vocabulary;
pub(crate) use walk::Walk;
