//! Tells apart classes that serve different subtargets.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::reader::Reader;
use super::reader::logic::{any, not};
use crate::call::Condition;

/// Classes of which only one serves a subtarget, such as two subclasses of `TargetLowering`.
pub struct Alternatives<'a>(Vec<&'a str>);

impl<'a> Alternatives<'a> {
    /// The class that is named most often counts as the usual one.
    pub fn new(reader: &Reader<'a>, classes: impl Iterator<Item = &'a str>) -> Self {
        let counts = classes.counts();
        if counts.len() < 2 {
            return Self(Vec::new());
        }
        let bases: FxHashSet<_> = counts.keys().flat_map(|class| reader.bases(class)).collect();
        let is_base = |class: &str| bases.contains(class);
        let leaves = counts.keys().copied().filter(|class| !is_base(class));
        Self(leaves.sorted_by_key(|class| (counts[class], *class)).collect())
    }

    pub fn of_lowering(reader: &Reader<'a>) -> Self {
        let places = reader.cpp.occurrences("addRegisterClass");
        let scopes = places.into_iter().filter_map(|place| Some(reader.cpp.enclosing(place)?.scope()));
        let scopes = scopes.collect_vec();
        if scopes.iter().all_equal() {
            return Self(Vec::new());
        }
        Self::new(reader, scopes.into_iter().filter(|scope| !reader.bases(scope).is_empty()))
    }

    pub fn condition(&self, class: &str) -> Condition {
        let query = |class: &&str| Condition::Query(format!("isa<{class}>()").as_str().into());
        match self.0.split_last() {
            Some((usual, others)) if *usual == class => not(any(others.iter().map(query))),
            _ => self.0.iter().find(|other| **other == class).map_or(Condition::ALWAYS, query),
        }
    }
}
