//! Runs one of the backend's lowering functions on a signature, and watches where the parts go.

use itertools::Itertools;

use super::cutting::result_type;
use super::instance::{Instance, Overrides, enter_function, function, object};
use crate::call::Call;
use crate::cpp::Stop;
use crate::cpp::host::{self, Conventions, Entered, Eval, Extent, HandPlace, Item, StateRecord, Value};
use crate::cxx::eval::{CellId, Halt, Operand, Run};
use crate::cxx::library::FunctionId;
use crate::cxx::tree::Variable;
use crate::span::{Name, Span, Spanned};
use crate::types::{Direction, Flags, IrType, Part, Signature};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Site {
    FormalArguments,
    CallOperands,
    /// `AnalyzeReturn` or `CheckReturn`.
    Return,
    CallResult,
}

/// One call to lower.
#[derive(Clone, Copy)]
pub struct Lowering<'a> {
    pub site: Site,
    pub signature: &'a Signature,
    pub conventions: &'a dyn Conventions,
    pub overrides: Overrides<'a>,
    /// A convention that runs in place of whichever the lowering picks.
    pub forced: Option<Value>,
    pub extent: Extent,
}

#[derive(Debug, Default)]
pub struct Lowered {
    /// Of each value, as far as they could be cut.
    pub parts: Vec<Vec<Part>>,
    /// The state that was handed the parts, if one was.
    pub state: Option<StateRecord>,
    /// The conventions that ran on its other states.
    pub also_entered: Vec<Entered>,
    /// Where the lowering was seen to move each part, and the code that does so.
    pub by_hand: Vec<Vec<(HandPlace, Span)>>,
    /// The function that moved the values, or else the one that was run.
    pub function: Option<Spanned<Name>>,
    pub stop: Option<Stop>,
    pub is_demoted: bool,
    /// Where the lowering told the user of an error, and where it first read a register.
    pub diagnosis: Option<Span>,
    pub first_live_in: Option<Span>,
}

impl Site {
    pub fn direction(self) -> Direction {
        match self {
            Self::FormalArguments | Self::CallOperands => Direction::Arguments,
            Self::Return | Self::CallResult => Direction::Results,
        }
    }

    /// Its method in SelectionDAG's `TargetLowering`, and in GlobalISel's `CallLowering`.
    fn methods(self) -> [&'static str; 2] {
        match self {
            Self::FormalArguments => ["LowerFormalArguments", "lowerFormalArguments"],
            Self::CallOperands | Self::CallResult => ["LowerCall", "lowerCall"],
            Self::Return => ["LowerReturn", "lowerReturn"],
        }
    }
}

/// What a lowering function may ask for.
struct Supplies {
    machine_function: Value,
    function: Value,
    dag: Value,
    ins: Value,
    outs: Value,
    /// The nodes that go out, and the list for those that come in.
    values: [Value; 2],
    result: Value,
    arguments: Value,
    named: usize,
}

impl Instance {
    pub fn lower(&self, lowering: Lowering<'_>, call: &mut dyn Call) -> Lowered {
        self.run(call, lowering.overrides, Some(lowering.conventions), |run| {
            let Lowering { site, signature, .. } = lowering;
            run.host.state.direction = site.direction();
            (run.host.session.forced, run.host.session.extent) = (lowering.forced, lowering.extent);
            let parameters = if site == Site::FormalArguments { &signature.arguments[..] } else { &[] };
            let result = result_type(signature).filter(|_| site.direction() == Direction::Results);
            let _ = enter_function(run, parameters, result.as_ref().filter(|_| site == Site::Return));
            let whole = self.cut_in(run, signature, site.direction(), lowering.overrides);
            let mut lowered =
                Lowered { parts: whole.parts, stop: self.stop.clone().or(whole.stop), ..Lowered::default() };
            // How earlier results travel depends on the later ones.
            if self.stop.is_none() && (lowered.stop.is_none() || site.direction() == Direction::Arguments) {
                run.checks_assertions = lowering.extent == Extent::End;
                let halt = run_site(run, lowering, result.as_ref(), &mut lowered).err();
                collect(run, halt, &mut lowered);
            }
            lowered
        })
    }
}

