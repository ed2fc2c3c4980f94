//! From a file to its backends: finds the roots, evaluates them and builds their targets.

mod half;
mod headers;
mod snippet;
#[cfg(test)]
mod tests;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;

pub(crate) use self::headers::start_on_the_pattern;
use crate::config::Config;
use crate::finding::{Finding, Level};
use crate::parallel::lock;
use crate::records::{self, Records, Request};
use crate::sources::{self, Discovery, IncludeCache, RootKind, Sources, prelude};
use crate::span::{BUILTIN_FOLDER, FileId, Span};
use crate::target::{self, Build, Target};

/// The roots whose targets are kept.
const KEPT_BUILDS: usize = 4;

/// What one root describes.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub root: FileId,
    /// The root and all that it includes, LLVM's headers and the prelude among them.
    pub files: Vec<FileId>,
    /// The same `Arc` as in the last load if no edit has touched what it is built from.
    pub target: Arc<Target>,
    /// What llvm-tblgen would reject, and the note that this is a snippet.
    pub problems: Vec<Finding>,
    /// Nothing includes LLVM's headers, so unknown registers are inferred.
    pub is_snippet: bool,
    pub records: Arc<Records>,
    /// Where the backend's C++ would be. A snippet has none.
    pub folder: Option<&'static Path>,
}

/// Reuses what edits have not touched. One serves any number of backends and threads.
#[derive(Debug, Default)]
pub struct Loader {
    includes: IncludeCache,
    records: records::Loader,
    /// The latest of each root, the least recently used first.
    builds: Mutex<IndexMap<FileId, Arc<Build>>>,
}

impl Loader {
    /// The backends that a file belongs to, one for each root; at least one.
    /// `load` is `load_root`, or makes more of its result.
    pub fn load<T>(
        &self,
        sources: &Sources,
        file: FileId,
        config: &Config,
        load: impl Fn(FileId) -> io::Result<T>,
        loaded_of: fn(&T) -> &Loaded,
    ) -> io::Result<Vec<T>> {
        sources.read(file)?;
        let has_file = |loaded: &T| loaded_of(loaded).files.contains(&file);
        if let Some(root) = &config.root {
            let loaded = load(sources.id(root)).map_err(|error| {
                io::Error::new(error.kind(), format!("cannot read the root {}: {error}", root.display()))
            })?;
            if has_file(&loaded) {
                return Ok(vec![loaded]);
            }
        }
        let roots = self.discovery(sources, config).roots_of(file);
        let roots = self.built_among(sources, roots, config);
        let mut backends: Vec<T> = roots.into_iter().map(&load).try_collect()?;
        // Discovery does not run the preprocessor, which may leave the include out.
        backends.retain(has_file);
        if backends.is_empty() {
            backends.push(load(file)?);
        }
        Ok(backends)
    }

    /// Loads a root that is already known, such as one from `roots_in`.
    pub fn load_root(&self, sources: &Sources, root: FileId, config: &Config) -> io::Result<Loaded> {
        self.load_root_with(sources, root, config, |_| ())
    }

