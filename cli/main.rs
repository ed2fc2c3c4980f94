//! The `cclint` command.

mod abi;
mod allocator;
mod args;
mod check;
mod diff;
mod dump;
mod explain;
mod layout;
mod machines;
mod output;
mod paths;
mod session;
mod summary;
mod terminal;
mod verify;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use crate::args::{Cli, Command};

/// Room for the deepest nesting that the checker accepts. Only the pages in use cost memory.
const STACK_BYTES: usize = 32 << 20;

/// More would only cost start-up time and address space.
const MAX_THREADS: usize = 16;

const FAILED: u8 = 1;
const COULD_NOT_RUN: u8 = 2;

/// What a command that ran to its end has to say.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Passed,
    /// Findings, differences, or a value with no location.
    Failed,
}

impl Verdict {
    fn failed_if(has_failed: bool) -> Self {
        if has_failed { Self::Failed } else { Self::Passed }
    }
}

fn main() -> ExitCode {
    allocator::serve_the_parser();
    let cli = Cli::parse();
    cli.color.write_global();
    let command = cli.command.unwrap_or(Command::Check(cli.check));
    if matches!(command, Command::Lsp { .. }) {
        allocator::suit_a_server();
    } else {
        allocator::take_huge_pages();
    }
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| run(command));
    let outcome = worker.map_err(anyhow::Error::from).and_then(|worker| {
        worker.join().unwrap_or_else(|_| Err(anyhow::anyhow!("this is a fault in cclint; please report it")))
    });
    outcome.unwrap_or_else(|error| {
        terminal::error(format_args!("{error:#}"));
        ExitCode::from(COULD_NOT_RUN)
    })
}

fn run(command: Command) -> Result<ExitCode> {
    start_threads(&command)?;
    let verdict = match command {
        Command::Check(args) => check::run(&args)?,
        Command::Layout(args) => layout::run(&args)?,
        Command::Diff(args) => diff::run(&args)?,
        Command::Abi(args) => abi::run(&args)?,
        Command::Verify(args) => verify::run(&args)?,
        Command::Machines(args) => machines::run(&args)?,
        Command::Dump(args) => dump::run(&args)?,
        Command::Explain(args) => explain::run(&args)?,
        Command::Completions { shell } => completions(shell)?,
        Command::Lsp { .. } => return Ok(cclint_lsp::run()),
    };
    Ok(if verdict == Verdict::Failed { ExitCode::from(FAILED) } else { ExitCode::SUCCESS })
}

fn start_threads(command: &Command) -> Result<()> {
    let mut pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES);
    if std::thread::available_parallelism().is_ok_and(|cores| cores.get() > MAX_THREADS) {
        pool = pool.num_threads(MAX_THREADS);
    }
    // The server's own thread is busy with the protocol, and cannot take a share of the work.
    if !matches!(command, Command::Lsp { .. }) {
        pool = pool.use_current_thread();
    }
    Ok(pool.build_global()?)
}

fn completions(shell: clap_complete::Shell) -> Result<Verdict> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "cclint", &mut script);
    terminal::print_bytes(&script)?;
    Ok(Verdict::Passed)
}
