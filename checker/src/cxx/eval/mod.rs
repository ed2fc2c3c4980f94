//! Runs C++ on values, some of which are unknown.
//!
//! What cannot be computed is `Value::Unknown`, which spreads to what depends on it and to nothing
//! else. Fields, globals and the constructors of member objects are evaluated when first read.

/// Like `?`, but it binds a reference. Moving a value that has just been written stalls the processor.
macro_rules! borrow {
    ($name:ident = $result:expr) => {
        let $name = $result;
        let $name = match &$name {
            Ok(value) => value,
            Err(halt) => return Err(*halt),
        };
    };
}

mod builtins;
mod call;
mod candidates;
mod convert;
mod expression;
mod fields;
mod heap;
mod integer;
mod likeness;
mod lists;
mod names;
mod objects;
mod operators;
mod overloads;
mod routine;
mod speculation;
mod statement;
mod tables;
mod text;
mod value;

use std::fmt::Debug;

pub(crate) use heap::{CellId, Frozen, Heap, List, Place};
use indexmap::IndexSet;
pub(crate) use integer::Integer;
pub(crate) use likeness::Likeness;
pub(super) use lists::may_change;
use rustc_hash::{FxBuildHasher, FxHashMap};
use speculation::Speculation;
pub(crate) use tables::Tables;
pub(crate) use value::{Operand, Value};

use super::compile::{Compiled, Snippet};
use super::compiled::{Path, Site, Type, site_of};
use super::library::{FunctionId, Library};
use super::tree::{Binary, Expression, Function};
use crate::span::{Name, Names, Span};

const MAX_CALL_DEPTH: usize = 120;
/// With less of the stack left than this, a run goes on with a new one.
const STACK_MARGIN: usize = 1 << 17;
const NEW_STACK: usize = 1 << 21;

/// Why a run ended before its function returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Halt {
    /// The program ends itself.
    Abort {
        message: Name,
        span: Span,
    },
    /// Something that is tracked depends on an expression whose value is unknown.
    NeedsValue(Span),
    Unsupported {
        what: &'static str,
        span: Span,
    },
    /// The host has seen all that it wanted.
    Finished,
}

pub(crate) type Run<T> = Result<T, Halt>;
pub(crate) type Val<H> = Value<<H as Host>::Item>;
pub(crate) type Arg<H> = Operand<<H as Host>::Item>;

type Ty<H> = Type<<H as Host>::Item>;

/// Supplies what no file defines. `None` means that the host does not know it either.
pub(crate) trait Host: Sized {
    /// A value of one of the host's own types.
    type Item: Copy + PartialEq + Debug;

    /// The value of a name that is the same in every run.
    fn constant(_: &Path<Self::Item>) -> Option<Val<Self>> {
        None
    }

