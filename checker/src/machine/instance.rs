//! A machine whose constructors have run, and the way to run more code on it.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::consulted::Consulted;
use super::cutting::Cuts;
use super::facts::Kept;
use crate::call::{ByAnswers, Call, Machine, Query};
use crate::cpp::host::{
    self, Context, Conventions, Environment, Eval, FeatureTable, Item, Properties, Session, Value,
};
use crate::cpp::{CppSources, Interpreter, Stop};
use crate::cxx::eval::{Frozen, Heap, Run, Tables};
use crate::parallel::lock;
use crate::span::{Name, Spanned, name};
use crate::state::CallState;
use crate::target::Target;
use crate::types::{Argument, DataLayout, IrType, ValueType};

/// The steps of one constructor or one call's lowering, and what each part adds.
pub(crate) const BUDGET: usize = 2_000_000;

/// What all machines of a backend are made from.
#[derive(Debug)]
pub(crate) struct Blueprint {
    pub interpreter: Arc<Interpreter>,
    /// Only its registers, classes and names are used, so it may be from before an edit to a rule.
    pub target: Arc<Target>,
    pub features: FeatureTable,
    pub tables: Tables<Item>,
    /// That of the first machine, whose tables the others need not build again.
    pub first_heap: OnceLock<Arc<Frozen<Item>>>,
}

#[derive(Debug)]
pub(crate) struct Instance {
    pub(super) blueprint: Arc<Blueprint>,
    /// No other instance has it, now or later.
    pub serial: u64,
    /// `None` if the subtarget is open, and so asked about by name.
    pub machine: Option<Machine>,
    pub properties: Properties,
    pub hw_mode: Option<Name>,
    /// What llc would print on making it.
    pub warnings: String,
    /// Why its constructors could not be run to their end.
    pub stop: Option<Stop>,
    pub(super) heap: Arc<Frozen<Item>>,
    /// What its constructors and the search for machines have read.
    pub(super) consulted: Mutex<Consulted>,
    pub(super) cuts: Cuts,
    pub(super) save_lists: ByAnswers<Option<Kept>>,
    pub(super) answers: Mutex<FxHashMap<Query, FixedAnswer>>,
}

#[derive(Debug)]
pub(super) struct FixedAnswer {
    holds: Option<bool>,
    /// If anyone was asking.
    read: Option<Box<Consulted>>,
}

/// Settings that take the place of what the constructors give.
#[derive(Clone, Copy, Default)]
pub(crate) struct Overrides<'a> {
    pub legal: Option<&'a [ValueType]>,
    pub data_layout: Option<&'a DataLayout>,
    pub stack_start: Option<u64>,
}

impl Overrides<'_> {
    pub(super) fn change_types(&self) -> bool {
        self.legal.is_some() || self.data_layout.is_some()
    }
}

/// A call of the C calling convention that notes whether it was asked anything.
#[derive(Default)]
pub(super) struct PlainCall {
    pub is_variadic: bool,
    pub was_asked: bool,
}

impl Call for PlainCall {
    fn has_calling_conv(&mut self, id: Name) -> bool {
        self.was_asked = true;
        id == name!("C")
    }

    fn is_variadic(&mut self) -> bool {
        self.was_asked = true;
        self.is_variadic
    }

    fn holds(&mut self, _: Query) -> bool {
        false
    }

    fn holds_for_part(&mut self, _: Query) -> bool {
        false
    }
}

impl Instance {
    pub(crate) fn cpp(&self) -> &CppSources {
        self.blueprint.interpreter.cpp()
    }

    /// Sorted.
    pub(crate) fn legal_types(&self) -> Vec<ValueType> {
        self.properties.legal_types.clone()
    }

    /// Where the backend gives none, pointers are as wide as the widest legal integer.
    pub(crate) fn data_layout(&self) -> DataLayout {
        let is_address = |ty: &ValueType| ty.is_scalar_integer() && ty.bits() <= 64;
        let natural = || {
            DataLayout::natural(
                self.properties
                    .legal_types
                    .iter()
                    .copied()
                    .rfind(is_address)
                    .map_or(32, |ty| ty.bits() as u32),
            )
        };
        self.properties.data_layout.as_ref().map_or_else(natural, |layout| layout.value.clone())
    }

    pub(crate) fn pointer_bits(&self) -> u32 {
        let given = self.properties.data_layout.as_ref().map(|it| it.value.pointer_bits(0));
        given.unwrap_or_else(|| self.data_layout().pointer_bits(0))
    }

    pub(crate) fn triple(&self) -> Option<&str> {
        self.machine.as_ref().map(|it| &*it.triple)
    }

    pub(super) fn has_feature(&self, index: usize) -> bool {
        let subtarget = self.properties.subtarget.and_then(Value::object);
        self.run(&mut PlainCall::default(), Overrides::default(), None, |run| {
            subtarget.is_some_and(|it| {
                run.call_method(it, "hasFeature", &[Value::unsigned(index as u32)]) == Ok(Some(true.into()))
            })
        })
    }

    /// Whether a place is in a file that defines a part of SelectionDAG's lowering of calls.
    pub(super) fn is_in_lowering(&self, span: crate::span::Span) -> bool {
        self.cpp().functions("LowerCall").iter().any(|function| function.span.file == span.file)
    }

