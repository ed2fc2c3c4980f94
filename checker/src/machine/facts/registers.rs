//! Save lists and reserved registers, which are asked for only once a lint has a suspect.

use itertools::Itertools;

use super::{Facts, MAX_WAYS, helper};
use crate::call::{Call, Decisions, MachineSet};
use crate::cpp::host::{Eval, Item, Value};
use crate::cxx::eval::Operand;
use crate::machine::instance::{PlainCall, enter_function};
use crate::machine::lower::defined_in;
use crate::machine::{Instance, Overrides};
use crate::span::{Name, Span, Spanned};
use crate::target::RegisterId;

/// Calls a method of the register info for a function that has no attributes.
fn ask<T>(
    instance: &Instance,
    method: &str,
    call: &mut dyn Call,
    read: impl FnOnce(&Eval, Value) -> Option<T>,
) -> Option<T> {
    instance.run(call, Overrides::default(), None, |run| {
        let machine_function = enter_function(run, &[], None).ok()?;
        let info = helper(run, "getRegisterInfo", "TargetRegisterInfo").ok()??;
        let id = defined_in(run, info, method)?;
        let argument =
            |ty: &str| Operand::from(if ty == "ID" { Item::CallingConv.into() } else { machine_function });
        let arguments = run.library[id].parameters.iter().map(|it| argument(it.ty.name())).collect_vec();
        let result = run.call_on(info, id, &arguments).ok()?;
        read(run, result)
    })
}

impl Instance {
    /// The list that the callee saves, or else the one that the caller counts on.
    pub fn save_list(&self, call: &mut dyn Call) -> Option<Spanned<Name>> {
        let read = |_: &Eval, value| match value {
            Value::Host(Item::SaveList(value, span)) => Some(Spanned { value, span }),
            _ => None,
        };
        ["getCalleeSavedRegs", "getCallPreservedMask"].into_iter().find_map(|it| ask(self, it, call, read))
    }

    /// Where `getReservedRegs` sets a register, if it does so for every function.
    fn reservation(&self, register: Name) -> Option<Span> {
        let target = &self.blueprint.target;
        let read = |run: &Eval, _| Some(run.host.session.reserved.clone());
        let reserved = |call: &mut dyn Call| ask(self, "getReservedRegs", call, read).unwrap_or_default();
        let find =
            |all: &Vec<Spanned<RegisterId>>| all.iter().find(|it| target[it.value].name == register).copied();
        // One plain function rules out nearly every register.
        let span = find(self.plainly_reserved.get_or_init(|| reserved(&mut PlainCall::default())))?.span;
        let ways = self.reserved.get_or_init(|| Decisions::of(MAX_WAYS, reserved));
        (ways.is_complete && ways.results().all(|all| find(all).is_some())).then_some(span)
    }
}

impl Facts {
    /// Where `getReservedRegs` sets a register, if it does so on every machine and for every function.
    pub fn reservation(&self, register: Name) -> Option<Span> {
        self.instances.iter().map(|it| it.reservation(register)).collect::<Option<Vec<_>>>()?.first().copied()
    }

    /// On the first of `machines`.
    pub fn save_list(&self, machines: MachineSet, call: &mut dyn Call) -> Option<Name> {
        self.instance(machines)?.save_list(call).map(|list| list.value)
    }
}
