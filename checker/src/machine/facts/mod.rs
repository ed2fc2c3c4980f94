//! What the lints need to know of a backend's C++, learnt by running it on each machine.

mod registers;
mod uses;
mod variadics;

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use rayon::prelude::*;
pub(crate) use registers::{Case, Kept, RegisterFacts, Saves, saves_of_both};
use rustc_hash::FxHashMap;
pub(super) use uses::OnStack;
pub(crate) use uses::probe;
pub(crate) use variadics::VaArg;

use super::construct::{deferred_by_types, most_derived};
use super::cutting::{HOOKS, needs_block};
use super::instance::{Overrides, PlainCall};
use super::{Factory, Instance, Machines, SharedRuns, Site};
use crate::call::{ByAnswers, Call, Condition, Decisions, Machine, MachineSet, VaList};
use crate::cpp::CppSources;
use crate::cpp::host::{Eval, Item, Value};
use crate::cxx::eval::{CellId, Run};
use crate::span::{Name, Span, Spanned};
use crate::types::{DataLayout, IrType, ValueType};

/// The most ways in which one function is run on one machine.
const MAX_RUNS: usize = 128;

/// Scalars that a backend may want in a block of registers.
const WIDE_TYPES: [&str; 6] = ["i64", "i128", "f64", "f80", "f128", "ppcf128"];

#[derive(Clone, Debug, Default)]
pub(crate) struct Facts {
    /// Whether there is any call lowering to read. If not, a missing fact proves nothing.
    pub has_lowering: bool,
    pub has_global_isel: bool,
    /// Some lowering function gives out places itself, with no convention.
    pub places_by_hand: bool,
    pub legal_types: Vec<LegalType>,
    /// Some `addRegisterClass` could not be run, so more types may be legal.
    pub legal_types_incomplete: bool,
    /// Some hook may cut values otherwise than the legal types say.
    pub has_cutting_hooks: bool,
    /// `getRegisterTypeForCallingConv` may hand over a type that is not legal.
    pub recasts_parts: bool,
    /// An illegal f16 travels like i16 and not like f32.
    pub half_as_integer: bool,
    pub uses: Vec<ConventionUse>,
    /// Every lowering function could be run as far as its conventions.
    pub are_uses_complete: bool,
    /// Each convention that the C++ names anywhere outside comments and declarations.
    pub mentioned: Vec<Spanned<Name>>,
    pub can_lower_return: Option<Span>,
    pub variadics: Variadics,
    pub consecutive: Option<Consecutive>,
    /// Each one once, in the order of the machines.
    pub data_layouts: Vec<DataLayout>,
    /// `setMinStackArgumentAlignment`, in bytes.
    pub min_stack_argument_align: Option<Spanned<u64>>,
    pub registers: RegisterFacts,
    /// The machines, or else the one open subtarget.
    instances: Vec<Arc<Instance>>,
}

#[derive(Clone, Debug)]
pub(crate) struct LegalType {
    pub ty: ValueType,
    /// Its register class, on the first machine where it is legal.
    pub class: Option<usize>,
    pub condition: Condition,
    pub span: Span,
}

/// One way in which SelectionDAG's lowering comes to run a convention, generated or written in C++.
#[derive(Clone, Debug)]
pub(crate) struct ConventionUse {
    pub convention: Name,
    pub site: Site,
    /// Over machines or queries, the calling convention, `isVarArg`, and `Flags::UNNAMED`.
    pub condition: Condition,
    /// Bytes allocated on the same `CCState` beforehand; the first whose condition holds counts.
    pub stack_start: Vec<(Condition, Spanned<u64>)>,
    /// Another convention picks the parts for it, or has already been handed them.
    pub is_partial: bool,
    /// Where the convention is named.
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Variadics {
    /// The function that lowers `va_start`, and whether it fills in a struct or a lone pointer.
    pub va_start: Option<Spanned<VaList>>,
    /// `VAARG` is left to the generic expansion for every type and subtarget.
    pub generic_va_arg: Option<Span>,
    /// `VAARG` is lowered by hand or promoted, at least somewhere.
    pub custom_va_arg: Option<Span>,
    /// Where a variadic callee stores its unused argument registers.
    pub spills: Option<Span>,
    /// Where the backend refuses variadic functions.
    pub refused: Option<Span>,
}

/// Which arguments `functionArgumentNeedsConsecutiveRegisters` accepts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Consecutive {
    pub arrays: bool,
    pub types: Vec<ValueType>,
}

