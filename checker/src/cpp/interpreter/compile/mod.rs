//! Turns syntax into code, following calls and constants through the backend's C++.

mod call;
mod expression;
mod inputs;
mod lookup;
mod mentions;
mod statement;

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::rc::Rc;

pub use inputs::PREDICATE_INPUTS;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHasher};

use super::api::Class;
use super::code::{Code, Input, Local, Operation, Routine, Site, Step, Unit};
use super::value::Value;
use crate::call::Query;
use crate::cpp::source::{CppSources, Definition, Kind};
use crate::cpp::syntax;
use crate::span::{FileId, Name, Span};

/// The most functions and constants that one handler may use.
const MAX_ROUTINES: usize = 200;

pub fn predicate(cpp: &CppSources, text: &str) -> Unit {
    let mut compiler = Compiler::new(cpp);
    let root = compiler.reserve_routine();
    let parameters =
        PREDICATE_INPUTS.map(|(name, _)| (compiler.declare(name.into(), Class::Other, false), None));
    let value = syntax::expression(text, Span::new(FileId::new(Path::new("")), 0..text.len()));
    let body = vec![Step::Return(compiler.expression(&value))];
    compiler.unit.routines[root] =
        Routine { parameters: parameters.into(), result: Class::Other, slots: compiler.scope.slots, body };
    compiler.unit.inputs = PREDICATE_INPUTS.map(|(_, input)| input).into();
    compiler.finish()
}

/// Also gives the place of its name.
pub fn function(cpp: &CppSources, name: &str) -> Option<(Unit, Span)> {
    let (definition, function) = lookup::entry(cpp, name)?;
    let mut compiler = Compiler::new(cpp);
    compiler.set_inputs(&function.parameters);
    compiler.routine(definition, Some(function.into()));
    Some((compiler.finish(), definition.name_span()))
}

struct Compiler<'a> {
    cpp: &'a CppSources,
    unit: Unit,
    /// Each definition's routine, by the place of its name.
    routines: FxHashMap<Span, usize>,
    /// Routines that have an index but no code yet.
    waiting: VecDeque<(usize, Definition<'a>, Option<Rc<syntax::Function>>)>,
    definitions: FxHashMap<Name, Vec<Definition<'a>>>,
    /// By the place of the name.
    parsed: FxHashMap<Span, Rc<syntax::Function>>,
    hasher: FxHasher,
    scope: Scope<'a>,
}

/// What is known inside the definition at hand.
#[derive(Default)]
struct Scope<'a> {
    /// `None` in a predicate.
    definition: Option<Definition<'a>>,
    first_line: usize,
    /// The offsets of the definition's line breaks.
    line_breaks: Vec<usize>,
    /// The innermost last.
    names: Vec<(Name, Binding)>,
    slots: usize,
    /// The slots that start out as the answer to a query.
    queries: FxHashMap<usize, Query>,
}

#[derive(Clone, Copy)]
enum Binding {
    Slot(usize),
    Constant(Value),
}

impl<'a> Compiler<'a> {
    fn new(cpp: &'a CppSources) -> Self {
        Self {
            cpp,
            unit: Unit::default(),
            routines: FxHashMap::default(),
            waiting: VecDeque::new(),
            definitions: FxHashMap::default(),
            parsed: FxHashMap::default(),
            hasher: FxHasher::default(),
            scope: Scope::default(),
        }
    }

    fn finish(mut self) -> Unit {
        while let Some((index, definition, function)) = self.waiting.pop_front() {
            self.enter(definition);
            for (slot, input) in self.unit.inputs.iter().enumerate().filter(|_| index == 0) {
                if let Input::Opaque(query) = *input {
                    self.scope.queries.insert(slot, query);
                }
            }
            let routine = match function {
                Some(function) => self.function(&function),
                None => self.global(definition),
            };
            self.unit.routines[index] = Routine { slots: self.scope.slots, ..routine };
        }
        let Unit { mentions, symbols, .. } = &mut self.unit;
        for names in [symbols, &mut mentions.queries, &mut mentions.calling_convs] {
            *names = names.iter().copied().unique().collect();
        }
        Unit { fingerprint: self.hasher.finish(), ..self.unit }
    }

    fn enter(&mut self, definition: Definition<'a>) {
        let (text, range) = (definition.file().text.as_bytes(), definition.span().range());
        let line_breaks =
            memchr::memchr_iter(b'\n', &text[range.clone()]).map(|at| range.start + at).collect();
        let first_line = 1 + memchr::memchr_iter(b'\n', &text[..range.start]).count();
        self.scope = Scope { definition: Some(definition), first_line, line_breaks, ..Scope::default() };
        for span in [definition.span(), definition.body()] {
            definition.code(span).split_whitespace().collect::<String>().hash(&mut self.hasher);
        }
    }

    /// The routine for a function, or without one for a constant. `None` past the limit.
    fn routine(
        &mut self,
        definition: Definition<'a>,
        function: Option<Rc<syntax::Function>>,
    ) -> Option<usize> {
        let known = self.routines.get(&definition.name_span()).copied();
        if known.is_some() || self.routines.len() == MAX_ROUTINES {
            return known;
        }
        let index = self.reserve_routine();
        self.routines.insert(definition.name_span(), index);
        self.waiting.push_back((index, definition, function));
        Some(index)
    }

    fn reserve_routine(&mut self) -> usize {
        self.unit.routines.push(Routine::default());
        self.unit.routines.len() - 1
    }

    fn function(&mut self, function: &syntax::Function) -> Routine {
        let outer = self.scope.names.len();
        let parameters = function.parameters.iter().map(|parameter| {
            let default = parameter.value.as_ref().map(|value| self.expression(value));
            (self.declare(parameter.name, Class::of(parameter.ty), parameter.ty.is_reference), default)
        });
        let parameters = parameters.collect();
        let body = self.block([&function.body]);
        self.scope.names.truncate(outer);
        let result = if function.result.is_reference { Class::Other } else { Class::of(function.result) };
        Routine { parameters, result, slots: 0, body }
    }

    fn global(&mut self, definition: Definition<'a>) -> Routine {
        let is_implicit =
            matches!(definition.kind(), Kind::Enumerator { .. }) && definition.body().range().is_empty();
        let value = match is_implicit {
            true => self.at(definition.span(), Operation::Constant(false.into())),
            false => self.expression(&syntax::initializer(definition)),
        };
        let is_list = matches!(value.operation, Operation::List(_) | Operation::Constant(Value::List(_)));
        let result = if is_list { Class::Other } else { Class::of(lookup::declared_type(definition)) };
        Routine { result, body: vec![Step::Return(value)], ..Routine::default() }
    }

    fn declare(&mut self, name: Name, class: Class, is_reference: bool) -> Local {
        let slot = self.scope.slots;
        self.scope.slots += 1;
        self.scope.names.push((name, Binding::Slot(slot)));
        Local { slot, class, is_reference }
    }

    fn binding(&self, name: Name) -> Option<Binding> {
        self.scope.names.iter().rfind(|entry| entry.0 == name).map(|entry| entry.1)
    }

    fn at(&self, span: Span, operation: Operation) -> Code {
        let breaks_before = self.scope.line_breaks.partition_point(|&at| at < span.start as usize);
        let site = self.scope.definition.map(|_| Site { span, line: self.scope.first_line + breaks_before });
        Code { operation, site }
    }
}

fn unsupported(construct: &str) -> Operation {
    Operation::Unknown(format!("cannot interpret the {construct}"))
}
