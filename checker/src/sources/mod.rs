//! Files: reading them, and finding those that belong together.

mod cmake;
mod discovery;
mod include_path;
pub mod prelude;
mod scan;
mod store;
mod walk;

pub use discovery::{Discovery, IncludeCache, RootKind, is_tablegen};
pub use include_path::{include_dirs, target_header};
pub(crate) use scan::includes;
pub use scan::uses_backend_classes;
pub(crate) use store::read_text;
pub use store::{SourceFile, Sources, decode};
pub use walk::tablegen_files;

/// Those of the TableGen and the C++ that a backend may be made of.
pub const EXTENSIONS: [&str; 9] = ["td", "cpp", "cc", "cxx", "h", "hh", "hpp", "inc", "def"];
