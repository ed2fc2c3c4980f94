//! Hovers, folds and inlay hints.

use cclint_checker::ide::{Fold, FoldKind, Hint, HintKind};
use itertools::Itertools;
use tower_lsp::lsp_types::*;

use super::Request;

pub fn hover(request: &Request, offset: usize) -> Option<Hover> {
    let hover =
        if request.is_tablegen() { request.file.hover(offset) } else { request.cpp()?.hover(offset) }?;
    let kind = if request.supports.markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
    Some(Hover {
        contents: HoverContents::Markup(MarkupContent { kind, value: hover.markdown }),
        range: Some(request.range(hover.span)),
    })
}

pub fn folds(request: &Request) -> Option<Vec<FoldingRange>> {
    let folds = request.file.folds().into_iter().map(|Fold { span, kind }| {
        let Range { start, end } = request.range(span);
        let kind = match kind {
            FoldKind::Code => None,
            FoldKind::Comment => Some(FoldingRangeKind::Comment),
            FoldKind::Region => Some(FoldingRangeKind::Region),
        };
        FoldingRange { start_line: start.line, end_line: end.line, kind, ..FoldingRange::default() }
    });
    // An editor can fold only once from a line.
    Some(
        folds
            .unique_by(|fold| fold.start_line)
            .take(request.supports.most_folds.unwrap_or(usize::MAX))
            .collect(),
    )
}

pub fn inlay_hints(request: &Request, range: Range) -> Option<Vec<InlayHint>> {
    let hints = request.file.hints(request.text.offsets(range)).into_iter();
    let hints = hints.map(|Hint { offset, label, kind }| InlayHint {
        position: request.text.position(offset),
        label: label.into(),
        kind: (kind == HintKind::Parameter).then_some(InlayHintKind::PARAMETER),
        padding_left: Some(kind == HintKind::Capacity),
        padding_right: Some(kind == HintKind::Parameter),
        text_edits: None,
        tooltip: None,
        data: None,
    });
    Some(hints.collect())
}
