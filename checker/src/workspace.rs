//! Loads backends, and reuses whatever an edit has not touched.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::assignment::Program;
use crate::backend::{Backend, Native};
use crate::config::Config;
use crate::cpp::facts::Facts;
use crate::cpp::source::CppSources;
use crate::load::{Loaded, Loader};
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
    folder: Option<PathBuf>,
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
        let loaded = self.loader.load(sources, file, config)?;
        Ok(loaded.into_iter().map(|loaded| self.complete(sources, loaded, config)).collect())
    }

    /// The backend of a root that is already known.
    pub fn backend(&self, sources: &Sources, root: FileId, config: &Config) -> io::Result<Arc<Backend>> {
        Ok(self.complete(sources, self.loader.load_root(sources, root, config)?, config))
    }

    fn complete(&self, sources: &Sources, loaded: Loaded, config: &Config) -> Arc<Backend> {
        let conventions: Vec<Name> =
            loaded.target.conventions.iter().map(|convention| convention.name).collect();
        let earlier = self.lock().get(&loaded.root).cloned();
        let earlier = earlier.filter(|it| it.folder == loaded.folder && it.native.cpp.is_current(sources));
        let native = earlier
            .as_ref()
            .map_or_else(|| read_cpp(sources, loaded.folder.as_deref()), |it| it.native.clone());
        let read_facts = || match earlier.filter(|it| it.holds_for(&conventions)) {
            Some(earlier) => earlier,
            None => CppReading::new(loaded.folder.clone(), native.clone(), conventions),
        };
        let (reading, program) =
            rayon::join(read_facts, || Program::new(loaded.target.clone(), native.interpreter.clone()));
        self.lock().insert(loaded.root, reading.clone());
        Backend::new(loaded, config.clone(), native, reading.facts, program).into()
    }

    fn lock(&self) -> MutexGuard<'_, FxHashMap<FileId, CppReading>> {
        self.cpp.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl CppReading {
    fn new(folder: Option<PathBuf>, native: Native, conventions: Vec<Name>) -> Self {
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
