//! Runs `CCIf` predicates, `CCCustom` handlers and conventions written in C++ on a `CallState`.
//!
//! `compile` resolves the names in a function and in all that it calls, once; `run` walks the result.

mod api;
mod code;
mod compile;
mod condition;
mod replay;
mod run;
#[cfg(test)]
mod tests;
mod value;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use code::Unit;
use itertools::Itertools;
pub use replay::Replays;
use rustc_hash::FxHashMap;

use super::source::CppSources;
use crate::call::{Condition, Query};
use crate::span::{Name, Span};
use crate::state::CallState;
use crate::target::{RegisterId, Target};
use crate::types::{Flags, Part, ValueType};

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
pub struct Expression {
    unit: Unit,
    /// The whole text, which is asked where the code leaves the subset.
    query: Query,
}

/// A handler or a convention, with everything that it calls.
#[derive(Debug)]
pub struct Function {
    unit: Unit,
    span: Span,
}

/// What exploration must try in order to reach every path.
#[derive(Clone, Debug, Default)]
pub struct Mentions {
    pub types: Vec<ValueType>,
    pub registers: Vec<RegisterId>,
    pub flags: Flags,
    pub queries: Vec<Query>,
    pub calling_convs: Vec<Name>,
}

type Cache<T> = Mutex<FxHashMap<String, T>>;

#[derive(Debug)]
pub struct Interpreter {
    cpp: Arc<CppSources>,
    predicates: Cache<Predicate>,
    functions: Cache<Result<Arc<Function>, Stop>>,
}

impl Interpreter {
    pub fn new(cpp: Arc<CppSources>) -> Self {
        Self { cpp, predicates: Cache::default(), functions: Cache::default() }
    }

    pub fn has_compiled(&self) -> bool {
        !lock(&self.predicates).is_empty() || !lock(&self.functions).is_empty()
    }

    /// Cached by text. Text that cannot be read is an opaque query about the part.
    pub fn predicate(&self, text: &str) -> Predicate {
        cached(&self.predicates, text, || {
            let unit = compile::predicate(&self.cpp, text);
            let query = format!("({})", text.split_whitespace().join(" ")).as_str().into();
            let simple = condition::of_predicate(&unit).map(Predicate::Simple);
            simple.unwrap_or_else(|| Predicate::Code(Expression { unit, query }.into()))
        })
    }

    /// Cached by name.
    pub fn function(&self, name: &str) -> Result<Arc<Function>, Stop> {
        cached(&self.functions, name, || {
            let missing =
                || Stop::Unknown { reason: format!("no C++ definition of `{name}` is found"), span: None };
            let (unit, span) = compile::function(&self.cpp, name).ok_or_else(missing)?;
            Ok(Function { unit, span }.into())
        })
    }
}

fn lock<T>(cache: &Mutex<T>) -> MutexGuard<'_, T> {
    cache.lock().unwrap_or_else(PoisonError::into_inner)
}

fn cached<T: Clone>(cache: &Cache<T>, key: &str, make: impl FnOnce() -> T) -> T {
    let known = lock(cache).get(key).cloned();
    known.unwrap_or_else(|| {
        let made = make();
        lock(cache).entry(key.to_owned()).or_insert(made).clone()
    })
}

impl Expression {
    pub fn holds(&self, part: &Part, state: &mut CallState<'_>) -> Result<bool, Stop> {
        let taken = |state: &CallState<'_>| (state.marked.len(), state.stack_size);
        let before = taken(state);
        match run::run(&self.unit, &mut { *part }, state).0 {
            Err(Stop::Unknown { .. }) if taken(state) == before => Ok(state.call.holds_for_part(self.query)),
            result => result,
        }
    }

    pub fn mentions(&self, target: &Target) -> Mentions {
        self.unit.mentions(target)
    }
}

impl Function {
    /// The name in its definition.
    pub fn span(&self) -> Span {
        self.span
    }

    /// A hash of its code and of all that it calls, blind to position and comments.
    pub fn fingerprint(&self) -> u64 {
        self.unit.fingerprint
    }

    pub fn mentions(&self, target: &Target) -> Mentions {
        self.unit.mentions(target)
    }

    /// Gives what the C++ returns. Parameters taken by reference write through to `part`.
    pub fn run(&self, part: &mut Part, state: &mut CallState<'_>) -> Result<bool, Stop> {
        run::run(&self.unit, part, state).0
    }
}
