//! Rule paths messages. A notification changes the state before its first `await`, which keeps the
//! order.

use std::sync::{Arc, OnceLock};

use serde_json::Value;
use tokio::sync::Notify;
use tokio::task::AbortHandle;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use crate::capabilities::{self, Supports};
use crate::checks::Checks;
use crate::features::{self, changes, machines, preview};
use crate::places;
use crate::queue::Queue;
use crate::state::State;

const SECTION: &str = "cclint";

pub struct Server {
    client: Client,
    state: Arc<State>,
    requests: Queue,
    /// Editors ask for code actions at every move, and those wait for the check. In a queue of
    /// their own, they never keep a hover waiting.
    actions: Queue,
    /// A comparison may take seconds, and an editor asks again after each edit.
    comparisons: Queue,
    /// However many changes are announced, one request for the settings is under way at a time.
    settings_changed: Arc<Notify>,
    checks: OnceLock<AbortHandle>,
}

impl Server {
    pub fn new(client: Client) -> Self {
        let state = Arc::<State>::default();
        let queue = |workers| Queue::new(state.clone(), workers);
        let (settings_changed, checks) = Default::default();
        Self {
            client,
            requests: queue(4),
            actions: queue(1),
            comparisons: queue(1),
            state,
            settings_changed,
            checks,
        }
    }

    pub fn expect(&self, supports: Supports) {
        self.state.change(|inputs| inputs.supports = supports);
    }

    pub async fn conventions(&self, params: preview::ConventionsParams) -> Result<Option<Value>> {
        let uri = params.text_document.uri.clone();
        self.requests.about_any(uri, move |it| Some(preview::conventions(it, &params))).await
    }

    pub async fn layout(&self, params: preview::LayoutParams) -> Result<Option<Value>> {
        let uri = params.text_document.uri.clone();
        self.requests.about_any(uri, move |it| Some(preview::layout(it, &params))).await
    }

    pub async fn machines(&self, params: machines::Params) -> Result<Option<Value>> {
        self.requests.about_any(params.text_document.uri, machines::list).await
    }

    pub async fn select_machine(&self, params: machines::Params) -> Result<Option<Value>> {
        self.requests
            .about_any(params.text_document.uri, move |it| machines::select(it, params.machine))
            .await
    }

    pub async fn diff(&self, params: changes::Params) -> Result<Option<Value>> {
        let uri = params.text_document.uri.clone();
        self.comparisons.about_any(uri, move |it| Some(changes::since(it, &params))).await
    }

    fn supports(&self) -> Supports {
        self.state.snapshot().inputs.supports
    }
}

async fn pull_settings(client: Client, state: Arc<State>, changed: Arc<Notify>) {
    loop {
        let section = ConfigurationItem { scope_uri: None, section: Some(SECTION.into()) };
        let answers = client.configuration(vec![section]).await.unwrap_or_default();
        answers.into_iter().for_each(|settings| state.set_settings(settings));
        changed.notified().await;
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let folders = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri);
        self.state.change(|inputs| {
            inputs.folders = folders.chain(params.root_uri).filter_map(|url| places::path_of(&url)).collect();
        });
        self.state.set_settings(params.initialization_options.unwrap_or_default());
        let checks = Checks::new(self.client.clone(), self.state.clone());
        self.checks.get_or_init(|| tokio::spawn(checks.run()).abort_handle());
        Ok(InitializeResult {
            capabilities: capabilities::offered(self.supports()),
            server_info: Some(ServerInfo {
                name: SECTION.into(),
                version: Some(env!("CARGO_PKG_VERSION").into()),
            }),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        if self.supports().configuration {
            tokio::spawn(pull_settings(
                self.client.clone(),
                self.state.clone(),
                self.settings_changed.clone(),
            ));
        }
        if self.supports().file_watching {
            // Refused or not, the disk is looked at every second.
            let _ = self.client.register_capability(vec![capabilities::file_watcher()]).await;
        }
    }

    async fn shutdown(&self) -> Result<()> {
        self.checks.get().inspect(|checks| checks.abort());
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.state.change(|inputs| inputs.open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.state.change(|inputs| inputs.edit(params));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.state.change(|inputs| inputs.close(&params.text_document.uri));
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        self.state.change(|inputs| {
            params
                .changes
                .iter()
                .for_each(|event| inputs.forget(places::file_of(&inputs.sources, &event.uri)));
        });
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        match params.settings.get(SECTION) {
            Some(settings) => self.state.set_settings(settings.clone()),
            None => self.settings_changed.notify_one(),
        }
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let paths = |folders: &[WorkspaceFolder]| -> Vec<_> {
            folders.iter().filter_map(|folder| places::path_of(&folder.uri)).collect()
        };
        let (added, removed) = (paths(&params.event.added), paths(&params.event.removed));
        self.state.change(|inputs| {
            inputs.folders.retain(|folder| !removed.contains(folder));
            inputs.folders.extend(added);
        });
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.requests.at_any(params.text_document_position_params, features::reading::hover).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        self.requests.at_any(params.text_document_position_params, features::navigation::definition).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let ReferenceParams { text_document_position: at, context, .. } = params;
        self.requests
            .at_any(at, move |it, offset| features::navigation::references(it, offset, context))
            .await
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        self.requests.at(params.text_document_position_params, features::navigation::highlights).await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        self.requests.about(params.text_document.uri, features::navigation::links).await
    }

    async fn prepare_rename(&self, at: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        self.requests
            .at(at, |it, offset| Some(features::editing::prepare_rename(it, offset)))
            .await?
            .transpose()
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let RenameParams { text_document_position: at, new_name, .. } = params;
        self.requests
            .at(at, move |it, offset| features::editing::rename(it, offset, &new_name).transpose())
            .await?
            .transpose()
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.actions
            .about(params.text_document.uri.clone(), move |it| features::editing::code_actions(it, &params))
            .await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.requests.at(params.text_document_position, features::typing::completion).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        self.requests.at(params.text_document_position_params, features::typing::signature_help).await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        self.requests.about(params.text_document.uri, features::symbols::in_document).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        self.requests
            .answer(move |snapshot| Some(features::symbols::in_workspace(snapshot, &params.query)))
            .await
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokensResult>> {
        self.requests
            .about(params.text_document.uri, |it| {
                Some(features::semantic_tokens::within(it, 0..usize::MAX).into())
            })
            .await
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        let SemanticTokensRangeParams { text_document, range, .. } = params;
        self.requests
            .about(text_document.uri, move |it| {
                Some(features::semantic_tokens::within(it, it.text.offsets(range)).into())
            })
            .await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.requests.about(params.text_document.uri, features::reading::folds).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.requests
            .about(params.text_document.uri, move |it| features::reading::inlay_hints(it, params.range))
            .await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.requests.about_any(params.text_document.uri, preview::lenses).await
    }
}
