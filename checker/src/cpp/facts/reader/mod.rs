//! Works out what an expression may be, and when a statement is reached, without running anything.
//!
//! It starts at the expression and looks backwards, so only what the answer depends on gets parsed.
//! Whatever it cannot see into becomes a query.

mod calls;
mod expression;
mod flow;
mod function;
pub mod logic;
mod minimize;
mod names;
mod subtarget;
mod value;
mod ways;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

pub use function::{Call, Declaration, Function};
use rustc_hash::FxHashMap;
use subtarget::Subtarget;
pub use value::{Case, Cases, Value};
pub use ways::Way;

use crate::call::Condition;
use crate::cpp::source::{CppSources, Definition, Kind};
use crate::cpp::syntax::Expression;
use crate::span::Span;

/// The work that one reader may do, in bytes parsed, statements passed and tests handled.
const MAX_STEPS: usize = 300_000;
const MAX_DEPTH: usize = 120;

pub struct Reader<'a> {
    pub cpp: &'a CppSources,
    subtarget: Subtarget<'a>,
    /// One for each function, with nothing known of its parameters.
    frames: RefCell<FxHashMap<Span, Rc<Frame<'a>>>>,
    definitions: RefCell<FxHashMap<String, Rc<[Definition<'a>]>>>,
    occurrences: RefCell<FxHashMap<String, Rc<[Span]>>>,
    expressions: RefCell<FxHashMap<Span, Rc<Expression>>>,
    simplified: RefCell<FxHashMap<Condition, Condition>>,
    steps: Cell<usize>,
    depth: Cell<usize>,
}

/// A function, with what is known of its parameters and loop variables.
pub struct Frame<'a> {
    pub function: Rc<Function<'a>>,
    /// By the offset of the name in its declaration.
    bindings: Vec<(usize, Binding<'a>)>,
    /// The frame that this one adds to, and the offset before which the two agree.
    base: Option<(Rc<Self>, usize)>,
    values: RefCell<FxHashMap<Range<usize>, Cases>>,
    /// When control gets past the statement at an offset.
    passages: RefCell<FxHashMap<usize, Condition>>,
}

#[derive(Clone)]
enum Binding<'a> {
    /// It is not read unless something depends on it.
    Argument(Rc<Frame<'a>>, Range<usize>),
    Element(Case),
}

impl<'a> Frame<'a> {
    fn new(function: Rc<Function<'a>>) -> Self {
        Self {
            function,
            bindings: Vec::new(),
            base: None,
            values: RefCell::default(),
            passages: RefCell::default(),
        }
    }

    fn with(self: &Rc<Self>, added: impl IntoIterator<Item = (usize, Binding<'a>)>) -> Rc<Self> {
        let mut bindings = Vec::from_iter(added);
        let Some(first) = bindings.iter().map(|(offset, _)| *offset).min() else { return self.clone() };
        bindings.extend(self.bindings.iter().cloned());
        Rc::new(Self { bindings, base: Some((self.clone(), first)), ..Self::new(self.function.clone()) })
    }

    /// The most widely shared frame that knows all that matters up to `end`, so that work is shared.
    fn up_to(self: &Rc<Self>, end: usize) -> &Rc<Self> {
        match &self.base {
            Some((base, first)) if end <= *first => base.up_to(end),
            _ => self,
        }
    }

    fn binding(&self, declared_at: usize) -> Option<&Binding<'a>> {
        self.bindings.iter().find(|(offset, _)| *offset == declared_at).map(|(_, binding)| binding)
    }
}

impl<'a> Reader<'a> {
    pub fn new(cpp: &'a CppSources) -> Self {
        Self {
            cpp,
            subtarget: Subtarget::new(cpp),
            frames: RefCell::default(),
            definitions: RefCell::default(),
            occurrences: RefCell::default(),
            expressions: RefCell::default(),
            simplified: RefCell::default(),
            steps: Cell::new(0),
            depth: Cell::new(0),
        }
    }

