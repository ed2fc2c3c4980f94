//! Rename and code actions.

use std::collections::HashMap;

use cclint_checker::finding::Edit;
use cclint_checker::ide::{self, ActionKind, Renaming};
use cclint_checker::sources::is_tablegen;
use itertools::Itertools;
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
    let renaming = request.file.renaming(offset, new_name).map_err(refusal)?;
    Ok(if request.supports.annotated_edits {
        annotated(request, &renaming)
    } else {
        request.places.workspace_edit(&renaming.edits)
    })
}

/// An editor's preview groups the edits by their label, and asks before it makes the doubtful ones.
fn annotated(request: &Request, renaming: &Renaming) -> Option<WorkspaceEdit> {
    let (mut annotations, mut documents) = (HashMap::new(), Vec::new());
    for (file, edits) in &renaming.edits.iter().chunk_by(|edit| edit.span.file) {
        let annotate = |edit: &Edit| {
            let is_unsure = renaming.unsure.contains(&edit.span);
            let label = match is_tablegen(file.path()) {
                _ if is_unsure => "C++ where a macro or a local name may mean something else",
                true => "TableGen",
                false => "C++",
            };
            let annotation = ChangeAnnotation {
                label: label.into(),
                needs_confirmation: Some(is_unsure),
                description: None,
            };
            annotations.insert(label.to_owned(), annotation);
            let text_edit = TextEdit::new(request.places.range(edit.span), edit.text.clone());
            OneOf::Right(AnnotatedTextEdit { text_edit, annotation_id: label.into() })
        };
        let uri = request.places.url(file)?;
        let version = request.places.inputs.documents.get(&uri).map(|open| open.version);
        let text_document = OptionalVersionedTextDocumentIdentifier { uri, version };
        documents.push(TextDocumentEdit { text_document, edits: edits.map(annotate).collect() });
    }
    Some(WorkspaceEdit {
        changes: None,
        document_changes: Some(DocumentChanges::Edits(documents)),
        change_annotations: Some(annotations),
    })
}

pub fn code_actions(request: &Request, params: &CodeActionParams) -> Option<CodeActionResponse> {
    request.supports.code_actions.then_some(())?;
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
        diagnostics: action
            .finding
            .map(|finding| vec![diagnostics::of_finding(&request.places, finding, request.file.findings())]),
        edit: Some(request.places.workspace_edit(&action.edits)?),
        is_preferred: request.supports.preferred_actions.then_some(action.kind == ActionKind::PreferredFix),
        ..CodeAction::default()
    })
}
