//! A backend's C++, and LLVM's API for the evaluator to run it on.

mod code;
mod edit;
pub(crate) mod files;
pub(crate) mod host;
mod includes;
mod listing;
mod mentions;
mod outer_files;
mod outline;
mod replay;
mod searches;
mod source;
#[cfg(test)]
mod tests;
mod texts;

pub(crate) use code::{Expression, Function, Interpreter, Predicate, Stop};
pub(crate) use edit::{BodyEdit, Shift};
pub(crate) use mentions::Mentions;
pub(crate) use outline::{Outline, Piece, PieceKind, Word};
pub(crate) use replay::Replays;
pub use source::CppSources;
