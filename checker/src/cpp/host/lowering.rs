//! `TargetLowering`, the register info, and the registration of targets.

use super::locations::type_of;
use super::{Arg, Eval, Found, Item, Path, Registration, Value, conventions, state, unknown_from};
use crate::cxx::eval::{Halt, Run};
use crate::cxx::tree::Expression;
use crate::span::{Name, Spanned, name};
use crate::types::{IrType, Legalizer, LocInfo, Part, TypeAction, ValueType, VectorAction};

/// Setters of `TargetLowering` that say how to select instructions, and nothing of calls.
pub(crate) fn is_ignored(function: &str, arguments: &[Expression]) -> bool {
    match function {
        "setOperationAction" | "setOperationPromotedToType" => {
            let is_variable = |it: &Expression| it.path().is_some_and(|path| path.qualifiers.is_empty());
            let may_be_va_arg =
                matches!(arguments, [operation, ty, ..] if is_variable(operation) && ty.mentions("Other"));
            !may_be_va_arg && !arguments.first().is_some_and(|it| it.mentions("VAARG"))
        }
        "setLoadExtAction"
        | "setTruncStoreAction"
        | "setAtomicLoadExtAction"
        | "setIndexedLoadAction"
        | "setIndexedStoreAction"
        | "setIndexedMaskedLoadAction"
        | "setIndexedMaskedStoreAction"
        | "setCondCodeAction"
        | "setPartialReduceMLAAction"
        | "AddPromotedToType"
        | "setTargetDAGCombine"
        | "mapLLVMRegToCVReg"
        | "mapLLVMRegToSEHReg"
        | "setLibcallName"
        | "setLibcallImpl"
        | "setLibcallCallingConv"
        | "setLibcallImplCallingConv"
        | "setCmpLibcallCC"
        | "setSchedulingPreference"
        | "setBooleanContents"
        | "setBooleanVectorContents"
        | "addBypassSlowDiv"
        | "setMaxAtomicSizeInBitsSupported"
        | "setMinCmpXchgSizeInBits"
        | "setMinFunctionAlignment"
        | "setPrefFunctionAlignment"
        | "setPrefLoopAlignment"
        | "setMaxBytesForAlignment"
        | "setJumpIsExpensive"
        | "setMinimumJumpTableEntries"
        | "setMaximumJumpTableSize"
        | "setHasMultipleConditionRegisters"
        | "setMaxDivRemBitWidthSupported"
        | "setMaxLargeFPConvertBitWidthSupported"
        | "setHasExtractBitsInsn"
        | "setStackPointerRegisterToSaveRestore"
        | "computeRegisterProperties" => true,
        _ => false,
    }
}

/// What a lowering's constructor may call that does matter.
pub(crate) fn is_tracked(function: &str) -> bool {
    matches!(
        function,
        "addRegisterClass"
            | "setOperationAction"
            | "setOperationPromotedToType"
            | "setMinStackArgumentAlignment"
            | "report_fatal_error"
            | "reportFatalUsageError"
            | "errs"
    )
}

/// The scalars and vectors that a type flattens to.
pub(crate) fn leaves_of(ty: &IrType) -> Vec<&IrType> {
    match ty {
        _ if ty.leaf_count() == 0 => Vec::new(),
        IrType::Array(count, element) => leaves_of(element).repeat(*count as usize),
        IrType::Struct { fields, .. } => fields.iter().flat_map(leaves_of).collect(),
        leaf => vec![leaf],
    }
}

/// Reads an `InputArg` or an `OutputArg`.
pub(crate) fn part_of(run: &mut Eval, item: Value, number: u32) -> Run<Part> {
    let mut field = |name: Name| run.field(item, name).map(|field| field.value);
    let (ty, original, flags) = (field(name!("VT"))?, field(name!("ArgVT"))?, field(name!("Flags"))?);
    let value_type = type_of(ty).ok_or(run.needs(ty))?;
    let Value::Host(Item::Flags(flags)) = flags else { return Err(run.needs(flags)) };
    let original_type = type_of(original).unwrap_or(value_type);
    Ok(Part { number, value_type, location_type: value_type, info: LocInfo::Full, flags, original_type })
}

