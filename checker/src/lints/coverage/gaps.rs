//! Finds the values that a root leaves without a place, and judges how sure each fault is.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::assignment::Effect;
use crate::backend::Backend;
use crate::call::{Assumption, Condition, Role};
use crate::exploration::{Ending, GENERAL_CALLING_CONVS, Input, Kind, Trace, World};
use crate::finding::Level;
use crate::layout::PlacedArgument;
use crate::lints::support::{argument_surveys, blends_subtargets};
use crate::lints::variadic::is_promoted_type;
use crate::survey::names::has_word;
use crate::survey::{Occurrence, Standing, Survey, Witness};
use crate::target::RuleId;
use crate::types::{Flags, ValueType};

/// How many of the shortest ways to one gap are judged.
const MAX_TRIES: usize = 12;

pub struct Gap<'s> {
    pub ty: ValueType,
    pub level: Level,
    /// The last rule that had no register left for it.
    pub exhausted: Option<RuleId>,
    /// A false feature test that opens the gap.
    pub feature: Option<Assumption>,
    pub witness: Witness<'s>,
}

/// For each type and each rule whose registers it runs out of, the surest gap with the shortest witness.
pub fn gaps<'s>(backend: &Backend, survey: &'s Survey) -> Vec<Gap<'s>> {
    let fails = |trace: &Trace, input: &Input| {
        trace.last().ending == Ending::GaveUp && is_meant_for_passing(survey, input.value_type())
    };
    let mut best: BTreeMap<(ValueType, Option<RuleId>), Gap<'s>> = BTreeMap::new();
    let (mut excused, mut tries) = (FxHashMap::default(), FxHashMap::default());
    for kind in [Kind::Legal, Kind::Compound] {
        for found in survey.first_occurrences(kind, fails) {
            if *excused
                .entry(std::ptr::from_ref(found.world))
                .or_insert_with(|| is_excused(survey, found.world) || is_register_only(survey, found.world))
            {
                continue;
            }
            let key = (found.input.value_type(), exhausted_rule(&found));
            let known = best.get(&key).map(|gap| gap.level);
            let tries: &mut usize = tries.entry(key).or_default();
            if *tries < MAX_TRIES && known.is_none_or(|level| level < ceiling(&found, key.1)) {
                *tries += 1;
                let gap = found.replay().and_then(|witness| judge(backend, witness, key.1));
                best.extend(gap.filter(|gap| Some(gap.level) > known).map(|gap| (key, gap)));
            }
        }
    }
    // A type whose registers run out needs the same stack rule as it does where it gets none.
    let all: Vec<_> = best.values().map(|gap| (gap.ty, gap.level)).collect();
    best.into_values()
        .filter(|gap| all.iter().all(|&(ty, level)| ty != gap.ty || level <= gap.level))
        .collect()
}

/// Opaque types are legal for the sake of intrinsics alone. So is a vector of bits that is no other
/// vector's mask, such as a matrix accumulator, unless a rule names it.
fn is_meant_for_passing(survey: &Survey, ty: ValueType) -> bool {
    let is_bits = |ty: ValueType| ty.is_vector() && ty.element.bits() == 1;
    let is_mask =
        || survey.lowering.legal.iter().any(|(other, _)| other.shape == ty.shape && !is_bits(other));
    !ty.is_opaque() && (!is_bits(ty) || survey.vocabulary.types.contains(&ty) || is_mask())
}

fn exhausted_rule(found: &Occurrence<'_>) -> Option<RuleId> {
    found.trace.last().events.iter().rfind(|event| event.effect == Effect::Exhausted).map(|event| event.rule)
}

/// The highest level that what is known of the type and the root allows.
fn ceiling(found: &Occurrence<'_>, exhausted: Option<RuleId>) -> Level {
    let survey = found.survey;
    let legality = survey.lowering.legal.get(found.input.value_type());
    match legality {
        _ if survey.root.standing == Standing::Doubtful => Level::Note,
        Some(legality) if exhausted.is_some() && !legality.source.is_guess() => Level::Error,
        _ => Level::Warning,
    }
}

fn judge<'s>(backend: &Backend, witness: Witness<'s>, exhausted: Option<RuleId>) -> Option<Gap<'s>> {
    let Occurrence { survey, input, .. } = witness.occurrence;
    let ty = input.value_type();
    let is_for_vararg_promotion =
        survey.root.role == Role::Variadic && exhausted.is_none() && is_promoted_type(ty);
    if is_for_vararg_promotion || is_excused(survey, &witness.world) {
        return None;
    }
    let feature = if witness.layout.machine.is_some() { None } else { opening_feature(&witness) };
    let is_always_legal = World::default().evaluate(&input.condition, input.flags()) == Some(true);
    if feature.is_some() && !is_always_legal {
        return None;
    }
    // Without C++ to say which calls it serves, it may well be a register-only ABI such as GHC's.
    let may_be_special = survey.root.standing == Standing::Presumed
        && !has_word(&survey.name(), &GENERAL_CALLING_CONVS[1..])
        && !has_stack(survey, &witness.world)
        && (has_stack_arguments(backend)
            || !input.argument.attributes.is_empty() && blends_subtargets(backend, survey));
    let is_unsure =
        feature.is_some() || may_be_special || exhausted.is_none() && may_never_arrive(backend, &witness);
    let level = if is_unsure { Level::Note } else { ceiling(&witness.occurrence, exhausted) };
    Some(Gap { ty, level, exhausted, feature, witness })
}

