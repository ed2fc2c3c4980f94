//! Interned identifiers.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::{LazyLock, Mutex, PoisonError};

use hashbrown::HashTable;
use internment::Intern;
use rustc_hash::FxBuildHasher;

use crate::recent::Recent;

/// An interned identifier. It hashes by address, so sort before showing a hash map's keys.
#[derive(Clone, Copy, Eq)]
pub struct Name(&'static &'static str);

/// An interned list of names.
pub type Names = Intern<Vec<Name>>;

/// Each with the hash of its text, which `Intern` would work out again whenever the table grows.
static ALL: Mutex<HashTable<(u64, Name)>> = Mutex::new(HashTable::new());

thread_local! {
    static RECENT: Recent<Name, 4096> = const { Recent::new() };
}

impl Name {
    /// The text, which lives for ever.
    #[expect(clippy::should_implement_trait, reason = "the trait cannot give that lifetime")]
    pub fn as_ref(self) -> &'static str {
        self.0
    }

    fn intern(text: &str) -> Self {
        let (hash, mut all) =
            (FxBuildHasher.hash_one(text), ALL.lock().unwrap_or_else(PoisonError::into_inner));
        let new = || (hash, Self(Box::leak(Box::new(&*Box::<str>::leak(text.into())))));
        all.entry(hash, |it| it.0 == hash && *it.1 == *text, |it| it.0).or_insert_with(new).get().1
    }
}

/// The `Name` of a literal, looked up only once.
macro_rules! name {
    ($text:literal) => {{
        static NAME: std::sync::LazyLock<$crate::names::Name> = std::sync::LazyLock::new(|| $text.into());
        *NAME
    }};
}
pub(crate) use name;

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        // Most punctuation is one character, and needs no hashing.
        static CHARACTERS: LazyLock<[Name; 128]> =
            LazyLock::new(|| std::array::from_fn(|code| Name::intern(&char::from(code as u8).to_string())));
        if let &[code] = text.as_bytes() {
            return CHARACTERS[usize::from(code)];
        }
        RECENT.with(|recent| recent.get(text, || Self::intern(text)))
    }
}

impl Default for Name {
    fn default() -> Self {
        "".into()
    }
}

impl PartialEq for Name {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        std::ptr::hash(self.0, hasher);
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(other.0)
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Deref for Name {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.0
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        self
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&**self, f)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&**self, f)
    }
}
