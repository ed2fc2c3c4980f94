//! Cuts values into parts as SelectionDAGBuilder does, through the backend's hooks.

use std::sync::{Arc, Mutex};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::consulted::Consulted;
use super::instance::{Instance, Overrides, enter_function};
use crate::call::{Ask, Call};
use crate::cpp::Stop;
use crate::cpp::host::{Eval, Item, Value, leaves_of};
use crate::cxx::eval::{Halt, Run};
use crate::parallel::lock;
use crate::types::{
    ArgFlags, Argument, Direction, Flags, IrType, LocInfo, Part, Signature, ValueType, join_results,
    mark_consecutive, mark_ends, shared_flags,
};

const MAX_PARTS: usize = 4096;

/// The hooks that can make parts differ from what the legal types alone give.
pub(crate) const HOOKS: [&str; 6] = [
    "getRegisterTypeForCallingConv",
    "getNumRegistersForCallingConv",
    "getPreferredVectorAction",
    "getTypeForExtReturn",
    "getABIAlignmentForCallingConv",
    "getByValTypeAlignment",
];

/// The parts of the first values of a signature, and why the rest have none.
#[derive(Default)]
pub(crate) struct Cut {
    pub parts: Vec<Vec<Part>>,
    pub stop: Option<Stop>,
}

/// A value that is to be cut.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Whole {
    argument: Argument,
    /// The type of all results, if it is one of them.
    results: Option<IrType>,
    direction: Direction,
}

/// The values that a machine has cut. Most calls pass the same few.
#[derive(Debug, Default)]
pub(super) struct Cuts(Mutex<FxHashMap<Whole, Vec<Arc<Cutting>>>>);

#[derive(Debug)]
struct Cutting {
    answers: Vec<(Ask, bool)>,
    /// If anyone was asking.
    read: Option<Consulted>,
    /// Each with how often it comes in a row, since a long vector may have thousands.
    parts: Vec<(usize, Part)>,
}

impl Cuts {
    fn find(&self, value: &Whole, mut put: impl FnMut(Ask) -> bool) -> Option<Arc<Cutting>> {
        let earlier = lock(&self.0).get(value).cloned()?;
        // The first answer that differs ends a comparison, so that nothing is asked that a run would not ask.
        let mut usable = earlier.into_iter().filter(|it| it.read.is_some() || !Consulted::is_wanted());
        let found = usable.find(|it| it.answers.iter().all(|&(ask, answer)| put(ask) == answer));
        found.inspect(|cutting| cutting.read.iter().for_each(Consulted::note))
    }
}

impl Cutting {
    fn parts(&self) -> Vec<Part> {
        self.parts.iter().flat_map(|&(count, part)| std::iter::repeat_n(part, count)).collect()
    }
}

impl Instance {
    pub(crate) fn cut(
        &self,
        signature: &Signature,
        direction: Direction,
        call: &mut dyn Call,
        overrides: Overrides<'_>,
    ) -> Cut {
        self.run(call, overrides, None, |run| {
            let _ = enter_function(run, &[], None);
            self.cut_in(run, signature, direction, overrides)
        })
    }

    /// The type of an argument's first part.
    pub(crate) fn part_type(
        &self,
        signature: &Signature,
        direction: Direction,
        call: &mut dyn Call,
        overrides: Overrides<'_>,
    ) -> Option<ValueType> {
        let results = (direction == Direction::Results).then(|| result_type(signature)).flatten();
        let value = Whole { argument: signature.arguments.first()?.clone(), results, direction };
        match (!overrides.change_types()).then(|| self.cuts.find(&value, |ask| ask.put_to(call))).flatten() {
            Some(cutting) => Some(cutting.parts.first()?.1.value_type),
            None => Some(self.cut(signature, direction, call, overrides).parts.first()?.first()?.value_type),
        }
    }