    fn name(run: &mut Evaluator<'_, Self>, path: &Path<Self::Item>) -> Option<Val<Self>>;

    /// A call of a function, of a method of `run.this()`, or of a type's constructor.
    fn function(
        run: &mut Evaluator<'_, Self>,
        path: &Path<Self::Item>,
        arguments: &[Arg<Self>],
    ) -> Run<Option<Val<Self>>>;

    fn method(
        run: &mut Evaluator<'_, Self>,
        receiver: &Arg<Self>,
        member: &Path<Self::Item>,
        arguments: &[Arg<Self>],
    ) -> Run<Option<Val<Self>>>;

    /// Those that earlier runs have made, if the names in them still mean the same.
    fn tables(&self) -> Option<&Tables<Self::Item>> {
        None
    }

    /// Whether an object has a field that no file declares.
    fn has_field(_: &Evaluator<'_, Self>, _object: CellId, _name: Name) -> bool {
        false
    }

    fn field(_: &mut Evaluator<'_, Self>, _object: Val<Self>, _name: Name) -> Option<Val<Self>> {
        None
    }

    /// A call through a value of the host's.
    fn invoke(_: &mut Evaluator<'_, Self>, _: Self::Item, _: &[Arg<Self>]) -> Run<Option<Val<Self>>> {
        Ok(None)
    }

    /// At least one operand is the host's.
    fn binary(_: &mut Evaluator<'_, Self>, _: Binary, _: Val<Self>, _: Val<Self>) -> Option<Val<Self>> {
        None
    }

    /// Whether an item equals one of the symbols that label a statement, if it is better not to ask for each.
    fn is_among(_: &mut Evaluator<'_, Self>, _: Self::Item, _: Names) -> Option<bool> {
        None
    }

    fn truth(_: &mut Evaluator<'_, Self>, _: Self::Item) -> Option<bool> {
        None
    }

    /// A conversion from or to a type of the host's. `None` leaves the value as it is.
    fn convert(_: &mut Evaluator<'_, Self>, _: Val<Self>, _: &Type<Self::Item>) -> Option<Val<Self>> {
        None
    }

    /// Is told of every function that runs.
    fn note_run(&self, _: FunctionId) {}

    /// Whether `enters` is to be asked about a function.
    fn may_intercept(_: &Function) -> bool {
        false
    }

    /// A function is about to run. A result takes the place of running it.
    fn enters(_: &mut Evaluator<'_, Self>, _: FunctionId, _: &[Arg<Self>]) -> Run<Option<Val<Self>>> {
        Ok(None)
    }

    /// The items of something of the host's that can be iterated over.
    fn list(_: &mut Evaluator<'_, Self>, _: Self::Item) -> Option<CellId> {
        None
    }

    /// How well an item suits a parameter, for the choice among overloads: from -100 to 5.
    fn fit(_: Self::Item, _: &Type<Self::Item>) -> i32 {
        0
    }

    /// Code that cannot be run is handed this value, and may do anything to it.
    fn escapes(_: &mut Evaluator<'_, Self>, _: Val<Self>, _cause: Span) -> Run<()> {
        Ok(())
    }

    /// Whether the item stands for something that lives elsewhere, and so is its own address.
    fn is_handle(_: Self::Item) -> bool {
        true
    }

    /// Whether code that has run before this run may have written a global.
    fn may_have_written(_: &Evaluator<'_, Self>, _global: Name) -> bool {
        false
    }

    /// Whether nothing changes the object any more, so that a getter need run only once.
    fn is_settled(_: &Evaluator<'_, Self>, _object: CellId) -> bool {
        false
    }

    /// Whether a function changes something that the host tracks, or ends the program.
    fn tracks(_function: &str) -> bool {
        false
    }

    /// Whether a call whose result is not used changes nothing that the host tracks.
    fn ignores(_function: &str, _arguments: &[Expression]) -> bool {
        false
    }
}

/// A variable that may be older than the run that has read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Field(CellId, Name),
    Static(heap::Static),
}

/// In the order of their first reading.
pub(crate) type SourcesRead = IndexSet<Source, FxBuildHasher>;

/// What a run's result rests on.
#[derive(Debug)]
pub(crate) struct Reads<T> {
    /// The marks of every integer that chose a branch or an item.
    pub marks: u8,
    /// Whether statics, and the fields of frozen objects, are noted.
    pub watches_frozen: bool,
    /// Another object whose fields are noted.
    pub watched: Option<CellId>,
    sources: SourcesRead,
    /// The numbers that the getters of settled objects have given, whose reads are among `sources`.
    gotten: FxHashMap<(CellId, Name), Value<T>>,
    /// A string, and each one that it was compared with.
    pub texts: Option<(Name, Vec<Name>)>,
}

impl<T> Reads<T> {
    /// What is read after this is noted again.
    pub(crate) fn take_sources(&mut self) -> SourcesRead {
        self.gotten.clear();
        std::mem::take(&mut self.sources)
    }
}

pub(crate) struct Evaluator<'a, H: Host> {
    pub library: &'a Library,
    compiled: &'a Compiled<H::Item>,
    pub heap: &'a mut Heap<H::Item>,
    pub host: H,
    /// The steps that are left.
    pub budget: usize,
    /// The last place outside built-in files that the run came to.
    pub site: Span,
    /// Otherwise `assert` is skipped, as in a release build.
    pub checks_assertions: bool,
    /// Statements that serve only to make calls which the host ignores are not run. They never
    /// are in a constructor that was put off.
    pub skips_idle: bool,
    pub reads: Reads<H::Item>,
    frame: Frame,
    speculation: Option<Speculation>,
    /// An assertion is being checked. A release build has none, so it is trusted to change nothing.
    is_asserting: bool,
    /// Cells that were made during a speculation, for things that in truth are older.
    late_cells: Vec<std::ops::Range<u32>>,
    depth: usize,
    /// The address below which the stack is low.
    stack_floor: usize,
    /// What the last `return` gave.
    returned: Arg<H>,
}

#[derive(Clone, Copy, Default)]
struct Frame {
    own_function: Option<FunctionId>,
    this: Option<CellId>,
    /// The sizes of the heap's stack and cells on entry.
    first_slot: u32,
    first_cell: u32,
    /// A branch that may or may not have been taken has returned, for this cause.
    may_have_returned: Option<Span>,
}

#[inline]
fn stack_address() -> usize {
    let here = 0u8;
    (&raw const here).addr()
}

fn stack_floor() -> usize {
    stack_address().saturating_sub(stacker::remaining_stack().unwrap_or(usize::MAX)) + STACK_MARGIN
}

