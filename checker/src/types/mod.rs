//! IR types and signatures, and how LLVM's legalizer cuts them into parts.

pub mod calling_convs;
mod data_layout;
mod flags;
mod ir_type;
mod legalize;
mod opaque;
mod parse;
mod part;
mod signature;
mod split;
#[cfg(test)]
mod tests;
mod value_type;

pub use data_layout::DataLayout;
pub use flags::{ArgFlags, Flags};
pub use ir_type::{CInteger, IrType};
pub use legalize::{Legalizer, TypeAction, VectorAction};
pub use opaque::OpaqueType;
pub use parse::{Function, Module, ModuleEntry};
pub use part::{Direction, LocInfo, Part};
pub use signature::{Argument, Signature, SignatureError};
pub use split::{join_results, mark_consecutive, mark_ends, shared_flags};
pub use value_type::{FloatFormat, Scalar, Shape, ValueType};
