//! Checks the open files after every change, and publishes what is not stale by then. There is no
//! delay: changes that arrive during one check are served together by the next.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use cclint_checker::config;
use cclint_checker::ide::OpenFile;
use cclint_checker::span::FileId;
use itertools::{Itertools, chain};
use tokio::runtime::{Builder, Runtime};
use tokio::task::spawn_blocking;
use tokio::time::{MissedTickBehavior, interval};
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::lsp_types::request::{CodeLensRefresh, InlayHintRefreshRequest, SemanticTokensRefresh};
use tower_lsp::lsp_types::{Diagnostic, MessageType, Url};

use crate::capabilities::Supports;
use crate::diagnostics;
use crate::disk::{self, Disk, Watched};
use crate::places::Places;
use crate::progress::{self, Working};
use crate::queue;
use crate::snapshot::{Opened, Snapshot};
use crate::state::State;

/// One thread does every check, since each thread that has done one keeps some megabytes of heap.
static CHECKER: LazyLock<Runtime> =
    LazyLock::new(|| crate::runtime(Builder::new_current_thread().max_blocking_threads(1)));

/// Tells a client's previews to ask again.
enum DidCheck {}

impl Notification for DidCheck {
    type Params = serde_json::Value;
    const METHOD: &'static str = "cclint/didCheck";
}

/// What checking some of the open files has given.
#[derive(Default)]
struct Report {
    diagnostics: BTreeMap<Url, Vec<Diagnostic>>,
    /// Problems that have no place in a file.
    complaints: BTreeSet<String>,
    watched: Watched,
}

pub struct Checks {
    client: Client,
    state: Arc<State>,
    /// With the version of the document, if it was open.
    published: BTreeMap<Url, (Option<i32>, Vec<Diagnostic>)>,
    complaints: BTreeSet<String>,
    watched: Watched,
}

impl Checks {
    pub fn new(client: Client, state: Arc<State>) -> Self {
        Self {
            client,
            state,
            published: BTreeMap::new(),
            complaints: BTreeSet::new(),
            watched: Watched::default(),
        }
    }

    pub async fn run(mut self) {
        let (state, mut disk) = (self.state.clone(), Disk::new());
        let mut ticks = interval(disk::INTERVAL);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                biased;
                () = state.changed.notified() => {
                    self.check_all(state.snapshot()).await;
                    // A look would hold up the next keystroke's check, so it waits for a pause.
                    ticks.reset();
                }
                _ = ticks.tick() => disk = self.look_at(disk).await,
            }
        }
    }

    async fn look_at(&self, mut disk: Disk) -> Disk {
        let watched = self.watched.clone();
        let Ok((changed, disk)) = spawn_blocking(move || (disk.changes(watched), disk)).await else {
            return Disk::new();
        };
        if !changed.is_empty() {
            self.state
                .change(|inputs| changed.iter().for_each(|path| inputs.forget(inputs.sources.id(path))));
        }
        disk
    }

    async fn check_all(&mut self, snapshot: Arc<Snapshot>) {
        let mut all = Report::default();
        for file in snapshot.open_files() {
            let report = self.check(&snapshot, file).await;
            if snapshot.is_stale() {
                return;
            }
            all.add(report);
            // Its own diagnostics need not wait for the other backends that are open.
            for (url, _) in
                snapshot.inputs.documents.iter().filter(|(_, open)| open.file == file && open.is_tablegen)
            {
                self.publish(&snapshot, url, all.diagnostics.get(url).cloned().unwrap_or_default()).await;
            }
        }
        let is_checked = |url: &&Url| snapshot.inputs.documents.get(url).is_some_and(|open| open.is_tablegen);
        let urls = chain!(all.diagnostics.keys(), self.published.keys(), snapshot.inputs.documents.keys());
        for url in urls.filter(|url| !is_checked(url)).cloned().collect::<BTreeSet<Url>>() {
            self.publish(&snapshot, &url, all.diagnostics.remove(&url).unwrap_or_default()).await;
        }
        for complaint in all.complaints.difference(&self.complaints) {
            self.client.show_message(MessageType::ERROR, format!("cclint: {complaint}")).await;
        }
        (self.complaints, self.watched) = (all.complaints, all.watched);
        tokio::spawn(announce(self.client.clone(), snapshot.inputs.supports));
    }

    async fn check(&self, snapshot: &Arc<Snapshot>, file: FileId) -> Report {
        let name = file.path().file_name().unwrap_or_default().display();
        let shows_progress = snapshot.inputs.supports.progress;
        let is_tablegen = snapshot.inputs.documents.values().any(|it| it.file == file && it.is_tablegen);
        // The first check of a backend has to read all of it.
        let is_first = is_tablegen && !self.watched.files.contains(file.path());
        let delay = (!is_first).then_some(progress::NOTICEABLE);
        let _working = shows_progress.then(|| Working::on(&self.client, format!("checking {name}"), delay));
        let snapshot = snapshot.clone();
        CHECKER.spawn_blocking(move || Report::of(&snapshot, file)).await.unwrap_or_else(|error| Report {
            complaints: [format!("a bug stopped the check of {name}: {}", queue::cause(error))].into(),
            ..Report::default()
        })
    }

    /// Says nothing if the client knows it already.
    async fn publish(&mut self, snapshot: &Snapshot, url: &Url, diagnostics: Vec<Diagnostic>) {
        let news = (snapshot.inputs.documents.get(url).map(|open| open.version), diagnostics);
        if self.published.get(url) == Some(&news) || snapshot.is_stale() {
            return;
        }
        self.client.publish_diagnostics(url.clone(), news.1.clone(), news.0).await;
        match news {
            (None, diagnostics) if diagnostics.is_empty() => self.published.remove(url),
            news => self.published.insert(url.clone(), news),
        };
    }
}

