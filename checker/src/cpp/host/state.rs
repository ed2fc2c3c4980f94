//! `CCState`. A lowering may have several, of which one at a time is in the `CallState`.

use super::locations::{HISTORY, marked};
use super::names::{register_of, register_value};
use super::{Arg, Eval, Extent, Found, Item, StateRecord, Value, conventions, is_a, number};
use crate::cxx::eval::{CellId, Halt, Run};
use crate::span::{Span, Spanned, name};
use crate::state::{Location, Storage};
use crate::target::RegisterId;

/// Takes the arguments of any version's constructor.
pub(crate) fn construct(run: &mut Eval, object: CellId, arguments: &[Arg]) {
    let given = |index: usize, default: Item| {
        let value = arguments.get(index).map(|argument| argument.value);
        value
            .filter(|it| it.cause().is_none() && !matches!(it, Value::Host(Item::Open(_))))
            .unwrap_or(default.into())
    };
    let list =
        arguments.iter().find_map(|it| if let Value::List(list) = it.value { Some(list) } else { None });
    list.into_iter().for_each(|list| run.heap.list_mut(list).items.clear());
    run.host.session.states.push(StateRecord {
        object,
        calling_conv: given(0, Item::CallingConv),
        is_variadic: given(1, Item::Variadic),
        list,
        contents: Default::default(),
        entered: Vec::new(),
        handed: 0,
        stack_start: None,
        last_reservation: None,
        taken: Vec::new(),
        byval_registers: Vec::new(),
        placed_by: Vec::new(),
        given_up: Vec::new(),
    });
}

/// Brings a state's contents into the `CallState`.
pub(crate) fn activate(run: &mut Eval, state: Value) -> Run<()> {
    let Some(object) = state.object() else {
        return if state == Item::State.into() { Ok(()) } else { Err(run.needs(state)) };
    };
    run.finish(object)?;
    let index = run.host.session.states.iter().position(|it| it.object == object).ok_or(run.needs(state))?;
    if run.host.session.active != Some(index) {
        write_back_pending(run)?;
        let host = &mut run.host;
        for index in host.session.active.replace(index).into_iter().chain([index]) {
            host.state.swap(&mut host.session.states[index].contents);
        }
    }
    Ok(())
}

/// Puts the active state's contents back into its record.
pub(crate) fn park_states(run: &mut Eval) {
    // What cannot be read of the pending parts leaves them without a place.
    let _ = write_back_pending(run);
    let host = &mut run.host;
    host.session
        .active
        .take()
        .into_iter()
        .for_each(|index| host.state.swap(&mut host.session.states[index].contents));
}

pub(crate) fn forget_states(run: &mut Eval) {
    park_states(run);
    run.host.session.states.clear();
}

/// Lets the lowering put the start of a byval argument in registers, and gives the size that is left.
pub(crate) fn handle_by_val(run: &mut Eval, state: Value, size: u64, align: u64) -> Run<u64> {
    let Some(lowering) = run.host.properties().lowering.and_then(Value::object) else { return Ok(size) };
    let (value, address) = (Value::unsigned(size as u32), state.object().map_or(state, Value::Address));
    let left = run.with_variables([value], |run, [size]| {
        let arguments = [address.into(), size, Value::size(align).into()];
        let result = run.dispatch(lowering, name!("HandleByVal"), &arguments)?;
        Ok(result.and(size.place).and_then(|place| run.heap.get(place)))
    })?;
    let Some(left) = left else { return Ok(size) };
    // The bounds that the hook gives are numbers of registers to one backend and indices to another.
    // Either way the registers are the last that it took.
    let count = std::mem::take(&mut run.host.session.byval_register_count);
    if let Some(record) = run.host.session.record() {
        let (part, taken) =
            (record.handed.saturating_sub(1), &record.taken[record.taken.len().saturating_sub(count)..]);
        record.byval_registers.extend(taken.iter().map(|&register| (part, register)));
    }

    Ok(number(run, left)? as u64)
}

