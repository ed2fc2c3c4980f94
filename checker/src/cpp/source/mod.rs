//! Finds definitions in the backend's C++ by scanning, so that only those asked for get parsed.

mod files;
mod outline;
mod scanner;
mod statement;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use memchr::memmem;
pub use outline::Kind;
use outline::{Item, Outline};
use rayon::prelude::*;
use scanner::{Gap, GapKind, is_word_byte};
pub(super) use scanner::{Scanner, Token};
pub(super) use statement::{Assignment, Form, Statement};

use crate::sources::{SourceFile, Sources};
use crate::span::{Span, Spanned};

/// No identifier of interest is longer.
const MAX_WORD: usize = 200;

/// The C++ files of one backend. It holds their text, so it needs no `Sources` once made.
#[derive(Debug, Default)]
pub struct CppSources {
    files: Vec<File>,
    folder: PathBuf,
    revision: u64,
}

#[derive(Debug)]
struct File {
    source: Arc<SourceFile>,
    outline: OnceLock<Outline>,
}

/// Something that a file defines or declares outside any function.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    file: &'a File,
    item: &'a Item,
}

impl CppSources {
    /// Reads the C++ in `folder` and below, and keeps the files that may bear on the ABI.
    pub fn load(sources: &Sources, folder: &Path) -> Self {
        let folder = sources.id(folder).path().to_owned();
        let read = |path: &PathBuf| sources.read_uncached(sources.id_in_listing(path)).ok();
        let matters = |file: &Arc<SourceFile>| files::matters(file.id.path(), &file.text);
        let paths = files::find(sources, &folder);
        let files =
            paths.par_iter().filter_map(read).filter(matters).map(File::new).inspect(File::prepare).collect();
        Self { files, revision: revision(sources, &folder), folder }
    }

    #[cfg(test)]
    pub fn from_files(files: impl IntoIterator<Item = Arc<SourceFile>>) -> Self {
        Self { files: files.into_iter().map(File::new).collect(), ..Self::default() }
    }

    /// Whether loading again would give the same, as far as `sources` has been told of changes.
    pub fn is_current(&self, sources: &Sources) -> bool {
        self.revision == revision(sources, &self.folder)
    }

    pub fn files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.files.iter().map(|file| &file.source)
    }

    /// Everything of this name, which has no qualifier, in the order of the files.
    pub fn definitions(&self, name: &str) -> Vec<Definition<'_>> {
        let finder = memmem::Finder::new(name);
        let may_define =
            |file: &&File| file.outline.get().is_some() || finder.find(file.source.text.as_bytes()).is_some();
        self.files.iter().filter(may_define).flat_map(|file| file.named(name)).collect()
    }

    /// Everything in the files whose names, without extension, have this ending.
    pub fn definitions_in(&self, ending: &str) -> impl Iterator<Item = Definition<'_>> {
        self.files.iter().filter(move |file| file.has_stem_ending(ending)).flat_map(File::definitions)
    }

    /// The functions and methods of this name that have a body.
    pub fn functions(&self, name: &str) -> Vec<Definition<'_>> {
        self.definitions(name).into_iter().filter(|it| it.kind() == Kind::Function).collect()
    }

    /// The name in the definition of a function.
    pub fn function_span(&self, name: &str) -> Option<Span> {
        self.functions(name).first().map(|function| function.name_span())
    }

    /// The definition that a place is in.
    pub fn enclosing(&self, span: Span) -> Option<Definition<'_>> {
        let file = self.files.iter().find(|file| file.source.id == span.file)?;
        let items = &file.outline().items;
        let item = items[..items.partition_point(|item| item.whole.start <= span.start as usize)].last()?;
        Some(Definition { file, item }).filter(|it| it.span().contains(span))
    }

    /// The start of the line that a place is on.
    pub fn line_before(&self, span: Span) -> &str {
        let text = self
            .files()
            .find(|file| file.id == span.file)
            .map_or("", |file| &file.text[..span.start as usize]);
        text.rsplit('\n').next().unwrap_or_default()
    }

    /// The identifiers outside comments and strings that have `part` in them.
    pub fn words_with(&self, part: &str) -> Vec<Spanned<&str>> {
        let finder = memmem::Finder::new(part);
        let mut found = Vec::new();
        for file in &self.files {
            let bytes = file.source.text.as_bytes();
            let length = |bytes: &mut dyn Iterator<Item = &u8>| {
                bytes.take(MAX_WORD).take_while(|&&it| is_word_byte(it)).count()
            };
            let word =
                |at: usize| at - length(&mut bytes[..at].iter().rev())..at + length(&mut bytes[at..].iter());
            let words = finder.find_iter(bytes).map(word).filter(|range| file.is_identifier(range));
            found.extend(
                words.map(|range| Spanned { span: file.span(&range), value: &file.source.text[range] }),
            );
        }
        found
    }

    /// Where an identifier stands outside comments and strings.
    pub fn occurrences(&self, name: &str) -> Vec<Span> {
        let finder = memmem::Finder::new(name);
        self.files.iter().flat_map(|file| file.occurrences(&finder, 0..file.source.text.len())).collect()
    }
}

