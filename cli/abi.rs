//! `cclint abi`.

use anyhow::{Context, Result};
use cclint_checker::document::Document;
use cclint_checker::sources::decode;

use crate::args::{AbiArgs, AbiFormat};
use crate::session::Session;
use crate::{Verdict, paths, terminal};

pub fn run(args: &AbiArgs) -> Result<Verdict> {
    let backend = Session::start(&args.settings)?.only_backend(&args.path)?;
    anyhow::ensure!(!backend.has_errors(), "a backend with errors has no ABI to describe");
    let document = Document::of(&backend).with_context(|| args.path.display().to_string())?;
    let extension = args.output.as_ref().or(args.check.as_ref()).and_then(|file| file.extension());
    let is_html =
        extension.is_some_and(|it| it.eq_ignore_ascii_case("html") || it.eq_ignore_ascii_case("htm"));
    let text = match args.format.unwrap_or(if is_html { AbiFormat::Html } else { AbiFormat::Markdown }) {
        AbiFormat::Markdown => document.markdown(&backend.target),
        AbiFormat::Html => document.html(&backend.target),
    };
    let Some(file) = &args.check else {
        match &args.output {
            Some(file) => paths::write_atomically(file, text.as_bytes())?,
            None => terminal::print_bytes(text.as_bytes())?,
        }
        return Ok(Verdict::Passed);
    };
    let bytes =
        std::fs::read(paths::existing(file)?).with_context(|| format!("cannot read `{}`", file.display()))?;
    let copy = decode(&bytes).replace("\r\n", "\n");
    let is_stale = copy.trim_end() != text.trim_end();
    if is_stale {
        let lines = similar::TextDiff::from_lines(&copy, &text);
        terminal::print(&terminal::lines(
            &lines.unified_diff().context_radius(1).header("the copy", "the backend").to_string(),
        ))?;
        terminal::remark(terminal::one_line(&format!(
            "`{}` is stale; --output writes it anew.",
            file.display()
        )));
    }
    Ok(Verdict::failed_if(is_stale))
}
