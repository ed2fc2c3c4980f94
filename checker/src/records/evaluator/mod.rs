//! Evaluates units and records as they are asked for, and notes in the graph what each one used.

mod arguments;
mod bits;
mod collect;
mod convert;
mod display;
mod draft;
mod excerpts;
mod expression;
mod field;
mod lookup;
mod operation;
mod statement;
mod template;
mod unknown;

use std::sync::Arc;

use cclint_syntax::EntryKind;
use rustc_hash::FxHashMap;

use super::fault::{Evaluated, Fault, INVALID_DEFINITION, Problem, error};
use super::graph::{Content, Graph, NodeId};
use super::limits::{
    MAX_FINDINGS_PER_STATEMENT, MAX_RECURSION, MAX_STATEMENT_WORK, MAX_TOTAL_WORK, STEPS_PER_RECORD,
};
use super::lower::{Lowered, Lowerer};
use super::parsing::ParseCache;
use super::program::{Namespace, Position, Program, Unit};
use super::tree::Assignment;
use super::{RecordId, Request, Value};
use crate::finding::Finding;
use crate::span::{Name, Span};
use crate::stack::with_stack;
use arguments::Attempt;
use draft::Draft;

pub(super) struct Evaluator<'a> {
    pub program: &'a Program,
    request: &'a Request,
    graph: &'a mut Graph,
    parses: &'a mut ParseCache,
    /// The unit or named record being evaluated, which findings and uses are charged to.
    owner: NodeId,
    /// An excerpt's node, whose template arguments wait until a field reads them.
    lazy_owner: Option<NodeId>,
    /// The records being built, and the one whose fields are in scope.
    drafts: Vec<Draft>,
    draft: usize,
    /// `NAME`
    pub name_variable: Name,
    /// Set while a value is tried that could wait until its record is complete.
    attempt: Option<Attempt>,
    /// The units that define each class, multiclass or alias that has been asked for.
    templates: FxHashMap<(Namespace, Name), Vec<(Position, Unit)>>,
    suggestion_work: usize,
    depth: usize,
    work: usize,
    work_limit: usize,
    /// A limit has been passed and reported, so everything gives up until the next statement.
    is_halted: bool,
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(
        program: &'a Program,
        request: &'a Request,
        graph: &'a mut Graph,
        parses: &'a mut ParseCache,
    ) -> Self {
        Self {
            program,
            request,
            graph,
            parses,
            owner: RecordId(u32::MAX),
            lazy_owner: None,
            drafts: Vec::new(),
            draft: 0,
            name_variable: Name::from("NAME"),
            attempt: None,
            templates: FxHashMap::default(),
            suggestion_work: 0,
            depth: 0,
            work: 0,
            work_limit: 0,
            is_halted: false,
        }
    }

    /// Grants the work for one more statement, unless the whole load has had its share.
    fn start_afresh(&mut self) -> bool {
        self.is_halted &= self.work > MAX_TOTAL_WORK && self.work_limit == MAX_TOTAL_WORK;
        self.work_limit = (self.work + MAX_STATEMENT_WORK).min(MAX_TOTAL_WORK);
        !self.is_halted
    }

    /// Whether evaluation may go on.
    pub(super) fn spend(&mut self, steps: usize, span: Span) -> bool {
        self.work += steps;
        if self.work > self.work_limit && !self.is_halted {
            self.halt(
                span,
                match self.work_limit {
                    MAX_TOTAL_WORK => {
                        format!("the backend takes more than {MAX_TOTAL_WORK} steps to evaluate, the limit")
                    }
                    _ => format!("this takes more than {MAX_STATEMENT_WORK} steps to evaluate, the limit"),
                },
            );
        }
        !self.is_halted
    }

    fn charge(&mut self, steps: usize, span: Span) -> Evaluated<()> {
        if self.spend(steps, span) { Ok(()) } else { Err(Fault::silent(span)) }
    }

    fn halt(&mut self, span: Span, message: String) {
        self.invalid(span, message);
        self.is_halted = true;
    }

    /// Does `work` one level deeper, within the limits.
    fn nested<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> T) -> Evaluated<T> {
        if self.depth >= MAX_RECURSION {
            self.halt(span, format!("evaluation is nested more than {MAX_RECURSION} deep here, the limit"));
        }
        self.charge(1, span)?;
        self.depth += 1;
        let result = with_stack(|| work(self));
        self.depth -= 1;
        Ok(result)
    }

    /// Does `work` on behalf of a node.
    fn on_behalf_of<T>(&mut self, owner: NodeId, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.owner, self.attempt.take());
        self.owner = owner;
        let result = work(self);
        self.graph[owner].is_volatile |= self.is_halted;
        (self.owner, self.attempt) = outer;
        result
    }

    fn note_use(&mut self, used: NodeId) {
        let uses = &mut self.graph[self.owner].uses;
        if !uses.iter().rev().take(8).any(|&recent| recent == used) {
            uses.push(used);
        }
    }

    pub(super) fn report(&mut self, problem: impl Into<Problem>) {
        let Problem { mut finding, unknown } = problem.into();
        let owner = &mut self.graph[self.owner];
        // The mistake is in how the user's statement uses LLVM's class.
        if finding.span.file.is_llvm_header() && !owner.span.file.is_llvm_header() {
            let origin = std::mem::replace(&mut finding.span, owner.span);
            if !origin.file.is_builtin() {
                finding = finding.label(origin, "while evaluating this");
            }
        }
        let is_new = owner.problems.iter().all(|earlier| earlier.finding.span != finding.span);
        if !self.is_halted && owner.problems.len() < MAX_FINDINGS_PER_STATEMENT && is_new {
            self.work += STEPS_PER_RECORD;
            owner.problems.push(Problem { finding, unknown });
        }
    }

    pub(super) fn invalid(&mut self, span: Span, message: impl Into<String>) {
        self.report(error(INVALID_DEFINITION, span, message));
    }

    /// An error value, whose cause is reported if the value is used.
    fn postpone(&mut self, fault: Fault) -> Value {
        if let Some(problem) = fault.problem {
            self.work += STEPS_PER_RECORD;
            self.graph.latent.insert(fault.span, *problem);
        }
        Value::error(fault.span)
    }

    /// Reports a fault now, or the postponed cause of the error value behind it.
    fn raise(&mut self, fault: Fault) {
        let postponed = || self.graph.latent.get(&fault.span).cloned();
        if let Some(problem) = fault.problem.map(|problem| *problem).or_else(postponed) {
            self.report(problem);
        }
    }

    fn or_raise<T>(&mut self, outcome: Evaluated<T>) -> Option<T> {
        outcome.map_err(|fault| self.raise(fault)).ok()
    }

    /// Evaluates a unit, unless that has been done or is under way.
    fn run(&mut self, unit: Unit) -> NodeId {
        if let Some(&id) = self.graph.units.get(&unit) {
            return id;
        }
        let span = self.program.span(unit);
        let id = self.graph.add(Content::Empty, unit, (self.program.position(unit), u32::MAX), span);
        self.graph.units.insert(unit, id);

        let content = self.on_behalf_of(id, |this| this.nested(span, |this| this.evaluate_unit(unit)));
        self.graph[id].content = content.unwrap_or(Content::Empty);

        id
    }

    fn evaluate_unit(&mut self, unit: Unit) -> Content {
        let parsed = self.parses.get(self.program, unit);
        self.graph[self.owner].parsed = Some(parsed.clone());
        match Lowerer::lower(self, unit, &parsed) {
            Lowered::Finished(content) => {
                self.check_template_is_new(unit);
                content
            }
            Lowered::Defset(name, ty) => self.defset(unit, name, &ty),
            Lowered::Statements(statements) => self.top_level(unit, &statements),
        }
    }

    /// The bindings of the top-level `let`s around a unit, the outermost first.
    pub(super) fn enclosing_lets(&mut self, unit: Unit) -> Vec<Arc<Assignment>> {
        let program = self.program;
        let groups = std::iter::successors(program.group(unit), |&group| program.group(group));
        let mut lets = Vec::new();
        for group in groups.filter(|&group| program.kind(group) == EntryKind::Let) {
            let id = self.run(group);
            self.note_use(id);
            if let Content::Lets(bindings) = &self.graph[id].content {
                lets.extend(bindings.iter().rev().cloned());
            }
        }
        lets.reverse();
        lets
    }

    fn check_template_is_new(&mut self, unit: Unit) {
        let namespace = match self.program.kind(unit) {
            EntryKind::Class => Namespace::Class,
            EntryKind::Multiclass => Namespace::Multiclass,
            EntryKind::Deftype => Namespace::Alias,
            _ => return,
        };
        let (program, name) = (self.program, self.program.file(unit).name(unit.head));
        // A backend may well define what the prelude only stands in for.
        let counts = |other: Unit| !program.is_declaration(other) && !program.span(other).file.is_builtin();
        let definitions = self.definitions(namespace, Name::from(name)).iter().map(|&(_, other)| other);
        if let Some(first) = definitions.take_while(|&other| other != unit).find(|&other| counts(other)) {
            self.report(already_defined(name, program.span(unit), program.span(first)));
        }
    }
}

fn already_defined(name: &str, span: Span, first: Span) -> Finding {
    error(INVALID_DEFINITION, span, format!("`{name}` is already defined"))
        .label(first, "the first definition")
}
