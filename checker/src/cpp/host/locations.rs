//! `CCValAssign`, and the marks on numbers that differ between values of one type.

use std::sync::LazyLock;

use super::names::{register_of, register_value};
use super::{Arg, Eval, Found, Item, Path, Value, unknown_from};
use crate::span::Name;
use crate::state::{Location, Storage};
use crate::types::{LocInfo, ValueType};

/// It comes from the stack's size, from `ValNo` or from earlier locations.
pub(crate) const HISTORY: u8 = 1;
/// It comes from the part's alignment, byval size or address space.
pub(crate) const DETAILS: u8 = 2;
/// It comes from `ValNo`.
pub(crate) const PART_NUMBER: u8 = 4;

const INFOS: [(&str, LocInfo); 12] = [
    ("Full", LocInfo::Full),
    ("SExt", LocInfo::SExt),
    ("ZExt", LocInfo::ZExt),
    ("AExt", LocInfo::AExt),
    ("SExtUpper", LocInfo::SExtUpper),
    ("ZExtUpper", LocInfo::ZExtUpper),
    ("AExtUpper", LocInfo::AExtUpper),
    ("BCvt", LocInfo::BCvt),
    ("Trunc", LocInfo::Trunc),
    ("VExt", LocInfo::VExt),
    ("FPExt", LocInfo::FPExt),
    ("Indirect", LocInfo::Indirect),
];

static INFO_NAMES: LazyLock<[Name; INFOS.len()]> = LazyLock::new(|| INFOS.map(|entry| entry.0.into()));

pub(crate) fn marked(mut value: Value, marks: u8) -> Value {
    if let Value::Integer(integer) = &mut value {
        integer.marks |= marks;
    }
    value
}

pub(crate) fn part_number(number: u32) -> Value {
    marked(Value::unsigned(number), HISTORY | PART_NUMBER)
}

pub(crate) fn info_value(info: LocInfo) -> Value {
    Value::Symbol(INFO_NAMES[info as usize])
}

pub(crate) fn info_of(value: Value) -> Option<LocInfo> {
    let name = value.symbol()?;
    INFO_NAMES.iter().position(|&it| it == name).map(|index| INFOS[index].1)
}

pub(crate) fn type_of(value: Value) -> Option<ValueType> {
    if let Value::Host(Item::ValueType(ty)) = value { Some(ty) } else { None }
}

fn storage(run: &mut Eval, is_register: bool, value: Value) -> Option<(Storage, u8)> {
    match is_register {
        true => Some((Storage::Register(register_of(run.host.state.target, run.decide(value)?)?), 0)),
        false => value.integer().map(|offset| (Storage::Stack(offset.value as u64), offset.marks)),
    }
}

pub(crate) fn function(run: &mut Eval, path: &Path, arguments: &[Arg]) -> Found {
    if path.qualifier() != "CCValAssign" {
        return Ok(None);
    }
    let value = |index: usize| arguments.get(index).map(|argument| argument.value);
    let mut make = || {
        let is_pending = &*path.name == "getPending";
        let (storage, marks) = match &*path.name {
            "getPending" => {
                (Storage::Pending { extra_info: value(4).map_or(Some(0), Value::number)? as u32 }, 0)
            }
            "getReg" | "getCustomReg" => storage(run, true, value(2)?)?,
            "getMem" | "getCustomMem" => storage(run, false, value(2)?)?,
            _ => return None,
        };
        let rest = if is_pending { 2 } else { 3 };
        let location = Location {
            part: value(0)?.number()? as u32,
            value_type: type_of(value(1)?)?,
            location_type: type_of(value(rest)?)?,
            info: info_of(value(rest + 1)?)?,
            storage,
            is_custom: path.name.contains("Custom") || value(5).and_then(Value::number) == Some(1),
        };
        Some(super::location_value(location, marks))
    };
    Ok(Some(make().unwrap_or(unknown_from(run, arguments))))
}

pub(crate) fn method(run: &mut Eval, receiver: &Arg, name: &str, arguments: &[Arg]) -> Found {
    use LocInfo::{AExt, AExtUpper, SExt, SExtUpper, ZExt, ZExtUpper};
    let Value::Host(Item::Location(location, marks)) = receiver.value else { return Ok(None) };
    let session = &mut *run.host.session;
    session.moves.reads_loc_info |= name == "getLocInfo" && !session.is_in_convention;
    session.moves.reads_offset |= name == "getLocMemOffset" && !session.is_in_convention;
    Ok(Some(match (name, location.storage, arguments) {
        ("getValNo", ..) => part_number(location.part),
        ("getValVT", ..) => location.value_type.into(),
        ("getLocVT", ..) => location.location_type.into(),
        ("getLocInfo", ..) => info_value(location.info),
        ("getLocReg", Storage::Register(register), _) => register_value(Some(register)),
        ("getLocMemOffset", Storage::Stack(offset), _) => marked(Value::int(offset as i64), marks),
        ("getExtraInfo", Storage::Pending { extra_info }, _) => Value::unsigned(extra_info),
        ("isRegLoc", storage, _) => matches!(storage, Storage::Register(_)).into(),
        ("isMemLoc", storage, _) => matches!(storage, Storage::Stack(_)).into(),
        ("isPendingLoc", storage, _) => matches!(storage, Storage::Pending { .. }).into(),
        ("needsCustom", ..) => location.is_custom.into(),
        ("isExtInLoc", ..) => matches!(location.info, AExt | SExt | ZExt).into(),
        ("isUpperBitsInLoc", ..) => matches!(location.info, AExtUpper | SExtUpper | ZExtUpper).into(),
        ("convertToReg" | "convertToMem", _, [place]) => {
            let moved = storage(run, name == "convertToReg", place.value)
                .map(|(storage, marks)| super::location_value(Location { storage, ..*location }, marks));
            let moved = moved.unwrap_or(unknown_from(run, arguments));
            receiver.place.into_iter().for_each(|place| run.store(place, moved));
            Value::Void
        }
        _ => return Ok(None),
    }))
}
