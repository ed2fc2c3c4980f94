//! What an editor's layout preview needs: the conventions to choose from, and any layout.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;

use super::OpenFile;
use crate::backend::{Backend, Example};
use crate::call::{Assumption, Role};
use crate::config::{Settings, values};
use crate::layout::Layout;
use crate::span::{Name, Span, Spanned};
use crate::target::Target;
use crate::types::Signature;

/// A convention, and what can change its layouts. The answers are those of an everyday call.
#[derive(Clone, Debug, PartialEq)]
pub struct ConventionChoice {
    pub name: Name,
    pub role: Role,
    pub span: Option<Span>,
    pub calling_convs: Vec<Name>,
    pub calling_conv: Name,
    pub queries: Vec<Assumption>,
}

/// As the user typed it. What is left out is as in an everyday call.
#[derive(Clone, Copy, Debug, Default)]
pub struct PreviewRequest<'a> {
    pub convention: Option<&'a str>,
    pub signature: Option<&'a str>,
    pub calling_conv: Option<&'a str>,
    pub assume: &'a [String],
}

#[derive(Clone, Debug)]
pub struct Preview {
    pub layout: Layout,
    pub examples: Vec<Example>,
    pub target: Arc<Target>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PreviewError {
    pub message: String,
    /// In the signature, if the fault is there.
    pub range: Option<Range<usize>>,
}

fn refusal(message: impl ToString) -> PreviewError {
    PreviewError { message: message.to_string(), range: None }
}

impl OpenFile {
    pub fn conventions(&self) -> Vec<ConventionChoice> {
        let choices = self.backends().iter().flat_map(|backend| {
            backend.convention_names().into_iter().filter_map(|name| choice(backend, name))
        });
        choices.unique_by(|choice| choice.name).collect()
    }

    /// The names of the conventions that this file defines.
    pub fn conventions_here(&self) -> Vec<Spanned<Name>> {
        let all = self.backends().iter().flat_map(|backend| &backend.target.conventions);
        all.filter(|it| it.span.file == self.id())
            .map(|it| Spanned { value: it.name, span: it.span })
            .unique()
            .collect()
    }

    /// The convention around an offset, or else the main one.
    pub fn default_convention(&self, offset: Option<usize>) -> Option<Name> {
        let mut all = self.backends().iter().flat_map(|backend| &backend.target.conventions);
        let around = offset.and_then(|offset| all.find(|it| it.definition.contains(self.point(offset))));
        around.map(|convention| convention.name).or_else(|| self.backend()?.convention(None).ok())
    }

    pub fn preview(&self, request: PreviewRequest) -> Result<Preview, PreviewError> {
        let backends = self.loaded().as_ref().map_err(refusal)?;
        let knowing = backends.iter().find_or_first(|backend| backend.convention(request.convention).is_ok());
        let backend = knowing.ok_or_else(|| refusal("this file belongs to no backend"))?;
        let convention = backend.convention(request.convention).map_err(refusal)?;
        let chosen = Settings {
            calling_conv: request.calling_conv.map(values::calling_conv).transpose().map_err(refusal)?,
            assume: request
                .assume
                .iter()
                .map(|text| values::assumption(text))
                .try_collect()
                .map_err(refusal)?,
            ..Settings::default()
        };
        // Laid over the everyday call, so that turning one query off turns no other on.
        let everyday = backend.typical_settings(convention, &Settings::default()).map_err(refusal)?;
        let settings = everyday.overridden_by(&chosen);
        let examples = backend.summary(convention, &settings).map_err(refusal)?.examples;
        let signature = match request.signature {
            Some(text) => Signature::parse(text, &backend.target.opaque_types)
                .map_err(|error| PreviewError { message: error.message, range: Some(error.range) })?,
            None => examples.first().map(|example| example.layout.signature.clone()).unwrap_or_default(),
        };
        let layout = backend.layout(convention, &signature, &settings).map_err(refusal)?;
        Ok(Preview { layout, examples, target: backend.target.clone() })
    }
}

fn choice(backend: &Backend, name: Name) -> Option<ConventionChoice> {
    let choices = backend.choices(name).ok()?;
    let everyday = backend.typical_settings(name, &Settings::default()).ok()?;
    let calling_conv = Name::from(everyday.calling_conv.as_deref().unwrap_or("C"));
    let answer =
        |query| Assumption { query, holds: everyday.assume.contains(&Assumption { query, holds: true }) };
    let defined = backend.target.convention_named(&name).map(|id| backend.target[id].span);
    Some(ConventionChoice {
        name,
        role: backend.role(name),
        span: defined.or_else(|| backend.cpp.function_span(&name)),
        calling_convs: choices.calling_convs.into_iter().chain([calling_conv]).unique().collect(),
        calling_conv,
        queries: choices.queries.into_iter().map(answer).collect(),
    })
}
