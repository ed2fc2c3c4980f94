//! How the subtarget's queries relate to each other. Elsewhere they count as independent.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Reader;
use super::logic::{any, replace};
use crate::call::{Condition, Query};
use crate::cpp::source::{CppSources, Definition, Kind, Scanner};

/// How many queries deep a definition is followed.
const MAX_EXPANSIONS: usize = 3;

/// The methods without parameters of the subtarget classes.
pub struct Subtarget<'a> {
    methods: FxHashMap<&'a str, Definition<'a>>,
    /// For `isLinux() { return Triple.isOSLinux(); }`, from `isOSLinux` to `isLinux`.
    wrappers: FxHashMap<&'a str, &'a str>,
}

impl<'a> Subtarget<'a> {
    pub fn new(cpp: &'a CppSources) -> Self {
        let is_method = |it: &Definition<'_>| {
            it.kind() == Kind::Function
                && it.scope().ends_with("Subtarget")
                && it.parameters().range().len() == 2
        };
        let methods = cpp.definitions_in("Subtarget").filter(is_method).collect_vec();
        let wrappers = methods.iter().rev().filter_map(|&it| Some((wrapped(it)?, it.name()))).collect();
        Self { methods: methods.into_iter().map(|it| (it.name(), it)).collect(), wrappers }
    }

    pub fn mentions(&self, name: &str) -> bool {
        let is_in = |method: &Definition<'_>| method.name() == name || !method.occurrences(name).is_empty();
        self.methods.values().any(is_in)
    }

    /// The name by which a `CCIf` would know this query.
    pub fn name_for<'n>(&self, name: &'n str) -> &'n str
    where
        'a: 'n,
    {
        self.wrappers.get(name).filter(|_| !self.methods.contains_key(name)).copied().unwrap_or(name)
    }
}

fn wrapped(method: Definition<'_>) -> Option<&str> {
    let tokens = Scanner::new(&method.file().text, method.body().range());
    match tokens.map(|token| token.text).take(16).collect_vec()[..] {
        ["{", "return", _, ".", name, "(", ")", ";", "}"]
        | ["{", "return", _, "(", ")", ".", name, "(", ")", ";", "}"] => Some(name),
        _ => None,
    }
}

impl Reader<'_> {
    /// Lets each query hold also where its definition does, if that is in terms of `known` ones.
    pub fn relate(&self, condition: &Condition, known: &FxHashSet<Query>) -> Condition {
        let is_foreign = |it: &Condition| !matches!(it, Condition::Query(other) if known.contains(other));
        let widen = |test: &Condition| {
            let Condition::Query(query) = test else { return None };
            let meaning = self.meaning(*query, known, MAX_EXPANSIONS)?;
            (meaning.tests(|_| true) && !meaning.tests(is_foreign)).then(|| any([test.clone(), meaning]))
        };
        replace(&replace(condition, &widen), &widen)
    }

    fn meaning(&self, query: Query, known: &FxHashSet<Query>, depth: usize) -> Option<Condition> {
        let method = *self.subtarget.methods.get(query.strip_suffix("()")?)?;
        let (depth, function) = (depth.checked_sub(1)?, self.function(method));
        Some(replace(&self.returned(&self.frame(&function)).truth()?, &|test| match test {
            Condition::Query(inner) if !known.contains(inner) => self.meaning(*inner, known, depth),
            _ => None,
        }))
    }
}
