//! Finds the roots that include a file, and tells what kind of root each is.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::include_path::compile_commands;
use super::prelude::TARGET_HEADER;
use super::{SourceFile, Sources, scan};
use crate::parallel::lock;
use crate::span::FileId;

/// How many folders above a file its root may lie.
const MAX_LEVELS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RootKind {
    /// TableGen for some other purpose, or a stray fragment with no registers or conventions.
    Other,
    /// Registers or conventions, with nothing that defines LLVM's classes.
    Snippet,
    Backend,
}

type Includes = Arc<[String]>;

/// The includes of each file, for as long as the file stays the same.
#[derive(Debug, Default)]
pub struct IncludeCache(Mutex<FxHashMap<FileId, (Weak<SourceFile>, Includes)>>);

impl IncludeCache {
    pub fn of(&self, file: &Arc<SourceFile>) -> Includes {
        let known = || lock(&self.0);
        if let Some((_, includes)) =
            known().get(&file.id).filter(|(seen, _)| seen.as_ptr() == Arc::as_ptr(file))
        {
            return includes.clone();
        }
        let includes: Includes = scan::includes(&file.text).into();
        known().insert(file.id, (Arc::downgrade(file), includes.clone()));
        includes
    }
}

/// One search. It reads each folder once, however many files it is asked about.
pub struct Discovery<'a> {
    sources: &'a Sources,
    cache: &'a IncludeCache,
    include_dirs: &'a [PathBuf],
    listed: FxHashSet<&'static Path>,
    /// By the file name at the end of an include: who includes it, and how they spell it.
    mentions: FxHashMap<String, Vec<(FileId, String)>>,
}

impl<'a> Discovery<'a> {
    pub fn new(sources: &'a Sources, cache: &'a IncludeCache, include_dirs: &'a [PathBuf]) -> Self {
        Self { sources, cache, include_dirs, listed: FxHashSet::default(), mentions: FxHashMap::default() }
    }

    /// The outermost files that include `file`, or else `file` itself. Sorted.
    pub fn roots_of(&mut self, file: FileId) -> Vec<FileId> {
        if file.is_llvm_header() {
            return vec![file];
        }
        for folder in file.path().ancestors().skip(1).take(1 + MAX_LEVELS) {
            self.list(folder);
            let roots = self.outermost(file).into_iter().filter(|&top| self.includes_target_header(top));
            let mut roots = roots.collect_vec();
            if roots.is_empty() {
                roots = self.roots_through_subfolders(folder, file);
            }
            if !roots.is_empty() {
                return roots;
            }
        }
        let built = self.built_roots_of(file);
        if built.is_empty() { self.outermost(file) } else { built }
    }

    pub fn kind(&self, root: FileId) -> RootKind {
        let any =
            |test: &dyn Fn(&str) -> bool| self.closure(root, self.include_dirs).any(|file| test(&file.text));
        let defines = |class| any(&|text| scan::defines_class(text, class));
        if root.is_llvm_header() {
            RootKind::Other
        } else if self.includes_target_header(root) {
            RootKind::Backend
        } else if !any(&scan::uses_backend_classes) {
            RootKind::Other
        } else {
            match (defines("Register"), defines("CCAction")) {
                (true, true) => RootKind::Backend,
                (false, _) if !defines("CallingConv") => RootKind::Snippet,
                _ => RootKind::Other,
            }
        }
    }

    /// The root that the folder's CMakeLists.txt builds, if it does not build this one.
    pub fn built_instead(&self, root: FileId) -> Option<FileId> {
        let built = super::cmake::built_roots(self.sources, root);
        let is_other = built.iter().all(|&it| it != root) && built.iter().all(|&it| !self.reaches(it, root));
        built.first().copied().filter(|_| is_other && self.includes_target_header(root))
    }

    /// Whether `root` leads to `file`, if the preprocessor lets it.
    pub fn reaches(&self, root: FileId, file: FileId) -> bool {
        self.closure(root, self.include_dirs).any(|reached| reached.id == file)
    }

    /// Whether an include in `root`, or in a file of its own that it includes, passes the test.
    pub fn any_include(&self, root: FileId, test: impl Fn(&str) -> bool) -> bool {
        self.closure(root, self.include_dirs).any(|file| self.cache.of(&file).iter().any(|path| test(path)))
    }

    fn includes_target_header(&self, root: FileId) -> bool {
        self.any_include(root, |path| Path::new(path).ends_with(TARGET_HEADER))
    }

    fn list(&mut self, folder: &'static Path) {
        if !self.listed.insert(folder) {
            return;
        }
        for path in self.sources.list(folder).iter().filter(|path| is_tablegen(path)) {
            let file = self.sources.id_in_listing(path);
            let Ok(source) = self.sources.read(file) else { continue };
            for include in self.cache.of(&source).iter() {
                let name = include.rsplit(['/', '\\']).next().unwrap_or(include);
                self.mentions.entry(name.to_owned()).or_default().push((file, include.clone()));
            }
        }
    }