    /// Runs code on the machine. Whatever it changes is gone afterwards.
    pub(super) fn run<T>(
        &self,
        call: &mut dyn Call,
        overrides: Overrides<'_>,
        conventions: Option<&dyn Conventions>,
        body: impl FnOnce(&mut Eval) -> T,
    ) -> T {
        let own_layout = self.properties.data_layout.as_ref().map(|it| &it.value);
        let layout = overrides
            .data_layout
            .or(own_layout)
            .map_or_else(|| Cow::Owned(self.data_layout()), Cow::Borrowed);
        let overridden = overrides.change_types().then(|| self.overridden(overrides));
        let environment = Environment {
            features: self.machine.as_ref().map(|_| &self.blueprint.features),
            tables: self.machine.as_ref().map(|_| &self.blueprint.tables),
            properties: Some(overridden.as_ref().unwrap_or(&self.properties)),
            conventions,
            ..self.blueprint.interpreter.environment()
        };
        let mut session = Session {
            stack_start: overrides.stack_start,
            notes_reads: Consulted::is_wanted(),
            ..Session::default()
        };
        let heap = &mut Heap::new(Some(self.heap.clone()));
        let mut context = Context::new(heap, &mut session, environment);
        context.evaluate(&mut CallState::new(&self.blueprint.target, &layout, call), BUDGET, |run| {
            run.reads.watches_frozen = run.host.session.notes_reads;
            let result = body(run);
            if run.reads.watches_frozen {
                Consulted::taken_from(run, &self.blueprint.features).note();
            }
            result
        })
    }

    fn overridden(&self, overrides: Overrides<'_>) -> Properties {
        let mut properties = self.properties.clone();
        if let Some(types) = overrides.legal {
            let unknown = Value::Unknown(CppSources::nowhere());
            let own = |&value| self.properties.legal.iter().find(|it| it.0.value == value).copied();
            let entry =
                |ty| own(ty).unwrap_or((Spanned { value: *ty, span: CppSources::nowhere() }, unknown));
            (properties.legal, properties.legal_types, properties.maybe_legal) = Default::default();
            types.iter().map(entry).for_each(|(ty, class)| properties.add_legal(ty, class));
        }
        properties.unknown_layout = properties.unknown_layout.filter(|_| overrides.data_layout.is_none());
        properties
    }

    /// The machine's own answer to a query, in a call that is asked for what else it needs.
    pub(crate) fn answer(&self, query: Query, call: &mut dyn Call) -> Option<bool> {
        self.fixed_answer(query).or_else(|| self.follow(query, call))
    }

    /// The answer, if it is the same for every function and every call.
    pub(crate) fn fixed_answer(&self, query: Query) -> Option<bool> {
        if let Some(known) =
            lock(&self.answers).get(&query).filter(|it| it.read.is_some() || !Consulted::is_wanted())
        {
            known.read.iter().for_each(|read| read.note());
            return known.holds;
        }
        let probe = self.blueprint.interpreter.environment().queries.probe(query)?;
        let mut call = PlainCall::default();
        let (holds, read) = Consulted::by_if_wanted(|| self.follow(query, &mut call));
        let holds = holds.filter(|_| !call.was_asked && !probe.is_free());
        read.iter().for_each(Consulted::note);
        lock(&self.answers).insert(query, FixedAnswer { holds, read: read.map(|it| it.shrunk().into()) });
        holds
    }

    fn follow(&self, query: Query, call: &mut dyn Call) -> Option<bool> {
        let probe = self
            .blueprint
            .interpreter
            .environment()
            .queries
            .probe(query)
            .filter(|_| self.machine.is_some())?;
        self.run(call, Overrides::default(), None, |run| {
            enter_function(run, &[], None).ok()?;
            let value = probe.follow(run).ok()?;
            run.certain_truth(value).ok()
        })
    }
}

/// An object of one of the prelude's classes, on which no constructor runs.
macro_rules! object {
    ($run:expr, $class:literal, [$(($field:literal, $value:expr $(,)?)),* $(,)?] $(,)?) => {{
        let fields = [$(($crate::span::name!($field), $value)),*];
        $crate::cpp::host::Value::Object($run.heap.add_object($crate::span::name!($class), fields))
    }};
}
pub(super) use object;

/// A `Function` with these parameters and this result.
pub(super) fn function(run: &mut Eval, parameters: &[Argument], result: Option<&IrType>) -> Value {
    let arguments = parameters.iter().zip(0..).map(|(argument, number)| {
        let flags = crate::types::ArgFlags { set: argument.attributes, ..Default::default() };
        object!(
            run,
            "Argument",
            [
                ("Ty", (&argument.ty).into()),
                ("Number", Value::unsigned(number)),
                ("Flags", Item::Flags(flags).into())
            ]
        )
    });
    let arguments = arguments.collect();
    let result = result.map_or(Item::IrType(None).into(), Value::from);
    object!(run, "Function", [("Arguments", run.new_list(arguments)), ("Result", result)])
}

/// Makes the `MachineFunction` that the rest of the run is about.
pub(super) fn enter_function(run: &mut Eval, parameters: &[Argument], result: Option<&IrType>) -> Run<Value> {
    let Properties { subtarget, machine, .. } = *run.host.properties();
    let (subtarget, machine) = (
        subtarget.unwrap_or_else(host::open_subtarget),
        machine.unwrap_or_else(|| host::open_variable("TM")),
    );
    let source = function(run, parameters, result);
    let machine_function =
        object!(run, "MachineFunction", [("Source", source), ("Subtarget", subtarget), ("Machine", machine)]);
    run.host.session.machine_function = Some(machine_function);
    Ok(machine_function)
}
