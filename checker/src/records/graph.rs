//! What has been evaluated, and what each result rests on, so that an edit undoes no more than it must.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::fault::Problem;
use super::parsing::Parsed;
use super::program::{IndexedFile, Namespace, Position, Program, Unit, key};
use super::scope::Pending;
use super::tree::{Assignment, Class, Multiclass, Type};
use super::{Excerpt, Record, RecordId, Value};

use crate::span::{Name, Span};

/// Statements and records are numbered together.
pub(super) type NodeId = RecordId;

/// When llvm-tblgen would have defined something: its unit, then its turn there.
pub(super) type Moment = (Position, u32);

#[derive(Debug)]
pub(super) enum Content {
    /// It is being evaluated, or yields nothing.
    Empty,
    Class(Arc<Class>),
    Multiclass(Arc<Multiclass>),
    Alias(Type),
    Variable(Value),
    Lets(Vec<Arc<Assignment>>),
    /// The records that a statement defines.
    Defs(Vec<RecordId>),
    /// A record whose name and classes are known. Its fields are computed only if it is needed.
    Pending(Arc<Pending>),
    /// With its place on the evaluator's stack of drafts.
    Building(Arc<Pending>, usize),
    Record(Arc<Record>),
}

#[derive(Debug)]
pub(super) struct Node {
    pub content: Content,
    /// The statement that made it, with which it lives and dies.
    pub unit: Unit,
    pub moment: Moment,
    pub span: Span,
    pub uses: Vec<NodeId>,
    pub problems: Vec<Problem>,
    /// The records and variables that it did not find.
    pub misses: Vec<Name>,
    /// The classes, multiclasses and aliases that it asked for.
    pub templates: Vec<Name>,
    /// Any edit may change it.
    pub is_volatile: bool,
    /// Keeps the statement in the cache of parses.
    pub parsed: Option<Arc<Parsed>>,
}

#[derive(Debug, Default)]
pub(super) struct Graph {
    nodes: Vec<Option<Node>>,
    free: Vec<NodeId>,
    pub units: FxHashMap<Unit, NodeId>,
    /// Each lasts as long as its record.
    pub excerpts: FxHashMap<RecordId, Arc<Excerpt>>,
    /// The records and global variables of each name, the earliest first. A second is an error.
    symbols: FxHashMap<Name, SmallVec<[NodeId; 2]>>,
    /// Why the error value with this span could not be computed, should it turn out to be used.
    pub latent: FxHashMap<Span, Problem>,
    /// A definition has turned up before one of the same name, which others may have used already.
    pub has_displaced: bool,
}

impl Graph {
    pub(super) fn add(&mut self, content: Content, unit: Unit, moment: Moment, span: Span) -> NodeId {
        let id = self.free.pop().unwrap_or_else(|| {
            self.nodes.push(None);
            RecordId(self.nodes.len() as u32 - 1)
        });
        let (uses, problems, misses, templates) = Default::default();
        self.nodes[id.0 as usize] = Some(Node {
            content,
            unit,
            moment,
            span,
            uses,
            problems,
            misses,
            templates,
            is_volatile: false,
            parsed: None,
        });
        id
    }

    /// One more than the highest id.
    pub(super) fn capacity(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn declare(&mut self, name: Name, id: NodeId) {
        let moment = |id: NodeId| self.nodes[id.0 as usize].as_ref().map(|node| node.moment);
        let ids = self.symbols.entry(name).or_default();
        let place = ids.partition_point(|&other| moment(other) <= moment(id));
        self.has_displaced |= place < ids.len();
        ids.insert(place, id);
    }

    pub(super) fn declared(&self, name: Name) -> &[NodeId] {
        self.symbols.get(&name).map_or(&[], |ids| ids)
    }

    /// Every name that has been defined or looked for, unless one was not found or a result rests on more than names.
    pub(super) fn names_if_all_found(&self) -> Option<impl Iterator<Item = &'static str>> {
        let nodes = self.nodes.iter().flatten();
        let names = nodes.clone().flat_map(|node| &node.templates).chain(self.symbols.keys());
        nodes
            .clone()
            .all(|node| node.misses.is_empty() && !node.is_volatile)
            .then(|| names.map(|name| Name::as_ref(*name)))
    }

