//! `cclint/machines` and `cclint/selectMachine`. See docs/server.md.

use cclint_checker::call::Machine;
use cclint_checker::ide::MachineOffer;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::lsp_types::TextDocumentIdentifier;

use super::Request;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Params {
    pub text_document: TextDocumentIdentifier,
    pub machine: Option<Machine>,
}

pub fn list(request: &Request) -> Option<Value> {
    let offers = request.file.machines()?;
    let offer = |MachineOffer { machine, name }: &MachineOffer| match name {
        Some(name) => json!({"machine": machine, "label": format!("{name}: {machine}")}),
        None => described(machine),
    };
    Some(json!({
        "root": request.places.url(offers.root),
        "current": offers.current.as_ref().map(described),
        "selected": offers.is_selected,
        "machines": offers.listed.iter().map(offer).collect_vec(),
        "callingConvs": offers.calling_convs.iter().map(|id| &**id).collect_vec(),
    }))
}

pub fn select(request: &Request, machine: Option<Machine>) -> Option<Value> {
    match request.file.select_machine(machine) {
        Ok(()) => list(request),
        Err(message) => Some(json!({"error": {"message": message}})),
    }
}

pub fn described(machine: &Machine) -> Value {
    json!({"machine": machine, "label": machine.to_string()})
}
