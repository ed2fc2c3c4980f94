//! What is known of one lint.

use crate::backend::{Backend, Placing};
use crate::finding::{Finding, Level};
use crate::span::Span;
use crate::target::RuleId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Input,
    Reachability,
    Coverage,
    Registers,
    Stack,
    SplitValues,
    Variadic,
    Contract,
    Comments,
}

#[derive(Debug)]
pub struct Lint {
    pub name: &'static str,
    pub group: Group,
    /// The level that most of its findings have. The explanation says when one has another.
    pub level: Level,
    /// One sentence of plain text.
    pub summary: &'static str,
    /// Markdown.
    pub explanation: &'static str,
    /// TableGen that shows the fault. A line `// File.ext` starts another file.
    pub bad: &'static str,
    /// The same, mended.
    pub good: &'static str,
    /// Adds nothing for a lint that the loader or the report raises.
    pub(super) check: fn(&Backend) -> Vec<Finding>,
}

impl Group {
    pub fn title(self) -> &'static str {
        match self {
            Self::Input => "Input",
            Self::Reachability => "Reachability",
            Self::Coverage => "Coverage",
            Self::Registers => "Registers",
            Self::Stack => "Stack",
            Self::SplitValues => "Split values and aggregates",
            Self::Variadic => "Variadic calls",
            Self::Contract => "Parts that must agree",
            Self::Comments => "Comments",
        }
    }
}

impl Lint {
    /// Its page of the manual, in Markdown.
    pub fn page(&self) -> String {
        format!("# {}\n\n{}", self.name, self.body())
    }

    pub(super) fn body(&self) -> String {
        let Self { summary, explanation, bad, good, .. } = self;
        let level = self.level.name();
        format!(
            "{summary} Default level: {level}.\n\n{explanation}\n\nFaulty:\n\n```tablegen\n{bad}\n```\n\n\
             Mended:\n\n```tablegen\n{good}\n```\n"
        )
    }

    pub(super) fn at(&self, span: Span, message: impl Into<String>) -> Finding {
        Finding::new(self.name, self.level, span, message)
    }

    /// At the C++ that has placed a part, with the run up to there as its witness.
    pub(super) fn at_placing(&self, placing: Placing<'_>, message: impl Into<String>) -> Finding {
        self.at(placing.step.rule, message).within(placing.run.layout.convention).shown_by(placing.witness())
    }

    pub(super) fn at_rule(&self, backend: &Backend, rule: RuleId, message: impl Into<String>) -> Finding {
        self.at(backend.target[rule].span, message).within(backend.target[rule.convention].name)
    }
}