fn run_site(
    run: &mut Eval,
    lowering: Lowering<'_>,
    result: Option<&IrType>,
    lowered: &mut Lowered,
) -> Run<()> {
    let site = lowering.site;
    let supplies = supplies(run, lowering, &lowered.parts, result)?;
    let (selector, owner, id) = find_method(run, site.methods())?.ok_or(Halt::Finished)?;
    lowered.function = Some(Spanned { value: run.library[id].name, span: run.library[id].name_span });
    let check = ["CanLowerReturn", "canLowerReturn"][selector];
    if let Some(check) = defined_in(run, owner, check).filter(|_| site == Site::Return) {
        let fits = call(run, owner, check, &supplies)?;
        // A sketch of the function may give no answer.
        if fits != Value::Void && !run.certain_truth(fits)? {
            lowered.is_demoted = true;
            return Ok(());
        }
        host::forget_states(run);
    }
    call(run, owner, id, &supplies)?;
    let count = lowered.parts.iter().map(Vec::len).sum();
    if site == Site::FormalArguments {
        let Value::List(list) = supplies.values[1] else { return Ok(()) };
        let received = run.heap.list(list);
        let value = |index| received.items.get(index).copied().or(received.open_end.map(Value::Unknown));
        lowered.by_hand = (0..count)
            .map(|index| value(index).map_or_else(Vec::new, |it| run.host.session.dag.places(it)))
            .collect();
    }
    Ok(())
}

fn collect(run: &mut Eval, halt: Option<Halt>, lowered: &mut Lowered) {
    host::park_states(run);
    let session = &mut *run.host.session;
    let fullest = || {
        session
            .states
            .iter()
            .enumerate()
            .filter(|it| it.1.handed > 0)
            .rev()
            .max_by_key(|it| it.1.handed)
            .map(|it| it.0)
    };
    let was_complete = session.complete_state().is_some();
    lowered.state = session.complete_state().or_else(fullest).map(|index| session.states.swap_remove(index));
    lowered.also_entered = session.states.iter().flat_map(|state| state.entered.iter().copied()).collect();
    if (lowered.state.is_none() || session.extent == Extent::End) && lowered.by_hand.is_empty() {
        let sent = session.dag.sent.iter().map(|&(part, place, span)| (part, (place, span))).into_group_map();
        let count = lowered.parts.iter().map(Vec::len).sum::<usize>() as u32;
        lowered.by_hand = (0..count).map(|part| sent.get(&part).cloned().unwrap_or_default()).collect();
    }
    let mover = session.dag.mover.map(|id| &run.library[id]);
    lowered.function = mover.map(|it| Spanned { value: it.name, span: it.name_span }).or(lowered.function);
    (lowered.diagnosis, lowered.first_live_in) = (session.diagnosis, session.dag.first_live_in);
    // What goes wrong while values are being moved changes nothing about where they were to go.
    let is_moving = mover.is_some() && was_complete && session.extent != Extent::End;
    let own = halt
        .filter(|&halt| halt != Halt::Finished && !is_moving)
        .map(|halt| Stop::of(halt, run.host.environment.cpp));
    lowered.stop = session.stop.take().or(own).or(lowered.stop.take());
}

pub(super) fn defined_in(run: &Eval, owner: CellId, name: &str) -> Option<FunctionId> {
    let library = run.library;
    let is_own = |id: &&FunctionId| library[**id].body.is_some() && !library[**id].span.file.is_builtin();
    let own = library.methods(run.heap.class_of(owner), name.into()).find_map(|all| {
        // An overload with more parameters is a helper of the one that LLVM calls.
        all.iter().filter(is_own).min_by_key(|&&id| library[id].parameters.len())
    });
    own.copied()
}

