//! Prints the layouts of many functions.

use std::ops::Range;

use anyhow::Result;
use cclint_checker::backend::Backend;
use cclint_checker::call::Machine;
use cclint_checker::layout::Layout;
use cclint_checker::render::{self, code_cell, code_span, escape_markdown};
use cclint_checker::sources::Sources;
use cclint_checker::types::Flags;
use itertools::Itertools;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::functions::Item;
use crate::args::{LayoutArgs, LayoutFormat};
use crate::terminal::{self, one_line};

const HEADINGS: [&str; 4] = ["Name", "Type", "Place", "Passed as"];
const RESULT: &str = "(result)";
/// So many are held as text at a time.
const BATCH: usize = 1024;

pub fn print(items: &[Item<'_>], args: &LayoutArgs, backend: &Backend, sources: &Sources) -> Result<()> {
    if args.format == LayoutFormat::Svg {
        let layouts =
            items.iter().flat_map(|it| [it.arguments, it.results]).filter(|it| !it.arguments.is_empty());
        return terminal::print(&render::svg(&layouts.cloned().collect_vec(), &backend.target));
    }
    let shows_picture = args.function.is_some();
    let show = |index: usize| {
        let item = &items[index];
        let is_new = index == 0 || items[index - 1].arguments.machine != item.arguments.machine;
        let machine = item.arguments.machine.as_ref().filter(|it| is_new && !it.is_empty()).map(brief);
        let pictures = [item.arguments, item.results].into_iter().flat_map(|layout| {
            [
                shows_picture.then(|| render::picture(layout, &backend.target)),
                args.trace.then(|| render::trace(layout, sources)),
            ]
        });
        let pictures = pictures.flatten().filter(|it| !it.is_empty()).collect_vec();
        match args.format {
            LayoutFormat::Json => format!("{}\n", to_json(item)),
            LayoutFormat::Markdown => markdown(item, machine, &pictures),
            _ => terminal::lines(&text(item, machine, &pictures)),
        }
    };
    for batch in (0..items.len()).collect_vec().chunks(BATCH) {
        terminal::print_bytes(batch.par_iter().map(|&index| show(index)).collect::<String>().as_bytes())?;
    }
    Ok(())
}

/// Clang lists every feature that a machine lacks, which would bury the rest.
fn brief(machine: &Machine) -> String {
    const MOST_LACKING: usize = 8;
    let (on, off): (Vec<_>, Vec<_>) = machine.features.split(',').partition(|flag| !flag.starts_with('-'));
    match off.len() {
        ..=MOST_LACKING => machine.flags(),
        count => format!(
            "{}, with {count} features turned off",
            Machine { features: on.join(","), ..machine.clone() }.flags()
        ),
    }
}

fn title(item: &Item<'_>) -> String {
    let name = item.prototype.map_or(&item.function.name, |it| &it.name);
    match item.caller {
        Some((caller, _)) => format!("call of {name} in {caller}"),
        None => name.clone(),
    }
}

/// A C parameter, or else an IR argument.
struct Line {
    name: String,
    ty: String,
    arguments: Range<usize>,
    is_address: bool,
}

fn lines(item: &Item<'_>) -> Vec<Line> {
    let (values, names) = (&item.function.parameters, &item.function.parameter_names);
    let of_ir = |index: usize| {
        let dots = if values.is_unnamed(index) { "... " } else { "" };
        let name = names
            .get(index)
            .filter(|it| item.caller.is_none() && it.starts_with(|c: char| !c.is_ascii_digit()));
        let name = name.cloned().unwrap_or_else(|| format!("#{}", index + 1));
        Line {
            name,
            ty: format!("{dots}{}", values.arguments[index]),
            arguments: index..index + 1,
            is_address: false,
        }
    };
    let Some((prototype, of_c)) =
        item.prototype.and_then(|it| Some((it, it.parameters_of(values.arguments.len())?)))
    else {
        return (0..values.arguments.len()).map(of_ir).collect();
    };
    let hidden =
        (0..of_c.first().map_or(values.arguments.len(), |it| it.arguments.start)).map(|index| Line {
            name: RESULT.to_owned(),
            ty: prototype.result.clone().unwrap_or_default(),
            arguments: index..index + 1,
            is_address: true,
        });
    let own = of_c.iter().enumerate().map(|(index, it)| Line {
        name: if it.name.is_empty() { format!("#{}", index + 1) } else { it.name.clone() },
        ty: it.ty.clone(),
        arguments: it.arguments.clone(),
        is_address: it.is_indirect
            && !values.arguments[it.arguments.start].attributes.contains(Flags::BY_VAL),
    });
    hidden.chain(own).collect()
}

fn rows(item: &Item<'_>) -> Vec<[String; 4]> {
    let rows_of = |layout: &Layout, line: Line| {
        let mut parts = layout.arguments[line.arguments]
            .iter()
            .flat_map(|placed| render::part_rows(layout, placed))
            .collect_vec();
        parts.extend(parts.is_empty().then(|| [String::new(), "nothing, being empty".to_owned()]));
        let (mut head, address) =
            ([line.name, line.ty], if line.is_address { ", a pointer to the value" } else { "" });
        let row = |[place, how]: [String; 2]| {
            let [name, ty] = std::mem::take(&mut head);
            [name, ty, place, how + address]
        };
        parts.into_iter().map(row).collect_vec()
    };
    let result = item.results.arguments.first().map(|placed| {
        let ty =
            item.prototype.and_then(|it| it.result.clone()).unwrap_or_else(|| placed.argument.to_string());
        rows_of(item.results, Line { name: RESULT.to_owned(), ty, arguments: 0..1, is_address: false })
    });
    lines(item)
        .into_iter()
        .flat_map(|line| rows_of(item.arguments, line))
        .chain(result.into_iter().flatten())
        .collect()
}

fn remarks(item: &Item<'_>, code: fn(&str) -> String, prose: fn(&str) -> String) -> Vec<String> {
    let of_layout = |layout: &Layout| {
        render::remarks(&Layout { machine: None, burned: Vec::new(), ..layout.clone() }, code, prose)
    };
    let of_results = (!item.results.arguments.is_empty())
        .then(|| of_layout(&Layout { stack_size: 0, ..item.results.clone() }));
    let is_incomplete =
        item.prototype.is_some_and(|it| it.has_incomplete_type(item.arguments.arguments.len()));
    let caveat = is_incomplete.then(|| "It has a type that is incomplete here, and so no layout.".to_owned());
    of_layout(item.arguments)
        .into_iter()
        .chain(of_results.into_iter().flatten())
        .chain(caveat)
        .unique()
        .collect()
}

fn text(item: &Item<'_>, machine: Option<String>, pictures: &[String]) -> String {
    let lines = render::columns(rows(item).into_iter()).into_iter().chain(remarks(item, one_line, one_line));
    let table = format!("{}\n{}", one_line(&title(item)), lines.map(|line| format!("  {line}\n")).join(""));
    let blocks = machine
        .map(|flags| format!("Machine: {flags}\n"))
        .into_iter()
        .chain([table])
        .chain(pictures.iter().cloned());
    blocks.map(|block| block + "\n").collect()
}

fn markdown(item: &Item<'_>, machine: Option<String>, pictures: &[String]) -> String {
    let code = |cell: &str| if cell.is_empty() { String::new() } else { code_cell(cell) };
    let rows = rows(item)
        .into_iter()
        .map(|[name, ty, place, how]| [code(&name), code(&ty), code(&place), escape_markdown(&how)]);
    let blocks = [
        machine.map(|flags| format!("Machine: {}\n", code_span(&flags))).unwrap_or_default(),
        format!("### {}\n", code_span(&title(item))),
        render::markdown_table(HEADINGS, rows),
        remarks(item, code_span, escape_markdown).into_iter().map(|remark| remark + "\n").collect(),
    ];
    let pictures = pictures.iter().map(|picture| render::code_block("text", picture));
    blocks.into_iter().chain(pictures).filter(|block| !block.is_empty()).map(|block| block + "\n").collect()
}

fn to_json(item: &Item<'_>) -> Value {
    let mut object = render::json(item.arguments);
    object["function"] = json!(item.prototype.map_or(&item.function.name, |it| &it.name));
    object["results"] = render::json(item.results);
    if let Some((caller, line)) = item.caller {
        object["call"] = json!({"in": caller, "line": line});
    }
    if let Some(all) = item.prototype.and_then(|it| it.parameters_of(item.arguments.arguments.len())) {
        let parameters = all
            .iter()
            .map(|it| json!({"name": it.name, "type": it.ty, "args": it.arguments.clone().collect_vec(), "indirect": it.is_indirect}));
        object["parameters"] = parameters.collect();
    }
    object
}