    /// `meanwhile` is given `Loaded::folder` at the moment when other cores fall idle.
    pub fn load_root_with(
        &self,
        sources: &Sources,
        root: FileId,
        config: &Config,
        meanwhile: impl FnOnce(Option<&'static Path>),
    ) -> io::Result<Loaded> {
        let include_dirs = sources::include_dirs(sources, root, &config.include);
        let discovery = Discovery::new(sources, &self.includes, &include_dirs);
        let kind = discovery.kind(root);
        let request = request(sources, &discovery, root, kind, include_dirs.clone(), config);
        let folder = root.path().parent().filter(|_| kind == RootKind::Backend);
        let meanwhile = || meanwhile(folder);
        let records = Arc::new(self.records.load_with(sources, &request, target::EXCERPTS, meanwhile)?);
        let (target, problems) = match kind {
            // Its classes and include directories are not ours to know; only its syntax is.
            RootKind::Other => {
                let syntax = records.findings.iter().filter(|finding| finding.lint == "syntax");
                (Arc::default(), syntax.cloned().collect())
            }
            RootKind::Snippet | RootKind::Backend => {
                let build = self.build(root, records.clone());
                let note = (kind == RootKind::Snippet).then(|| snippet::note(root, &build.target));
                let unknown_type = build.target.check_types_in(config).err().map(|message| {
                    Finding::new("undefined-name", Level::Error, Span::new(root, 0..0), message)
                });
                let header = sources::target_header(sources, &include_dirs);
                let target = match header.and_then(|header| half::is_soft_by_default(sources, header)) {
                    Some(true) => {
                        let mut target = (*build.target).clone();
                        target.half_is_soft = true;
                        target.into()
                    }
                    _ => build.target.clone(),
                };
                let undeclared = header.map(|header| headers::undeclared_names(sources, header, &target));
                let problems = records.findings.iter().chain(&build.findings).cloned();
                let problems = problems.chain(undeclared.into_iter().flatten());
                (target, problems.chain(note).chain(unknown_type).collect())
            }
        };
        Ok(Loaded {
            root,
            files: records.files.iter().map(|file| file.id).collect(),
            target,
            problems,
            is_snippet: kind == RootKind::Snippet,
            records,
            folder,
        })
    }

    /// The roots of the registers and conventions in or under a folder, snippets included. Sorted.
    pub fn roots_in(&self, sources: &Sources, folder: &Path, config: &Config) -> Vec<FileId> {
        let mut files = sources::tablegen_files(sources, sources.id(folder).path(), drop);
        files.retain(|file| !config.excludes(file.path()));
        self.built_roots_among(sources, &files, config)
    }

    pub(crate) fn built_roots_among(
        &self,
        sources: &Sources,
        files: &[FileId],
        config: &Config,
    ) -> Vec<FileId> {
        self.built_among(sources, self.roots_among(sources, files, config), config)
    }

    /// Without those that a CMakeLists.txt passes over, unless that leaves none.
    fn built_among(&self, sources: &Sources, roots: Vec<FileId>, config: &Config) -> Vec<FileId> {
        let is_built =
            |&root: &FileId| roots.len() == 1 || self.unbuilt_note(sources, root, config).is_none();
        Some(roots.iter().copied().filter(is_built).collect_vec())
            .filter(|it| !it.is_empty())
            .unwrap_or(roots)
    }

    /// What is said in place of checking a root that merely lies in a backend's folder.
    pub fn unbuilt_note(&self, sources: &Sources, root: FileId, config: &Config) -> Option<Finding> {
        let is_given = config.root.as_ref().is_some_and(|given| sources.id(given) == root);
        let built = self.discovery(sources, config).built_instead(root).filter(|_| !is_given)?;
        let name = built.path().file_name()?.to_string_lossy();
        let message = format!("this root is not checked, since CMakeLists.txt builds {name} and not this");
        Some(
            Finding::new("incomplete-analysis", Level::Note, Span::new(root, 0..0), message)
                .help("name the file to check it anyway"),
        )
    }

    /// The roots of those of these TableGen files that define registers or conventions. Sorted.
    pub fn roots_among(&self, sources: &Sources, files: &[FileId], config: &Config) -> Vec<FileId> {
        let is_relevant = |file: &FileId| {
            let read = (!file.is_llvm_header()).then(|| sources.read(*file).ok()).flatten();
            // Discovery is about to ask for the includes, one file at a time.
            read.inspect(|file| _ = self.includes.of(file))
                .is_some_and(|file| sources::uses_backend_classes(&file.text))
        };
        let files: Vec<FileId> = files.par_iter().with_max_len(1).copied().filter(is_relevant).collect();
        let mut discovery = self.discovery(sources, config);
        let given = config.root.as_ref().map(|root| sources.id(root));
        let roots_of = |file| match given {
            // One that cannot be read is kept, so that loading it says so.
            Some(root) if sources.read(root).is_err() || discovery.reaches(root, file) => vec![root],
            _ => discovery.roots_of(file),
        };
        let mut roots = files.into_iter().flat_map(roots_of).sorted().dedup().collect_vec();
        roots.retain(|&root| Some(root) == given || discovery.kind(root) != RootKind::Other);
        roots
    }

    fn discovery<'a>(&'a self, sources: &'a Sources, config: &'a Config) -> Discovery<'a> {
        Discovery::new(sources, &self.includes, &config.include)
    }

    fn build(&self, root: FileId, records: Arc<Records>) -> Arc<Build> {
        let builds = || lock(&self.builds);
        let earlier = builds().shift_remove(&root);
        let build = Arc::new(Build::new(records, earlier.as_deref()));
        let mut builds = builds();
        builds.insert(root, build.clone());
        if builds.len() > KEPT_BUILDS {
            builds.shift_remove_index(0);
        }
        build
    }
}

fn request(
    sources: &Sources,
    discovery: &Discovery,
    root: FileId,
    kind: RootKind,
    mut include_dirs: Vec<PathBuf>,
    config: &Config,
) -> Request {
    // A file that is still being written counts too, so that completion can offer LLVM's classes.
    let needs_prelude =
        kind == RootKind::Snippet || kind == RootKind::Other && !discovery.any_include(root, |_| true);
    let needs_prelude = needs_prelude && !root.is_llvm_header();
    // LLVM's headers have no guards, so a snippet that includes one of them cannot have them all.
    let would_repeat = needs_prelude && discovery.any_include(root, |path| path.starts_with("llvm/"));
    let header = sources::target_header(sources, &include_dirs).filter(|_| !would_repeat);
    if header.is_none() {
        include_dirs.insert(if would_repeat { 0 } else { include_dirs.len() }, BUILTIN_FOLDER.into());
    }
    Request {
        root,
        include_dirs,
        defines: config.define.clone(),
        wanted: target::CLASSES,
        snippet_prelude: needs_prelude.then(|| header.unwrap_or_else(|| prelude::id(prelude::TARGET_HEADER))),
        has_partial_headers: header.is_none(),
    }
}