/// Halts if the active state is about to change in code that may not run.
pub(crate) fn be_certain(run: &mut Eval) -> Run<()> {
    run.host.look_at_state()?;
    match run.host.session.record().map(|record| record.object) {
        Some(object) => run.uncertainty_of(object).map_or(Ok(()), |cause| Err(Halt::NeedsValue(cause))),
        None => run.be_certain(),
    }
}

pub(crate) fn write_back_pending(run: &mut Eval) -> Run<()> {
    let [locations, flags] = std::mem::take(&mut run.host.session.pending);
    if let Some(list) = locations {
        let items = run.items(Value::List(list))?;
        run.host.state.pending = items.into_iter().map(|item| location_of(run, item)).collect::<Run<_>>()?;
    }
    if let Some(list) = flags {
        let flags_of = |item| if let Value::Host(Item::Flags(flags)) = item { Some(flags) } else { None };
        let items = run.items(Value::List(list))?;
        run.host.state.pending_flags =
            items.into_iter().map(|it| flags_of(it).ok_or(run.needs(it))).collect::<Run<_>>()?;
    }
    Ok(())
}

/// Code that cannot be run may place parts, unless all have been placed: then it only moves them.
pub(crate) fn escapes(run: &mut Eval, value: Value, cause: Span) -> Run<()> {
    let session = &run.host.session;
    let is_state =
        value == Item::State.into() || value.object().is_some_and(|it| is_a(run, it, name!("CCState")));
    let is_list = session.states.iter().any(|state| state.list.map(Value::List) == Some(value));
    match session.complete_state().filter(|_| !session.is_in_convention) {
        _ if !is_state && !is_list => Ok(()),
        Some(_) if session.extent == Extent::End => Ok(()),
        Some(_) => Err(Halt::Finished),
        None if is_list => Ok(()),
        None => Err(Halt::NeedsValue(cause)),
    }
}

fn location_of(run: &Eval, value: Value) -> Run<Location> {
    if let Value::Host(Item::Location(location, _)) = value { Ok(*location) } else { Err(run.needs(value)) }
}

/// Shows the lowering the locations that have been added since there were `before`.
pub(crate) fn publish(run: &mut Eval, before: usize) {
    let Some(list) = run.host.session.record().and_then(|record| record.list) else { return };
    let added = run.host.state.locations[before..].iter().map(|&location| super::location_value(location, 0));
    run.heap.list_mut(list).items.extend(added);
}

pub(crate) fn method(run: &mut Eval, state: Value, name: &str, arguments: &[Arg]) -> Found {
    if let ("StateOfHost", Some(object)) = (name, state.object()) {
        construct(run, object, arguments);
        return Ok(Some(Value::Void));
    }
    activate(run, state)?;
    let given = run.host.session.record().map(|record| (record.calling_conv, record.is_variadic));
    Ok(Some(match (name, arguments) {
        ("getCallingConv", []) => given.map_or(Item::CallingConv.into(), |it| it.0),
        ("isVarArg", []) => given.map_or(Item::Variadic.into(), |it| it.1),
        ("getMachineFunction", []) => {
            run.host.session.machine_function.unwrap_or_else(super::queries::machine_function)
        }
        ("getContext" | "ensureMaxAlignment" | "rewindByValRegsInfo" | "clearByValRegsInfo", _) => {
            run.unknown()
        }
        ("getStackSize" | "getNextStackOffset" | "getAlignedCallFrameSize", []) => {
            run.host.look_at_state()?;
            let align = run.host.state.max_slot_align().filter(|_| name == "getAlignedCallFrameSize");
            let size = run.host.state.stack_size.checked_next_multiple_of(align.unwrap_or(1));
            size.map_or(run.unknown(), |size| marked(Value::size(size), HISTORY))
        }
        ("isAllocated", [register]) => is_allocated(run, register.value)?.into(),
        ("IsShadowAllocatedReg", [register]) => is_shadow(run, register.value)?.into(),
        ("getFirstUnallocated", [list, count @ ..]) => {
            let registers = registers(run, list.value, count.first())?;
            Value::unsigned(
                run.host.state.first_unallocated(registers.iter().copied()).unwrap_or(registers.len()) as u32,
            )
        }
        ("HandleByVal", [.., least_size, least_align, _]) => {
            pass_by_value(run, state, least_size.value, least_align.value, arguments)?
        }
        ("getPendingLocs" | "getPendingArgFlags", []) => pending(run, name == "getPendingArgFlags")?,
        _ => {
            return conventions::analyze(run, state, name, arguments)?
                .map_or_else(|| change(run, name, arguments), |it| Ok(Some(it)));
        }
    }))
}

