//! The language server: the protocol around `cclint_checker::ide`.

mod cache;
mod capabilities;
mod checks;
mod diagnostics;
mod disk;
mod features;
mod messages;
mod parent;
mod places;
mod progress;
mod queue;
mod server;
mod session;
mod snapshot;
mod state;
mod text;

use std::process::ExitCode;

use tokio::runtime::{Builder, Runtime};
use tower_lsp::LspService;

use crate::server::Server;

/// The checker bounds its recursion, but by more than a thread's default stack holds.
const STACK_BYTES: usize = 32 << 20;

/// Serves one client over standard input and output.
pub fn run() -> ExitCode {
    let runtime = runtime(Builder::new_current_thread().enable_time());
    let status = runtime.block_on(serve());
    // A check that is still running is of no use to anyone.
    runtime.shutdown_background();
    status
}

fn runtime(builder: &mut Builder) -> Runtime {
    builder
        .thread_stack_size(STACK_BYTES)
        .build()
        .expect("a runtime with no I/O driver needs nothing from the system")
}

async fn serve() -> ExitCode {
    let (service, socket) = LspService::build(Server::new)
        .custom_method("cclint/conventions", Server::conventions)
        .custom_method("cclint/layout", Server::layout)
        .custom_method("cclint/machines", Server::machines)
        .custom_method("cclint/selectMachine", Server::select_machine)
        .custom_method("cclint/diff", Server::diff)
        .finish();
    session::serve(service, socket).await
}