/// Each machine's results, for each way to answer what the machine leaves open.
struct PerMachine<T>(Vec<Arc<Decisions<T>>>);

impl<T: Clone + Send + Sync> PerMachine<T> {
    fn of(instances: &[Arc<Instance>], run: impl Fn(&Instance, &mut dyn Call) -> T + Sync) -> Self {
        let runs = SharedRuns::default();
        let decide = |instance: &Arc<Instance>| {
            // Most calling conventions come to the same `case`.
            let known = ByAnswers::default();
            let each = |call: &mut dyn Call| known.get(call, |call| run(instance, call));
            runs.on(instance, || Arc::new(Decisions::of(MAX_RUNS, each))).result.clone()
        };
        Self(instances.par_iter().with_max_len(1).map(decide).collect())
    }

    fn results(&self) -> impl Iterator<Item = &T> + Clone {
        self.0.iter().flat_map(|decisions| decisions.results())
    }

    fn is_complete(&self) -> bool {
        self.0.iter().all(|decisions| decisions.is_complete)
    }

    fn condition(&self, accepts: impl Fn(&T) -> bool) -> Condition {
        let (mut known, mut distinct) = (FxHashMap::default(), IndexSet::new());
        let of_machine = |it: &Arc<Decisions<T>>| {
            *known.entry(Arc::as_ptr(it)).or_insert_with(|| distinct.insert_full(it.condition(&accepts)).0)
        };
        let each = self.0.iter().map(of_machine).collect_vec();
        let on_machines = |(number, own): (usize, Condition)| {
            Condition::from(MachineSet::of(each.len(), |index| each[index] == number)).and(own)
        };
        distinct.into_iter().enumerate().map(on_machines).fold(Condition::NEVER, Condition::or)
    }
}

impl Facts {
    /// With no machines, the facts are conditions over the queries that an open subtarget is asked.
    pub(crate) fn read(
        factory: &Factory,
        machines: &Machines,
        triple: &str,
        mentioned: Vec<Spanned<Name>>,
    ) -> Self {
        let cpp = factory.cpp();
        let instances = if machines.list.is_empty() { vec![factory.open()] } else { machines.list.clone() };
        let made_of = |instance: &Instance| (instance.properties.clone(), instance.stop.is_some());
        let properties = PerMachine(match machines.list.is_empty() {
            true => vec![Decisions::of(MAX_RUNS, |call| made_of(&factory.open_for(triple, call))).into()],
            false => {
                instances.iter().map(|instance| Decisions::of(1, |_| made_of(instance)).into()).collect()
            }
        });
        let made = || properties.results().map(|it| &it.0);
        let is_defined = |name: &str| !cpp.functions(name).is_empty();
        let (mut variadics, mut registers, mut blocks) = Default::default();
        let uses::Uses { uses, is_complete: are_uses_complete, places_by_hand } = rayon::scope(|scope| {
            scope
                .spawn(|_| variadics = variadics::read(&instances, made().flat_map(|it| &it.va_arg_actions)));
            if is_defined("functionArgumentNeedsConsecutiveRegisters") {
                scope.spawn(|_| blocks = Some(consecutive(&instances)));
            }
            scope.spawn(|_| registers = RegisterFacts::read(&instances));
            uses::read(&instances, &mentioned)
        });
        let mut facts = Self {
            has_lowering: !uses.is_empty() || is_defined("LowerFormalArguments"),
            has_global_isel: most_derived(&cpp.library, "CallLowering").is_some(),
            has_cutting_hooks: HOOKS.into_iter().any(is_defined),
            recasts_parts: is_defined(HOOKS[0]),
            half_as_integer: instances.iter().all(|instance| halves_are_integers(instance)),
            legal_types_incomplete: !properties.is_complete() || properties.results().any(|it| it.1),
            can_lower_return: cpp.function_span("CanLowerReturn"),
            variadics,
            consecutive: blocks,
            data_layouts: made().filter_map(|it| Some(it.data_layout.clone()?.value)).unique().collect(),
            min_stack_argument_align: made()
                .map(|it| it.min_stack_argument_align)
                .all_equal_value()
                .ok()
                .flatten(),
            legal_types: Vec::new(),
            uses,
            places_by_hand,
            are_uses_complete,
            mentioned,
            instances: instances.clone(),
            registers,
        };
        for &(Spanned { value: ty, span }, class) in
            made().flat_map(|it| &it.legal).unique_by(|it| it.0.value)
        {
            let condition = properties.condition(|it| it.0.legal.iter().any(|it| it.0.value == ty));
            facts.legal_types.push(LegalType { ty, class: class_of(class), condition, span });
        }
        let undecided = factory.is_real.then(|| factory.undecided());
        facts.legal_types_incomplete |= undecided.as_ref().is_some_and(|it| it.stop.is_some());
        let unsure = made().chain(undecided.as_ref().map(|it| &it.properties)).flat_map(|it| &it.maybe_legal);
        unsure.for_each(|&(ty, span)| facts.add_possible_type(ty, span));
        facts
    }

