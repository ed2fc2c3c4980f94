//! What the targets share.

use std::path::Path;
use std::sync::Arc;

use cclint_checker::backend::Backend;
use cclint_checker::config::Config;
use cclint_checker::sources::Sources;
use cclint_checker::span::FileId;
use cclint_checker::workspace::Workspace;

/// Loads files that exist only in memory. The first is the root.
pub fn load(files: &[(&str, &str)]) -> Arc<Backend> {
    let id = |name| FileId::new(&Path::new("/cclint-fuzz").join(name));
    let mut sources = Sources::default();
    files.iter().for_each(|&(name, text)| sources.set_buffer(id(name), text.to_owned()));
    Workspace::default().backend(&sources, id(files[0].0), &Config::default()).unwrap()
}
