//! Document and workspace symbols.
#![expect(deprecated, reason = "the protocol's structs cannot be made without their `deprecated` field")]

use cclint_checker::ide::{Kind, Symbol};
use itertools::Itertools;
use tower_lsp::lsp_types::*;

use super::Request;
use crate::places::Places;
use crate::snapshot::Snapshot;

/// For each open file. A client asks again as the query grows.
const MAX_MATCHES: usize = 200;

pub fn in_document(request: &Request) -> Option<DocumentSymbolResponse> {
    let (symbols, supports) = (request.file.symbols(), request.supports);
    Some(match supports.nested_symbols {
        true => nested(request, symbols).into(),
        false => flat(&request.places, symbols, None, supports.any_document_symbol).into(),
    })
}

/// Searches the backends of the open files.
pub fn in_workspace(snapshot: &Snapshot, query: &str) -> Vec<SymbolInformation> {
    let places = Places::new(&snapshot.inputs);
    let files = snapshot.open_files().into_iter().filter_map(|file| snapshot.opened(file));
    let symbols = files.flat_map(|opened| opened.file.matching_symbols(query, MAX_MATCHES));
    let symbols = symbols.unique_by(|symbol| (symbol.span, symbol.name.clone()));
    flat(&places, symbols.collect(), None, snapshot.inputs.supports.any_workspace_symbol)
}

fn flat(
    places: &Places,
    symbols: Vec<Symbol>,
    container: Option<&str>,
    takes_any_kind: bool,
) -> Vec<SymbolInformation> {
    let with_children = |symbol: Symbol| {
        let children = flat(places, symbol.children, Some(&symbol.name), takes_any_kind);
        let own = places.location(symbol.span).map(|location| SymbolInformation {
            location,
            name: symbol.name,
            kind: symbol_kind(symbol.kind, takes_any_kind),
            container_name: container.map(str::to_owned),
            tags: None,
            deprecated: None,
        });
        own.into_iter().chain(children)
    };
    symbols.into_iter().flat_map(with_children).collect()
}

fn nested(request: &Request, symbols: Vec<Symbol>) -> Vec<DocumentSymbol> {
    let symbols = symbols.into_iter().map(|symbol| DocumentSymbol {
        name: symbol.name,
        detail: Some(symbol.detail).filter(|detail| !detail.is_empty()),
        kind: symbol_kind(symbol.kind, request.supports.any_document_symbol),
        range: request.range(symbol.statement),
        selection_range: request.range(symbol.span),
        children: Some(nested(request, symbol.children)).filter(|children| !children.is_empty()),
        tags: None,
        deprecated: None,
    });
    symbols.collect()
}

fn symbol_kind(kind: Kind, takes_any_kind: bool) -> SymbolKind {
    match kind {
        Kind::Register | Kind::ValueType if !takes_any_kind => SymbolKind::CONSTANT,
        Kind::Convention => SymbolKind::FUNCTION,
        Kind::Register => SymbolKind::ENUM_MEMBER,
        Kind::RegisterSet => SymbolKind::ENUM,
        Kind::ValueType => SymbolKind::TYPE_PARAMETER,
        Kind::Record => SymbolKind::CONSTANT,
        Kind::Class | Kind::Multiclass => SymbolKind::CLASS,
        Kind::Field => SymbolKind::FIELD,
        Kind::Parameter | Kind::Variable => SymbolKind::VARIABLE,
    }
}
