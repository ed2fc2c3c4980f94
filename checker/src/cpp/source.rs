//! The C++ files of one backend, with the definitions in them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, Once};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::edit::Usage;
use super::files;
use super::host::{Item, ParsedNames};
use super::includes::{Includes, built_in};
use super::listing::Listing;
use super::searches::Searches;
use super::texts::Texts;
use crate::cxx::library::{Library, STANDARD_LIBRARY};
use crate::cxx::preprocess::{Excerpt, Macros};
use crate::cxx::tree::{Function, Unit};
use crate::cxx::{Compiled, Snippet, parse_expression, parse_file};
use crate::parallel::{lock, map_costliest_first};
use crate::sources::{SourceFile, Sources};
use crate::span::{FileId, Name, Span, Spanned};

/// The part of LLVM's API that is written in C++.
static PRELUDE: LazyLock<[Arc<Unit>; 5]> = LazyLock::new(|| {
    [
        ("standard.h", STANDARD_LIBRARY),
        ("Support.h", include_str!("prelude/Support.h")),
        ("Triple.h", include_str!("prelude/Triple.h")),
        ("Target.h", include_str!("prelude/Target.h")),
        ("CodeGen.h", include_str!("prelude/CodeGen.h")),
    ]
    .map(|(name, text)| parse_file(&on_its_own(built_in(name, text.into()))).into())
});

/// A method that shows what a class derives from, where no header declares the class.
const IMPLIED_BASES: [(&str, &str); 15] = [
    ("getRegisterTypeForCallingConv", "TargetLowering"),
    ("functionArgumentNeedsConsecutiveRegisters", "TargetLowering"),
    ("softPromoteHalfType", "TargetLowering"),
    ("LowerVASTART", "TargetLowering"),
    ("LowerFormalArguments", "TargetLowering"),
    ("LowerCall", "TargetLowering"),
    ("LowerReturn", "TargetLowering"),
    ("CanLowerReturn", "TargetLowering"),
    ("LowerOperation", "TargetLowering"),
    ("lowerFormalArguments", "CallLowering"),
    ("lowerCall", "CallLowering"),
    ("lowerReturn", "CallLowering"),
    ("getCalleeSavedRegs", "TargetRegisterInfo"),
    ("getCallPreservedMask", "TargetRegisterInfo"),
    ("getReservedRegs", "TargetRegisterInfo"),
];

static MACROS: LazyLock<Macros> = LazyLock::new(|| {
    let file = built_in("Macros.h", include_str!("prelude/Macros.h").into());
    Excerpt::whole(file, Macros::default(), Arc::new(Includes::default())).tokens().macros
});

/// It holds the files' text, so it needs no `Sources` once made.
#[derive(Debug)]
pub struct CppSources {
    pub(crate) library: Library,
    pub(super) compiled: Compiled<Item>,
    /// Of the backend's files, and then of the borrowed ones.
    units: Vec<Arc<Unit>>,
    pub(super) listing: Listing,
    pub(super) includes: Arc<Includes>,
    has_tried_includes: Once,
    unread_texts: Texts,
    pub(super) folder: PathBuf,
    /// The latest change to a file that it reads or may include.
    revision: u64,
    pub(super) usage: Usage,
    locations: Mutex<FxHashMap<Span, Option<String>>>,
    pub(super) searches: Searches,
    pub(super) parsed_names: ParsedNames,
}

impl Default for CppSources {
    fn default() -> Self {
        Self::from_files([])
    }
}

impl CppSources {
    /// Reads the C++ in `folder` and below. What is as it was in `earlier` is not parsed again.
    pub(crate) fn load(sources: &Sources, folder: &Path, earlier: Option<&Self>) -> Self {
        let folder = sources.id(folder).path().to_owned();
        let listing = Listing::read(sources, &folder, earlier);
        let folders =
            [folder.clone()].into_iter().chain(listing.llvm.iter().map(|it| it.join("include"))).collect();

        let includes = Includes { folders, texts: Texts::new(sources), ..Includes::default() };
        let revision = revision(sources, &folder, listing.all());
        let earlier = earlier.filter(|it| {
            let changes = it.listing.changes_to(&listing);
            it.folder == folder
                && changes.is_some_and(|all| !all.iter().any(|[old, _]| files::is_header(old.id.path())))
                && it.includes.texts_of(listing.all().cloned()).are_current(sources, |_| true)
        });

        Self { revision, folder, unread_texts: Texts::new(sources), ..Self::new(listing, includes, earlier) }
    }

    pub(crate) fn from_files(files: impl IntoIterator<Item = Arc<SourceFile>>) -> Self {
        Self::new(
            Listing { files: files.into_iter().collect(), ..Listing::default() },
            Includes::default(),
            None,
        )
    }

    /// `earlier` has the same files, and differs in none that another includes.
    fn new(listing: Listing, includes: Includes, earlier: Option<&Self>) -> Self {
        let includes =
            earlier.map_or_else(|| includes.with_headers(&listing.files).into(), |it| it.includes.clone());
        let all = listing.all().enumerate().collect_vec();
        let known = earlier.map(|it| it.listing.all().zip(&it.units).collect_vec());
        let parse = |&(index, file): &(usize, &Arc<SourceFile>)| match known.as_ref().map(|all| all[index]) {
            Some((old, unit)) if Arc::ptr_eq(old, file) => unit.clone(),
            _ => parse_file(&Excerpt::whole(file.clone(), MACROS.clone(), includes.clone())).into(),
        };
        // The borrowed ones are short, and expand long tables.
        let cost =
            |index: usize| if index < listing.files.len() { all[index].1.text.len() } else { usize::MAX };
        let units = map_costliest_first(&all, cost, parse);
        let (own, borrowed) = units.split_at(listing.files.len());
        let library = Library::new(&[own, &*PRELUDE, borrowed].concat(), &IMPLIED_BASES);
        Self {
            usage: Usage::new(&library),
            compiled: Compiled::new(&library),
            library,
            units,
            listing,
            includes,
            has_tried_includes: Once::new(),
            unread_texts: Texts::default(),
            folder: PathBuf::new(),
            revision: 0,
            locations: Mutex::default(),
            searches: Searches::default(),
            parsed_names: Mutex::default(),
        }
    }

