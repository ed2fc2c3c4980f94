//! How the callee of a variadic call gets at its unnamed arguments.

use std::sync::Arc;

use itertools::Itertools;

use super::uses::probe;
use super::{PerMachine, Variadics};
use crate::call::{Call, Query, VaList};
use crate::cpp::Stop;
use crate::cpp::host::{Eval, VaRead, Value};
use crate::cxx::eval::{Operand, Run};
use crate::cxx::library::FunctionId;
use crate::machine::instance::{enter_function, object};
use crate::machine::lower::defined_in;
use crate::machine::{Extent, Instance, Overrides, Site};
use crate::span::{Name, Span, Spanned};
use crate::types::ValueType;

/// A C call, which leaves only the queries to another.
struct InC<'a> {
    queries: &'a mut dyn Call,
    is_variadic: bool,
}

impl Call for InC<'_> {
    fn has_calling_conv(&mut self, id: Name) -> bool {
        &*id == "C"
    }

    fn is_variadic(&mut self) -> bool {
        self.is_variadic
    }

    fn holds(&mut self, query: Query) -> bool {
        self.queries.holds(query)
    }

    fn holds_for_part(&mut self, query: Query) -> bool {
        self.queries.holds(query)
    }
}

pub(crate) fn read<'a>(
    instances: &[Arc<Instance>],
    actions: impl Iterator<Item = &'a Spanned<bool>> + Clone,
) -> Variadics {
    let action = |is_generic| actions.clone().find(|it| it.value == is_generic).map(|it| it.span);
    let plainest = instances.iter().unique_by(|it| it.triple()).cloned().collect_vec();
    let instances = &plainest[..];
    let callees = PerMachine::of(instances, callee);
    let starts = PerMachine::of(instances, |instance, queries| {
        va_start(instance, &mut InC { queries, is_variadic: true })
    });
    Variadics {
        // If any subtarget fills in a struct, the whole counts as one.
        va_start: starts.results().flatten().min_by_key(|it| it.value == VaList::Pointer).copied(),
        generic_va_arg: action(true).filter(|_| action(false).is_none()),
        custom_va_arg: action(false),
        spills: callees.results().find_map(|it| it.0),
        refused: callees.results().map(|it| it.1).reduce(Option::and).flatten(),
    }
}

/// Where a variadic function with no named argument reads a register, and where it is refused.
fn callee(instance: &Instance, queries: &mut dyn Call) -> (Option<Span>, Option<Span>) {
    let [fixed, variadic] = [false, true].map(|is_variadic| {
        let lowered =
            probe(instance, Site::FormalArguments, &[], Extent::End, &mut InC { queries, is_variadic });
        let abort = if let Some(Stop::Abort { span, .. }) = lowered.stop { span } else { None };
        (lowered.first_live_in, abort.or(lowered.diagnosis))
    });
    (variadic.0.filter(|_| variadic.0 != fixed.0), variadic.1.filter(|_| variadic.1 != fixed.1))
}

/// What a `va_arg` that is lowered by hand does, if it walks one pointer and does not align it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VaArg {
    /// The bytes that it advances by, and where it stores the pointer.
    pub step: Spanned<i64>,
    pub is_indirect: bool,
}

impl Instance {
    pub(crate) fn va_arg(
        &self,
        ty: ValueType,
        overrides: Overrides<'_>,
        call: &mut dyn Call,
    ) -> Option<VaArg> {
        self.run(call, overrides, None, |run| {
            let node = run.host.session.dag.add_va_arg(ty);
            let (_, result) = ["LowerOperation", "LowerVAARG", "lowerVAARG"]
                .into_iter()
                .find_map(|name| lower_node(self, run, name, node))?;
            let dag = &run.host.session.dag;
            let &[Spanned { value: Some(VaRead::Cursor(value)), span }] = &dag.va_list_writes[..] else {
                return None;
            };
            let read = dag.va_read(result.ok()?).filter(|it| matches!(it, VaRead::Slot | VaRead::Pointee))?;
            Some(VaArg { step: Spanned { value, span }, is_indirect: read == VaRead::Pointee })
        })
    }
}

/// Calls a method of the lowering on one node. `None` if there is no such method.
fn lower_node(
    instance: &Instance,
    run: &mut Eval,
    method: &str,
    node: Value,
) -> Option<(FunctionId, Run<Value>)> {
    let (lowering, machine_function) = (instance.properties.lowering?, enter_function(run, &[], None).ok()?);
    let (owner, dag) = (
        lowering.object()?,
        object!(run, "SelectionDAG", [("MF", machine_function), ("Lowering", lowering)]),
    );
    (run.host.session.parts, run.host.session.extent) = (Some((Value::Void, 0)), Extent::End);
    let id = defined_in(run, owner, method)?;
    let argument = |ty: &str| Operand::from(if ty == "SelectionDAG" { dag } else { node });
    let arguments = run.library[id].parameters.iter().map(|it| argument(it.ty.name())).collect_vec();
    Some((id, run.call_on(owner, id, &arguments)))
}

/// A lone pointer takes one store.
fn va_start(instance: &Instance, call: &mut dyn Call) -> Option<Spanned<VaList>> {
    instance.run(call, Overrides::default(), None, |run| {
        let node = run.host.session.dag.add_operation("VASTART");
        let mut entries = ["LowerOperation", "LowerVASTART", "lowerVASTART"].into_iter().enumerate();
        entries.find_map(|(index, name)| {
            let (id, _) = lower_node(instance, run, name, node)?;
            let stores = &run.host.session.dag.stores;
            let function = stores.first().and_then(|store| store.0).or((index > 0).then_some(id))?;
            let value = if matches!(stores[..], [(_, false)]) { VaList::Pointer } else { VaList::Struct };
            Some(Spanned { value, span: run.library[function].name_span })
        })
    })
}
