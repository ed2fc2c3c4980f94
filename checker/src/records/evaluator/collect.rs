//! Evaluates what is wanted, and gathers it with all that it uses and what is wrong with that.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Evaluator, already_defined};
use crate::records::fault::Fault;
use crate::records::graph::{Content, NodeId};
use crate::records::program::Namespace;
use crate::records::{Data, Origin, Record, Records, Value};
use crate::span::Name;

impl Evaluator<'_> {
    pub fn collect(mut self) -> Records {
        let program = self.program;
        let units = program.select(self.request.wanted);
        self.parses
            .prepare(program, units.iter().copied().filter(|unit| !self.graph.units.contains_key(unit)));
        let wanted = self.request.wanted.iter().copied().map(Name::from).collect_vec();
        let mut needed = Needed::default();
        for unit in units {
            if !self.start_afresh() {
                break;
            }
            let id = self.run(unit);
            let is_wanted =
                |&def: &NodeId| wanted.is_empty() || wanted.iter().any(|&class| self.is_a(def, class));
            let roots =
                [id].into_iter().chain(self.defs_of(id).iter().copied().filter(is_wanted)).collect_vec();
            roots.into_iter().for_each(|root| self.require(root, &mut needed));
        }
        self.gather(needed.nodes)
    }

    /// Builds a node and all that it uses.
    fn require(&mut self, root: NodeId, needed: &mut Needed) {
        let mut queue = vec![root];
        while let Some(id) = queue.pop() {
            if needed.insert(id) {
                self.build(id);
                queue.extend(&self.graph[id].uses);
            }
        }
    }

    fn gather(self, mut nodes: Vec<NodeId>) -> Records {
        let program = self.program;
        nodes.sort_by_key(|&id| (self.graph[id].moment, self.graph[id].span.end));
        let mut records = Records {
            slots: vec![None; self.graph.capacity()],
            findings: program.findings.clone(),
            files: program.files.clone(),
            includes: program.includes.clone(),
            is_partial: program.lacks_include || self.request.snippet_prelude.is_some(),
            ..Records::default()
        };
        for id in nodes {
            let node = &self.graph[id];
            records.findings.extend_from_slice(&node.findings);
            match &node.content {
                Content::Record(record) => self.add_record(record, &mut records),
                Content::Variable(_) => {
                    let name = Name::from(program.file(node.unit).name(node.unit.head));
                    records.findings.extend(self.clash(name, id));
                }
                _ => {}
            }
        }
        // A class that is at fault says so for each record that derives from it.
        let mut seen = FxHashSet::default();
        records.findings.retain(|finding| seen.insert(finding.span));
        records
    }

    fn add_record(&self, record: &Arc<Record>, records: &mut Records) {
        records.slots[record.id.0 as usize] = Some(record.clone());
        if record.origin != Origin::Anonymous {
            if let Some(clash) = self.clash(record.name, record.id) {
                return records.findings.push(clash);
            }
            records.names.insert(record.name, record.id);
        }
        records.order.push(record.id);
    }

    /// The error for a definition that is not the first of its name.
    fn clash(&self, name: Name, id: NodeId) -> Option<crate::finding::Finding> {
        let rivals = self.graph.declared(Namespace::Value, name);
        let first = rivals.first().filter(|&&first| first != id && rivals.contains(&id))?;
        Some(already_defined(&name, self.graph[id].span, self.graph[*first].span))
    }

    /// Reports the postponed faults in a finished record.
    pub(super) fn raise_within_record(&mut self, record: &Record) {
        if !self.graph.latent.is_empty() {
            self.raise_among(record.fields.iter().map(|(_, value)| value.clone()).collect());
        }
    }

    pub(super) fn raise_within(&mut self, value: &Value) {
        self.raise_among(vec![value.clone()]);
    }

    /// Anonymous records count as part of the value that holds them.
    fn raise_among(&mut self, mut values: Vec<Value>) {
        let mut seen = FxHashSet::default();
        let is_suspect = |value: &&Value| {
            !matches!(value.data, Data::Unset | Data::Int(_) | Data::Bits(_) | Data::String(_))
        };
        while let Some(value) = values.pop() {
            match value.data {
                Data::Error => self.raise(Fault::silent(value.span)),
                Data::Record(id) => {
                    if let Content::Record(record) = &self.graph[id].content
                        && record.origin == Origin::Anonymous
                        && seen.insert(id)
                    {
                        values
                            .extend(record.fields.iter().map(|(_, value)| value).filter(is_suspect).cloned());
                    }
                }
                _ => {
                    if self.spend(value.children().count() / 4, value.span) {
                        values.extend(value.children().filter(is_suspect).cloned());
                    }
                }
            }
        }
    }
}

#[derive(Default)]
struct Needed {
    nodes: Vec<NodeId>,
    is_member: Vec<bool>,
}

impl Needed {
    fn insert(&mut self, id: NodeId) -> bool {
        let index = id.0 as usize;
        if index >= self.is_member.len() {
            self.is_member.resize(index + 1, false);
        }
        let is_new = !std::mem::replace(&mut self.is_member[index], true);
        self.nodes.extend(is_new.then_some(id));
        is_new
    }
}
