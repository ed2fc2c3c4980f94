//! What to make of a name that is not defined: an error with a suggestion, an inferred register, or nothing.

use std::sync::Arc;

use cclint_syntax::EntryKind;

use super::Evaluator;
use crate::finding::Finding;
use crate::records::fault::{Evaluated, Problem, UNDEFINED_NAME, error};
use crate::records::graph::Content;
use crate::records::limits::MAX_SUGGESTION_WORK;
use crate::records::program::{Namespace, Position, Unit};
use crate::records::tree::Type;
use crate::records::{Data, Origin, Record, Records, Value};
use crate::span::{Name, Span, Spanned};
use crate::spelling::nearest;

const REGISTER: &str = "Register";
const REGISTER_CLASS: &str = "RegisterClass";

/// Classes that were proposed for LLVM, and that people copy from the proposal.
const PROPOSED_CLASSES: [&str; 2] = ["CCIfSplitFrom", "CCPassIndirectBySamePointer"];

impl Evaluator<'_> {
    /// Reports a class or multiclass, unless text that we lack could define it. `is_needed` says that
    /// it stands where the prelude expects one of its own.
    pub(super) fn unknown_template(&mut self, namespace: Namespace, name: Spanned<Name>, is_needed: bool) {
        let Spanned { value: name, span } = name;

        let (noun, kind, other_noun, other) = match namespace {
            Namespace::Multiclass => ("multiclass", EntryKind::Multiclass, "class", Namespace::Class),
            _ => ("class", EntryKind::Class, "multiclass", Namespace::Multiclass),
        };
        let is_in = |namespace| !self.program.defining(namespace, &name).is_empty();
        let finding = if let Some(&later) = self.program.defining(namespace, &name).first() {
            used_too_early(name, span, self.program.span(later))
        } else if is_in(other) {
            error(UNDEFINED_NAME, span, format!("`{name}` is a {other_noun}, not a {noun}"))
                .help("a `def` derives from classes, and a `defm` from multiclasses")
        } else if is_in(Namespace::Value) {
            error(UNDEFINED_NAME, span, format!("`{name}` is a record, not a {noun}"))
        } else if PROPOSED_CLASSES.contains(&&*name) {
            never_merged(name, span)
        } else {
            let suggestion =
                self.suggest(|this| nearest(&name, this.program.names_of(this.program.units(), &[kind])));
            let may_exist = self.program.lacks_include || self.request.has_partial_headers && !is_needed;
            if may_exist && !is_slip(&name, suggestion) {
                return;
            }
            error(UNDEFINED_NAME, span, format!("there is no {noun} named `{name}`{}", hint(suggestion)))
        };
        self.report(finding);
    }

    pub(super) fn unknown_value(&mut self, name: Name, span: Span, expected: &Type) -> Evaluated<Value> {
        let class = if let Type::Class(class) = expected { Some(*class) } else { None };
        let may_be_register = *expected == Type::Any || class.as_deref() == Some(REGISTER);
        let is_spelled = |namespace| !self.program.defining(namespace, &name).is_empty();
        if self.is_partial()
            && may_be_register
            && !is_spelled(Namespace::Value)
            && !is_spelled(Namespace::Class)
        {
            return Ok(self.infer_register(name, span));
        }
        let finding = error(UNDEFINED_NAME, span, format!("`{name}` is not defined"));
        Err(Problem { finding, unknown: Some((name, class)) }.into())
    }

    pub(super) fn is_partial(&self) -> bool {
        self.request.snippet_prelude.is_some() || self.program.lacks_include
    }

    /// Completes a finding, or drops it if text that we lack could define what it misses.
    pub(super) fn explain(&mut self, problem: Problem, records: &Records) -> Option<Finding> {
        let Problem { finding, unknown: Some((name, class)) } = problem else { return Some(problem.finding) };
        let (span, related) = (finding.span, finding.related);
        let mut finding = if let Some(later) = self.search(name, (Position::END, 0), span) {
            used_too_early(name, span, self.graph[later].span)
        } else if !self.program.defining(Namespace::Class, &name).is_empty() {
            error(UNDEFINED_NAME, span, format!("`{name}` is a class, not a record"))
                .help(format!("write `{name}<…>` to make a record of it"))
        } else {
            let suggestion = self.suggest(|this| this.similar_value(name, class, span, records));
            let may_exist =
                self.program.lacks_include || self.is_partial() && class.as_deref() == Some(REGISTER_CLASS);
            if may_exist && !is_slip(&name, suggestion) {
                return None;
            }
            error(UNDEFINED_NAME, span, finding.message + &hint(suggestion))
        };
        finding.related.extend(related);
        Some(finding)
    }

    /// Looks among the loaded records, then those of the expected class, then the names in the same file.
    fn similar_value(&self, name: Name, class: Option<Name>, span: Span, records: &Records) -> Option<&str> {
        let program = self.program;
        let fits = |record: &&Record| {
            record.origin == Origin::Named && class.is_none_or(|class| record.classes.contains(&class))
        };
        let among = |units: Vec<Unit>, kinds: &[EntryKind]| {
            nearest(&name, program.names_of(units.into_iter(), kinds))
        };
        nearest(&name, records.all().filter(fits).map(|record| record.name.as_ref()))
            .or_else(|| among(program.deriving(&[&class?]), &[EntryKind::Def]))
            .or_else(|| {
                let neighbours = program.units().filter(|&unit| program.file(unit).source.id == span.file);
                let near =
                    among(neighbours.collect(), &[EntryKind::Def, EntryKind::Defvar, EntryKind::Defset]);
                near.filter(|near| records.named(near).is_none())
            })
    }

    /// Searching every name is slow, so a file full of mistakes gets only so many suggestions.
    pub(super) fn suggest(&mut self, search: impl FnOnce(&Self) -> Option<&str>) -> Option<Name> {
        let is_affordable = self.suggestion_work < MAX_SUGGESTION_WORK;
        self.suggestion_work += self.program.statement_count;
        is_affordable.then(|| search(self))?.map(Name::from)
    }

    fn infer_register(&mut self, name: Name, span: Span) -> Value {
        let id = self.graph.add(Content::Empty, self.graph[self.owner].unit, Default::default(), span);
        let (classes, fields) = (vec![Name::from(REGISTER)], Vec::new());
        let origin = Origin::Inferred;
        let record =
            Record { id, name, origin, span, definition: span, classes, fields, is_incomplete: true };
        self.graph[id].content = Content::Record(Arc::new(record));
        // Which use is the first may change with any edit.
        self.graph[id].is_volatile = true;
        self.graph.declare(name, id);
        self.note_use(id);
        Value { data: Data::Record(id), span }
    }
}

