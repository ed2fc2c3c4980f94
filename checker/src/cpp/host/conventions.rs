//! Hands parts to conventions, whether llvm-tblgen generates them or the backend writes them.

use super::locations::{info_of, info_value, part_number, type_of};
use super::lowering::part_of;
use super::{Arg, Context, Entered, Eval, Found, Item, Path, Value, ir_types, queries, state};
use crate::call::{Call, MachineSet, Query};
use crate::cpp::Stop;
use crate::cxx::eval::{Halt, Run};
use crate::cxx::library::{FunctionId, Library};
use crate::cxx::tree::Function;
use crate::span::{Name, Names, Spanned, name};
use crate::state::{CallState, Parked};
use crate::types::{Flags, LocInfo, Part};

/// A convention takes at least a number, a type, flags and a state.
pub(crate) const LEAST_PARAMETERS: usize = 4;

/// Runs the conventions that llvm-tblgen generates.
pub(crate) trait Conventions {
    /// Gives whether the convention gave up.
    fn assign(
        &self,
        name: Name,
        part: Part,
        state: &mut CallState<'_>,
        context: &mut Context<'_>,
    ) -> Result<bool, Stop>;
}

/// Whether a function has the parameters of a convention or a handler.
pub(crate) fn is_convention(library: &Library, function: &Function) -> bool {
    let has = |name: &str| function.parameters.iter().any(|it| it.ty.name() == name);
    let takes_state =
        || function.parameters.iter().any(|it| library.derives(it.ty.path.name, name!("CCState")));
    function.parameters.len() >= LEAST_PARAMETERS
        && has("ArgFlagsTy")
        && (has("MVT") || has("EVT"))
        && takes_state()
}

/// Whether a convention has no parameter but those of a generated one.
pub(crate) fn takes_only_a_part(library: &Library, function: FunctionId) -> bool {
    let is_known = |ty: &str| {
        matches!(ty, "unsigned int" | "MVT" | "EVT" | "LocInfo" | "ArgFlagsTy" | "Type" | "CCState")
    };
    library[function].parameters.iter().all(|parameter| is_known(parameter.ty.name()))
}

/// The first five arguments of a generated convention.
fn values_of(part: &Part) -> [Value; 5] {
    let (info, flags) = (info_value(part.info), Item::Flags(part.flags).into());
    [part_number(part.number), part.value_type.into(), part.location_type.into(), info, flags]
}

/// All that a predicate can name, the IR type before the state.
pub(crate) fn surroundings_of(part: &Part, state: Value) -> [Value; 7] {
    let [number, value_type, location_type, info, flags] = values_of(part);
    [number, value_type, location_type, info, flags, ir_types::original_of(part), state]
}

/// Calls a convention of either kind with the arguments of a generated one.
pub(crate) fn run_any(run: &mut Eval, callee: Value, arguments: &[Arg]) -> Run<Value> {
    let (mut part, state) = part_among(run, arguments)?;
    call_with_part(run, callee, &mut part, state)
}

/// Calls a convention or a handler with what each parameter's type asks for, since those that are
/// written by hand add and drop parameters. What it takes by reference writes through to `part`.
pub(crate) fn call_with_part(run: &mut Eval, callee: Value, part: &mut Part, state: Value) -> Run<Value> {
    run.with_variables(values_of(part), |run, variables| match callee {
        Value::Function(id) => call_written(run, id, part, variables, state),
        _ => {
            let [number, value_type, location_type, info, flags] = variables;
            run.invoke(callee, &[number, value_type, location_type, info, flags, state.into()])
        }
    })
}

fn call_written(
    run: &mut Eval,
    id: FunctionId,
    part: &mut Part,
    variables: [Arg; 5],
    state: Value,
) -> Run<Value> {
    let (library, mut given) = (run.library, variables.map(Some));
    let argument = |parameter: &crate::cxx::tree::Variable| {
        let own = match parameter.ty.name() {
            "unsigned int" | "int" => given[0].take(),
            "MVT" | "EVT" => given[1].take().or_else(|| given[2].take()),
            "LocInfo" => given[3].take(),
            "ArgFlagsTy" => given[4].take(),
            "Type" => Some(ir_types::original_of(part).into()),
            "DataLayout" => Some(Value::from(Item::DataLayout).into()),
            _ => library.derives(parameter.ty.path.name, name!("CCState")).then_some(state.into()),
        };
        own.unwrap_or_else(|| queries::variable(parameter.name).into())
    };
    let arguments: Vec<Arg> = library[id].parameters.iter().map(argument).collect();
    let result = run.call_function(id, &arguments)?;
    let [number, value_type, location_type, info, flags] =
        variables.map(|it| it.place.and_then(|it| run.heap.get(it)).unwrap_or(Value::Void));
    *part = Part {
        number: number.number().ok_or(run.needs(number))? as u32,
        value_type: type_of(value_type).ok_or(run.needs(value_type))?,
        location_type: type_of(location_type).ok_or(run.needs(location_type))?,
        info: info_of(info).ok_or(run.needs(info))?,
        flags: if let Value::Host(Item::Flags(flags)) = flags { flags } else { return Err(run.needs(flags)) },
        ..*part
    };
    Ok(result)
}

