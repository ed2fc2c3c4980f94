//! The IR for a signature: a function that writes each value from a global of its own, and one that
//! reads each into it.

use itertools::Itertools;

use crate::layout::Layout;
use crate::types::{Argument, Flags, IrType};

/// More than any signature has values.
pub(super) const MAX_VALUES: usize = 96;

pub(super) fn globals(count: usize) -> String {
    (0..count).map(|index| format!("@value{index} = external global [4096 x i8], align 64\n")).collect()
}

/// Loads and stores a type, which shows whether llc can do even that.
pub(super) fn control(argument: &Argument, id: usize) -> String {
    let ty = argument.ty.to_ir();
    function(
        &format!("void @control{id}()"),
        [load(&ty, "%a0", "@value0"), store(&ty, "%a0", 1), "ret void".into()],
    )
}

/// `writer{id}` and `reader{id}`.
pub(super) fn functions(layout: &Layout, calling_conv: &str, id: usize) -> String {
    let values = &layout.signature.arguments;
    if layout.is_results {
        of_results(values, calling_conv, id)
    } else {
        of_arguments(values, layout.signature.named, calling_conv, id)
    }
}

fn copied(value: &Argument) -> Option<&IrType> {
    value.pointee.as_ref().filter(|_| value.attributes.contains(Flags::BY_VAL))
}

fn of_arguments(values: &[Argument], named: Option<usize>, calling_conv: &str, id: usize) -> String {
    let fixed = &values[..named.unwrap_or(values.len())];
    let list = |spell: &dyn Fn(usize, &Argument) -> String| {
        fixed
            .iter()
            .enumerate()
            .map(|(index, it)| spell(index, it))
            .chain(named.map(|_| "...".into()))
            .join(", ")
    };
    let reads = fixed.iter().enumerate().flat_map(|(index, value)| match copied(value).map(IrType::to_ir) {
        Some(ty) => vec![
            load(&ty, &format!("%copy{index}"), &format!("%a{index}")),
            store(&ty, &format!("%copy{index}"), index),
        ],
        None => vec![store(&value.ty.to_ir(), &format!("%a{index}"), index)],
    });
    let head = format!(
        "{calling_conv} void @reader{id}({})",
        list(&|index, it| format!("{} %a{index}", it.to_ir()))
    );
    let reader = function(&head, reads.chain(["ret void".into()]));

    let loads = values.iter().enumerate().filter(|it| copied(it.1).is_none());
    let loads =
        loads.map(|(index, it)| load(&it.ty.to_ir(), &format!("%a{index}"), &format!("@value{index}")));
    let operand = |(index, it): (usize, &Argument)| {
        format!("{} {}{index}", it.to_ir(), if copied(it).is_some() { "@value" } else { "%a" })
    };
    let operands = values.iter().enumerate().map(operand).join(", ");
    let call = format!("call {calling_conv} void ({}) @callee{id}({operands})", list(&|_, it| it.ty.to_ir()));
    let writer = function(&format!("void @writer{id}()"), loads.chain([call, "ret void".into()]));
    format!("{reader}{writer}\ndeclare {calling_conv} void @callee{id}({})\n", list(&|_, it| it.to_ir()))
}

fn of_results(values: &[Argument], calling_conv: &str, id: usize) -> String {
    let types = values.iter().map(|it| it.ty.to_ir()).collect_vec();
    let mut writes = types
        .iter()
        .enumerate()
        .map(|(index, ty)| load(ty, &format!("%a{index}"), &format!("@value{index}")))
        .collect_vec();
    let (head, mut reads) = match values {
        [only] => {
            writes.push(format!("ret {} %a0", types[0]));
            (
                format!("{calling_conv}{} {}", &only.to_ir()[types[0].len()..], types[0]),
                vec![store(&types[0], "%all", 0)],
            )
        }
        _ => {
            let whole = format!("{{{}}}", types.join(", "));
            let before =
                |index: usize| index.checked_sub(1).map_or("undef".to_owned(), |it| format!("%s{it}"));
            writes.extend(types.iter().enumerate().map(|(index, ty)| {
                format!("%s{index} = insertvalue {whole} {}, {ty} %a{index}, {index}", before(index))
            }));
            writes.push(format!("ret {whole} {}", before(types.len())));
            let read = |(index, ty): (usize, &String)| {
                [
                    format!("%a{index} = extractvalue {whole} %all, {index}"),
                    store(ty, &format!("%a{index}"), index),
                ]
            };
            (format!("{calling_conv} {whole}"), types.iter().enumerate().flat_map(read).collect())
        }
    };
    reads.insert(0, format!("%all = call {head} @callee{id}()"));
    reads.push("ret void".into());
    let (writer, reader) =
        (function(&format!("{head} @writer{id}()"), writes), function(&format!("void @reader{id}()"), reads));
    format!("{writer}{reader}\ndeclare {head} @callee{id}()\n")
}

fn load(ty: &str, name: &str, from: &str) -> String {
    format!("{name} = load volatile {ty}, ptr {from}")
}

fn store(ty: &str, name: &str, global: usize) -> String {
    format!("store volatile {ty} {name}, ptr @value{global}")
}

fn function(head: &str, body: impl IntoIterator<Item = String>) -> String {
    format!("\ndefine {head} nounwind {{\n  {}\n}}\n", body.into_iter().join("\n  "))
}
