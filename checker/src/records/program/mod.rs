//! A root and all that it includes, as a sequence of statements that have been skimmed, not parsed.

mod includes;
mod index;
mod intrinsics;
mod pattern;
mod selection;

use std::cmp::Reverse;
use std::sync::Arc;

use cclint_syntax::{Entry, EntryKind, Range, identifiers};

pub(super) use includes::{IndexCache, Reader, Resolutions};
pub(super) use index::{IndexedFile, Namespace, key};
pub(super) use selection::Selection;

use crate::finding::Finding;
use crate::sources::SourceFile;
use crate::span::{FileId, Span};

/// A statement that can be evaluated alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Unit {
    pub inclusion: u32,
    pub head: u32,
}

/// The order in which llvm-tblgen meets units. An edit to one file does not move those of another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position {
    /// A stretch of a file between two includes.
    segment: u32,
    head: u32,
}

impl Position {
    pub(super) const END: Self = Self { segment: u32::MAX, head: 0 };
}

/// One reading of a file.
#[derive(Debug)]
pub(super) struct Inclusion {
    pub file: Arc<IndexedFile>,
    pub inactive: Vec<Range>,
    /// The statement that includes it, and the string there.
    site: Option<(Unit, Span)>,
    /// It is part of a loop, a condition or a multiclass, and has no units of its own.
    is_nested: bool,
    /// The first head and the number of each segment.
    segments: Vec<(u32, u32)>,
}

impl Inclusion {
    fn is_active(&self, head: u32) -> bool {
        if self.is_nested || self.inactive.is_empty() {
            return !self.is_nested;
        }
        let start = self.file.entry(head).range.start;
        let next = self.inactive.partition_point(|skipped| skipped.end <= start);
        self.inactive.get(next).is_none_or(|skipped| start < skipped.start)
    }
}

#[derive(Debug, Default)]
pub(super) struct Program {
    pub inclusions: Vec<Inclusion>,
    pub files: Vec<Arc<SourceFile>>,
    pub includes: Vec<(Span, FileId)>,
    pub resolutions: Resolutions,
    pub findings: Vec<Finding>,
    pub lacks_include: bool,
    pub statement_count: usize,
    is_cut_short: bool,
    malformed_includes: Vec<Unit>,
    segment_count: u32,
}

impl Program {
    pub(super) fn inclusion(&self, unit: Unit) -> &Inclusion {
        &self.inclusions[unit.inclusion as usize]
    }

    pub(super) fn file(&self, unit: Unit) -> &IndexedFile {
        &self.inclusion(unit).file
    }

    pub(super) fn entry(&self, unit: Unit) -> &Entry {
        self.file(unit).entry(unit.head)
    }

    pub(super) fn kind(&self, unit: Unit) -> EntryKind {
        self.file(unit).index.heads[unit.head as usize].kind
    }

    /// Whether it is only `class Name;`, which a definition may follow.
    pub(super) fn is_declaration(&self, unit: Unit) -> bool {
        let entry = self.entry(unit);
        let rest = Range { start: entry.name.end, end: entry.range.end.max(entry.name.end) };
        entry.kind == EntryKind::Class && identifiers(&self.file(unit).source.text, rest).next().is_none()
    }

    /// Its name, or else its start.
    pub(super) fn span(&self, unit: Unit) -> Span {
        let entry = self.entry(unit);
        self.file(unit).span(if entry.name.is_empty() { entry.header() } else { entry.name })
    }

    pub(super) fn position(&self, unit: Unit) -> Position {
        let segments = &self.inclusion(unit).segments;
        let (_, segment) = segments[segments.partition_point(|&(first, _)| first <= unit.head) - 1];
        Position { segment, head: unit.head }
    }

    /// The `let` or `defset` around a unit, which may be in an including file.
    pub(super) fn group(&self, unit: Unit) -> Option<Unit> {
        match self.file(unit).index.heads[unit.head as usize].group {
            Some(head) => Some(Unit { head, ..unit }),
            None => self.group(self.inclusion(unit).site?.0),
        }
    }

    /// The units in a `let` or `defset`, in order.
    pub(super) fn members(&self, group: Unit) -> Vec<Unit> {
        let heads = group.head + 1..self.file(group).index.heads[group.head as usize].end;
        self.units_among(group.inclusion, heads)
    }

    pub(super) fn encloses_include(&self, group: Unit) -> bool {
        let index = &self.file(group).index;
        index
            .includes
            .iter()
            .any(|include| (group.head..index.heads[group.head as usize].end).contains(&include.head))
    }

    fn units_among(&self, inclusion: u32, heads: std::ops::Range<u32>) -> Vec<Unit> {
        let active = heads.filter(|&head| self.inclusions[inclusion as usize].is_active(head));
        let with_included = |unit: Unit| match self.kind(unit) {
            EntryKind::Include => (0..)
                .zip(&self.inclusions)
                .find(|(_, included)| included.site.is_some_and(|(site, _)| site == unit))
                .map_or_else(Vec::new, |(number, included)| self.units_among(number, included.file.heads())),
            _ => vec![unit],
        };
        active.flat_map(|head| with_included(Unit { inclusion, head })).collect()
    }

