//! The shortest call on which two sides disagree.

use itertools::Itertools;

use crate::assignment::Sides;
use crate::layout::{Layout, PlacedArgument};
use crate::machine::Side;
use crate::types::{Direction, Signature, ValueType};

/// Enough values of one type to use up its registers and go on to the stack.
const RUN: usize = 34;
const MAX_TYPES: usize = 8;

/// Two layouts of one signature, which differ in their last value. A variadic one has one named value.
pub fn shortest_difference(sides: Sides<'_>, pair: [Side; 2], is_variadic: bool) -> Option<[Layout; 2]> {
    let lay_out = |ty: ValueType, count: usize| {
        let signature = Signature { arguments: vec![ty.into(); count], named: is_variadic.then_some(1) };
        let [first, second] = pair.map(|side| sides.lay_out(side, &signature));
        Some([first?, second?])
    };
    let differs = |(a, b): (&PlacedArgument, &PlacedArgument)| {
        [a, b].iter().all(|it| it.is_placed() && !it.parts.is_empty()) && a.places() != b.places()
    };
    let first_difference = |[a, b]: &[Layout; 2]| a.arguments.iter().zip(&b.arguments).position(differs);
    // Too many results are demoted, and then show nothing.
    let counts = if pair[0].site.direction() == Direction::Arguments { &[RUN][..] } else { &[1, 2, 3, 4] };
    let legal = sides.request.legalizer().legal;
    let types = legal.iter().copied().filter(|ty| !ty.is_opaque()).sorted_by_key(|ty| ty.is_vector());
    let runs = types.take(MAX_TYPES).cartesian_product(counts);
    let found = runs.filter_map(|(ty, &count)| Some((first_difference(&lay_out(ty, count)?)? + 1, ty)));
    let (count, ty) = found.min_by_key(|it| it.0)?;
    let layouts = lay_out(ty, count).filter(|layouts| first_difference(layouts) == Some(count - 1))?;
    let is_on_stack = layouts.iter().all(|layout| layout.arguments[count - 1].stack_offset().is_some());
    (!is_on_stack || pair.iter().all(|&side| sides.keeps_offset(side, &layouts[0].signature)))
        .then_some(layouts)
}

/// Runs of words as results, from one on, up to the first that is demoted or has no place.
pub fn first_overflow(sides: Sides<'_>, side: Side) -> Option<Layout> {
    let lay_out = |count: usize| {
        sides.lay_out(side, &Signature { arguments: vec![sides.word().into(); count], named: None })
    };
    let overflows =
        |layout: &Layout| layout.is_demoted || !layout.arguments.iter().all(PlacedArgument::is_placed);
    let fitting =
        (1..=RUN).collect_vec().partition_point(|&count| lay_out(count).is_some_and(|it| !overflows(&it)));
    lay_out(fitting + 1).filter(overflows)
}
