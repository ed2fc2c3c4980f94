//! Follows the includes and the preprocessor from a root.

use std::io;
use std::path::{Path, PathBuf, is_separator};
use std::sync::{Arc, Mutex, Weak};

use cclint_syntax::{Macros, Preprocessor};
use rustc_hash::{FxHashMap, FxHashSet};

use super::index::{Include, IndexedFile};
use super::{Inclusion, Program, Unit};
use crate::finding::Finding;
use crate::parallel::lock;
use crate::records::Request;
use crate::records::fault::{INVALID_DEFINITION, MISSING_INCLUDE, SYNTAX, error};
use crate::records::limits::{MAX_INCLUDE_DEPTH, MAX_INCLUDES, MAX_STATEMENTS};
use crate::sources::{SourceFile, Sources, includes};
use crate::span::{FileId, Span};
use crate::spelling::did_you_mean;

/// The indexes that some program still uses, so that backends share those of LLVM's headers.
/// The key also tells whether intrinsics are passed over.
#[derive(Debug, Default)]
pub(crate) struct IndexCache(Mutex<FxHashMap<(FileId, bool), Weak<IndexedFile>>>);

/// The files that includes name, by the including file and the path. It saves asking the disk again.
pub(crate) type Resolutions = FxHashMap<(FileId, Box<str>), FileId>;

pub(crate) struct Reader<'a> {
    pub sources: &'a Sources,
    pub request: &'a Request,
    pub cache: &'a IndexCache,
    pub resolutions: Mutex<Resolutions>,
    /// `None` for one that is not on the disk.
    pub canonical_folders: Mutex<FxHashMap<PathBuf, Option<PathBuf>>>,
    pub passes_over_intrinsics: bool,
}

impl Reader<'_> {
    pub(crate) fn read(self) -> io::Result<Program> {
        let root = self.indexed(self.request.root)?;
        let prelude = self.request.snippet_prelude.map(|id| self.indexed(id)).transpose()?;
        let prefetched = Prefetched::default();
        if lock(&self.resolutions).is_empty() {
            rayon::in_place_scope(|scope| self.prefetch(&root.source, scope, &prefetched));
        }
        let macros = self.request.defines.iter().cloned().collect();
        let mut walk = Walk { reader: &self, macros, open: Vec::new(), program: Program::default() };
        walk.program.files.push(root.source.clone());
        for file in prelude.into_iter().chain([root]) {
            walk.enter(file, None, false);
        }
        let mut program = walk.program;
        let mut seen = FxHashSet::default();
        program.files.retain(|file| seen.insert(file.id));
        program.resolutions = std::mem::take(&mut lock(&self.resolutions));
        Ok(program)
    }

    fn indexed(&self, id: FileId) -> io::Result<Arc<IndexedFile>> {
        let (source, cache) = (self.sources.read(id)?, &self.cache.0);
        let key = (id, self.passes_over_intrinsics && id.is_llvm_header());
        let cached = lock(cache).get(&key).and_then(Weak::upgrade);
        Ok(cached.filter(|file| Arc::ptr_eq(&file.source, &source)).unwrap_or_else(|| {
            let file = Arc::new(IndexedFile::new(source, key.1));
            lock(cache).insert(key, Arc::downgrade(&file));
            file
        }))
    }

    /// Indexes in parallel every file that may be included, ahead of the walk, which must go in order. A search finds
    /// the includes sooner than the index would, so that no core waits for a large file.
    fn prefetch<'s>(&'s self, file: &SourceFile, scope: &rayon::Scope<'s>, done: &'s Prefetched) {
        let from = file.id;
        for path in includes(&file.text).into_iter().take(MAX_INCLUDES) {
            scope.spawn(move |scope| {
                let fresh = self.resolve(from, &path).filter(|&id| lock(&done.started).insert(id));
                if let Some(Ok(included)) = fresh.map(|id| self.sources.read(id)) {
                    self.prefetch(&included, scope, done);
                    let indexed = self.indexed(included.id);
                    lock(&done.files).extend(indexed);
                }
            });
        }
    }

    fn resolve(&self, from: FileId, path: &str) -> Option<FileId> {
        let key = (from, Box::from(path));
        if let Some(&id) = lock(&self.resolutions).get(&key) {
            return Some(id);
        }
        let id = self.folders(from).find_map(|folder| self.find(folder, path))?;
        lock(&self.resolutions).insert(key, id);
        Some(id)
    }

    /// Resolving a path asks the disk about each of its steps, and most files share a few folders.
    fn find(&self, folder: &Path, path: &str) -> Option<FileId> {
        let whole = folder.join(path);
        let resolved = || {
            let mut known = lock(&self.canonical_folders);
            let parent =
                known.entry(whole.parent()?.to_owned()).or_insert_with_key(|it| it.canonicalize().ok());
            Some(parent.as_ref()?.join(path.rsplit(is_separator).next()?))
        };
        let plain_file = resolved().filter(|it| it.symlink_metadata().is_ok_and(|it| it.is_file()));
        plain_file.map(|it| FileId::new(&it)).or_else(|| self.sources.find(&whole))
    }

    /// llvm-tblgen never looks beside the including file, so that is the last resort.
    fn folders(&self, from: FileId) -> impl Iterator<Item = &Path> {
        let given = self.request.include_dirs.iter().map(|folder| &**folder);
        self.request.root.path().parent().into_iter().chain(given).chain(from.path().parent())
    }

    fn not_found(&self, span: Span, path: &str) -> Finding {
        let (inner, name) = path.rsplit_once('/').unwrap_or(("", path));
        let near: Vec<_> =
            self.folders(span.file).flat_map(|folder| self.sources.list(&folder.join(inner))).collect();
        let others = near.iter().filter(|&other| other != span.file.path());
        let suggestion = did_you_mean(name, others.filter_map(|other| other.file_name()?.to_str()));
        error(MISSING_INCLUDE, span, format!("cannot find `{path}`{suggestion}"))
            .help("name the folder that holds it with `-I`")
    }
}

