//! `cclint diff`.

mod git;
mod print;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use cclint_checker::backend::Backend;
use cclint_checker::diff::{self, BackendComparison, Side};

use crate::args::{DiffArgs, TextOrJson};
use crate::session::{Session, has_errors};
use crate::{Verdict, paths, terminal};

/// A comparison, and what the errors in either side leave of its verdict.
struct Answer {
    comparison: BackendComparison,
    verdict: diff::Verdict,
    has_errors: bool,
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
    let has_errors = has_errors(&old) || has_errors(&new);
    let least = if has_errors { diff::Verdict::Unknown } else { diff::Verdict::Equal };
    let answer = Answer { verdict: comparison.verdict().max(least), comparison, has_errors };
    match args.format {
        TextOrJson::Text => terminal::print(&print::text(&answer))?,
        TextOrJson::Json => terminal::print_json(&print::to_json(&answer))?,
    }
    Ok(Verdict::failed_if(answer.verdict != diff::Verdict::Equal))
}

fn backends(args: &DiffArgs) -> Result<(Arc<Backend>, Arc<Backend>)> {
    let session = Session::start(&args.settings)?;
    let Some(revision) = &args.git else {
        let old = session.only_backend(&args.old)?;
        let new = args.new.as_ref().map_or_else(|| Ok(old.clone()), |path| session.only_backend(path))?;
        return Ok((old, new));
    };
    let new = session.only_backend(args.new.as_ref().unwrap_or(&args.old))?;
    // A renamed file is named as it was, and is no longer there.
    let old_path = paths::resolved(&args.old)?;
    let past = Session::start(&args.settings)?;
    git::rewind(&mut past.sources, revision, &old_path, new.loaded.folder)?;
    Ok((past.only_backend_with(&old_path, &new.config)?, new))
}
