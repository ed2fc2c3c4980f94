//! One file's statements, by the names that they define and derive from.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use cclint_syntax::{Entry, EntryKind, Skim};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::intrinsics;
use super::pattern::{Pattern, is_plain_word};
use crate::sources::SourceFile;
use crate::span::Span;

/// Names are indexed by their hash, which saves copying them.
pub(super) type Key = u64;

pub(crate) fn key(name: &str) -> Key {
    FxBuildHasher.hash_one(name)
}

/// The places where a name may be defined, each apart from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Namespace {
    /// Records and global variables.
    Value,

    Class,
    Multiclass,
    Alias,
}

impl Namespace {
    fn slot(self, name: Key) -> Key {
        name ^ self as Key
    }
}

/// A statement that can be evaluated alone: one that only `let` and `defset` enclose.
#[derive(Debug)]
pub(crate) struct Head {
    pub kind: EntryKind,
    /// The enclosing `let` or `defset`.
    pub group: Option<u32>,
    /// The first head that this one does not enclose.
    pub end: u32,
    /// Its place among the entries of the group or the file.
    child: u32,
    /// The head before it that defines the same name.
    namesake: Option<u32>,
}

#[derive(Debug)]
pub(crate) struct Include {
    pub head: u32,
    pub path: cclint_syntax::Range,
    /// It is inside a loop, a condition or a multiclass, so its statements are not heads.
    pub is_nested: bool,
}

#[derive(Debug)]
pub(crate) struct IndexedFile {
    pub source: Arc<SourceFile>,
    pub skim: Skim,
    pub index: Index,
    /// It has been passed over and has no statements, but may define these.
    pub unindexed_names: Option<Vec<Key>>,
    patterns: OnceLock<Vec<(u32, Pattern)>>,
}

#[derive(Debug, Default)]
pub(crate) struct Index {
    pub heads: Vec<Head>,
    pub includes: Vec<Include>,
    /// The heads whose content the skim cannot tell.
    pub opaque: Vec<u32>,
    /// The heads that define records whose names only evaluation can tell.
    pub generators: Vec<u32>,
    /// The last head that defines each name.
    defining: FxHashMap<Key, u32>,
    /// The `defvar`s that end with the `let` around them.
    scoped: FxHashMap<Key, Vec<u32>>,
    deriving: FxHashMap<Key, SmallVec<[u32; 4]>>,
}

impl IndexedFile {
    pub(crate) fn new(source: Arc<SourceFile>, passes_over_intrinsics: bool) -> Self {
        let unindexed_names = passes_over_intrinsics.then(|| intrinsics::names_in(&source)).flatten();
        let skim = if unindexed_names.is_some() { Skim::default() } else { Skim::new(&source.text) };
        let mut index = Index::default();
        let (heads, names) = count_heads(&skim.entries);
        index.heads.reserve_exact(heads);
        index.defining.reserve(names);
        index.add_heads(&source.text, &skim, &skim.entries, None);
        Self { source, skim, index, unindexed_names, patterns: OnceLock::new() }
    }

    pub(crate) fn entry(&self, head: u32) -> &Entry {
        let Head { group, child, .. } = self.index.heads[head as usize];
        &group.map_or(&self.skim.entries, |group| &self.entry(group).children)[child as usize]
    }

    pub(crate) fn name(&self, head: u32) -> &str {
        self.text(self.entry(head).name)
    }

    pub(crate) fn text(&self, range: cclint_syntax::Range) -> &str {
        range.of(&self.source.text)
    }

    pub(crate) fn span(&self, range: cclint_syntax::Range) -> Span {
        Span::new(self.source.id, range.bytes())
    }

    pub(crate) fn heads(&self) -> Range<u32> {
        0..self.index.heads.len() as u32
    }

    /// How many heads at the start are as in an earlier version, in their text and in their place.
    pub(crate) fn heads_as_in(&self, earlier: &Self) -> u32 {
        let texts = self.source.text.bytes().zip(earlier.source.text.bytes());
        let alike = texts.take_while(|(now, before)| now == before).count();
        let outline = |file: &Self, head: u32| {
            let Head { kind, group, end, .. } = file.index.heads[head as usize];
            (kind, group, end, file.entry(head).range)
        };
        let both = self.heads().take(earlier.index.heads.len());
        let is_kept = |&head: &u32| {
            (self.entry(head).range.end as usize) < alike && outline(self, head) == outline(earlier, head)
        };
        both.take_while(is_kept).count() as u32
    }

    /// The last first.
    pub(crate) fn defining(&self, namespace: Namespace, name: Key) -> impl Iterator<Item = u32> {
        let last = self.index.defining.get(&namespace.slot(name)).copied();
        std::iter::successors(last, |&head| self.index.heads[head as usize].namesake)
    }

