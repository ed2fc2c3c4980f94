//! `cclint explain`.

use anyhow::Result;
use cclint_checker::lints::{self, Lint};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::args::{ExplainArgs, TextOrJson};
use crate::terminal::BOLD;
use crate::{Verdict, terminal};

pub fn run(args: &ExplainArgs) -> Result<Verdict> {
    match (args.lint.as_deref().and_then(lints::find), args.format) {
        (Some(lint), TextOrJson::Text) => terminal::print(&format!("{}\n", lint.page().trim_end()))?,
        (Some(lint), TextOrJson::Json) => terminal::print_json(&to_json(lint))?,
        (None, TextOrJson::Text) => terminal::print(&list())?,
        (None, TextOrJson::Json) => terminal::print_json(&all().map(to_json).collect())?,
    }
    Ok(Verdict::Passed)
}

fn all() -> impl Iterator<Item = &'static Lint> {
    lints::all().iter().copied()
}

fn list() -> String {
    let width = all().map(|lint| lint.name.len()).max().unwrap_or(0);
    let line = |lint: &Lint| format!("  {:width$}  {:7}  {}\n", lint.name, lint.level.name(), lint.summary);
    let groups = all().chunk_by(|lint| lint.group.title());
    let sections = groups
        .into_iter()
        .map(|(group, lints)| format!("{BOLD}{group}{BOLD:#}\n{}", lints.map(line).collect::<String>()));
    format!("{}\n`cclint explain LINT` says more.\n", sections.format("\n"))
}

fn to_json(lint: &Lint) -> Value {
    json!({
        "name": lint.name,
        "level": lint.level.name(),
        "group": lint.group.title(),
        "summary": lint.summary,
        "explanation": lint.explanation,
        "bad": lint.bad,
        "good": lint.good,
    })
}
