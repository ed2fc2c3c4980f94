//! `cclint diff`.

mod accepted;
mod json;
mod markdown;
mod text;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use cclint_checker::backend::Backend;
use cclint_checker::diff::{self, BackendComparison, Side};
use cclint_checker::history::Revision;

use crate::args::{DiffArgs, DiffFormat};
use crate::session::Session;
use crate::{Verdict, paths, terminal};

/// A comparison, and what the errors in either side leave of its verdict.
struct Answer {
    comparison: BackendComparison,
    verdict: diff::Verdict,
    has_errors: bool,
    /// What the file of accepted changes says to it, if there is such a file and a change.
    is_accepted: Option<bool>,
}

impl Answer {
    /// What follows the verdict.
    fn conclusion(&self) -> String {
        let whole = &self.comparison;
        let on = if whole.machines.is_empty() {
            String::new()
        } else {
            format!(" on {}", terminal::counted(whole.machines.len(), "machine"))
        };
        let caveat = if self.has_errors { ", but errors in the input leave that unknown" } else { "" };
        let acceptance = match self.is_accepted {
            Some(true) => "; the change is accepted",
            Some(false) => "; this ABI is not the accepted one, and --update-accepted accepts it",
            None => "",
        };
        format!(
            "compared {}{on}{caveat}{acceptance}",
            terminal::counted(whole.conventions.len(), "convention")
        )
    }
}

pub fn run(args: &DiffArgs) -> Result<Verdict> {
    let names = match &args.cc[..] {
        [] => None,
        [both] => Some((both, both)),
        [old, new] => Some((old, new)),
        _ => bail!("--cc takes one convention, or an old and a new one"),
    };
    if args.new.is_none() && args.git.is_none() && args.cc.len() < 2 {
        bail!("there is nothing to compare with: give a second path, --git REV, or --cc OLD,NEW");
    }
    let (old, new) = backends(args)?;
    let new_path = args.new.as_ref().unwrap_or(&args.old);
    let side = |backend, name: Option<&String>, path: &Path| -> Result<Side> {
        let convention = Backend::convention(backend, name.map(String::as_str));
        Ok(Side { backend, convention: convention.with_context(|| path.display().to_string())? })
    };
    let (old_name, new_name) = names.unzip();
    let (old_side, new_side) = (side(&old, old_name, &args.old)?, side(&new, new_name, new_path)?);
    let comparison = match names {
        Some(_) => {
            BackendComparison { conventions: vec![diff::compare(old_side, new_side)?], ..Default::default() }
        }
        None => diff::compare_backends(&old, &new),
    };
    let has_errors = old.has_errors() || new.has_errors();
    let least = if has_errors { diff::Verdict::Unknown } else { diff::Verdict::Equal };
    let mut answer =
        Answer { verdict: comparison.verdict().max(least), comparison, has_errors, is_accepted: None };
    if let Some(file) = &args.accepted {
        let record = accepted::Record::new(&paths::resolved(file)?, &new, &args.cc);
        if args.update_accepted {
            ensure!(!has_errors, "a backend with errors cannot be accepted");
            record.save(&answer)?;
        }
        answer.is_accepted = (answer.verdict != diff::Verdict::Equal)
            .then(|| record.is_saved())
            .transpose()?
            .map(|it| it && !has_errors);
    }
    match args.format {
        DiffFormat::Text => terminal::print(&text::report(&answer))?,
        DiffFormat::Markdown => terminal::print(&markdown::report(&answer))?,
        DiffFormat::Json => terminal::print_json(&json::report(&answer))?,
    }
    Ok(Verdict::failed_if(answer.verdict != diff::Verdict::Equal && answer.is_accepted != Some(true)))
}

fn backends(args: &DiffArgs) -> Result<(Arc<Backend>, Arc<Backend>)> {
    let session = &*Session::start(&args.settings)?;
    let Some(revision) = &args.git else {
        let (old, new) = rayon::join(
            || session.only_backend(&args.old),
            || args.new.as_ref().map(|path| session.only_backend(path)),
        );
        let old = old?;
        return Ok((old.clone(), new.unwrap_or(Ok(old))?));
    };
    let new = session.only_backend(args.new.as_ref().unwrap_or(&args.old))?;
    let past = Session::start(&args.settings)?;
    // A renamed file is named as it was, and is no longer there.
    let path = paths::resolved(&args.old)?;
    let top = paths::source_root(&path)
        .filter(|top| top.join(".git").exists())
        .or_else(|| paths::repository(&path));
    let top = top.with_context(|| format!("`{}` is not in a Git repository", paths::shown(&path)))?;
    let old = Revision::find(top, revision)?.backend(&path, &new, |sources| {
        past.sources = sources.clone();
        past.quiet_backend(&path, &new.config)
    })?;
    past.show_errors(&old);
    Ok((old, new))
}
