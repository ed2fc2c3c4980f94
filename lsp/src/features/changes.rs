//! `cclint/diff`. See docs/server.md.

use cclint_checker::render::story::{self, Section};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::lsp_types::TextDocumentIdentifier;

use super::Request;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Params {
    pub text_document: TextDocumentIdentifier,
    revision: Option<String>,
}

pub fn since(request: &Request, params: &Params) -> Value {
    match request.file.changes_since(params.revision.as_deref().unwrap_or("HEAD")) {
        Ok(comparison) => json!({
            "verdict": story::word(comparison.verdict()),
            "lead": story::lead(&comparison),
            "changes": story::sections(&comparison).iter().flat_map(changes).collect_vec(),
        }),
        Err(message) => json!({"error": {"message": message}}),
    }
}

/// Each with the parameters of `cclint/layout` that show it, if a call does.
fn changes(section: &Section) -> Vec<Value> {
    let call = section.witness.as_ref().map(|witness| {
        let layout = &witness.layout;
        json!({
            "signature": layout.signature.to_string(),
            "callingConv": *layout.calling_conv,
            "results": layout.is_results,
            "machine": layout.machine,
            "convention": layout.machine.is_none().then_some(&*layout.convention),
            "assume": layout.assumed.iter().filter(|_| layout.machine.is_none()).map(ToString::to_string).collect_vec(),
        })
    });
    section.in_brief().into_iter().map(|text| json!({"text": text, "call": call})).collect()
}