#[derive(Default)]
struct Prefetched {
    started: Mutex<FxHashSet<FileId>>,
    /// Keeps them in the cache until the walk has taken them.
    files: Mutex<Vec<Arc<IndexedFile>>>,
}

struct Walk<'a> {
    reader: &'a Reader<'a>,
    macros: Macros,
    /// The files being included, each with the number of macros at its start.
    open: Vec<(FileId, usize)>,

    program: Program,
}

impl Walk<'_> {
    fn enter(&mut self, file: Arc<IndexedFile>, site: Option<(Unit, Span)>, is_nested: bool) {
        let inclusion = self.program.inclusions.len();
        self.program.statement_count += file.index.heads.len();
        self.open.push((file.source.id, self.macros.len()));
        self.program.files.push(file.source.clone());
        let (inactive, segments) = Default::default();
        self.program.inclusions.push(Inclusion { file: file.clone(), site, is_nested, inactive, segments });
        self.start_segment(inclusion, 0);

        let mut preprocessor = Preprocessor::new(&file.source.text, &file.skim);
        for include in &file.index.includes {
            if preprocessor.advance(include.path.start, &mut self.macros) {
                self.follow(&file, inclusion, include, is_nested);
                self.start_segment(inclusion, include.head + 1);
            }
        }
        let outcome = preprocessor.finish(&mut self.macros);
        self.program.inclusions[inclusion].inactive = outcome.inactive;
        let errors =
            outcome.errors.into_iter().map(|fault| error(SYNTAX, file.span(fault.range), fault.message));
        self.program.findings.extend(errors);
        self.open.pop();
    }

    fn start_segment(&mut self, inclusion: usize, head: u32) {
        self.program.inclusions[inclusion].segments.push((head, self.program.segment_count));
        self.program.segment_count += 1;
    }

    fn follow(&mut self, file: &IndexedFile, inclusion: usize, include: &Include, is_nested: bool) {
        let unit = Unit { inclusion: inclusion as u32, head: include.head };
        if include.path.is_empty() {
            return self.program.malformed_includes.push(unit);
        }
        let path = file.span(include.path);
        let quote = u32::from(file.source.text.as_bytes().get(path.end as usize) == Some(&b'"'));
        let span = Span { start: path.start.saturating_sub(1), end: path.end + quote, ..path };
        match self.open_included(span, file.text(include.path)) {
            Ok(Some(included)) => self.enter(included, Some((unit, span)), is_nested || include.is_nested),
            Ok(None) => {}
            Err(finding) => {
                self.program.lacks_include |= finding.lint == MISSING_INCLUDE;
                self.program.findings.push(*finding);
            }
        }
    }

    /// Gives nothing once a limit has been reported.
    fn open_included(&mut self, span: Span, path: &str) -> Result<Option<Arc<IndexedFile>>, Box<Finding>> {
        if self.program.is_cut_short {
            return Ok(None);
        }
        if let Some(excess) = self.excess() {
            (self.program.is_cut_short, self.program.lacks_include) = (true, true);
            return Err(error(INVALID_DEFINITION, span, format!("{excess}, the limit")).into());
        }
        let reader = self.reader;
        let id = reader.resolve(span.file, path).ok_or_else(|| reader.not_found(span, path))?;
        self.program.includes.push((span, id));
        // With no new macro since it was last entered, it would do the same again for ever.
        if self.open.contains(&(id, self.macros.len())) {
            return Err(error(INVALID_DEFINITION, span, format!("`{path}` includes itself")).into());
        }
        let unreadable =
            |cause| error(MISSING_INCLUDE, span, format!("cannot read `{path}`: {cause}")).into();
        reader.indexed(id).map(Some).map_err(unreadable)
    }

    fn excess(&self) -> Option<String> {
        if self.open.len() >= MAX_INCLUDE_DEPTH {
            Some(format!("includes are nested more than {MAX_INCLUDE_DEPTH} deep"))
        } else if self.program.includes.len() + self.program.findings.len() >= MAX_INCLUDES {
            Some(format!("there are more than {MAX_INCLUDES} includes"))
        } else {
            (self.program.statement_count > MAX_STATEMENTS)
                .then(|| format!("there are more than {MAX_STATEMENTS} statements"))
        }
    }
}
