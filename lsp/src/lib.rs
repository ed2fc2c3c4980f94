//! The language server: the protocol around `cclint_checker::ide`.

mod cache;
mod capabilities;
mod checks;
mod diagnostics;
mod disk;
mod exit;
mod features;
mod places;
mod progress;
mod queue;
mod server;
mod snapshot;
mod state;
mod text;

use std::process::ExitCode;

use tower_lsp::LspService;

use crate::server::Server;

/// The checker bounds its recursion, but by more than a thread's default stack holds.
const STACK_BYTES: usize = 32 << 20;

/// Serves one client over standard input and output.
pub fn run() -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .thread_stack_size(STACK_BYTES)
        .build()
        .expect("a runtime with no I/O driver needs nothing from the system");
    let status = runtime.block_on(serve());
    // Waiting for the thread that reads standard input could take for ever.
    runtime.shutdown_background();
    status
}

async fn serve() -> ExitCode {
    let (service, socket) = LspService::build(Server::new)
        .custom_method("cclint/conventions", Server::conventions)
        .custom_method("cclint/layout", Server::layout)
        .finish();
    let (service, exit) = exit::watch(service);
    // Edits queue behind requests once this many are in flight.
    let server =
        tower_lsp::Server::new(tokio::io::stdin(), tokio::io::stdout(), socket).concurrency_level(64);
    tokio::select! {
        biased;
        Ok(status) = exit => status,
        () = server.serve(service) => ExitCode::FAILURE,
    }
}
