//! What the host has seen during one run.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Dag, Llvm, Reservation, TriplePart, Value};
use crate::call::Ask;
use crate::cpp::Stop;
use crate::cxx::eval::{CellId, SourcesRead};
use crate::span::{Name, Span, Spanned, name};
use crate::state::{Location, Parked, Storage};
use crate::target::RegisterId;
use crate::types::{DataLayout, ValueType};

#[derive(Default)]
pub(crate) struct Session {
    pub transcript: Transcript,
    /// The run ends as soon as it looks at more than the call and the flags.
    pub only_asks: bool,
    pub is_parsing_a_name: bool,
    /// The code runs without the lowering that would come before it.
    pub is_alone: bool,
    /// What constructors have set so far.
    pub made: Properties,
    pub registrations: Vec<Registration>,
    /// The features that were tested by name.
    pub tested_features: Vec<usize>,
    pub asked: Asked,
    /// Whether the fields of the machine that are read are noted.
    pub notes_reads: bool,
    /// Those that predicates and handlers have read, in runs of their own.
    pub sources_of_rules: SourcesRead,
    pub warnings: String,
    /// The function's attributes and its frame are queries. Otherwise it has no attribute.
    pub asks_of_function: bool,
    pub reserved: Vec<Reservation>,
    /// How many `cl::opt` have been read for the first time.
    pub options_made: u32,
    pub moves: Moves,
    pub machine_function: Option<Value>,
    /// A pointer to the function that is called.
    pub callee: Option<Value>,
    /// The parts that the lowering is handed, and how many they are.
    pub parts: Option<(Value, u32)>,
    pub states: Vec<StateRecord>,
    /// The one of `states` whose contents are in the `CallState`.
    pub active: Option<usize>,
    /// The pending locations and flags, while the code holds them as lists.
    pub pending: [Option<CellId>; 2],
    /// Runs in place of whatever convention the lowering picks.
    pub forced: Option<Value>,
    pub stack_start: Option<u64>,
    pub byval_register_count: usize,
    /// A convention is running, so that any other is one that it calls.
    pub is_in_convention: bool,
    pub extent: Extent,
    /// Why a generated convention gave no result.
    pub stop: Option<Stop>,
    pub dag: Dag,
    pub function_info: Option<Value>,
    /// Where the lowering told the user of an error.
    pub diagnosis: Option<Span>,
}

/// What code has asked the host about a machine.
#[derive(Clone, Debug, Default)]
pub(crate) struct Asked {
    /// The features whose bits were tested.
    pub bits: Vec<usize>,
    /// Whether these are legal, or how they are made so.
    pub types: Vec<ValueType>,
    /// The register classes of these.
    pub classes: Vec<ValueType>,
    /// The systems and environments that the triple was compared with.
    pub triple: Vec<(TriplePart, Name)>,
    pub byte_order: bool,
}

impl Asked {
    pub(crate) fn include(&mut self, Self { bits, types, classes, triple, byte_order }: &Self) {
        bits.iter().for_each(|&it| add_new(&mut self.bits, it));
        types.iter().for_each(|&it| add_new(&mut self.types, it));
        classes.iter().for_each(|&it| add_new(&mut self.classes, it));
        triple.iter().for_each(|&it| add_new(&mut self.triple, it));
        self.byte_order |= byte_order;
    }
}

/// What a lowering does around the values that it has placed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Moves {
    /// Every register that may be made live on entry.
    pub live_ins: Vec<Spanned<RegisterId>>,
    /// The registers that get something which is no argument or result.
    pub other_copies: Vec<Spanned<RegisterId>>,
    /// The first register that is read without being live, which in a call with stack arguments is the stack pointer.
    pub stack_pointer: Option<RegisterId>,
    /// The bytes of each load from the incoming stack.
    pub loads: Vec<Spanned<Range<i64>>>,
    /// What `disableCalleeSavedRegister` is called for.
    pub unsaved: Vec<Spanned<RegisterId>>,
    /// Whether code outside the conventions asks if a part is byval, and for a location's `LocInfo` and offset.
    pub reads_by_val: bool,
    pub reads_loc_info: bool,
    pub reads_offset: bool,
}

/// How far a lowering is run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Extent {
    /// As `Places` for the C calling convention, and for others until a convention has had every part. With no
    /// convention, until a caller has sent each part once.
    Choice,
    /// Until it starts to move the values that it has placed.
    #[default]
    Places,
    /// To its end, with its assertions on.
    End,
}

/// What a machine's constructors leave behind.
#[derive(Clone, Debug, Default)]
pub(crate) struct Properties {
    pub machine: Option<Value>,
    pub subtarget: Option<Value>,
    pub lowering: Option<Value>,
    pub data_layout: Option<Spanned<DataLayout>>,
    /// Why the data layout that the backend gives is not known.
    pub unknown_layout: Option<Span>,
    /// Each with its register class.
    pub legal: Vec<(Spanned<ValueType>, Value)>,
    /// The same, sorted and each once.
    pub legal_types: Vec<ValueType>,
    /// Types that may be legal too, for a cause that could not be computed. `None` is any type.
    pub maybe_legal: Vec<(Option<ValueType>, Span)>,
    pub min_stack_argument_align: Option<Spanned<u64>>,
    /// Each action for `VAARG`, and whether it is the generic expansion.
    pub va_arg_actions: Vec<Spanned<bool>>,
}

