//! What an editor asks about a file, answered as plain data. Offsets are bytes.

mod actions;
mod completion;
mod cpp_file;
mod cpp_uses;
mod cursor;
mod diagnostics;
mod folding;
mod hints;
mod hover;
mod last_check;
mod machines;
mod mentions;
mod navigation;
mod outline;
mod past;
mod pending;
mod preview;
mod rename;
mod resolve;
mod signature_help;
mod symbols;
mod tokens;

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use cclint_syntax::SyntaxError;
use itertools::{Either, Itertools};
use rustc_hash::{FxHashMap, FxHashSet};

pub use actions::{ActionKind, CodeAction};
pub use completion::{Completion, CompletionKind, Completions};
pub use cpp_file::{CppFile, Lens};
pub use diagnostics::{marks_dead_code, message, underlined};
pub use folding::{Fold, FoldKind};
pub use hints::{Hint, HintKind};
pub use hover::Hover;
pub use machines::{MachineOffer, MachineOffers};
pub use preview::{CallChoice, ConventionChoice, Preview, PreviewError, PreviewRequest};
pub use rename::Renaming;
pub use resolve::Kind;
pub use signature_help::SignatureHelp;
pub use symbols::Symbol;
pub use tokens::Token;

use self::last_check::{LastCheck, Standing};
use self::outline::Outline;
use self::pending::Pending;
use crate::backend::Backend;
use crate::call::Machine;
use crate::config::Config;
use crate::finding::{Finding, Fix};
use crate::parallel::lock;
use crate::sources::{SourceFile, Sources};
use crate::span::{FileId, Span};
use crate::workspace::Workspace;

/// What outlives an edit.
#[derive(Debug, Default)]
pub struct Caches {
    workspace: Workspace,
    /// The latest of each root.
    backends: Mutex<FxHashMap<FileId, Arc<Backend>>>,
    /// By the file that was checked.
    last_checks: Mutex<FxHashMap<FileId, Arc<LastCheck>>>,
    outlines: Mutex<FxHashMap<FileId, Arc<Outline>>>,
    /// The hashes of each file's statements that had no syntax error.
    sound_statements: Mutex<FxHashMap<FileId, FxHashSet<u64>>>,
    /// What the user has picked, by root. It has no bearing on findings.
    machines: Mutex<FxHashMap<FileId, Machine>>,
    /// The revision that was last asked for.
    past: Mutex<Option<past::Past>>,
}

impl Caches {
    /// The root of the backend whose folder holds a file that is not TableGen.
    pub fn root_beside(&self, sources: &Sources, file: FileId, config: &Config) -> Option<FileId> {
        self.workspace.root_beside(sources, file, config)
    }

    /// Frees the backends that an edit has outdated.
    fn drop_outdated(&self, sources: &Sources) {
        let is_edited =
            |file: &Arc<SourceFile>| sources.buffers().any(|it| it.id == file.id && !Arc::ptr_eq(it, file));
        let outdated = lock(&self.backends)
            .extract_if(|_, it| it.loaded.records.files.iter().any(is_edited))
            .collect_vec();
        drop(outdated);
    }

    /// An earlier backend if it was made from the same inputs, since it remembers its findings.
    fn reuse(&self, new: Arc<Backend>) -> Arc<Backend> {
        let is_same = |old: &Backend| {
            let (before, now) = (&old.loaded.records.files, &new.loaded.records.files);
            before.iter().map(Arc::as_ptr).eq(now.iter().map(Arc::as_ptr))
                && Arc::ptr_eq(&old.cpp, &new.cpp)
                && old.config == new.config
                && old.loaded.problems == new.loaded.problems
        };
        let mut backends = lock(&self.backends);
        let backend = backends.get(&new.loaded.root).filter(|old| is_same(old)).unwrap_or(&new).clone();
        backends.insert(new.loaded.root, backend.clone());
        backend
    }

    fn known_outline(&self, file: &Arc<SourceFile>) -> Option<Arc<Outline>> {
        lock(&self.outlines).get(&file.id).filter(|it| Arc::ptr_eq(&it.file, file)).cloned()
    }

    fn outline(&self, file: &Arc<SourceFile>) -> Arc<Outline> {
        self.known_outline(file).unwrap_or_else(|| {
            let outline = Arc::new(Outline::new(file.clone()));
            lock(&self.outlines).insert(file.id, outline.clone());
            outline
        })
    }
}

/// One TableGen file at one moment. Its backends are loaded only if a question needs them.
pub struct OpenFile {
    caches: Arc<Caches>,
    sources: Arc<Sources>,
    config: Config,
    outline: Arc<Outline>,
    backends: OnceLock<io::Result<Vec<Arc<Backend>>>>,
    standing: OnceLock<Option<Standing>>,
    related: OnceLock<Vec<Related>>,
    syntax_errors: OnceLock<Vec<SyntaxError>>,
    findings: OnceLock<Vec<Finding>>,
    proved_fixes: Mutex<FxHashMap<FindingKey, Vec<Fix>>>,
    check: Pending,
}