    pub(super) fn drop_parses(&mut self, is_unwanted: impl Fn(&Node) -> bool) {
        self.nodes.iter_mut().flatten().filter(|node| is_unwanted(node)).for_each(|node| node.parsed = None);
    }

    /// Drops the units that differ between two programs, from each of `changed` to the end of its
    /// inclusion, and all that rests on them.
    pub(super) fn forget(&mut self, programs: [&Program; 2], changed: &[Unit]) {
        let versions = |&first: &Unit| programs.map(|program| (program.file(first), first.head));
        let files: Vec<(&IndexedFile, u32)> = changed.iter().flat_map(versions).collect();
        let stale = self.with_dependents(self.touched(changed, &files));
        for (id, slot) in (0..).zip(&mut self.nodes) {
            if slot.take_if(|node| stale.contains(&node.unit)).is_some() {
                self.free.push(RecordId(id));
            }
        }
        self.units.retain(|unit, _| !stale.contains(unit));
        self.excerpts.retain(|id, _| self.nodes[id.0 as usize].is_some());
        self.symbols.retain(|_, ids| {
            ids.retain(|id| self.nodes[id.0 as usize].is_some());
            !ids.is_empty()
        });
        let is_moved = |span: &Span, &(file, first): &(&IndexedFile, u32)| {
            file.source.id == span.file
                && first.checked_sub(1).is_none_or(|last| span.end > file.entry(last).range.end)
        };
        self.latent.retain(|span, _| !files.iter().any(|file| is_moved(span, file)));
    }

    /// The units that are in the changed parts, or that used a name which those may define.
    fn touched(&self, changed: &[Unit], files: &[(&IndexedFile, u32)]) -> FxHashSet<Unit> {
        let spells = |namespaces: &[Namespace], name: &str| {
            let mut places = files.iter().cartesian_product(namespaces);
            places.any(|((file, first), &namespace)| {
                file.defining(namespace, key(name)).any(|head| head >= *first)
            })
        };
        let may_define = |name: &Name| {
            spells(&[Namespace::Value], name)
                || files.iter().any(|(file, first)| file.generating(name).any(|(head, _)| head >= *first))
        };
        let asked_for =
            self.nodes.iter().flatten().flat_map(|node| &node.templates).copied().collect::<FxHashSet<_>>();
        let templates = [Namespace::Class, Namespace::Multiclass, Namespace::Alias];
        let suspects: FxHashSet<Name> =
            asked_for.into_iter().filter(|name| spells(&templates, name)).collect();
        let direct = self.nodes.iter().flatten().filter(|node| {
            changed.iter().any(|first| first.inclusion == node.unit.inclusion && first.head <= node.unit.head)
                || node.is_volatile
                || !node.problems.is_empty()
                || node.templates.iter().any(|name| suspects.contains(name))
                || node.misses.iter().any(may_define)
        });
        let redefined = self.symbols.iter().filter(|(name, _)| spells(&[Namespace::Value], name));
        direct.chain(redefined.flat_map(|(_, ids)| ids).map(|&id| &self[id])).map(|node| node.unit).collect()
    }

    fn with_dependents(&self, mut stale: FxHashSet<Unit>) -> FxHashSet<Unit> {
        let mut users: FxHashMap<Unit, Vec<Unit>> = FxHashMap::default();
        for node in self.nodes.iter().flatten().filter(|node| !stale.contains(&node.unit)) {
            for &used in &node.uses {
                users.entry(self[used].unit).or_default().push(node.unit);
            }
        }
        let mut queue: Vec<Unit> = stale.iter().copied().collect();
        while let Some(unit) = queue.pop() {
            queue.extend(users.remove(&unit).into_iter().flatten().filter(|&user| stale.insert(user)));
        }
        stale
    }
}

impl std::ops::Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        self.nodes[id.0 as usize].as_ref().expect("what uses a node is dropped with it")
    }
}

impl std::ops::IndexMut<NodeId> for Graph {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        self.nodes[id.0 as usize].as_mut().expect("what uses a node is dropped with it")
    }
}
