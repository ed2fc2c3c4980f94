//! A toy target with registers `R0` to `R3` and pairs `D0` and `D1`, and a way to run C++ on it.

mod handlers;
mod predicates;
mod replays;

use std::path::Path;

use std::sync::Arc;

use itertools::Itertools;

use super::*;
use crate::call::Call;
use crate::call::{Condition, Query};
use crate::sources::SourceFile;
use crate::span::FileId;
use crate::span::{Name, Span};
use crate::state::CallState;
use crate::state::{Reads, Storage};
use crate::target::{Register, UnitSet};
use crate::target::{RegisterId, Target};
use crate::types::{ArgFlags, DataLayout, LocInfo};
use crate::types::{Flags, Part, ValueType};

const PARAMETERS: &str = "(unsigned &ValNo, MVT &ValVT, MVT &LocVT, CCValAssign::LocInfo &LocInfo, \
                          ISD::ArgFlagsTy &ArgFlags, CCState &State)";

fn toy_target() -> Target {
    let mut target = Target::default();
    for (name, range) in [("D0", 0..2), ("D1", 2..4), ("R0", 0..1), ("R1", 1..2), ("R2", 2..3), ("R3", 3..4)]
    {
        let mut units = UnitSet::default();
        range.for_each(|unit| units.insert(unit));
        target.register_ids.insert(name.into(), RegisterId(target.registers.len() as u32));
        target.registers.push(Register {
            name: name.into(),
            span: Span::new(FileId::new(Path::new("Toy.td")), 0..0),
            assembly_name: String::new(),
            encoding: 0,
            dwarf_numbers: Vec::new(),
            sub_registers: Vec::new(),
            sub_register_offsets: Vec::new(),
            units,
            bits: None,
            classes: Vec::new(),
            is_tuple: false,
            is_constant: false,
            is_inferred: false,
        });
    }
    target
}

/// `ARGS` in the text stands for a handler's parameters.
fn interpreter(text: &str) -> Interpreter {
    let file = SourceFile { id: FileId::new(Path::new("Toy.cpp")), text: text.replace("ARGS", PARAMETERS) };
    Interpreter::new(CppSources::from_files([Arc::new(file)]).into())
}

fn part(ty: &str, set: Flags) -> Part {
    let ty = ValueType::from_name(ty).unwrap();
    let flags = ArgFlags { set, original_align: ty.store_size() as u32, ..ArgFlags::default() };
    Part { number: 0, value_type: ty, location_type: ty, info: LocInfo::Full, flags, original_type: ty }
}

/// The queries and the calling convention that hold.
struct Answers<'a>(&'a [&'a str]);

impl Call for Answers<'_> {
    fn has_calling_conv(&mut self, id: Name) -> bool {
        self.holds(id)
    }

    fn is_variadic(&mut self) -> bool {
        false
    }

    fn holds(&mut self, query: Query) -> bool {
        self.0.contains(&&*query)
    }

    fn holds_for_part(&mut self, query: Query) -> bool {
        self.0.contains(&&*format!("part: {query}"))
    }
}

#[derive(Debug)]
struct Run {
    /// What the last part gave, and became.
    result: Result<bool, Stop>,
    part: Part,
    /// Such as `0:R0 1:@4`.
    locations: String,
    stack_size: u64,
    reads: Reads,
}

/// Runs the function `CC` on each part in turn.
fn run(text: &str, parts: &[Part], answers: &[&str]) -> Run {
    let function = interpreter(text).function("CC").unwrap();
    let (target, layout, mut call) = (toy_target(), DataLayout::natural(32), Answers(answers));
    let mut state = CallState::new(&target, &layout, &mut call);
    let runs = parts.iter().zip(0..).map(|(&part, number)| {
        let mut part = Part { number, ..part };
        (function.run(&mut part, &mut state, None), part)
    });
    let (result, part) = runs.collect_vec().pop().unwrap();
    let mut locations = state.locations.iter().map(|location| match location.storage {
        Storage::Register(register) => format!("{}:{}", location.part, target[register].name),
        Storage::Stack(offset) => format!("{}:@{offset}", location.part),
        Storage::Pending { .. } => format!("{}:pending", location.part),
    });
    Run { result, part, locations: locations.join(" "), stack_size: state.stack_size, reads: state.reads }
}

/// Runs a handler's body on one `i32`.
fn run_body(body: &str) -> Run {
    run(&format!("bool CC ARGS {{ {body} }}"), &[part("i32", Flags::empty())], &[])
}