pub(crate) fn set_data_layout(run: &mut Eval, text: Value) -> Value {
    let (layout, span) = (text.text().and_then(|text| text.parse().ok()), run.site);
    let made = &mut run.host.session.made;
    made.unknown_layout = layout.is_none().then(|| text.cause().unwrap_or(span));
    made.data_layout = layout.map(|value| Spanned { value, span });
    Item::DataLayout.into()
}

pub(crate) fn function(run: &mut Eval, path: &Path, arguments: &[Arg]) -> Found {
    let first = arguments.first().map(|argument| argument.value);
    let (target, parameter) = (first.and_then(Value::object), path.arguments.first().map(|ty| ty.path.name));
    Ok(Some(match (path.name.as_ref(), arguments) {
        ("RegisterTarget" | "RegisterTargetMachine", _) => {
            run.host.session.registrations.extend(target.zip(parameter).map(
                |(target, name)| match &*path.name {
                    "RegisterTarget" => Registration::Architecture { target, name },
                    _ => Registration::MachineClass { target, class: name },
                },
            ));
            Value::Void
        }
        ("setDataLayout" | "DataLayout", [text]) if text.value.item().is_none() => {
            set_data_layout(run, text.value)
        }
        ("DataLayout", [layout]) => layout.value,
        ("ComputeValueVTs", [_, _, ty, list, ..]) => {
            let Value::Host(Item::IrType(ty)) = ty.value else { return Ok(None) };
            for leaf in ty.iter().filter(|ty| ty.leaf_count() <= 4096).flat_map(|ty| leaves_of(ty)) {
                let ty = run.host.data_layout().value_type(leaf).map_or(run.unknown(), Value::from);
                run.call_member(list, &Path::plain("push_back".into()), false, &[ty.into()])?;
            }
            Value::Void
        }
        ("GetReturnInfo", _) if arguments.iter().any(|it| it.value == Item::IrType(None).into()) => {
            Value::Void
        }
        ("runConvention", [convention, rest @ ..]) => conventions::run_any(run, convention.value, rest)?,
        ("partsOfCall", []) => run.host.session.parts.map_or(run.unknown(), |parts| parts.0),
        ("partsOfValues", [values]) => parts_of_values(run, values.value)?,
        ("functionOfCall", []) => run.host.session.machine_function.unwrap_or(run.unknown()),
        ("loweringOfCall", []) => run.host.properties().lowering.unwrap_or(run.unknown()),
        ("typeOfValue", [value]) => match value.value.object() {
            Some(argument) => run.call_method(argument, "getType", &[])?.unwrap_or(run.unknown()),
            None => value.value,
        },
        _ => return Ok(None),
    }))
}

/// The parts of the whole call, if a `CallLowering` has gathered one entry for each of its values.
fn parts_of_values(run: &mut Eval, values: Value) -> Run<Value> {
    let (parts, _) = run.host.session.parts.ok_or(run.needs(values))?;
    let last = run.items(parts)?.pop().map(|last| run.field(last, name!("OrigArgIndex"))).transpose()?;
    let count = last.and_then(|index| index.value.number()).map_or(0, |index| index as usize + 1);
    match run.items(values)?.len() {
        0 => Ok(run.new_list(Vec::new())),
        gathered if gathered == count || run.host.state.direction == crate::types::Direction::Results => {
            Ok(parts)
        }
        _ => Err(Halt::Unsupported { what: "a list of values that is not the call's own", span: run.site }),
    }
}

/// A function with no definition that works on a lowering under construction may make any type legal.
/// One that the backend does not declare, and that is not handed the lowering, is LLVM's own.
pub(crate) fn missing_function(run: &mut Eval, path: &Path, arguments: &[Arg]) -> Found {
    let is_building = |&this: &_| {
        run.host.environment.properties.is_none() && super::is_a(run, this, name!("TargetLowering"))
    };
    let Some(this) = run.this().filter(is_building) else { return Ok(None) };
    let mut methods = run.library.methods(run.heap.class_of(this), path.name).flatten();
    let is_own = methods.any(|&id| !run.library[id].span.file.is_builtin());
    if is_own || arguments.iter().any(|argument| argument.value.object() == Some(this)) {
        let site = run.site;
        run.host.session.made.maybe_legal.push((None, site));
    }
    Ok(None)
}

