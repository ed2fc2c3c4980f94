//! Which convention serves which part of a call, and when.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::{ConventionUse, PerMachine};
use crate::call::{Call, Condition};
use crate::cpp::Stop;
use crate::cpp::host::{Context, Conventions, Entered};
use crate::machine::instance::PlainCall;
use crate::machine::{Extent, Instance, Lowered, Lowering, Overrides, Site};
use crate::span::{Name, Spanned};
use crate::state::{CallState, Location, Storage};
use crate::types::{Flags, Part, Signature, ValueType};

/// Stands for every generated convention, so that facts outlast an edit to the rules.
pub(crate) struct OnStack;

impl Conventions for OnStack {
    fn assign(
        &self,
        _: Name,
        part: Part,
        state: &mut CallState<'_>,
        _: &mut Context<'_>,
    ) -> Result<bool, Stop> {
        let storage = Storage::Stack(state.allocate_stack(16, 1));
        state.locations.push(Location::of(&part, storage));
        Ok(false)
    }
}

/// Lowers values of these types. A variadic call has the last one after its `...`.
pub(crate) fn probe(
    instance: &Instance,
    site: Site,
    types: &[&str],
    extent: Extent,
    call: &mut dyn Call,
) -> Lowered {
    let mut arguments = types.iter().filter_map(|name| ValueType::from_name(name)).map_into().collect_vec();
    let named = (site == Site::CallOperands && call.is_variadic()).then_some(arguments.len());
    if named.is_some() {
        arguments.extend(arguments.last().cloned());
    }
    // A sketch may add no register class.
    let word = [ValueType::integer(32)];
    let legal =
        instance.properties.legal.iter().all(|it| !it.0.value.is_scalar_integer()).then_some(&word[..]);
    let (signature, overrides) =
        (&Signature { arguments, named }, Overrides { legal, ..Overrides::default() });
    instance.lower(
        Lowering { side: site.into(), signature, conventions: &OnStack, overrides, forced: None, extent },
        call,
    )
}

#[derive(Clone)]
struct Seen {
    entered: Vec<Entered>,
    reserved: Option<Spanned<u64>>,
    is_unknown: bool,
    is_placed: bool,
}

impl Seen {
    fn of(lowered: Lowered) -> Self {
        let is_unknown = lowered.state.is_none() && matches!(lowered.stop, Some(Stop::Unknown { .. }));
        let is_placed = lowered.state.is_some() || lowered.by_hand.iter().any(|places| !places.is_empty());
        let Some(state) = lowered.state else {
            return Self { entered: Vec::new(), reserved: None, is_unknown, is_placed };
        };
        let reserved = state.stack_start.filter(|&bytes| bytes > 0).zip(state.last_reservation);
        Self {
            entered: [state.entered, lowered.also_entered].concat(),
            reserved: reserved.map(|(value, span)| Spanned { value, span }),
            is_unknown,
            is_placed,
        }
    }

    /// How a convention was entered, and whether it saw only what another passed on.
    fn find(&self, name: Name) -> Option<(&Entered, bool)> {
        let (index, own) = self.entered.iter().find_position(|it| it.convention.value == name)?;
        let overlaps = |it: &Entered| it.saw_named && own.saw_named || it.saw_unnamed && own.saw_unnamed;
        Some((own, own.is_nested || self.entered[..index].iter().any(overlaps)))
    }
}

pub(crate) struct Uses {
    pub uses: Vec<ConventionUse>,
    pub is_complete: bool,
    pub places_by_hand: bool,
}

