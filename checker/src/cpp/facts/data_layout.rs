//! The data layout, where there is only one.

use itertools::Itertools;

use super::reader::{Reader, Value};
use crate::cpp::source::{Definition, Kind, Scanner, Token};
use crate::span::{Span, Spanned};
use crate::types::DataLayout;

pub fn read(reader: &Reader<'_>) -> Option<Spanned<DataLayout>> {
    let mut texts = Vec::new();
    for definition in reader.cpp.definitions_in("TargetMachine") {
        let is_getter = || definition.file().slice(definition.span()).contains("const DataLayout");
        if definition.kind() == Kind::Function && definition.name().contains("DataLayout") && !is_getter() {
            for case in reader.returned(&reader.frame(&reader.function(definition))) {
                let Value::Text(text) = case.value else { return None };
                texts.push((text.to_string(), definition.name_span()));
            }
        } else if definition.kind() == Kind::Variable || definition.name() == definition.scope() {
            for (text, span) in literals(definition).into_iter().filter(|(text, _)| is_layout(text)) {
                let goes_on = definition.file().text[span.range().end..].trim_start().starts_with(['+', ';']);
                if goes_on && definition.kind() == Kind::Function {
                    return None;
                }
                texts.push((text, span));
            }
        }
    }
    let (text, span) = texts.into_iter().unique_by(|(text, _)| text.clone()).exactly_one().ok()?;
    Some(Spanned { value: text.parse().ok().filter(|_| is_layout(&text))?, span })
}

fn is_layout(text: &str) -> bool {
    text.starts_with("e-") || text.starts_with("E-")
}

/// Adjacent literals are joined.
fn literals(definition: Definition<'_>) -> Vec<(String, Span)> {
    let tokens = Scanner::new(&definition.file().text, definition.span().range());
    let runs = tokens.chunk_by(|token| token.text.starts_with('"'));
    let join = |run: Vec<Token<'_>>| {
        let span = Span::new(definition.file().id, run[0].start..run[run.len() - 1].end());
        (run.iter().map(|token| token.text.trim_matches('"')).collect(), span)
    };
    runs.into_iter().filter(|(is_literal, _)| *is_literal).map(|(_, run)| join(run.collect())).collect()
}
