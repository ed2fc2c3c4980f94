//! `--fix` and `--diff`: applies fixes in memory and checks again, until none is left.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use cclint_checker::finding::{Finding, Fix, Level};
use cclint_checker::sources::decode;
use cclint_checker::span::FileId;
use itertools::Itertools;

use super::discover::Inputs;
use super::lint::{self, CheckedProject};
use super::splice::{Splice, Stored};
use crate::args::CheckArgs;
use crate::session::Session;
use crate::terminal::{self, counted};
use crate::{Verdict, paths};

/// Fixes that undo each other would otherwise never end.
const MAX_ROUNDS: usize = 50;

#[derive(Default)]
pub struct Fixed {
    files: BTreeMap<FileId, Change>,
    count: usize,
}

struct Change {
    before: Vec<u8>,
    after: Vec<u8>,
}

/// Leaves `outcomes` with what remains to be found.
pub fn until_settled<'a>(
    args: &CheckArgs,
    session: &mut Session,
    inputs: &'a Inputs,
    outcomes: &mut Vec<CheckedProject<'a>>,
) -> Result<Fixed> {
    let mut fixed = Fixed::default();
    for _ in 0..MAX_ROUNDS {
        let count_before = fixed.count;
        for (file, fixes) in wanted_fixes(args, inputs, outcomes) {
            fixed.apply(session, inputs, file, &fixes)?;
        }
        if fixed.count == count_before {
            fixed.files.retain(|_, change| change.before != change.after);
            return Ok(fixed);
        }
        let earlier = std::mem::replace(outcomes, lint::all(args, session, inputs)?);
        ensure!(
            syntax_errors(outcomes) <= syntax_errors(&earlier),
            "a fix would break the syntax, so nothing was changed; please report this"
        );
    }
    anyhow::bail!("the fixes do not settle, so nothing was changed; please report this")
}

fn findings<'a>(outcomes: &'a [CheckedProject]) -> impl Iterator<Item = &'a Finding> {
    outcomes.iter().flat_map(|outcome| &outcome.findings)
}

fn syntax_errors(outcomes: &[CheckedProject]) -> usize {
    findings(outcomes).filter(|finding| finding.lint == "syntax").count()
}

/// A note is a hazard that the ABI may have chosen, and so no reason to change that ABI unasked.
fn fix_of(finding: &Finding) -> Option<&Fix> {
    finding.fixes.first().filter(|fix| !fix.changes_abi || finding.level > Level::Note)
}

/// The fixes that `--fix --unsafe-fixes` would apply if their files were named, and those files.
pub fn offered<'a>(outcomes: &'a [CheckedProject]) -> impl Iterator<Item = (FileId, &'a Fix)> {
    outcomes.iter().flat_map(|outcome| {
        outcome.findings.iter().filter_map(fix_of).filter_map(|fix| {
            let file = fix.edits.iter().map(|edit| edit.span.file).all_equal_value().ok()?;
            (outcome.is_about(file) && !outcome.project.config.excludes(file.path())).then_some((file, fix))
        })
    })
}

/// The fixes to apply, by the file that they edit.
fn wanted_fixes<'a>(
    args: &CheckArgs,
    inputs: &Inputs,
    outcomes: &'a [CheckedProject],
) -> BTreeMap<FileId, Vec<&'a Fix>> {
    let is_wanted =
        |&(file, fix): &(FileId, &Fix)| inputs.covers(file) && (args.unsafe_fixes || !fix.changes_abi);
    offered(outcomes).filter(is_wanted).into_group_map().into_iter().collect()
}

impl Fixed {
    /// A fix that touches an earlier one waits for the next round.
    fn apply(&mut self, session: &mut Session, inputs: &Inputs, file: FileId, fixes: &[&Fix]) -> Result<()> {
        let before = match (self.files.get(&file), &inputs.stdin) {
            (Some(change), _) => change.after.clone(),
            (None, Some((_, bytes))) => bytes.clone(),
            (None, None) => read(file)?,
        };
        let stored = Stored::new(&before);
        ensure!(stored.text() == session.sources.read(file)?.text, changed_meanwhile(file));
        let mut taken: Vec<Splice> = Vec::new();
        for splices in fixes.iter().filter_map(|fix| stored.splices(&fix.edits)) {
            let touches = |new: &Splice| taken.iter().any(|old| meet(&old.range, &new.range));
            if !splices.iter().any(touches) && are_apart(&splices) {
                taken.extend(splices);
                self.count += 1;
            }
        }
        let after = stored.apply(&taken);
        session.sources.set_buffer(file, decode(&after));
        self.files.entry(file).or_insert(Change { before, after: Vec::new() }).after = after;
        Ok(())
    }

    pub fn save(&self, inputs: &Inputs, is_quiet: bool) -> Result<()> {
        match &inputs.stdin {
            Some((file, bytes)) => {
                terminal::print_bytes(self.files.get(file).map_or(bytes, |change| &change.after))?
            }
            None => self.write()?,
        }
        if !is_quiet && self.count > 0 {
            terminal::remark(format_args!("Fixed {}.", self.totals()));
        }
        Ok(())
    }

    /// What can be known to fail does so before the first file is changed.
    fn write(&self) -> Result<()> {
        for (&file, change) in &self.files {
            ensure!(read(file)? == change.before, changed_meanwhile(file));
            paths::check_writable(file.path()).context("nothing was changed")?;
        }
        for (index, (file, change)) in self.files.iter().enumerate() {
            paths::write_atomically(file.path(), &change.after).with_context(|| {
                let done = self
                    .files
                    .keys()
                    .take(index)
                    .map(|file| format!("`{}`", paths::shown(file.path())))
                    .join(", ");
                if index == 0 {
                    "nothing was changed".to_owned()
                } else {
                    format!("only these were fixed: {done}")
                }
            })?;
        }
        Ok(())
    }

    /// Prints a unified diff that `patch -p0` applies.
    pub fn print_patch(&self, is_quiet: bool) -> Result<Verdict> {
        let mut patch = Vec::new();
        for (file, change) in &self.files {
            // The tab ends a name that has spaces in it.
            let name = format!("{}\t", terminal::one_line(&paths::shown(file.path())));
            patch.extend(format!("--- {name}\n+++ {name}\n").bytes());
            let lines = similar::TextDiff::from_lines(&change.before[..], &change.after[..]);
            // Only a hunk writes its bytes as they are; a whole diff would turn them into UTF-8.
            lines.unified_diff().iter_hunks().try_for_each(|hunk| hunk.to_writer(&mut patch))?;
        }
        terminal::print_bytes(&patch)?;
        if !is_quiet {
            terminal::remark(format_args!("Would fix {}.", self.totals()));
        }
        Ok(Verdict::failed_if(!self.files.is_empty()))
    }

    fn totals(&self) -> String {
        format!("{} in {}", counted(self.count, "finding"), counted(self.files.len(), "file"))
    }
}

fn meet(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end || a.start == b.start
}

fn are_apart(splices: &[Splice]) -> bool {
    let ranges = splices.iter().map(|splice| (splice.range.start, splice.range.end)).sorted();
    ranges.tuple_windows().all(|((_, end), (start, _))| end <= start)
}

fn read(file: FileId) -> Result<Vec<u8>> {
    std::fs::read(file.path()).with_context(|| format!("cannot read `{}`", paths::shown(file.path())))
}

fn changed_meanwhile(file: FileId) -> String {
    format!("`{}` changed while it was being checked, and was not fixed", paths::shown(file.path()))
}
