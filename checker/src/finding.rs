//! What cclint has to say, as plain data.

use crate::call::Selector;
use crate::layout::{Layout, Place};
use crate::span::{Name, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Level {
    Note,
    Warning,
    Error,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confidence {
    /// All that it rests on was evaluated.
    Proved,
    /// It rests on a guess, which its message names.
    Assumed,
}

impl Confidence {
    pub fn name(self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Assumed => "assumed",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub lint: &'static str,
    pub level: Level,
    pub confidence: Confidence,
    /// A note on something that the author has most likely chosen. It is shown only if asked for.
    pub is_pedantic: bool,
    pub message: String,
    pub span: Span,
    pub convention: Option<Name>,
    pub related: Vec<Label>,
    pub help: Option<String>,
    /// The shortest signature that shows the fault, with the layout that it gets.
    pub witness: Option<Box<Layout>>,
    /// The one under which the witness shows the fault.
    pub selector: Selector,
    /// The first is the one that `--fix` applies.
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<Edit>,
    pub changes_abi: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Finding {
    pub fn new(lint: &'static str, level: Level, span: Span, message: impl Into<String>) -> Self {
        Self {
            lint,
            level,
            confidence: Confidence::Proved,
            is_pedantic: false,
            message: message.into(),
            span,
            convention: None,
            related: Vec::new(),
            help: None,
            witness: None,
            selector: Selector::SelectionDag,
            fixes: Vec::new(),
        }
    }

    pub fn label(mut self, span: Span, message: impl Into<String>) -> Self {
        self.related.push(Label { span, message: message.into() });
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// For a finding whose message already says that it is a guess. Only what is proved is an error.
    pub fn guessed(self) -> Self {
        Self { confidence: Confidence::Assumed, level: self.level.min(Level::Warning), ..self }
    }

    pub fn assuming(self, guess: impl std::fmt::Display) -> Self {
        Self { message: format!("{} (assuming {guess})", self.message), ..self }.guessed()
    }

    pub fn pedantic_if(self, is_chosen: bool) -> Self {
        Self { is_pedantic: is_chosen && self.level == Level::Note, ..self }
    }

    pub fn within(self, convention: Name) -> Self {
        Self { convention: Some(convention), ..self }
    }

    pub fn shown_by(self, witness: impl Into<Option<Layout>>) -> Self {
        Self { witness: witness.into().map(Box::new), ..self }
    }

    /// Adds nothing where the text cannot be edited mechanically.
    pub fn under(self, selector: Selector) -> Self {
        Self { selector, ..self }
    }

    pub fn fix(mut self, fix: Option<Fix>) -> Self {
        self.fixes.extend(fix);
        self
    }

    /// Every place that it names.
    pub(crate) fn spans_mut(&mut self) -> impl Iterator<Item = &mut Span> {
        let parts = self.witness.iter_mut().flat_map(|it| &mut it.arguments).flat_map(|it| &mut it.parts);
        itertools::chain!(
            [&mut self.span],
            self.related.iter_mut().map(|label| &mut label.span),
            self.fixes.iter_mut().flat_map(|fix| &mut fix.edits).map(|edit| &mut edit.span),
            parts.flat_map(|part| &mut part.trace).map(|step| &mut step.rule),
        )
    }

    /// All its sentences.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &String> {
        let witness = self.witness.iter();
        let reasons = witness
            .clone()
            .flat_map(|it| it.parts())
            .filter_map(|part| if let Place::Unknown(reason) = &part.place { Some(reason) } else { None });
        let labels = self.related.iter().map(|label| &label.message);
        itertools::chain!([&self.message], &self.help, labels, witness.flat_map(|it| &it.notes), reasons)
    }
}

impl Fix {
    /// One that changes no layout.
    pub fn safe(title: impl Into<String>, edits: Option<Vec<Edit>>) -> Option<Self> {
        Some(Self { title: title.into(), edits: edits?, changes_abi: false })
    }

    pub fn changing_abi(title: impl Into<String>, edits: Option<Vec<Edit>>) -> Option<Self> {
        Some(Self { changes_abi: true, ..Self::safe(title, edits)? })
    }
}
