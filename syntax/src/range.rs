//! Byte ranges, and the errors that they locate.

/// A range of bytes in a file's text, which is shorter than 4 GiB.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Range {
    pub start: u32,
    pub end: u32,
}

impl Range {
    pub fn bytes(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The part of `text` that this covers.
    #[inline]
    pub fn of(self, text: &str) -> &str {
        &text[self.bytes()]
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// From the start of this range to the end of `last`.
    pub fn to(self, last: Range) -> Range {
        Range { start: self.start, end: last.end }
    }
}

impl From<std::ops::Range<usize>> for Range {
    fn from(bytes: std::ops::Range<usize>) -> Self {
        Self { start: bytes.start as u32, end: bytes.end as u32 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub range: Range,
    pub message: String,
}

impl SyntaxError {
    pub(crate) fn new(range: impl Into<Range>, message: impl Into<String>) -> Self {
        Self { range: range.into(), message: message.into() }
    }
}
