//! Runs the constructors of the target machine, the subtarget and the lowering, as llc does.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use itertools::Itertools;
use rayon::prelude::*;

use super::consulted::Consulted;
use super::instance::{BUDGET, Blueprint, Instance, function, object};
use crate::call::{Call, Machine};
use crate::cpp::host::{self, Context, Environment, Eval, Session, Value};
use crate::cpp::{CppSources, Stop};
use crate::cxx::eval::{Halt, Heap, Integer, Operand, Run};
use crate::cxx::library::Library;
use crate::cxx::tree::{Function, Type};
use crate::span::Name;
use crate::state::CallState;
use crate::types::DataLayout;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subtarget {
    Real,
    /// Asked about by name.
    Open,
    /// Both arms of every test of it are run, which shows all that any machine could have.
    Unknown,
}

pub(super) struct Order<'a> {
    pub machine: &'a Machine,
    pub class: Option<Name>,
    pub subtarget: Subtarget,
}

/// Gives the instance, and every string that the ABI's name was compared with.
pub(super) fn construct(
    blueprint: &Arc<Blueprint>,
    order: &Order<'_>,
    call: &mut dyn Call,
) -> (Instance, Vec<Name>) {
    let is_real = order.subtarget == Subtarget::Real;
    let (mut made, are_helpers_settled) = construct_with(blueprint, order, call, is_real);
    if !are_helpers_settled {
        made = construct_with(blueprint, order, call, false).0;
    }
    if is_real {
        blueprint.first_heap.get_or_init(|| made.0.heap.clone());
    }
    made
}

/// Also gives whether `settle_helpers` has succeeded, or was not needed.
fn construct_with(
    blueprint: &Arc<Blueprint>,
    order: &Order<'_>,
    call: &mut dyn Call,
    wants_helpers: bool,
) -> ((Instance, Vec<Name>), bool) {
    let features = (order.subtarget != Subtarget::Open).then_some(&blueprint.features);
    let environment = Environment { features, ..blueprint.interpreter.environment() };
    let (mut heap, mut session, mut consulted) = (
        Heap::sharing_constants(
            blueprint.first_heap.get().cloned().filter(|_| order.subtarget == Subtarget::Real),
        ),
        Session::default(),
        Consulted::default(),
    );
    let mut context = Context::new(&mut heap, &mut session, environment);
    let layout = DataLayout::natural(64);
    let (result, compared, is_settled) =
        context.evaluate(&mut CallState::new(&blueprint.target, &layout, call), BUDGET, |run| {
            run.reads.texts =
                Some(((*order.machine.abi).into(), Vec::new())).filter(|it: &(Name, _)| !it.0.is_empty());
            let result = construct_all(run, order).and_then(|()| hw_mode(run, blueprint));
            let is_settled = !wants_helpers || result.is_err() || settle_helpers(run);
            consulted = Consulted::taken_from(run, &blueprint.features).shrunk();
            (result, run.reads.texts.take().map(|it| it.1).unwrap_or_default(), is_settled)
        });
    static SERIAL: AtomicU64 = AtomicU64::new(0);
    let instance = Instance {
        serial: SERIAL.fetch_add(1, Ordering::Relaxed),
        save_lists: Default::default(),
        blueprint: blueprint.clone(),
        machine: (order.subtarget == Subtarget::Real).then(|| order.machine.clone()),
        properties: session.made,
        hw_mode: result.ok().flatten(),
        warnings: session.warnings,
        stop: result.err().map(|halt| Stop::of(halt, blueprint.interpreter.cpp())),
        heap: heap.freeze(),
        consulted: consulted.into(),
        cuts: Default::default(),
        answers: Default::default(),
    };
    ((instance, compared), is_settled)
}

