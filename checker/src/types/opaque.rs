//! Value types that are only a name and a size, such as `x86mmx` or `iPTR`.

use std::cmp::Ordering;
use std::fmt;
use std::sync::RwLock;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::parallel::{reading, writing};
use crate::span::Name;

static KNOWN: RwLock<IndexSet<(Name, u32), FxBuildHasher>> =
    RwLock::new(IndexSet::with_hasher(FxBuildHasher));

/// An index, since exploration copies types by the million and a name would double their size.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OpaqueType(u32);

impl OpaqueType {
    pub fn new(name: &str, bits: u32) -> Self {
        let mut known = writing(&KNOWN);
        Self(known.insert_full((name.into(), bits)).0 as u32)
    }

    pub fn name(self) -> Name {
        self.name_and_bits().0
    }

    pub fn bits(self) -> u32 {
        self.name_and_bits().1
    }

    fn name_and_bits(self) -> (Name, u32) {
        reading(&KNOWN)[self.0 as usize]
    }
}

/// Not by index, which depends on the thread that comes first.
impl Ord for OpaqueType {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name_and_bits().cmp(&other.name_and_bits())
    }
}

impl PartialOrd for OpaqueType {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for OpaqueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name())
    }
}
