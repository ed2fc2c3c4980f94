//! A copy of part of a file that can be edited, and still tells where in the file each byte is.

use crate::Range;

#[derive(Clone)]
pub struct Excerpt {
    text: String,
    /// Where it begins in the file.
    start: usize,
    insertions: Vec<Insertion>,
    /// Where in the file the literals begin that were emptied for their length. Sorted.
    pub refused: Vec<u32>,
}

#[derive(Clone)]
struct Insertion {
    /// Where it is in the edited text.
    range: Range,
    /// Where it is in the text before any insertion.
    offset: usize,
}

impl Excerpt {
    /// Copies `range` of `file`, with spaces in place of the `inactive` text.
    pub fn new(file: &str, range: Range, inactive: &[Range]) -> Self {
        let text = range.of(file).to_owned();
        let mut excerpt =
            Self { text, start: range.start as usize, insertions: Vec::new(), refused: Vec::new() };
        let first = inactive.partition_point(|skipped| skipped.end <= range.start);
        for skipped in inactive[first..].iter().take_while(|skipped| skipped.start < range.end) {
            let start = skipped.start.saturating_sub(range.start);
            excerpt.erase(Range { start, end: skipped.end.min(range.end) - range.start });
        }
        excerpt
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn into_text(self) -> String {
        self.text
    }

    /// Turns all but the line breaks in `range` to spaces.
    pub fn erase(&mut self, range: Range) {
        let blank = |byte| if byte == b'\n' { '\n' } else { ' ' };
        let blanks: String = range.of(&self.text).bytes().map(blank).collect();
        self.text.replace_range(range.bytes(), &blanks);
    }

    /// Puts `text` in the place of as many erased bytes.
    pub fn overwrite(&mut self, offset: usize, text: &str) {
        self.text.replace_range(offset..offset + text.len(), text);
    }

    /// Inserts each text at its offset. The offsets must be in order, and this the first insertion.
    pub fn insert_all(&mut self, insertions: &[(usize, &str)]) {
        let original = std::mem::take(&mut self.text);
        let mut copied = 0;
        for &(offset, text) in insertions {
            self.text.push_str(&original[copied..offset]);
            self.append(offset, text);
            copied = offset;
        }
        self.text.push_str(&original[copied..]);
    }

    /// Makes a whole statement of a header.
    pub fn with_empty_block(mut self) -> Self {
        self.append(self.before_insertions(self.text.len()), "\n{}");
        self
    }

    fn append(&mut self, offset: usize, text: &str) {
        let start = self.text.len();
        self.text.extend([" ", text, " "]);
        self.insertions.push(Insertion { range: (start..self.text.len()).into(), offset });
    }

    /// Where these bytes are in the file. Inserted text has an empty range there.
    pub fn in_file(&self, range: std::ops::Range<usize>) -> Range {
        (self.start + self.before_insertions(range.start)..self.start + self.before_insertions(range.end))
            .into()
    }

    fn before_insertions(&self, offset: usize) -> usize {
        let passed = self.insertions.partition_point(|insertion| insertion.range.start as usize <= offset);
        let last = self.insertions[..passed].last();
        last.map_or(offset, |last| last.offset + offset.saturating_sub(last.range.end as usize))
    }
}
