//! Routes messages. A notification changes the state before its first `await`, which keeps the
//! order.

use std::sync::Arc;

use serde_json::Value;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use crate::capabilities::{self, Supports};
use crate::checks::Checks;
use crate::features::{self, preview};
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
}

impl Server {
    pub fn new(client: Client) -> Self {
        let state = Arc::<State>::default();
        Self { client, requests: Queue::new(state.clone(), 4), actions: Queue::new(state.clone(), 1), state }
    }

    pub async fn conventions(&self, params: preview::ConventionsParams) -> Result<Option<Value>> {
        self.requests
            .about(params.text_document.uri.clone(), move |it| Some(preview::conventions(it, &params)))
            .await
    }

    pub async fn layout(&self, params: preview::LayoutParams) -> Result<Option<Value>> {
        self.requests
            .about(params.text_document.uri.clone(), move |it| Some(preview::layout(it, &params)))
            .await
    }

    fn supports(&self) -> Supports {
        Supports::of(&self.state.snapshot().inputs.client)
    }

    fn set_settings(&self, mut settings: Value) {
        // The editors' packages keep their own settings in the same section.
        if let Some(table) = settings.as_object_mut() {
            table.retain(|key, _| !matches!(key.as_str(), "server" | "trace"));
        }
        if !settings.is_null() && *self.state.snapshot().inputs.settings != settings {
            self.state.change(|inputs| inputs.settings = Arc::new(settings));
        }
    }

    async fn pull_settings(&self) {
        if self.supports().configuration {
            let section = ConfigurationItem { scope_uri: None, section: Some(SECTION.into()) };
            let answers = self.client.configuration(vec![section]).await.unwrap_or_default();
            answers.into_iter().for_each(|settings| self.set_settings(settings));
        }
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let folders = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri);
        self.state.change(|inputs| {
            inputs.folders = folders.chain(params.root_uri).filter_map(|url| places::path_of(&url)).collect();
            inputs.client = Arc::new(params.capabilities);
        });
        self.set_settings(params.initialization_options.unwrap_or_default());
        tokio::spawn(Checks::new(self.client.clone(), self.state.clone()).run());
        Ok(InitializeResult {
            capabilities: capabilities::offered(),
            server_info: Some(ServerInfo {
                name: SECTION.into(),
                version: Some(env!("CARGO_PKG_VERSION").into()),
            }),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.pull_settings().await;
        if self.supports().file_watching {
            // Refused or not, the disk is looked at every second.
            let _ = self.client.register_capability(vec![capabilities::file_watcher()]).await;
        }
    }

    async fn shutdown(&self) -> Result<()> {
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
            Some(settings) => self.set_settings(settings.clone()),
            None => self.pull_settings().await,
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
        self.requests.at(params.text_document_position_params, features::reading::hover).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        self.requests.at(params.text_document_position_params, features::navigation::definition).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let ReferenceParams { text_document_position: at, context, .. } = params;
        self.requests.at(at, move |it, offset| features::navigation::references(it, offset, context)).await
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
        self.requests.about(params.text_document.uri, preview::lenses).await
    }
}
