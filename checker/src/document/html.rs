//! The document as one page that needs no other file.

use itertools::Itertools;

use super::{Block, Document, marked_up};
use crate::render::{self, escape_xml};
use crate::target::Target;

const STYLE: &str = "
:root { color-scheme: light dark; --line: #d1d9e0; --tint: #f6f8fa }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; color: #1f2328; background: #fff }
h2 { margin-top: 2em; border-bottom: 1px solid var(--line) }
code { font: .875em ui-monospace, Menlo, Consolas, monospace }
td code { white-space: nowrap }
nav a { margin-right: 1em; white-space: nowrap }
.wide { overflow-x: auto; margin: 1em 0 }
table { border-collapse: collapse }
th, td { border: 1px solid var(--line); padding: .3em .7em; text-align: left; vertical-align: top }
th { background: var(--tint) }
@media (prefers-color-scheme: dark) { :root { --line: #3d444d; --tint: #151b23 } body { color: #e6edf3; background: #0d1117 } }
";

fn text(marked: &str) -> String {
    marked_up(marked, escape_xml, |piece| format!("<code>{}</code>", escape_xml(piece)))
}

fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(' ', "-")
}

impl Document {
    pub fn html(&self, target: &Target) -> String {
        let cells = |tag: &str, cells: &mut dyn Iterator<Item = &str>| {
            format!("<tr>{}</tr>\n", cells.map(|cell| format!("<{tag}>{}</{tag}>", text(cell))).join(""))
        };
        let block = |block: &Block| match block {
            Block::Heading(heading) => format!("<h2 id=\"{}\">{heading}</h2>\n", anchor(heading)),
            Block::Paragraph(paragraph) => format!("<p>{}</p>\n", text(paragraph)),
            Block::Table(headings, rows) => {
                let rows = rows.iter().map(|row| cells("td", &mut row.iter().map(String::as_str))).join("");
                format!(
                    "<div class=\"wide\"><table>\n{}{rows}</table></div>\n",
                    cells("th", &mut headings.iter().copied())
                )
            }
            Block::Example(title, layout) => format!(
                "<h3>{title}</h3>\n<div class=\"wide\">\n{}</div>\n",
                render::svg(std::slice::from_ref(layout), target)
            ),
        };
        let headings = self
            .blocks
            .iter()
            .filter_map(|block| if let Block::Heading(heading) = block { Some(heading) } else { None });
        let links =
            headings.map(|heading| format!("<a href=\"#{}\">{heading}</a>", anchor(heading))).join("\n");
        let (title, body) = (escape_xml(&self.title), self.blocks.iter().map(block).join(""));
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width\">\n\
             <title>{title}</title>\n<style>{STYLE}</style>\n<h1>{title}</h1>\n<nav>\n{links}\n</nav>\n{body}</html>\n"
        )
    }
}
