//! `ISD::ArgFlagsTy`.

use super::locations::{DETAILS, marked};
use super::{Arg, Eval, Found, Item, Value, number};
use crate::types::{ArgFlags, Flags};

/// As the getters and setters spell them.
const NAMES: [(&str, Flags); 24] = [
    ("ZExt", Flags::ZEXT),
    ("SExt", Flags::SEXT),
    ("NoExt", Flags::NO_EXT),
    ("InReg", Flags::IN_REG),
    ("SRet", Flags::SRET),
    ("ByVal", Flags::BY_VAL),
    ("ByRef", Flags::BY_REF),
    ("Nest", Flags::NEST),
    ("Returned", Flags::RETURNED),
    ("InAlloca", Flags::IN_ALLOCA),
    ("Preallocated", Flags::PREALLOCATED),
    ("SwiftSelf", Flags::SWIFT_SELF),
    ("SwiftAsync", Flags::SWIFT_ASYNC),
    ("SwiftError", Flags::SWIFT_ERROR),
    ("CFGuardTarget", Flags::CF_GUARD_TARGET),
    ("Split", Flags::SPLIT),
    ("SplitEnd", Flags::SPLIT_END),
    ("InConsecutiveRegs", Flags::CONSECUTIVE),
    ("InConsecutiveRegsLast", Flags::CONSECUTIVE_LAST),
    ("Pointer", Flags::POINTER),
    ("Hva", Flags::HVA),
    ("HvaStart", Flags::HVA_START),
    ("SecArgPass", Flags::SECOND_PASS),
    ("VarArg", Flags::UNNAMED),
];

/// The flag that a getter such as `isSExt` tests.
pub(crate) fn flag_named(getter: &str) -> Option<Flags> {
    named(getter.strip_prefix("is")?)
}

fn named(name: &str) -> Option<Flags> {
    NAMES.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

pub(crate) fn method(run: &mut Eval, receiver: &Arg, name: &str, arguments: &[Arg]) -> Found {
    let Value::Host(Item::Flags(flags)) = receiver.value else {
        return Ok(flag_named(name).map(|flag| run.host.state.call.has_flag(flag).into()));
    };
    if let Some(flag) = flag_named(name) {
        run.host.state.reads.flags |= flag;
        run.host.session.moves.reads_by_val |= flag == Flags::BY_VAL && !run.host.session.is_in_convention;
        return Ok(Some(flags.has(flag).into()));
    }
    let detail = |value: u64| Ok(Some(marked(Value::unsigned(value as u32), DETAILS)));
    let changed = match (name, arguments) {
        ("getNonZeroOrigAlign" | "getOrigAlign", _) => return detail(flags.original_align.into()),
        ("getNonZeroMemAlign" | "getNonZeroByValAlign" | "getByValAlign", _) => {
            return detail(flags.byval_align.into());
        }
        ("getByValSize" | "getByRefSize", _) => return detail(flags.byval_size),
        ("getPointerAddrSpace", _) => return detail(flags.address_space.into()),
        ("isCopyElisionCandidate", _) => return Ok(Some(false.into())),
        ("setOrigAlign", [it]) => ArgFlags { original_align: number(run, it.value)? as u32, ..flags },
        ("setByValAlign" | "setMemAlign", [it]) => {
            ArgFlags { byval_align: number(run, it.value)? as u32, ..flags }
        }
        ("setByValSize", [it]) => ArgFlags { byval_size: number(run, it.value)? as u64, ..flags },
        _ => {
            let Some(flag) = name.strip_prefix("set").and_then(named) else { return Ok(None) };
            let is_set = arguments.first().map_or(Ok(true), |it| run.certain_truth(it.value))?;
            ArgFlags { set: if is_set { flags.set | flag } else { flags.set - flag }, ..flags }
        }
    };
    run.host.session.transcript.is_incomplete = true;
    receiver.place.into_iter().for_each(|place| run.store(place, Item::Flags(changed).into()));
    Ok(Some(Value::Void))
}
