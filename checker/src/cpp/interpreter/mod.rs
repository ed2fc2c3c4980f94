//! Runs `CCIf` predicates, `CCCustom` handlers and conventions written in C++ on a `CallState`.

use std::sync::Arc;

use super::source::CppSources;
use crate::call::Condition;
use crate::span::Span;
use crate::state::CallState;
use crate::target::Target;
use crate::types::Part;

/// Why C++ gave no result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Stop {
    /// It called `report_fatal_error` or its kin: a deliberate refusal.
    Abort { message: String, span: Option<Span> },
    /// It is missing or leaves the subset. The reason names the construct and its line.
    Unknown { reason: String, span: Option<Span> },
}

/// A `CCIf` string, ready to run.
#[derive(Clone, Debug)]
pub enum Predicate {
    /// Wherever the text allows it, since this form is fast and lints can look inside.
    Simple(Condition),
    Code(Arc<Expression>),
}

#[derive(Debug)]
pub struct Expression {}

/// A handler or a convention, with everything that it calls.
#[derive(Debug)]
pub struct Function {}

#[derive(Debug)]
pub struct Interpreter {}

impl Interpreter {
    pub fn new(_cpp: Arc<CppSources>) -> Self {
        Self {}
    }

    /// Cached by text. Text that cannot be read is an opaque query about the part.
    pub fn predicate(&self, _text: &str) -> Predicate {
        todo!()
    }

    /// Cached by name.
    pub fn function(&self, _name: &str) -> Result<Arc<Function>, Stop> {
        todo!()
    }
}

impl Expression {
    pub fn holds(&self, _part: &Part, _state: &mut CallState<'_>) -> Result<bool, Stop> {
        todo!()
    }
}

impl Function {
    /// The name in its definition.
    pub fn span(&self) -> Span {
        todo!()
    }

    /// A hash of its code and of all that it calls, blind to position and comments.
    pub fn fingerprint(&self) -> u64 {
        todo!()
    }

    /// What exploration must try in order to reach every path.
    pub fn mentions(&self, _target: &Target) -> Mentions {
        todo!()
    }

    /// Gives what the C++ returns. Parameters taken by reference write through to `part`.
    pub fn run(&self, _part: &mut Part, _state: &mut CallState<'_>) -> Result<bool, Stop> {
        todo!()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Mentions {
    pub types: Vec<crate::types::ValueType>,
    pub registers: Vec<crate::target::RegisterId>,
    pub flags: crate::types::Flags,
    pub queries: Vec<crate::call::Query>,
    pub calling_convs: Vec<crate::span::Name>,
}
