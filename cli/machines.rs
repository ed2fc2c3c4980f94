//! `cclint machines`.

use anyhow::{Result, bail};
use cclint_checker::cpp::Stop;
use cclint_checker::machine::Instance;
use itertools::Itertools;
use serde_json::json;

use crate::args::{ListFormat, MachinesArgs};
use crate::session::Session;
use crate::{Verdict, terminal};

/// The most types that a line names.
const LISTED_TYPES: usize = 6;

pub fn run(args: &MachinesArgs) -> Result<Verdict> {
    let backend = Session::start(&args.settings)?.only_backend(&args.path)?;
    let machines = &backend.machines.list;
    match &backend.factory.obstacle {
        Some(Stop::Unknown { reason, .. }) => {
            bail!("this backend's subtarget cannot be constructed: {reason}")
        }
        _ if machines.is_empty() => terminal::remark(
            "There is no subtarget in C++ here, so the only machine is the one that the register classes and the settings describe.",
        ),
        _ => {}
    }
    match args.format {
        ListFormat::Json => {
            terminal::print_json(&json!(machines.iter().map(|it| as_json(it)).collect_vec()))?
        }
        ListFormat::Text => {
            let width = machines.iter().map(|it| flags(it).len()).max().unwrap_or(0);
            let line = |it: &Instance| format!("{:width$}  {}\n", flags(it), description(it));
            terminal::print(&terminal::lines(&machines.iter().map(|it| line(it)).join("")))?
        }
    }
    Ok(Verdict::Passed)
}

fn flags(instance: &Instance) -> String {
    instance
        .machine
        .iter()
        .map(|machine| machine.flags())
        .find(|flags| !flags.is_empty())
        .unwrap_or("(no flags)".into())
}

fn description(instance: &Instance) -> String {
    let (vectors, scalars): (Vec<_>, Vec<_>) =
        instance.legal_types().into_iter().filter(|ty| !ty.is_opaque()).partition(|ty| ty.is_vector());
    let vectors = match vectors.len() {
        0..LISTED_TYPES => vectors.iter().map(|ty| format!(" {ty}")).join(""),
        count => format!(" and {count} vector types"),
    };
    format!("{}{vectors}", scalars.iter().format(" "))
}

fn as_json(instance: &Instance) -> serde_json::Value {
    json!({
        "machine": instance.machine,
        "flags": instance.machine.as_ref().map(|machine| machine.flags()),
        "legal": instance.legal_types().iter().map(ToString::to_string).collect_vec(),
        "hw_mode": instance.hw_mode.as_deref(),
    })
}
