//! Rename and code actions.

use cclint_checker::ide::{self, ActionKind};
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::*;

use super::Request;
use crate::diagnostics;

/// The protocol's `RequestFailed`, whose message editors show.
fn refusal(message: String) -> Error {
    Error { code: ErrorCode::ServerError(-32803), message: message.into(), data: None }
}

pub fn prepare_rename(request: &Request, offset: usize) -> Result<PrepareRenameResponse> {
    let span = request.file.prepare_rename(offset).map_err(refusal)?;
    Ok(PrepareRenameResponse::Range(request.range(span)))
}

pub fn rename(request: &Request, offset: usize, new_name: &str) -> Result<Option<WorkspaceEdit>> {
    Ok(request.places.workspace_edit(&request.file.rename(offset, new_name).map_err(refusal)?))
}

pub fn code_actions(request: &Request, params: &CodeActionParams) -> Option<CodeActionResponse> {
    let is_wanted = |action: &CodeAction| match (&params.context.only, &action.kind) {
        (Some(only), Some(kind)) => only.iter().any(|wanted| kind.as_str().starts_with(wanted.as_str())),
        _ => true,
    };
    let actions = request.file.code_actions(request.text.offsets(params.range)).into_iter();
    Some(
        actions.filter_map(|action| code_action(request, action)).filter(is_wanted).map(Into::into).collect(),
    )
}

fn code_action(request: &Request, action: ide::CodeAction) -> Option<CodeAction> {
    Some(CodeAction {
        title: action.title,
        kind: Some(if action.kind == ActionKind::Pin {
            CodeActionKind::REFACTOR
        } else {
            CodeActionKind::QUICKFIX
        }),
        diagnostics: action.finding.map(|finding| vec![diagnostics::of_finding(&request.places, finding)]),
        edit: Some(request.places.workspace_edit(&action.edits)?),
        is_preferred: Some(action.kind == ActionKind::PreferredFix),
        ..CodeAction::default()
    })
}