/// Whether a type that no rule places may be one that this root is never handed.
fn may_never_arrive(backend: &Backend, witness: &Witness<'_>) -> bool {
    let Occurrence { survey, input, .. } = witness.occurrence;
    // A value of no fixed size cannot follow the `...`.
    let is_unsized = survey.root.role == Role::Variadic && input.value_type().is_scalable();
    let is_guessed_for_special_call = !witness.world.is_general() && survey.root.uses.is_empty();
    is_unsized || is_guessed_for_special_call || blends_subtargets(backend, survey)
}

/// A special calling convention may well be meant to have registers only.
fn is_excused(survey: &Survey, world: &World) -> bool {
    !world.is_general() && !has_stack(survey, world) || !places_anything(survey, world)
}

/// The same excuse, where it is the lowering that keeps ordinary calls away from the root.
fn is_register_only(survey: &Survey, world: &World) -> bool {
    let serves = |id: &str| {
        let call = Condition::CallingConv(id.into());
        [Flags::empty(), Flags::UNNAMED].into_iter().any(|flags| survey.narrow(world, &call, flags).is_some())
    };
    !GENERAL_CALLING_CONVS.into_iter().any(serves) && !has_stack(survey, world)
}

/// A setting under which nothing is placed is one that no real subtarget has.
fn places_anything(survey: &Survey, world: &World) -> bool {
    let is_a_setting = survey.vocabulary.queries.len() + survey.vocabulary.calling_convs.len() > 0;
    let placed =
        |trace: &Trace| trace.is_assigned() || trace.events().any(|event| event.effect == Effect::Exhausted);
    // With no subtarget test in play, a place for any argument at all shows that the call is expected.
    let is_telling = |input: &&Input| match world
        .assumptions()
        .iter()
        .all(|answer| !survey.vocabulary.queries.contains(&answer.query))
    {
        true => input.kind != Kind::Hypothetical,
        false => input.is_plain() && input.value_type().is_scalar_integer(),
    };
    !is_a_setting
        || survey.inputs().iter().filter(is_telling).any(|input| survey.routes(input, world).any(placed))
}

fn has_stack_arguments(backend: &Backend) -> bool {
    let in_any_root = || argument_surveys(backend).any(|survey| has_stack(survey, &World::default()));
    *backend.has_stack_arguments.get_or_init(in_any_root)
}

fn has_stack(survey: &Survey, world: &World) -> bool {
    let mut plain = survey.inputs().iter().filter(|input| input.is_plain());
    plain.any(|input| survey.routes(input, world).any(Trace::uses_stack))
}

/// The answer to a feature test on the type's own rule, if the other answer closes the gap.
fn opening_feature(witness: &Witness<'_>) -> Option<Assumption> {
    let Occurrence { survey, input, trace, world, .. } = witness.occurrence;
    let seen =
        trace.events().filter_map(|event| event.converted).chain([input.value_type()]).collect::<Vec<_>>();
    let own_rules = survey
        .rules()
        .map(|rule| survey.program.compiled(rule))
        .filter(|compiled| compiled.condition != Condition::ALWAYS);
    let own_rules = own_rules
        .filter(|compiled| compiled.types.iter().flatten().any(|ty| seen.contains(ty)))
        .collect::<Vec<_>>();
    let guards_own_rule = |answer: &Assumption| {
        own_rules.iter().any(|rule| rule.condition.tests(|test| *test == Condition::Query(answer.query)))
    };
    let closes = |answer: &Assumption| {
        let mut other = witness.world.clone();
        other.assume(Assumption { holds: !answer.holds, ..*answer });
        let still_arrives = |last: &PlacedArgument| last.parts[0].value_type == input.value_type();
        let layout = survey.lay_out(&witness.layout.signature, &other);
        layout.is_some_and(|it| {
            it.arguments.iter().all(PlacedArgument::is_placed)
                && it.arguments.last().is_some_and(still_arrives)
        })
    };
    let open = world.assumptions().iter().filter(|answer| survey.base.answer(answer.query).is_none());
    open.copied().filter(guards_own_rule).find(closes)
}
