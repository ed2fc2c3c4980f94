//! What one file declares, found by the skim. A statement is parsed only when it is looked into.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use cclint_syntax::ast::{Declaration, ItemKind, StatementKind};
use cclint_syntax::{Entry, EntryKind, NamePiece, Skim, name_pieces, parse_entry, parse_header};

use super::line_start;
use super::mentions::{Mention, mentions};
use crate::sources::SourceFile;
use crate::span::Span;

#[derive(Debug)]
pub(super) struct Outline {
    pub file: Arc<SourceFile>,
    pub skim: Skim,
    /// Sorted by name.
    globals: OnceLock<Vec<Slot>>,
}

#[derive(Debug)]
struct Slot {
    name: cclint_syntax::Range,
    /// The index of the entry at each depth.
    path: smallvec::SmallVec<[u32; 4]>,
    shape: OnceLock<Box<Shape>>,
}

/// A statement that declares a name for the whole backend.
#[derive(Clone, Copy)]
pub(super) struct Global<'a> {
    pub outline: &'a Outline,
    pub entry: &'a Entry,
    shape: &'a OnceLock<Box<Shape>>,
}

/// The parameters and fields that a class, multiclass or record declares itself.
#[derive(Debug)]
pub(super) struct Shape {
    pub parameters: Vec<Declaration>,
    pub fields: Vec<Declaration>,
}

impl Outline {
    pub(super) fn new(file: Arc<SourceFile>) -> Self {
        Self { skim: Skim::new(&file.text), file, globals: OnceLock::new() }
    }

    pub(super) fn span(&self, range: cclint_syntax::Range) -> Span {
        Span::new(self.file.id, range.bytes())
    }

    pub(super) fn slice(&self, range: cclint_syntax::Range) -> &str {
        range.of(&self.file.text)
    }

    /// The top-level statements that touch a range.
    pub(super) fn entries_in(&self, range: Range<usize>) -> &[Entry] {
        let entries = &self.skim.entries;
        let rest = &entries[entries.partition_point(|entry| (entry.range.end as usize) < range.start)..];
        &rest[..rest.partition_point(|entry| entry.range.start as usize <= range.end)]
    }

    /// The statement, nested or not, whose name is at an offset.
    pub(super) fn entry_named_at(&self, offset: usize) -> Option<&Entry> {
        let holds = |range: cclint_syntax::Range| (range.start..=range.end).contains(&(offset as u32));
        let mut nested = std::iter::successors(self.entries_in(offset..offset).last(), |outer| {
            outer.children.iter().find(|it| holds(it.range))
        });
        nested.find(|entry| !entry.name.is_empty() && holds(entry.name))
    }

    /// The names in the statements that touch a range.
    pub(super) fn mentions_in(&self, range: Range<usize>) -> impl Iterator<Item = Mention> {
        self.entries_in(range).iter().flat_map(|entry| self.mentions(entry))
    }

    /// With every branch of every `#ifdef`.
    pub(super) fn mentions(&self, entry: &Entry) -> Vec<Mention> {
        mentions(&parse_entry(&self.file.text, entry, &[]).0)
    }

    pub(super) fn globals(&self) -> impl Iterator<Item = Global<'_>> {
        self.slots().iter().map(|slot| self.global(slot))
    }

    pub(super) fn globals_named<'a>(&'a self, name: &str) -> impl Iterator<Item = Global<'a>> + use<'a> {
        let rest = self.slots_from(name);
        rest[..rest.partition_point(|slot| self.slice(slot.name) == name)]
            .iter()
            .map(|slot| self.global(slot))
    }

    pub(super) fn globals_beginning<'a>(
        &'a self,
        prefix: &str,
    ) -> impl Iterator<Item = Global<'a>> + use<'a> {
        let rest = self.slots_from(prefix);
        let count = rest.partition_point(|slot| self.slice(slot.name).starts_with(prefix));
        rest[..count].iter().map(|slot| self.global(slot))
    }

    /// The `//` lines right above an offset, as one text.
    pub(super) fn comment_above(&self, offset: usize) -> String {
        let above = self.file.text[..line_start(&self.file.text, offset)].lines().rev();
        let comments = above.map_while(|line| line.trim().strip_prefix("//"));
        let is_prose = |line: &&str| {
            !line.starts_with("cclint:") && !line.starts_with("===") && !line.starts_with("---")
        };
        let mut lines: Vec<&str> =
            comments.map(|line| line.trim_start_matches('/').trim()).filter(is_prose).collect();
        lines.reverse();
        lines.join("\n").trim().to_owned()
    }

    fn global<'a>(&'a self, slot: &'a Slot) -> Global<'a> {
        let top = &self.skim.entries[slot.path[0] as usize];
        let entry = slot.path[1..].iter().fold(top, |entry, &index| &entry.children[index as usize]);
        Global { outline: self, entry, shape: &slot.shape }
    }

    fn slots_from(&self, name: &str) -> &[Slot] {
        &self.slots()[self.slots().partition_point(|slot| self.slice(slot.name) < name)..]
    }

    fn slots(&self) -> &[Slot] {
        self.globals.get_or_init(|| {
            let mut slots = Vec::new();
            collect_slots(&self.skim.entries, &[], &mut slots);
            slots.sort_by_key(|slot| self.slice(slot.name));
            slots
        })
    }
}