fn change(run: &mut Eval, name: &str, arguments: &[Arg]) -> Found {
    if !matches!(
        name,
        "AllocateReg"
            | "AllocateRegBlock"
            | "AllocateStack"
            | "DeallocateReg"
            | "addLoc"
            | "addInRegsParamInfo"
    ) {
        return Ok(None);
    }
    be_certain(run)?;
    Ok(Some(match (name, arguments) {
        ("AllocateReg", [list, rest @ ..]) => allocate(run, list.value, rest)?,
        ("AllocateRegBlock", [list, count]) => allocate_block(run, list.value, count.value)?,
        ("AllocateStack", [size, align, shadows @ ..]) => {
            allocate_stack(run, size.value, align.value, shadows)?
        }
        ("DeallocateReg", [value]) => {
            let register = register(run, value.value)?;
            run.host.state.unmark(register);
            Value::Void
        }
        ("addLoc", [location]) => add_location(run, location_of(run, location.value)?),
        ("addInRegsParamInfo", [first, end]) => {
            run.host.session.byval_register_count =
                number(run, end.value)?.saturating_sub(number(run, first.value)?) as usize;
            Value::Void
        }
        _ => return Err(run.needs(Value::Void)),
    }))
}

fn pass_by_value(
    run: &mut Eval,
    state: Value,
    least_size: Value,
    least_align: Value,
    arguments: &[Arg],
) -> Run<Value> {
    be_certain(run)?;
    let (part, _) = conventions::part_among(run, &[arguments, &[state.into()]].concat())?;
    let (least_size, least_align) =
        (number(run, least_size)?.max(0) as u64, number(run, least_align)?.max(1) as u64);
    let (size, align) =
        (part.flags.byval_size.max(least_size), least_align.max(part.flags.byval_align.into()));
    run.host
        .session
        .record()
        .into_iter()
        .for_each(|record| record.handed = record.handed.max(part.number + 1));
    let size =
        handle_by_val(run, state, size, align)?.checked_next_multiple_of(least_align).unwrap_or(u64::MAX);
    let storage = Storage::Stack(run.host.state.allocate_stack(size, align));
    Ok(add_location(run, Location::of(&part, storage)))
}

fn add_location(run: &mut Eval, location: Location) -> Value {
    let function = run.own_function().map(|id| Spanned { value: run.library[id].name, span: run.site });
    let first_offset = run
        .host
        .state
        .slots
        .last()
        .map(|slot| slot.start)
        .filter(|_| matches!(location.storage, Storage::Stack(_)));
    let start = first_offset.unwrap_or(run.host.state.stack_size);
    if let Some(record) = run.host.session.record() {
        record.handed = record.handed.max(location.part.saturating_add(1));
        record.stack_start.get_or_insert(start);
        record.placed_by.extend(function.map(|function| (location.part, function)));
    }
    run.host.state.locations.push(location);
    if !run.host.session.is_in_convention {
        publish(run, run.host.state.locations.len() - 1);
    }
    Value::Void
}

fn pending(run: &mut Eval, are_flags: bool) -> Run<Value> {
    run.host.look_at_state()?;
    run.host.session.transcript.is_incomplete |= are_flags;
    if let Some(list) = run.host.session.pending[usize::from(are_flags)] {
        return Ok(Value::List(list));
    }
    // A list that is made by code that may not run would take changes that may not happen.
    be_certain(run)?;
    let items = match are_flags {
        true => run.host.state.pending_flags.iter().map(|&flags| Item::Flags(flags).into()).collect(),
        false => run.host.state.pending.iter().map(|&location| super::location_value(location, 0)).collect(),
    };
    let list = run.new_list(items);
    run.host.session.pending[usize::from(are_flags)] = run.as_list(list);
    Ok(list)
}

