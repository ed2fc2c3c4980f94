//! Both sides of the C calls that no explored convention accounts for: those placed by C++ or by hand.

use itertools::Itertools;

use super::comparison::{Arity, RUN, difference_among};
use crate::assignment::Sides;
use crate::backend::{Backend, Wish};
use crate::call::Condition;
use crate::config::Settings;
use crate::cpp::Stop;
use crate::exploration::CallSet;
use crate::finding::Finding;
use crate::lints::Lint;
use crate::machine::Site;
use crate::machine::facts::ConventionUse;
use crate::types::Flags;

const SITES: [Site; 2] = [Site::FormalArguments, Site::CallOperands];

/// Of variadic calls, only what other calls do not show.
pub(super) fn mismatches(lint: &Lint, backend: &Backend, arity: Arity) -> Vec<Finding> {
    let uses_in = |call_set: &CallSet| {
        let holds =
            |used: &&ConventionUse| SITES.contains(&used.site) && call_set.holds_by_default(&used.condition);
        backend.facts.uses.iter().positions(|used| holds(&used)).collect_vec()
    };
    let is_explored = |uses: &[usize]| {
        let uses = uses.iter().map(|&index| &backend.facts.uses[index]);
        let is_whole = |used: &ConventionUse| {
            !used.is_partial && backend.target.convention_named(&used.convention).is_some()
        };
        uses.clone().all(is_whole) && uses.map(|used| used.site).unique().count() == SITES.len()
    };
    let calls = backend.machines.list.iter().enumerate().filter_map(|(index, instance)| {
        let call = |arity: Condition| {
            let terms = vec![backend.machines.only(index).into(), Condition::CallingConv("C".into()), arity];
            CallSet::default().satisfying(&Condition::All(terms), Flags::empty())
        };
        let fixed = call(!Condition::Variadic)?;
        let call_set = if arity == Arity::Fixed { fixed.clone() } else { call(Condition::Variadic)? };
        let uses = uses_in(&call_set);
        let is_new = !is_explored(&uses) || uses != uses_in(&fixed);
        is_new.then(|| (uses, instance.data_layout().pointer_bits(0), call_set))
    });
    let calls = calls.unique_by(|(uses, bits, _)| (uses.clone(), *bits));
    calls.filter_map(|(_, _, call_set)| mismatch(lint, backend, &call_set, arity)).collect()
}

fn mismatch(lint: &Lint, backend: &Backend, call_set: &CallSet, arity: Arity) -> Option<Finding> {
    let setup = backend.setup_in(call_set, false).ok()?;
    let sides = Sides { request: setup.request(), instance: setup.instance()? };
    let compare = |arity| difference_among(sides, SITES.map(Into::into), arity, [sides.word()].into_iter());
    let found = compare(arity).filter(|_| arity == Arity::Fixed || compare(Arity::Fixed).is_none())?;
    let [callee, caller] = SITES.map(|site| sides.run(site, &found.layouts[0].signature).function);
    let finding = found.report(lint, caller?.span).label(callee?.span, "the callee's side");
    Some(finding.help("place the values in the same way on both sides, after the same reserved stack"))
}

/// A result that `CanLowerReturn` lets through, and at which `LowerReturn` aborts though no rule gives up on it.
pub(super) fn accepted_and_refused(lint: &Lint, backend: &Backend) -> Option<Finding> {
    let check = backend.facts.can_lower_return?;
    let setup =
        backend.setup_for(&Wish { is_results: true, ..Wish::default() }, &Settings::default()).ok()?;
    let sides = Sides { request: setup.request(), instance: setup.instance()? };
    [Arity::Fixed, Arity::AllNamed].into_iter().find_map(|arity| {
        let abort = |count: usize| {
            let run = sides.run(Site::Return, &arity.run_of(sides.word(), count));
            let is_by_rules = run.state.as_ref().is_some_and(|state| !state.entered.is_empty());
            match *run.stop.as_ref()? {
                Stop::Abort { span, .. } if !is_by_rules || arity != Arity::Fixed => span,
                _ => None,
            }
        };
        abort(RUN)?;
        let (count, span) = (1..=RUN).find_map(|count| Some((count, abort(count)?))).filter(|it| it.0 > 1)?;
        let of_function = if arity == Arity::Fixed { "" } else { " from a variadic function" };
        let message = format!(
            "this accepts a result of {count} × {}{of_function}, but `LowerReturn` aborts at it",
            sides.word()
        );
        let finding = lint.at(check, message).label(span, "it aborts here");
        Some(finding.help("return false for it, so that it goes through a hidden pointer"))
    })
}
