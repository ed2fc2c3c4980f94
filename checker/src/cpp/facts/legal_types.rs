//! Which types are legal, and on which subtargets.

use indexmap::IndexMap;

use super::LegalType;
use super::alternatives::Alternatives;
use super::reader::logic::{all, any, simplify};
use super::reader::{Function, Reader, Value};
use crate::call::Condition;
use crate::span::Span;
use crate::types::ValueType;

/// The legal types, and whether there may be more.
pub fn read(reader: &Reader<'_>, classes: &Alternatives<'_>) -> (Vec<LegalType>, bool) {
    let is_constructor = |function: &Function<'_>| function.name() == function.definition.scope();
    let mut found: IndexMap<ValueType, (Span, Vec<Condition>)> = IndexMap::new();
    let mut is_incomplete = false;
    for (function, call) in reader.calls_to("addRegisterClass") {
        if reader.is_exhausted() {
            break;
        }
        let [ty, _, ..] = call.arguments.as_slice() else { continue };
        let ways = reader.ways(&function, call.name.start, &is_constructor);
        is_incomplete |= ways.is_empty();
        for way in ways {
            let reached = all([classes.condition(way.root().name()), reader.condition(&way)]);
            for case in reader.value(&way.frame, ty).when(&reached) {
                match case.value {
                    Value::Type(ty) if is_constructor(way.root()) => {
                        found.entry(ty).or_insert((case.span, Vec::new())).1.push(case.condition);
                    }
                    _ => is_incomplete = true,
                }
            }
        }
    }
    let merge = |(ty, (span, conditions))| LegalType { ty, condition: simplify(&any(conditions)), span };
    let is_real = |it: &LegalType| it.condition != Condition::NEVER && it.ty.to_string() != "Untyped";
    (found.into_iter().map(merge).filter(is_real).collect(), is_incomplete || reader.is_exhausted())
}
