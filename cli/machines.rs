//! `cclint machines`.

use anyhow::Result;
use cclint_checker::backend::ListedMachine;
use itertools::Itertools;
use serde_json::json;

use crate::args::{ListFormat, MachinesArgs};
use crate::session::Session;
use crate::{Verdict, terminal};

/// The most types that a line names.
const LISTED_TYPES: usize = 6;

pub fn run(args: &MachinesArgs) -> Result<Verdict> {
    let backend = Session::start(&args.settings)?.only_backend(&args.path)?;
    let machines = backend.listed_machines()?;
    if machines.is_empty() {
        terminal::remark(
            "There is no subtarget in C++ here, so the only machine is the one that the register classes and the settings describe.",
        );
    }
    match args.format {
        ListFormat::Json => terminal::print_json(&json!(machines.iter().map(as_json).collect_vec()))?,
        ListFormat::Text => {
            let width = machines.iter().map(|it| flags(it).len()).max().unwrap_or(0);
            let line = |it: &ListedMachine| format!("{:width$}  {}\n", flags(it), description(it));
            terminal::print(&terminal::lines(&machines.iter().map(line).join("")))?
        }
    }
    Ok(Verdict::Passed)
}

fn flags(listed: &ListedMachine) -> String {
    Some(listed.machine.flags()).filter(|flags| !flags.is_empty()).unwrap_or("(no flags)".into())
}

fn description(listed: &ListedMachine) -> String {
    let (vectors, scalars): (Vec<_>, Vec<_>) =
        listed.legal_types.iter().copied().filter(|ty| !ty.is_opaque()).partition(|ty| ty.is_vector());
    let vectors = match vectors.len() {
        0..LISTED_TYPES => vectors.iter().map(|ty| format!(" {ty}")).join(""),
        count => format!(" and {count} vector types"),
    };
    format!("{}{vectors}", scalars.iter().format(" "))
}

fn as_json(listed: &ListedMachine) -> serde_json::Value {
    json!({
        "machine": listed.machine,
        "flags": listed.machine.flags(),
        "legal": listed.legal_types.iter().map(ToString::to_string).collect_vec(),
        "hw_mode": listed.hw_mode.as_deref(),
    })
}
