//! Save lists, call masks and reserved registers.

use std::sync::Arc;

use itertools::Itertools;

use super::{Facts, PerMachine, helper};
use crate::call::{Assumption, Call, Condition, MachineSet, Query};
use crate::cpp::host::{DYNAMIC_FRAME, Eval, Item, Reservation, Value, is_attribute, register_of};
use crate::cxx::eval::Operand;
use crate::machine::instance::enter_function;
use crate::machine::lower::defined_in;
use crate::machine::{Instance, Overrides};
use crate::span::{Name, Span, Spanned};
use crate::target::{RegisterId, Target};

/// A save list or a call mask, and where the C++ chooses it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kept {
    /// By a `CalleeSavedRegs` record, whose members an edit may change.
    Named(Spanned<Name>),
    Listed(Spanned<Arc<[RegisterId]>>),
}

/// What one kind of function saves, and what its callers count on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Saves {
    pub list: Option<Kept>,
    pub mask: Option<Kept>,
    pub return_address: Option<RegisterId>,
}

/// One kind of function on one machine, and what holds for it.
#[derive(Clone, Debug)]
pub(crate) struct Case<T> {
    /// The index of the machine, or 0 for an open subtarget.
    pub machine: usize,
    pub calling_conv: Name,
    /// The one attribute that it has, or `DYNAMIC_FRAME`.
    pub trait_of_function: Option<Query>,
    /// What an open subtarget has answered.
    pub assumed: Vec<Assumption>,
    pub value: T,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct RegisterFacts {
    pub saves: Vec<Case<Saves>>,
    /// For C functions, on the machines that name no system. `None` where the code could not be run.
    pub reserved: Vec<Case<Option<Arc<[Reservation]>>>>,
}

impl Kept {
    pub(crate) fn span(&self) -> Span {
        match self {
            Self::Named(name) => name.span,
            Self::Listed(registers) => registers.span,
        }
    }

    pub(crate) fn name(&self) -> Option<Name> {
        if let Self::Named(name) = self { Some(name.value) } else { None }
    }

    /// The registers that it lists.
    pub(crate) fn listed(&self, target: &Target) -> Option<Vec<RegisterId>> {
        match self {
            Self::Named(name) => {
                Some(target.save_list(name.value)?.registers.iter().map(|it| it.value).collect())
            }
            Self::Listed(registers) => Some(registers.value.to_vec()),
        }
    }

    /// Those, and all that are kept with them. Sorted.
    pub(crate) fn preserved(&self, target: &Target) -> Option<Vec<RegisterId>> {
        let Self::Named(name) = self else {
            let listed = self.listed(target)?;
            let inner = listed.iter().flat_map(|&it| &target[it].sub_registers);
            let mut kept = inner.chain(&listed).copied().sorted().dedup().collect_vec();
            let is_whole = |parts: &[RegisterId]| parts.len() > 1 && parts.iter().all(|it| kept.contains(it));
            kept.extend(
                target.register_ids().filter(|&it| is_whole(&target[it].sub_registers)).collect_vec(),
            );
            return Some(kept.into_iter().sorted().dedup().collect());
        };
        Some(target.save_list(name.value)?.preserved.clone())
    }
}

/// A function with at most one unusual trait, or else an unusual calling convention.
struct OneTrait<'a> {
    inner: &'a mut dyn Call,
    /// Whether the trait is a dynamic frame, and the calling convention C.
    is_about_frame: bool,
    chosen: Option<Name>,
}

impl OneTrait<'_> {
    fn choose(&mut self, name: Name, ask: impl FnOnce(&mut dyn Call) -> bool) -> bool {
        self.chosen = self.chosen.or_else(|| ask(self.inner).then_some(name));
        self.chosen == Some(name)
    }
}

impl Call for OneTrait<'_> {
    fn has_calling_conv(&mut self, id: Name) -> bool {
        match &*id {
            "C" if self.is_about_frame => true,
            "C" => self.chosen.is_none_or(|it| is_attribute(&it)),
            _ => !self.is_about_frame && self.choose(id, |call| call.has_calling_conv(id)),
        }
    }

    fn is_variadic(&mut self) -> bool {
        false
    }

    fn holds(&mut self, query: Query) -> bool {
        match &*query {
            DYNAMIC_FRAME => self.is_about_frame && self.inner.holds(query),
            _ if is_attribute(&query) => !self.is_about_frame && self.choose(query, |call| call.holds(query)),
            _ => self.inner.holds(query),
        }
    }

    fn holds_for_part(&mut self, query: Query) -> bool {
        self.holds(query)
    }
}

/// Calls a method of the register info, and gives its result and its name's place.
fn ask(run: &mut Eval, method: &str) -> Option<Spanned<Value>> {
    let machine_function = run.host.session.machine_function?;
    let info = helper(run, "getRegisterInfo", "TargetRegisterInfo").ok()??;
    let id = defined_in(run, info, method)?;
    let argument =
        |ty: &str| Operand::from(if ty == "ID" { Item::CallingConv.into() } else { machine_function });
    let arguments = run.library[id].parameters.iter().map(|it| argument(it.ty.name())).collect_vec();
    Some(Spanned { value: run.call_on(info, id, &arguments).ok()?, span: run.library[id].name_span })
}

fn kept(run: &mut Eval, method: &str) -> Option<Kept> {
    let Spanned { value, span } = ask(run, method)?;
    if let Value::Host(Item::SaveList(value, span)) = value {
        return Some(Kept::Named(Spanned { value, span }));
    }
    let numbers: Option<Vec<i64>> = run.items(value).ok()?.into_iter().map(Value::number).collect();
    let registers = numbers?.into_iter().map_while(|number| register_of(run.host.state.target, number));
    (method == "getCalleeSavedRegs").then(|| Kept::Listed(Spanned { value: registers.collect(), span }))
}

