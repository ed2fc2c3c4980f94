//! Between the checker's files and spans and the client's URLs and ranges.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use cclint_checker::finding::Edit;
use cclint_checker::sources::Sources;
use cclint_checker::span::{FileId, Span};
use itertools::Itertools;
use tower_lsp::lsp_types::{Location, Range, TextEdit, Url, WorkspaceEdit};

use crate::cache;
use crate::state::Inputs;
use crate::text::Text;

pub fn file_of(sources: &Sources, url: &Url) -> FileId {
    match path_of(url) {
        Some(path) => cache::builtin_at(&path).unwrap_or_else(|| sources.id(&path)),
        // What is not on the disk gets a folder of its own, where it has no neighbours.
        None => {
            let folder = format!("/<{}>", url.as_str().replace(['/', '\\'], "|"));
            FileId::new(&Path::new(&folder).join("unsaved.td"))
        }
    }
}

pub fn path_of(url: &Url) -> Option<PathBuf> {
    url.to_file_path().ok().filter(|_| url.scheme() == "file")
}

pub struct Places<'a> {
    pub inputs: &'a Inputs,
    known: RefCell<HashMap<FileId, Option<(Url, Text)>>>,
}

impl<'a> Places<'a> {
    pub fn new(inputs: &'a Inputs) -> Self {
        Self { inputs, known: RefCell::default() }
    }

    pub fn url(&self, file: FileId) -> Option<Url> {
        if let Some((url, _)) = self.inputs.documents.iter().find(|(_, open)| open.file == file) {
            return Some(url.clone());
        }
        match file.is_builtin() {
            true => Url::from_file_path(cache::copy_of_builtin(&self.inputs.sources, file)?).ok(),
            false => Url::from_file_path(self.as_the_client_spells(file.path())).ok(),
        }
    }

    pub fn text(&self, file: FileId) -> Option<Text> {
        match self.inputs.documents.values().find(|open| open.file == file) {
            Some(open) => Some(open.text.clone()),
            None => Some(Text::new(&self.inputs.sources.read_uncached(file).ok()?.text)),
        }
    }

    pub fn location(&self, span: Span) -> Option<Location> {
        let mut known = self.known.borrow_mut();
        let file = known.entry(span.file).or_insert_with(|| self.url(span.file).zip(self.text(span.file)));
        file.as_ref().map(|(url, text)| Location::new(url.clone(), text.range(span.range())))
    }

    pub fn range(&self, span: Span) -> Range {
        self.location(span).map(|location| location.range).unwrap_or_default()
    }

    pub fn workspace_edit(&self, edits: &[Edit]) -> Option<WorkspaceEdit> {
        let mut changes: HashMap<Url, Vec<TextEdit>> = HashMap::new();
        for edit in edits {
            let Location { uri, range } = self.location(edit.span)?;
            changes.entry(uri).or_default().push(TextEdit::new(range, edit.text.clone()));
        }
        Some(WorkspaceEdit::new(changes))
    }

    /// The checker resolves links. An editor would take the resolved path for another file.
    fn as_the_client_spells(&self, path: &Path) -> PathBuf {
        let open: Vec<PathBuf> = self.inputs.documents.keys().filter_map(path_of).collect();
        let folders = open.iter().chain(&self.inputs.folders).flat_map(|known| known.ancestors()).unique();
        let respelled = folders.filter_map(|folder| {
            let rest = path.strip_prefix(folder.canonicalize().ok()?).ok()?;
            Some((rest.components().count(), folder.join(rest)))
        });
        respelled.min().map_or_else(|| path.to_owned(), |(_, path)| path)
    }
}
