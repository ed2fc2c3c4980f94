//! The C++ files of one backend, with the definitions in them.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

use itertools::Itertools;
use memchr::memmem;
use rayon::prelude::*;
use regex::Regex;
use rustc_hash::FxHashMap;

use super::edit::Usage;
use super::files;
use super::host::{Item, ParsedNames};
use super::includes::{Includes, built_in};
use crate::cxx::lexer::{Kind, Lexer, is_word_byte};
use crate::cxx::library::{Library, STANDARD_LIBRARY};
use crate::cxx::preprocess::{Excerpt, Header, Macros};
use crate::cxx::tree::{Form, Function, Unary};
use crate::cxx::{Compiled, Snippet, parse_expression, parse_file};
use crate::parallel::lock;
use crate::sources::{SourceFile, Sources};
use crate::span::{FileId, Name, Span, Spanned};

/// The part of LLVM's API that is written in C++.
const PRELUDE: [(&str, &str); 5] = [
    ("standard.h", STANDARD_LIBRARY),
    ("Support.h", include_str!("prelude/Support.h")),
    ("Triple.h", include_str!("prelude/Triple.h")),
    ("Target.h", include_str!("prelude/Target.h")),
    ("CodeGen.h", include_str!("prelude/CodeGen.h")),
];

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

/// LLVM's headers that say what a CPU or a triple implies, which a subtarget's constructor asks.
static PARSER_HEADER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)#include "llvm/((?:TargetParser|Support)/\w*TargetParser(?:Common)?)\.h""#)
        .expect("valid")
});

static MACROS: LazyLock<Macros> = LazyLock::new(|| {
    let file = built_in("Macros.h", include_str!("prelude/Macros.h").into());
    Excerpt::whole(file, Macros::default(), Arc::new(Includes::default())).tokens().macros
});

/// It holds the files' text, so it needs no `Sources` once made.
#[derive(Debug)]
pub struct CppSources {
    pub(crate) library: Library,
    pub(super) compiled: Compiled<Item>,
    files: Vec<Arc<SourceFile>>,
    /// LLVM's own files that the backend's lead to.
    borrowed: Vec<Arc<SourceFile>>,
    unread: Vec<PathBuf>,
    includes: Arc<Includes>,
    folder: PathBuf,
    pub(super) revisions: Revisions,
    pub(super) usage: Usage,
    written: Mutex<FxHashMap<Name, bool>>,
    locations: Mutex<FxHashMap<Span, Option<String>>>,
    occurrences: Mutex<FxHashMap<Name, Vec<Span>>>,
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
    /// Reads the C++ in `folder` and below.
    pub(crate) fn load(sources: &Sources, folder: &Path) -> Self {
        let folder = sources.id(folder).path().to_owned();
        let read = |path: &PathBuf| sources.read_uncached(sources.id_in_listing(path)).ok();
        let (paths, unread) = files::find(sources, &folder);
        let mut files: Vec<_> = paths.par_iter().filter_map(read).collect();
        add_outer_headers(sources, &mut files);
        let llvm = folder
            .ancestors()
            .take(5)
            .find(|root| sources.exists(&root.join("include/llvm/Target/Target.td")));
        let borrowed = llvm.map_or_else(Vec::new, |root| parsers(root, &files, read));
        let folders = [folder.clone()].into_iter().chain(llvm.map(|root| root.join("include"))).collect();
        let texts = sources.buffers().map(|file| (file.id.path().to_owned(), Some(file.clone()))).collect();
        let includes = Includes { folders, texts: Mutex::new(texts), ..Includes::default() };
        let revisions = revisions(sources, &folder, files.iter().chain(&borrowed));
        Self { revisions, folder, unread, ..Self::new(files, borrowed, includes) }
    }

    pub(crate) fn from_files(files: impl IntoIterator<Item = Arc<SourceFile>>) -> Self {
        Self::new(files.into_iter().collect(), Vec::new(), Includes::default())
    }

