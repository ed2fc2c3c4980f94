//! What the server offers, and what it may expect of the client.

use serde_json::{Value, json};
use tower_lsp::lsp_types::*;

use crate::disk;
use crate::features::semantic_tokens;

pub fn offered(supports: Supports) -> ServerCapabilities {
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
    let rename =
        RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() };
    let actions = CodeActionOptions {
        code_action_kinds: Some(vec![CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR]),
        ..Default::default()
    };
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        rename_provider: Some(if supports.prepare_rename { OneOf::Right(rename) } else { OneOf::Left(true) }),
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
        code_action_provider: supports.code_actions.then(|| actions.into()),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(folders),
            file_operations: None,
        }),
        ..Default::default()
    }
}

pub fn file_watcher() -> Registration {
    let pattern = format!("**/*.{{{}}}", itertools::join(disk::extensions(), ","));
    Registration {
        id: "files".into(),
        method: "workspace/didChangeWatchedFiles".into(),
        register_options: Some(json!({"watchers": [{"globPattern": pattern}]})),
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Supports {
    pub configuration: bool,
    pub file_watching: bool,
    pub progress: bool,
    pub snippets: bool,
    pub markdown: bool,
    pub related_information: bool,
    pub code_description: bool,
    pub unnecessary_tag: bool,
    /// Actions that carry an edit. We have none that is only a command.
    pub code_actions: bool,
    pub preferred_actions: bool,
    pub prepare_rename: bool,
    pub annotated_edits: bool,
    pub nested_symbols: bool,
    /// Whoever lists the kinds that it knows must put up with any other.
    pub any_document_symbol: bool,
    pub any_workspace_symbol: bool,
    pub any_completion: bool,
    pub most_folds: Option<usize>,
    pub hint_refresh: bool,
    pub lens_refresh: bool,
    pub token_refresh: bool,
    /// It wants `cclint/didCheck`.
    pub previews: bool,
}

impl Supports {
    pub fn of(capabilities: &Value) -> Self {
        let at = |path: &str| capabilities.pointer(path).unwrap_or(&Value::Null);
        let (workspace, document) =
            (|path| at(&format!("/workspace/{path}")), |path| at(&format!("/textDocument/{path}")));
        let lists = |path, item: Value| document(path).as_array().is_some_and(|all| all.contains(&item));
        Self {
            configuration: workspace("configuration") == true,
            file_watching: workspace("didChangeWatchedFiles/dynamicRegistration") == true,
            progress: at("/window/workDoneProgress") == true,
            snippets: document("completion/completionItem/snippetSupport") == true,
            markdown: lists("hover/contentFormat", json!(MarkupKind::Markdown)),
            related_information: document("publishDiagnostics/relatedInformation") == true,
            code_description: document("publishDiagnostics/codeDescriptionSupport") == true,
            unnecessary_tag: lists(
                "publishDiagnostics/tagSupport/valueSet",
                json!(DiagnosticTag::UNNECESSARY),
            ),
            code_actions: !document("codeAction/codeActionLiteralSupport").is_null(),
            preferred_actions: document("codeAction/isPreferredSupport") == true,
            prepare_rename: document("rename/prepareSupport") == true,
            annotated_edits: workspace("workspaceEdit/documentChanges") == true
                && !workspace("workspaceEdit/changeAnnotationSupport").is_null(),
            nested_symbols: document("documentSymbol/hierarchicalDocumentSymbolSupport") == true,
            any_document_symbol: document("documentSymbol/symbolKind/valueSet").is_array(),
            any_workspace_symbol: workspace("symbol/symbolKind/valueSet").is_array(),
            any_completion: document("completion/completionItemKind/valueSet").is_array(),
            most_folds: document("foldingRange/rangeLimit").as_u64().map(|limit| limit as usize),
            hint_refresh: workspace("inlayHint/refreshSupport") == true,
            lens_refresh: workspace("codeLens/refreshSupport") == true,
            token_refresh: workspace("semanticTokens/refreshSupport") == true,
            previews: at("/experimental/cclintDidCheck") == true,
        }
    }
}
