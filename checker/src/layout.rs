//! Where the arguments of one signature go.

use crate::call::{Assumption, Machine};
use crate::span::{Name, Span};
use crate::types::{Argument, LocInfo, Signature, ValueType};

#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub convention: Name,
    pub calling_conv: Name,
    pub machine: Option<Machine>,
    /// The hardware mode that gives registers their widths; `None` is the default one.
    pub hw_mode: Option<Name>,
    /// The signature is what a function returns.
    pub is_results: bool,
    /// The results go through a hidden pointer, so none of them has parts.
    pub is_demoted: bool,
    pub signature: Signature,
    pub arguments: Vec<PlacedArgument>,
    /// Bytes reserved before the first argument.
    pub stack_start: u64,
    /// Includes `stack_start`.
    pub stack_size: u64,
    /// The answer given to each query that was asked.
    pub assumed: Vec<Assumption>,
    /// Registers marked as used that carry nothing: shadows, and those that a handler skipped.
    pub burned: Vec<Name>,
    /// What was inferred or guessed on the way, as sentences.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlacedArgument {
    pub argument: Argument,
    /// One for each location: a handler may give a part several.
    pub parts: Vec<PlacedPart>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlacedPart {
    pub value_type: ValueType,
    pub location_type: ValueType,
    pub info: LocInfo,
    pub place: Place,
    /// The rules that acted, in order. The last one decided the place.
    pub trace: Vec<TraceStep>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Register(Name),
    Stack { offset: u64, size: u64 },
    Unassigned,
    Unknown(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct TraceStep {
    pub convention: Name,
    pub rule: Span,
    /// Such as "promoted to i32" or "no register is free".
    pub effect: String,
}

impl PlacedPart {
    pub fn is_indirect(&self) -> bool {
        self.info == LocInfo::Indirect
    }
}

/// `R0`, `stack+8` or `&R0`, and `?` if there is no known place.
impl std::fmt::Display for PlacedPart {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let pointer = if self.is_indirect() { "&" } else { "" };
        match &self.place {
            Place::Register(name) => write!(f, "{pointer}{name}"),
            Place::Stack { offset, .. } => write!(f, "{pointer}stack+{offset}"),
            Place::Unassigned | Place::Unknown(_) => f.write_str("?"),
        }
    }
}

impl PlacedArgument {
    /// Whether every part has a known place.
    pub fn is_placed(&self) -> bool {
        self.parts.iter().all(|part| matches!(part.place, Place::Register(_) | Place::Stack { .. }))
    }

    pub fn registers(&self) -> impl Iterator<Item = Name> {
        self.parts.iter().filter_map(|part| match part.place {
            Place::Register(name) => Some(name),
            _ => None,
        })
    }

    /// Where its first part on the stack lies.
    pub fn stack_offset(&self) -> Option<u64> {
        self.parts.iter().find_map(|part| match part.place {
            Place::Stack { offset, .. } => Some(offset),
            _ => None,
        })
    }

    /// The places of the parts, joined by spaces.
    pub fn places(&self) -> String {
        itertools::join(&self.parts, " ")
    }
}

/// How a note starts that says why the backend's C++ has stopped.
pub(crate) const REFUSAL: &str = "The backend's C++ refuses a value";

impl Layout {
    /// Whether the backend's C++ stops at it with a message of its own.
    pub fn is_refused(&self) -> bool {
        self.notes.iter().any(|note| note.starts_with(REFUSAL))
    }

    /// Results that nothing places, on the machine of this layout.
    pub fn unknown_results(self, signature: &Signature, reason: &str) -> Self {
        let (ty, place) = (ValueType::from_record("Other", 0), Place::Unknown(reason.to_owned()));
        let part =
            PlacedPart { value_type: ty, location_type: ty, info: LocInfo::Full, place, trace: Vec::new() };
        let arguments = signature
            .arguments
            .iter()
            .map(|it| PlacedArgument { argument: it.clone(), parts: vec![part.clone()] });
        Self {
            is_results: true,
            signature: signature.clone(),
            arguments: arguments.collect(),
            stack_start: 0,
            stack_size: 0,
            ..self
        }
    }

    pub fn parts(&self) -> impl Iterator<Item = &PlacedPart> {
        self.arguments.iter().flat_map(|argument| &argument.parts)
    }

    /// The right-hand side of an `expect` comment: `X0, X1, stack+0 stack+8`.
    /// Demoted results have no places, and are described instead.
    pub fn places(&self) -> String {
        match self.is_demoted {
            true => "through a hidden pointer".to_owned(),
            false => itertools::join(self.arguments.iter().map(PlacedArgument::places), ", "),
        }
    }

    /// The flags for its machine, if they say anything.
    pub fn machine_flags(&self) -> Option<String> {
        self.machine.as_ref().filter(|machine| !machine.is_empty()).map(Machine::flags)
    }

    /// ` when CallingConv::Fast, !hasFPU()`, or nothing. A machine stands in place of the assumptions.
    pub fn when(&self, is_shown: impl Fn(&Assumption) -> bool) -> String {
        let calling_conv =
            (&*self.calling_conv != "C").then(|| format!("CallingConv::{}", self.calling_conv));
        let assumed = || self.assumed.iter().filter(|it| is_shown(it)).map(ToString::to_string).collect();
        let premises = self.machine_flags().map_or_else(assumed, |flags| vec![flags]);
        let conditions = itertools::join(calling_conv.into_iter().chain(premises), ", ");
        if conditions.is_empty() { conditions } else { format!(" when {conditions}") }
    }
}
