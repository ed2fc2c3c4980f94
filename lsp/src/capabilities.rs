//! What the server offers, and what it may expect of the client.

use serde_json::json;
use tower_lsp::lsp_types::*;

use crate::disk;
use crate::features::semantic_tokens;

pub fn offered() -> ServerCapabilities {
    let characters = |text: &str| Some(text.chars().map(String::from).collect());
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        ..Default::default()
    };
    let tokens = SemanticTokensOptions {
        legend: semantic_tokens::legend(),
        range: Some(true),
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    let folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        completion_provider: Some(CompletionOptions {
            trigger_characters: characters("<[(\"!/"),
            ..Default::default()
        }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: characters("<,"),
            retrigger_characters: characters(">"),
            ..Default::default()
        }),
        semantic_tokens_provider: Some(tokens.into()),
        folding_range_provider: Some(true.into()),
        document_link_provider: Some(DocumentLinkOptions {
            resolve_provider: None,
            work_done_progress_options: Default::default(),
        }),
        inlay_hint_provider: Some(OneOf::Left(true)),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        code_action_provider: Some(CodeActionProviderCapability::Options(CodeActionOptions {
            code_action_kinds: Some(vec![CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR]),
            ..Default::default()
        })),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(folders),
            file_operations: None,
        }),
        ..Default::default()
    }
}

pub fn file_watcher() -> Registration {
    let pattern = format!("**/*.{{{}}}", disk::EXTENSIONS.join(","));
    Registration {
        id: "files".into(),
        method: "workspace/didChangeWatchedFiles".into(),
        register_options: Some(json!({"watchers": [{"globPattern": pattern}]})),
    }
}

#[derive(Clone, Copy)]
pub struct Supports {
    pub configuration: bool,
    pub file_watching: bool,
    pub progress: bool,
    pub snippets: bool,
    pub hint_refresh: bool,
    pub lens_refresh: bool,
    pub token_refresh: bool,
    /// It wants `cclint/didCheck`.
    pub previews: bool,
}

impl Supports {
    pub fn of(client: &ClientCapabilities) -> Self {
        let workspace = |ask: fn(&WorkspaceClientCapabilities) -> Option<bool>| {
            client.workspace.as_ref().and_then(ask) == Some(true)
        };
        let snippets =
            || client.text_document.as_ref()?.completion.as_ref()?.completion_item.as_ref()?.snippet_support;
        Self {
            configuration: workspace(|it| it.configuration),
            file_watching: workspace(|it| it.did_change_watched_files?.dynamic_registration),
            progress: client.window.as_ref().and_then(|it| it.work_done_progress) == Some(true),
            snippets: snippets() == Some(true),
            hint_refresh: workspace(|it| it.inlay_hint.as_ref()?.refresh_support),
            lens_refresh: workspace(|it| it.code_lens.as_ref()?.refresh_support),
            token_refresh: workspace(|it| it.semantic_tokens.as_ref()?.refresh_support),
            previews: client.experimental.as_ref().is_some_and(|it| it["cclintDidCheck"] == true),
        }
    }
}
