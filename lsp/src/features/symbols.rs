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
    Some(nested(request, request.file.symbols()).into())
}

/// Searches the backends of the open files.
pub fn in_workspace(snapshot: &Snapshot, query: &str) -> Vec<SymbolInformation> {
    let places = Places::new(&snapshot.inputs);
    let files = snapshot.tablegen_files().into_iter().filter_map(|file| snapshot.opened(file));
    let symbols = files.flat_map(|opened| opened.file.matching_symbols(query, MAX_MATCHES));
    let symbols = symbols.unique_by(|symbol| (symbol.span, symbol.name.clone())).filter_map(|symbol| {
        Some(SymbolInformation {
            location: places.location(symbol.span)?,
            name: symbol.name,
            kind: symbol_kind(symbol.kind),
            container_name: None,
            tags: None,
            deprecated: None,
        })
    });
    symbols.collect()
}

fn nested(request: &Request, symbols: Vec<Symbol>) -> Vec<DocumentSymbol> {
    let symbols = symbols.into_iter().map(|symbol| DocumentSymbol {
        name: symbol.name,
        detail: Some(symbol.detail).filter(|detail| !detail.is_empty()),
        kind: symbol_kind(symbol.kind),
        range: request.range(symbol.statement),
        selection_range: request.range(symbol.span),
        children: Some(nested(request, symbol.children)).filter(|children| !children.is_empty()),
        tags: None,
        deprecated: None,
    });
    symbols.collect()
}

fn symbol_kind(kind: Kind) -> SymbolKind {
    match kind {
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
