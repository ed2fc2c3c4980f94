//! Runs `CCIf` predicates, `CCCustom` handlers and conventions written in C++ on a `CallState`.

use std::sync::{Arc, LazyLock, Mutex};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::CppSources;
use super::host::{
    self, Context, Environment, Eval, HANDLER_BUDGET, Item, Queries, Session, Transcript, Value,
};
use super::mentions::{self, Mentions};
use crate::call::{Ask, Condition, Decisions, Query};
use crate::cxx::Snippet;
use crate::cxx::eval::{Halt, Heap, Run, Tables};
use crate::cxx::library::FunctionId;
use crate::cxx::tree::{self, Form};
use crate::layout::Place;
use crate::parallel::lock;
use crate::span::{Name, Span};
use crate::state::CallState;
use crate::target::Target;
use crate::types::{DataLayout, Part};

/// A predicate with more ways through it is run each time.
const MAX_RUNS: usize = 256;
const MAX_QUOTE: usize = 60;
/// The parameters of the function that llvm-tblgen pastes a predicate into.
static PARAMETERS: LazyLock<[Name; 7]> =
    LazyLock::new(|| ["ValNo", "ValVT", "LocVT", "LocInfo", "ArgFlags", "OrigTy", "State"].map(Name::from));

/// Why C++ gave no result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stop {
    /// It called `report_fatal_error` or its kin: a deliberate refusal.
    Abort { message: String, span: Option<Span> },
    /// It is missing or cannot be evaluated. The reason names the construct and its line.
    Unknown { reason: String, span: Option<Span> },
}

/// A `CCIf` string, ready to run.
#[derive(Clone, Debug)]
pub(crate) enum Predicate {
    /// Wherever the text allows it, since this form is fast and lints can look inside.
    Simple(Condition),
    Code(Arc<Expression>),
}

/// What all code of one backend shares.
#[derive(Debug)]
struct Shared {
    cpp: Arc<CppSources>,
    queries: Queries,
}

#[derive(Debug)]
pub(crate) struct Expression {
    shared: Arc<Shared>,
    code: Option<Snippet<Item>>,
    /// The whole text, which is asked where the code cannot be evaluated.
    pub query: Query,
}

/// A handler or a convention.
#[derive(Debug)]
pub(crate) struct Function {
    shared: Arc<Shared>,
    pub id: FunctionId,
}

type Cache<T> = Mutex<FxHashMap<String, T>>;

#[derive(Debug)]
pub(crate) struct Interpreter {
    shared: Arc<Shared>,
    predicates: Cache<Predicate>,
    calls: Cache<Arc<[(Name, Name)]>>,
    functions: Cache<Result<Arc<Function>, Stop>>,
}

impl Stop {
    pub(crate) fn unanswered(query: Query) -> Self {
        Self::Unknown { reason: format!("cannot evaluate `{query}` on this machine"), span: None }
    }

    pub(crate) fn span(&self) -> Option<Span> {
        let (Self::Abort { span, .. } | Self::Unknown { span, .. }) = self;
        *span
    }

    /// That of a part which the stop has kept from being placed.
    pub(crate) fn place(&self) -> Place {
        match self {
            Self::Abort { .. } => Place::Unassigned,
            Self::Unknown { reason, .. } => Place::Unknown(reason.clone()),
        }
    }

    pub(crate) fn of(halt: Halt, cpp: &CppSources) -> Self {
        let at = |span| cpp.location(span).map_or(String::new(), |place| format!(" at {place}"));
        let known = |span| cpp.file_of(span).map(|_| span);
        let (reason, span) = match halt {
            Halt::Abort { message, span } => {
                return Self::Abort { message: message.to_string(), span: known(span) };
            }
            Halt::Unsupported { what, span } => (format!("cannot run {what}{}", at(span)), known(span)),
            Halt::NeedsValue(span) if known(span).is_some() => {
                let text = cpp.text(span).split_whitespace().join(" ");
                let more = if text.chars().count() > MAX_QUOTE { "…" } else { "" };
                (
                    format!("cannot evaluate `{}{more}`{}", text.chars().take(MAX_QUOTE).join(""), at(span)),
                    Some(span),
                )
            }
            Halt::NeedsValue(span) => (format!("cannot evaluate some C++{}", at(span)), None),
            Halt::Finished => ("cannot evaluate some C++".to_owned(), None),
        };
        Self::Unknown { reason, span }
    }
}