    pub(super) fn cut_in(
        &self,
        run: &mut Eval,
        signature: &Signature,
        direction: Direction,
        overrides: Overrides<'_>,
    ) -> Cut {
        match overrides.change_types() {
            true => cut(run, signature, direction, parts_of),
            false => {
                cut(run, signature, direction, |run, value, room| self.remembered_parts(run, value, room))
            }
        }
    }

    fn remembered_parts(&self, run: &mut Eval, value: &Whole, room: usize) -> Run<Vec<Part>> {
        let known = self.cuts.find(value, |ask| run.host.ask(ask)).map(|cutting| cutting.parts());
        if let Some(parts) = known.filter(|parts| parts.len() <= room) {
            return Ok(parts);
        }
        Consulted::taken_from(run, &self.blueprint.features).note();
        let outer = std::mem::take(&mut run.host.session.transcript.answers);
        let parts = parts_of(run, value, room);
        let answers = std::mem::replace(&mut run.host.session.transcript.answers, outer);
        run.host.session.transcript.answers.extend(answers.clone());
        let read = Consulted::taken_from(run, &self.blueprint.features);
        read.note();
        let parts = parts?;
        let mut counted = parts.iter().copied().dedup_with_count().collect_vec();
        counted.shrink_to_fit();
        let cutting = Cutting {
            answers: answers.into_vec(),
            read: Consulted::is_wanted().then(|| read.shrunk()),
            parts: counted,
        };
        lock(&self.cuts.0).entry(value.clone()).or_default().push(cutting.into());
        Ok(parts)
    }
}

fn cut(
    run: &mut Eval,
    signature: &Signature,
    direction: Direction,
    parts_of: impl Fn(&mut Eval, &Whole, usize) -> Run<Vec<Part>>,
) -> Cut {
    let (mut cut, mut count) = (Cut::default(), 0);
    let whole = (direction == Direction::Results).then(|| result_type(signature)).flatten();
    for (index, argument) in signature.arguments.iter().enumerate() {
        let room = MAX_PARTS.saturating_sub(count);
        let repeated =
            cut.parts.last().filter(|it| it.len() <= room && signature.arguments[index - 1] == *argument);
        let value = || Whole { argument: argument.clone(), results: whole.clone(), direction };
        match repeated.cloned().map_or_else(|| parts_of(run, &value(), room), Ok) {
            Ok(mut parts) => {
                for part in &mut parts {
                    part.number = count as u32;
                    part.flags.set.set(Flags::UNNAMED, signature.is_unnamed(index));
                    count += 1;
                }
                cut.parts.push(parts);
            }
            Err(halt) => return Cut { stop: Some(Stop::of(halt, run.host.environment.cpp)), ..cut },
        }
    }
    if direction == Direction::Results {
        join_results(&mut cut.parts);
    }
    cut
}

pub(super) fn result_type(signature: &Signature) -> Option<IrType> {
    match &signature.arguments[..] {
        [] => None,
        [only] => Some(only.ty.clone()),
        all => Some(IrType::Struct { fields: all.iter().map(|it| it.ty.clone()).collect(), packed: false }),
    }
}

/// `None` if neither the backend nor its bases define the hook. Versions of LLVM differ in how many
/// parameters a hook has, and later ones only add to the end.
fn hook(run: &mut Eval, name: &str, arguments: &[Value]) -> Run<Option<Value>> {
    let Some(lowering) = run.host.properties().lowering.and_then(Value::object) else { return Ok(None) };
    let own = run.library.methods(run.heap.class_of(lowering), name.into()).flatten().next();
    let count = own.map_or(0, |&id| run.library[id].parameters.len());
    run.call_method(lowering, name, &arguments[..count.min(arguments.len())])
}

fn value_type(run: &Eval, value: Option<Value>) -> Run<ValueType> {
    if let Some(Value::Host(Item::ValueType(ty))) = value {
        Ok(ty)
    } else {
        Err(run.needs(value.unwrap_or(Value::Void)))
    }
}

fn number(run: &Eval, value: Option<Value>) -> Run<u64> {
    value.and_then(Value::number).map(|number| number as u64).ok_or(run.needs(value.unwrap_or(Value::Void)))
}

