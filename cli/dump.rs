//! `cclint dump`.

use anyhow::Result;

use crate::args::DumpArgs;
use crate::session::Session;
use crate::{Verdict, terminal};

pub fn run(args: &DumpArgs) -> Result<Verdict> {
    let backend = Session::start(&args.settings)?.only_backend(&args.path)?;
    terminal::print_json(&backend.target.dump())?;
    Ok(Verdict::failed_if(backend.has_errors()))
}
