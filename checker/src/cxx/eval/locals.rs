//! The variables in scope. A lowering function has scores of them, and most names in it mean none.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::Place;
use crate::span::Name;

const BUCKETS: usize = 128;

/// A stack with a hash index. A variable's number is one more than its position, and 0 is none.
pub(super) struct Locals {
    stack: Vec<Local>,
    latest: [u32; BUCKETS],
}

struct Local {
    name: Name,
    place: Place,
    /// The variable before it in its bucket.
    earlier: u32,
}

#[inline]
fn bucket(name: Name) -> usize {
    FxBuildHasher.hash_one(name) as usize % BUCKETS
}

impl Locals {
    pub(super) fn new() -> Self {
        Self { stack: Vec::with_capacity(32), latest: [0; BUCKETS] }
    }

    pub(super) fn len(&self) -> usize {
        self.stack.len()
    }

    #[inline]
    pub(super) fn push(&mut self, name: Name, place: Place) {
        let earlier = std::mem::replace(&mut self.latest[bucket(name)], self.stack.len() as u32 + 1);
        self.stack.push(Local { name, place, earlier });
    }

    #[inline]
    pub(super) fn truncate(&mut self, count: usize) {
        while self.stack.len() > count
            && let Some(local) = self.stack.pop()
        {
            self.latest[bucket(local.name)] = local.earlier;
        }
    }

    /// The latest of this name, from position `first` on.
    #[inline]
    pub(super) fn find(&self, name: Name, first: usize) -> Option<Place> {
        let mut number = self.latest[bucket(name)] as usize;
        while number > first {
            let local = &self.stack[number - 1];
            if local.name == name {
                return Some(local.place);
            }
            number = local.earlier as usize;
        }
        None
    }

    pub(super) fn since(&self, first: usize) -> Vec<(Name, Place)> {
        self.stack[first..].iter().map(|local| (local.name, local.place)).collect()
    }
}
