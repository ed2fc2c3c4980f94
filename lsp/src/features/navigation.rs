//! Definitions, references, highlights and links.

use tower_lsp::lsp_types::*;

use super::Request;

pub fn definition(request: &Request, offset: usize) -> Option<GotoDefinitionResponse> {
    let span = if request.is_tablegen() {
        request.file.definition(offset)
    } else {
        request.cpp()?.definition(offset)
    };
    request.places.location(span?).map(Into::into)
}

pub fn references(request: &Request, offset: usize, context: ReferenceContext) -> Option<Vec<Location>> {
    let spans = match request.is_tablegen() {
        true => request.file.references(offset, context.include_declaration),
        false => request.cpp()?.references(offset),
    };
    Some(spans.into_iter().filter_map(|span| request.places.location(span)).collect())
}

pub fn highlights(request: &Request, offset: usize) -> Option<Vec<DocumentHighlight>> {
    let spans = request.file.highlights(offset).into_iter();
    Some(spans.map(|span| DocumentHighlight { range: request.range(span), kind: None }).collect())
}

pub fn links(request: &Request) -> Option<Vec<DocumentLink>> {
    let links = request.file.links().into_iter().map(|link| DocumentLink {
        range: request.range(link.span),
        target: request.places.url(link.value),
        tooltip: None,
        data: None,
    });
    Some(links.filter(|link| link.target.is_some()).collect())
}
