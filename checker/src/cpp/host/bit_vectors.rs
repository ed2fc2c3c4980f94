//! `BitVector`. One that a subtarget is constructed with is a list of bits, and any other a set of reserved registers.

use super::{Arg, Eval, Found, Item, Value, is_a, registers};
use crate::cxx::eval::{CellId, Place};
use crate::span::name;

const MAX_BITS: usize = 1 << 12;

fn is_constructing(run: &Eval) -> bool {
    run.host.environment.properties.is_none() && !run.host.is_open()
}

pub(super) fn new(run: &mut Eval, arguments: &[Arg]) -> Value {
    let is_subtargets = run.this().is_some_and(|this| is_a(run, this, name!("TargetSubtargetInfo")));
    let size = match arguments {
        [size] if is_constructing(run) && is_subtargets => {
            size.value.number().and_then(|it| usize::try_from(it).ok())
        }
        _ => None,
    };
    size.filter(|&it| it <= MAX_BITS)
        .map_or(Item::Registers.into(), |it| run.new_list(vec![false.into(); it]))
}

/// No other list has methods of these names.
pub(super) fn method(run: &mut Eval, list: CellId, name: &str, arguments: &[Arg]) -> Found {
    if matches!(name, "set" | "reset") && !is_constructing(run) {
        // It may be the copy that `getReservedRegs` starts from. Its bits become unknown.
        return registers::method(run, Item::Registers.into(), name, arguments).map(|_| None);
    }
    Ok(on_bits(run, list, name, arguments))
}

fn on_bits(run: &mut Eval, list: CellId, name: &str, arguments: &[Arg]) -> Option<Value> {
    let bits = Some(run.heap.list(list)).filter(|it| it.open_end.is_none())?;
    match (name, arguments) {
        ("any" | "none", []) => {
            let is_any_set = bits.items.iter().any(|it| it.number().is_some_and(|bit| bit != 0));
            let unknown = bits.items.iter().find(|it| it.cause().is_some()).filter(|_| !is_any_set);
            Some(unknown.copied().unwrap_or((is_any_set == (name == "any")).into()))
        }
        ("test", [index]) => run.decide(index.value).and_then(|at| run.heap.get(Place::Element(list, at))),
        ("set" | "reset", [index]) => {
            let bit = Place::Element(list, run.decide(index.value)?);
            run.store(bit, (name == "set").into());
            Some(Value::List(list))
        }
        _ => None,
    }
}
