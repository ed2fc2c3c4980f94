//! Loads backends, and reuses whatever an edit has not touched.

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::backend::{Backend, Native};
use crate::config::Config;
use crate::cpp::{CppSources, files};
use crate::load::{self, Loader};
use crate::machine::parse_lowering_constructor;
use crate::parallel::lock;
use crate::sources::{Sources, is_tablegen};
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
    /// Like `default`, and starts on another core what every backend needs first.
    pub fn warmed() -> Self {
        CppSources::start_on_the_prelude();
        load::start_on_the_pattern();
        Self::default()
    }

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

    /// What a path stands for: itself, or if it is C++ the folder of its backend, if it has one.
    pub fn standing_for<'a>(&self, sources: &Sources, path: &'a Path, config: &Config) -> Option<&'a Path> {
        match files::is_cpp(path) && !path.is_dir() {
            true => self.root_beside(sources, FileId::new(path), config)?.path().parent(),
            false => Some(path),
        }
    }

    pub(crate) fn root_beside(&self, sources: &Sources, file: FileId, config: &Config) -> Option<FileId> {
        file.path().ancestors().skip(1).take(1 + files::MAX_DEPTH).find_map(|folder| {
            let listed = sources.list(folder).into_iter().filter(|path| is_tablegen(path));
            let tablegen = listed.map(|path| sources.id_in_listing(&path)).collect_vec();
            let roots = self.loader.built_roots_among(sources, &tablegen, config);
            roots.into_iter().find(|root| root.path().parent() == Some(folder))
        })
    }

    /// The backend of a root that is already known.
    pub fn backend(&self, sources: &Sources, root: FileId, config: &Config) -> io::Result<Arc<Backend>> {
        let mut known = self.lock().get(&root).cloned();
        let loaded = rayon::in_place_scope(|scope| {
            let known = &mut known;
            self.loader.load_root_with(sources, root, config, |folder| {
                let earlier = known.clone().filter(|it| it.0 == folder).map(|it| it.1);
                if earlier.as_ref().is_none_or(|it| !it.cpp.is_current(sources)) {
                    let read = move |earlier: Option<&CppSources>| {
                        folder.map_or_else(CppSources::default, |it| CppSources::load(sources, it, earlier))
                    };
                    let make = move || {
                        let native = earlier
                            .map_or_else(|| Native::new(read(None)), |it| it.edited(read(Some(&it.cpp))));
                        parse_lowering_constructor(&native.cpp);
                        native
                    };
                    scope.spawn(move |_| *known = Some((folder, make())));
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