    fn new(files: Vec<Arc<SourceFile>>, borrowed: Vec<Arc<SourceFile>>, includes: Includes) -> Self {
        let headers = files.iter().filter(|file| files::is_header(file.id.path()));
        let headers =
            headers.filter_map(|file| Some((file.id.path().file_name()?, Header::new(file.clone()).into())));
        let includes =
            Arc::new(Includes { headers: headers.into_group_map().into_iter().collect(), ..includes });
        let prelude = PRELUDE.map(|(name, text)| built_in(name, text.into()));
        let all = files.iter().chain(&prelude).chain(&borrowed).collect_vec();
        let parse = |file: &&Arc<SourceFile>| {
            parse_file(&Excerpt::whole((*file).clone(), MACROS.clone(), includes.clone()))
        };
        let library = Library::new(all.par_iter().with_max_len(4).map(parse).collect(), &IMPLIED_BASES);
        Self {
            usage: Usage::new(&library),
            compiled: Compiled::new(&library),
            library,
            files,
            borrowed,
            includes,
            unread: Vec::new(),
            folder: PathBuf::new(),
            revisions: Revisions::default(),
            written: Mutex::default(),
            locations: Mutex::default(),
            occurrences: Mutex::default(),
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

    pub(super) fn is_borrowed(&self, file: FileId) -> bool {
        self.borrowed.iter().any(|it| it.id == file)
    }

    /// Those and LLVM's own.
    pub(crate) fn all_files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.files.iter().chain(&self.borrowed)
    }

    /// The text of each function of this name in the files that are not read otherwise.
    pub(super) fn unread_definitions(&self, name: Name) -> Vec<Spanned<String>> {
        let files = self.unread.iter().filter_map(|path| self.includes.text(path));
        let in_file = |file: Arc<SourceFile>| {
            let unit = parse_file(&Excerpt::whole(file.clone(), MACROS.clone(), self.includes.clone()));
            let own = unit.functions.into_iter().filter(|it| it.name == name && it.span.file == file.id);
            own.map(|it| Spanned { value: file.slice(it.span).to_owned(), span: it.name_span }).collect_vec()
        };
        files.filter(|file| file.text.contains(&*name)).flat_map(in_file).collect()
    }

    /// Searches the files that are not read otherwise too, such as a legalizer's.
    pub(crate) fn is_in_any_file(&self, name: &str) -> bool {
        let mut unread = self.unread.iter().filter_map(|path| self.includes.text(path));
        !self.occurrences(name).is_empty()
            || unread.any(|file| memmem::find(file.text.as_bytes(), name.as_bytes()).is_some())
    }

    pub(crate) fn file_of(&self, span: Span) -> Option<&Arc<SourceFile>> {
        self.all_files().find(|file| file.id == span.file)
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

    /// The identifiers outside comments and strings that have `part` in them.
    pub(crate) fn words_with(&self, part: &str) -> Vec<Spanned<&str>> {
        let finder = memmem::Finder::new(part);
        let in_file = |file: &'_ Arc<SourceFile>| -> Vec<Range<usize>> {
            let bytes = file.text.as_bytes();
            let (mut lexer, mut found) = (Lexer::new(&file.text, 0..bytes.len()), Vec::<Range<usize>>::new());
            for at in finder.find_iter(bytes) {
                let start = at - bytes[..at].iter().rev().take_while(|&&byte| is_word_byte(byte)).count();
                if lexer.skip_to(start) {
                    found.extend(lexer.next().filter(|it| it.kind == Kind::Word).map(|word| word.range));
                }
            }
            found
        };
        let found =
            self.files.iter().flat_map(|file| in_file(file).into_iter().map(move |range| (file, range)));
        found
            .map(|(file, range)| Spanned {
                span: Span::new(file.id, range.clone()),
                value: &file.text[range],
            })
            .collect()
    }

    /// Whether some function assigns to a variable of this name, or takes its address.
    pub(crate) fn may_write(&self, name: Name) -> bool {
        let is_write = |span: Span| {
            let mut found = false;
            self.library.enclosing(span).into_iter().for_each(|function| {
                function.visit(&mut |it| {
                    if let Form::Assign(_, target, _)
                    | Form::Step { target, .. }
                    | Form::Unary(Unary::AddressOf, target) = &it.form
                    {
                        found |= target.path().is_some_and(|path| path.name == name);
                    }
                })
            });
            found
        };
        let mut known = lock(&self.written);
        *known.entry(name).or_insert_with(|| self.occurrences(&name).into_iter().any(is_write))
    }

    /// The answers that `may_write` has given.
    pub(super) fn known_writes(&self) -> Vec<(Name, bool)> {
        lock(&self.written).clone().into_iter().collect()
    }

    /// How many `occurrences` has found of each word.
    pub(super) fn known_occurrences(&self) -> Vec<(Name, usize)> {
        lock(&self.occurrences).iter().map(|(&word, found)| (word, found.len())).collect()
    }

    /// Where an identifier stands outside comments and strings.
    pub fn occurrences(&self, name: &str) -> Vec<Span> {
        let search = || {
            let words = if name.is_empty() { Vec::new() } else { self.words_with(name) };
            words.into_iter().filter(|word| word.value == name).map(|word| word.span).collect()
        };
        lock(&self.occurrences).entry(name.into()).or_insert_with(search).clone()
    }
}

fn revisions<'a>(
    sources: &Sources,
    folder: &Path,
    read: impl Iterator<Item = &'a Arc<SourceFile>>,
) -> Revisions {
    let outer = read.map(|file| file.id.path()).filter(|path| !path.starts_with(folder)).collect_vec();
    let is_included = |path: &Path| path.extension().is_some_and(|it| it == "def" || it == "inc");
    let is_read = |path: &Path| files::is_cpp(path) && (path.starts_with(folder) || outer.contains(&path));
    Revisions { read: sources.last_change(is_read), included: sources.last_change(is_included) }
}

