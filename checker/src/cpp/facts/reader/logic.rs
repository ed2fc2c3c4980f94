//! Builds conditions and keeps them small. `Not` only ever stands before a plain test.

pub use super::minimize::{is_possible, simplify};
use crate::call::Condition;

/// A formula with more tests than this becomes one opaque query.
const MAX_TESTS: usize = 1000;

pub fn constant(holds: bool) -> Condition {
    if holds { Condition::ALWAYS } else { Condition::NEVER }
}

/// Stands for whatever was too large to work out.
pub fn intricate() -> Condition {
    Condition::Query("an intricate condition".into())
}

pub fn not(condition: Condition) -> Condition {
    match condition {
        Condition::Not(inner) => *inner,
        Condition::All(terms) => Condition::Any(terms.into_iter().map(not).collect()),
        Condition::Any(terms) => Condition::All(terms.into_iter().map(not).collect()),
        test => Condition::Not(Box::new(test)),
    }
}

/// Takes no more terms once the answer is known, so those need not be read.
pub fn all(terms: impl IntoIterator<Item = Condition>) -> Condition {
    join(true, terms.into_iter())
}

pub fn any(terms: impl IntoIterator<Item = Condition>) -> Condition {
    join(false, terms.into_iter())
}

fn join(is_all: bool, terms: impl Iterator<Item = Condition>) -> Condition {
    let mut kept = Vec::new();
    for term in terms {
        match term {
            Condition::All(inner) if is_all => kept.extend(inner),
            Condition::Any(inner) if !is_all => kept.extend(inner),
            term if term == constant(!is_all) => return term,
            term => kept.push(term),
        }
    }
    match kept.len() {
        1 => kept.remove(0),
        _ if kept.iter().map(size).sum::<usize>() > MAX_TESTS => intricate(),
        _ if is_all => Condition::All(kept),
        _ => Condition::Any(kept),
    }
}

pub(super) fn size(condition: &Condition) -> usize {
    match condition {
        Condition::All(terms) | Condition::Any(terms) => terms.iter().map(size).sum(),
        _ => 1,
    }
}

/// Settles the tests that `answer` knows.
pub fn substitute(condition: &Condition, answer: &dyn Fn(&Condition) -> Option<bool>) -> Condition {
    replace(condition, &|test| answer(test).map(constant))
}

pub fn replace(condition: &Condition, with: &dyn Fn(&Condition) -> Option<Condition>) -> Condition {
    match condition {
        Condition::Not(inner) => not(replace(inner, with)),
        Condition::All(terms) => all(terms.iter().map(|term| replace(term, with))),
        Condition::Any(terms) => any(terms.iter().map(|term| replace(term, with))),
        test => with(test).unwrap_or_else(|| test.clone()),
    }
}

/// What is left if every query goes the way that helps.
pub fn without_queries(condition: Condition) -> Condition {
    match condition {
        Condition::All(terms) => all(terms.into_iter().map(without_queries)),
        Condition::Any(terms) => any(terms.into_iter().map(without_queries)),
        test if has_query(&test) => Condition::ALWAYS,
        test => test,
    }
}

pub fn has_query(condition: &Condition) -> bool {
    condition.tests(|test| matches!(test, Condition::Query(_)))
}
