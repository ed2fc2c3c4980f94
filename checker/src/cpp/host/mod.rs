//! LLVM's API, for the evaluator. Each file is the table of one class's members.

mod bit_vectors;
mod conventions;
mod dag;
mod features;
mod flags;
mod ir_types;
mod locations;
mod lowering;
mod names;
mod parsers;
mod queries;
mod registers;
mod session;
mod state;
mod support;
mod triple;
mod value_types;

use internment::Intern;

pub(crate) use conventions::{
    Conventions, call_with_part, is_convention, surroundings_of, takes_only_a_part,
};
pub(crate) use dag::{Dag, HandPlace, VaRead};
pub(crate) use features::FeatureTable;
pub(crate) use flags::flag_named;
pub(crate) use locations::{DETAILS, HISTORY};
pub(crate) use lowering::leaves_of;
pub(crate) use names::register_of;
pub(crate) use parsers::ParsedNames;
pub(crate) use queries::{Probe, Queries, open_subtarget, open_variable};
pub(crate) use registers::{DYNAMIC_FRAME, Reservation, SWIFT_ERROR, is_attribute, registers_in_mask};
pub(crate) use session::{
    Asked, Entered, Extent, Moves, Properties, Registration, Session, StateRecord, Transcript, add_new,
};
pub(crate) use state::{forget_states, handle_by_val, park_states};
pub(crate) use triple::{Architecture, TriplePart, answer_alike, architecture_of, triples_asked_for};

use super::CppSources;
use crate::call::Ask;
use crate::cxx::compiled;
use crate::cxx::eval::{self, CellId, Evaluator, Halt, Heap, Host, Operand, Run, Tables};
use crate::cxx::library::FunctionId;
use crate::cxx::tree::{Binary, Expression, Function};
use crate::recent::Recent;
use crate::span::{Name, Names, Span, name};
use crate::state::{CallState, Location};
use crate::types::{ArgFlags, IrType, ValueType};

/// The steps of one predicate or handler.
pub(crate) const HANDLER_BUDGET: usize = 100_000;

pub(crate) type Value = eval::Value<Item>;
pub(crate) type Arg = Operand<Item>;
pub(crate) type Eval<'a, 'h, 's> = Evaluator<'a, Llvm<'h, 's>>;
pub(crate) type Path = compiled::Path<Item>;
type Type = compiled::Type<Item>;
/// `None` if the table has no such entry.
type Found = Run<Option<Value>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Item {
    /// An `MVT` or an `EVT`.
    ValueType(ValueType),
    /// `None` is `void`.
    IrType(Option<Intern<IrType>>),
    Flags(ArgFlags),
    /// The flags of any part, which are asked of the call.
    AnyFlags,
    /// With the marks of its offset. Held in place, it would double the size of every value.
    Location(Intern<Location>, u8),
    /// The `CCState` that a handler is given outside any lowering.
    State,
    DataLayout,
    /// That of the call, which is asked only when it is compared.
    CallingConv,
    /// Whether the call is variadic, asked as late.
    Variadic,
    /// A convention that llvm-tblgen generates, and where it is named.
    Convention(Name, Span),
    /// A generated save list or mask. Only a mask is ever read item by item.
    SaveList(Name, Span),
    RegisterClass(usize),
    /// What `AllocateRegBlock` gives: a list from LLVM 20 on, and before that its first register.
    RegisterBlock(CellId),
    /// A `BitVector` of registers.
    Registers,
    /// An `SDValue`; `None` is the empty one.
    Node(Option<u32>),
    TriplePart(TriplePart, Name),
    /// The stream of warnings.
    Errors,
    /// Something about a subtarget or a function that is not fixed.
    Open(Intern<Probe>),
}

/// What stays the same for many runs.
#[derive(Clone, Copy)]
pub(crate) struct Environment<'h> {
    pub cpp: &'h CppSources,
    pub queries: &'h Queries,
    /// Given only where the subtarget is a real one.
    pub features: Option<&'h FeatureTable>,
    /// `None` while the machine is being constructed, and where there is none.
    pub properties: Option<&'h Properties>,
    pub conventions: Option<&'h dyn Conventions>,
    pub tables: Option<&'h Tables<Item>>,
}

