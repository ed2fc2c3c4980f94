//! Picks the statements that can contribute a record of a wanted class.

use cclint_syntax::{EntryKind, identifiers};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::index::Key;
use super::{IndexedFile, Namespace, Program, Unit, key};
use crate::span::Span;
use crate::spelling::nearest;

/// The statements whose loss could cost a wanted record.
const KEYWORDS: [&str; 8] = ["include", "class", "def", "multiclass", "defm", "defvar", "let", "foreach"];

pub(crate) struct Selection {
    /// In order.
    pub units: Vec<Unit>,
    /// Those that are there only because a parent of theirs does not exist.
    pub orphans: FxHashSet<Unit>,
}

impl Program {
    /// With no wanted class, every unit.
    pub(crate) fn select(&self, wanted: &[&str]) -> Selection {
        let mut orphans = FxHashSet::default();
        let mut units: Vec<Unit> = if wanted.is_empty() {
            self.units().collect()
        } else {
            let (mut units, family) = self.deriving_from(wanted);
            let hosts: FxHashSet<u32> = units.iter().map(|unit| unit.inclusion).collect();
            let opaque = self.gather(|file| file.index.opaque.iter().copied());
            units.extend(
                opaque.filter(|&unit| hosts.contains(&unit.inclusion) || !self.is_foreign(unit, &family)),
            );
            units.extend(&self.malformed_includes);
            orphans.extend(self.orphans(&hosts, &family));
            units.iter().for_each(|unit| _ = orphans.remove(unit));
            units.into_iter().chain(orphans.iter().copied()).collect()
        };
        units.sort_by_cached_key(|&unit| self.position(unit));
        units.dedup();
        Selection { units, orphans }
    }

    /// Whether it could be a kind of statement that we do not know, about nothing that we want.
    fn is_foreign(&self, unit: Unit, family: &[&str]) -> bool {
        let (file, entry) = (self.file(unit), self.entry(unit));
        let mut words = identifiers(&file.source.text, entry.range).peekable();
        let keyword = words.peek().filter(|word| word.start == entry.range.start);
        entry.kind == EntryKind::Junk
            && keyword.is_some_and(|&word| nearest(file.text(word), KEYWORDS).is_none())
            && !words.any(|word| family.contains(&file.text(word)))
    }

    /// The names of the parents in a unit, and in the statements nested in it.
    pub(crate) fn parents_within(&self, unit: Unit) -> Vec<Span> {
        let (file, mut entries, mut parents) = (self.file(unit), vec![self.entry(unit)], Vec::new());
        while let Some(entry) = entries.pop() {
            parents.extend(file.skim.parents(entry).iter().map(|&name| file.span(name)));
            entries.extend(&entry.children);
        }
        parents
    }

    /// The units in which something derives from one of these classes, in order.
    pub(crate) fn deriving(&self, classes: &[&str]) -> Vec<Unit> {
        let (mut units, _) = self.deriving_from(classes);
        units.sort_by_cached_key(|&unit| self.position(unit));
        units.dedup();
        units
    }

    /// The units that derive from these classes at any remove, and the names of all the classes and
    /// multiclasses on the way. LLVM's own are left until something uses them.
    fn deriving_from<'a>(&'a self, wanted: &[&'a str]) -> (Vec<Unit>, Vec<&'a str>) {
        let mut family = wanted.to_vec();
        let mut seen: FxHashSet<&str> = family.iter().copied().collect();
        let mut units = Vec::new();
        let mut next = 0;
        while let Some(parent) = family.get(next).map(|name| key(name)) {
            next += 1;
            for unit in self.gather(|file| file.deriving(parent).iter().copied()) {
                let file = self.file(unit);
                let is_template = matches!(self.kind(unit), EntryKind::Class | EntryKind::Multiclass);
                if is_template && seen.insert(file.name(unit.head)) {
                    family.push(file.name(unit.head));
                }
                if !(is_template && file.source.id.is_llvm_header()) {
                    units.push(unit);
                }
            }
        }
        (units, family)
    }

    /// The units whose parent does not exist, and so might have been a wanted class: those beside
    /// wanted statements, and those in a small file that nearly spell one.
    fn orphans(&self, hosts: &FxHashSet<u32>, family: &[&str]) -> Vec<Unit> {
        let mut orphans = Vec::new();
        for (number, inclusion) in (0..).zip(&self.inclusions) {
            let file = &*inclusion.file;
            let is_host = hosts.contains(&number);
            if file.source.id.is_llvm_header() || !is_host && file.parents().count() > FEW_PARENTS {
                continue;
            }
            for (parent, heads) in file.parents().filter(|&(parent, _)| !self.has_template(file, parent)) {
                let names = file.skim.parents(file.entry(heads[0])).iter().map(|&name| file.text(name));
                let mut unknown = names.filter(|name| key(name) == parent);
                if is_host || unknown.any(|name| nearest(name, family.iter().copied()).is_some()) {
                    let active = heads.iter().filter(|&&head| inclusion.is_active(head));
                    orphans.extend(active.map(|&head| Unit { inclusion: number, head }));
                }
            }
        }
        orphans
    }

    fn has_template(&self, likeliest: &IndexedFile, name: Key) -> bool {
        let files = [likeliest].into_iter().chain(self.inclusions.iter().map(|inclusion| &*inclusion.file));
        let mut places = files.cartesian_product([Namespace::Class, Namespace::Multiclass]);
        places.any(|(file, namespace)| file.defining(namespace, name).next().is_some())
    }
}

/// A file that derives from more classes than this, none of them wanted, is about something else.
const FEW_PARENTS: usize = 4;
