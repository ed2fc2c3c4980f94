//! Loads backends, and reuses whatever an edit has not touched.

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use rustc_hash::FxHashMap;

use crate::backend::{Backend, Native};
use crate::config::Config;
use crate::cpp::CppSources;
use crate::load::Loader;
use crate::parallel::lock;
use crate::sources::Sources;
use crate::span::FileId;

/// A backend's C++, and the folder that it was read from.
type Reading = (Option<&'static Path>, Native);

#[derive(Debug, Default)]
pub struct Workspace {
    loader: Loader,
    /// By root.
    cpp: Mutex<FxHashMap<FileId, Reading>>,
}

impl Workspace {
    pub fn loader(&self) -> &Loader {
        &self.loader
    }

    /// The backends that a TableGen file belongs to, one for each root; at least one.
    pub fn backends(
        &self,
        sources: &Sources,
        file: FileId,
        config: &Config,
    ) -> io::Result<Vec<Arc<Backend>>> {
        let load = |root| self.backend(sources, root, config);
        self.loader.load(sources, file, config, load, |backend| &backend.loaded)
    }

    /// The backend of a root that is already known.
    pub fn backend(&self, sources: &Sources, root: FileId, config: &Config) -> io::Result<Arc<Backend>> {
        let mut known = self.lock().get(&root).cloned().filter(|(_, native)| native.cpp.is_current(sources));
        let loaded = rayon::in_place_scope(|scope| {
            let known = &mut known;
            self.loader.load_root_with(sources, root, config, |folder| {
                if known.as_ref().is_none_or(|it| it.0 != folder) {
                    let read =
                        move || folder.map_or_else(CppSources::default, |it| CppSources::load(sources, it));
                    scope.spawn(move |_| *known = Some((folder, Native::new(read()))));
                }
            })
        })?;
        let reading = known.expect("a load that succeeds has come to evaluation");
        self.lock().insert(root, reading.clone());
        Ok(Backend::new(loaded, config.clone(), reading.1).into())
    }

    fn lock(&self) -> MutexGuard<'_, FxHashMap<FileId, Reading>> {
        lock(&self.cpp)
    }
}
