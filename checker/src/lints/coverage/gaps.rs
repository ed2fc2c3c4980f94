//! Finds the values that an entry convention leaves without a place, and judges how sure each fault is.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::analysis::names::has_word;
use crate::analysis::{Analysis, Occurrence, Standing, Witness};
use crate::assignment::Effect;
use crate::backend::Backend;
use crate::call::{Assumption, Condition, Role};
use crate::exploration::{CallSet, Ending, GENERAL_CALLING_CONVS, Input, Kind, Trace};
use crate::finding::Level;
use crate::layout::PlacedArgument;
use crate::lints::support::{argument_analyses, blends_subtargets};
use crate::lints::variadic::is_promoted_type;
use crate::target::RuleId;
use crate::types::{Flags, ValueType};

/// How many of the shortest ways to one gap are judged.
const MAX_TRIES: usize = 12;

pub(super) struct Gap<'s> {
    pub ty: ValueType,
    pub level: Level,
    /// The last rule that had no register left for it.
    pub exhausted: Option<RuleId>,
    /// A false feature test that opens the gap.
    pub feature: Option<Assumption>,
    pub witness: Witness<'s>,
}

/// For each type and each rule whose registers it runs out of, the surest gap with the shortest witness.
pub(super) fn gaps<'s>(backend: &Backend, analysis: &'s Analysis) -> Vec<Gap<'s>> {
    let is_meant = |input: &Input| is_meant_for_passing(analysis, input.value_type());
    let fails = |trace: &Trace, _: &Input| trace.last().ending == Ending::GaveUp;
    let mut best: BTreeMap<(ValueType, Option<RuleId>), Gap<'s>> = BTreeMap::new();
    let (mut excused, mut tries) = (FxHashMap::default(), FxHashMap::default());
    for kind in [Kind::Legal, Kind::Compound] {
        for found in analysis.up_to(kind).ending_in(is_meant).first_occurrences(fails) {
            if *excused.entry(found.call_set).or_insert_with(|| {
                is_excused(analysis, found.call_set) || is_register_only(analysis, found.call_set)
            }) {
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
fn is_meant_for_passing(analysis: &Analysis, ty: ValueType) -> bool {
    let is_bits = |ty: ValueType| ty.is_vector() && ty.element.bits() == 1;
    let is_mask =
        || analysis.lowering.legal.iter().any(|(other, _)| other.shape == ty.shape && !is_bits(other));
    !ty.is_opaque() && (!is_bits(ty) || analysis.vocabulary.types.contains(&ty) || is_mask())
}

fn exhausted_rule(found: &Occurrence<'_>) -> Option<RuleId> {
    found.trace.last().events.iter().rfind(|event| event.effect == Effect::Exhausted).map(|event| event.rule)
}

/// The highest level that what is known of the type and the entry convention allows.
fn ceiling(found: &Occurrence<'_>, exhausted: Option<RuleId>) -> Level {
    let analysis = found.analysis;
    let legality = analysis.lowering.legal.get(found.input.value_type());
    match legality {
        _ if analysis.entry.standing == Standing::Unseen => Level::Note,
        Some(legality) if exhausted.is_some() && !legality.source.is_guess() => Level::Error,
        _ => Level::Warning,
    }
}

fn judge<'s>(backend: &Backend, witness: Witness<'s>, exhausted: Option<RuleId>) -> Option<Gap<'s>> {
    let Occurrence { analysis, input, .. } = witness.occurrence;
    let ty = input.value_type();
    let is_for_vararg_promotion =
        analysis.entry.role == Role::Variadic && exhausted.is_none() && is_promoted_type(ty);
    if is_for_vararg_promotion || is_excused(analysis, &witness.call_set) {
        return None;
    }
    let feature = if witness.layout.machine.is_some() { None } else { opening_feature(&witness) };
    let is_always_legal = CallSet::default().evaluate(&input.condition, input.flags()) == Some(true);
    if feature.is_some() && !is_always_legal {
        return None;
    }
    // Without C++ to say which calls it serves, it may well be a register-only ABI such as GHC's.
    let may_be_special = analysis.entry.standing == Standing::Presumed
        && !has_word(&analysis.name(), &GENERAL_CALLING_CONVS[1..])
        && !has_stack(analysis, &witness.call_set)
        && (has_stack_arguments(backend)
            || !input.argument.attributes.is_empty() && blends_subtargets(backend, analysis));
    let is_unsure =
        feature.is_some() || may_be_special || exhausted.is_none() && may_never_arrive(backend, &witness);
    let level = if is_unsure { Level::Note } else { ceiling(&witness.occurrence, exhausted) };
    Some(Gap { ty, level, exhausted, feature, witness })
}

/// Whether a type that no rule places may be one that this entry convention is never handed.
fn may_never_arrive(backend: &Backend, witness: &Witness<'_>) -> bool {
    let Occurrence { analysis, input, .. } = witness.occurrence;
    // A value of no fixed size cannot follow the `...`.
    let is_unsized = analysis.entry.role == Role::Variadic && input.value_type().is_scalable();
    let is_guessed_for_special_call = !witness.call_set.is_general() && analysis.entry.uses.is_empty();
    is_unsized || is_guessed_for_special_call || blends_subtargets(backend, analysis)
}

/// A special calling convention may well be meant to have registers only.
fn is_excused(analysis: &Analysis, call_set: &CallSet) -> bool {
    !call_set.is_general() && !has_stack(analysis, call_set) || !places_anything(analysis, call_set)
}

/// The same excuse, where it is the lowering that keeps ordinary calls away from the entry convention.
fn is_register_only(analysis: &Analysis, call_set: &CallSet) -> bool {
    let serves = |id: &str| {
        let call = Condition::CallingConv(id.into());
        [Flags::empty(), Flags::UNNAMED]
            .into_iter()
            .any(|flags| analysis.narrow(call_set, &call, flags).is_some())
    };
    !GENERAL_CALLING_CONVS.into_iter().any(serves) && !has_stack(analysis, call_set)
}

/// A setting under which nothing is placed is one that no real subtarget has.
fn places_anything(analysis: &Analysis, call_set: &CallSet) -> bool {
    let is_a_setting = analysis.vocabulary.queries.len() + analysis.vocabulary.calling_convs.len() > 0;
    let placed =
        |trace: &Trace| trace.is_assigned() || trace.events().any(|event| event.effect == Effect::Exhausted);
    // With no subtarget test in play, a place for any argument at all shows that the call is expected.
    let is_telling = |input: &&Input| match call_set
        .assumptions()
        .iter()
        .all(|answer| !analysis.vocabulary.queries.contains(&answer.query))
    {
        true => input.kind != Kind::Hypothetical,
        false => input.is_plain() && input.value_type().is_scalar_integer(),
    };
    !is_a_setting
        || analysis
            .inputs()
            .iter()
            .filter(is_telling)
            .any(|input| analysis.rule_paths(input, call_set).any(placed))
}

fn has_stack_arguments(backend: &Backend) -> bool {
    let in_any_entry = || argument_analyses(backend).any(|analysis| has_stack(analysis, &CallSet::default()));
    *backend.has_stack_arguments.get_or_init(in_any_entry)
}

fn has_stack(analysis: &Analysis, call_set: &CallSet) -> bool {
    let mut plain = analysis.inputs().iter().filter(|input| input.is_plain());
    plain.any(|input| analysis.rule_paths(input, call_set).any(Trace::uses_stack))
}

/// The answer to a feature test on the type's own rule, if the other answer closes the gap.
fn opening_feature(witness: &Witness<'_>) -> Option<Assumption> {
    let Occurrence { analysis, input, trace, call_set, .. } = witness.occurrence;
    let seen =
        trace.events().filter_map(|event| event.converted).chain([input.value_type()]).collect::<Vec<_>>();
    let own_rules = analysis
        .rules()
        .map(|rule| analysis.program.compiled(rule))
        .filter(|compiled| compiled.condition != Condition::ALWAYS);
    let own_rules = own_rules
        .filter(|compiled| compiled.types.iter().flatten().any(|ty| seen.contains(ty)))
        .collect::<Vec<_>>();
    let guards_own_rule = |answer: &Assumption| {
        own_rules.iter().any(|rule| rule.condition.tests(|test| *test == Condition::Query(answer.query)))
    };
    let closes = |answer: &Assumption| {
        let mut other = witness.call_set.clone();
        other.assume(Assumption { holds: !answer.holds, ..*answer });
        let still_arrives = |last: &PlacedArgument| last.parts[0].value_type == input.value_type();
        let layout = analysis.lay_out(&witness.layout.signature, &other);
        layout.is_some_and(|it| {
            it.arguments.iter().all(PlacedArgument::is_placed)
                && it.arguments.last().is_some_and(still_arrives)
        })
    };
    let open = call_set.assumptions().iter().filter(|answer| analysis.base.answer(answer.query).is_none());
    open.copied().filter(guards_own_rule).find(closes)
}
