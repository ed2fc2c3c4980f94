//! Definitions, references and links.

use cclint_syntax::{Entry, EntryKind};
use itertools::Itertools;

use super::mentions::Mention;
use super::outline::Outline;
use super::resolve::{Declared, Kind};
use super::{OpenFile, word_offsets};
use crate::directives::Directives;
use crate::span::{FileId, Name, Span, Spanned};
use crate::target::Action;

impl OpenFile {
    pub fn definition(&self, offset: usize) -> Option<Span> {
        let point = self.point(offset);
        if let Some(link) = self.links().iter().find(|link| link.span.contains(point)) {
            return Some(Span::new(link.value, 0..0));
        }
        if let Some(handler) = self.handler_at(offset) {
            return self.cpp_function(&handler.value);
        }
        let (span, declared) = self.declared_at(offset)?;
        // The name of a convention that C++ supplies leads on to its function.
        let function = (span == declared.span && declared.kind == Kind::Convention).then_some(&declared.name);
        function.and_then(|name| self.cpp_function(name)).or(Some(declared.span))
    }

    /// Across the backend, and for a convention in its call lowering too.
    pub fn references(&self, offset: usize, with_declaration: bool) -> Vec<Span> {
        let Some((_, declared)) = self.declared_at(offset) else { return Vec::new() };
        let cpp = self.backend().filter(|_| declared.kind == Kind::Convention);
        let in_cpp = cpp.into_iter().flat_map(|backend| backend.cpp.occurrences(&declared.name));
        let uses = self.uses(&declared).into_iter().chain(in_cpp).filter(|&span| span != declared.span);
        with_declaration.then_some(declared.span).into_iter().chain(uses).collect()
    }

    /// The references within this file.
    pub fn highlights(&self, offset: usize) -> Vec<Span> {
        self.declared_at(offset)
            .map(|(_, declared)| self.uses_in(&self.outline, &declared))
            .unwrap_or_default()
    }

    /// The path in each `include`, and the file that it names.
    pub fn links(&self) -> Vec<Spanned<FileId>> {
        let includes = || self.backends().iter().flat_map(|backend| &backend.loaded.records.includes);
        let mut entries = Vec::new();
        collect_includes(&self.outline.skim.entries, &mut entries);
        let link = |entry: &Entry| {
            let span = self.outline.span(entry.name);
            includes().find(|(string, _)| string.contains(span)).map(|&(_, value)| Spanned { value, span })
        };
        entries.into_iter().filter_map(link).collect()
    }

    /// Every place in the TableGen that spells its name and means it.
    pub(super) fn uses(&self, declared: &Declared) -> Vec<Span> {
        self.outlines_naming(&declared.name).flat_map(|outline| self.uses_in(outline, declared)).collect()
    }

    pub(super) fn outlines_naming<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Outline> {
        self.outlines_where(move |file| word_offsets(&file.text, name).next().is_some())
    }

    fn uses_in(&self, outline: &Outline, declared: &Declared) -> Vec<Span> {
        let in_code =
            self.mentions_of(outline, declared).into_iter().map(|mention| outline.span(mention.range));
        let is_expectable = matches!(declared.kind, Kind::Convention | Kind::Register);
        let expectations = Directives::of(&outline.file).expectations.into_iter().filter(|_| is_expectable);
        let expected = expectations.flat_map(|it| [it.convention.span, it.places_span]).flat_map(|span| {
            let starts = word_offsets(outline.file.slice(span), &declared.name)
                .map(move |at| span.start as usize + at);
            starts.map(move |start| Span::new(span.file, start..start + declared.name.len()))
        });
        in_code.chain(expected).sorted().collect()
    }

    /// Parses only the statements that may hold one.
    pub(super) fn mentions_of(&self, outline: &Outline, declared: &Declared) -> Vec<Mention> {
        let (text, name) = (&outline.file.text, &declared.name);
        let may_mean_it = |offset: usize, entry: &Entry| match declared.kind {
            _ if outline.span(entry.range).contains(declared.span) => true,
            Kind::Parameter => text[offset + name.len()..].trim_start().starts_with('='),
            _ => !declared.is_local,
        };
        let entries = word_offsets(text, name)
            .filter_map(|offset| {
                outline.entries_in(offset..offset).last().filter(|it| may_mean_it(offset, it))
            })
            .dedup_by(|a, b| a.range == b.range);
        let named =
            entries.flat_map(|entry| outline.mentions(entry)).filter(|it| outline.slice(it.range) == name);
        named.filter(|it| self.resolve(outline, it).is_some_and(|it| it.span == declared.span)).collect()
    }

    /// The string of a `CCCustom`.
    pub(super) fn handler_at(&self, offset: usize) -> Option<Spanned<Name>> {
        let conventions = self.backends().iter().flat_map(|backend| &backend.target.conventions);
        conventions.flat_map(|convention| &convention.rules).find_map(|rule| match rule.action {
            Action::Custom(handler) if handler.span.contains(self.point(offset)) => Some(handler),
            _ => None,
        })
    }

    pub(super) fn cpp_function(&self, name: &str) -> Option<Span> {
        let unqualified = name.rsplit("::").next().unwrap_or(name);
        self.backends().iter().find_map(|backend| backend.cpp.function_span(unqualified))
    }
}

fn collect_includes<'a>(entries: &'a [Entry], found: &mut Vec<&'a Entry>) {
    for entry in entries {
        found.extend((entry.kind == EntryKind::Include).then_some(entry));
        collect_includes(&entry.children, found);
    }
}