impl Shared {
    fn environment(&self) -> Environment<'_> {
        Environment {
            cpp: &self.cpp,
            queries: &self.queries,
            features: None,
            properties: None,
            conventions: None,
            tables: None,
        }
    }

    /// Runs code with an open subtarget, outside any lowering.
    fn run_alone<T>(
        &self,
        state: &mut CallState<'_>,
        only_asks: bool,
        tables: Option<&Tables<Item>>,
        body: impl FnOnce(&mut Eval, Value) -> Run<T>,
    ) -> (Run<T>, Transcript) {
        let (mut heap, mut session) =
            (Heap::new(None), Session { only_asks, is_alone: true, ..Session::default() });
        let (environment, own) = (Environment { tables, ..self.environment() }, Item::State.into());
        let mut context = Context { state: own, ..Context::new(&mut heap, &mut session, environment) };
        let result = context.run(state, HANDLER_BUDGET, |run| body(run, own));
        (result, session.transcript)
    }

    fn run<T>(
        &self,
        state: &mut CallState<'_>,
        context: Option<&mut Context<'_>>,
        body: impl FnOnce(&mut Eval, Value) -> Run<T>,
    ) -> Result<T, Stop> {
        let Some(context) = context else {
            return self.run_alone(state, false, None, body).0.map_err(|halt| Stop::of(halt, &self.cpp));
        };
        let own = context.state;
        let result = context.run(state, HANDLER_BUDGET, |run| body(run, own));
        result.map_err(|halt| context.session.stop.take().unwrap_or_else(|| Stop::of(halt, &self.cpp)))
    }
}

impl Interpreter {
    pub(crate) fn new(cpp: Arc<CppSources>) -> Self {
        Self::knowing(cpp, Queries::default())
    }

    /// One for edited code, which can answer the queries that runs of this one have asked.
    pub(crate) fn successor(&self, cpp: Arc<CppSources>) -> Self {
        Self::knowing(cpp, self.shared.queries.copy())
    }

    fn knowing(cpp: Arc<CppSources>, queries: Queries) -> Self {
        let shared = Shared { cpp, queries }.into();
        Self { shared, predicates: Cache::default(), calls: Cache::default(), functions: Cache::default() }
    }

    pub(crate) fn cpp(&self) -> &Arc<CppSources> {
        &self.shared.cpp
    }

