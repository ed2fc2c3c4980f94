//! The custom requests and the code lens behind the editors' layout previews. See docs/server.md.

use cclint_checker::call::Machine;
use cclint_checker::config::values::ROLES;
use cclint_checker::ide::{CallChoice, ConventionChoice, Lens, Preview, PreviewError, PreviewRequest};
use cclint_checker::layout::{Layout, PlacedPart};
use cclint_checker::render::{self, Picture};
use cclint_checker::span::Span;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::lsp_types::{CodeLens, Command, Location, Position, Range, TextDocumentIdentifier, Url};

use super::Request;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ConventionsParams {
    pub text_document: TextDocumentIdentifier,
    position: Option<Position>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LayoutParams {
    pub text_document: TextDocumentIdentifier,
    convention: Option<String>,
    signature: Option<String>,
    calling_conv: Option<String>,
    assume: Option<Vec<String>>,
    machine: Option<Machine>,
    results: Option<bool>,
    revision: Option<String>,
}

pub fn lenses(request: &Request) -> Option<Vec<CodeLens>> {
    let uri = request.places.url(request.id)?;
    if !request.is_tablegen() {
        return Some(request.cpp()?.lenses().into_iter().map(|lens| cpp_lens(request, &uri, lens)).collect());
    }
    let conventions = request.file.conventions_here();
    let sharing = conventions.iter().counts_by(|convention| convention.span);
    let lenses = conventions.iter().map(|convention| {
        let title = match sharing[&convention.span] {
            1 => "Show layout".to_owned(),
            _ => format!("Show layout of {}", convention.value),
        };
        lens(request.range(convention.span), title, json!({"uri": uri, "convention": *convention.value}))
    });
    Some(lenses.collect())
}

fn cpp_lens(request: &Request, uri: &Url, Lens { span, convention, is_results, call }: Lens) -> CodeLens {
    let mut argument = json!({"uri": uri, "results": is_results});
    convention.inspect(|name| argument["convention"] = json!(**name));
    if let Some((calling_conv, signature)) = call {
        (argument["callingConv"], argument["signature"]) =
            (json!(*calling_conv), json!(signature.to_string()));
    }
    lens(request.range(span), "Show layout".to_owned(), argument)
}

fn lens(range: Range, title: String, argument: Value) -> CodeLens {
    CodeLens {
        range,
        command: Some(Command::new(title, "cclint.showLayout".into(), Some(vec![argument]))),
        data: None,
    }
}

pub fn conventions(request: &Request, params: &ConventionsParams) -> Value {
    let describe = |choice: &ConventionChoice| {
        json!({
            "name": *choice.name,
            "role": ROLES.iter().find(|(_, role)| *role == choice.role).map(|(word, _)| word),
            "location": choice.span.and_then(|span| request.places.location(span)),
            "callingConvs": choice.calling_convs.iter().map(|id| &**id).collect_vec(),
            "callingConv": *choice.calling_conv,
            "queries": choice.queries.iter().map(|it| json!({"name": *it.query, "holds": it.holds})).collect_vec(),
        })
    };
    let offset =
        params.position.filter(|_| request.is_tablegen()).map(|position| request.text.offset(position));
    json!({
        "default": request.file.default_convention(offset).as_deref(),
        "around": offset.and_then(|offset| request.file.convention_around(offset)).as_deref(),
        "conventions": request.file.conventions().iter().map(describe).collect_vec(),
    })
}

pub fn layout(request: &Request, params: &LayoutParams) -> Value {
    let asked = PreviewRequest {
        convention: params.convention.as_deref().filter(|name| !name.is_empty()),
        signature: params.signature.as_deref(),
        calling_conv: params.calling_conv.as_deref().filter(|id| !id.is_empty()),
        assume: params.assume.as_deref().unwrap_or_default(),
    };
    let call = CallChoice {
        machine: params.machine.as_ref(),
        is_results: params.results == Some(true),
        revision: params.revision.as_deref(),
    };
    // The files of a revision are not those that the editor would open.
    let locate = |span| call.revision.is_none().then(|| request.places.location(span)).flatten();
    let Preview { layout, examples, target } = match request.file.preview_of(asked, call) {
        Ok(preview) => preview,
        Err(error) => return refusal(error, asked.signature.unwrap_or_default()),
    };
    let examples =
        examples.iter().map(|it| json!({"title": it.title, "signature": it.layout.signature.to_string()}));
    json!({
        "convention": *layout.convention,
        "signature": layout.signature.to_string(),
        "examples": examples.collect_vec(),
        "layout": render::json(&layout),
        "results": layout.is_results,
    "machine": layout.machine.as_ref().map(super::machines::described),
        "picture": picture(&locate, &Picture::new(&layout, &target)),
        "steps": steps(&locate, &layout),
        "text": format!("{}\n{}", render::table(&layout), render::picture(&layout, &target)),
        "markdown": render::markdown(&layout, &target),
    })
}

fn refusal(error: PreviewError, signature: &str) -> Value {
    let units = |offset: usize| signature.get(..offset).unwrap_or(signature).encode_utf16().count();
    let mut answer = json!({"error": {"message": error.message}});
    if let Some(range) = error.range {
        answer["error"]["range"] = json!({"start": units(range.start), "end": units(range.end)});
    }
    answer
}

/// With the location of each cell's rule.
fn picture(locate: &impl Fn(Span) -> Option<Location>, picture: &Picture) -> Value {
    let mut value = json!(picture);
    for (key, rows) in [("registers", &picture.registers), ("stack", &picture.stack)] {
        for (row, cells) in rows.iter().map(|row| &row.cells).enumerate() {
            for (index, cell) in cells.iter().enumerate() {
                value[key][row]["cells"][index]["location"] = json!(cell.rule.and_then(locate));
            }
        }
    }
    value
}

fn steps(locate: &impl Fn(Span) -> Option<Location>, layout: &Layout) -> Value {
    let of_part = |part: &PlacedPart| {
        let steps = part.trace.iter().map(|step| {
            json!({"convention": *step.convention, "effect": step.effect, "location": locate(step.rule)})
        });
        steps.collect::<Value>()
    };
    layout.arguments.iter().map(|argument| argument.parts.iter().map(of_part).collect::<Value>()).collect()
}
