//! Drives the built `cclint` as its users do.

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
mod hostile;
mod layout;
mod limits;
mod saved_files;
mod small_commands;
mod support;
