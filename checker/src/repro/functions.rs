//! The IR that makes llc lower one signature. Every value is loaded or stored as volatile, so that
//! none is optimised away.

use itertools::Itertools;

use crate::backend::Backend;
use crate::layout::Layout;
use crate::types::{Argument, Flags, IrType, ValueType};

const RESULT_ATTRIBUTES: Flags = Flags::IN_REG.union(Flags::SEXT).union(Flags::ZEXT);
/// A call cannot take these from just any pointer.
const NEEDS_SPECIAL_OPERAND: Flags = Flags::SWIFT_ERROR.union(Flags::PREALLOCATED);

pub(super) struct Functions<'a> {
    calling_conv: &'a str,
    values: Vec<Argument>,
    /// How many stand before the `...`, if there is one.
    named: Option<usize>,
    are_results: bool,
    /// Other backends leave `va_arg` to the front end, and may fail on it for that reason alone.
    has_generic_va_arg: bool,
}

impl<'a> Functions<'a> {
    pub(super) fn new(layout: &Layout, calling_conv: &'a str, backend: &Backend) -> Self {
        Self {
            calling_conv,
            values: layout.signature.arguments.iter().map(valid_in_ir).collect(),
            named: layout.signature.named,
            are_results: layout.is_results || backend.is_for_results(layout.convention),
            has_generic_va_arg: backend.facts.variadics.generic_va_arg.is_some(),
        }
    }

    pub(super) fn module(&self) -> String {
        let functions = if self.are_results { self.results() } else { self.callee() + &self.caller() };
        format!("@memory = external global [256 x i8], align 64\n{functions}")
    }

    fn results(&self) -> String {
        let (ty, attributes) = match &self.values[..] {
            [only] => (only.ty.clone(), only.attributes & RESULT_ATTRIBUTES),
            all => {
                let fields = all.iter().map(|value| value.ty.clone()).collect();
                let shared = all.iter().fold(Flags::IN_REG, |shared, value| shared & value.attributes);
                (IrType::Struct { fields, packed: false }, shared)
            }
        };
        let (ty, spelled) = (ty.to_ir(), Argument { attributes, ..ty.into() }.to_ir());
        let head = format!("{}{} {ty}", self.calling_conv, &spelled[ty.len()..]);
        let parameters = if self.named.is_some() { "..." } else { "" };
        let call = format!("%result = call {head} ({parameters}) @elsewhere()");
        let callee = function(
            &format!("{head} @callee({parameters})"),
            [load(&ty, "result"), format!("ret {ty} %result")],
        );
        let caller = function("void @caller()", [call, store(&ty, "result"), "ret void".into()]);
        format!("{callee}{caller}\ndeclare {head} @elsewhere({parameters})\n")
    }

    fn callee(&self) -> String {
        let named = &self.values[..self.named.unwrap_or(self.values.len())];
        let stores =
            named.iter().enumerate().filter(|(_, value)| !value.attributes.contains(Flags::SWIFT_ERROR));
        let mut body = stores.map(|(index, value)| store(&value.ty.to_ir(), &name(index))).collect_vec();
        let reads_unnamed = self.has_generic_va_arg && named.len() < self.values.len();
        if reads_unnamed {
            body.extend(
                ["%list = alloca [32 x i8], align 8", "call void @llvm.va_start(ptr %list)"]
                    .map(String::from),
            );
            for (index, ty) in self.values.iter().map(|value| value.ty.to_ir()).enumerate().skip(named.len())
            {
                body.extend([format!("%{} = va_arg ptr %list, {ty}", name(index)), store(&ty, &name(index))]);
            }
        }
        let result = self.result_type();
        body.push(
            self.returned().map_or("ret void".into(), |index| format!("ret {result} %{}", name(index))),
        );
        let head = format!("{} {result} @callee({})", self.calling_conv, self.parameters(operand));
        function(&head, body) + if reads_unnamed { "\ndeclare void @llvm.va_start(ptr)\n" } else { "" }
    }

    /// Only a call shows unnamed arguments. The others need none, and some conventions allow none.
    fn caller(&self) -> String {
        if self.named.is_none()
            || self.values.iter().any(|value| value.attributes.intersects(NEEDS_SPECIAL_OPERAND))
        {
            return String::new();
        }
        let head = format!("{} {}", self.calling_conv, self.result_type());
        let loads =
            self.values.iter().enumerate().map(|(index, value)| load(&value.ty.to_ir(), &name(index)));
        let operands = self.values.iter().enumerate().map(|(index, value)| operand(index, value)).join(", ");
        let call =
            format!("call {head} ({}) @elsewhere({operands})", self.parameters(|_, value| value.ty.to_ir()));
        let caller = function("void @caller()", loads.chain([call, "ret void".into()]));
        format!("{caller}\ndeclare {head} @elsewhere({})\n", self.parameters(|_, value| value.to_ir()))
    }

    fn parameters(&self, spell: fn(usize, &Argument) -> String) -> String {
        let named = self.values.iter().enumerate().take(self.named.unwrap_or(usize::MAX));
        named.map(|(index, value)| spell(index, value)).chain(self.named.map(|_| "...".into())).join(", ")
    }

    fn returned(&self) -> Option<usize> {
        let mut named = self.values.iter().take(self.named.unwrap_or(usize::MAX));
        named.position(|value| value.attributes.contains(Flags::RETURNED))
    }

    fn result_type(&self) -> String {
        self.returned().map_or("void".into(), |index| self.values[index].ty.to_ir())
    }
}

/// IR has no `cfguardtarget` attribute, and wants a type after `sret`.
fn valid_in_ir(argument: &Argument) -> Argument {
    Argument {
        attributes: argument.attributes - Flags::CF_GUARD_TARGET,
        pointee: argument.pointee.clone().or(Some(IrType::Value(ValueType::integer(32)))),
        ..argument.clone()
    }
}

fn name(index: usize) -> String {
    format!("a{}", index + 1)
}

fn operand(index: usize, value: &Argument) -> String {
    format!("{} %{}", value.to_ir(), name(index))
}

fn load(ty: &str, name: &str) -> String {
    format!("%{name} = load volatile {ty}, ptr @memory")
}

fn store(ty: &str, name: &str) -> String {
    format!("store volatile {ty} %{name}, ptr @memory")
}

fn function(head: &str, body: impl IntoIterator<Item = String>) -> String {
    format!("\ndefine {head} {{\n  {}\n}}\n", body.into_iter().join("\n  "))
}