    /// Does on another core what every backend needs first.
    pub(crate) fn start_on_the_prelude() {
        rayon::spawn(|| _ = LazyLock::force(&PRELUDE));
    }

    /// The place of code that stands in TableGen, or of the start of a run.
    pub(crate) fn nowhere() -> Span {
        static NOWHERE: LazyLock<Span> =
            LazyLock::new(|| Span::new(built_in("TableGen", String::new()).id, 0..0));
        *NOWHERE
    }

    /// Reads C++ that a record holds.
    pub(crate) fn expression(text: &str) -> Option<Snippet<Item>> {
        let file = SourceFile { id: Self::nowhere().file, text: text.into() };
        parse_expression(&on_its_own(file.into())).map(Snippet::from)
    }

    /// Whether loading again would give the same, as far as `sources` has been told of changes.
    pub(crate) fn is_current(&self, sources: &Sources) -> bool {
        let texts = || {
            self.has_tried_includes.call_once(|| _ = self.includes.texts_of(self.files().cloned()));
            &self.includes.texts
        };
        self.revision == revision(sources, &self.folder, self.all_files())
            && texts().are_current(sources, |path| !files::is_table(path))
    }

    /// The files that are not read whole but may be in part, and the places where an include looks for one.
    pub(crate) fn other_paths(&self) -> Vec<PathBuf> {
        let texts = self.includes.texts_of(self.files().cloned().chain(self.unread_files()));
        [texts.tried_paths(), self.listing.unread.clone()].concat()
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.listing.files.iter()
    }

    /// If so, nothing that one file takes from another has changed.
    pub(super) fn shares_includes_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.includes, &other.includes)
    }

    pub(super) fn is_borrowed(&self, file: FileId) -> bool {
        self.listing.borrowed.iter().any(|it| it.id == file)
    }

    /// Those and LLVM's own.
    pub(crate) fn all_files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.listing.all()
    }

    /// Those that are not read otherwise, such as a legalizer's.
    pub(super) fn unread_files(&self) -> impl Iterator<Item = Arc<SourceFile>> {
        self.listing.unread.iter().filter_map(|path| self.unread_texts.read(path))
    }

    /// The text of each function of this name in the files that are not read otherwise.
    pub(super) fn unread_definitions(&self, name: Name) -> Vec<Spanned<String>> {
        let in_file = |file: Arc<SourceFile>| {
            let unit = parse_file(&Excerpt::whole(file.clone(), MACROS.clone(), self.includes.clone()));
            let own = unit.functions.into_iter().filter(|it| it.name == name && it.span.file == file.id);
            own.map(|it| Spanned { value: file.slice(it.span).to_owned(), span: it.name_span }).collect_vec()
        };
        self.unread_files().filter(|file| file.text.contains(&*name)).flat_map(in_file).collect()
    }

    pub(crate) fn file_of(&self, span: Span) -> Option<&Arc<SourceFile>> {
        self.file(span.file)
    }

    pub(crate) fn file(&self, id: FileId) -> Option<&Arc<SourceFile>> {
        self.all_files().find(|file| file.id == id)
    }

    /// Empty for a place in no file of the backend's.
    pub(crate) fn text(&self, span: Span) -> &str {
        self.file_of(span).and_then(|file| file.text.get(span.range())).unwrap_or_default()
    }

    /// `File.cpp:12`.
    pub(crate) fn location(&self, span: Span) -> Option<String> {
        lock(&self.locations).entry(span).or_insert_with(|| self.count_lines_to(span)).clone()
    }

    fn count_lines_to(&self, span: Span) -> Option<String> {
        let other =
            || [&self.includes.texts, &self.unread_texts].into_iter().find_map(|it| it.known(span.file));
        let file = self.file_of(span).cloned().or_else(other)?;
        let before = file.text.get(..span.start as usize)?;
        let count = |end: u8| memchr::memchr_iter(end, before.as_bytes()).count();
        let line = 1 + Some(count(b'\n')).filter(|&lines| lines > 0).unwrap_or_else(|| count(b'\r'));
        Some(format!("{}:{line}", span.file.path().file_name()?.to_string_lossy()))
    }

    /// The backend's functions and methods of this name that have a body.
    pub(crate) fn functions(&self, name: &str) -> Vec<&Function> {
        let all = self.library.defined(name).map(|id| &self.library[id]);
        all.filter(|function| !function.span.file.is_builtin()).collect()
    }

    /// The name in the definition of a function.
    pub(crate) fn function_span(&self, name: &str) -> Option<Span> {
        self.functions(name).first().map(|function| function.name_span)
    }
}

fn on_its_own(file: Arc<SourceFile>) -> Excerpt {
    Excerpt::whole(file, MACROS.clone(), Arc::new(Includes::default()))
}

fn revision<'a>(sources: &Sources, folder: &Path, read: impl Iterator<Item = &'a Arc<SourceFile>>) -> u64 {
    let outer = read.map(|file| file.id.path()).filter(|path| !path.starts_with(folder)).collect_vec();
    let is_read = |path: &Path| files::is_cpp(path) && (path.starts_with(folder) || outer.contains(&path));
    sources.last_change(|path| is_read(path) || files::is_table(path))
}
