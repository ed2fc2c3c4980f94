//! Loads backends, and reuses whatever an edit has not touched.

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::backend::{Backend, Native};
use crate::config::Config;
use crate::cpp::facts::Facts;
use crate::cpp::source::CppSources;
use crate::load::Loader;
use crate::sources::Sources;
use crate::span::{FileId, Name};

#[derive(Debug, Default)]
pub struct Workspace {
    loader: Loader,
    /// By root.
    cpp: Mutex<FxHashMap<FileId, CppReading>>,
}

#[derive(Clone, Debug)]
struct CppReading {
    folder: Option<&'static Path>,
    native: Native,
    /// The names that the facts hold for.
    conventions: Vec<Name>,
    facts: Arc<Facts>,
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
        let mut known = self.lock().get(&root).cloned().filter(|it| it.native.cpp.is_current(sources));
        let loaded = rayon::in_place_scope(|scope| {
            let known = &mut known;
            self.loader.load_root_with(sources, root, config, |folder, forecast| {
                if known.as_ref().is_none_or(|it| it.folder != folder) {
                    let likely = forecast.names_of("CallingConv");
                    scope.spawn(move |_| *known = Some(CppReading::load(sources, folder, likely)));
                }
            })
        })?;
        let known = known.expect("a load that succeeds has come to evaluation");
        let conventions: Vec<Name> =
            loaded.target.conventions.iter().map(|convention| convention.name).collect();
        let reading = match known.holds_for(&conventions) {
            true => CppReading { conventions, ..known },
            false => CppReading::new(known.folder, known.native, conventions),
        };
        self.lock().insert(root, reading.clone());
        Ok(Backend::new(loaded, config.clone(), reading.native, reading.facts).into())
    }

    fn lock(&self) -> MutexGuard<'_, FxHashMap<FileId, CppReading>> {
        self.cpp.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl CppReading {
    fn load(sources: &Sources, folder: Option<&'static Path>, conventions: Vec<Name>) -> Self {
        let cpp = folder.map_or_else(CppSources::default, |folder| CppSources::load(sources, folder));
        Self::new(folder, Native::new(cpp), conventions)
    }

    fn new(folder: Option<&'static Path>, native: Native, conventions: Vec<Name>) -> Self {
        Self { facts: Facts::read(&native.cpp, &conventions).into(), folder, native, conventions }
    }

    /// Adding or removing a convention that the C++ never names changes no fact.
    fn holds_for(&self, conventions: &[Name]) -> bool {
        let (known, present): (FxHashSet<&Name>, FxHashSet<&Name>) =
            (self.conventions.iter().collect(), conventions.iter().collect());
        self.facts.mentioned.iter().all(|mention| present.contains(&mention.value))
            && present.difference(&known).all(|added| self.native.cpp.occurrences(added).is_empty())
    }
}
