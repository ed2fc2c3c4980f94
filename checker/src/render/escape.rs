//! Keeps users' text from being read as markup. A TableGen name may hold any character.

/// Spells out control characters, which would break a line or drive a terminal.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() { line.extend(c.escape_default()) } else { line.push(c) }
    }
    line
}

/// Markdown that shows `text` as it is, on one line. It may stand in a table.
pub fn escape_markdown(text: &str) -> String {
    let line = one_line(text);
    let mut escaped = String::with_capacity(line.len());
    let mut is_list_marker = true;
    for c in line.trim_start().chars() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            _ if "\\`*_[]#|~$".contains(c) || is_list_marker && "+-=.)".contains(c) => {
                escaped.extend(['\\', c])
            }
            _ => escaped.push(c),
        }
        is_list_marker &= c.is_ascii_digit();
    }
    escaped
}

/// Inline code.
pub fn code_span(text: &str) -> String {
    let text = one_line(text);
    let fence = fence_around(&text, 1);
    let padding = if text.is_empty() || text.contains('`') { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// Inline code within a table, where a bar ends the cell even between backticks.
pub fn code_cell(text: &str) -> String {
    if text.contains('|') { escape_markdown(text) } else { code_span(text) }
}

/// A fenced block, with a final newline.
pub fn code_block(language: &str, text: &str) -> String {
    let fence = fence_around(text, 3);
    format!("{fence}{language}\n{}\n{fence}\n", text.trim_end_matches('\n'))
}

fn fence_around(text: &str, shortest: usize) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(shortest.max(longest_run + 1))
}

/// XML has no way to write U+FFFE or U+FFFF, not even as a reference.
pub fn escape_xml(text: &str) -> String {
    let legal = one_line(text).replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}");
    legal.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_stays_text() {
        assert_eq!(escape_markdown("<script>*a*|[b](c)\n# d."), r"&lt;script&gt;\*a\*\|\[b\](c)\\n\# d.");
        assert_eq!(escape_markdown("    12. a - b"), r"12\. a - b");
        assert_eq!(escape_xml("<a b=\"&\">\0"), r"&lt;a b=&quot;&amp;&quot;&gt;\u{0}");
        assert_eq!(escape_xml("a\u{FFFE}\u{FFFF}"), "a\u{FFFD}\u{FFFD}");
    }

    #[test]
    fn code_cannot_close_its_fence() {
        assert_eq!(code_span("R0"), "`R0`");
        assert_eq!(code_span("a``\n"), r"``` a``\n ```");
        assert_eq!(code_cell("a || `b`"), r"a \|\| \`b\`");
        assert_eq!(code_block("text", "```\n"), "````text\n```\n````\n");
    }
}