impl Properties {
    /// The register class that was last added for a type, which makes it legal.
    pub(crate) fn class_for(&self, ty: ValueType) -> Option<Value> {
        self.legal.iter().rfind(|it| it.0.value == ty).map(|it| it.1)
    }

    pub(crate) fn add_legal(&mut self, ty: Spanned<ValueType>, class: Value) {
        self.legal.push((ty, class));
        if let Err(index) = self.legal_types.binary_search(&ty.value) {
            self.legal_types.insert(index, ty.value);
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Registration {
    Architecture { target: CellId, name: Name },
    MachineClass { target: CellId, class: Name },
}

/// One `CCState` of a lowering.
#[derive(Clone, Debug)]
pub(crate) struct StateRecord {
    pub object: CellId,
    pub contents: Parked,
    pub calling_conv: Value,
    pub is_variadic: Value,
    /// The list that the lowering reads the locations from.
    pub list: Option<CellId>,
    pub entered: Vec<Entered>,
    /// One more than the highest `ValNo` so far.
    pub handed: u32,
    /// What was on the stack when the first part came.
    pub stack_start: Option<u64>,
    pub last_reservation: Option<Span>,
    /// The registers that `AllocateReg` gave out, without their shadows.
    pub taken: Vec<RegisterId>,
    /// The registers that carry the start of a byval argument, by `ValNo`.
    pub byval_registers: Vec<(u32, RegisterId)>,
    /// The function that gave each part its location, where no convention did.
    pub placed_by: Vec<(u32, Spanned<Name>)>,
    /// The parts that a convention written in C++ has given up on.
    pub given_up: Vec<(u32, Spanned<Name>)>,
}

/// A convention that a lowering has run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Entered {
    pub convention: Spanned<Name>,
    /// Another convention, written in C++, called it.
    pub is_nested: bool,
    /// The kinds of part that it was handed.
    pub saw_named: bool,
    pub saw_unnamed: bool,
}

/// What a run asked about the call.
#[derive(Default)]
pub(crate) struct Transcript {
    /// Each question once, in order.
    pub answers: SmallVec<[(Ask, bool); 4]>,
    /// The run also used earlier locations or pending flags, or it changed flags.
    pub is_incomplete: bool,
}

impl Llvm<'_, '_> {
    pub(crate) fn ask(&mut self, ask: Ask) -> bool {
        let answer = ask.put_to(self.state.call);
        if !self.session.transcript.answers.contains(&(ask, answer)) {
            self.session.transcript.answers.push((ask, answer));
        }
        // How far such a run goes depends on whether it is C.
        if let (Ask::AnyCallingConv(ids), true, Extent::Choice) = (ask, answer, self.session.extent)
            && ids.contains(&name!("C"))
        {
            self.ask(Ask::CallingConv(name!("C")));
        }
        answer
    }
}

impl Session {
    pub(crate) fn record(&mut self) -> Option<&mut StateRecord> {
        self.states.get_mut(self.active?)
    }

    pub(crate) fn wants_only_the_choice(&self) -> bool {
        let answers = &self.transcript.answers;
        let names_one = |it: &(Ask, bool)| matches!(it, (Ask::CallingConv(_) | Ask::AnyCallingConv(_), true));
        self.extent == Extent::Choice
            && answers.iter().any(names_one)
            && !answers.contains(&(Ask::CallingConv(name!("C")), true))
    }

    /// Whether only the choice is wanted, and a caller has made its frame and sent every part with no convention's help.
    pub(crate) fn has_chosen_by_hand(&self) -> bool {
        let is_sent = |part| self.dag.sent.iter().any(|it| it.0 == part);
        self.extent == Extent::Choice
            && self.dag.is_framed
            && self.states.iter().all(|state| state.handed == 0)
            && self.parts.is_some_and(|(_, count)| count > 0 && (0..count).all(is_sent))
    }

    /// Whether a part has both a register and a slot, of which the callee may read only one.
    pub(crate) fn has_copies(&self, locations: &[Location]) -> bool {
        let is_copy = |it: &&Location| it.is_custom && matches!(it.storage, Storage::Stack(_));
        let has_register =
            |part| locations.iter().any(|it| it.part == part && matches!(it.storage, Storage::Register(_)));
        self.callee.is_none() && locations.iter().filter(is_copy).any(|copy| has_register(copy.part))
    }

    /// The first state that has been handed every part.
    pub(crate) fn complete_state(&self) -> Option<usize> {
        let (_, count) = self.parts?;
        self.states.iter().position(|state| state.handed >= count.max(1))
    }
}

/// For the lists of what has been asked, which are short.
pub(crate) fn add_new<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