/// The part and the state among a convention's arguments, found by their types.
pub(crate) fn part_among(run: &mut Eval, arguments: &[Arg]) -> Run<(Part, Value)> {
    let values = || arguments.iter().map(|argument| argument.value);
    let missing = run.needs(super::unknown_from(run, arguments));
    let first_type = values().position(|value| type_of(value).is_some()).ok_or(missing)?;
    let number = values().take(first_type).rev().find_map(Value::number).ok_or(missing)? as u32;
    let mut types = values().filter_map(type_of);
    let value_type = types.next().ok_or(missing)?;
    let flags =
        values().find_map(|it| if let Value::Host(Item::Flags(flags)) = it { Some(flags) } else { None });
    let is_state = |it: &Value| {
        *it == Item::State.into() || it.object().is_some_and(|it| super::is_a(run, it, name!("CCState")))
    };
    let state = values().find(is_state).ok_or(missing)?;
    let listed = run.host.session.parts.and_then(|(parts, _)| run.as_list(parts));
    let listed = listed.and_then(|list| run.heap.list(list).items.get(number as usize).copied());
    let original_type =
        listed.and_then(|it| part_of(run, it, number).ok()).map_or(value_type, |it| it.original_type);
    let info = values().find_map(info_of).unwrap_or(LocInfo::Full);
    let location_type = types.next().unwrap_or(value_type);
    if arguments.iter().any(|it| it.value.cause().is_some()) && arguments.len() <= 6 {
        return Err(missing);
    }
    Ok((Part { number, value_type, location_type, info, flags: flags.ok_or(missing)?, original_type }, state))
}

/// Notes that a convention is handed a part, and runs it.
fn hand_over(
    run: &mut Eval,
    convention: Spanned<Name>,
    part: Part,
    state: Value,
    body: impl FnOnce(&mut Eval) -> Run<Value>,
) -> Run<Value> {
    state::activate(run, state)?;
    state::be_certain(run)?;
    let host = &mut run.host;
    let (is_nested, given_start) =
        (std::mem::replace(&mut host.session.is_in_convention, true), host.session.stack_start);
    if let Some(record) = host.session.record() {
        if record.stack_start.is_none() {
            host.state.stack_size = *record.stack_start.insert(given_start.unwrap_or(host.state.stack_size));
        }
        record.handed = record.handed.max(part.number.saturating_add(1));
        let known = record
            .entered
            .iter()
            .position(|it| it.convention.value == convention.value)
            .unwrap_or_else(|| {
                record.entered.push(Entered { convention, is_nested, saw_named: false, saw_unnamed: false });
                record.entered.len() - 1
            });
        record.entered[known].saw_named |= !part.flags.has(Flags::UNNAMED);
        record.entered[known].saw_unnamed |= part.flags.has(Flags::UNNAMED);
    }
    let before = run.host.state.locations.len();
    let result = body(run);
    run.host.session.is_in_convention = is_nested;
    if !is_nested {
        state::publish(run, before.min(run.host.state.locations.len()));
        if result.is_ok()
            && run.host.session.wants_only_the_choice()
            && run.host.session.complete_state().is_some()
        {
            return Err(Halt::Finished);
        }
    }
    result
}

/// A lowering's call of a convention that is written in C++.
pub(crate) fn enters(run: &mut Eval, id: FunctionId, arguments: &[Arg]) -> Found {
    let (session, function) = (&run.host.session, &run.library[id]);
    let is_static = || !run.library.is_method(function) || run.this().is_none();
    if session.is_in_convention
        || session.states.is_empty()
        || !is_convention(run.library, function)
        || !is_static()
    {
        return Ok(None);
    }
    let (mut part, state) = part_among(run, arguments)?;
    match run.host.session.forced.filter(|&forced| forced != Value::Function(id)) {
        Some(forced) if !takes_the_same(run, forced, function) => {
            call_with_part(run, forced, &mut part, state).map(Some)
        }
        Some(forced) => run.invoke(forced, arguments).map(Some),
        None => {
            let convention = Spanned { value: function.name, span: function.name_span };
            let result = hand_over(run, convention, part, state, |run| run.call_function(id, arguments))?;
            if let (Some(1), Some(record)) = (result.number(), run.host.session.record()) {
                record.given_up.push((part.number, convention));
            }
            Ok(Some(result))
        }
    }
}

fn takes_the_same(run: &Eval, callee: Value, function: &Function) -> bool {
    let types =
        |it: &Function| it.parameters.iter().map(|parameter| parameter.ty.path.name).collect::<Vec<_>>();
    matches!(callee, Value::Function(id) if types(&run.library[id]) == types(function))
}

/// A call of a generated convention by its name.
pub(crate) fn function(run: &mut Eval, path: &Path, arguments: &[Arg]) -> Found {
    let is_generated = arguments.len() >= 6 && run.host.state.target.convention_named(&path.name).is_some();
    is_generated
        .then(|| run_generated(run, Item::Convention(path.name, run.site).into(), arguments))
        .transpose()
}

