//! Files: reading them, and finding those that belong together.

mod store;

pub use store::{SourceFile, Sources};
