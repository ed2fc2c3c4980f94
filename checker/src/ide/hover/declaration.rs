//! The hover of a name that has no more to tell than how it is declared.

use itertools::Itertools;

use super::paragraphs;
use crate::ide::OpenFile;
use crate::ide::resolve::{Declared, Kind};
use crate::render::{code_block, code_span, escape_markdown};

/// A longer statement is cut short.
const MAX_LINES: usize = 8;

impl OpenFile {
    pub(super) fn declaration(&self, declared: &Declared) -> String {
        let Some(outline) = self.outline_of(declared.span.file) else { return String::new() };
        let is_template = matches!(declared.kind, Kind::Class | Kind::Multiclass);
        let global =
            outline.globals_named(&declared.name).find(|it| outline.span(it.entry.name) == declared.span);
        let statement = outline.file.slice(declared.statement);
        let code = match global.filter(|_| is_template && !statement.starts_with("deftype")) {
            Some(template) => {
                let keyword = if declared.kind == Kind::Class { "class" } else { "multiclass" };
                let parents = template.parents().join(", ");
                format!(
                    "{keyword} {}{}{parents}",
                    template.label(),
                    if parents.is_empty() { "" } else { " : " }
                )
            }
            None => {
                let more = statement.lines().nth(MAX_LINES).map(|_| "  …");
                statement.lines().take(MAX_LINES).chain(more).join("\n")
            }
        };
        let comment = match (global, declared.kind) {
            (Some(global), _) => global.documentation(),
            (_, Kind::Field) => outline.comment_above(declared.statement.start as usize),
            _ => String::new(),
        };
        let comment = comment.split("\n\n").map(|paragraph| prose(&paragraph.replace('\n', " ")));
        paragraphs([code_block("tablegen", &code)].into_iter().chain(comment))
    }
}

/// Plain text, but for what stands between backticks.
fn prose(text: &str) -> String {
    if text.matches('`').count() % 2 == 1 || text.contains("``") {
        return escape_markdown(text);
    }
    let styled = text.split('`').enumerate().map(|(index, piece)| match index % 2 {
        1 => code_span(piece),
        _ if piece.starts_with(' ') => format!(" {}", escape_markdown(piece)),
        _ => escape_markdown(piece),
    });
    styled.collect()
}
