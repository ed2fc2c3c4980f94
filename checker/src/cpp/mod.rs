//! A backend's C++, and LLVM's API for the evaluator to run it on.

mod code;
pub(crate) mod files;
pub mod host;
mod includes;
mod mentions;
mod outline;
mod replay;
mod source;
#[cfg(test)]
mod tests;

pub use code::{Expression, Function, Interpreter, Predicate, Stop};
pub use mentions::Mentions;
pub use outline::{Outline, Piece, PieceKind, Word};
pub use replay::Replays;
pub use source::CppSources;