fn collect_slots(entries: &[Entry], outer: &[u32], slots: &mut Vec<Slot>) {
    use EntryKind::*;
    for (index, entry) in (0..).zip(entries) {
        let path: smallvec::SmallVec<_> = outer.iter().copied().chain([index]).collect();
        if entry.kind != Multiclass {
            collect_slots(&entry.children, &path, slots);
        }
        let is_global = matches!(entry.kind, Class | Def | Multiclass | Defm | Defset | Deftype)
            || entry.kind == Defvar && outer.is_empty();
        if is_global && !entry.name.is_empty() {
            slots.push(Slot { name: entry.name, path, shape: OnceLock::new() });
        }
    }
}

impl Shape {
    pub(super) fn of(outline: &Outline, entry: &Entry) -> Self {
        let (parameters, body) = match parse_header(&outline.file.text, entry, &[]).0.kind {
            StatementKind::Class(class) => (class.parameters, class.body),
            StatementKind::Multiclass(multiclass) => (multiclass.parameters, Vec::new()),
            StatementKind::Def(def) => (Vec::new(), def.body),
            _ => Default::default(),
        };
        let fields = body.into_iter().filter_map(|item| match item.kind {
            ItemKind::Field(field) => Some(field),
            _ => None,
        });
        Self { parameters, fields: fields.collect() }
    }
}

impl<'a> Global<'a> {
    /// As written, pasted or not.
    pub(super) fn name(self) -> &'a str {
        self.outline.slice(self.entry.name)
    }

    pub(super) fn parents(self) -> impl Iterator<Item = &'a str> {
        self.outline.skim.parents(self.entry).iter().map(move |&parent| self.outline.slice(parent))
    }

    /// Whether this makes its records under other names than the one written.
    pub(super) fn is_pattern(self) -> bool {
        self.entry.kind == EntryKind::Defm || !self.name().bytes().all(super::is_word_byte)
    }

    /// How the names that it makes begin.
    pub(super) fn stem(self) -> &'a str {
        match name_pieces(&self.outline.file.text, self.entry.name).first() {
            Some(NamePiece::Literal(stem) | NamePiece::Identifier(stem)) => stem,
            _ => "",
        }
    }

    pub(super) fn shape(self) -> &'a Shape {
        self.shape.get_or_init(|| Box::new(Shape::of(self.outline, self.entry)))
    }

    /// Each parameter as it is declared, on one line.
    pub(super) fn parameter_labels(self) -> Vec<String> {
        let label = |it: &Declaration| itertools::join(self.outline.slice(it.range).split_whitespace(), " ");
        self.shape().parameters.iter().map(label).collect()
    }

    /// `Name<int size, int align>`
    pub(super) fn label(self) -> String {
        match self.parameter_labels().as_slice() {
            [] => self.name().to_owned(),
            labels => format!("{}<{}>", self.name(), labels.join(", ")),
        }
    }

    /// Its comment, without the `Name - ` that LLVM's begin with.
    pub(super) fn documentation(self) -> String {
        let comment = self.outline.comment_above(self.entry.range.start as usize);
        let rest = comment.strip_prefix(self.name()).and_then(|rest| rest.strip_prefix(" - "));
        rest.unwrap_or(&comment).to_owned()
    }
}
