//! Hovers, in Markdown that also reads well as plain text.

mod declaration;
mod register;
mod rule;
mod value_type;

use std::fmt::Display;

use cclint_syntax::EntryKind;
use itertools::Itertools;

use super::resolve::{Declared, Kind};
use super::{OpenFile, short_place};
use crate::backend::{Backend, Wish};
use crate::config::Settings;
use crate::directives::{Directives, Expectation};
use crate::finding::Finding;
use crate::layout::Layout;
use crate::render::{self, code_span, escape_markdown};
use crate::span::{Name, Span};
use crate::target::Convention;
use crate::types::Signature;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    pub span: Span,
    pub markdown: String,
}

impl OpenFile {
    pub fn hover(&self, offset: usize) -> Option<Hover> {
        self.hover_of(self.subject(offset), self.point(offset))
    }

    /// What is said of the subject, and then the witnesses of the findings at a point.
    pub(super) fn hover_of(&self, subject: Option<(Span, String)>, point: Span) -> Option<Hover> {
        let witnesses = self.witnesses_at(point).filter_map(|(finding, layout)| {
            let title = format!("**{}** shows in this call:", escape_markdown(finding.lint));
            Some((finding.span, paragraphs([title, laid_out(self.backend()?, layout)])))
        });
        let (spans, sections): (Vec<Span>, Vec<String>) = subject.into_iter().chain(witnesses).unzip();
        let markdown = sections.iter().map(|section| section.trim_end()).join("\n\n---\n\n");
        Some(Hover { span: *spans.first()?, markdown })
    }

    /// Only those that are known already, so that a hover never waits for the lints.
    pub(super) fn witnesses_at(&self, point: Span) -> impl Iterator<Item = (&Finding, &Layout)> {
        let here = self.findings.get().into_iter().flatten().filter(move |it| it.span.contains(point));
        here.filter_map(|finding| Some((finding, finding.witness.as_deref()?)))
    }

    fn subject(&self, offset: usize) -> Option<(Span, String)> {
        if let Some(comment) = self.directive(offset) {
            return Some(comment);
        }
        if let Some(handler) = self.handler_at(offset) {
            return Some((
                handler.span,
                paragraphs([self.handler(&handler.value)].into_iter().chain(self.rule(offset))),
            ));
        }
        self.maker(offset)
            .or_else(|| self.declared_at(offset).map(|(span, declared)| (span, self.name(&declared, offset))))
            .or_else(|| Some((self.rule_span(offset)?, self.rule(offset)?)))
    }

    fn name(&self, declared: &Declared, offset: usize) -> String {
        let name = declared.name.as_str();
        let meaning = self.backend().and_then(|backend| match declared.kind {
            Kind::Convention => self.summary(backend, Some(name.into()), false),
            Kind::Register => {
                register::register(backend, name, self.selected(backend).and_then(|it| it.hw_mode))
            }
            Kind::RegisterSet => register::set(backend, name),
            Kind::ValueType => value_type::describe(
                backend,
                name,
                &self.wish(backend, Some(self.default_convention(Some(offset))?)),
            ),
            Kind::Class => {
                Some(format!("{}\n\n---\n\n{}", self.rule(offset)?.trim_end(), self.declaration(declared)))
            }
            _ => None,
        });
        meaning.unwrap_or_else(|| self.declaration(declared))
    }

    /// Without a convention, of the one that the lowering picks.
    pub(super) fn summary(
        &self,
        backend: &Backend,
        convention: Option<Name>,
        is_results: bool,
    ) -> Option<String> {
        let wish = Wish { is_results, ..self.wish(backend, convention) };
        let mut summary = backend.summary_for(&wish, &Settings::default()).ok()?;
        summary.notes.extend(convention.and_then(|name| self.other_machine_note(backend, name)));
        Some(render::summary_for_hover(&summary, &backend.target))
    }

    /// The name in a `def` or `defm`, by the conventions or registers that it makes.
    fn maker(&self, offset: usize) -> Option<(Span, String)> {
        let backend = self.backend()?;
        let entry = self
            .outline
            .entry_named_at(offset)
            .filter(|it| matches!(it.kind, EntryKind::Def | EntryKind::Defm))?;
        let (name, statement) = (self.outline.span(entry.name), self.outline.span(entry.range));
        // One that a multiclass makes is named at the `defm`, but has its rules here.
        let is_template =
            self.outline.entries_in(offset..offset).iter().any(|it| it.kind == EntryKind::Multiclass);
        let is_made_here = |it: &&Convention| {
            name.contains(it.span) || is_template && it.rules.iter().any(|rule| statement.contains(rule.span))
        };
        let conventions = backend.target.conventions.iter().filter(is_made_here).map(|it| it.name);
        let registers = backend.target.registers.iter().filter(|it| name.contains(it.span) && !it.is_tuple);
        let markdown = match conventions.chain(registers.map(|it| it.name)).collect_vec().as_slice() {
            [] => return None,
            [only] => self.name(&self.value(only)?, offset),
            several => format!("Defines {}.", listed(several)),
        };
        Some((name, markdown))
    }

    fn handler(&self, name: &str) -> String {
        let function =
            self.cpp_function(name).and_then(|span| Some((self.backend()?.cpp.file_of(span)?, span)));
        match function {
            Some((file, span)) => format!(
                "**C++ handler** {}, at {}",
                code_span(name),
                escape_markdown(&short_place(file, span.start as usize))
            ),
            None => format!(
                "**C++ handler** {}. Its definition was not found, so what it does is unknown.",
                code_span(name)
            ),
        }
    }

    fn directive(&self, offset: usize) -> Option<(Span, String)> {
        let Directives { allows, expectations, .. } = Directives::of(&self.outline.file);
        let mut allowed = allows.iter().flat_map(|allow| &allow.lints);
        if let Some(name) = allowed.find(|name| name.span.contains(self.point(offset))) {
            let lint = crate::lints::find(&name.value)?;
            return Some((
                name.span,
                paragraphs([
                    format!("**{}**", lint.name),
                    escape_markdown(lint.summary),
                    lint.explanation.into(),
                ]),
            ));
        }
        let expectation = expectations.iter().find(|it| it.comment.contains(self.point(offset)))?;
        let backend = self.backend()?;
        let markdown = expected_layout(backend, expectation).map(|layout| laid_out(backend, &layout));
        Some((expectation.comment, markdown.unwrap_or_else(|message| escape_markdown(&message))))
    }
}

fn expected_layout(backend: &Backend, expectation: &Expectation) -> Result<Layout, String> {
    let signature = Signature::parse(&expectation.signature.value, &backend.target.opaque_types);
    backend.expected_layout(expectation, &signature.map_err(|it| it.message)?).map_err(|error| error.0)
}

fn laid_out(backend: &Backend, layout: &Layout) -> String {
    render::layout_for_hover(layout, &backend.target)
}

fn paragraphs(texts: impl IntoIterator<Item = String>) -> String {
    texts.into_iter().filter(|text| !text.is_empty()).map(|text| text.trim_end().to_owned()).join("\n\n")
}

fn listed(names: impl IntoIterator<Item = impl Display>) -> String {
    listed_up_to(16, names)
}

/// For a list whose first items matter most.
fn few(names: impl IntoIterator<Item = impl Display>) -> String {
    listed_up_to(4, names)
}

/// `a`, `b` and 3 more
fn listed_up_to(limit: usize, names: impl IntoIterator<Item = impl Display>) -> String {
    let names = names.into_iter().map(|name| code_span(&name.to_string())).collect_vec();
    match names.split_at_checked(limit) {
        Some((shown, rest)) if rest.len() > 1 => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
