//! Everything as it stood at one moment. Checks and requests share what they work out from it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use cclint_checker::cancellation::Cancellation;
use cclint_checker::config::{Config, ConfigError};
use cclint_checker::ide::{Caches, OpenFile};
use cclint_checker::lints;
use cclint_checker::sources::is_tablegen;
use cclint_checker::span::FileId;
use tower_lsp::lsp_types::Url;

use crate::state::Inputs;

pub struct Snapshot {
    pub inputs: Inputs,
    caches: Arc<Caches>,
    opened: BTreeMap<FileId, OnceLock<Option<Opened>>>,
    /// Set once there is a newer snapshot.
    pub cancellation: Cancellation,
}

pub struct Opened {
    /// For a file that is not TableGen, the root of the backend in whose folder it lies.
    pub file: OpenFile,
    /// A configuration with an error is left out.
    pub config_errors: Vec<ConfigError>,
}

impl Snapshot {
    pub fn new(inputs: Inputs, caches: Arc<Caches>) -> Self {
        let opened = inputs.documents.values().map(|document| (document.file, OnceLock::new())).collect();
        Self { inputs, caches, opened, cancellation: Cancellation::default() }
    }

    pub fn mark_stale(&self) {
        self.cancellation.cancel();
    }

    pub fn is_stale(&self) -> bool {
        self.cancellation.is_cancelled()
    }

    /// The one last edited comes first.
    pub fn open_files(&self) -> Vec<FileId> {
        let edited = self.inputs.last_edited.as_ref().and_then(|url| self.inputs.documents.get(url));
        let mut files: Vec<FileId> = self.opened.keys().copied().collect();
        files.sort_by_key(|&file| edited.is_none_or(|edited| edited.file != file));
        files
    }

    pub fn opened(&self, file: FileId) -> Option<&Opened> {
        let open = || self.open(file).inspect(|opened| opened.file.announce_check());
        self.opened.get(&file)?.get_or_init(open).as_ref()
    }

    /// The file at a URL, whether or not the editor has it open: what speaks for it, and its own id.
    pub fn with_file<T>(&self, url: &Url, work: impl FnOnce(&OpenFile, FileId) -> T) -> Option<T> {
        match self.inputs.documents.get(url) {
            Some(document) => Some(work(&self.opened(document.file)?.file, document.file)),
            None => {
                let file = crate::places::file_of(&self.inputs.sources, url);
                Some(work(&self.open(file)?.file, file))
            }
        }
    }

    fn open(&self, id: FileId) -> Option<Opened> {
        let Inputs { sources, documents, .. } = &self.inputs;
        let (config, config_errors) = self.config(id.path());
        let is_tablegen =
            is_tablegen(id.path()) || documents.values().any(|it| it.file == id && it.is_tablegen);
        let id = if is_tablegen { id } else { self.caches.root_beside(sources, id, &config)? };
        Some(Opened {
            file: OpenFile::new(self.caches.clone(), sources.clone(), id, config).ok()?,
            config_errors,
        })
    }

    /// The nearest cclint.toml under the editor's settings.
    fn config(&self, path: &Path) -> (Config, Vec<ConfigError>) {
        let Inputs { sources, folders, settings, .. } = &self.inputs;
        let lints = lints::names();
        let folders = || folders.iter().map(|folder| sources.id(folder).path());
        let folder = folders().filter(|folder| path.starts_with(folder)).max().or(folders().next());
        let project = Config::nearest(sources, path).map(|file| Config::read(sources, file, &lints));
        let editor = Config::from_json(settings, folder.or(path.parent()).unwrap_or(path), &lints);

        let mut errors = Vec::new();
        let mut usable = |config: Result<Config, _>| config.map_err(|e| errors.push(e)).unwrap_or_default();
        let config = project.map(&mut usable).unwrap_or_default().overridden_by(&usable(editor));
        (config, errors)
    }
}
