//! The shortest call on which two sides disagree.

use crate::finding::{Finding, Level};
use crate::lints::Lint;
use crate::lints::support::phrases::under_calling_conv;
use crate::span::Span;
use itertools::Itertools;
use rayon::prelude::*;

use crate::assignment::Sides;
use crate::layout::{Layout, Place, PlacedArgument};
use crate::machine::{Side, Site};
use crate::types::{Direction, Signature, ValueType};

/// Enough values of one type to use up its registers and go on to the stack.
pub(super) const RUN: usize = 34;
/// Enough on most machines, and so tried first.
const SHORT_RUN: usize = 10;
const MAX_TYPES: usize = 8;

/// Which of a call's values have names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arity {
    Fixed,
    OneNamed,
    /// It is variadic, and nothing follows the `...`.
    AllNamed,
}

/// What a run of values of one type shows.
#[derive(Clone, Copy, PartialEq)]
enum Trial {
    /// After so many values.
    DiffersAt(usize),
    /// Even on the stack.
    Agrees,
    TooShort,
}

/// Two layouts of one signature, which differ in their last value.
pub(super) struct Disagreement {
    pub layouts: [Layout; 2],
    /// If not, they are two stack slots, and it is a guess that both sides count from one place.
    pub is_proved: bool,
}

impl Disagreement {
    /// For a callee's layout and a caller's.
    pub(super) fn report(self, lint: &Lint, span: Span) -> Finding {
        let [callee, caller] = self.layouts;
        let number = callee.arguments.len();
        let [here, there] = [&callee, &caller].map(|layout| layout.arguments[number - 1].places());
        let (ty, under) = (&callee.signature.arguments[number - 1], under_calling_conv(&callee));
        let of_call = if callee.signature.named.is_some() { " of a variadic call" } else { "" };
        let message = match callee.is_results {
            true => format!(
                "the callee leaves result {number} ({ty}) in {here}, but the caller takes it from {there}{under}"
            ),
            false => format!(
                "the caller puts argument {number} ({ty}){of_call} in {there}, but the callee looks in {here}{under}"
            ),
        };
        let finding = lint.at(span, message).shown_by(callee);
        if self.is_proved {
            finding
        } else {
            finding.level(Level::Warning).assuming("that both offsets count from one place")
        }
    }
}

impl Arity {
    pub(super) fn run_of(self, ty: ValueType, count: usize) -> Signature {
        let named = match self {
            Self::Fixed => None,
            Self::OneNamed => Some(1),
            Self::AllNamed => Some(count),
        };
        Signature { arguments: vec![ty.into(); count], named }
    }
}

pub(super) fn shortest_difference(sides: Sides<'_>, pair: [Side; 2], arity: Arity) -> Option<Disagreement> {
    let legal = sides.request.legalizer().legal;
    let types = legal.iter().copied().filter(|ty| !ty.is_opaque()).sorted_by_key(|ty| ty.is_vector());
    difference_among(sides, pair, arity, types.take(MAX_TYPES))
}