    /// That of a run with an open subtarget.
    pub(crate) fn environment(&self) -> Environment<'_> {
        self.shared.environment()
    }

    /// Answers from the lowering that is under way, which knows more than its machine does.
    pub(crate) fn answer(
        &self,
        query: Query,
        state: &mut CallState<'_>,
        context: Option<&mut Context<'_>>,
    ) -> Result<bool, Stop> {
        let probe = self
            .shared
            .queries
            .probe(query)
            .filter(|_| context.is_some())
            .ok_or_else(|| Stop::unanswered(query))?;
        let answer =
            self.shared.run(state, context, |run, _| probe.follow(run).and_then(|it| run.certain_truth(it)));
        answer.map_err(|stop| {
            if matches!(stop, Stop::Unknown { span: None, .. }) { Stop::unanswered(query) } else { stop }
        })
    }

    /// The size of a byval argument that is left for the stack.
    pub(crate) fn handle_by_val(
        &self,
        size: u64,
        align: u64,
        state: &mut CallState<'_>,
        context: Option<&mut Context<'_>>,
    ) -> Result<u64, Stop> {
        match context {
            Some(_) => self.shared.run(state, context, |run, own| host::handle_by_val(run, own, size, align)),
            None => Ok(size),
        }
    }

    pub(crate) fn has_compiled(&self) -> bool {
        !lock(&self.predicates).is_empty() || !lock(&self.functions).is_empty()
    }

    /// Cached by text. Text that cannot be read is an opaque query about the part.
    pub(crate) fn predicate(&self, text: &str) -> Predicate {
        cached(&self.predicates, text, || {
            let expression = self.expression(text);
            expression.as_condition().map_or_else(|| Predicate::Code(expression.into()), Predicate::Simple)
        })
    }

    pub(crate) fn expression(&self, text: &str) -> Expression {
        let query = format!("({})", text.split_whitespace().join(" ")).as_str().into();
        Expression { shared: self.shared.clone(), code: CppSources::expression(text), query }
    }

    /// Each method that a predicate calls on what another call gives, with that call. The ways to
    /// the subtarget count as one.
    pub(crate) fn calls_in(&self, text: &str) -> Arc<[(Name, Name)]> {
        cached(&self.calls, text, || {
            let mut calls = Vec::new();
            let mut note = |it: &tree::Expression| {
                if let Form::Member { object, member, .. } = &it.form
                    && let Form::Call(callee, _) = &object.form
                    && let Some(receiver) = callee.path().filter(|it| !it.name.starts_with("getSubtarget"))
                    && !member.name.starts_with("getSubtarget")
                {
                    calls.push((member.name, receiver.name));
                }
            };
            CppSources::expression(text).iter().for_each(|code| code.tree.visit(&mut note));
            calls.into()
        })
    }

    /// What a subtarget's `bool` getter comes to, over the fields and getters that it reads.
    pub(crate) fn definition_of(&self, query: Query) -> Option<Condition> {
        let (library, name) =
            (&self.shared.cpp.library, self.shared.queries.probe(query)?.subtarget_method()?);
        let id = library.defined(&name).filter(|&id| library[id].parameters.is_empty()).exactly_one().ok()?;
        let (target, layout, owner) = (Target::default(), DataLayout::natural(64), library[id].owner()?);
        let subtarget = host::open_subtarget().item()?;
        let decisions = Decisions::of(MAX_RUNS, |call| {
            let evaluate = |run: &mut Eval, _| {
                let object = run.heap.add_stand_in(owner, subtarget);
                run.call_on(object, id, &[]).and_then(|it| run.certain_truth(it))
            };
            self.shared.run_alone(&mut CallState::new(&target, &layout, call), true, None, evaluate).0.ok()
        });
        (decisions.is_complete && decisions.results().all(Option::is_some))
            .then(|| decisions.condition(|it| *it == Some(true)))
    }

    /// Cached by name, which may have qualifiers.
    pub(crate) fn function(&self, name: &str) -> Result<Arc<Function>, Stop> {
        cached(&self.functions, name, || {
            let library = &self.shared.cpp.library;
            let (qualifier, last) = name.rsplit_once("::").unwrap_or(("", name));
            let own = library.defined(last).filter(|&id| !library[id].span.file.is_builtin());
            let lowering = self.shared.cpp.functions("LowerFormalArguments");
            let rank = |&id: &FunctionId| {
                let is_named = library[id].owner().is_some_and(|owner| qualifier.ends_with(&*owner));
                // Each file that includes the generated conventions may have a handler of its own.
                let is_in_lowering = lowering.iter().any(|it| it.span.file == library[id].span.file);
                (
                    !host::is_convention(library, &library[id]),
                    !is_named,
                    library.is_method(&library[id]),
                    !is_in_lowering,
                )
            };
            let missing =
                || Stop::Unknown { reason: format!("no C++ definition of `{name}` is found"), span: None };
            let id = own.min_by_key(rank).ok_or_else(missing)?;
            Ok(Function { shared: self.shared.clone(), id }.into())
        })
    }
}

