//! What an editor's layout preview needs: the conventions to choose from, and any layout.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;

use super::OpenFile;
use super::machines::made;
use crate::backend::{Backend, Example, Wish};
use crate::call::{Assumption, Machine, Role};
use crate::config::{MachineChoice, Settings, values};
use crate::layout::Layout;
use crate::repro::calling_conv_of;
use crate::span::{Name, Span, Spanned};
use crate::target::Target;
use crate::types::{Direction, Function};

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

/// Which call a preview is of, besides what a `PreviewRequest` says.
#[derive(Clone, Copy, Debug, Default)]
pub struct CallChoice<'a> {
    /// In place of the selected one.
    pub machine: Option<&'a Machine>,
    pub is_results: bool,
    /// The backend as it was in this Git revision.
    pub revision: Option<&'a str>,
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
        offset
            .and_then(|offset| self.convention_around(offset))
            .or_else(|| self.backend()?.convention(None).ok())
    }

    pub fn convention_around(&self, offset: usize) -> Option<Name> {
        let mut all = self.backends().iter().flat_map(|backend| &backend.target.conventions);
        all.find(|it| it.definition.contains(self.point(offset))).map(|convention| convention.name)
    }

    pub fn preview(&self, request: PreviewRequest) -> Result<Preview, PreviewError> {
        self.preview_of(request, CallChoice::default())
    }

    pub fn preview_of(&self, request: PreviewRequest, call: CallChoice) -> Result<Preview, PreviewError> {
        let backends = self.loaded().as_ref().map_err(refusal)?;
        let knowing = backends.iter().find_or_first(|backend| backend.convention(request.convention).is_ok());
        let current = knowing.ok_or_else(|| refusal("this file belongs to no backend"))?;
        let past = call.revision.map(|it| self.backend_at(current, it)).transpose().map_err(refusal)?;
        let backend = &**past.as_ref().unwrap_or(current);
        let (wish, note) = self.wish_of(backend, request, call)?;
        let typed =
            request.signature.map(|text| Function::typed(text, &backend.target.opaque_types)).transpose();
        let typed =
            typed.map_err(|error| PreviewError { message: error.message, range: Some(error.range) })?;
        let settings = settings_of(backend, &wish, request, typed.as_ref())?;
        let examples = backend.summary_for(&wish, &settings).map_err(refusal)?.examples;
        let setup = backend.setup_for(&wish, &settings).map_err(refusal)?;
        let signature = match typed {
            Some(function) if setup.lowering.direction == Direction::Results => function.results,
            Some(function) => function.parameters,
            None => examples.first().map(|example| example.layout.signature.clone()).unwrap_or_default(),
        };
        let mut layout = setup.lay_out(&signature).map_err(refusal)?;
        layout.notes.extend(note);
        Ok(Preview { layout, examples, target: backend.target.clone() })
    }

    /// With a note if the machine and the convention do not go together. The one that is asked for then wins.
    fn wish_of(
        &self,
        backend: &Backend,
        request: PreviewRequest,
        call: CallChoice,
    ) -> Result<(Wish, Option<String>), PreviewError> {
        let named =
            request.convention.map(|name| backend.convention(Some(name))).transpose().map_err(refusal)?;
        let is_picked_by_lowering = !backend.machines.list.is_empty() && request.assume.is_empty();
        let convention =
            named.or_else(|| backend.main_convention(call.is_results).filter(|_| !is_picked_by_lowering));
        let is_results =
            named.map_or(call.is_results, |name| call.is_results || backend.is_for_results(name));
        let Some(machine) = call.machine.filter(|it| backend.factory.is_real || !it.is_empty()) else {
            let note = convention.and_then(|name| self.other_machine_note(backend, name));
            return Ok((Wish { is_results, ..self.wish(backend, convention) }, note));
        };
        let instance = made(backend, machine).map_err(refusal)?;
        let unreached = convention.filter(|&name| !backend.is_reached_on(name, &instance));
        let note = unreached
            .map(|name| format!("No call comes to {name} on this machine; this is what its lowering picks."));
        let machine = MachineChoice::exactly(machine.clone());
        Ok((Wish { convention: convention.filter(|_| unreached.is_none()), is_results, machine }, note))
    }
}

fn settings_of(
    backend: &Backend,
    wish: &Wish,
    request: PreviewRequest,
    typed: Option<&Function>,
) -> Result<Settings, PreviewError> {
    let of_keyword = |keyword: &str| {
        calling_conv_of(keyword, backend)
            .map(|id| id.to_string())
            .ok_or(format!("`{keyword}` is no calling convention that cclint knows"))
    };
    let pasted = || typed?.calling_conv.as_deref().map(of_keyword);
    let chosen = Settings {
        calling_conv: request
            .calling_conv
            .map(values::calling_conv)
            .or_else(pasted)
            .transpose()
            .map_err(refusal)?,
        assume: request.assume.iter().map(|text| values::assumption(text)).try_collect().map_err(refusal)?,
        ..Settings::default()
    };
    // Laid over the everyday call, so that turning one query off turns no other on.
    let everyday = wish.convention.map(|name| backend.typical_settings(name, &Settings::default()));
    Ok(everyday.transpose().map_err(refusal)?.unwrap_or_default().overridden_by(&chosen))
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