/// Methods whose names are LLVM's alone, so that the receiver need not be known.
pub(crate) fn method(run: &mut Eval, receiver: Value, member: &Path, arguments: &[Arg]) -> Found {
    let (name, site) = (member.name.as_ref(), run.site);
    let ty = arguments.iter().find_map(|argument| type_of(argument.value));
    let is_fixed = receiver.object().is_some() || run.host.properties().lowering.is_some();
    Ok(Some(match (name, arguments) {
        ("getDataLayout" | "createDataLayout", []) => Item::DataLayout.into(),
        ("addRegisterClass", [_, class]) => {
            let uncertainty = run
                .be_certain()
                .err()
                .map(|halt| if let Halt::NeedsValue(cause) = halt { cause } else { site });
            match (ty, uncertainty) {
                (Some(value), None) => {
                    run.host.session.made.add_legal(Spanned { value, span: site }, class.value)
                }
                _ => run
                    .host
                    .session
                    .made
                    .maybe_legal
                    .push((ty, uncertainty.or(arguments[0].value.cause()).unwrap_or(site))),
            }
            Value::Void
        }
        ("setOperationAction" | "setOperationPromotedToType", [operation, .., action]) => {
            let operations = run.items(operation.value).unwrap_or(vec![operation.value]);
            if !operations.iter().any(|it| it.symbol().is_some_and(|name| &*name == "VAARG")) {
                return Ok(Some(Value::Void));
            }
            let value = action.value.symbol().is_some_and(|it| &*it == "Expand");
            run.host.session.made.va_arg_actions.push(Spanned { value, span: site });
            Value::Void
        }
        ("setMinStackArgumentAlignment", [align]) => {
            let value = align.value.number().filter(|_| run.be_certain().is_ok());
            run.host.session.made.min_stack_argument_align =
                value.map(|value| Spanned { value: value as u64, span: site });
            Value::Void
        }
        ("isTypeLegal" | "getRegClassFor", _) if is_fixed => {
            let Some(ty) = ty else { return Ok(Some(unknown_from(run, arguments))) };
            super::add_new(&mut run.host.session.asked.types, ty);
            if name == "getRegClassFor" {
                super::add_new(&mut run.host.session.asked.classes, ty);
            }
            let properties = run.host.properties();
            let class = properties.class_for(ty);
            match (class, properties.maybe_legal.iter().find(|it| it.0.is_none_or(|it| it == ty))) {
                (None, Some(&(_, cause))) => Value::Unknown(cause),
                _ if name == "isTypeLegal" => class.is_some().into(),
                _ => class.unwrap_or(run.unknown()),
            }
        }
        ("getRegisterType" | "getNumRegisters" | "getVectorTypeBreakdown", _) if is_fixed => {
            let action = match ty {
                Some(ty) => type_action(run, ty)?,
                None => Err(unknown_from(run, arguments)),
            };
            action.map_or_else(|unknown| unknown, |action| breakdown(run, name, ty, action, arguments))
        }
        ("getInfo", []) if receiver.object().is_some() => function_info(run, member)?,
        ("diagnose" | "emitError", _) => {
            run.host.session.diagnosis = run.host.session.diagnosis.or(run.be_certain().ok().map(|()| site));
            Value::Void
        }
        (
            "AnalyzeFormalArguments"
            | "AnalyzeCallOperands"
            | "AnalyzeReturn"
            | "AnalyzeCallResult"
            | "CheckReturn",
            _,
        ) if run.host.is_open() && receiver.object().is_none() => {
            // A sketch of a lowering may never declare its state.
            let state = run.construct_object(name!("CCState"), &[], false)?;
            return state::method(run, state, name, arguments);
        }
        _ => return super::registers::method(run, receiver, name, arguments),
    }))
}