/// A change to one file may alter what is shown in the others.
async fn announce(client: Client, supports: Supports) {
    if supports.previews {
        client.send_notification::<DidCheck>(serde_json::json!({})).await;
    }
    if supports.hint_refresh {
        let _ = client.send_request::<InlayHintRefreshRequest>(()).await;
    }
    if supports.token_refresh {
        let _ = client.send_request::<SemanticTokensRefresh>(()).await;
    }
    if supports.lens_refresh {
        let _ = client.send_request::<CodeLensRefresh>(()).await;
    }
}

impl Report {
    fn of(snapshot: &Snapshot, file: FileId) -> Self {
        let mut report = Self::default();
        let Some(Opened { file, config_errors }) = snapshot.opened(file) else { return report };
        if !file.check_unless(&snapshot.cancellation) {
            return report;
        }
        let places = Places::new(&snapshot.inputs);
        for finding in file.findings() {
            report.note(
                snapshot,
                places.location(finding.span).map(|at| at.uri),
                finding.span.file,
                diagnostics::of_finding(&places, finding, file.findings()),
            );
        }
        for error in config_errors {
            match error.span {
                Some(span) => report.note(
                    snapshot,
                    places.url(span.file),
                    span.file,
                    diagnostics::of_config_error(&places, error),
                ),
                None => drop(report.complaints.insert(error.message.clone())),
            }
        }
        report.watched = watched_for(file);
        report
    }

    /// Files a diagnostic under every name that its file is open by.
    fn note(&mut self, snapshot: &Snapshot, url: Option<Url>, file: FileId, diagnostic: Diagnostic) {
        let open = snapshot.inputs.documents.iter().filter(|(_, open)| open.file == file);
        for url in open.map(|(url, _)| url.clone()).chain(url).unique() {
            self.diagnostics.entry(url).or_default().push(diagnostic.clone());
        }
    }

    fn add(&mut self, other: Report) {
        for (url, mut diagnostics) in other.diagnostics {
            let known = self.diagnostics.entry(url).or_default();
            diagnostics.retain(|diagnostic| !known.contains(diagnostic));
            known.extend(diagnostics);
        }
        self.complaints.extend(other.complaints);
        self.watched.add(other.watched);
    }
}

fn watched_for(file: &OpenFile) -> Watched {
    let read: Vec<FileId> = file.dependencies().filter(|file| !file.is_builtin()).collect();
    let own = read.iter().filter(|file| !file.is_llvm_header());
    let configs = file.id().path().ancestors().skip(1).map(|folder| folder.join(config::FILE_NAME));
    Watched {
        folders: own.filter_map(|file| file.path().parent()).dedup().map(Into::into).collect(),
        trees: file.cpp_folders().map(Into::into).collect(),
        files: read.iter().map(|file| file.path().into()).chain(configs).collect(),
    }
}