pub(crate) fn read(instances: &[Arc<Instance>], mentioned: &[Spanned<Name>]) -> Uses {
    let (mut uses, mut is_complete, mut places_by_hand) = (Vec::<ConventionUse>::new(), true, false);
    let see_at = |site: Site| {
        move |instance: &Instance, call: &mut dyn Call| {
            Seen::of(probe(instance, site, &["i32"], Extent::Choice, call))
        }
    };
    let sites = [Site::FormalArguments, Site::CallOperands, Site::Return];
    let by_site: Vec<_> =
        sites.into_par_iter().map(|site| (site, Some(PerMachine::of(instances, see_at(site))))).collect();

    for (site, per_machine) in by_site.into_iter().chain([(Site::CallResult, None)]) {
        let see = see_at(site);
        // The results of a call come after all the rest of its lowering, and seldom show anything new.
        let is_new = |name: Name| uses.iter().all(|used| used.convention != name);
        let is_awaited = |it: &Spanned<Name>| is_new(it.value) && instances[0].is_in_lowering(it.span);
        let shows_more = || {
            let widths = instances.iter().unique_by(|it| it.pointer_bits()).cloned().collect_vec();
            let runs = PerMachine::of(&widths, see);
            runs.results().flat_map(|seen| &seen.entered).any(|it| is_new(it.convention.value))
        };
        let is_returned =
            |name: Name| uses.iter().any(|used| used.site == Site::Return && used.convention == name);
        let takes_otherwise = || {
            see(&instances[0], &mut PlainCall::default())
                .entered
                .iter()
                .any(|it| !is_returned(it.convention.value))
        };
        if site == Site::CallResult
            && !(mentioned.iter().any(is_awaited) && shows_more())
            && !takes_otherwise()
        {
            break;
        }
        let per_machine = per_machine.unwrap_or_else(|| PerMachine::of(instances, see));
        is_complete &= site == Site::CallResult
            || per_machine.is_complete() && !per_machine.results().any(|seen| seen.is_unknown);
        places_by_hand |= per_machine.results().any(|seen| seen.is_placed && seen.entered.is_empty());
        let entered = per_machine
            .results()
            .flat_map(|seen| &seen.entered)
            .map(|it| it.convention)
            .unique_by(|it| it.value);
        let candidates = entered.cartesian_product([false, true]).collect_vec().into_par_iter();
        uses.par_extend(
            candidates
                .filter_map(|(convention, is_partial)| use_of(&per_machine, site, convention, is_partial)),
        );
    }
    Uses { uses, is_complete, places_by_hand }
}

fn use_of(
    per_machine: &PerMachine<Seen>,
    site: Site,
    convention: Spanned<Name>,
    is_partial: bool,
) -> Option<ConventionUse> {
    let own = |seen: &Seen| seen.find(convention.value).filter(|it| it.1 == is_partial).map(|it| *it.0);
    per_machine.results().find_map(own)?;
    let named = per_machine.condition(|seen| own(seen).is_some_and(|it| it.saw_named));
    let unnamed = || per_machine.condition(|seen| own(seen).is_some_and(|it| it.saw_unnamed));
    let is_alike = |seen: &Seen| {
        own(seen).is_none_or(|it| {
            it.saw_named && it.saw_unnamed == seen.entered.iter().any(|other| other.saw_unnamed)
        })
    };
    let flag = Condition::Flag(Flags::UNNAMED);
    let condition = if per_machine.results().all(is_alike) {
        named
    } else {
        (!flag.clone()).and(named).or(flag.and(unnamed()))
    };
    let amounts = per_machine
        .results()
        .filter(|seen| own(seen).is_some())
        .map(|seen| seen.reserved)
        .unique_by(|it| it.map(|it| it.value));
    let amounts = amounts.collect_vec();
    let when = |bytes: Spanned<u64>| match amounts.len() {
        1 => Condition::ALWAYS,
        _ => per_machine.condition(|seen| seen.reserved.is_some_and(|it| it.value == bytes.value)),
    };
    let stack_start = amounts.iter().flatten().map(|&bytes| (when(bytes), bytes)).collect();
    let Spanned { value: convention, span } = convention;
    (condition != Condition::NEVER).then_some(ConventionUse {
        convention,
        site,
        condition,
        stack_start,
        is_partial,
        span,
    })
}
