//! `cclint layout` with no signature: a convention at a glance.

use cclint_checker::backend::{Backend, Overflow, Summary, TypeRow};
use cclint_checker::call::Role;
use cclint_checker::render;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::args::LayoutFormat;
use crate::terminal::{self, BOLD, one_line};

pub fn format(summary: &Summary, format: LayoutFormat, backend: &Backend) -> String {
    match format {
        LayoutFormat::Text => text(summary, backend),
        LayoutFormat::Json => format!("{}\n", to_json(summary)),
        LayoutFormat::Markdown => markdown(summary, backend),
        LayoutFormat::Svg => {
            let layouts = summary.examples.iter().map(|example| example.layout.clone()).collect_vec();
            render::svg(&layouts, &backend.target)
        }
    }
}

fn role(summary: &Summary) -> &'static str {
    match summary.role {
        Role::Arguments => "arguments",
        Role::Results => "results",
        Role::Variadic => "variadic",
    }
}

fn text(summary: &Summary, backend: &Backend) -> String {
    let Summary { convention, calling_conv, .. } = summary;
    let facts = [role(summary).to_owned(), format!("CallingConv::{calling_conv}")];
    let facts = facts.into_iter().chain(summary.assumed.iter().map(ToString::to_string)).join(", ");
    let mut lines = vec![format!("{BOLD}{}{BOLD:#} ({})\n", one_line(convention), one_line(&facts))];
    for row in &summary.rows {
        lines.push(format!("{}\n    {}", one_line(&row.arguments.iter().join(", ")), one_line(&places(row))));
    }
    for example in &summary.examples {
        let layout = &example.layout;
        let call = format!("({}) = {}", layout.signature, layout.places());
        let picture = render::picture(layout, &backend.target);
        lines.push(format!("\n{BOLD}{}{BOLD:#}\n{}", example.title, one_line(&call)));
        lines.extend(picture.lines().map(terminal::lines));
    }
    lines.extend(summary.notes.iter().map(|note| format!("\nnote: {}", one_line(note))));
    lines.join("\n") + "\n"
}

/// `R0 R1 R2, then the stack, 4 bytes each`
fn places(row: &TypeRow) -> String {
    let overflow = match &row.overflow {
        Overflow::Stack { size } => format!("the stack, {} each", terminal::counted(*size as usize, "byte")),
        Overflow::Unassigned => "no location".to_owned(),
        Overflow::Unknown(reason) => format!("unknown: {reason}"),
    };
    let pointer = if row.is_indirect { "by pointer: " } else { "" };
    match row.registers.is_empty() {
        true => format!("{pointer}{overflow}"),
        false => format!("{pointer}{}, then {overflow}", row.registers.iter().join(" ")),
    }
}

fn markdown(summary: &Summary, backend: &Backend) -> String {
    let examples = summary.examples.iter().map(|example| {
        format!("### {}\n\n{}", example.title, render::markdown(&example.layout, &backend.target))
    });
    [render::summary_markdown(summary)].into_iter().chain(examples).join("\n")
}

fn to_json(summary: &Summary) -> Value {
    let rows = summary.rows.iter().map(|row| {
        let overflow = match &row.overflow {
            Overflow::Stack { size } => json!({"stack": {"size": size}}),
            Overflow::Unassigned => json!({"unassigned": true}),
            Overflow::Unknown(reason) => json!({"unknown": reason}),
        };
        let (types, registers) = (strings(&row.arguments), strings(&row.registers));
        json!({"types": types, "registers": registers, "indirect": row.is_indirect, "overflow": overflow})
    });
    let examples = summary
        .examples
        .iter()
        .map(|each| json!({"title": each.title, "layout": render::json(&each.layout)}));
    json!({
        "convention": &*summary.convention,
        "role": role(summary),
        "calling_conv": &*summary.calling_conv,
        "assumed": strings(&summary.assumed),
        "rows": rows.collect::<Value>(),
        "examples": examples.collect::<Value>(),
        "notes": summary.notes,
    })
}

pub fn strings(items: &[impl ToString]) -> Value {
    items.iter().map(ToString::to_string).collect()
}