/// Adds the headers that `files` reach by way of `..`, at any depth.
fn add_outer_headers(sources: &Sources, files: &mut Vec<Arc<SourceFile>>) {
    let mut next = 0;
    while let Some(file) = files.get(next).cloned() {
        let included =
            top(&file).split("#include \"").skip(1).filter_map(|rest| Some(rest.split_once('"')?.0));
        let paths =
            included.filter(|path| path.starts_with("../")).map(|path| file.id.path().with_file_name(path));
        for id in paths.filter(|path| files::is_header(path)).map(|path| sources.id(&path)) {
            if files.iter().all(|known| known.id != id) {
                files.extend(sources.read_uncached(id));
            }
        }
        next += 1;
    }
}

/// Includes stand at the top, and the rest of a file may be long.
fn top(file: &SourceFile) -> &str {
    &file.text[..memmem::find(file.text.as_bytes(), b"\nusing namespace").unwrap_or(file.text.len())]
}

/// The target parsers that `files` include, at any depth, with their definitions.
fn parsers(
    llvm: &Path,
    files: &[Arc<SourceFile>],
    read: impl Fn(&PathBuf) -> Option<Arc<SourceFile>>,
) -> Vec<Arc<SourceFile>> {
    let included = |file: &SourceFile| {
        PARSER_HEADER.captures_iter(top(file)).map(|found| found[1].to_owned()).collect_vec()
    };
    let mut names: indexmap::IndexSet<String> = files.iter().flat_map(|file| included(file)).collect();
    let (mut found, mut next) =
        (Vec::from_iter(read(&llvm.join("lib/TargetParser/TargetDataLayout.cpp"))), 0);
    while let Some(name) = names.get_index(next) {
        let paths = [format!("include/llvm/{name}.h"), format!("lib/{name}.cpp")];
        for file in paths.iter().filter_map(|path| read(&llvm.join(path))) {
            names.extend(included(&file));
            found.push(file);
        }
        next += 1;
    }
    found
}