/// A lowering that is under way, as the convention that it has called sees it.
pub(crate) struct Context<'c> {
    pub heap: &'c mut Heap<Item>,
    pub session: &'c mut Session,
    pub environment: Environment<'c>,
    pub state: Value,
    pub site: Span,
}

pub(crate) struct Llvm<'h, 's> {
    pub state: &'h mut CallState<'s>,
    pub session: &'h mut Session,
    pub environment: Environment<'h>,
}

impl<'c> Context<'c> {
    /// For a run that starts outside any function, with no `CCState`.
    pub(crate) fn new(
        heap: &'c mut Heap<Item>,
        session: &'c mut Session,
        environment: Environment<'c>,
    ) -> Self {
        Self { heap, session, environment, state: Value::Void, site: CppSources::nowhere() }
    }

    pub(crate) fn evaluate<T>(
        &mut self,
        state: &mut CallState<'_>,
        budget: usize,
        body: impl FnOnce(&mut Eval) -> T,
    ) -> T {
        let host = Llvm { state, session: self.session, environment: self.environment };
        let CppSources { library, compiled, .. } = self.environment.cpp;
        body(&mut Evaluator::new((library, compiled), self.heap, host, self.site, budget))
    }

    /// Runs code on a state, and adds to the state what the code has read and spent.
    pub(crate) fn run<T>(
        &mut self,
        state: &mut CallState<'_>,
        budget: usize,
        body: impl FnOnce(&mut Eval) -> Run<T>,
    ) -> Run<T> {
        let (result, written, marks, steps) = self.evaluate(state, budget, |run| {
            run.reads.watches_frozen = run.host.session.notes_reads;
            let (result, written) = (body(run), state::write_back_pending(run));
            run.host.session.sources_of_rules.append(&mut run.reads.take_sources());
            (result, written, run.reads.marks, budget - run.budget)
        });
        state.reads.history |= marks & HISTORY != 0;
        state.reads.details |= marks & DETAILS != 0;
        state.steps += steps;
        result.and_then(|result| written.map(|()| result))
    }
}

impl Llvm<'_, '_> {
    pub(crate) fn properties(&self) -> &Properties {
        self.environment.properties.unwrap_or(&self.session.made)
    }

    /// Whether subtargets are open, and so asked about by name.
    fn is_open(&self) -> bool {
        self.environment.features.is_none()
    }

    /// Halts a run that only wants to know what a predicate asks of the call.
    fn look_at_state(&self) -> Run<()> {
        if self.session.only_asks { Err(Halt::Finished) } else { Ok(()) }
    }
}

fn is_a(run: &Eval, object: CellId, base: Name) -> bool {
    run.library.derives(run.heap.class_of(object), base)
}

/// A number that the host is about to act on.
fn number(run: &mut Eval, value: Value) -> Run<i64> {
    run.decide(value).ok_or(run.needs(value))
}

/// The unknown that comes of the first unknown argument, or else of the call itself.
fn unknown_from(run: &Eval, arguments: &[Arg]) -> Value {
    arguments.iter().map(|it| it.value).find(|it| it.cause().is_some()).unwrap_or(run.unknown())
}

impl From<Item> for Value {
    fn from(item: Item) -> Self {
        Self::Host(item)
    }
}

impl From<ValueType> for Value {
    fn from(ty: ValueType) -> Self {
        Item::ValueType(ty).into()
    }
}

impl From<&IrType> for Value {
    fn from(ty: &IrType) -> Self {
        thread_local!(static RECENT: Recent<Intern<IrType>, 64> = const { Recent::new() });
        Item::IrType(Some(RECENT.with(|recent| recent.get(ty, || ty.clone().into())))).into()
    }
}

fn location_value(location: Location, marks: u8) -> Value {
    thread_local!(static RECENT: Recent<Intern<Location>, 256> = const { Recent::new() });
    Item::Location(RECENT.with(|recent| recent.get(&location, || location.into())), marks).into()
}

