//! Why a value could not be computed, and the checked views of values that say so.

use std::sync::Arc;

use super::limits::{MAX_ELEMENTS, MAX_STRING_BYTES};
use super::{Dag, Data, Value};
use crate::finding::{Finding, Level};
use crate::span::{Name, Span};

pub(super) const SYNTAX: &str = "syntax";
pub(super) const UNDEFINED_NAME: &str = "undefined-name";
pub(super) const INVALID_DEFINITION: &str = "invalid-definition";
pub(super) const MISSING_INCLUDE: &str = "missing-include";

pub(super) fn error(lint: &'static str, span: Span, message: impl Into<String>) -> Finding {
    Finding::new(lint, Level::Error, span, message)
}

pub(super) type Evaluated<T> = Result<T, Fault>;

/// llvm-tblgen leaves an operation that fails unresolved, and objects only if the result is used.
/// So a fault becomes a finding only when its error value ends up in a record or steers a statement.
#[derive(Debug)]
pub(super) struct Fault {
    pub span: Span,
    /// Missing if the cause has been dealt with.
    pub problem: Option<Box<Problem>>,
}

impl Fault {
    pub(super) fn new(span: Span, message: impl Into<String>) -> Self {
        error(INVALID_DEFINITION, span, message).into()
    }

    pub(super) fn silent(span: Span) -> Self {
        Self { span, problem: None }
    }
}

impl<P: Into<Problem>> From<P> for Fault {
    fn from(problem: P) -> Self {
        let problem = problem.into();
        Self { span: problem.finding.span, problem: Some(Box::new(problem)) }
    }
}

/// A finding that may still lack its explanation.
#[derive(Clone, Debug)]
pub(super) struct Problem {
    pub finding: Finding,
    /// A record that was not found, and the class expected of it. Only when all else has been evaluated
    /// is it safe to look for it further on.
    pub unknown: Option<(Name, Option<Name>)>,
}

impl From<Finding> for Problem {
    fn from(finding: Finding) -> Self {
        Self { finding, unknown: None }
    }
}

pub(super) fn check_length(length: usize, span: Span) -> Evaluated<()> {
    if length > MAX_ELEMENTS {
        return Err(Fault::new(span, format!("this has more than {MAX_ELEMENTS} elements, the limit")));
    }
    Ok(())
}

pub(super) fn check_string_size(bytes: usize, span: Span) -> Evaluated<()> {
    if bytes > MAX_STRING_BYTES {
        return Err(Fault::new(
            span,
            format!("this string is longer than {MAX_STRING_BYTES} bytes, the limit"),
        ));
    }
    Ok(())
}

impl Value {
    pub(super) fn expect_int(&self) -> Evaluated<i64> {
        self.as_int().ok_or_else(|| self.is_not("an integer"))
    }

    pub(super) fn expect_string(&self) -> Evaluated<&Arc<str>> {
        match &self.data {
            Data::String(text) => Ok(text),
            _ => Err(self.is_not("a string")),
        }
    }

    pub(super) fn expect_list(&self) -> Evaluated<&[Value]> {
        self.as_list().ok_or_else(|| self.is_not("a list"))
    }

    pub(super) fn expect_dag(&self) -> Evaluated<&Dag> {
        self.as_dag().ok_or_else(|| self.is_not("a dag"))
    }

    pub(super) fn is_not(&self, expected: &str) -> Fault {
        match self.data {
            Data::Error => Fault::silent(self.span),
            _ => Fault::new(self.span, format!("expected {expected}, found {}", self.kind())),
        }
    }

    pub(super) fn kind(&self) -> &'static str {
        match self.data {
            Data::Unset | Data::Error => "an unset value",
            Data::Int(_) => "an integer",
            Data::Bits(_) => "bits",
            Data::String(_) => "a string",
            Data::List(_) => "a list",
            Data::Dag(_) => "a dag",
            Data::Record(_) => "a record",
        }
    }

    /// The elements of a list, or the operator and arguments of a dag.
    pub(super) fn children(&self) -> impl Iterator<Item = &Value> {
        let nodes =
            self.as_dag().into_iter().flat_map(|dag| [&dag.operator].into_iter().chain(&dag.arguments));
        self.as_list().unwrap_or_default().iter().chain(nodes.map(|node| &node.value))
    }
}