pub(crate) fn run_generated(run: &mut Eval, callee: Value, arguments: &[Arg]) -> Run<Value> {
    let (mut part, state) = part_among(run, arguments)?;
    let chosen = run.host.session.forced.filter(|_| !run.host.session.is_in_convention).unwrap_or(callee);
    let Value::Host(Item::Convention(name, span)) = chosen else {
        return call_with_part(run, chosen, &mut part, state);
    };
    let conventions = run.host.environment.conventions.ok_or(run.needs(callee))?;
    hand_over(run, Spanned { value: name, span }, part, state, |run| {
        state::write_back_pending(run)?;
        let given =
            run.host.session.record().map(|record| (record.calling_conv.symbol(), record.is_variadic));
        let is_variadic = given.map(|it| it.1).filter(|&it| it != Item::Variadic.into());
        let is_variadic = is_variadic.map(|it| run.certain_truth(it)).transpose()?;
        let (host, mut contents) = (&mut run.host, Parked::default());
        host.state.swap(&mut contents);
        let mut call =
            StateCall { inner: host.state.call, calling_conv: given.and_then(|it| it.0), is_variadic };
        let mut own = CallState::new(host.state.target, host.state.data_layout, &mut call);
        own.direction = host.state.direction;
        own.swap(&mut contents);
        let mut context = Context {
            heap: run.heap,
            session: host.session,
            environment: host.environment,
            state,
            site: run.site,
        };
        let result = conventions.assign(name, part, &mut own, &mut context);
        own.swap(&mut contents);
        host.state.swap(&mut contents);
        result.map(Value::from).map_err(|stop| {
            host.session.stop = Some(stop);
            Halt::Finished
        })
    })
}

/// The methods that hand a list of parts to a convention. A part that finds no place stays without
/// one, and the rest go on.
pub(crate) fn analyze(run: &mut Eval, state: Value, name: &str, arguments: &[Arg]) -> Found {
    let is_analysis = matches!(
        name,
        "AnalyzeFormalArguments"
            | "AnalyzeArguments"
            | "AnalyzeCallOperands"
            | "AnalyzeReturn"
            | "CheckReturn"
            | "AnalyzeCallResult"
            | "AnalyzeArgumentsSecondPass"
    );
    let (list, convention) = match arguments {
        [list, convention] if is_analysis => (list, convention),
        [types, flags, .., convention] if is_analysis => {
            return analyze_types(run, state, [types.value, flags.value], convention.value).map(Some);
        }
        _ => return Ok(None),
    };
    // In a lowering that is only sketched, the list may be one that nothing declares.
    let is_undeclared = matches!(list.value, Value::Host(Item::Open(_)));
    let own = run.host.session.parts.map(|parts| parts.0).filter(|_| is_undeclared);
    let mut all_fit = true;
    for (item, number) in run.items(own.unwrap_or(list.value))?.into_iter().zip(0..) {
        let mut part = part_of(run, item, number)?;
        part.flags.set.set(Flags::SECOND_PASS, name == "AnalyzeArgumentsSecondPass");
        let gave_up = call_with_part(run, convention.value, &mut part, state)?;
        all_fit &= !run.certain_truth(gave_up)?;
    }
    Ok(Some(all_fit.into()))
}

/// FastISel hands over a list of types and one of flags.
fn analyze_types(run: &mut Eval, state: Value, [types, flags]: [Value; 2], convention: Value) -> Run<Value> {
    for ((ty, flags), number) in run.items(types)?.into_iter().zip(run.items(flags)?).zip(0..) {
        let (Some(ty), Value::Host(Item::Flags(flags))) = (type_of(ty), flags) else {
            return Err(run.needs(ty));
        };
        let mut part =
            Part { number, value_type: ty, location_type: ty, info: LocInfo::Full, flags, original_type: ty };
        call_with_part(run, convention, &mut part, state)?;
    }
    Ok(Value::Void)
}

/// A `CCState` may be told of another call than the one that is being lowered.
struct StateCall<'a> {
    inner: &'a mut dyn Call,
    calling_conv: Option<Name>,
    is_variadic: Option<bool>,
}

impl Call for StateCall<'_> {
    fn has_calling_conv(&mut self, id: Name) -> bool {
        self.calling_conv.map_or_else(|| self.inner.has_calling_conv(id), |own| own == id)
    }

    fn has_any_calling_conv(&mut self, ids: Names) -> bool {
        self.calling_conv.map_or_else(|| self.inner.has_any_calling_conv(ids), |own| ids.contains(&own))
    }

    fn is_variadic(&mut self) -> bool {
        self.is_variadic.unwrap_or_else(|| self.inner.is_variadic())
    }

    fn holds(&mut self, query: Query) -> bool {
        self.inner.holds(query)
    }

    fn holds_for_part(&mut self, query: Query) -> bool {
        self.inner.holds_for_part(query)
    }

    fn is_on(&mut self, machines: MachineSet) -> bool {
        self.inner.is_on(machines)
    }

    fn unanswered(&mut self) -> Option<Query> {
        self.inner.unanswered()
    }
}
