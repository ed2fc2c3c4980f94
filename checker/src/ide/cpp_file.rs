//! A C++ file of a backend. It says only what concerns calls, and leaves the rest to a C++ server.

use std::sync::Arc;

use itertools::Itertools;

use super::{Hover, OpenFile, is_word_byte};
use crate::backend::Backend;
use crate::sources::SourceFile;
use crate::span::{FileId, Name, Span};
use crate::target::RuleId;
use crate::types::Signature;

/// LLVM's hooks for a call, and whether each is for results.
const LOWERINGS: [(&str, bool); 8] = [
    ("LowerFormalArguments", false),
    ("LowerCall", false),
    ("LowerReturn", true),
    ("CanLowerReturn", true),
    ("lowerFormalArguments", false),
    ("lowerCall", false),
    ("lowerReturn", true),
    ("canLowerReturn", true),
];

pub struct CppFile<'a> {
    home: &'a OpenFile,
    backend: &'a Backend,
    file: Arc<SourceFile>,
}

/// A layout that is worth showing for a function.
#[derive(Clone, Debug, PartialEq)]
pub struct Lens {
    pub span: Span,
    /// `None` leaves it to the lowering.
    pub convention: Option<Name>,
    pub is_results: bool,
    /// For a handler, a call that comes to it.
    pub call: Option<(Name, Signature)>,
}

#[derive(Clone, Copy)]
enum Job {
    Convention,
    Handler(RuleId),
    Lowering { is_results: bool },
}

impl OpenFile {
    pub fn cpp_file(&self, id: FileId) -> Option<CppFile<'_>> {
        let file = self.sources.read_uncached(id).ok().filter(|_| crate::cpp::files::is_cpp(id.path()))?;
        Some(CppFile { home: self, backend: self.backend()?, file })
    }
}

impl CppFile<'_> {
    pub fn lenses(&self) -> Vec<Lens> {
        let backend = self.backend;
        let lens = |(span, name, job): (Span, Name, Job)| match job {
            Job::Convention => {
                Lens { span, convention: Some(name), is_results: backend.is_for_results(name), call: None }
            }
            Job::Lowering { is_results } => Lens { span, convention: None, is_results, call: None },
            Job::Handler(rule) => {
                let convention = backend.target[rule.convention].name;
                // The lenses are asked for again after the check.
                let witness = backend.is_explored().then(|| backend.rule_reach(rule).witness).flatten();
                let call = witness.map(|it| (it.calling_conv, it.signature));
                Lens {
                    span,
                    convention: Some(convention),
                    is_results: backend.is_for_results(convention),
                    call,
                }
            }
        };
        let defined = self.jobs().flat_map(|(name, job)| {
            let spans = backend.cpp.functions(&name).into_iter().map(|function| function.name_span);
            spans.filter(|span| span.file == self.file.id).map(move |span| (span, name, job))
        });
        defined.unique_by(|it| it.0).sorted_by_key(|it| it.0).map(lens).collect()
    }

    pub fn hover(&self, offset: usize) -> Option<Hover> {
        let point = Span::new(self.file.id, offset..offset);
        let subject = self.job_at(offset).and_then(|(span, name, job)| {
            let text = match job {
                Job::Convention => self.home.summary(self.backend, Some(name), false)?,
                Job::Lowering { is_results } => self.home.summary(self.backend, None, is_results)?,
                Job::Handler(rule) => self.home.describe_rule(self.backend, rule, point),
            };
            Some((span, text))
        });
        self.home.hover_of(subject, point)
    }

    /// Those in TableGen, which a C++ server cannot see.
    pub fn references(&self, offset: usize) -> Vec<Span> {
        let Some((_, name, _)) = self.job_at(offset) else { return Vec::new() };
        let of_record = self.home.value(&name).into_iter().flat_map(|declared| self.home.uses(&declared));
        self.home.handler_names(&name).into_iter().chain(of_record).collect()
    }

    /// The `def` of a convention that llvm-tblgen generates.
    pub fn definition(&self, offset: usize) -> Option<Span> {
        let convention =
            &self.backend.target[self.backend.target.convention_named(&self.job_at(offset)?.1)?];
        Some(convention.span).filter(|_| !convention.is_custom)
    }

    fn jobs(&self) -> impl Iterator<Item = (Name, Job)> {
        let conventions = self.backend.convention_names().into_iter().map(|name| (name, Job::Convention));
        let handlers = self.backend.program.all_rules().filter_map(|rule| {
            Some((super::navigation::handler_of(&self.backend.target[rule])?.value, Job::Handler(rule)))
        });
        let lowerings = LOWERINGS.map(|(name, is_results)| (name.into(), Job::Lowering { is_results }));
        conventions.chain(handlers).chain(lowerings)
    }

    fn job_at(&self, offset: usize) -> Option<(Span, Name, Job)> {
        let (before, after) = self.file.text.as_bytes().split_at_checked(offset)?;
        let start = offset - before.iter().rev().take_while(|&&it| is_word_byte(it)).count();
        let span =
            Span::new(self.file.id, start..offset + after.iter().take_while(|&&it| is_word_byte(it)).count());
        let word = self.file.text.get(span.range())?;
        self.jobs().find(|(name, _)| **name == *word).map(|(name, job)| (span, name, job))
    }
}