impl<'a, H: Host> Evaluator<'a, H> {
    pub(crate) fn new(
        (library, compiled): (&'a Library, &'a Compiled<H::Item>),
        heap: &'a mut Heap<H::Item>,
        host: H,
        site: Span,
        budget: usize,
    ) -> Self {
        let (sources, gotten) = Default::default();
        Self {
            library,
            compiled,
            heap,
            host,
            budget,
            site,
            checks_assertions: false,
            skips_idle: false,
            reads: Reads { marks: 0, watches_frozen: false, watched: None, sources, gotten, texts: None },
            frame: Frame::default(),
            speculation: None,
            is_asserting: false,
            late_cells: Vec::new(),
            depth: 0,
            stack_floor: stack_floor(),
            returned: Value::Void.into(),
        }
    }

    /// The object whose method is running.
    pub(crate) fn this(&self) -> Option<CellId> {
        self.frame.this
    }

    /// The function that is running, or the last one that is not built in.
    pub(crate) fn own_function(&self) -> Option<FunctionId> {
        self.frame.own_function
    }

    pub(crate) fn unknown(&self) -> Val<H> {
        Value::Unknown(self.site)
    }

    /// The halt for a value that must be known and is not.
    pub(crate) fn needs(&self, value: Val<H>) -> Halt {
        Halt::NeedsValue(value.cause().unwrap_or(self.site))
    }

    /// Evaluates an expression that stands in no function, with these variables.
    pub(crate) fn evaluate_with(
        &mut self,
        snippet: &Snippet<H::Item>,
        variables: &[(Name, Val<H>)],
    ) -> Run<Val<H>> {
        let node = snippet.node::<H>(self.library, None, variables.iter().map(|it| it.0));
        self.in_frame(None, None, |run| {
            variables.iter().for_each(|&(_, value)| run.heap.push(value));
            run.value(node)
        })
    }

    /// Evaluates an expression as if it stood in a method of the object.
    pub(crate) fn evaluate_on(&mut self, object: CellId, snippet: &Snippet<H::Item>) -> Run<Val<H>> {
        let node = snippet.node::<H>(self.library, Some(self.heap.class_of(object)), std::iter::empty());
        self.in_frame(None, Some(object), |run| run.value(node))
    }

    /// Makes variables that code can be handed references to, for as long as `body` runs.
    pub(crate) fn with_variables<T, const N: usize>(
        &mut self,
        values: [Val<H>; N],
        body: impl FnOnce(&mut Self, [Arg<H>; N]) -> T,
    ) -> T {
        let first = self.heap.sizes().0;
        let variables = values.map(|value| {
            let place = Some(Place::Local(self.heap.sizes().0));
            self.heap.push(value);
            Operand { value, place }
        });
        let result = body(self, variables);
        self.end_variables(first);
        result
    }

    #[inline]
    fn step(&mut self) -> Run<()> {
        if self.budget == 0 {
            return Err(Halt::Unsupported {
                what: "code that runs past the limit of steps",
                span: self.site,
            });
        }
        self.budget -= 1;
        Ok(())
    }

    #[inline]
    fn is_stack_low(&self) -> bool {
        stack_address() < self.stack_floor
    }

    #[cold]
    #[inline(never)]
    fn on_new_stack<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        stacker::grow(NEW_STACK, || {
            let outer = std::mem::replace(&mut self.stack_floor, stack_floor());
            let result = body(self);
            self.stack_floor = outer;
            result
        })
    }

    #[inline]
    fn visit(&mut self, site: Site) {
        if let Some(span) = site {
            self.site = span;
        }
    }

    #[inline]
    fn come_to(&mut self, span: Span) {
        self.visit(site_of(span));
    }

    /// `own` is the function that runs, unless it is built in.
    #[inline(always)]
    fn in_frame<T>(
        &mut self,
        own: Option<FunctionId>,
        this: Option<CellId>,
        body: impl FnOnce(&mut Self) -> Run<T>,
    ) -> Run<T> {
        if self.depth >= MAX_CALL_DEPTH {
            return Err(Halt::Unsupported { what: "calls that nest past the limit", span: self.site });
        }
        let ((first_slot, first_cell), own_function) = (self.heap.sizes(), own.or(self.frame.own_function));
        let frame = Frame { own_function, this, first_slot, first_cell, may_have_returned: None };
        let outer = (std::mem::replace(&mut self.frame, frame), self.speculation, self.site);
        self.depth += 1;
        let result = if self.is_stack_low() { self.on_new_stack(body) } else { body(self) };
        self.depth -= 1;
        self.heap.pop_to(first_slot);
        (self.frame, self.speculation, self.site) = outer;
        result
    }
}
