//! The arguments that each selector calls a lowering function with.

use crate::call::Selector;
use itertools::Itertools;

use super::instance::{function, object};
use super::{Lowering, Side, Site};
use crate::cpp::host::{Eval, Item, Value};
use crate::cxx::eval::{CellId, Operand, Run};
use crate::cxx::library::FunctionId;
use crate::cxx::tree::Variable;
use crate::span::name;
use crate::types::{Flags, IrType, Part};

/// What a lowering function may ask for.
pub(super) struct Supplies {
    machine_function: Value,
    function: Value,
    dag: Value,
    ins: Value,
    outs: Value,
    /// The nodes that go out, and the list for those that come in.
    pub values: [Value; 2],
    result: Value,
    arguments: Value,
    named: usize,
}

pub(super) fn supplies(
    run: &mut Eval,
    lowering: Lowering<'_>,
    parts: &[Vec<Part>],
    result: Option<&IrType>,
) -> Run<Supplies> {
    let Lowering { side: Side { site, .. }, signature, .. } = lowering;
    let is_incoming = matches!(site, Site::FormalArguments | Site::CallResult);
    let (mut items, mut nodes) = (Vec::new(), Vec::new());
    for (index, (argument, parts)) in signature.arguments.iter().zip(parts).enumerate() {
        let mut offset = 0;
        for part in parts {
            let is_plain = matches!(argument.ty, IrType::Value(_) | IrType::Pointer { .. });
            let original =
                if is_plain { (&argument.ty).into() } else { (&IrType::Value(part.original_type)).into() };
            let fields = [
                (name!("Flags"), Item::Flags(part.flags).into()),
                (name!("VT"), part.value_type.into()),
                (name!("ArgVT"), part.original_type.into()),
                (name!("OrigTy"), original),
                (name!("IsFixed"), (!part.flags.has(Flags::UNNAMED)).into()),
                (name!("OrigArgIndex"), Value::unsigned(if result.is_some() { 0 } else { index as u32 })),
                (name!("PartOffset"), Value::unsigned(offset)),
            ];
            let class = if is_incoming { name!("InputArg") } else { name!("OutputArg") };
            items.push(Value::Object(run.heap.add_object(class, fields)));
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
        .map(|it| object!(run, "ArgListEntry", [("Ty", (&it.ty).into()), ("OrigTy", (&it.ty).into())]))
        .collect();
    if matches!(site, Site::CallOperands | Site::CallResult) {
        let named =
            signature.arguments.iter().take(signature.named.unwrap_or(usize::MAX)).filter(|_| !is_incoming);
        run.host.session.callee =
            function(run, &named.cloned().collect_vec(), result).object().map(Value::Address);
    }
    Ok(Supplies {
        machine_function,
        function: run.field(machine_function, name!("Source"))?.value,
        dag: object!(run, "SelectionDAG", [("MF", machine_function), ("Lowering", target_lowering)]),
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
pub(super) fn call(run: &mut Eval, owner: CellId, id: FunctionId, supplies: &Supplies) -> Run<Value> {
    let (mut arguments, mut seen) = (Vec::new(), Vec::new());
    let selector = match |base| run.library.derives(run.heap.class_of(owner), base) {
        derives if derives(name!("CallLowering")) => Selector::GlobalIsel,
        derives if derives(name!("FastISel")) => Selector::FastIsel,
        _ => Selector::SelectionDag,
    };
    for parameter in &run.library[id].parameters {
        let is_first = !seen.contains(&parameter.ty.path.name);
        seen.push(parameter.ty.path.name);
        arguments.push(Operand::from(supply(run, parameter, is_first, selector, supplies)?));
    }
    run.call_on(owner, id, &arguments)
}

fn supply(
    run: &mut Eval,
    parameter: &Variable,
    is_first: bool,
    selector: Selector,
    supplies: &Supplies,
) -> Run<Value> {
    let element = parameter.ty.path.arguments.first().map_or("", |ty| ty.name());
    let dag = &mut run.host.session.dag;
    Ok(match (parameter.ty.name(), element) {
        (_, "InputArg") => supplies.ins,
        (_, "OutputArg" | "BaseArgInfo") => supplies.outs,
        (_, "SDValue") => supplies.values[usize::from(!parameter.ty.is_const)],
        ("ArrayRef", "Register" | "ArrayRef") => {
            let values = run.field(supplies.function, name!("Arguments"))?.value;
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
        ("Value", _) => object!(run, "Argument", [("Ty", supplies.result)]),
        ("MachineIRBuilder", _) => object!(run, "MachineIRBuilder", [("MF", supplies.machine_function)]),
        ("FunctionLoweringInfo", _) => object!(run, "FunctionLoweringInfo", []),
        ("LLVMContext", _) => object!(run, "LLVMContext", []),
        ("CallLoweringInfo", _) if selector == Selector::GlobalIsel => global_call(run, supplies)?,
        ("CallLoweringInfo", _) if selector == Selector::FastIsel => fast_call(run, supplies)?,
        ("CallLoweringInfo", _) => {
            object!(
                run,
                "CallLoweringInfo",
                [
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
                    ("NumFixedArgs", Value::unsigned(supplies.named as u32))
                ]
            )
        }
        _ => Value::Unknown(parameter.span),
    })
}

fn call_site(run: &mut Eval) -> Value {
    let callee = run.host.session.callee.unwrap_or(Value::Null);
    object!(run, "CallBase", [("Callee", callee)]).object().map_or(Value::Null, Value::Address)
}

fn global_call(run: &mut Eval, supplies: &Supplies) -> Run<Value> {
    let mut values = Vec::new();
    for (index, entry) in run.items(supplies.arguments)?.into_iter().enumerate() {
        let ty = run.field(entry, name!("Ty"))?.value;
        values.push(object!(
            run,
            "ArgInfo",
            [
                ("Ty", ty),
                ("OrigArgIndex", Value::unsigned(index as u32)),
                ("IsFixed", (index < supplies.named).into())
            ]
        ));
    }
    Ok(object!(
        run,
        "GlobalCallInfo",
        [
            ("OrigArgs", constant_list(run, values)),
            ("OrigRet", object!(run, "ArgInfo", [("Ty", supplies.result)]))
        ]
    ))
}

/// Each argument must be one part.
fn fast_call(run: &mut Eval, supplies: &Supplies) -> Run<Value> {
    let (mut values, mut flags) = (Vec::new(), Vec::new());
    for (entry, part) in run.items(supplies.arguments)?.into_iter().zip(run.items(supplies.outs)?) {
        let ty = run.field(entry, name!("Ty"))?.value;
        values.extend(object!(run, "Argument", [("Ty", ty)]).object().map(Value::Address));
        flags.push(run.field(part, name!("Flags"))?.value);
    }
    Ok(object!(
        run,
        "FastCallInfo",
        [
            ("OutVals", run.new_list(values)),
            ("OutFlags", run.new_list(flags)),
            ("RetTy", supplies.result),
            ("CB", call_site(run)),
            ("Callee", run.host.session.callee.unwrap_or(Value::Null))
        ]
    ))
}
