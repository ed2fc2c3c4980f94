//! LLVM's assignment of parts to places. Layouts, exploration and `diff` all run on this code,
//! so they cannot disagree.

mod assign;
mod events;
mod fingerprint;
mod legal_types;
mod lowered;
mod lowering;
mod lowerings;
mod placement;
mod program;
mod rule_index;
mod sides;
mod vocabulary;
mod walk;

pub use assign::{On, Request, Route, lay_out};
pub use events::{Detour, Effect, Event, Outcome};
pub use legal_types::{LegalSource, LegalTypes, Legality};
pub use lowering::Lowering;
pub use lowerings::Lowerings;
pub(crate) use placement::slot_sizes;
pub use program::{CompiledRule, Entry, Program};
pub use sides::Sides;
pub use vocabulary::Vocabulary;
pub use walk::Walk;
