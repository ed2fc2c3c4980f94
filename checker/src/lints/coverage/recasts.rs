//! Types that are not legal, and that still reach a root as something that it has no place for.

use itertools::Itertools;

use crate::backend::Backend;
use crate::exploration::World;
use crate::layout::{Layout, Place};
use crate::survey::{Standing, Survey};
use crate::types::{Flags, Signature, ValueType};

/// What front ends pass, whether or not the machine has it.
const COMMON_TYPES: [&str; 9] = ["i1", "i8", "i16", "i64", "i128", "f16", "bf16", "f32", "f64"];

/// Each layout is of one value, whose parts are of a type that is not legal or that a predicate turns away.
pub fn unplaced(backend: &Backend, survey: &Survey) -> Vec<Layout> {
    let tests_original = survey
        .rules()
        .map(|rule| backend.program.compiled(rule))
        .any(|it| it.code_sees_part || it.split_from.is_some());
    if survey.root.standing != Standing::Declared || !backend.facts.recasts_parts && !tests_original {
        return Vec::new();
    }
    let hook = backend.program.interpreter.function("getRegisterTypeForCallingConv").ok();
    let named = hook.into_iter().flat_map(|hook| hook.mentions(&backend.target).types).collect_vec();
    let common = COMMON_TYPES.into_iter().filter_map(ValueType::from_name);
    let types = common.chain(named.iter().copied()).chain(as_wide_as(&named)).unique().collect_vec();
    let legal = survey
        .lowering
        .legal
        .iter()
        .map(|it| &it.1.condition)
        .unique()
        .filter(|_| backend.machines.list.is_empty());
    let open = legal.filter_map(|it| World::default().satisfying(it, Flags::empty()));
    let worlds = survey.on_each_machine(&World::default()).chain(open);
    let calls = worlds
        .filter_map(|it| survey.narrow(&it, &!crate::call::Condition::Variadic, Flags::empty()))
        .filter(World::is_general);
    let distinct =
        calls.map(|world| (survey.request(&world).legalizer().legal, world)).unique_by(|it| it.0.clone());
    let gaps = distinct.enumerate().flat_map(|(index, (legal, world))| {
        let is_suspect = |&&ty: &&ValueType| {
            let is_odd =
                || survey.request(&world).part_type(&ty.into()).is_some_and(|part| !legal.contains(&part));
            !legal.contains(&ty) && (tests_original && index == 0 || backend.facts.recasts_parts && is_odd())
        };
        let lay_out =
            |ty: ValueType| survey.lay_out(&Signature { arguments: vec![ty.into()], named: None }, &world);
        let has_gap = |layout: &Layout| {
            let mut gaps = layout.parts().filter(|it| it.place == Place::Unassigned);
            // A legal type that has no place by itself is a gap of its own.
            let is_own =
                |ty| !legal.contains(&ty) || lay_out(ty).is_some_and(|it| it.arguments[0].is_placed());
            layout.convention == survey.name() && !layout.is_refused() && gaps.any(|it| is_own(it.value_type))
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