impl Instance {
    fn of_function<T: Default>(&self, call: &mut dyn Call, body: impl FnOnce(&mut Eval) -> T) -> T {
        self.run(call, Overrides::default(), None, |run| {
            run.host.session.asks_of_function = true;
            enter_function(run, &[], None).map_or_else(|_| T::default(), |_| body(run))
        })
    }

    /// `call` is asked for the function's attributes too.
    pub(crate) fn saves(&self, call: &mut dyn Call) -> Saves {
        self.of_function(call, |run| {
            let (list, mask) = (kept(run, "getCalleeSavedRegs"), kept(run, "getCallPreservedMask"));
            let info = helper(run, "getRegisterInfo", "TargetRegisterInfo").ok().flatten();
            let number = info.and_then(|it| run.call_method(it, "getRARegister", &[]).ok()??.number());
            Saves { list, mask, return_address: number.and_then(|it| register_of(run.host.state.target, it)) }
        })
    }

    /// What `getReservedRegs` sets for certain, or `None` if it cannot be run.
    pub(crate) fn reserved(&self, call: &mut dyn Call) -> Option<Arc<[Reservation]>> {
        if self.cpp().functions("getReservedRegs").is_empty() {
            return Some(Arc::default());
        }
        self.of_function(call, |run| {
            ask(run, "getReservedRegs").map(|_| run.host.session.reserved[..].into())
        })
    }

    /// The register that a function's frame is addressed by.
    pub(crate) fn frame_register(&self, call: &mut dyn Call) -> Option<RegisterId> {
        self.of_function(call, |run| {
            register_of(run.host.state.target, ask(run, "getFrameRegister")?.value.number()?)
        })
    }

    /// Whether a `swifterror` argument comes back in its register.
    pub(crate) fn supports_swift_error(&self, call: &mut dyn Call) -> bool {
        self.of_function(call, |run| {
            let lowering = self.properties.lowering.and_then(Value::object);
            let answer = lowering.and_then(|it| run.call_method(it, "supportSwiftError", &[]).ok()?);
            answer.is_some_and(|it| run.certain_truth(it) == Ok(true))
        })
    }
}

fn cases<T: Clone + Send + Sync>(
    machines: Vec<(usize, Arc<Instance>)>,
    is_about_frame: bool,
    run: impl Fn(&Instance, &mut dyn Call) -> T + Sync,
) -> Vec<Case<T>> {
    let (indices, instances): (Vec<_>, Vec<_>) = machines.into_iter().unzip();
    let per_machine = PerMachine::of(&instances, |it, inner| {
        run(it, &mut OneTrait { inner, is_about_frame, chosen: None })
    });
    let case = |machine, answers: &[(Condition, bool)], value: &T| {
        let mut case = Case {
            machine,
            calling_conv: "C".into(),
            trait_of_function: None,
            assumed: Vec::new(),
            value: value.clone(),
        };
        for (test, holds) in answers {
            match *test {
                Condition::CallingConv(id) if *holds => case.calling_conv = id,
                Condition::Query(query) if is_attribute(&query) || &*query == DYNAMIC_FRAME => {
                    case.trait_of_function = case.trait_of_function.or(holds.then_some(query));
                }
                Condition::Query(query) => case.assumed.push(Assumption { query, holds: *holds }),
                _ => {}
            }
        }
        case
    };
    let runs = indices
        .into_iter()
        .zip(&per_machine.0)
        .flat_map(|(machine, all)| all.runs().map(move |it| (machine, it)));
    runs.map(|(machine, (answers, value))| case(machine, answers, value)).collect()
}

/// What the same kinds of function save on two machines.
pub(crate) fn saves_of_both(old: &Arc<Instance>, new: &Instance) -> Vec<Case<[Saves; 2]>> {
    cases(vec![(0, old.clone())], false, |old, call| [old.saves(call), new.saves(call)])
}

impl RegisterFacts {
    pub(super) fn read(instances: &[Arc<Instance>]) -> Self {
        let all = instances.iter().cloned().enumerate().collect_vec();
        let names_no_system = |it: &Instance| it.triple().is_none_or(|it| !it.contains('-'));
        let mut bare = all.iter().filter(|it| names_no_system(&it.1)).cloned().collect_vec();
        if bare.is_empty() {
            bare.clone_from(&all);
        }
        let (saves, reserved) =
            rayon::join(|| cases(all, false, Instance::saves), || cases(bare, true, Instance::reserved));
        Self { saves, reserved }
    }
}

impl Facts {
    /// Where `getReservedRegs` sets a register, if it does so on every machine and for every frame.
    pub(crate) fn reservation(&self, target: &Target, register: RegisterId) -> Option<Span> {
        let find = |case: &Case<Option<Arc<[Reservation]>>>| {
            case.value.as_ref()?.iter().find(|it| it.covers(target, register)).map(|it| it.span)
        };
        self.registers.reserved.iter().map(find).collect::<Option<Vec<_>>>()?.first().copied()
    }

    /// The list that a callee saves on the first of `machines`, or else the one that its caller counts on.
    pub(crate) fn save_list(&self, machines: MachineSet, call: &mut dyn Call) -> Option<Kept> {
        let instance = self.instance(machines)?;
        let choose =
            |run: &mut Eval| kept(run, "getCalleeSavedRegs").or_else(|| kept(run, "getCallPreservedMask"));
        instance.save_lists.get(call, |call| instance.of_function(call, choose))
    }
}