/// SelectionDAG's method if the backend has one, and else GlobalISel's, with its index in `names`.
fn find_method(run: &mut Eval, names: [&str; 2]) -> Run<Option<(usize, CellId, FunctionId)>> {
    let lowering = run.host.properties().lowering.and_then(Value::object);
    if let Some((owner, id)) = lowering.and_then(|owner| Some((owner, defined_in(run, owner, names[0])?))) {
        return Ok(Some((0, owner, id)));
    }
    let global = super::facts::helper(run, "getCallLowering", "CallLowering")?;
    Ok(global.and_then(|owner| Some((1, owner, defined_in(run, owner, names[1])?))))
}

fn supplies(
    run: &mut Eval,
    lowering: Lowering<'_>,
    parts: &[Vec<Part>],
    result: Option<&IrType>,
) -> Run<Supplies> {
    let Lowering { site, signature, .. } = lowering;
    let is_incoming = matches!(site, Site::FormalArguments | Site::CallResult);
    let (mut items, mut nodes) = (Vec::new(), Vec::new());
    for (index, (argument, parts)) in signature.arguments.iter().zip(parts).enumerate() {
        let mut offset = 0;
        for part in parts {
            let is_plain = matches!(argument.ty, IrType::Value(_) | IrType::Pointer { .. });
            let fields = [
                ("Flags", Item::Flags(part.flags).into()),
                ("VT", part.value_type.into()),
                ("ArgVT", part.original_type.into()),
                (
                    "OrigTy",
                    if is_plain {
                        (&argument.ty).into()
                    } else {
                        (&IrType::Value(part.original_type)).into()
                    },
                ),
                ("IsFixed", (!part.flags.has(Flags::UNNAMED)).into()),
                ("OrigArgIndex", Value::unsigned(if result.is_some() { 0 } else { index as u32 })),
                ("PartOffset", Value::unsigned(offset)),
            ];
            items.push(object(run, if is_incoming { "InputArg" } else { "OutputArg" }, &fields));
            nodes.push(run.host.session.dag.add_part(part.number, part.value_type));
            offset = offset.saturating_add(part.value_type.store_size() as u32);
        }
    }
    run.budget += 200 * items.len();
    let count = items.len() as u32;
    let (own, none) = (constant_list(run, items), constant_list(run, Vec::new()));
    run.host.session.parts = Some((own, count));
    let machine_function = run.host.session.machine_function.unwrap_or(Value::Void);
    let target_lowering = run.host.properties().lowering.unwrap_or(Value::Void);
    let passed = signature.arguments.iter().take(parts.len()).filter(|_| site == Site::CallOperands);
    let entries = passed
        .map(|it| object(run, "ArgListEntry", &[("Ty", (&it.ty).into()), ("OrigTy", (&it.ty).into())]))
        .collect();
    if matches!(site, Site::CallOperands | Site::CallResult) {
        let named =
            signature.arguments.iter().take(signature.named.unwrap_or(usize::MAX)).filter(|_| !is_incoming);
        run.host.session.callee =
            function(run, &named.cloned().collect_vec(), result).object().map(Value::Address);
    }
    Ok(Supplies {
        machine_function,
        function: run.field(machine_function, "Source".into())?.value,
        dag: object(run, "SelectionDAG", &[("MF", machine_function), ("Lowering", target_lowering)]),
        ins: if is_incoming { own } else { none },
        outs: if is_incoming { none } else { own },
        values: [constant_list(run, if is_incoming { Vec::new() } else { nodes }), run.new_list(Vec::new())],
        result: result.map_or(Item::IrType(None).into(), Value::from),
        arguments: constant_list(run, entries),
        named: signature.named.unwrap_or(signature.arguments.len()),
    })
}

fn constant_list(run: &mut Eval, items: Vec<Value>) -> Value {
    let list = run.new_list(items);
    run.as_list(list).into_iter().for_each(|id| run.heap.list_mut(id).is_const = true);
    list
}

