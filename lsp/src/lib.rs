//! The language server: the protocol around `cclint_checker::ide`.

/// Serves one client over standard input and output.
pub fn run() -> std::process::ExitCode {
    todo!()
}