    /// The heads in which something derives directly from this class or multiclass.
    pub(crate) fn deriving(&self, parent: Key) -> &[u32] {
        self.index.deriving.get(&parent).map_or(&[], |heads| heads)
    }

    /// Every class and multiclass that something here derives from directly, with the heads that do.
    pub(crate) fn parents(&self) -> impl Iterator<Item = (Key, &[u32])> {
        self.index.deriving.iter().map(|(&parent, heads)| (parent, &heads[..]))
    }

    /// The heads that may define a record of this name without spelling it out, each with its fit.
    pub(crate) fn generating(&self, name: &str) -> impl Iterator<Item = (u32, usize)> {
        let patterns = self.patterns.get_or_init(|| {
            let patterns_of = |&head: &u32| {
                let is_variable = |word: &str| !self.index.scoped(word).is_empty();
                let patterns = Pattern::all_in(&self.source.text, self.entry(head), &is_variable);
                patterns.into_iter().map(move |pattern| (head, pattern))
            };
            self.index.generators.iter().flat_map(patterns_of).collect()
        });
        patterns.iter().filter_map(move |(head, pattern)| Some((*head, pattern.fit(name)?)))
    }
}

/// All of them, and those that may define a name.
fn count_heads(entries: &[Entry]) -> (usize, usize) {
    entries.iter().fold((0, 0), |(heads, names), entry| {
        let (inner_heads, inner_names) = match entry.kind {
            EntryKind::Let | EntryKind::Defset => count_heads(&entry.children),
            _ => (0, 0),
        };
        let is_named = !entry.name.is_empty() && entry.kind != EntryKind::Defm;
        (heads + 1 + inner_heads, names + usize::from(is_named) + inner_names)
    })
}

impl Index {
    fn add_heads(&mut self, text: &str, skim: &Skim, entries: &[Entry], group: Option<u32>) {
        for (child, entry) in (0..).zip(entries) {
            let head = self.heads.len() as u32;
            self.heads.push(Head { kind: entry.kind, group, end: head + 1, child, namesake: None });
            self.add_name(entry.name.of(text), head);
            match entry.kind {
                EntryKind::Let | EntryKind::Defset => {
                    self.add_heads(text, skim, &entry.children, Some(head));
                    self.heads[head as usize].end = self.heads.len() as u32;
                }
                EntryKind::Include => {
                    self.includes.push(Include { head, path: entry.name, is_nested: false })
                }
                _ => self.add_contents(text, skim, entry, head),
            }
        }
    }

    fn add_name(&mut self, name: &str, head: u32) {
        let namespace = match self.heads[head as usize].kind {
            EntryKind::Def if is_plain_word(name) && self.scoped(name).is_empty() => Namespace::Value,
            EntryKind::Def | EntryKind::Defm if name.is_empty() => return,
            EntryKind::Def | EntryKind::Defm | EntryKind::Foreach | EntryKind::If => {
                return self.generators.push(head);
            }
            EntryKind::Defvar if self.scope_of(head).is_some() => {
                return self.scoped.entry(key(name)).or_default().push(head);
            }
            EntryKind::Defvar | EntryKind::Defset => Namespace::Value,
            EntryKind::Class => Namespace::Class,
            EntryKind::Multiclass => Namespace::Multiclass,
            EntryKind::Deftype => Namespace::Alias,
            _ => return,
        };

        self.heads[head as usize].namesake = self.defining.insert(namespace.slot(key(name)), head);
    }

    pub(crate) fn scoped(&self, name: &str) -> &[u32] {
        if self.scoped.is_empty() { &[] } else { self.scoped.get(&key(name)).map_or(&[], |heads| heads) }
    }

    /// The innermost `let` around a head.
    pub(crate) fn scope_of(&self, head: u32) -> Option<u32> {
        let group = |&head: &u32| self.heads[head as usize].group;
        std::iter::successors(group(&head), group)
            .find(|&group| self.heads[group as usize].kind == EntryKind::Let)
    }

    fn add_contents(&mut self, text: &str, skim: &Skim, entry: &Entry, head: u32) {
        for parent in skim.parents(entry) {
            let heads = self.deriving.entry(key(parent.of(text))).or_default();
            if heads.last() != Some(&head) {
                heads.push(head);
            }
        }
        if entry.kind == EntryKind::Include {
            self.includes.push(Include { head, path: entry.name, is_nested: true });
        }
        if matches!(entry.kind, EntryKind::Include | EntryKind::Junk) {
            self.opaque.push(head);
        }
        for child in &entry.children {
            self.add_contents(text, skim, child, head);
        }
    }
}
