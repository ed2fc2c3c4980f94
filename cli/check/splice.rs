//! Carries edits of a file's decoded text over to its bytes, and leaves every other byte alone.

use std::borrow::Cow;
use std::ops::Range;

use cclint_checker::finding::Edit;
use cclint_checker::sources::decode;
use itertools::Itertools;

const UTF8_MARK: &[u8] = b"\xEF\xBB\xBF";
const UTF16_LITTLE_MARK: &[u8] = b"\xFF\xFE";
const UTF16_BIG_MARK: &[u8] = b"\xFE\xFF";

/// What a decoder puts in the place of bytes that it cannot read.
const STAND_IN: char = char::REPLACEMENT_CHARACTER;

/// Bytes to replace, and what with.
pub struct Splice {
    pub range: Range<usize>,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16(fn(u16) -> [u8; 2]),
}

/// A file as it is stored, beside its text.
pub struct Stored<'a> {
    bytes: &'a [u8],
    text: String,
    encoding: Encoding,
    /// Offsets in the text and in the bytes, at the start and after each stand-in.
    anchors: Vec<(usize, usize)>,
}

impl<'a> Stored<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let marks = [
            (UTF8_MARK, Encoding::Utf8),
            (UTF16_LITTLE_MARK, Encoding::Utf16(u16::to_le_bytes)),
            (UTF16_BIG_MARK, Encoding::Utf16(u16::to_be_bytes)),
        ];
        let (mark, encoding) =
            marks.into_iter().find(|(mark, _)| bytes.starts_with(mark)).unwrap_or((&[], Encoding::Utf8));
        let mut anchors = vec![(0, mark.len())];
        if let Encoding::Utf8 = encoding {
            for chunk in bytes[mark.len()..].utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()) {
                let ((in_text, in_bytes), valid) = (anchors[anchors.len() - 1], chunk.valid().len());
                anchors
                    .push((in_text + valid + STAND_IN.len_utf8(), in_bytes + valid + chunk.invalid().len()));
            }
        }
        Self { bytes, text: decode(bytes), encoding, anchors }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The splices for the edits of one fix, unless they would lose bytes that are not text.
    pub fn splices(&self, edits: &[Edit]) -> Option<Vec<Splice>> {
        let splice = |edit: &Edit| {
            let text = self.with_own_line_ends(edit);
            let pieces = text.split_inclusive('\n').map(|line| self.restore(line, edits));
            Some(Splice {
                range: self.stored_range(edit.span.range())?,
                bytes: pieces.collect::<Option<Vec<_>>>()?.concat(),
            })
        };
        edits.iter().map(splice).collect()
    }

    /// The splices must not overlap.
    pub fn apply(&self, splices: &[Splice]) -> Vec<u8> {
        let (mut bytes, mut kept_from) = (Vec::with_capacity(self.bytes.len()), 0);
        for splice in splices.iter().sorted_by_key(|splice| (splice.range.start, splice.range.end)) {
            bytes.extend_from_slice(&self.bytes[kept_from..splice.range.start]);
            bytes.extend_from_slice(&splice.bytes);
            kept_from = splice.range.end;
        }
        bytes.extend_from_slice(&self.bytes[kept_from..]);
        bytes
    }

    fn with_own_line_ends<'e>(&self, edit: &'e Edit) -> Cow<'e, str> {
        let (before, after) = self.text.split_at_checked(edit.span.start as usize).unwrap_or_default();
        let nearest_end = after.find('\n').map(|end| before.len() + end).or_else(|| before.rfind('\n'));
        let is_crlf = nearest_end.is_some_and(|end| self.text[..end].ends_with('\r'));
        // An edit that starts between the two halves of a line end has seen to them itself.
        match is_crlf && !before.ends_with('\r') {
            true => edit.text.replace("\r\n", "\n").replace('\n', "\r\n").into(),
            false => edit.text.as_str().into(),
        }
    }

    /// The bytes for a new line. One that was moved gets back the bytes behind its stand-ins.
    fn restore(&self, line: &str, edits: &[Edit]) -> Option<Vec<u8>> {
        let (Some(first), Some(last)) = (line.find(STAND_IN), line.rfind(STAND_IN)) else {
            return Some(self.encode(line));
        };
        let core = first..last + STAND_IN.len_utf8();
        let (moved, indent) = (line.trim(), line.len() - line.trim_start().len());
        let origins = edits.iter().filter_map(|edit| {
            let start = edit.span.start as usize;
            Some(self.text.get(edit.span.range())?.match_indices(moved).map(move |(at, _)| start + at))
        });
        let originals = origins
            .flatten()
            .map(|at| self.bytes.get(self.stored_range(at + core.start - indent..at + core.end - indent)?));
        let original = originals.dedup().exactly_one().ok()??;
        Some([&self.encode(&line[..core.start]), original, &self.encode(&line[core.end..])].concat())
    }

    fn encode(&self, text: &str) -> Vec<u8> {
        match self.encoding {
            Encoding::Utf8 => text.into(),
            Encoding::Utf16(to_bytes) => text.encode_utf16().flat_map(to_bytes).collect(),
        }
    }

    fn stored_range(&self, range: Range<usize>) -> Option<Range<usize>> {
        let offset = |in_text: usize| {
            let anchor = self.anchors[self.anchors.partition_point(|anchor| anchor.0 <= in_text) - 1];
            let since = self.text.get(anchor.0..in_text)?;
            let length = match self.encoding {
                Encoding::Utf8 => since.len(),
                Encoding::Utf16(_) => 2 * since.encode_utf16().count(),
            };
            Some(self.bytes.len().min(anchor.1 + length))
        };
        Some(offset(range.start)?..offset(range.end)?).filter(|range| range.start <= range.end)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use cclint_checker::span::{FileId, Span};

    use super::*;

    /// Replaces the first match of each text.
    fn edited(bytes: &[u8], replacements: &[(&str, &str)]) -> Option<Vec<u8>> {
        let stored = Stored::new(bytes);
        let edit = |&(old, new): &(&str, &str)| {
            let start = stored.text().find(old).unwrap();
            Edit {
                span: Span::new(FileId::new(Path::new("a.td")), start..start + old.len()),
                text: new.into(),
            }
        };
        Some(stored.apply(&stored.splices(&replacements.iter().map(edit).collect_vec())?))
    }

    #[test]
    fn keeps_the_mark_and_bytes_that_are_not_utf8() {
        let after = edited(b"\xEF\xBB\xBF/* \xE9\xE8 \xF0\x9F */ a /* \xFF */ b", &[("b", "y"), ("a", "x")]);
        assert_eq!(after.unwrap(), b"\xEF\xBB\xBF/* \xE9\xE8 \xF0\x9F */ x /* \xFF */ y");
    }

    #[test]
    fn new_lines_end_like_their_neighbours() {
        assert_eq!(
            edited(b"a\nb\r\nc", &[("a", "1\n2"), ("b", "3\n4"), ("c", "5\n")]).unwrap(),
            b"1\n2\n3\r\n4\r\n5\r\n"
        );
    }

    #[test]
    fn a_moved_comment_keeps_its_bytes() {
        let after =
            edited(b"a\nb // caf\xE9\n", &[("a", "  b // caf\u{FFFD}\na"), ("b // caf\u{FFFD}\n", "")]);
        assert_eq!(after.unwrap(), b"  b // caf\xE9\na\n");
    }

    #[test]
    fn refuses_to_write_a_stand_in() {
        assert_eq!(edited(b"a // \xE9\n", &[("a", "\u{FFFD}")]), None);
    }

    #[test]
    fn utf16_stays_utf16() {
        let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_be_bytes).collect_vec();
        assert_eq!(
            edited(&utf16("\u{FEFF}/*𝄞é*/ a b"), &[("a", "xy")]).unwrap(),
            utf16("\u{FEFF}/*𝄞é*/ xy b")
        );
    }
}