    /// The uses on one machine, and its index in their conditions.
    pub(crate) fn uses_on(&self, instance: &Arc<Instance>) -> (Cow<'_, [ConventionUse]>, usize) {
        match self.instances.iter().position(|it| it.machine == instance.machine) {
            Some(index) => (Cow::Borrowed(&self.uses), index),
            None => (uses::read(std::slice::from_ref(instance), &self.mentioned).uses.into(), 0),
        }
    }

    /// The first of `machines`, or the open subtarget.
    pub(crate) fn instance(&self, machines: MachineSet) -> Option<&Arc<Instance>> {
        self.instances.get(machines.0.trailing_zeros() as usize)
    }

    /// A type that is legal on no machine that was tried keeps its rules alive, and proves no fault.
    fn add_possible_type(&mut self, ty: Option<ValueType>, span: Span) {
        self.legal_types_incomplete |= ty.is_none();
        let new = ty.filter(|&ty| self.legal_types.iter().all(|known| known.ty != ty));
        self.legal_types.extend(new.map(|ty| LegalType {
            ty,
            class: None,
            condition: Condition::Machine(MachineSet(0)),
            span,
        }));
    }
}

/// An index into the target's classes.
pub(crate) fn class_of(value: Value) -> Option<usize> {
    if let Value::Host(Item::RegisterClass(class)) = value { Some(class) } else { None }
}

/// Where the C++ names each of these conventions, outside its declaration.
pub(crate) fn mentioned(cpp: &CppSources, conventions: &[Name]) -> Vec<Spanned<Name>> {
    let is_declaration =
        |it: &Spanned<Name>| cpp.library.declarations(it.value).any(|function| function.name_span == it.span);
    cpp.mentions(conventions).into_iter().filter(|it| !is_declaration(it)).unique_by(|it| it.value).collect()
}

/// What a getter of the subtarget gives, or else a new object of the backend's subclass of `base`.
pub(super) fn helper(run: &mut Eval, getter: &str, base: &str) -> Run<Option<CellId>> {
    let subtarget = run.host.properties().subtarget.and_then(Value::object);
    let own =
        subtarget.map(|it| run.call_method(it, getter, &[])).transpose()?.flatten().and_then(Value::object);
    match own.is_none().then(|| most_derived(run.library, base)).flatten() {
        Some(class) => deferred_by_types(run, class, &Machine::default()).map(Value::object),
        None => Ok(own),
    }
}

fn halves_are_integers(instance: &Instance) -> bool {
    instance.run(&mut PlainCall::default(), Overrides::default(), None, |run| {
        let lowering = instance.properties.lowering.and_then(Value::object);
        let mut holds = |hook| lowering.and_then(|it| run.call_method(it, hook, &[]).ok()??.number());
        holds("softPromoteHalfType").map_or(instance.blueprint.target.half_is_soft, |it| it == 1)
            && holds("useFPRegsForHalfType") != Some(1)
    })
}

fn consecutive(instances: &[Arc<Instance>]) -> Consecutive {
    // The first machine settles most questions.
    let is_ever_other_than = |ty: IrType, verdict: bool| {
        let ask = |it: &Instance, call: &mut dyn Call| {
            it.run(call, Overrides::default(), None, |run| needs_block(run, &ty).ok())
        };
        let (first, others) = instances.split_at(1);
        [first, others]
            .into_iter()
            .any(|some| PerMachine::of(some, ask).results().any(|it| *it != Some(verdict)))
    };
    let pair_of = |name| ValueType::from_name(name).map(|ty| IrType::Array(2, IrType::Value(ty).into()));
    let arrays = ["f32", "i32"].into_iter().filter_map(pair_of).any(|ty| is_ever_other_than(ty, false));
    let always = |&ty: &ValueType| !is_ever_other_than(IrType::Value(ty), true);
    Consecutive {
        arrays,
        types: WIDE_TYPES.into_iter().filter_map(ValueType::from_name).filter(always).collect(),
    }
}
