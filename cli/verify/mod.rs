//! `cclint verify`.

mod llc;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use cclint_checker::backend::Backend;
use cclint_checker::call::Machine;
use cclint_checker::render;
use cclint_checker::types::Signature;
use cclint_checker::verify::{Fault, FaultKind, Plan, Report, Verifier};
use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;
use serde_json::{Value, json};

use self::llc::Llc;
use crate::args::{TextOrJson, VerifyArgs};
use crate::session::Session;
use crate::terminal::{self, BOLD, RED, counted, one_line};
use crate::{Verdict, layout, output, paths};

const VERSION: u32 = 1;

/// What came of one machine.
struct Run {
    machine: Machine,
    llc_flags: Vec<String>,
    report: Report,
}

pub fn run(args: &VerifyArgs) -> Result<Verdict> {
    let session = Session::start(&args.settings)?;
    let backend = session.only_backend(&args.path)?;
    ensure!(!backend.has_errors(), "a backend with errors cannot be verified");
    let types =
        args.types.as_deref().map(|text| Signature::parse(text, &backend.target.opaque_types)).transpose();
    let convention = args.cc.as_deref().map(|name| backend.convention(Some(name))).transpose()?;
    let read = |text: &str| {
        layout::read_function(&backend, text).map(|it| if args.results { it.results } else { it.parameters })
    };
    let signatures =
        args.signatures.as_deref().map(|path| layout::for_each_line(&session.sources, path, read));
    let plan = Plan {
        convention,
        types: types.context("--types")?.map(|it| it.arguments),
        seed: args.seed,
        signatures: signatures.transpose()?.unwrap_or_default(),
        are_results: args.results,
    };
    let mut machines = backend.config.chosen_machines(&Default::default()).map_err(|error| anyhow!(error))?;
    machines.resize(machines.len().max(1), Machine::default());
    let runs: Vec<Run> = machines
        .iter()
        .map(|it| on_machine(args, &backend, backend.factory.completed(it), &plan))
        .try_collect()?;
    if let Some(folder) = &args.repro {
        write_tests(folder, &runs)?;
    }
    let faults = || runs.iter().flat_map(|run| &run.report.faults);
    match args.format {
        TextOrJson::Text => terminal::print(&faults().map(text).join("\n"))?,
        TextOrJson::Json => terminal::print_json(
            &json!({"version": VERSION, "machines": runs.iter().map(to_json).collect::<Value>()}),
        )?,
    }
    runs.iter().filter(|_| !args.quiet).for_each(summarize);
    Ok(Verdict::failed_if(faults().next().is_some()))
}

fn on_machine(args: &VerifyArgs, backend: &Backend, machine: Machine, plan: &Plan) -> Result<Run> {
    ensure!(!machine.triple.is_empty(), "the backend registers no architecture, so llc needs --triple");
    let llc = Llc::new(&args.llc, &machine, Duration::from_secs(args.timeout))?;
    let style = ProgressStyle::with_template("Verifying {bar:30} {pos}/{len} {wide_msg}")?;
    let progress = if args.quiet {
        ProgressBar::hidden()
    } else {
        ProgressBar::new(0).with_style(style).with_message(machine.flags())
    };
    let compile = |module: &str| llc.compile(module).map_err(|error| format!("{error:#}"));
    let advance = |done, more| {
        progress.inc_length(more);
        progress.inc(done);
    };
    let report = Verifier { backend, machine: &machine, plan, compile: &compile, progress: &advance }.run();
    progress.finish_and_clear();
    let report = report?;
    ensure!(
        report.compared > 0 || !report.faults.is_empty(),
        "nothing could be compared on {machine}. {}",
        report.notes.join(" ")
    );
    Ok(Run { machine, llc_flags: llc.flags, report })
}

fn heading(kind: FaultKind) -> (&'static str, &'static str) {
    match kind {
        FaultKind::SidesDisagree => ("sides-disagree", "llc's two sides disagree"),
        FaultKind::Stops => ("llc-stops", "llc stops"),
        FaultKind::Differs => ("cclint-differs", "cclint differs from llc"),
    }
}

fn text(fault: &Fault) -> String {
    let call = one_line(&output::call(&fault.layout));
    format!("{RED}{}{RED:#}: {BOLD}{call}{BOLD:#}\n  {}\n", heading(fault.kind).1, one_line(&fault.message))
}

fn to_json(Run { machine, report, .. }: &Run) -> Value {
    let faults = report.faults.iter().map(|fault| {
        let Fault { kind, layout, message, .. } = fault;
        let role = if layout.is_results {
            "results"
        } else if layout.signature.named.is_some() {
            "variadic"
        } else {
            "arguments"
        };
        json!({"kind": heading(*kind).0, "message": message, "signature": layout.signature.to_string(),
               "calling_conv": &*layout.calling_conv, "role": role, "layout": render::json(layout)})
    });
    json!({"machine": machine, "compared": report.compared, "unknown": report.unknown, "rules_reached": report.rules_reached,
           "notes": report.notes, "faults": faults.collect::<Value>()})
}

fn summarize(Run { machine, report, .. }: &Run) {
    report.notes.iter().for_each(terminal::note);
    let unknown = if report.unknown == 0 {
        String::new()
    } else {
        format!("; {} more are unknown to cclint", report.unknown)
    };
    let faults =
        if report.faults.is_empty() { "no faults".to_owned() } else { counted(report.faults.len(), "fault") };
    let (signatures, rules) = (counted(report.compared, "signature"), counted(report.rules_reached, "rule"));
    terminal::remark(one_line(&format!(
        "Compared {signatures} and {rules} on {machine}: {faults}{unknown}."
    )));
}

fn write_tests(folder: &Path, runs: &[Run]) -> Result<()> {
    std::fs::create_dir_all(folder).with_context(|| format!("cannot create `{}`", folder.display()))?;
    let faults = runs.iter().flat_map(|run| run.report.faults.iter().map(move |fault| (run, fault)));
    for ((run, fault), number) in faults.zip(1..) {
        let (name, words) = heading(fault.kind);
        let story = format!("{words}: {}\n\n{}", fault.message, render::table(&fault.layout));
        let comment =
            story.lines().map(|line| format!("; {}", one_line(line)).trim_end().to_owned()).join("\n");
        let test =
            format!("; RUN: llc {} < %s\n; END.\n;\n{comment}\n\n{}", run.llc_flags.join(" "), fault.module);
        paths::write_atomically(&folder.join(format!("{name}-{number}.ll")), test.as_bytes())?;
    }
    Ok(())
}
