//! The one note that a snippet gets.

use crate::finding::{Finding, Level};
use crate::span::{FileId, Span};
use crate::target::Target;

pub(super) fn note(root: FileId, target: &Target) -> Finding {
    let inferred: Vec<_> = target.registers.iter().filter(|register| register.is_inferred).collect();
    let overlap = inferred.iter().any(|register| !register.sub_registers.is_empty());
    let guesses = match (inferred.len(), overlap) {
        (0, _) => String::new(),
        (1, _) => format!("; `{}` is taken for a register", inferred[0].name),
        (count, false) => format!("; {count} registers are inferred from their use"),
        (count, true) => {
            format!("; {count} registers are inferred from their use, and their overlap from their names")
        }
    };
    let conventions = target.conventions.iter().map(|convention| convention.span);
    let mut definitions = conventions.chain(target.registers.iter().map(|register| register.span));
    let span = definitions.find(|span| span.file == root).unwrap_or(Span::new(root, 0..0));
    let message = format!("no backend includes this file, so it is checked as a snippet{guesses}");
    Finding::new("snippet", Level::Note, span, message)
        .help("include it from the backend's top-level .td file, or name that file with `--root`")
}
