//! Completion and signature help.

use cclint_checker::ide::{CompletionKind, Kind};
use tower_lsp::lsp_types::*;

use super::Request;

pub fn completion(request: &Request, offset: usize) -> Option<CompletionResponse> {
    let completions = request.file.completions(offset);
    let range = request.range(completions.span);
    let items = completions.items.into_iter().enumerate().map(|(rank, item)| {
        let snippet = item.snippet.filter(|_| request.supports.snippets);
        CompletionItem {
            kind: Some(item_kind(item.kind, request.supports.any_completion)),
            detail: Some(item.detail).filter(|detail| !detail.is_empty()),
            documentation: documentation(item.documentation),
            sort_text: Some(format!("{rank:04}")),
            insert_text_format: snippet.is_some().then_some(InsertTextFormat::SNIPPET),
            text_edit: Some(TextEdit::new(range, snippet.unwrap_or_else(|| item.label.clone())).into()),
            label: item.label,
            ..CompletionItem::default()
        }
    });
    Some(CompletionList { is_incomplete: completions.is_incomplete, items: items.collect() }.into())
}

pub fn signature_help(request: &Request, offset: usize) -> Option<SignatureHelp> {
    let help = request.file.signature_help(offset)?;
    let parameter =
        |label| ParameterInformation { label: ParameterLabel::Simple(label), documentation: None };
    let signature = SignatureInformation {
        label: help.label,
        documentation: documentation(help.documentation),
        parameters: Some(help.parameters.into_iter().map(parameter).collect()),
        active_parameter: None,
    };
    Some(SignatureHelp {
        signatures: vec![signature],
        active_signature: Some(0),
        active_parameter: Some(help.active as u32),
    })
}

fn documentation(text: String) -> Option<Documentation> {
    (!text.is_empty()).then_some(Documentation::String(text))
}

fn item_kind(kind: CompletionKind, takes_any_kind: bool) -> CompletionItemKind {
    match kind {
        CompletionKind::Name(Kind::Register | Kind::ValueType | Kind::Record) if !takes_any_kind => {
            CompletionItemKind::VALUE
        }
        CompletionKind::Folder if !takes_any_kind => CompletionItemKind::FILE,
        CompletionKind::Name(Kind::Convention) | CompletionKind::Function => CompletionItemKind::FUNCTION,
        CompletionKind::Name(Kind::Register) => CompletionItemKind::ENUM_MEMBER,
        CompletionKind::Name(Kind::RegisterSet) => CompletionItemKind::ENUM,
        CompletionKind::Name(Kind::ValueType) => CompletionItemKind::TYPE_PARAMETER,
        CompletionKind::Name(Kind::Record) => CompletionItemKind::CONSTANT,
        CompletionKind::Name(Kind::Class | Kind::Multiclass) => CompletionItemKind::CLASS,
        CompletionKind::Name(Kind::Field) => CompletionItemKind::FIELD,
        CompletionKind::Name(Kind::Parameter | Kind::Variable) => CompletionItemKind::VARIABLE,
        CompletionKind::Keyword => CompletionItemKind::KEYWORD,
        CompletionKind::File => CompletionItemKind::FILE,
        CompletionKind::Folder => CompletionItemKind::FOLDER,
    }
}