    fn outermost(&self, file: FileId) -> Vec<FileId> {
        let (mut seen, mut pending, mut tops) = (FxHashSet::from_iter([file]), vec![file], Vec::new());
        while let Some(inner) = pending.pop() {
            let includers = self.includers(inner).filter(|&outer| !self.only_extends(outer, inner));
            let includers = includers.collect_vec();
            if includers.is_empty() {
                tops.push(inner);
            }
            pending.extend(includers.into_iter().filter(|&outer| seen.insert(outer)));
        }
        // Files that include each other have no outermost one.
        if tops.is_empty() {
            tops.extend(seen.into_iter().min_by_key(|&top| (!self.includes_target_header(top), top)));
        }
        tops.sort();
        tops
    }

    /// The roots in a listed folder that reach `file` only through folders that are not listed.
    fn roots_through_subfolders(&self, folder: &Path, file: FileId) -> Vec<FileId> {
        let header = TARGET_HEADER.rsplit('/').next().unwrap_or(TARGET_HEADER);
        let backends = self.mentions.get(header).into_iter().flatten().map(|&(backend, _)| backend);
        let near = backends.filter(|backend| backend.path().parent() == Some(folder));
        let roots = near.flat_map(|backend| self.outermost(backend));
        roots.filter(|&root| self.reaches(root, file)).sorted().dedup().collect()
    }

    fn includers(&self, file: FileId) -> impl Iterator<Item = FileId> {
        let name = file.path().file_name().unwrap_or_default().to_string_lossy();
        let names_it = move |&&(outer, ref path): &&(FileId, String)| {
            // A file in a subfolder names others as its root would.
            let folders = outer.path().ancestors().skip(1).take(1 + MAX_LEVELS);
            outer != file && self.resolve(path, folders, self.include_dirs) == Some(file)
        };
        self.mentions.get(&*name).into_iter().flatten().filter(names_it).map(|&(outer, _)| outer)
    }

    /// Whether `inner` is a whole backend, to which `outer` adds no register, convention or macro.
    fn only_extends(&self, outer: FileId, inner: FileId) -> bool {
        if !self.includes_target_header(inner) {
            return false;
        }
        let own: FxHashSet<FileId> = self.closure(inner, self.include_dirs).map(|file| file.id).collect();
        let mut added = self.closure(outer, self.include_dirs).filter(|file| !own.contains(&file.id));
        !added.any(|file| scan::uses_backend_classes(&file.text) || file.text.contains("#define"))
    }

    /// The roots that a build knows of, wherever they lie.
    fn built_roots_of(&self, file: FileId) -> Vec<FileId> {
        let commands = compile_commands(self.sources, file).into_iter();
        let roots = commands.map(|command| (self.sources.id(&command.file), command.includes));
        let roots = roots.unique_by(|&(root, _)| root).filter(|(root, dirs)| {
            let is_near = |dir: &PathBuf| file.path().parent() == Some(self.sources.id(dir).path());
            dirs.iter().any(is_near) && self.closure(*root, dirs).any(|reached| reached.id == file)
        });
        roots.map(|(root, _)| root).sorted().collect()
    }

    /// `root` and the files that it includes, LLVM's aside. Each is read only when asked for.
    fn closure(&self, root: FileId, dirs: &[PathBuf]) -> impl Iterator<Item = Arc<SourceFile>> {
        let (mut seen, mut pending) = (FxHashSet::from_iter([root]), vec![root]);
        let mut last: Option<Arc<SourceFile>> = None;
        std::iter::from_fn(move || {
            if let Some(file) = last.take() {
                let resolve = |path: &String| {
                    self.resolve(path, root.path().parent().into_iter(), dirs)
                        .or_else(|| self.resolve(path, file.id.path().parent().into_iter(), &[]))
                };
                let includes = self.cache.of(&file);
                let own = includes.iter().rev().filter(|path| !path.starts_with("llvm/"));
                pending.extend(own.filter_map(resolve).filter(|&id| seen.insert(id)));
            }
            last = std::iter::from_fn(|| pending.pop()).find_map(|id| self.sources.read(id).ok());
            last.clone()
        })
    }

    fn resolve(
        &self,
        path: &str,
        mut folders: impl Iterator<Item = &'static Path>,
        dirs: &[PathBuf],
    ) -> Option<FileId> {
        let near = folders.find_map(|folder| self.sources.find_in(folder, path));
        near.or_else(|| dirs.iter().find_map(|dir| self.sources.find(&dir.join(path))))
    }
}

pub fn is_tablegen(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "td")
}