fn construct_all(run: &mut Eval, order: &Order<'_>) -> Run<()> {
    run.skips_idle = true;
    let machine = order
        .class
        .filter(|_| order.subtarget != Subtarget::Unknown)
        .map(|class| by_types(run, class, order.machine));
    let is_real = order.subtarget == Subtarget::Real;
    // With an open subtarget the target machine gives no more than the data layout.
    let machine = if is_real { machine.transpose()? } else { machine.and(None) };
    run.host.session.made.machine = machine;
    let subtarget = match order.subtarget {
        Subtarget::Real => real_subtarget(run, machine, order.machine)?,
        Subtarget::Open => host::open_subtarget(),
        Subtarget::Unknown => run.unknown(),
    };
    run.host.session.made.subtarget = Some(subtarget);
    let owners = [Some(subtarget), machine].into_iter().flatten().filter_map(Value::object).collect_vec();
    let mut lowering = None;
    for owner in owners {
        lowering = lowering.or(run.call_method(owner, "getTargetLowering", &[])?.and_then(Value::object));
    }
    if let (None, Some(class)) = (lowering, lowering_class(run.host.environment.cpp)) {
        lowering = deferred_by_types(run, class, order.machine)?.object();
    }
    run.host.session.made.lowering = lowering.map(Value::Object);
    lowering.map_or(Ok(()), |lowering| run.finish(lowering))
}

/// Runs the constructors of the frame lowering and the register info, so that each call need not. It fails if one
/// stops, reads an option or reserves a register, since that must happen within the call that uses it.
fn settle_helpers(run: &mut Eval) -> bool {
    let Some(subtarget) = run.host.session.made.subtarget.and_then(Value::object) else { return true };
    let effects = |run: &Eval| (run.host.session.options_made, run.host.session.reserved.len());
    let before = effects(run);
    let result = ["getFrameLowering", "getRegisterInfo"].into_iter().try_for_each(|getter| {
        run.call_method(subtarget, getter, &[])?.and_then(Value::object).map_or(Ok(()), |it| run.finish(it))
    });
    result.is_ok() && effects(run) == before
}

fn real_subtarget(run: &mut Eval, machine: Option<Value>, given: &Machine) -> Run<Value> {
    let function = function(run, &[], None);
    for arguments in [&[function][..], &[]] {
        let found =
            machine.and_then(Value::object).map(|it| run.call_method(it, "getSubtargetImpl", arguments));
        match found.transpose()?.flatten() {
            Some(Value::Address(subtarget)) => {
                return run.finish(subtarget).map(|()| Value::Object(subtarget));
            }
            Some(other) => return Err(run.needs(other)),
            None => {}
        }
    }
    let class = most_derived(run.library, "TargetSubtargetInfo").ok_or(Halt::NeedsValue(run.site))?;
    by_types(run, class, given)
}

/// Of the backend's classes that nothing derives from, the one with most code in its constructor.
pub(super) fn most_derived(library: &Library, base: &str) -> Option<Name> {
    let classes = library
        .subclasses(base)
        .into_iter()
        .filter(|it| !it.span.file.is_builtin())
        .map(|it| it.name)
        .collect_vec();
    let is_leaf =
        |&class: &Name| classes.iter().all(|&other| other == class || !library.derives(other, class));
    let size = |&class: &Name| constructor(library, class).map_or(0, |it| it.span.range().len());
    classes.iter().copied().filter(is_leaf).rev().max_by_key(size)
}

fn lowering_class(cpp: &CppSources) -> Option<Name> {
    let adds_classes = || {
        cpp.occurrences("addRegisterClass").into_iter().find_map(|span| cpp.library.enclosing(span)?.owner())
    };
    most_derived(&cpp.library, "TargetLoweringBase").or_else(adds_classes)
}

/// It has thousands of lines, and whichever run came to it first would parse them all while the others waited.
pub(crate) fn parse_lowering_constructor(cpp: &CppSources) {
    let constructor = lowering_class(cpp).and_then(|class| constructor(&cpp.library, class));
    constructor.map_or(&[][..], Function::statements).par_iter().for_each(|it| it.visit(&mut |_| {}));
}

fn constructor(library: &Library, class: Name) -> Option<&Function> {
    library
        .constructors(class)
        .iter()
        .map(|&id| &library[id])
        .filter(|it| it.body.is_some())
        .max_by_key(|it| it.parameters.len())
}

