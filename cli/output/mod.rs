//! The formats of a check's findings. Each is a view of the same list.

mod files;
mod github;
mod json;
mod junit;
mod sarif;
mod text;

use anyhow::Result;
use cclint_checker::finding::Finding;
use cclint_checker::layout::Layout;
use cclint_checker::render;
use cclint_checker::sources::Sources;
use itertools::Itertools;

pub use files::Files;
pub use text::concise;

use crate::args::CheckFormat;

pub fn format(format: CheckFormat, findings: &[Finding], sources: &Sources) -> Result<String> {
    let files = Files::of(sources, findings);
    Ok(match format {
        CheckFormat::Full => text::full(findings, &files)?,
        CheckFormat::Concise => concise(findings, &files),
        CheckFormat::Json => format!("{:#}\n", json::report(findings, &files)),
        CheckFormat::Sarif => format!("{:#}\n", sarif::log(findings, &files)),
        CheckFormat::Github => github::annotations(findings, &files),
        CheckFormat::Junit => junit::report(findings, &files),
    })
}

/// `CC_Foo(i32, i64) when CallingConv::Fast, !hasFPU()`
pub fn call(layout: &Layout) -> String {
    render::title(layout) + &layout.when(|_| true)
}

/// The message, the witness and the help, a line each, for formats that have one field for all.
fn story(finding: &Finding) -> String {
    let witness =
        finding.witness.iter().map(|layout| format!("witness: {} = {}", call(layout), layout.places()));
    let help = finding.help.iter().map(|help| format!("help: {help}"));
    [finding.message.clone()].into_iter().chain(witness).chain(help).join("\n")
}