/// The first of these tables that has an entry.
macro_rules! first_of {
    ($($table:expr),+ $(,)?) => {{
        $(if let Some(found) = $table? { return Ok(Some(found)); })+
        Ok(None)
    }};
}

impl Host for Llvm<'_, '_> {
    type Item = Item;

    fn constant(path: &Path) -> Option<Value> {
        names::constant(path)
    }

    fn name(run: &mut Evaluator<'_, Self>, path: &Path) -> Option<Value> {
        names::value_of(run, path)
    }

    fn function(run: &mut Evaluator<'_, Self>, path: &Path, arguments: &[Arg]) -> Found {
        first_of!(
            locations::function(run, path, arguments),
            value_types::function(run, path, arguments),
            support::function(run, path, arguments),
            registers::function(run, path, arguments),
            run.this().map_or(Ok(None), |this| Self::method(
                run,
                &Value::Object(this).into(),
                path,
                arguments
            )),
            ir_types::function(run, path, arguments),
            triple::function(run, path, arguments),
            lowering::function(run, path, arguments),
            conventions::function(run, path, arguments),
            lowering::missing_function(run, path, arguments),
        )
    }

    fn method(run: &mut Evaluator<'_, Self>, receiver: &Arg, member: &Path, arguments: &[Arg]) -> Found {
        let name = member.name.as_ref();
        let own = match receiver.value {
            Value::Host(Item::ValueType(ty)) => return value_types::method(run, ty, name, arguments),
            Value::Host(Item::IrType(ty)) => return ir_types::method(run, ty, name, arguments),
            Value::Host(Item::Flags(_) | Item::AnyFlags) => {
                return flags::method(run, receiver, name, arguments);
            }
            Value::Host(Item::Location(..)) => return locations::method(run, receiver, name, arguments),
            Value::Host(Item::DataLayout) => return ir_types::layout_method(run, name, arguments),
            Value::Host(Item::Node(node)) => return dag::node_method(run, node, name, arguments),
            Value::Host(Item::RegisterBlock(list)) => {
                return Ok(Some(run.call_member(&Value::List(list).into(), member, false, arguments)?.value));
            }
            Value::Host(Item::State) => state::method(run, receiver.value, name, arguments)?,
            Value::List(list) => bit_vectors::method(run, list, name, arguments)?,
            Value::Integer(_) | Value::Enumerator(..) | Value::Optional(_) => {
                return Ok(support::number_method(run, receiver.value, name));
            }
            Value::Object(object) | Value::Address(object) => match run.heap.stands_for(object) {
                Some(item) => return Self::method(run, &Value::Host(item).into(), member, arguments),
                None if is_a(run, object, name!("CCState")) => {
                    state::method(run, receiver.value, name, arguments)?
                }
                None => features::method(run, object, member.name, arguments)?,
            },
            _ => None,
        };
        first_of!(
            Ok(own),
            lowering::method(run, receiver.value, member, arguments),
            dag::method(run, receiver.value, name, arguments),
            queries::method(run, receiver.value, member, arguments),
        )
    }

    fn tables(&self) -> Option<&Tables<Item>> {
        self.environment.tables
    }

    fn has_field(run: &Evaluator<'_, Self>, object: CellId, name: Name) -> bool {
        let is_generated = run.host.environment.features.is_some_and(|it| it.by_field.contains_key(&name));
        is_generated && is_a(run, object, name!("TargetSubtargetInfo"))
    }

    fn field(run: &mut Evaluator<'_, Self>, object: Value, name: Name) -> Option<Value> {
        match object {
            Value::Host(Item::ValueType(_)) if &*name == "SimpleTy" => Some(object),
            Value::Host(Item::Open(probe)) => Some(queries::field(probe, name)),
            Value::Host(Item::State) => Some(queries::state_field(name)),
            _ => features::field(run, object.object()?, name),
        }
    }

    fn invoke(run: &mut Evaluator<'_, Self>, callee: Item, arguments: &[Arg]) -> Found {
        match callee {
            Item::Convention(..) => conventions::run_generated(run, callee.into(), arguments).map(Some),
            _ => Ok(None),
        }
    }