    /// What the `include` with this string brings into a loop, a condition or a multiclass.
    pub(super) fn included_at(&self, string: Span) -> Option<&Inclusion> {
        self.inclusions
            .iter()
            .find(|inclusion| inclusion.is_nested && inclusion.site.is_some_and(|(_, span)| span == string))
    }

    /// The units that `pick` finds in each file, but for those that the preprocessor skips.
    fn gather<'a, Heads: IntoIterator<Item = u32>>(
        &'a self,
        pick: impl Fn(&'a IndexedFile) -> Heads,
    ) -> impl Iterator<Item = Unit> {
        (0..).zip(&self.inclusions).flat_map(move |(number, inclusion)| {
            let active = pick(&inclusion.file).into_iter().filter(|&head| inclusion.is_active(head));
            active.map(move |head| Unit { inclusion: number, head })
        })
    }

    /// The units that spell out this name as the one that they define, in order.
    pub(super) fn defining(&self, namespace: Namespace, name: &str) -> Vec<Unit> {
        let (key, mut units) = (key(name), Vec::new());
        let candidates = self.gather(|file| file.defining(namespace, key));
        // Few files have any, and `collect` would take them one `next` at a time.
        candidates.filter(|&unit| self.file(unit).name(unit.head) == name).for_each(|unit| units.push(unit));
        units.sort_by_key(|&unit| self.position(unit));
        units
    }

    /// The units that may compute this name for a record, the likeliest first.
    pub(super) fn generating(&self, name: &str) -> Vec<Unit> {
        let mut fits = Vec::new();
        for (number, inclusion) in (0..).zip(&self.inclusions) {
            let active = inclusion.file.generating(name).filter(|&(head, _)| inclusion.is_active(head));
            fits.extend(active.map(|(head, fit)| (fit, Unit { inclusion: number, head })));
        }
        fits.sort_by_key(|&(fit, _)| Reverse(fit));
        fits.into_iter().map(|(_, unit)| unit).collect()
    }

    /// What a call of `generating` costs.
    pub(super) fn generator_count(&self) -> usize {
        self.inclusions.iter().map(|inclusion| 1 + inclusion.file.index.generators.len()).sum()
    }

    /// The `defvar` of this name in a `let` around `user`.
    pub(super) fn scoped_variable(&self, name: &str, user: Unit) -> Option<Unit> {
        let inclusion = self.inclusion(user);
        let index = &inclusion.file.index;
        let reaches_user = |&head: &u32| {
            let end = index.scope_of(head).map_or(0, |scope| index.heads[scope as usize].end);
            (head + 1..end).contains(&user.head) && inclusion.is_active(head)
        };
        let namesakes = index.scoped(name);
        let earlier = &namesakes[..namesakes.partition_point(|&head| head < user.head)];
        match earlier.iter().copied().rfind(reaches_user) {
            Some(head) => Some(Unit { head, ..user }),
            None => self.scoped_variable(name, inclusion.site?.0),
        }
    }

    pub(super) fn units(&self) -> impl Iterator<Item = Unit> {
        self.gather(IndexedFile::heads)
    }

    /// The names that the units of these kinds spell out.
    pub(super) fn names_of(
        &self,
        units: impl Iterator<Item = Unit>,
        kinds: &[EntryKind],
    ) -> impl Iterator<Item = &str> {
        units
            .filter(|&unit| kinds.contains(&self.kind(unit)))
            .map(|unit| self.file(unit).name(unit.head))
            .filter(|name| pattern::is_plain_word(name))
    }

    /// The first unit that may have changed in each inclusion that has, if all the rest still means what it did.
    pub(super) fn changes_since(&self, earlier: &Program) -> Option<Vec<Unit>> {
        if self.segment_count != earlier.segment_count
            || self.inclusions.len() != earlier.inclusions.len()
            || self.lacks_include != earlier.lacks_include
        {
            return None;
        }
        let mut changed: Vec<Unit> = Vec::new();
        for (number, (now, before)) in (0..).zip(self.inclusions.iter().zip(&earlier.inclusions)) {
            let is_enclosed = |program: &Program, inclusion: &Inclusion| {
                inclusion.is_nested || inclusion.site.is_some_and(|(site, _)| program.group(site).is_some())
            };
            let numbers =
                |inclusion: &Inclusion| inclusion.segments.iter().map(|&(_, number)| number).collect();
            let (segments, segments_before): (Vec<_>, Vec<_>) = (numbers(now), numbers(before));
            let is_edited = !Arc::ptr_eq(&now.file, &before.file) || now.inactive != before.inactive;
            if segments != segments_before || is_edited && now.is_nested {
                return None;
            }
            let has_new_context = (is_enclosed(self, now) || is_enclosed(earlier, before))
                && now.site.is_some_and(|(site, _)| changed.iter().any(|it| it.inclusion == site.inclusion));
            if is_edited || has_new_context {
                let is_as_before = !has_new_context && now.inactive == before.inactive;
                let head = if is_as_before { now.file.heads_as_in(&before.file) } else { 0 };
                changed.push(Unit { inclusion: number, head });
            }
        }
        Some(changed)
    }
}