fn revision(sources: &Sources, folder: &Path) -> u64 {
    sources.last_change(|path| files::is_cpp(path) && path.starts_with(folder))
}

impl File {
    fn new(source: Arc<SourceFile>) -> Self {
        Self { source, outline: OnceLock::new() }
    }

    /// The lowering is large and always needed, so it is outlined while other files are being read.
    fn prepare(&self) {
        if self.has_stem_ending("Lowering") {
            self.outline();
        }
    }

    fn has_stem_ending(&self, ending: &str) -> bool {
        self.source
            .id
            .path()
            .file_stem()
            .is_some_and(|stem| stem.as_encoded_bytes().ends_with(ending.as_bytes()))
    }

    fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(&self.source.text))
    }

    fn definitions(&self) -> impl Iterator<Item = Definition<'_>> {
        self.outline().items.iter().map(|item| Definition { file: self, item })
    }

    fn named(&self, name: &str) -> impl Iterator<Item = Definition<'_>> {
        let items = self.outline().maybe_named(name).map(|item| Definition { file: self, item });
        items.filter(move |it| it.name() == name)
    }

    fn occurrences(&self, name: &memmem::Finder<'_>, within: Range<usize>) -> Vec<Span> {
        let starts = name.find_iter(&self.source.text.as_bytes()[within.clone()]).map(|at| within.start + at);
        let ranges = starts.map(|start| start..start + name.needle().len());
        ranges.filter(|range| self.is_identifier(range)).map(|range| self.span(&range)).collect()
    }

    fn span(&self, range: &Range<usize>) -> Span {
        Span::new(self.source.id, range.clone())
    }

    fn gaps_in(&self, range: &Range<usize>) -> impl Iterator<Item = &Gap> {
        let gaps = &self.outline().gaps;
        let first = gaps.partition_point(|gap| gap.range.end as usize <= range.start);
        gaps[first..].iter().take_while(|gap| (gap.range.start as usize) < range.end)
    }

    fn is_identifier(&self, range: &Range<usize>) -> bool {
        let bytes = self.source.text.as_bytes();
        let neighbours = [bytes[..range.start].last(), bytes.get(range.end)];
        !neighbours.into_iter().flatten().any(|&byte| is_word_byte(byte))
            && self.gaps_in(range).all(|gap| gap.kind == GapKind::Directive)
    }
}

impl<'a> Definition<'a> {
    pub fn kind(self) -> Kind {
        self.item.kind
    }

    pub fn file(self) -> &'a Arc<SourceFile> {
        &self.file.source
    }

    pub fn name(self) -> &'a str {
        &self.file.source.text[self.item.name.clone()]
    }

    pub fn name_span(self) -> Span {
        self.file.span(&self.item.name)
    }

    /// The qualifier of its name, or else the enum, class or namespace around it. It may be empty.
    pub fn scope(self) -> &'a str {
        &self.file.source.text[self.item.scope.clone()]
    }

    /// All of it, from its type on.
    pub fn span(self) -> Span {
        self.file.span(&self.item.whole)
    }

    /// A function's parameters with their parentheses, or the bases of a class.
    pub fn parameters(self) -> Span {
        self.file.span(&self.item.parameters)
    }

    /// A function's block with its braces, or the initializer of anything else.
    pub fn body(self) -> Span {
        self.file.span(&self.item.body)
    }

    /// Where an identifier stands in its body, outside comments and strings.
    pub fn occurrences(self, name: &str) -> Vec<Span> {
        self.file.occurrences(&memmem::Finder::new(name), self.item.body.clone())
    }

    /// Everything of this name in its file.
    pub fn neighbours_named(self, name: &str) -> impl Iterator<Item = Self> {
        self.file.named(name)
    }

    /// A piece of its file as a parser should see it: with spaces in the place of comments,
    /// directives and the branches that they turn off, so that offsets still hold.
    pub fn code(self, span: Span) -> String {
        let range = span.range();
        let text = &self.file.source.text;
        let mut code = String::with_capacity(range.len());
        for gap in self.file.gaps_in(&range).filter(|gap| gap.kind != GapKind::Literal) {
            let start = (gap.range.start as usize).max(range.start);
            code.push_str(&text[range.start + code.len()..start]);
            let hidden = text[start..range.end.min(gap.range.end as usize)].bytes();
            code.extend(hidden.map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        }
        code.push_str(&text[range.start + code.len()..range.end]);
        code
    }
}
