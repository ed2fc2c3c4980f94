//! The wording that every format shares.

use itertools::Itertools;

use crate::layout::{Layout, Place, PlacedArgument, PlacedPart};
use crate::types::{Flags, IrType, LocInfo};

pub(super) const TABLE_HEADINGS: [&str; 4] = ["#", "Value", "Place", "Passed as"];

pub const HIDDEN_POINTER: &str = "hidden pointer";

/// `CC_Foo(i32, i64)`, or `results of RetCC_Foo(i64)`.
pub fn title(layout: &Layout) -> String {
    let role = if layout.is_results { "results of " } else { "" };
    format!("{role}{}({})", layout.convention, layout.signature)
}

/// People count arguments from 1.
pub(super) fn argument_number(index: usize) -> String {
    format!("#{}", index + 1)
}

pub(super) fn bytes(count: u64) -> String {
    format!("{count} {}", if count == 1 { "byte" } else { "bytes" })
}

pub(super) fn place(part: &PlacedPart) -> String {
    match part.place {
        Place::Unassigned => "nowhere".into(),
        Place::Unknown(_) => "unknown".into(),
        _ => part.to_string(),
    }
}

/// One row for each part, under `TABLE_HEADINGS`.
pub(super) fn table_rows(layout: &Layout) -> Vec<[String; 4]> {
    let mut rows = Vec::new();
    for (index, placed) in layout.arguments.iter().enumerate() {
        let unnamed = if layout.signature.is_unnamed(index) { "... " } else { "" };
        let mut head = [(index + 1).to_string(), format!("{unnamed}{}", placed.argument)];
        for [place, how] in part_rows(layout, placed) {
            let [number, value] = std::mem::take(&mut head);
            rows.push([number, value, place, how]);
        }
    }
    rows
}

/// The place of each part, and how it is passed.
pub fn part_rows(layout: &Layout, placed: &PlacedArgument) -> Vec<[String; 2]> {
    match &placed.parts[..] {
        _ if layout.is_demoted => vec![[HIDDEN_POINTER.into(), "stored in the caller's memory".into()]],
        [] => vec![[String::new(), "nothing, being empty".into()]],
        parts => parts.iter().map(|part| [place(part), passed_as(placed, part)]).collect(),
    }
}

fn passed_as(placed: &PlacedArgument, part: &PlacedPart) -> String {
    let ty = part.location_type;
    let was_widened = matches!(placed.argument.ty, IrType::Value(own) if own.bits() < ty.bits());
    let how = match part.info {
        // The legalizer has widened it before the convention saw it.
        LocInfo::Full if was_widened && placed.argument.attributes.contains(Flags::SEXT) => ", sign-extended",
        LocInfo::Full if was_widened && placed.argument.attributes.contains(Flags::ZEXT) => ", zero-extended",
        LocInfo::Full => "",
        LocInfo::SExt => ", sign-extended",
        LocInfo::ZExt => ", zero-extended",
        LocInfo::AExt | LocInfo::FPExt | LocInfo::VExt => ", extended",
        LocInfo::SExtUpper | LocInfo::ZExtUpper | LocInfo::AExtUpper => ", in the upper bits",
        LocInfo::BCvt => ", reinterpreted",
        LocInfo::Trunc => ", truncated",
        LocInfo::Indirect => ", a pointer to the value",
    };
    match part.place {
        Place::Stack { size, .. } if placed.argument.attributes.contains(Flags::BY_VAL) => {
            format!("a copy, in {}", bytes(size))
        }
        Place::Stack { size, .. } => format!("{ty}{how}, in {}", bytes(size)),
        _ => format!("{ty}{how}"),
    }
}

/// What a table cannot say, as sentences. `code` marks up names, and `prose` any other text.
pub fn remarks(layout: &Layout, code: fn(&str) -> String, prose: fn(&str) -> String) -> Vec<String> {
    let list = |label: &str, items: Vec<String>| {
        (!items.is_empty()).then(|| format!("{label}: {}.", items.iter().map(|item| code(item)).join(", ")))
    };
    let stack = match (layout.stack_size, layout.stack_start) {
        (0, _) => None,
        (size, 0) => Some(format!("Stack: {}.", bytes(size))),
        (size, start) => Some(format!("Stack: {}, of which {start} are reserved.", bytes(size))),
    };
    let calling_conv = Some(layout.calling_conv.to_string()).filter(|id| id != "C");
    let lists = [
        layout.is_demoted.then(|| "Demoted: the results go through a hidden pointer.".to_owned()),
        stack,
        list("Burned", layout.burned.iter().map(ToString::to_string).collect()),
        list("Calling convention", Vec::from_iter(calling_conv)),
        list("Machine", Vec::from_iter(layout.machine_flags())),
        list("Assuming", layout.assumed.iter().map(ToString::to_string).collect()),
    ];
    let reasons = layout.parts().filter_map(|part| match &part.place {
        Place::Unknown(reason) => Some(reason),
        _ => None,
    });
    let reasons = reasons.unique().map(|reason| format!("Unknown: {}.", prose(reason.trim_end_matches('.'))));
    lists.into_iter().flatten().chain(reasons).chain(layout.notes.iter().map(|note| prose(note))).collect()
}