/// Versions of LLVM order the parameters differently, so each gets what its type asks for.
fn call(run: &mut Eval, owner: CellId, id: FunctionId, supplies: &Supplies) -> Run<Value> {
    let (mut arguments, mut seen) = (Vec::new(), Vec::new());
    let is_global = run.library.derives(run.heap.class_of(owner), "CallLowering".into());
    for parameter in &run.library[id].parameters {
        let is_first = !seen.contains(&parameter.ty.path.name);
        seen.push(parameter.ty.path.name);
        arguments.push(Operand::from(supply(run, parameter, is_first, is_global, supplies)?));
    }
    run.call_on(owner, id, &arguments)
}

fn supply(
    run: &mut Eval,
    parameter: &Variable,
    is_first: bool,
    is_global: bool,
    supplies: &Supplies,
) -> Run<Value> {
    let element = parameter.ty.path.arguments.first().map_or("", |ty| ty.name());
    let dag = &mut run.host.session.dag;
    Ok(match (parameter.ty.name(), element) {
        (_, "InputArg") => supplies.ins,
        (_, "OutputArg" | "BaseArgInfo") => supplies.outs,
        (_, "SDValue") => supplies.values[usize::from(!parameter.ty.is_const)],
        ("ArrayRef", "Register" | "ArrayRef") => {
            let values = run.field(supplies.function, "Arguments".into())?.value;
            let count = if element == "Register" { 1 } else { run.items(values)?.len() };
            constant_list(run, vec![Value::Unknown(parameter.span); count])
        }
        ("SDValue", _) => dag.add_operation(if is_first { "EntryToken" } else { "GlobalAddress" }),
        ("ID", _) => Item::CallingConv.into(),
        ("bool", _) if is_first => Item::Variadic.into(),
        ("bool", _) => false.into(),
        ("SelectionDAG", _) => supplies.dag,
        ("MachineFunction", _) => supplies.machine_function,
        ("Function", _) => supplies.function,
        ("Type", _) => supplies.result,
        ("Value", _) => object(run, "Argument", &[("Ty", supplies.result)]),
        ("MachineIRBuilder", _) => object(run, "MachineIRBuilder", &[("MF", supplies.machine_function)]),
        (class @ ("FunctionLoweringInfo" | "LLVMContext"), _) => object(run, class, &[]),
        ("CallLoweringInfo", _) if is_global => global_call(run, supplies)?,
        ("CallLoweringInfo", _) => {
            let fields = [
                ("Chain", dag.add_operation("EntryToken")),
                ("Callee", dag.add_operation("GlobalAddress")),
                ("CB", call_site(run)),
                ("DAG", supplies.dag),
                ("Outs", supplies.outs),
                ("OutVals", supplies.values[0]),
                ("Ins", supplies.ins),
                ("Args", supplies.arguments),
                ("RetTy", supplies.result),
                ("OrigRetTy", supplies.result),
                ("NumFixedArgs", Value::unsigned(supplies.named as u32)),
            ];
            object(run, "CallLoweringInfo", &fields)
        }
        _ => Value::Unknown(parameter.span),
    })
}

fn call_site(run: &mut Eval) -> Value {
    let callee = run.host.session.callee.unwrap_or(Value::Null);
    object(run, "CallBase", &[("Callee", callee)]).object().map_or(Value::Null, Value::Address)
}

fn global_call(run: &mut Eval, supplies: &Supplies) -> Run<Value> {
    let mut values = Vec::new();
    for (index, entry) in run.items(supplies.arguments)?.into_iter().enumerate() {
        let ty = run.field(entry, "Ty".into())?.value;
        let fields = [
            ("Ty", ty),
            ("OrigArgIndex", Value::unsigned(index as u32)),
            ("IsFixed", (index < supplies.named).into()),
        ];
        values.push(object(run, "ArgInfo", &fields));
    }
    let fields = [
        ("OrigArgs", constant_list(run, values)),
        ("OrigRet", object(run, "ArgInfo", &[("Ty", supplies.result)])),
    ];
    Ok(object(run, "GlobalCallInfo", &fields))
}
