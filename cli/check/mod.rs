//! `cclint check`.

mod baseline;
mod discover;
mod fix;
mod lint;
mod repro;
mod splice;
mod summary;

use anyhow::{Result, ensure};
use cclint_checker::config::{Config, Exclusion};
use cclint_checker::finding::{Finding, Level};
use cclint_checker::report;

use self::discover::Inputs;
use self::lint::CheckedProject;
use crate::args::CheckArgs;
use crate::session::Session;
use crate::{Verdict, output, paths, terminal};

pub fn run(args: &CheckArgs) -> Result<Verdict> {
    ensure!(args.fix || args.diff || !args.unsafe_fixes, "--unsafe-fixes needs --fix or --diff");
    let session = Session::start(&args.settings)?;
    add_flags(args, &mut session.flags)?;
    let inputs = Inputs::find(args, session)?;
    let mut outcomes = lint::all(args, session, &inputs)?;
    summary::warn_of_idle_paths(&inputs, &outcomes)?;
    outcomes.iter().for_each(|outcome| summary::warn_of_idle_tables(&inputs, outcome));
    if args.update_baseline {
        return baseline::update(&session.sources, &outcomes).map(|()| Verdict::Passed);
    }
    if args.fix || args.diff {
        let fixed = fix::until_settled(args, session, &inputs, &mut outcomes)?;
        if args.diff {
            return fixed.print_patch(args.quiet);
        }
        fixed.save(&inputs, args.quiet)?;
    }
    report(args, session, &inputs, outcomes)
}

fn add_flags(args: &CheckArgs, flags: &mut Config) -> Result<()> {
    let denied = args.deny.iter().map(|lint| (lint.clone(), Some(Level::Error)));
    flags.lints.extend(args.allow.iter().map(|lint| (lint.clone(), None)).chain(denied));
    for pattern in &args.exclude {
        flags.exclude.push(Exclusion::new(pattern, paths::current_folder()).map_err(anyhow::Error::msg)?);
    }
    flags.fail_on = args.fail_on;
    flags.is_pedantic = args.pedantic;
    flags.min_level = args.min_level;
    flags.baseline = args.baseline.as_deref().map(paths::resolved).transpose()?;
    Ok(())
}

fn report(
    args: &CheckArgs,
    session: &Session,
    inputs: &Inputs,
    outcomes: Vec<CheckedProject>,
) -> Result<Verdict> {
    let mut findings: Vec<Finding> = outcomes.iter().flat_map(|outcome| &outcome.findings).cloned().collect();
    report::sort(&mut findings);
    if let Some(folder) = &args.repro {
        repro::write(folder, &outcomes, args.quiet)?;
    }
    let text = output::format(args.format, &findings, &session.sources)?;
    // With --fix, standard output carries the mended text of standard input.
    match args.fix && inputs.stdin.is_some() {
        true => terminal::remark(text.trim_end()),
        false => terminal::print(&text)?,
    }
    if !args.quiet {
        summary::warn_of_stale_entries(&outcomes);
    }
    if !args.quiet && args.format.is_for_people() {
        terminal::remark(summary::totals(&findings, inputs, &outcomes));
    }
    Ok(Verdict::failed_if(outcomes.iter().any(CheckedProject::has_failed)))
}
