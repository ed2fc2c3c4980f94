//! Types that are not legal, and that still reach an entry convention as something that it has no place for.

use itertools::Itertools;

use crate::analysis::{Analysis, Standing};
use crate::backend::Backend;
use crate::exploration::CallSet;
use crate::layout::{Layout, Place};
use crate::types::{Flags, Signature, ValueType};

/// What front ends pass, whether or not the machine has it.
const COMMON_TYPES: [&str; 9] = ["i1", "i8", "i16", "i64", "i128", "f16", "bf16", "f32", "f64"];

/// Each layout is of one value, whose parts are of a type that is not legal or that a predicate turns away.
pub(super) fn unplaced(backend: &Backend, analysis: &Analysis) -> Vec<Layout> {
    let tests_original = analysis
        .rules()
        .map(|rule| backend.program.compiled(rule))
        .any(|it| it.code_sees_part || it.split_from.is_some());
    if analysis.entry.standing != Standing::Declared || !backend.facts.recasts_parts && !tests_original {
        return Vec::new();
    }
    let hook = backend.program.interpreter.function("getRegisterTypeForCallingConv").ok();
    let named =
        hook.into_iter().flat_map(|hook| backend.factory.mentions_of(&hook).types.clone()).collect_vec();
    let common = COMMON_TYPES.into_iter().filter_map(ValueType::from_name);
    let types = common.chain(named.iter().copied()).chain(as_wide_as(&named)).unique().collect_vec();
    let legal = analysis
        .lowering
        .legal
        .iter()
        .map(|it| &it.1.condition)
        .unique()
        .filter(|_| backend.machines.list.is_empty());
    let open = legal.filter_map(|it| CallSet::default().satisfying(it, Flags::empty()));
    let call_sets = analysis.on_each_machine(&CallSet::default()).chain(open);
    let calls = call_sets
        .filter_map(|it| analysis.narrow(&it, &!crate::call::Condition::Variadic, Flags::empty()))
        .filter(CallSet::is_general);
    let distinct = calls
        .map(|call_set| (analysis.request(&call_set).legalizer().legal, call_set))
        .unique_by(|it| it.0.clone());
    let gaps = distinct.enumerate().flat_map(|(index, (legal, call_set))| {
        let is_suspect = |&&ty: &&ValueType| {
            let is_odd = || {
                analysis.request(&call_set).part_type(&ty.into()).is_some_and(|part| !legal.contains(&part))
            };
            !legal.contains(&ty) && (tests_original && index == 0 || backend.facts.recasts_parts && is_odd())
        };
        let lay_out = |ty: ValueType| {
            analysis.lay_out(&Signature { arguments: vec![ty.into()], named: None }, &call_set)
        };
        let has_gap = |layout: &Layout| {
            let mut gaps = layout.parts().filter(|it| it.place == Place::Unassigned);
            // A legal type that has no place by itself is a gap of its own.
            let is_own =
                |ty| !legal.contains(&ty) || lay_out(ty).is_some_and(|it| it.arguments[0].is_placed());
            layout.convention == analysis.name()
                && !layout.is_refused()
                && gaps.any(|it| is_own(it.value_type))
        };
        types.iter().filter(is_suspect).filter_map(|&ty| lay_out(ty)).filter(has_gap).collect_vec()
    });
    gaps.unique_by(|layout| layout.arguments[0].parts[0].value_type).collect()
}

/// A hook may pick what it recasts by shape, and so name only the result.
fn as_wide_as(named: &[ValueType]) -> impl Iterator<Item = ValueType> {
    let is_as_wide = |ty: &ValueType| named.iter().any(|it| it.is_vector() && it.bits() == ty.bits());
    ValueType::machine_types().filter(|ty| !ty.is_scalable()).filter(is_as_wide)
}
