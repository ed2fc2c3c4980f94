//! Evaluates the fields that excerpts are asked for, and nothing that those do not need.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Evaluator;
use crate::records::graph::Content;
use crate::records::program::Unit;
use crate::records::{Excerpt, ExcerptRequest, RecordId, Value};
use crate::span::Name;

impl Evaluator<'_> {
    /// In the order of definition, followed by what they refer to.
    pub(super) fn excerpts(&mut self, units: &[Unit], request: ExcerptRequest) -> Vec<Arc<Excerpt>> {
        let names = |names: &[&str]| names.iter().copied().map(Name::from).collect_vec();
        let (classes, fields) = (names(request.classes), names(request.fields));
        let mut queue = Vec::new();
        for &unit in units {
            if self.start_afresh() {
                let id = self.run(unit);
                let is_wanted = |&&def: &&RecordId| classes.iter().any(|&class| self.is_a(def, class));
                queue.extend(self.defs_of(id).iter().filter(is_wanted));
            }
        }
        let mut seen: FxHashSet<RecordId> = queue.iter().copied().collect();
        let mut excerpts = Vec::new();
        while let Some(&id) = queue.get(excerpts.len()).filter(|_| self.start_afresh()) {
            let excerpt = self.excerpt(id, &fields);
            let references = excerpt.fields.iter().flat_map(|(field, _)| excerpt.references(field));
            queue.extend(references.filter(|&id| seen.insert(id)));
            excerpts.push(excerpt);
        }
        excerpts
    }

    /// It has a node of its own, so that what it uses and what is wrong with it are not the record's.
    fn excerpt(&mut self, id: RecordId, wanted: &[Name]) -> Arc<Excerpt> {
        if let Some(known) = self.graph.excerpts.get(&id) {
            return known.clone();
        }
        let (classes, fields) = match &self.graph[id].content {
            Content::Pending(pending) => {
                let (pending, record) = (pending.clone(), &self.graph[id]);
                let node = self.graph.add(Content::Empty, record.unit, record.moment, record.span);
                self.lazy_owner = Some(node);
                let fields = self.on_behalf_of(node, |this| this.some_fields(&pending, wanted));
                self.graph[node].problems.clear();
                (pending.classes().collect(), fields)
            }
            Content::Record(record) => {
                let is_wanted = |(name, _): &&(Name, Value)| wanted.contains(name);
                (record.classes.clone(), record.fields.iter().filter(is_wanted).cloned().collect())
            }
            _ => Default::default(),
        };
        let excerpt = Arc::new(Excerpt { id, name: self.identity(id).0, classes, fields });
        self.graph.excerpts.insert(id, excerpt.clone());
        excerpt
    }
}
