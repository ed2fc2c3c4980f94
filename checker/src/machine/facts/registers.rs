//! Save lists and reserved registers.

use std::sync::Arc;

use itertools::Itertools;

use super::{SaveListUse, Survey, helper};
use crate::call::Call;
use crate::cpp::host::{Eval, Item, Value};
use crate::cxx::eval::Operand;
use crate::machine::instance::enter_function;
use crate::machine::lower::defined_in;
use crate::machine::{Instance, Overrides};
use crate::span::{Name, Spanned};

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

pub fn save_lists(instances: &[Arc<Instance>]) -> Vec<SaveListUse> {
    let read = |_: &Eval, value| {
        if let Value::Host(Item::SaveList(value, span)) = value {
            Some(Spanned { value, span })
        } else {
            None
        }
    };
    let of_method = |method| {
        let survey = Survey::of(instances, |instance, call| ask(instance, method, call, read));
        let lists = survey.results().flatten().unique_by(|list| list.value);
        let with_condition = |list: &Spanned<Name>| SaveListUse {
            list: list.value,
            condition: survey.condition(|found| found.is_some_and(|it| it.value == list.value)),
            span: list.span,
        };
        lists.map(with_condition).collect_vec()
    };
    ["getCalleeSavedRegs", "getCallPreservedMask"].into_iter().flat_map(of_method).collect()
}

pub fn always_reserved(instances: &[Arc<Instance>]) -> Vec<Spanned<Name>> {
    let read = |run: &Eval, _| Some(run.host.session.reserved.clone());
    let survey = Survey::of(instances, |instance, call| {
        ask(instance, "getReservedRegs", call, read).unwrap_or_default()
    });
    let is_always =
        |own: &&Spanned<_>| survey.results().all(|all| all.iter().any(|it| it.value == own.value));
    let first = survey.results().next().filter(|_| survey.is_complete()).into_iter().flatten();
    let target = &instances[0].blueprint.target;
    first
        .filter(is_always)
        .unique_by(|it| it.value)
        .map(|it| Spanned { value: target[it.value].name, span: it.span })
        .collect()
}
