//! Drives the built `cclint` as its users do.

mod abi;
mod allow;
mod architecture;
mod baseline;
mod cases;
mod check;
mod config;
mod diff;
mod examples;
mod fixes;
mod formats;
mod functions;
mod hostile;
mod layout;
mod limits;
mod saved_files;
mod small_commands;
mod support;
#[cfg(unix)]
mod verify;
#[cfg(unix)]
mod walkthrough;