/// Whether the suggestion is so near that the name cannot be another one that we have not seen.
pub(super) fn is_slip(name: &str, suggestion: Option<Name>) -> bool {
    let letters = |name: &str| name.replace(char::is_numeric, "");
    suggestion.is_some_and(|near| {
        name.len() > 5 && strsim::osa_distance(name, &near) == 1 && letters(&near) != letters(name)
    })
}

pub(super) fn hint(suggestion: Option<Name>) -> String {
    suggestion.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

pub(super) fn used_too_early(name: Name, span: Span, definition: Span) -> Finding {
    error(UNDEFINED_NAME, span, format!("`{name}` is used before it is defined"))
        .label(definition, "defined here")
        .help("TableGen reads from top to bottom, so move the definition above this use")
}

fn never_merged(name: Name, span: Span) -> Finding {
    let message = format!(
        "there is no class named `{name}`: upstream LLVM lacks it, as review D38894 was never merged"
    );
    error(UNDEFINED_NAME, span, message).help(
        "handle split values in C++, as SystemZ does: `CCIfType<[i64], CCCustom<\"CC_Foo_SplitIndirect\">>`, \
         whose handler collects the parts in `State.getPendingLocs()` from `isSplit()` to `isSplitEnd()` \
         and gives them all one pointer",
    )
}