/// The lint, the place and the message.
type FindingKey = (&'static str, Span, String);

/// A TableGen file of the same backend.
type Related = (Arc<SourceFile>, OnceLock<Arc<Outline>>);

impl OpenFile {
    pub fn new(caches: Arc<Caches>, sources: Arc<Sources>, id: FileId, config: Config) -> io::Result<Self> {
        Ok(Self {
            outline: caches.outline(&sources.read(id)?),
            backends: OnceLock::new(),
            standing: OnceLock::new(),
            related: OnceLock::new(),
            syntax_errors: OnceLock::new(),
            findings: OnceLock::new(),
            proved_fixes: Mutex::default(),
            check: Pending::default(),
            caches,
            sources,
            config,
        })
    }

    pub fn id(&self) -> FileId {
        self.outline.file.id
    }

    #[cfg(test)]
    pub(crate) fn has_loaded(&self) -> bool {
        self.backends.get().is_some()
    }

    /// The files whose change would change an answer.
    pub fn dependencies(&self) -> impl Iterator<Item = FileId> {
        if let Some((last, _)) = self.standing() {
            return Either::Left(last.dependencies.iter().copied());
        }
        let cpp = self.backends().iter().flat_map(|backend| backend.cpp.files());
        Either::Right(self.related().iter().map(|(file, _)| file).chain(cpp).map(|file| file.id))
    }

    /// Where new C++ would belong to one of its backends.
    pub fn cpp_folders(&self) -> impl Iterator<Item = &'static Path> {
        match self.standing() {
            Some((last, _)) => Either::Left(last.cpp_folders.iter().copied()),
            None => {
                Either::Right(self.backends().iter().filter_map(|backend| backend.loaded.folder).unique())
            }
        }
    }

    fn text(&self) -> &str {
        &self.outline.file.text
    }

    /// The empty span at an offset.
    fn point(&self, offset: usize) -> Span {
        Span::new(self.id(), offset..offset)
    }

    fn loaded(&self) -> &io::Result<Vec<Arc<Backend>>> {
        self.backends.get_or_init(|| {
            // Loading again takes one core only.
            let backends = rayon::in_place_scope(|scope| {
                scope.spawn(|_| self.caches.drop_outdated(&self.sources));
                scope.spawn(|_| _ = self.syntax_errors());
                self.caches.workspace.backends(&self.sources, self.id(), &self.config)
            })?;
            let backends = backends.into_iter().map(|backend| self.caches.reuse(backend)).collect_vec();
            // No check is going to do it.
            backends.iter().filter(|_| self.standing().is_some()).for_each(|backend| _ = backend.analyses());
            Ok(backends)
        })
    }

    fn backends(&self) -> &[Arc<Backend>] {
        self.loaded().as_deref().unwrap_or_default()
    }

    /// Where the file has several roots, the first speaks for all.
    fn backend(&self) -> Option<&Backend> {
        self.backends().first().map(|backend| &**backend)
    }

    fn related(&self) -> &[Related] {
        self.related.get_or_init(|| {
            let others = self.backends().iter().flat_map(|backend| &backend.loaded.records.files);
            let files = [&self.outline.file].into_iter().chain(others).unique_by(|file| file.id);
            files
                .map(|file| {
                    (file.clone(), self.caches.known_outline(file).map(OnceLock::from).unwrap_or_default())
                })
                .collect()
        })
    }

    /// This file, then the others of its backends. Each is skimmed only when its turn comes.
    fn outlines(&self) -> impl Iterator<Item = &Outline> {
        self.outlines_where(|_| true)
    }

    fn outlines_where(&self, is_wanted: impl Fn(&SourceFile) -> bool) -> impl Iterator<Item = &Outline> {
        let wanted = self.related().iter().filter(move |(file, _)| is_wanted(file));
        wanted.map(|(file, outline)| &**outline.get_or_init(|| self.caches.outline(file)))
    }

    /// Those that are at hand already, then those that are worth skimming.
    fn outlines_that_may(&self, is_worth_it: impl Fn(&SourceFile) -> bool) -> impl Iterator<Item = &Outline> {
        let at_hand = self.related().iter().filter_map(|(_, outline)| outline.get().map(Arc::as_ref));
        at_hand.chain(self.outlines_where(is_worth_it))
    }

    fn outline_of(&self, id: FileId) -> Option<&Outline> {
        self.outlines_where(move |file| file.id == id).next()
    }
}

/// `Foo.td:12`
fn short_place(file: &SourceFile, offset: usize) -> String {
    let line = 1 + memchr::memchr_iter(b'\n', &file.text.as_bytes()[..offset.min(file.text.len())]).count();
    format!("{}:{line}", file.id.path().file_name().unwrap_or_default().display())
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind(['\n', '\r']).map_or(0, |end| end + 1)
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Where `word` stands whole, in code or not.
fn word_offsets<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_word_at =
        |at: Option<usize>| at.and_then(|at| text.as_bytes().get(at)).is_some_and(|&it| is_word_byte(it));
    memchr::memmem::find_iter(text.as_bytes(), word)
        .filter(move |&start| !is_word_at(start.checked_sub(1)) && !is_word_at(Some(start + word.len())))
}