pub(super) fn needs_block(run: &mut Eval, ty: &IrType) -> Run<bool> {
    let arguments = [ty.into(), Item::CallingConv.into(), Item::Variadic.into(), Item::DataLayout.into()];
    hook(run, "functionArgumentNeedsConsecutiveRegisters", &arguments)?
        .map_or(Ok(false), |it| run.certain_truth(it))
}

fn parts_of(run: &mut Eval, value: &Whole, room: usize) -> Run<Vec<Part>> {
    let (argument, whole, direction, span) =
        (&value.argument, value.results.as_ref(), value.direction, run.site);
    let message = || format!("`{}` passes the limit of {MAX_PARTS} parts", argument.ty);
    let too_many = || Halt::Abort { message: (*message()).into(), span };
    if argument.ty.leaf_count() > room as u64 {
        return Err(too_many());
    }
    if let Some(cause) = run.host.properties().unknown_layout {
        return Err(Halt::NeedsValue(cause));
    }
    let (layout, context, calling_conv) = (run.host.state.data_layout, Value::Void, Item::CallingConv.into());
    let mut flags = shared_flags(layout, argument, direction);
    let pointee = argument.pointee.as_ref().filter(|_| flags.has(Flags::BY_VAL | Flags::BY_REF));
    if let Some(pointee) = pointee.filter(|_| argument.align.is_none()) {
        let align = hook(run, "getByValTypeAlignment", &[pointee.into(), Item::DataLayout.into()])?;
        flags.byval_align = number(run, align)? as u32;
    }
    let is_block = needs_block(run, whole.or(pointee).unwrap_or(&argument.ty))?;
    let mut parts = Vec::new();
    for (index, leaf) in leaves_of(&argument.ty).into_iter().enumerate() {
        let mut ty = layout.value_type(leaf).ok_or(Halt::NeedsValue(run.site))?;
        if direction == Direction::Results && ty.is_integer() && flags.has(Flags::SEXT | Flags::ZEXT) {
            let kind =
                Value::Symbol(if flags.has(Flags::SEXT) { "SIGN_EXTEND" } else { "ZERO_EXTEND" }.into());
            let extended = hook(run, "getTypeForExtReturn", &[context, ty.into(), kind])?;
            ty = value_type(run, extended)?;
        }
        let part = hook(run, "getRegisterTypeForCallingConv", &[context, calling_conv, ty.into()])?;
        let count = hook(run, "getNumRegistersForCallingConv", &[context, calling_conv, ty.into()])?;
        let (part, count, first) = (value_type(run, part)?, number(run, count)?, parts.len());
        if count > (room - first) as u64 {
            return Err(too_many());
        }
        let flags = ArgFlags { set: flags.set | vector_call_flags(run, argument, index, direction), ..flags };
        let each = Part {
            number: 0,
            value_type: part,
            location_type: part,
            info: LocInfo::Full,
            flags,
            original_type: ty,
        };
        parts.resize(first + count as usize, each);
        if direction == Direction::Arguments {
            let align = hook(
                run,
                "getABIAlignmentForCallingConv",
                &[(&IrType::Value(ty)).into(), Item::DataLayout.into()],
            )?;
            mark_ends(&mut parts[first..], number(run, align)?);
        }
    }
    if is_block {
        mark_consecutive(&mut parts);
    }
    Ok(parts)
}

/// SelectionDAGBuilder itself marks an `inreg` struct under this one calling convention.
fn vector_call_flags(run: &mut Eval, argument: &Argument, leaf: usize, direction: Direction) -> Flags {
    let is_candidate =
        matches!(argument.ty, IrType::Struct { .. }) && argument.attributes.contains(Flags::IN_REG);
    match is_candidate
        && direction == Direction::Arguments
        && run.host.state.call.has_calling_conv("X86_VectorCall".into())
    {
        true if leaf == 0 => Flags::HVA | Flags::HVA_START,
        true => Flags::HVA,
        false => Flags::empty(),
    }
}
