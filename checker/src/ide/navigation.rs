//! Definitions, references and links.

use std::sync::Arc;

use cclint_syntax::{Entry, EntryKind};
use itertools::Itertools;

use super::mentions::Mention;
use super::outline::Outline;
use super::resolve::{Declared, Kind};
use super::{OpenFile, word_offsets};
use crate::backend::Backend;
use crate::directives::Directives;
use crate::span::{FileId, Name, Span, Spanned};
use crate::target::{Action, Rule};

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

    /// Across the backend, its C++ too.
    pub fn references(&self, offset: usize, with_declaration: bool) -> Vec<Span> {
        let (declaration, in_tablegen, in_cpp) = match (self.handler_at(offset), self.declared_at(offset)) {
            (Some(Spanned { value: name, .. }), _) => {
                (self.cpp_function(&name), self.handler_names(&name), self.function_uses(&name))
            }
            (_, Some((_, declared))) => (Some(declared.span), self.uses(&declared), self.cpp_uses(&declared)),
            _ => return Vec::new(),
        };
        let uses = in_tablegen
            .into_iter()
            .chain(in_cpp.iter().map(|it| it.span))
            .filter(|&span| Some(span) != declaration);
        declaration.filter(|_| with_declaration).into_iter().chain(uses).collect()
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
        let mut handlers = conventions.flat_map(|convention| &convention.rules).filter_map(handler_of);
        handlers.find(|handler| handler.span.contains(self.point(offset)))
    }

    /// Where rules name a handler: inside the quotes, unless its name is pasted together.
    pub(super) fn handler_names(&self, name: &str) -> Vec<Span> {
        let of_backend = |backend: &'_ Arc<Backend>| {
            let handlers = backend.target.conventions.iter().flat_map(|it| &it.rules).filter_map(handler_of);
            let inside = |span: Span| {
                let start = word_offsets(backend.text(span), name).next().map(|at| span.start as usize + at);
                start.map_or(span, |start| Span::new(span.file, start..start + name.len()))
            };
            handlers.filter(|it| *it.value == *name).map(|it| inside(it.span)).collect_vec()
        };
        self.backends().iter().flat_map(of_backend).sorted().dedup().collect()
    }

    pub(super) fn cpp_function(&self, name: &str) -> Option<Span> {
        let unqualified = name.rsplit("::").next().unwrap_or(name);
        self.backends().iter().find_map(|backend| backend.cpp.function_span(unqualified))
    }
}

pub(super) fn handler_of(rule: &Rule) -> Option<Spanned<Name>> {
    if let Action::Custom(handler) = rule.action { Some(handler) } else { None }
}

fn collect_includes<'a>(entries: &'a [Entry], found: &mut Vec<&'a Entry>) {
    for entry in entries {
        found.extend((entry.kind == EntryKind::Include).then_some(entry));
        collect_includes(&entry.children, found);
    }
}