fn cached<T: Clone>(cache: &Cache<T>, key: &str, make: impl FnOnce() -> T) -> T {
    let known = lock(cache).get(key).cloned();
    known.unwrap_or_else(|| {
        let made = make();
        lock(cache).entry(key.to_owned()).or_insert(made).clone()
    })
}

impl Expression {
    fn evaluate(&self, run: &mut Eval, values: [Value; 7]) -> Run<bool> {
        let variables: [(Name, Value); 7] = std::array::from_fn(|index| (PARAMETERS[index], values[index]));
        let value = run.evaluate_with(self.code.as_ref().ok_or(Halt::NeedsValue(run.site))?, &variables)?;
        run.certain_truth(value)
    }

    /// If it asks about nothing but the flags and the call.
    fn as_condition(&self) -> Option<Condition> {
        let (target, layout) = (Target::default(), DataLayout::natural(64));
        let unknown = Value::Unknown(CppSources::nowhere());
        let decisions = Decisions::of(MAX_RUNS, |call| {
            let evaluate = |run: &mut Eval, state| {
                self.evaluate(
                    run,
                    [unknown, unknown, unknown, unknown, Item::AnyFlags.into(), unknown, state],
                )
            };
            let (result, transcript) =
                self.shared.run_alone(&mut CallState::new(&target, &layout, call), true, None, evaluate);
            result
                .ok()
                .filter(|_| !transcript.answers.iter().any(|answer| matches!(answer.0, Ask::PartQuery(_))))
        });
        (decisions.is_complete && decisions.results().all(Option::is_some))
            .then(|| decisions.condition(|it| *it == Some(true)))
    }

    /// On a real machine what cannot be evaluated is unknown; elsewhere it is a query about the part.
    pub(crate) fn holds(
        &self,
        part: &Part,
        state: &mut CallState<'_>,
        context: Option<&mut Context<'_>>,
    ) -> Result<bool, Stop> {
        let taken = |state: &CallState<'_>| (state.marked.len(), state.stack_size);
        let (before, is_open) =
            (taken(state), context.as_ref().is_none_or(|it| it.environment.features.is_none()));
        match self.shared.run(state, context, |run, own| self.evaluate(run, host::surroundings_of(part, own)))
        {
            Err(Stop::Unknown { .. }) if is_open && taken(state) == before => {
                Ok(state.call.holds_for_part(self.query))
            }
            Err(Stop::Unknown { span: None, .. }) => Err(Stop::unanswered(self.query)),
            result => result,
        }
    }

    pub(crate) fn mentions(&self, target: &Target) -> Mentions {
        mentions::of(self.shared.environment(), target, self.code.as_ref().map(|it| &it.tree), None)
    }
}

impl Function {
    pub(crate) fn mentions(&self, target: &Target) -> Mentions {
        mentions::of(self.shared.environment(), target, None, Some(self.id))
    }

    fn call(&self, run: &mut Eval, part: &mut Part, state: Value) -> Run<bool> {
        run.site = run.library[self.id].name_span;
        let result = host::call_with_part(run, Value::Function(self.id), part, state)?;
        run.certain_truth(result)
    }

    /// Gives what the C++ returns. Parameters taken by reference write through to `part`.
    pub(crate) fn run(
        &self,
        part: &mut Part,
        state: &mut CallState<'_>,
        context: Option<&mut Context<'_>>,
    ) -> Result<bool, Stop> {
        self.shared.run(state, context, |run, own| self.call(run, part, own))
    }

    pub(super) fn run_alone(
        &self,
        part: &mut Part,
        state: &mut CallState<'_>,
        tables: &Tables<Item>,
    ) -> (Result<bool, Stop>, Transcript) {
        let (result, transcript) =
            self.shared.run_alone(state, false, Some(tables), |run, own| self.call(run, part, own));
        (result.map_err(|halt| Stop::of(halt, &self.shared.cpp)), transcript)
    }
}
