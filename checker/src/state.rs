//! LLVM's `CCState`: what the parts of one signature share.

use std::mem::swap;
use std::ops::Range;

use smallvec::SmallVec;

use crate::call::Call;
use crate::target::{ConventionId, RegisterId, Target, UnitSet};
use crate::types::{ArgFlags, DataLayout, Direction, Flags, LocInfo, Part, ValueType};

/// A `CCValAssign`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    /// `ValNo`.
    pub part: u32,
    pub value_type: ValueType,
    pub location_type: ValueType,
    pub info: LocInfo,
    pub storage: Storage,
    /// Made by `getCustomReg` or `getCustomMem`: the backend's own lowering moves the value.
    pub is_custom: bool,
}

impl Location {
    /// As `getReg` or `getMem` makes it.
    pub(crate) fn of(part: &Part, storage: Storage) -> Self {
        let Part { number, value_type, location_type, info, .. } = *part;
        Self { part: number, value_type, location_type, info, storage, is_custom: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Storage {
    Register(RegisterId),
    Stack(u64),
    Pending { extra_info: u32 },
}

/// What a walk has looked at. Exploration tells states and values apart by nothing else.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Reads {
    /// Those of every register that was tested or marked.
    pub units: UnitSet,
    pub flags: Flags,
    /// A decision rested on the stack size, on `ValNo` or on earlier locations.
    pub history: bool,
    /// A decision rested on the part's alignment, byval size, address space or original type.
    pub details: bool,
    /// The rules with no free register that were passed in blocks, and so have no event of their own.
    pub passed_over: usize,
    /// The types that handlers have given a part which they then passed on, and in which convention.
    pub recasts: Vec<(ConventionId, ValueType)>,
    /// In order, each with the number of the call's `decisions` before it.
    pub gates: SmallVec<[(Gate, usize); 8]>,
}

impl Reads {
    /// Adds what interpreted code has read, which passes no gate.
    pub(crate) fn add(&mut self, other: &Self) {
        self.units.add(&other.units);
        self.flags |= other.flags;
        self.history |= other.history;
        self.details |= other.details;
    }
}

/// A point from which a walk can tell more about its part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Gate {
    Convention(ConventionId),
    Predicate,
    /// With the flags that its code names.
    Handler(Flags),
}

pub(crate) struct CallState<'a> {
    pub target: &'a Target,
    pub data_layout: &'a DataLayout,
    pub call: &'a mut dyn Call,
    pub direction: Direction,
    /// Every rule that is met is to have an event, however many have no free register.
    pub is_thorough: bool,
    pub used: UnitSet,
    pub stack_size: u64,
    /// Every stretch of the stack that was allocated.
    pub slots: Vec<Range<u64>>,
    /// The alignment that was asked for each of them.
    pub slot_aligns: SmallVec<[u64; 4]>,
    /// Every register that was marked, for itself or as a shadow.
    pub marked: Vec<RegisterId>,
    pub locations: Vec<Location>,
    pub pending: Vec<Location>,
    pub pending_flags: Vec<ArgFlags>,
    pub reads: Reads,
    /// How much C++ has been interpreted.
    pub steps: usize,
}

/// What a `CallState` holds, put aside while a lowering works on another.
#[derive(Clone, Debug, Default)]
pub(crate) struct Parked {
    pub used: UnitSet,
    pub stack_size: u64,
    pub slots: Vec<Range<u64>>,
    pub slot_aligns: SmallVec<[u64; 4]>,
    pub marked: Vec<RegisterId>,
    pub locations: Vec<Location>,
    pub pending: Vec<Location>,
    pub pending_flags: Vec<ArgFlags>,
}

impl Parked {
    pub(crate) fn clear(&mut self) {
        (self.used, self.stack_size) = Default::default();
        self.slots.clear();
        self.slot_aligns.clear();
        self.marked.clear();
        self.locations.clear();
        self.pending.clear();
        self.pending_flags.clear();
    }
}

impl<'a> CallState<'a> {
    pub(crate) fn new(target: &'a Target, data_layout: &'a DataLayout, call: &'a mut dyn Call) -> Self {
        Self {
            target,
            data_layout,
            call,
            direction: Direction::Arguments,
            is_thorough: false,
            used: UnitSet::default(),
            stack_size: 0,
            slots: Vec::new(),
            slot_aligns: SmallVec::new(),
            marked: Vec::new(),
            locations: Vec::new(),
            pending: Vec::new(),
            pending_flags: Vec::new(),
            reads: Reads::default(),
            steps: 0,
        }
    }

    pub(crate) fn swap(&mut self, parked: &mut Parked) {
        swap(&mut self.used, &mut parked.used);
        swap(&mut self.stack_size, &mut parked.stack_size);
        swap(&mut self.slots, &mut parked.slots);
        swap(&mut self.slot_aligns, &mut parked.slot_aligns);
        swap(&mut self.marked, &mut parked.marked);
        swap(&mut self.locations, &mut parked.locations);
        swap(&mut self.pending, &mut parked.pending);
        swap(&mut self.pending_flags, &mut parked.pending_flags);
    }

    pub(crate) fn is_allocated(&mut self, register: RegisterId) -> bool {
        let units = &self.target[register].units;
        self.reads.units.add(units);
        self.used.intersects(units)
    }

    /// Counts as a read only if they are.
    pub(crate) fn are_all_used(&mut self, units: &UnitSet) -> bool {
        let are_used = units.is_subset(&self.used);
        if are_used {
            self.reads.units.add(units);
        }
        are_used
    }

    /// Marks a register, and so all that overlap it.
    pub(crate) fn mark(&mut self, register: RegisterId) {
        let units = &self.target[register].units;
        self.reads.units.add(units);
        self.used.add(units);
        self.marked.push(register);
    }

    pub(crate) fn unmark(&mut self, register: RegisterId) {
        let units = &self.target[register].units;
        self.reads.units.add(units);
        self.used.remove(units);
        self.marked.retain(|&marked| marked != register);
    }

    /// The index of the first free register.
    pub(crate) fn first_unallocated(
        &mut self,
        registers: impl IntoIterator<Item = RegisterId>,
    ) -> Option<usize> {
        registers.into_iter().position(|register| !self.is_allocated(register))
    }

    pub(crate) fn max_slot_align(&self) -> Option<u64> {
        self.slot_aligns.iter().copied().max()
    }

    /// Gives the offset. `align` must not be 0.
    pub(crate) fn allocate_stack(&mut self, size: u64, align: u64) -> u64 {
        let offset = self.stack_size.checked_next_multiple_of(align).unwrap_or(self.stack_size);
        self.stack_size = offset.saturating_add(size);
        self.slots.push(offset..self.stack_size);
        self.slot_aligns.push(align);
        offset
    }
}
