//! Which types are legal, and the hooks that change the parts of a value.

use indexmap::IndexMap;
use itertools::Itertools;

use super::reader::logic::{all, any, constant, is_possible, not, simplify, substitute};
use super::reader::{Function, Reader, Value};
use super::{Consecutive, Facts, LegalType};
use crate::call::Condition;
use crate::span::{Span, Spanned};
use crate::types::ValueType;

/// Tests of an IR type that single out one value type.
const TYPE_TESTS: [(&str, &str); 6] = [
    ("isIntegerTy(64)", "i64"),
    ("isIntegerTy(128)", "i128"),
    ("isDoubleTy()", "f64"),
    ("isX86_FP80Ty()", "f80"),
    ("isFP128Ty()", "f128"),
    ("isPPC_FP128Ty()", "ppcf128"),
];

/// Classes of which only one serves a subtarget, such as two subclasses of `TargetLowering`.
pub struct Alternatives<'a>(Vec<&'a str>);

impl<'a> Alternatives<'a> {
    /// The class that is named most often counts as the usual one.
    pub fn new(reader: &Reader<'a>, classes: impl Iterator<Item = &'a str>) -> Self {
        let counts = classes.counts();
        let is_base = |class: &str| counts.keys().any(|other| reader.bases(other).contains(&class));
        let leaves = counts.keys().copied().filter(|class| !is_base(class));
        Self(leaves.sorted_by_key(|class| (counts[class], *class)).collect())
    }

    pub fn condition(&self, class: &str) -> Condition {
        let query = |class: &&str| Condition::Query(format!("isa<{class}>()").as_str().into());
        match self.0.split_last() {
            Some((usual, others)) if *usual == class => not(any(others.iter().map(query))),
            _ => self.0.iter().find(|other| **other == class).map_or(Condition::ALWAYS, query),
        }
    }
}

/// Gives the lowering classes that it met.
pub fn read<'a>(reader: &Reader<'a>, facts: &mut Facts) -> Alternatives<'a> {
    let is_constructor = |function: &Function<'_>| function.name() == function.definition.scope();
    let mut found = Vec::new();
    for (function, call) in reader.calls_to("addRegisterClass") {
        let [ty, _, ..] = call.arguments.as_slice() else { continue };
        let ways = reader.ways(&function, call.name.start, &is_constructor);
        facts.legal_types_incomplete |= ways.is_empty();
        for way in ways {
            for case in reader.value(&way.frame, ty).when(&way.condition) {
                match case.value {
                    Value::Type(ty) if is_constructor(way.root()) => {
                        let legal = LegalType { ty, condition: case.condition, span: case.span };
                        found.push((way.root().name(), legal));
                    }
                    _ => facts.legal_types_incomplete = true,
                }
            }
        }
    }
    let classes = Alternatives::new(reader, found.iter().map(|(class, _)| *class));
    let mut by_type: IndexMap<ValueType, (Span, Vec<Condition>)> = IndexMap::new();
    for (class, LegalType { ty, condition, span }) in found {
        by_type.entry(ty).or_insert((span, Vec::new())).1.push(all([classes.condition(class), condition]));
    }
    let merge = |(ty, (span, conditions))| LegalType { ty, condition: simplify(&any(conditions)), span };
    let is_real = |it: &LegalType| it.condition != Condition::NEVER && it.ty.to_string() != "Untyped";
    facts.legal_types = by_type.into_iter().map(merge).filter(is_real).collect();
    facts.legal_types_incomplete |= reader.is_exhausted();
    facts.part_type_override = part_type_override(reader);
    facts.half_as_integer = half_as_integer(reader);
    facts.consecutive = consecutive(reader);
    classes
}

fn part_type_override(reader: &Reader<'_>) -> Option<Spanned<Vec<ValueType>>> {
    let functions = reader.functions("getRegisterTypeForCallingConv");
    let words = functions.iter().flat_map(|function| function.tokens(&function.body.range));
    let value = words.filter_map(|word| ValueType::from_name(word.text)).unique().collect();
    Some(Spanned { value, span: functions.first()?.definition.name_span() })
}

/// When the one override of a hook says yes.
fn answer(reader: &Reader<'_>, hook: &str) -> Option<Spanned<Condition>> {
    let function = reader.functions(hook).into_iter().exactly_one().ok()?;
    let span = function.definition.name_span();
    Some(Spanned { value: simplify(&reader.returned(&reader.frame(&function)).truth()?), span })
}

fn half_as_integer(reader: &Reader<'_>) -> Option<Span> {
    let in_float_registers =
        answer(reader, "useFPRegsForHalfType").is_some_and(|it| it.value != Condition::NEVER);
    let soft = answer(reader, "softPromoteHalfType")?;
    (soft.value == Condition::ALWAYS && !in_float_registers).then_some(soft.span)
}

fn consecutive(reader: &Reader<'_>) -> Option<Spanned<Consecutive>> {
    let Spanned { value: accepts, span } = answer(reader, "functionArgumentNeedsConsecutiveRegisters")?;
    let given = |passed: &str| {
        let is_type_test =
            |query: &str| query == "isArrayTy()" || TYPE_TESTS.iter().any(|test| test.0 == query);
        simplify(&substitute(&accepts, &|test| match test {
            Condition::Query(query) if is_type_test(query) => Some(**query == *passed),
            _ => None,
        }))
    };
    let arrays = accepts == constant(true)
        || (is_possible(&given("isArrayTy()")) && given("isArrayTy()") != given(""));
    let accepted = TYPE_TESTS.iter().filter(|(test, _)| given(test) == Condition::ALWAYS);
    let types = accepted.filter_map(|(_, name)| ValueType::from_name(name)).collect();
    Some(Spanned { value: Consecutive { arrays, types }, span })
}
