//! What the client has told us. Each change takes effect at once and starts a new snapshot.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cclint_checker::ide::Caches;
use cclint_checker::sources::Sources;
use cclint_checker::span::FileId;
use serde_json::Value;
use tokio::sync::Notify;
use tower_lsp::lsp_types::{DidChangeTextDocumentParams, TextDocumentItem, Url};

use crate::capabilities::Supports;
use crate::places;
use crate::snapshot::Snapshot;
use crate::text::Text;

#[derive(Clone, Debug)]
pub struct Document {
    pub file: FileId,
    pub text: Text,
    pub version: i32,
    pub is_tablegen: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Inputs {
    pub sources: Arc<Sources>,
    pub documents: BTreeMap<Url, Document>,
    /// It is checked first.
    pub last_edited: Option<Url>,
    pub folders: Vec<PathBuf>,
    /// The editor's `cclint` section.
    pub settings: Arc<Value>,
    pub supports: Supports,
}

impl Inputs {
    pub fn open(&mut self, item: TextDocumentItem) {
        let file = places::file_of(&self.sources, &item.uri);
        let is_tablegen = item.language_id == "tablegen" || item.uri.path().ends_with(".td");
        let document = Document { file, text: Text::new(&item.text), version: item.version, is_tablegen };
        self.documents.insert(item.uri.clone(), document);
        self.share(item.uri);
    }

    pub fn edit(&mut self, params: DidChangeTextDocumentParams) {
        let Some(document) = self.documents.get_mut(&params.text_document.uri) else { return };
        document.version = params.text_document.version;
        params.content_changes.iter().for_each(|change| document.text.apply(change));
        self.share(params.text_document.uri);
    }

    pub fn close(&mut self, url: &Url) {
        let Some(closed) = self.documents.remove(url) else { return };
        Arc::make_mut(&mut self.sources).close_buffer(closed.file);
        // A link may have opened the same file under another name.
        if let Some((url, _)) = self.documents.iter().find(|(_, other)| other.file == closed.file) {
            self.share(url.clone());
        }
    }

    /// Notes a change on the disk. An open buffer still wins.
    pub fn forget(&mut self, file: FileId) {
        Arc::make_mut(&mut self.sources).forget(file);
    }

    /// Shows a document's text to the checker.
    fn share(&mut self, url: Url) {
        let document = &self.documents[&url];
        if !document.file.is_builtin() {
            Arc::make_mut(&mut self.sources).set_buffer(document.file, document.text.source());
        }
        self.last_edited = Some(url);
    }
}

#[derive(Default)]
pub struct State {
    current: Mutex<Current>,
    caches: Arc<Caches>,
    pub changed: Notify,
}

#[derive(Default)]
struct Current {
    inputs: Inputs,
    snapshot: Option<Arc<Snapshot>>,
}

impl State {
    pub fn change(&self, change: impl FnOnce(&mut Inputs)) {
        let mut current = self.lock();
        if let Some(snapshot) = current.snapshot.take() {
            snapshot.mark_stale();
        }
        change(&mut current.inputs);
        self.changed.notify_one();
    }

    pub fn set_settings(&self, mut settings: Value) {
        match &mut settings {
            // The editors' packages keep their own settings in the same section.
            Value::Object(table) => table.retain(|key, _| !matches!(key.as_str(), "server" | "trace")),
            // So Lua spells an empty table.
            Value::Array(items) if items.is_empty() => settings = Value::Object(Default::default()),
            _ => {}
        }
        if !settings.is_null() && *self.lock().inputs.settings != settings {
            self.change(|inputs| inputs.settings = Arc::new(settings));
        }
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        let Current { inputs, snapshot } = &mut *self.lock();
        snapshot.get_or_insert_with(|| Arc::new(Snapshot::new(inputs.clone(), self.caches.clone()))).clone()
    }

    fn lock(&self) -> MutexGuard<'_, Current> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