pub(super) fn difference_among(
    sides: Sides<'_>,
    pair: [Side; 2],
    arity: Arity,
    types: impl Iterator<Item = ValueType>,
) -> Option<Disagreement> {
    let counts_gaps = is_callee_and_caller(pair);
    let is_known = |it: &PlacedArgument| {
        let is_gap = || it.parts.iter().all(|part| part.place == Place::Unassigned && !part.trace.is_empty());
        !it.parts.is_empty() && (it.is_placed() || counts_gaps && is_gap())
    };
    let lay_out = |ty: ValueType, count: usize| {
        let on = |side| sides.lay_out(side, &arity.run_of(ty, count)).filter(|it| !it.is_refused());
        Some([on(pair[0]).filter(|it| it.arguments.iter().any(is_known))?, on(pair[1])?])
    };
    // One side may put a value in more places than the other looks in.
    let is_within = |a: &PlacedArgument, b: &PlacedArgument| {
        a.parts.len() < b.parts.len()
            && a.parts.iter().all(|own| b.parts.iter().any(|it| it.to_string() == own.to_string()))
    };
    let differs = |(a, b): (&PlacedArgument, &PlacedArgument)| {
        [a, b].into_iter().all(is_known)
            && !(a.places() == b.places() || is_within(a, b) || is_within(b, a))
            && !(pair[0].selector != pair[1].selector && are_views_of_one_register(sides, [a, b]))
    };
    let first_difference = |[a, b]: &[Layout; 2]| a.arguments.iter().zip(&b.arguments).position(differs);
    let is_for_arguments = pair[0].site.direction() == Direction::Arguments;
    let try_run = |ty: ValueType, count: usize| {
        let Some(layouts) = lay_out(ty, count) else { return Trial::TooShort };
        let mut last_two = layouts[0].arguments.iter().rev().take(2);
        match first_difference(&layouts) {
            Some(index) => Trial::DiffersAt(index + 1),
            None if is_for_arguments && last_two.all(|it| it.stack_offset().is_some()) => Trial::Agrees,
            None => Trial::TooShort,
        }
    };
    let judge = |(count, ty): (usize, ValueType)| {
        let layouts = lay_out(ty, count).filter(|layouts| first_difference(layouts) == Some(count - 1))?;
        Some(Disagreement { is_proved: are_slots_apart(sides, pair, &layouts)?, layouts })
    };
    let (mut undecided, mut guess) = (types.collect_vec(), None);
    // Too many results are demoted, and then show nothing.
    for &count in if is_for_arguments { &[SHORT_RUN, RUN][..] } else { &[1, 2, 3, 4] } {
        let trials: Vec<_> = undecided.par_iter().map(|&ty| (try_run(ty, count), ty)).collect();
        let found = trials.iter().filter_map(|&(trial, ty)| match trial {
            Trial::DiffersAt(count) => Some((count, ty)),
            _ => None,
        });
        let best = found.sorted_by_key(|it| it.0).filter_map(judge).find_or_first(|it| it.is_proved);
        if best.as_ref().is_some_and(|it| it.is_proved) {
            return best;
        }
        guess = guess.or(best);
        undecided = trials.into_iter().filter(|it| it.0 == Trial::TooShort).map(|it| it.1).collect();
    }
    guess
}

/// A selector may widen a value further, and so name the register around the other's.
fn are_views_of_one_register(sides: Sides<'_>, arguments: [&PlacedArgument; 2]) -> bool {
    let target = &sides.request.program.target;
    let units = arguments.map(|it| match it.parts.iter().exactly_one().ok()?.place {
        Place::Register(name) => Some(&target[*target.register_ids.get(&name)?].units),
        _ => None,
    });
    matches!(units, [Some(a), Some(b)] if a.is_subset(b) || b.is_subset(a))
}

fn is_callee_and_caller(pair: [Side; 2]) -> bool {
    pair.map(|side| side.site) == [Site::FormalArguments, Site::CallOperands]
}

/// A side may add an amount of its own to the convention's offset, and so make up for a difference.
/// Gives whether it is proved that the difference stays, or `None` if it may well not.
fn are_slots_apart(sides: Sides<'_>, pair: [Side; 2], layouts: &[Layout; 2]) -> Option<bool> {
    let offsets = layouts.each_ref().map(|layout| layout.arguments.last()?.stack_offset());
    let ([Some(first), Some(second)], signature) = (offsets, &layouts[0].signature) else {
        return Some(true);
    };
    let are_kept = pair.map(|side| sides.keeps_offset(side, signature));
    if are_kept == [true; 2] {
        return Some(true);
    }
    is_callee_and_caller(pair).then_some(())?;
    let (read, written) =
        (sides.bytes_moved(pair[0].site, signature)?.value, sides.bytes_moved(pair[1].site, signature));
    let is_shifted_alike =
        written.as_ref().is_some_and(|it| it.value.start - second as i64 == read.start - first as i64);
    let size = layouts[1].parts().last()?.location_type.store_size();
    let written = written.map_or(second as i64..(second + size) as i64, |it| it.value);
    (read.end <= written.start || written.end <= read.start).then_some(is_shifted_alike)
}

/// Runs of words as results, from one on, up to the first that is demoted or has no place.
pub(super) fn first_overflow(sides: Sides<'_>, side: Side) -> Option<Layout> {
    let lay_out = |count: usize| {
        sides.lay_out(side, &Signature { arguments: vec![sides.word().into(); count], named: None })
    };
    let overflows =
        |layout: &Layout| layout.is_demoted || !layout.arguments.iter().all(PlacedArgument::is_placed);
    let fitting =
        (1..=RUN).collect_vec().partition_point(|&count| lay_out(count).is_some_and(|it| !overflows(&it)));
    lay_out(fitting + 1).filter(overflows)
}
