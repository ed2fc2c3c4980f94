//! Evaluates what is wanted, and gathers it with all that it uses and what is wrong with that.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::unknown::used_too_early;
use super::{Evaluator, already_defined};
use crate::finding::Finding;
use crate::records::fault::Fault;
use crate::records::graph::{Content, Node, NodeId};
use crate::records::program::Selection;
use crate::records::{Data, ExcerptRequest, Origin, Record, Records, Value};
use crate::span::Name;

impl Evaluator<'_> {
    pub(crate) fn collect(mut self, excerpts: ExcerptRequest, on_parsed: impl FnOnce()) -> Records {
        let program = self.program;
        let Selection { units, orphans } = program.select(self.request.wanted);
        let excerpted = program.deriving(excerpts.classes);
        let fresh = units.iter().chain(&excerpted).filter(|unit| !self.graph.units.contains_key(unit));
        self.parses.prepare(program, fresh.copied());
        on_parsed();
        let wanted = self.request.wanted.iter().copied().map(Name::from).collect_vec();
        let mut needed = Needed::default();
        for unit in units {
            if !self.start_afresh() {
                break;
            }
            let id = self.run(unit);
            if orphans.contains(&unit) && !self.misnames_parent(id) {
                continue;
            }
            let is_wanted =
                |&def: &NodeId| wanted.is_empty() || wanted.iter().any(|&class| self.is_a(def, class));
            let roots =
                [id].into_iter().chain(self.defs_of(id).iter().copied().filter(is_wanted)).collect_vec();
            roots.into_iter().for_each(|root| self.require(root, &mut needed));
        }
        let records = self.gather(needed.nodes);
        Records { excerpts: self.excerpts(&excerpted, excerpts), ..records }
    }

    /// Otherwise an orphan is about something else, and may be in a newer TableGen than we know.
    fn misnames_parent(&self, id: NodeId) -> bool {
        let Node { unit, problems, .. } = &self.graph[id];
        let parents = self.program.parents_within(*unit);
        problems.iter().any(|problem| parents.contains(&problem.finding.span))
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

    fn gather(&mut self, mut nodes: Vec<NodeId>) -> Records {
        let program = self.program;
        nodes.sort_by_key(|&id| (self.graph[id].moment, self.graph[id].span.end));
        let mut records = Records {
            slots: vec![None; self.graph.capacity()],
            findings: program.findings.clone(),
            files: program.files.clone(),
            includes: program.includes.clone(),
            is_partial: self.is_partial(),
            ..Records::default()
        };
        for &id in &nodes {
            let Node { content, unit, .. } = &self.graph[id];
            match content {
                Content::Record(record) => self.add_record(record, &mut records),
                Content::Variable(_) => {
                    records.findings.extend(self.clash(Name::from(program.file(*unit).name(unit.head)), id))
                }
                _ => {}
            }
        }
        let problems =
            nodes.iter().flat_map(|&id| self.graph[id].problems.iter().map(move |problem| (id, problem)));
        // A class that is at fault says so for each record that derives from it.
        let distinct = problems
            .unique_by(|(_, problem)| problem.finding.span)
            .map(|(id, problem)| (id, problem.clone()));
        for (id, problem) in distinct.collect_vec() {
            self.start_afresh();
            let finding = self.on_behalf_of(id, |this| this.explain(problem, &records));
            records.findings.extend(finding);
        }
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
    fn clash(&self, name: Name, id: NodeId) -> Option<Finding> {
        let rivals = self.graph.declared(name);
        // A record may hide a variable, but nothing may hide a record.
        let counts =
            |&&rival: &&NodeId| !self.is_builtin(rival) && (self.is_record(rival) || !self.is_record(id));
        let first = rivals.iter().find(counts).filter(|&&first| first != id && rivals.contains(&id));
        let first = first.filter(|_| !self.is_builtin(id))?;
        let (span, first) = (self.graph[id].span, &self.graph[*first]);
        Some(match &first.content {
            Content::Record(record) if record.origin == Origin::Inferred => {
                used_too_early(name, first.span, span)
            }
            _ => already_defined(&name, span, first.span),
        })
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