pub(crate) fn register(run: &mut Eval, value: Value) -> Run<RegisterId> {
    run.host.look_at_state()?;
    register_of(run.host.state.target, number(run, value)?).ok_or(run.needs(value))
}

/// One register, or a list of them, whose length old versions of LLVM pass apart.
fn registers(run: &mut Eval, value: Value, count: Option<&Arg>) -> Run<Vec<RegisterId>> {
    let mut items = if value.integer().is_some() { vec![value] } else { run.items(value)? };
    if let Some(count) = count {
        items.truncate(number(run, count.value)? as usize);
    }
    run.budget = run.budget.saturating_sub(items.len() / 8);
    items.into_iter().map(|item| register(run, item)).collect()
}

fn is_allocated(run: &mut Eval, value: Value) -> Run<bool> {
    let register = register(run, value)?;
    Ok(run.host.state.is_allocated(register))
}

fn is_shadow(run: &mut Eval, value: Value) -> Run<bool> {
    let register = register(run, value)?;
    run.budget = run.budget.saturating_sub(run.host.state.locations.len() / 8);
    let state = &mut *run.host.state;
    (state.reads.history, run.host.session.transcript.is_incomplete) = (true, true);
    let overlaps =
        |it: &Location| matches!(it.storage, Storage::Register(it) if state.target.alias(it, register));
    Ok(!state.locations.iter().any(overlaps) && state.is_allocated(register))
}

fn take(run: &mut Eval, register: RegisterId) {
    run.host.state.mark(register);
    run.host.session.record().into_iter().for_each(|record| record.taken.push(register));
}

fn allocate(run: &mut Eval, list: Value, rest: &[Arg]) -> Run<Value> {
    let is_count = |last: &&Arg| list.integer().is_none() && last.value.integer().is_some();
    let count = rest.last().filter(is_count);
    let candidates = registers(run, list, count)?;
    let Some(index) = run.host.state.first_unallocated(candidates.iter().copied()) else {
        return Ok(register_value(None));
    };
    take(run, candidates[index]);
    if let Some(shadows) = rest[..rest.len() - usize::from(count.is_some())].first() {
        let shadow =
            registers(run, shadows.value, None)?.get(index).copied().ok_or(run.needs(Value::Void))?;
        run.host.state.mark(shadow);
    }
    Ok(register_value(Some(candidates[index])))
}

/// Gives the block as a list, which also converts to its first register, as LLVM before 20 gave.
fn allocate_block(run: &mut Eval, list: Value, count: Value) -> Run<Value> {
    let (candidates, count) = (registers(run, list, None)?, number(run, count)? as usize);
    let state = &mut *run.host.state;
    let block =
        candidates.windows(count.max(1)).find(|block| !block.iter().any(|&it| state.is_allocated(it)));
    let block = block.unwrap_or_default();
    block.iter().for_each(|&register| take(run, register));
    let list = run.new_list(block.iter().map(|&register| register_value(Some(register))).collect());
    Ok(run.as_list(list).map_or(list, |list| Item::RegisterBlock(list).into()))
}

fn allocate_stack(run: &mut Eval, size: Value, align: Value, shadows: &[Arg]) -> Run<Value> {
    let (size, align) = (size.integer().ok_or(run.needs(size))?, align.integer().ok_or(run.needs(align))?);
    if !(align.value as u64).is_power_of_two() {
        return Err(Halt::Unsupported { what: "an alignment that is no power of two", span: run.site });
    }
    if let Some(list) = shadows.first() {
        registers(run, list.value, shadows.get(1))?
            .into_iter()
            .for_each(|shadow| run.host.state.mark(shadow));
    }
    let (offset, site) =
        (run.host.state.allocate_stack((size.value as u32).into(), align.value as u64), run.site);
    run.host
        .session
        .record()
        .into_iter()
        .filter(|it| it.handed == 0)
        .for_each(|it| it.last_reservation = Some(site));
    Ok(marked(Value::int(offset as i64), size.marks | align.marks | HISTORY))
}
