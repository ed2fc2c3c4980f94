//! The standard streams. Colour is always written, and taken out where unwanted.

use std::fmt::Display;
use std::io::{self, Read, Write};

use anyhow::{Context, Result, ensure};
pub use cclint_checker::render::one_line;
use clap::builder::styling::{AnsiColor, Style};

pub const BOLD: Style = Style::new().bold();
pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();

/// Far more than any TableGen file, and an end to a pipe that has none.
const MAX_STDIN_BYTES: u64 = 64 << 20;

pub fn read_stdin() -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::stdin().take(MAX_STDIN_BYTES + 1).read_to_end(&mut bytes).context("cannot read standard input")?;
    ensure!(
        bytes.len() as u64 <= MAX_STDIN_BYTES,
        "standard input is larger than {} MiB",
        MAX_STDIN_BYTES >> 20
    );
    Ok(bytes)
}

pub fn print(text: &str) -> Result<()> {
    unless_closed(anstream::stdout().write_all(text.as_bytes()))
}

pub fn print_json(value: &serde_json::Value) -> Result<()> {
    print_bytes(format!("{value:#}\n").as_bytes())
}

/// Prints exactly these bytes.
pub fn print_bytes(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    unless_closed(stdout.write_all(bytes).and_then(|()| stdout.flush()))
}

/// A reader such as `head` may leave early, which changes nothing about the result.
fn unless_closed(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the output"),
    }
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub fn remark(text: impl Display) {
    _ = anstream::stderr().write_all(format!("{text}\n").as_bytes());
}

pub fn error(text: impl Display) {
    remark(format_args!("{RED}error{RED:#}: {}", lines(&text.to_string())));
}

pub fn warning(text: impl Display) {
    remark(format_args!("{YELLOW}warning{YELLOW:#}: {}", lines(&text.to_string())));
}

pub fn note(text: impl Display) {
    remark(format_args!("{BOLD}note{BOLD:#}: {}", lines(&text.to_string())));
}

/// The user's text with no character that a terminal would act on, but with its line breaks.
pub fn lines(text: &str) -> String {
    text.split('\n').map(one_line).collect::<Vec<_>>().join("\n")
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
