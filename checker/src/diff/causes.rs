//! Groups differences by their cause, and puts first the witness that most users would meet.

use itertools::Itertools;

use super::machines::OnMachine;
use super::passing::Calls;
use super::versions::Versions;
use super::{Both, Difference};
use super::{Change, Comparison};
use crate::layout::{Layout, Place, PlacedArgument, PlacedPart};
use crate::span::Name;
use crate::types::{Flags, IrType};
use indexmap::IndexMap;
use rayon::prelude::*;

/// A difference, and the index of its machine among the shared ones.
pub(super) type Found = (usize, Difference);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cause {
    is_results: bool,
    /// The first rules, or lines of C++, on the way to the difference that do not read alike.
    steps: Option<Both<Option<String>>>,
    /// The kind of value, where the steps are no rules and so serve for any.
    kind: Option<[bool; 3]>,
}

impl Calls<'_> {
    pub(super) fn cause(&self, both: &Difference) -> Cause {
        let (old, new) = (&both.old.arguments, &both.new.arguments);
        let changed = self
            .first_change(both)
            .and_then(|index| Some((index, self.first_changed_part(old.get(index)?, &new[index])?)));
        let Some((index, part)) = changed.filter(|_| both.old.is_demoted == both.new.is_demoted) else {
            return Cause { is_results: both.old.is_results, steps: None, kind: None };
        };
        let parts = [old, new].map(|all| {
            all[..index].iter().flat_map(|it| &it.parts).chain(all[index].parts.iter().take(part + 1)).rev()
        });
        let first_unlike = parts[0].clone().zip(parts[1].clone()).find_map(|(old, new)| {
            let [old, new] = [self.steps(0, old), self.steps(1, new)];
            let only_in = |own: &[(String, bool)], other: &[(String, bool)]| {
                own.iter().find(|it| !other.contains(it)).cloned()
            };
            Some([only_in(&old, &new), only_in(&new, &old)]).filter(|both| both.iter().any(Option::is_some))
        });
        let is_of_rules = first_unlike.as_ref().is_some_and(|both| both.iter().flatten().all(|step| step.1));
        let kind =
            parts[0].clone().next().filter(|_| !is_of_rules).map(|PlacedPart { value_type: ty, .. }| {
                [
                    ty.is_vector(),
                    ty.is_float() && !ty.is_vector(),
                    old[index].argument.attributes.contains(Flags::BY_VAL),
                ]
            });
        Cause {
            is_results: both.old.is_results,
            steps: first_unlike.map(|both| both.map(|it| Some(it?.0))),
            kind,
        }
    }

    /// The text of each step, and whether it is a rule. The last comes first, since the rules that
    /// delegate differ from one machine to the next and seldom hold the cause.
    fn steps(&self, side: usize, part: &PlacedPart) -> Vec<(String, bool)> {
        let backend = self.versions.backends[side];
        let text = |span| [backend.text(span), backend.cpp.text(span)].concat().split_whitespace().collect();
        part.trace
            .iter()
            .rev()
            .map(|step| (text(step.rule), backend.file(step.rule.file).is_some()))
            .collect()
    }
}

/// Least for a call that works on both sides, in C, with no assumption, attribute or vector.
fn rarity(Difference { old, new }: &Difference) -> impl Ord + use<> {
    let fails = |layout: &Layout| layout.parts().any(|part| part.place == Place::Unassigned);
    let arguments = || old.signature.arguments.iter();
    let is_scalar = |ty: &IrType| {
        matches!(ty, IrType::Value(ty) if !ty.is_vector()) || matches!(ty, IrType::Pointer { .. })
    };
    (
        &*old.calling_conv != "C",
        fails(old) || fails(new),
        old.assumed.iter().filter(|it| it.holds).count(),
        arguments().any(|it| !it.attributes.is_empty()),
        arguments().any(|it| !is_scalar(&it.ty)),
        (old.signature.named.is_some(), old.signature.named == Some(0)),
        old.is_results,
    )
}