    /// With a new budget, so that one tangle does not cost every other fact.
    pub fn refreshed(self) -> Self {
        if self.is_exhausted() { Self::new(self.cpp) } else { Self { steps: Cell::new(0), ..self } }
    }

    pub fn function(&self, definition: Definition<'a>) -> Rc<Function<'a>> {
        self.frame_of(definition).function.clone()
    }

    pub fn frame(&self, function: &Function<'a>) -> Rc<Frame<'a>> {
        self.frame_of(function.definition)
    }

    /// With a value for the parameter whose name is at an offset.
    pub fn frame_given(&self, function: &Function<'a>, parameter: usize, value: Value) -> Rc<Frame<'a>> {
        let case = Case { condition: Condition::ALWAYS, value, span: function.definition.name_span() };
        self.frame(function).with([(parameter, Binding::Element(case))])
    }

    fn frame_of(&self, definition: Definition<'a>) -> Rc<Frame<'a>> {
        let new = || Rc::new(Frame::new(Rc::new(Function::new(definition))));
        self.frames.borrow_mut().entry(definition.name_span()).or_insert_with(new).clone()
    }

    pub fn definitions(&self, name: &str) -> Rc<[Definition<'a>]> {
        let mut known = self.definitions.borrow_mut();
        known.entry(name.to_owned()).or_insert_with(|| self.search(|cpp| cpp.definitions(name))).clone()
    }

    pub fn functions(&self, name: &str) -> Vec<Rc<Function<'a>>> {
        let definitions = self.definitions(name);
        definitions.iter().filter(|it| it.kind() == Kind::Function).map(|&it| self.function(it)).collect()
    }

    fn occurrences(&self, name: &str) -> Rc<[Span]> {
        let mut known = self.occurrences.borrow_mut();
        known.entry(name.to_owned()).or_insert_with(|| self.search(|cpp| cpp.occurrences(name))).clone()
    }

    /// The functions in whose bodies `name` stands, each with the offset.
    pub fn mentions(&self, name: &str) -> Vec<(Rc<Function<'a>>, usize)> {
        let places = self.occurrences(name);
        places.iter().filter_map(|&span| Some((self.function_around(span)?, span.start as usize))).collect()
    }

    fn function_around(&self, span: Span) -> Option<Rc<Function<'a>>> {
        let is_around = |it: &Definition<'_>| it.kind() == Kind::Function && it.body().contains(span);
        self.cpp.enclosing(span).filter(is_around).map(|definition| self.function(definition))
    }

    pub fn calls_to(&self, name: &str) -> Vec<(Rc<Function<'a>>, Call<'a>)> {
        let call =
            |(function, offset): (Rc<Function<'a>>, _)| function.call_at(offset).map(|it| (function, it));
        self.mentions(name).into_iter().filter_map(call).collect()
    }

    /// For conditions that come up again and again, as those of a selector do at each site.
    pub fn simplify(&self, condition: Condition) -> Condition {
        self.simplified.borrow_mut().entry(condition).or_insert_with_key(logic::simplify).clone()
    }

    /// Whether the budget ran out, so that some answers were cut short.
    pub fn is_exhausted(&self) -> bool {
        self.steps.get() > MAX_STEPS
    }

    /// A search reads every file, so it costs as much as many steps.
    fn search<T>(&self, find: impl FnOnce(&'a CppSources) -> Vec<T>) -> Rc<[T]> {
        self.spend(200);
        if self.is_exhausted() { Rc::new([]) } else { find(self.cpp).into() }
    }

    fn spend(&self, steps: usize) {
        self.steps.set(self.steps.get() + steps);
    }

    /// Every recursion goes through here. `None` if it is too deep, or the budget is spent.
    pub fn step<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        self.spend(1);
        if self.is_exhausted() || self.depth.get() >= MAX_DEPTH {
            return None;
        }
        self.depth.set(self.depth.get() + 1);
        let result = work();
        self.depth.set(self.depth.get() - 1);
        Some(result)
    }
}
