//! `cclint layout`.

mod clang;
mod functions;
mod listing;

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use cclint_checker::backend::{Backend, Setup, Wish};
use cclint_checker::config::Settings;
use cclint_checker::layout::{Layout, PlacedArgument};
use cclint_checker::render;
use cclint_checker::sources::{Sources, decode};
use cclint_checker::span::{FileId, Name};
use cclint_checker::spelling::nearest;
use cclint_checker::types::Function;
use itertools::Itertools;

use crate::args::{LayoutArgs, LayoutFormat};
use crate::session::Session;
use crate::terminal::{self, one_line};
use crate::{Verdict, paths, summary};

/// How many characters of a faulty signature are quoted on each side of the fault.
const QUOTED_CONTEXT: usize = 60;

pub fn run(args: &LayoutArgs) -> Result<Verdict> {
    let session = Session::start(&args.settings)?;
    let backend = session.only_backend(&args.path)?;
    let in_path = || args.path.display().to_string();
    let named =
        args.cc.as_deref().map(|name| backend.convention(Some(name))).transpose().with_context(in_path)?;
    let wish = Wish { convention: named, is_results: args.results, ..Wish::default() };
    if args.ir.is_some() || args.c.is_some() {
        return functions::run(args, session, &backend, &wish);
    }
    let setup = backend.setup_for(&wish, &Settings::default()).with_context(in_path)?;
    named.or(backend.convention(None).ok()).into_iter().try_for_each(|name| warn_of_slips(&backend, name))?;
    let layouts = match (&args.signature, &args.signatures) {
        (Some(text), _) => vec![lay_out(&backend, &setup, text)?],
        (None, Some(path)) => for_each_line(&session.sources, path, |line| lay_out(&backend, &setup, line))?,
        (None, None) => return summarize(&backend, &wish, args.format),
    };
    terminal::print(&format(&layouts, args, &backend, &session.sources))?;
    let mut arguments = layouts.iter().flat_map(|layout| &layout.arguments);
    Ok(Verdict::failed_if(!arguments.all(PlacedArgument::is_placed)))
}

/// A misspelled id or query is one that no rule tests, so it would silently give another layout.
fn warn_of_slips(backend: &Backend, convention: Name) -> Result<()> {
    let (settings, choices) = (backend.config.settings_for(&convention), backend.choices(convention)?);
    let ids = settings.calling_conv.iter().map(|id| (id.as_str(), &choices.calling_convs));
    for (given, known) in ids.chain(settings.assume.iter().map(|it| (&*it.query, &choices.queries))) {
        let is_real = || {
            known.contains(&given.into()) || !backend.cpp.occurrences(given.trim_end_matches("()")).is_empty()
        };
        if let Some(near) = nearest(given, known.iter().map(|name| &**name)).filter(|_| !is_real()) {
            terminal::warning(one_line(&format!(
                "`{convention}` never tests `{given}`; did you mean `{near}`?"
            )));
        }
    }
    Ok(())
}

fn summarize(backend: &Backend, wish: &Wish, format: LayoutFormat) -> Result<Verdict> {
    let summary = backend.summary_for(wish, &Settings::default())?;
    terminal::print(&summary::format(&summary, format, backend))?;
    Ok(Verdict::Passed)
}

fn read(sources: &Sources, path: &Path) -> Result<String> {
    if path.as_os_str() == "-" {
        return Ok(decode(&terminal::read_stdin()?));
    }
    let file = sources.read(FileId::new(&paths::existing(path)?));
    Ok(file.with_context(|| format!("cannot read `{}`", path.display()))?.text.clone())
}

/// Skips empty lines and comments.
pub fn for_each_line<T>(sources: &Sources, path: &Path, make: impl Fn(&str) -> Result<T>) -> Result<Vec<T>> {
    let text = read(sources, path)?.replace("\r\n", "\n").replace('\r', "\n");
    let lines =
        text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty() && !line.starts_with(['#', ';']));
    let made: Vec<T> = lines
        .map(|(line, number)| make(line).with_context(|| format!("{}:{number}", path.display())))
        .try_collect()?;
    ensure!(!made.is_empty(), "there is no signature in `{}`", path.display());
    Ok(made)
}

/// A `define` line, or a list that stands for both the parameters and the results.
pub fn read_function(backend: &Backend, text: &str) -> Result<Function> {
    Function::typed(text, &backend.target.opaque_types).map_err(|error| {
        let piece = |piece: Option<&str>| one_line(piece.unwrap_or_default()).chars().collect_vec();
        let [before, token, after] =
            [text.get(..error.range.start), text.get(error.range.clone()), text.get(error.range.end..)]
                .map(piece);
        let before = &before[before.len().saturating_sub(QUOTED_CONTEXT)..];
        let quoted: String = before.iter().chain(token.iter().chain(&after).take(QUOTED_CONTEXT)).collect();
        let carets = "^".repeat(token.len().clamp(1, QUOTED_CONTEXT));
        anyhow!("{error}\n  {quoted}\n  {}{carets}", " ".repeat(before.len()))
    })
}

fn lay_out(backend: &Backend, setup: &Setup, text: &str) -> Result<Layout> {
    let function = read_function(backend, text)?;
    let signature = if setup.is_for_results() { &function.results } else { &function.parameters };
    let given = backend.config.settings.calling_conv.is_some();
    let id = function
        .calling_conv
        .as_deref()
        .filter(|_| !given)
        .map(|it| functions::calling_conv(it, backend))
        .transpose()?;
    Ok(setup.lay_out_under(id.unwrap_or(setup.calling_conv), signature)?)
}

fn format(layouts: &[Layout], args: &LayoutArgs, backend: &Backend, sources: &Sources) -> String {
    let trace = |layout| args.trace.then(|| render::trace(layout, sources));
    let text = |layout| {
        let blocks = [render::table(layout), render::picture(layout, &backend.target)];
        blocks.into_iter().chain(trace(layout)).filter(|block| !block.is_empty()).join("\n")
    };
    let markdown = |layout| {
        let trace = trace(layout).map(|trace| render::code_block("text", &trace));
        [render::markdown(layout, &backend.target)].into_iter().chain(trace).join("\n")
    };
    match args.format {
        LayoutFormat::Text => terminal::lines(&layouts.iter().map(text).join("\n")),
        LayoutFormat::Json => layouts.iter().map(|layout| format!("{}\n", render::json(layout))).collect(),
        LayoutFormat::Markdown => layouts.iter().map(markdown).join("\n"),
        LayoutFormat::Svg => render::svg(layouts, &backend.target),
    }
}
