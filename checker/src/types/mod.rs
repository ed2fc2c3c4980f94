//! IR types and signatures, and how LLVM's legalizer cuts them into parts.

mod data_layout;
mod flags;
mod legalize;
mod signature;
mod value_type;

pub use data_layout::DataLayout;
pub use flags::{ArgFlags, Flags};
pub use legalize::{Direction, Legalizer, LocInfo, Part, TypeAction};
pub use signature::{Argument, IrType, Signature, SignatureError};
pub use value_type::{FloatFormat, Scalar, Shape, ValueType};