    #[inline]
    fn note_run(&self, function: FunctionId) {
        if self.session.is_alone {
            self.environment.cpp.usage.note_run_alone(function);
        }
    }

    fn may_intercept(function: &Function) -> bool {
        function.parameters.len() >= conventions::LEAST_PARAMETERS || parsers::takes_a_name(function)
    }

    fn enters(run: &mut Evaluator<'_, Self>, function: FunctionId, arguments: &[Arg]) -> Found {
        match parsers::takes_a_name(&run.library[function]) {
            true => parsers::parse_once(run, function, arguments),
            false => conventions::enters(run, function, arguments),
        }
    }

    fn binary(run: &mut Evaluator<'_, Self>, operator: Binary, left: Value, right: Value) -> Option<Value> {
        queries::compare(run, operator, left, right).or_else(|| support::binary(run, operator, left, right))
    }

    fn is_among(run: &mut Evaluator<'_, Self>, item: Item, symbols: Names) -> Option<bool> {
        (item == Item::CallingConv).then(|| run.host.ask(Ask::AnyCallingConv(symbols)))
    }

    fn truth(run: &mut Evaluator<'_, Self>, item: Item) -> Option<bool> {
        match item {
            Item::Open(probe) => Some(queries::ask(run, probe)),
            Item::Variadic => Some(run.host.ask(Ask::Variadic)),
            Item::CallingConv => Some(!run.host.ask(Ask::CallingConv(name!("C")))),
            Item::Node(node) => Some(node.is_some()),
            Item::RegisterBlock(list) => Some(!run.heap.list(list).items.is_empty()),
            Item::ValueType(_) | Item::TriplePart(..) => None,
            _ => Some(true),
        }
    }

    fn convert(run: &mut Evaluator<'_, Self>, value: Value, ty: &Type) -> Option<Value> {
        support::convert(run, value, ty)
    }

    fn list(run: &mut Evaluator<'_, Self>, item: Item) -> Option<CellId> {
        match item {
            Item::RegisterBlock(list) => Some(list),
            Item::SaveList(list, _) => registers::words_of_mask(run, list).and_then(|it| run.as_list(it)),
            Item::RegisterClass(class) => {
                let members = run.host.state.target.classes[class].members.iter();
                let list = run.new_list(members.map(|&member| names::register_value(Some(member))).collect());
                run.as_list(list)
            }
            _ => None,
        }
    }

    fn fit(item: Item, ty: &Type) -> i32 {
        let names: &[&str] = match item {
            Item::ValueType(_) => &["MVT", "EVT", "SimpleValueType"],
            Item::IrType(_) => &["Type"],
            Item::Flags(_) | Item::AnyFlags => &["ArgFlagsTy"],
            Item::Location(..) => &["CCValAssign"],
            Item::Node(_) => &["SDValue", "SDNode"],
            Item::CallingConv => &["ID"],
            Item::Variadic => &["bool"],
            _ => return 0,
        };
        if names.contains(&ty.name()) { 4 } else { -4 }
    }

    fn escapes(run: &mut Evaluator<'_, Self>, value: Value, cause: Span) -> Run<()> {
        state::escapes(run, value, cause)
    }

    fn is_handle(item: Item) -> bool {
        !matches!(item, Item::ValueType(_) | Item::Flags(_) | Item::Location(..) | Item::Node(_))
    }

    fn may_have_written(run: &Evaluator<'_, Self>, global: Name) -> bool {
        run.host.session.is_alone && run.host.environment.cpp.may_write(global)
    }

    fn is_settled(run: &Evaluator<'_, Self>, object: CellId) -> bool {
        let Properties { subtarget, machine, .. } = run.host.properties();
        subtarget.is_some()
            && [subtarget, machine].iter().any(|it| it.and_then(Value::object) == Some(object))
    }

    fn tracks(function: &str) -> bool {
        lowering::is_tracked(function)
    }

    fn ignores(function: &str, arguments: &[Expression]) -> bool {
        lowering::is_ignored(function, arguments)
    }
}
