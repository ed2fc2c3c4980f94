//! Text that converts between byte offsets and the protocol's UTF-16 positions.

use ropey::Rope;
use tower_lsp::lsp_types::{Position, Range, TextDocumentContentChangeEvent};

const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Clone, Debug)]
pub struct Text(Rope);

impl Text {
    pub fn new(text: &str) -> Self {
        Self(Rope::from_str(text))
    }

    pub fn apply(&mut self, change: &TextDocumentContentChangeEvent) {
        let Some(range) = change.range else { return *self = Self::new(&change.text) };
        let (start, end) = (self.char_at(range.start), self.char_at(range.end));
        self.0.remove(start.min(end)..start.max(end));
        self.0.insert(start.min(end), &change.text);
    }

    /// What the checker reads. Spaces stand in for a byte-order mark, so that offsets still hold.
    pub fn source(&self) -> String {
        let mut source = String::from(&self.0);
        if source.starts_with(BYTE_ORDER_MARK) {
            source.replace_range(..BYTE_ORDER_MARK.len_utf8(), "   ");
        }
        source
    }

    pub fn offset(&self, position: Position) -> usize {
        self.0.char_to_byte(self.char_at(position))
    }

    pub fn offsets(&self, range: Range) -> std::ops::Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    pub fn position(&self, offset: usize) -> Position {
        let index = self.0.byte_to_char(offset.min(self.0.len_bytes()));
        let line = self.0.char_to_line(index);
        let column = self.0.char_to_utf16_cu(index) - self.0.char_to_utf16_cu(self.0.line_to_char(line));
        Position::new(line as u32, column as u32)
    }

    pub fn range(&self, offsets: std::ops::Range<usize>) -> Range {
        Range::new(self.position(offsets.start), self.position(offsets.end))
    }

    /// A position past the end of its line, or of the text, means that end.
    fn char_at(&self, position: Position) -> usize {
        let Some(line) = self.0.get_line(position.line as usize) else { return self.0.len_chars() };
        let ending = line.chars_at(line.len_chars()).reversed().take_while(|c| matches!(c, '\r' | '\n'));
        let column = (position.character as usize).min(line.len_utf16_cu() - ending.count());
        self.0.line_to_char(position.line as usize) + line.utf16_cu_to_char(column)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lf_crlf_and_cr_end_a_line() {
        let text = Text::new("a\u{b}\u{c}\u{85}\u{2028}\u{2029}\nb\r\nc\rd");
        assert_eq!(text.position(usize::MAX), Position::new(3, 1));
    }

    #[test]
    fn columns_count_utf16_units_and_stop_at_the_end_of_the_line() {
        let text = Text::new("é🦀x\r\ny");
        assert_eq!(text.position(6), Position::new(0, 3));
        assert_eq!(text.offset(Position::new(0, 3)), 6);
        assert_eq!(text.offset(Position::new(0, 2)), 2, "inside a surrogate pair");
        assert_eq!(text.offset(Position::new(0, 99)), 7);
        assert_eq!(text.offset(Position::new(9, 0)), 10);
    }
}
