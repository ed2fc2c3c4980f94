//! Rewrites a condition in few words, by way of its truth table.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::logic::{all, any, not, size, substitute};
use crate::call::Condition;
use crate::span::Name;

/// A formula over more tests than this, calling conventions aside, stays as it is.
const MAX_TESTS: usize = 12;
const MAX_IDS: usize = 64;

type Tests = IndexSet<Condition, FxBuildHasher>;

/// A case for each group of calling conventions that `condition` treats alike. It is `NEVER` only
/// if nothing satisfies it, and always so unless the formula is large.
pub fn simplify(condition: &Condition) -> Condition {
    let Some(ids) = ids(condition) else { return condition.clone() };
    let mut minimized = FxHashMap::default();
    let mut for_id = |id| minimized.entry(given_id(condition, id)).or_insert_with_key(minimize).clone();
    let otherwise = for_id(None);
    let mut cases: IndexMap<Condition, Vec<Condition>> = IndexMap::new();
    for id in ids {
        cases.entry(for_id(Some(id))).or_default().push(Condition::CallingConv(id));
    }
    cases.shift_remove(&otherwise);
    let otherwise = all([not(any(cases.values().flatten().cloned())), otherwise]);
    any(cases.into_iter().map(|(rest, ids)| all([any(ids), rest])).chain([otherwise]))
}

/// A large formula is taken to be possible.
pub fn is_possible(condition: &Condition) -> bool {
    let has_row = |rest: Condition| {
        let tests = tests(&rest);
        tests.len() > MAX_TESTS || table(&rest, &tests).any(|word| word != 0)
    };
    let Some(ids) = ids(condition) else { return true };
    ids.into_iter().map(Some).chain([None]).any(|id| has_row(given_id(condition, id)))
}

fn tests(condition: &Condition) -> Tests {
    let mut tests = Tests::default();
    condition.visit_tests(&mut |test, _| tests.extend([test.clone()]));
    tests
}

/// The calling conventions that it names, unless they are too many.
fn ids(condition: &Condition) -> Option<Vec<Name>> {
    let id = |test| if let Condition::CallingConv(id) = test { Some(id) } else { None };
    Some(Vec::from_iter(tests(condition).into_iter().filter_map(id))).filter(|ids| ids.len() <= MAX_IDS)
}

/// `None` is any calling convention that it does not name.
fn given_id(condition: &Condition, chosen: Option<Name>) -> Condition {
    substitute(condition, &|test| match test {
        Condition::CallingConv(id) => Some(Some(*id) == chosen),
        _ => None,
    })
}

fn table(condition: &Condition, tests: &Tests) -> impl Iterator<Item = u64> {
    (0..(1usize << tests.len()).div_ceil(64)).map(|word| rows(condition, tests, word))
}

fn minimize(condition: &Condition) -> Condition {
    let tests = tests(condition);
    if tests.len() > MAX_TESTS || tests.len() == size(condition) {
        return condition.clone();
    }
    let words: Vec<u64> = table(condition, &tests).collect();
    let table: Vec<bool> = (0..1 << tests.len()).map(|row| words[row / 64] >> (row % 64) & 1 == 1).collect();
    let (shorter, _) = cover(&table, &table, &Vec::from_iter(tests));
    if size(&shorter) <= size(condition) { shorter } else { condition.clone() }
}

/// The 64 rows of the truth table that start at `64 * word`. The last test is the lowest bit of a row.
fn rows(condition: &Condition, tests: &Tests, word: usize) -> u64 {
    match condition {
        Condition::Not(inner) => !rows(inner, tests, word),
        Condition::All(terms) => terms.iter().fold(!0, |all, term| all & rows(term, tests, word)),
        Condition::Any(terms) => terms.iter().fold(0, |any, term| any | rows(term, tests, word)),
        test => match tests.len() - 1 - tests.get_index_of(test).unwrap_or_default() {
            bit @ 0..6 => !(u64::MAX / ((1 << (1 << bit)) + 1)),
            bit if word >> (bit - 6) & 1 == 1 => !0,
            _ => 0,
        },
    }
}

/// Minato and Morreale's irredundant cover: a formula that holds in all rows that are `needed` and
/// in none that is not `allowed`, with its table.
fn cover(needed: &[bool], allowed: &[bool], tests: &[Condition]) -> (Condition, Vec<bool>) {
    if !needed.contains(&true) {
        return (Condition::NEVER, needed.to_vec());
    }
    let Some((test, rest)) = tests.split_first().filter(|_| allowed.contains(&false)) else {
        return (Condition::ALWAYS, allowed.to_vec());
    };
    let zip = |a: &[bool], b: &[bool], join: fn(bool, bool) -> bool| -> Vec<bool> {
        a.iter().zip(b).map(|(&a, &b)| join(a, b)).collect()
    };
    let without = |a: &[bool], b: &[bool]| zip(a, b, |a, b| a & !b);
    let either = |a: &[bool], b: &[bool]| zip(a, b, |a, b| a | b);
    let (needed_off, needed_on) = needed.split_at(needed.len() / 2);
    let (allowed_off, allowed_on) = allowed.split_at(needed.len() / 2);
    let (off, off_rows) = cover(&without(needed_off, allowed_on), allowed_off, rest);
    let (on, on_rows) = cover(&without(needed_on, allowed_off), allowed_on, rest);
    let left = either(&without(needed_off, &off_rows), &without(needed_on, &on_rows));
    let (both, both_rows) = cover(&left, &zip(allowed_off, allowed_on, |a, b| a & b), rest);
    let formula = any([all([test.clone(), on]), all([not(test.clone()), off]), both]);
    (formula, [either(&off_rows, &both_rows), either(&on_rows, &both_rows)].concat())
}