/// The inner error is an unknown value.
fn type_action(run: &mut Eval, ty: ValueType) -> Run<Result<TypeAction, Value>> {
    super::add_new(&mut run.host.session.asked.types, ty);
    let Some(lowering) = run.host.properties().lowering.and_then(Value::object).or(run.this()) else {
        return Ok(Err(run.unknown()));
    };
    let mut ask = |hook: &str, arguments: &[Value]| {
        run.call_method(lowering, hook, arguments).map(|it| it.unwrap_or(run.unknown()))
    };
    let is_half = ty.element_type() == ValueType::float(crate::types::FloatFormat::Half);
    let mut answers = [Value::from(false); 3];
    if is_half {
        answers = [ask("softPromoteHalfType", &[])?, ask("useFPRegsForHalfType", &[])?, answers[2]];
    }
    if ty.is_vector() && ty.is_machine_type() {
        answers[2] = ask("getPreferredVectorAction", &[ty.into()])?;
    }
    let half_as_integer =
        run.truth(answers[0])?.and_then(|soft| Ok(soft && answers[1].number().ok_or(run.site)? == 0));
    let preference = match answers[2].symbol().as_deref() {
        Some("TypeWidenVector") => VectorAction::Widen,
        Some("TypeSplitVector" | "TypeScalarizeVector") => VectorAction::Split,
        Some("TypePromoteInteger") => VectorAction::Promote,
        _ => VectorAction::usual_for(ty),
    };
    let properties = run.host.properties();
    let legalizer = Legalizer {
        legal: properties.legal_types.clone(),
        half_as_integer: half_as_integer == Ok(true),
        ..Legalizer::empty()
    };
    let action = legalizer.action_preferring(ty, preference);
    let changes_it = |maybe: Option<ValueType>| match maybe {
        Some(other) => {
            Legalizer { legal: [&legalizer.legal[..], &[other]].concat(), ..legalizer.clone() }
                .action_preferring(ty, preference)
                != action
        }
        None => !legalizer.legal.contains(&ty),
    };
    let uncertainty = properties.maybe_legal.iter().find(|it| changes_it(it.0)).map(|it| it.1);
    let uncertainty = uncertainty
        .or(half_as_integer.err())
        .or(answers[2].cause())
        .filter(|_| !legalizer.legal.contains(&ty));
    match (uncertainty, action) {
        (Some(cause), _) => Ok(Err(Value::Unknown(cause))),
        (None, Some(action)) => Ok(Ok(action)),
        (None, None) => {
            Err(Halt::Abort { message: (*format!("no legal type can carry `{ty}`")).into(), span: run.site })
        }
    }
}

fn breakdown(
    run: &mut Eval,
    name: &str,
    whole: Option<ValueType>,
    action: TypeAction,
    arguments: &[Arg],
) -> Value {
    if let (Some(whole), [_, _, piece, pieces, part]) = (whole, arguments) {
        let (piece_type, count) = if action.part.is_vector() {
            (action.part, action.count as u32)
        } else {
            (whole.element_type(), whole.lanes())
        };
        for (out, value) in
            [(piece, piece_type.into()), (pieces, Value::unsigned(count)), (part, action.part.into())]
        {
            out.place.into_iter().for_each(|place| run.store(place, value));
        }
    }
    if name == "getRegisterType" { action.part.into() } else { Value::unsigned(action.count as u32) }
}

/// The backend's own record of a function, made on first use from the function and the subtarget.
fn function_info(run: &mut Eval, member: &Path) -> Run<Value> {
    let (Some(class), None) = (
        member.arguments.first().and_then(|ty| run.library.class(ty.path.name)),
        run.host.session.function_info,
    ) else {
        return Ok(run.host.session.function_info.unwrap_or(run.unknown()));
    };
    let Some(machine_function) = run.host.session.machine_function else { return Ok(run.unknown()) };
    let (function, subtarget) =
        (run.field(machine_function, name!("Source"))?, run.field(machine_function, name!("Subtarget"))?);
    let constructors = run.library.constructors(class.name).iter().map(|&id| &run.library[id]);
    let parameters = constructors.map(|it| it.parameters.len()).max().unwrap_or(0);
    let arguments = match parameters {
        0 => Vec::new(),
        1 => vec![machine_function.into()],
        _ => vec![function, subtarget],
    };
    let info = run.construct_object(class.name, &arguments, true)?.object().map(Value::Address);
    run.host.session.function_info = info;
    Ok(info.unwrap_or(run.unknown()))
}