fn by_types(run: &mut Eval, class: Name, given: &Machine) -> Run<Value> {
    let made = deferred_by_types(run, class, given)?;
    made.object().map_or(Ok(()), |object| run.finish(object)).map(|()| made)
}

/// An object whose constructor gets for each parameter what its type asks for.
pub(super) fn deferred_by_types(run: &mut Eval, class: Name, given: &Machine) -> Run<Value> {
    let library = run.library;
    let Some(constructor) = library
        .lineage(class)
        .iter()
        .find_map(|&it| constructor(library, it))
        .filter(|it| !it.span.file.is_builtin())
    else {
        return Ok(Value::Object(run.heap.add_object(class, [])));
    };
    let is_text = |ty: &Type| matches!(ty.name(), "StringRef" | "string");
    let count = constructor.parameters.iter().filter(|it| is_text(&it.ty)).count();
    // Old versions pass the triple as a string too. A CPU to tune for comes between the other two.
    let has_triple = constructor.parameters.iter().any(|it| it.ty.name() == "Triple");
    let before = (!has_triple).then_some(&given.triple).into_iter().chain(std::iter::repeat(&given.cpu));
    let mut texts =
        before.take(count.saturating_sub(1)).chain([if count > 1 { &given.features } else { &given.cpu }]);
    let mut arguments = Vec::new();
    for parameter in &constructor.parameters {
        let derives = |base: &str| library.derives(parameter.ty.path.name, base.into());
        let made = run.host.properties();
        arguments.push(Operand::from(match parameter.ty.name() {
            _ if is_text(&parameter.ty) => texts.next().map_or("", String::as_str).into(),
            "Triple" => {
                run.construct_object("Triple".into(), &[Value::from(&*given.triple).into()], false)?
            }
            "Target" | "FunctionLoweringInfo" => {
                Value::Object(run.heap.add_object(parameter.ty.path.name, []))
            }
            "TargetOptions" => {
                let inner = object!(run, "MCTargetOptions", [("ABIName", (*given.abi).into())]);
                object!(run, "TargetOptions", [("MCOptions", inner)])
            }
            "optional" | "Optional" | "MaybeAlign" => Value::Optional(None),
            "Model" => Value::Symbol("Default".into()),
            "Level" | "CodeGenOptLevel" => Value::Enumerator("Default".into(), Integer::new(2, 32, true)),
            "bool" | "unsigned int" => false.into(),
            _ if derives("TargetMachine") && made.machine.is_some() => made.machine.unwrap_or(Value::Void),
            _ if derives("TargetLoweringBase") && made.lowering.is_some() => {
                made.lowering.unwrap_or(Value::Void)
            }
            _ if derives("TargetSubtargetInfo") && made.subtarget.is_some() => {
                made.subtarget.unwrap_or(Value::Void)
            }
            _ if run.host.environment.features.is_some() => Value::Unknown(parameter.span),
            _ => host::open_variable(&parameter.name),
        }));
    }
    run.construct_object(class, &arguments, true)
}

/// The first mode whose features or predicates hold.
fn hw_mode(run: &mut Eval, blueprint: &Blueprint) -> Run<Option<Name>> {
    let Some(subtarget) = run.host.session.made.subtarget.and_then(Value::object) else { return Ok(None) };
    for mode in &blueprint.features.records.modes {
        let mut holds = !mode.features.is_empty() || !mode.predicates.is_empty();
        for flag in mode.features.split(',').filter(|flag| !flag.is_empty()) {
            let index = blueprint.features.with_key(flag.trim_start_matches(['+', '-']));
            let is_on =
                index.map(|index| run.call_method(subtarget, "hasFeature", &[Value::unsigned(index as u32)]));
            holds &= is_on.transpose()?.flatten() == Some((!flag.starts_with('-')).into());
        }
        for predicate in mode.predicates.iter().filter(|_| mode.features.is_empty()) {
            let Some(expression) = CppSources::expression(predicate) else { return Ok(None) };
            let value = run.evaluate_with(&expression, &[("Subtarget".into(), Value::Address(subtarget))])?;
            holds &= run.truth(value)? == Ok(true);
        }
        if holds {
            return Ok(Some(mode.name));
        }
    }
    Ok(None)
}