/// Least for the fewest parts, and then for values that are not split.
fn length(Difference { old, .. }: &Difference) -> impl Ord + use<> {
    let parts = old.parts().count().max(old.arguments.len());
    let is_float = |it: &PlacedArgument| matches!(it.argument.ty, IrType::Value(ty) if ty.is_float());
    (parts, parts - old.arguments.len(), old.arguments.iter().filter(|it| is_float(it)).count())
}

pub(super) fn entry(all: &mut Vec<Comparison>, [old, new]: Both<Name>) -> &mut Comparison {
    let index = all.iter().position(|it| [it.old, it.new] == [old, new]).unwrap_or_else(|| {
        all.push(Comparison { old, new, differences: Vec::new(), doubts: Vec::new() });
        all.len() - 1
    });
    &mut all[index]
}

/// One for each cause. Each convention is left with the differences that stand for its causes.
pub(super) fn changes(
    versions: &Versions<'_>,
    machines: &[OnMachine<'_>],
    mut found: Vec<Found>,
    conventions: &mut Vec<Comparison>,
) -> Vec<Change> {
    let index_of = |it: &Difference| {
        machines.iter().position(|on| Some(&on.machine) == it.new.machine.as_ref()).unwrap_or(0)
    };
    found
        .extend(conventions.iter_mut().flat_map(|it| it.differences.drain(..)).map(|it| (index_of(&it), it)));
    found.sort_by_cached_key(|(machine, it)| (rarity(it), *machine, length(it)));
    let mut by_cause: IndexMap<_, Vec<Found>> = IndexMap::new();
    let mut details = Vec::new();
    for (machine, both) in found {
        let names = Some([both.old.convention, both.new.convention]);
        let setups = machines[machine]
            .calls(both.role(), both.old.calling_conv)
            .is_none()
            .then(|| versions.setups(names, false, &machines[machine].machine).ok())
            .flatten();
        let by_name = setups.as_ref().map(|setups| Calls::new(versions, setups, both.old.calling_conv));
        let calls = by_name.or_else(|| machines[machine].calls(both.role(), both.old.calling_conv));
        let same = by_cause.entry(calls.as_ref().map(|it| it.cause(&both))).or_default();
        details.extend(same.is_empty().then(|| calls.map(|it| it.details(&both)).unwrap_or_default()));
        same.push((machine, both));
    }
    let change = |((cause, mut all), details): ((_, Vec<Found>), _)| {
        let calling_conv = all[0].1.old.calling_conv;
        all.retain(|it| it.1.old.calling_conv == calling_conv);
        let shows_it = |&(index, on): &(usize, &OnMachine<'_>)| {
            let replays = |(_, witness): &Found| {
                let calls = on.calls(witness.role(), witness.old.calling_conv)?;
                Some(calls.cause(&calls.difference(&witness.old.signature)?))
            };
            all.iter().any(|it| it.0 == index)
                || all.iter().unique_by(|it| it.0).take(3).any(|it| replays(it) == cause)
        };
        let real = machines.iter().enumerate().filter(|it| !it.1.machine.is_empty());
        let machines = real.filter(shows_it).map(|it| it.1.machine.clone()).collect();
        Change { difference: all.swap_remove(0).1, details, machines }
    };
    let changes: Vec<Change> =
        by_cause.into_iter().zip(details).collect_vec().into_par_iter().map(change).collect();
    for Change { difference, .. } in &changes {
        entry(conventions, [difference.old.convention, difference.new.convention])
            .differences
            .push(difference.clone());
    }
    changes
}

pub(super) fn stack_alignments(machines: &[OnMachine<'_>]) -> Vec<Change> {
    let mut changes: Vec<Change> = Vec::new();
    for (on, change) in machines.iter().filter_map(|on| Some((on, on.stack_alignment()?))) {
        let index = changes.iter().position(|it| it.details == change.details).unwrap_or(changes.len());
        changes.extend((index == changes.len()).then_some(change));
        changes[index].machines.extend(Some(on.machine.clone()).filter(|it| !it.is_empty()));
    }
    changes
}
