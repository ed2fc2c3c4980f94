//! Loads backends, and reuses whatever an edit has not touched.

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::assignment::Program;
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
    /// The names that the facts were read for.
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
        let folder = self.loader.cpp_folder(sources, root, config);
        let earlier = self.lock().get(&root).cloned();
        let earlier = earlier.filter(|it| it.folder == folder && it.native.cpp.is_current(sources));
        let load = || self.loader.load_root(sources, root, config);
        let (loaded, native) = match &earlier {
            Some(earlier) => (load(), earlier.native.clone()),
            None => rayon::join(load, || read_cpp(sources, folder)),
        };
        let loaded = loaded?;
        let conventions: Vec<Name> =
            loaded.target.conventions.iter().map(|convention| convention.name).collect();
        let read_facts = || match earlier.filter(|it| it.holds_for(&conventions)) {
            Some(earlier) => earlier,
            None => CppReading::new(folder, native.clone(), conventions),
        };
        let (reading, program) =
            rayon::join(read_facts, || Program::new(loaded.target.clone(), native.interpreter.clone()));
        self.lock().insert(loaded.root, reading.clone());
        Ok(Backend::new(loaded, config.clone(), native, reading.facts, program).into())
    }

    fn lock(&self) -> MutexGuard<'_, FxHashMap<FileId, CppReading>> {
        self.cpp.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl CppReading {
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

fn read_cpp(sources: &Sources, folder: Option<&Path>) -> Native {
    Native::new(folder.map_or_else(|| CppSources::from_files([]), |folder| CppSources::load(sources, folder)))
}
