//! The C++ files of one backend, with the definitions in them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

use itertools::Itertools;

use rayon::prelude::*;

use rustc_hash::FxHashMap;

use super::edit::Usage;
use super::files;
use super::host::{Item, ParsedNames};
use super::includes::{Includes, built_in};
use super::outer_files::{add_outer_headers, target_parsers};
use super::searches::Searches;
use crate::cxx::library::{Library, STANDARD_LIBRARY};
use crate::cxx::preprocess::{Excerpt, Macros};
use crate::cxx::tree::{Function, Unit};
use crate::cxx::{Compiled, Snippet, parse_expression, parse_file};
use crate::parallel::lock;
use crate::sources::{SourceFile, Sources};
use crate::span::{FileId, Name, Span, Spanned};

/// The part of LLVM's API that is written in C++.
static PRELUDE: LazyLock<[Arc<SourceFile>; 5]> = LazyLock::new(|| {
    [
        ("standard.h", STANDARD_LIBRARY),
        ("Support.h", include_str!("prelude/Support.h")),
        ("Triple.h", include_str!("prelude/Triple.h")),
        ("Target.h", include_str!("prelude/Target.h")),
        ("CodeGen.h", include_str!("prelude/CodeGen.h")),
    ]
    .map(|(name, text)| built_in(name, text.into()))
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
    /// Of `files`, the prelude and `borrowed`.
    units: Vec<Arc<Unit>>,
    files: Vec<Arc<SourceFile>>,
    /// LLVM's own files that the backend's lead to.
    borrowed: Vec<Arc<SourceFile>>,
    unread: Vec<PathBuf>,
    includes: Arc<Includes>,
    folder: PathBuf,
    pub(super) revisions: Revisions,
    pub(super) usage: Usage,
    locations: Mutex<FxHashMap<Span, Option<String>>>,
    pub(super) searches: Searches,
    pub(super) parsed_names: ParsedNames,
}

/// The latest changes to the files that are read whole, and to those that are included as text.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Revisions {
    read: u64,
    pub included: u64,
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
        let read = |path: &PathBuf| {
            let file = sources.read_uncached(sources.id_in_listing(path)).ok()?;
            let known = earlier.and_then(|it| it.file(file.id)).filter(|it| it.text == file.text);
            Some(known.cloned().unwrap_or(file))
        };
        let (paths, unread) = files::find(sources, &folder);
        let mut files: Vec<_> = paths.par_iter().filter_map(read).collect();
        add_outer_headers(sources, &mut files);
        let llvm = folder
            .ancestors()
            .take(5)
            .find(|root| sources.exists(&root.join("include/llvm/Target/Target.td")));
        let borrowed = llvm.map_or_else(Vec::new, |root| target_parsers(root, &files, read));
        let folders = [folder.clone()].into_iter().chain(llvm.map(|root| root.join("include"))).collect();
        let texts = sources.buffers().map(|file| (file.id.path().to_owned(), Some(file.clone()))).collect();
        let includes = Includes { folders, texts: Mutex::new(texts), ..Includes::default() };
        let revisions = revisions(sources, &folder, files.iter().chain(&borrowed));
        let earlier = earlier.filter(|it| {
            let is_same = |(old, new): (&Arc<SourceFile>, &Arc<SourceFile>)| {
                old.id == new.id && (!files::is_header(new.id.path()) || old.text == new.text)
            };
            it.revisions.included == revisions.included
                && (it.files.len(), it.borrowed.len()) == (files.len(), borrowed.len())
                && it.all_files().zip(files.iter().chain(&borrowed)).all(is_same)
                && it.includes.go_on_as(&includes)
        });
        Self { revisions, folder, unread, ..Self::new(files, borrowed, includes, earlier) }
    }

    pub(crate) fn from_files(files: impl IntoIterator<Item = Arc<SourceFile>>) -> Self {
        Self::new(files.into_iter().collect(), Vec::new(), Includes::default(), None)
    }

    /// `earlier` has the same files, and differs in none that another includes.
    fn new(
        files: Vec<Arc<SourceFile>>,
        borrowed: Vec<Arc<SourceFile>>,
        includes: Includes,
        earlier: Option<&Self>,
    ) -> Self {
        let includes = earlier.map_or_else(|| includes.with_headers(&files).into(), |it| it.includes.clone());
        let all = files.iter().chain(&*PRELUDE).chain(&borrowed).collect_vec();
        let known = earlier
            .map(|it| it.files.iter().chain(&*PRELUDE).chain(&it.borrowed).zip(&it.units).collect_vec());
        let parse = |(index, &file): (usize, &&Arc<SourceFile>)| match known.as_ref().map(|all| all[index]) {
            Some((old, unit)) if Arc::ptr_eq(old, file) => unit.clone(),
            _ => parse_file(&Excerpt::whole(file.clone(), MACROS.clone(), includes.clone())).into(),
        };
        let units: Vec<_> = all.par_iter().enumerate().with_max_len(4).map(parse).collect();
        let library = Library::new(&units, &IMPLIED_BASES);
        Self {
            usage: Usage::new(&library),
            compiled: Compiled::new(&library),
            library,
            units,
            files,
            borrowed,
            includes,
            unread: Vec::new(),
            folder: PathBuf::new(),
            revisions: Revisions::default(),

            locations: Mutex::default(),
            searches: Searches::default(),
            parsed_names: Mutex::default(),
        }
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
        parse_expression(&Excerpt::whole(file.into(), MACROS.clone(), Arc::new(Includes::default())))
            .map(Snippet::from)
    }

    /// Whether loading again would give the same, as far as `sources` has been told of changes.
    pub(crate) fn is_current(&self, sources: &Sources) -> bool {
        self.revisions == revisions(sources, &self.folder, self.all_files())
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.files.iter()
    }

    /// If so, nothing that one file takes from another has changed.
    pub(super) fn shares_includes_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.includes, &other.includes)
    }

    pub(super) fn is_borrowed(&self, file: FileId) -> bool {
        self.borrowed.iter().any(|it| it.id == file)
    }

    /// Those and LLVM's own.
    pub(crate) fn all_files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.files.iter().chain(&self.borrowed)
    }

    /// Those that are not read otherwise, such as a legalizer's.
    pub(super) fn unread_files(&self) -> impl Iterator<Item = Arc<SourceFile>> {
        self.unread.iter().filter_map(|path| self.includes.text(path))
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

    pub(super) fn file(&self, id: FileId) -> Option<&Arc<SourceFile>> {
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
        let file = self.file_of(span).cloned().or_else(|| self.includes.included(span.file))?;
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

fn revisions<'a>(
    sources: &Sources,
    folder: &Path,
    read: impl Iterator<Item = &'a Arc<SourceFile>>,
) -> Revisions {
    let outer = read.map(|file| file.id.path()).filter(|path| !path.starts_with(folder)).collect_vec();

    let is_read = |path: &Path| files::is_cpp(path) && (path.starts_with(folder) || outer.contains(&path));
    Revisions { read: sources.last_change(is_read), included: sources.last_change(files::is_table) }
}
