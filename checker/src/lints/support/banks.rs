//! The register classes of a machine, and the registers that it keeps for itself.

use std::sync::Arc;

use itertools::Itertools;

use crate::backend::Backend;
use crate::call::Condition;
use crate::cpp::Stop;
use crate::cpp::host::Reservation;
use crate::exploration::{CallSet, Fork};
use crate::machine::facts::{Case, class_of, probe};
use crate::machine::{Extent, Site};
use crate::target::{RegisterClass, RegisterId};
use crate::types::{Flags, ValueType};

/// A legal type and its register class.
#[derive(Clone)]
pub(crate) struct Bank<'b> {
    pub ty: ValueType,
    pub class: &'b RegisterClass,
}

/// Those that the first machine of `call_set` has, or that an open subtarget may have.
pub(crate) fn banks<'b>(backend: &'b Backend, call_set: &CallSet) -> Vec<Bank<'b>> {
    let bank = |ty, class: Option<usize>| Some(Bank { ty, class: &backend.target.classes[class?] });
    match backend.facts.instance(call_set.machines()).filter(|it| it.machine.is_some()) {
        Some(instance) => {
            let legal = instance.properties.legal.iter();
            legal.filter_map(|&(ty, class)| bank(ty.value, class_of(class))).collect()
        }
        None => {
            let legal = backend.facts.legal_types.iter();
            legal
                .filter(|it| call_set.satisfying(&it.condition, Flags::empty()).is_some())
                .filter_map(|it| bank(it.ty, it.class))
                .collect()
        }
    }
}

/// The calls that a case is about.
pub(crate) fn call_set_of<T>(backend: &Backend, case: &Case<T>) -> CallSet {
    let machine = Condition::from(backend.machines.only(case.machine));
    let mut call_set = CallSet::default().satisfying(&machine, Flags::empty()).unwrap_or_default();
    call_set.calling_conv = Some(case.calling_conv);
    case.assumed.iter().for_each(|&answer| call_set.assume(answer));
    call_set
}

/// False if the backend refuses such a function on that machine.
pub(crate) fn is_lowered<T>(backend: &Backend, case: &Case<T>) -> bool {
    let call_set = call_set_of(backend, case);
    let run = |instance: &Arc<_>| {
        probe(instance, Site::FormalArguments, &[], Extent::Places, &mut Fork::new(&call_set))
    };
    !backend
        .facts
        .instance(call_set.machines())
        .is_some_and(|it| matches!(run(it).stop, Some(Stop::Abort { .. })))
}

/// The registers that are reserved in one kind of function.
pub(crate) struct Reserved<'b> {
    backend: &'b Backend,
    all: &'b Arc<[Reservation]>,
    /// For each register, whether one of those names it, and whether one reserves all that contain it.
    named: Vec<(bool, bool)>,
    pub call_set: CallSet,
}

impl<'b> Reserved<'b> {
    /// One for each way that the subtargets of `call_set` may go. A machine that names a system is
    /// taken to reserve what the likest one without does.
    pub(crate) fn in_call_set(
        backend: &'b Backend,
        call_set: &CallSet,
        has_dynamic_frame: bool,
    ) -> Vec<Self> {
        let cases = &backend.facts.registers.reserved;
        let outline =
            |index: usize| backend.machines.list.get(index).map(|it| (it.pointer_bits(), &it.machine));
        let own = outline(call_set.machines().0.trailing_zeros() as usize);
        let likeness = |&other: &usize| {
            let other = outline(other);
            let features =
                |machine: &'b Option<crate::call::Machine>| machine.as_ref().map(|it| &it.features);
            own.zip(other).map(|(own, other)| {
                (own.0 == other.0, features(own.1) == features(other.1), own.1 == other.1)
            })
        };
        let machine =
            cases.iter().map(|it| it.machine).dedup().collect_vec().into_iter().rev().max_by_key(likeness);
        let own = || cases.iter().filter(|it| Some(it.machine) == machine);
        let is_dynamic = |it: &Case<_>| it.trait_of_function.is_some();
        let wanted = own().filter(|it| is_dynamic(it) == has_dynamic_frame);
        let reserved = |case: &'b Case<Option<Arc<[Reservation]>>>| {
            let answers = Condition::All(case.assumed.iter().map(|&it| it.into()).collect());
            let (all, call_set) = (case.value.as_ref()?, call_set.satisfying(&answers, Flags::empty())?);
            let mut named = vec![(false, false); backend.target.registers.len()];
            for reservation in all.iter() {
                let own = &mut named[reservation.register.0 as usize];
                *own = (true, own.1 || reservation.has_supers);
            }
            Some(Self { backend, all, named, call_set })
        };
        wanted.filter_map(reserved).collect()
    }

    pub(crate) fn find(&self, register: RegisterId) -> Option<&'b Reservation> {
        self.is_covered(register).then_some(())?;
        self.all.iter().find(|it| it.covers(&self.backend.target, register))
    }

    fn is_covered(&self, register: RegisterId) -> bool {
        let named = |id: RegisterId| self.named[id.0 as usize];
        named(register).0 || self.backend.target[register].sub_registers.iter().any(|&it| named(it).1)
    }

    /// Those that the code names.
    pub(crate) fn named(&self) -> impl Iterator<Item = RegisterId> {
        self.all.iter().map(|it| it.register)
    }

    /// Whether the register allocator keeps away from it.
    pub(crate) fn has(&self, register: RegisterId) -> bool {
        self.backend.target[register].is_constant || self.is_covered(register)
    }
}
