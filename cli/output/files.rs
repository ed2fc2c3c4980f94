//! Turns spans into lines and columns.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use cclint_checker::finding::Finding;
use cclint_checker::sources::{SourceFile, Sources};
use cclint_checker::span::{FileId, Span};
use codespan_reporting::files::{self, Error, Files as _};
use itertools::Itertools;
use rayon::prelude::*;

use crate::{paths, terminal};

/// The files that some spans lie in, made safe to show on a terminal.
pub struct Files {
    texts: HashMap<FileId, Shown>,
    /// Those of the findings. A label may lie in another repository, such as LLVM's.
    source_roots: Vec<&'static Path>,
}

/// Like codespan's `SimpleFile`, which takes a millisecond to find the lines of a large lowering.
struct Shown {
    name: String,
    /// `None` if the file cannot be read.
    file: Option<Arc<SourceFile>>,
    line_starts: Vec<usize>,
}

impl Shown {
    fn new(sources: &Sources, id: FileId) -> Self {
        let file = sources.read(id).ok().map(without_controls);
        let breaks = file.iter().flat_map(|it| memchr::memchr_iter(b'\n', it.text.as_bytes()));
        let line_starts = std::iter::once(0).chain(breaks.map(|at| at + 1)).collect();
        Self { name: terminal::one_line(&paths::shown(id.path())), file, line_starts }
    }

    fn text(&self) -> &str {
        self.file.as_ref().map_or("", |file| &file.text)
    }
}

/// Lines and columns count from 1, columns in characters. The end is just past the last one.
pub struct Location {
    pub path: &'static Path,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
}

impl Files {
    pub fn new(sources: &Sources, spans: impl IntoIterator<Item = Span>) -> Self {
        let read = |id: FileId| (id, Shown::new(sources, id));
        let ids = spans.into_iter().map(|span| span.file).unique().collect_vec();
        Self { texts: ids.into_par_iter().map(read).collect(), source_roots: Vec::new() }
    }

    /// The files that these findings point at.
    pub fn of(sources: &Sources, findings: &[Finding]) -> Self {
        let labels = findings.iter().flat_map(|finding| &finding.related).map(|label| label.span);
        let edits = findings.iter().flat_map(|finding| &finding.fixes).flat_map(|fix| &fix.edits);
        let spans = findings.iter().map(|finding| finding.span);
        let files = spans.clone().map(|span| span.file).unique();
        Self {
            source_roots: files.filter_map(|file| paths::source_root(file.path())).collect(),
            ..Self::new(sources, spans.chain(labels).chain(edits.map(|edit| edit.span)))
        }
    }

    /// A path as code hosts want it, if it is in a repository that the findings are about.
    pub fn in_repository(&self, path: &Path) -> Option<String> {
        let root = paths::source_root(path).filter(|root| self.source_roots.contains(root))?;
        Some(paths::relative(root, path))
    }

    pub fn locate(&self, span: Span) -> Location {
        let [(line, column), (end_line, end_column)] = [span.start, span.end].map(|offset| {
            let found = self.location(span.file, offset as usize);
            found.map_or((1, 1), |at| (at.line_number, at.column_number))
        });
        Location { path: span.file.path(), line, column, end_line, end_column }
    }

    /// The whole lines that a span touches.
    pub fn lines(&self, span: Span) -> &str {
        let line = |offset: u32| self.line_range(span.file, self.line_index(span.file, offset as usize)?);
        let lines = || Ok::<_, Error>(&self.source(span.file)?[line(span.start)?.start..line(span.end)?.end]);
        lines().unwrap_or_default()
    }

    fn get(&self, id: FileId) -> Result<&Shown, Error> {
        self.texts.get(&id).ok_or(Error::FileMissing)
    }
}

/// Each stand-in is one character of as many bytes, so that spans and columns hold.
fn without_controls(file: Arc<SourceFile>) -> Arc<SourceFile> {
    let text = &file.text;
    // Most files have none, and a backend's C++ runs to megabytes.
    // Without an early exit, the bytes are tested in vector registers.
    let may_start_control = |byte: u8| matches!(byte, ..b'\t' | 0x0b..b' ' | 0x7f | 0xc2);
    if !text.bytes().fold(false, |any, byte| any | may_start_control(byte)) {
        return file;
    }
    let mut characters = text.chars().peekable();
    let shown = std::iter::from_fn(|| {
        Some(match characters.next()? {
            '\r' if characters.peek() != Some(&'\n') => '\n',
            character @ ('\n' | '\r' | '\t') => character,
            character if character.is_ascii_control() => '?',
            character if character.is_control() => '¿',
            character => character,
        })
    });
    SourceFile { id: file.id, text: shown.collect() }.into()
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", terminal::one_line(&paths::shown(self.path)), self.line, self.column)
    }
}

impl<'a> files::Files<'a> for Files {
    type FileId = FileId;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: FileId) -> Result<&'a str, Error> {
        Ok(&self.get(id)?.name)
    }

    fn source(&'a self, id: FileId) -> Result<&'a str, Error> {
        Ok(self.get(id)?.text())
    }

    fn line_index(&'a self, id: FileId, offset: usize) -> Result<usize, Error> {
        Ok(self.get(id)?.line_starts.partition_point(|&start| start <= offset) - 1)
    }

    fn line_range(&'a self, id: FileId, line: usize) -> Result<Range<usize>, Error> {
        let file = self.get(id)?;
        let too_large = Error::LineTooLarge { given: line, max: file.line_starts.len() - 1 };
        let start = *file.line_starts.get(line).ok_or(too_large)?;
        Ok(start..file.line_starts.get(line + 1).copied().unwrap_or(file.text().len()))
    }
}
