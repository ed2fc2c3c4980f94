//! Runs compiled code on a `CallState`, within a limit of steps.

mod builtins;
mod expression;
mod lists;
mod memory;
mod objects;
mod operators;
mod state;
mod statement;
mod transcript;

pub use transcript::Transcript;

use super::Stop;
use super::code::{Input, Site, Unit};
use super::value::{Integer, Origin, Place, Value, Width};
use crate::state::CallState;
use crate::types::{ArgFlags, Direction, Flags, Part};

/// For one part. LLVM's longest handlers take a few hundred.
const MAX_STEPS: usize = 5_000;
/// More for each parked part, since the last part of an aggregate places them all.
const STEPS_PER_PENDING_PART: usize = 100;
const MAX_STEPS_PER_SIGNATURE: usize = 10_000_000;
/// Of calls, statements and expressions together.
const MAX_DEPTH: usize = 120;

/// A `Stop` on its way out. The innermost code that has a site gives it that.
struct Halt {
    text: String,
    is_abort: bool,
    site: Option<Site>,
}

type Outcome<T = Value> = Result<T, Box<Halt>>;

fn unknown<T>(reason: impl Into<String>) -> Outcome<T> {
    Err(Halt { text: reason.into(), is_abort: false, site: None }.into())
}

fn locate<T>(outcome: Outcome<T>, site: Option<Site>) -> Outcome<T> {
    outcome.map_err(|mut halt| {
        halt.site = halt.site.or(site);
        halt
    })
}

impl From<Box<Halt>> for Stop {
    fn from(halt: Box<Halt>) -> Self {
        let Halt { text, is_abort, site } = *halt;
        let span = site.map(|site| site.span);
        match site {
            _ if is_abort => Self::Abort { message: text, span },
            Some(Site { span: at, line }) => {
                let file = at.file.path().file_name().unwrap_or_default().display();
                Self::Unknown { reason: format!("{text} at {file}:{line}"), span }
            }
            None => Self::Unknown { reason: text, span },
        }
    }
}

struct Machine<'a, 's> {
    unit: &'a Unit,
    state: &'a mut CallState<'s>,
    part: Part,
    /// The inputs, and then every frame. None is freed, so no reference can dangle.
    slots: Vec<Value>,
    frame: usize,
    vectors: Vec<Vec<Value>>,
    /// The value of `state.steps` at which the run is given up.
    step_limit: usize,
    depth: usize,
    transcript: Transcript,
}

pub fn run(unit: &Unit, part: &mut Part, state: &mut CallState<'_>) -> (Result<bool, Stop>, Transcript) {
    let parked = state.pending.len().min(part.number as usize);
    let step_limit = (state.steps + MAX_STEPS + STEPS_PER_PENDING_PART * parked).min(MAX_STEPS_PER_SIGNATURE);
    let slots = Vec::with_capacity(unit.inputs.len() + 2 * unit.routines[0].slots);
    let mut machine = Machine {
        unit,
        state,
        part: *part,
        slots,
        frame: 0,
        vectors: Vec::new(),
        step_limit,
        depth: 0,
        transcript: Transcript::default(),
    };
    let result = machine.start().and_then(|result| machine.write_back(part).map(|()| result));
    (result.map_err(Stop::from), machine.transcript)
}

impl Machine<'_, '_> {
    fn start(&mut self) -> Outcome<bool> {
        for &input in &self.unit.inputs {
            let value = self.input(input);
            self.slots.push(value);
        }
        let routine = &self.unit.routines[0];
        self.frame = self.open_frame(routine)?;
        for (index, (local, _)) in routine.parameters.iter().enumerate() {
            self.slots[self.frame + local.slot] =
                if local.is_reference { Value::Reference(Place::Slot(index)) } else { self.slots[index] };
        }
        match self.body(routine)? {
            Value::Nothing => unknown("the function ends without a result"),
            result => self.truth(result),
        }
    }

    fn input(&mut self, input: Input) -> Value {
        let part = self.part;
        match input {
            Input::Number => {
                Value::Integer(Integer::new(part.number.into(), Width::UNSIGNED, Origin::HISTORY))
            }
            Input::ValueType => Value::Type(part.value_type),
            Input::LocationType => Value::Type(part.location_type),
            Input::Info => Value::Info(part.info),
            Input::Flags => Value::Flags(part.flags),
            Input::IrType => Value::IrType(part.original_type),
            Input::State => Value::State,
            Input::DataLayout => Value::DataLayout,
            Input::IsNamed => (!self.has_flag(part.flags, Flags::UNNAMED)).into(),
            Input::IsResult => (self.state.direction == Direction::Results).into(),
            Input::Opaque(name) => Value::opaque(name),
        }
    }

    fn write_back(&mut self, part: &mut Part) -> Outcome<()> {
        for (input, &value) in self.unit.inputs.iter().zip(&self.slots) {
            match (input, value) {
                (Input::ValueType, Value::Type(ty)) => part.value_type = ty,
                (Input::LocationType, Value::Type(ty)) => part.location_type = ty,
                (Input::Info, Value::Info(info)) => part.info = info,
                (Input::Flags, Value::Flags(flags)) => part.flags = flags,
                (Input::ValueType | Input::LocationType | Input::Info | Input::Flags, _) => {
                    return unknown(format!("cannot work out {}, which the handler stores", describe(value)));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn has_flag(&mut self, flags: ArgFlags, flag: Flags) -> bool {
        self.state.reads.flags |= flag;
        flags.has(flag)
    }

    fn spend(&mut self, steps: usize) -> Outcome<()> {
        self.state.steps = self.state.steps.saturating_add(steps).min(self.step_limit);
        if self.state.steps == self.step_limit {
            unknown("the code runs past the limit of steps")
        } else {
            Ok(())
        }
    }

    /// Takes one step, one level down.
    fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.depth == MAX_DEPTH {
            return unknown("the code passes the limit of nested calls and expressions");
        }
        self.spend(1)?;
        self.depth += 1;
        let outcome = run(self);
        self.depth -= 1;
        outcome
    }
}

fn describe(value: Value) -> String {
    match value {
        Value::Opaque(question) => format!("the value of `{}`", question.query),
        Value::Symbol(name, _) => format!("the value of `{name}`"),
        Value::IrType(_) => "the IR type".into(),
        _ => "a value".into(),
    }
}

/// For a value that is not of the kind that an operation needs.
fn unusable<T>(value: Value) -> Outcome<T> {
    match value {
        Value::Opaque(_) | Value::Symbol(..) | Value::IrType(_) => {
            unknown(format!("cannot work out {}", describe(value)))
        }
        _ => unknown("cannot interpret the use of this value"),
    }
}
