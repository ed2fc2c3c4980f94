//! Calls to the conventions that are written wholly in C++. These cannot be explored rule by rule,
//! so each is run through the lowering with runs of every kind of legal type.

use itertools::Itertools;
use rayon::prelude::*;

use super::{Backend, Setup};
use crate::call::Condition;
use crate::exploration::{CallSet, GENERAL_CALLING_CONVS};
use crate::layout::{Layout, Place, PlacedPart, TraceStep};
use crate::machine::Site;
use crate::machine::facts::{ConventionUse, class_of};
use crate::parallel;
use crate::types::{Flags, Signature, ValueType};

/// Lengths of a run, up to one that uses up any registers and goes on to the stack.
const ARGUMENT_RUNS: [usize; 4] = [9, 18, 27, 48];
/// Too many results are demoted, and then show nothing.
const RESULT_RUNS: [usize; 2] = [2, 1];

#[derive(Debug)]
pub(crate) struct NativeRun {
    pub layout: Layout,
    pub call_set: CallSet,
}

/// A part that C++ has placed, or has given up on.
#[derive(Clone, Copy)]
pub(crate) struct Placing<'b> {
    pub run: &'b NativeRun,
    /// Of its argument.
    pub index: usize,
    pub part: &'b PlacedPart,
    pub step: &'b TraceStep,
}

impl Placing<'_> {
    /// The run up to this argument.
    pub(crate) fn witness(&self) -> Layout {
        let mut layout = self.run.layout.clone();
        layout.arguments.truncate(self.index + 1);
        layout.signature.arguments.truncate(self.index + 1);
        let end = |part: &PlacedPart| {
            if let Place::Stack { offset, size } = part.place { offset + size } else { 0 }
        };
        Layout {
            stack_size: layout.parts().map(end).fold(layout.stack_start, u64::max),
            burned: Vec::new(),
            ..layout
        }
    }
}

impl Backend {
    pub(crate) fn native_runs(&self) -> &[NativeRun] {
        parallel::without_waiting::<Vec<_>>(&self.native_runs, || {
            let is_native = |used: &&ConventionUse| {
                let is_callers_own = used.site == Site::CallOperands
                    && self
                        .facts
                        .uses
                        .iter()
                        .all(|it| it.convention != used.convention || it.site == used.site);
                (is_callers_own || matches!(used.site, Site::FormalArguments | Site::Return))
                    && !used.is_partial
                    && self.target.convention_named(&used.convention).is_none()
            };
            let native =
                self.facts.uses.iter().filter(is_native).map(|used| (used.site, used.condition.clone()));
            let of_rules = self.facts.uses.iter().filter(|used| used.site == Site::FormalArguments);
            let by_hand = self.facts.places_by_hand.then(|| {
                (
                    Site::FormalArguments,
                    Condition::All(of_rules.map(|used| !used.condition.clone()).collect()),
                )
            });
            let calls =
                native.chain(by_hand).flat_map(|(site, when)| self.calls_to(site, &when)).collect_vec();
            let run = |(is_results, ty, call_set): (bool, ValueType, CallSet)| {
                Some(NativeRun {
                    layout: run_of(&self.setup_in(&call_set, is_results).ok()?, ty, is_results, &call_set)?,
                    call_set,
                })
            };
            calls.into_par_iter().with_max_len(1).filter_map(run).collect()
        })
    }

    pub(crate) fn native_placings(&self) -> impl Iterator<Item = Placing<'_>> {
        self.native_runs().iter().flat_map(|run| {
            let parts = run
                .layout
                .arguments
                .iter()
                .enumerate()
                .flat_map(|(index, it)| it.parts.iter().map(move |it| (index, it)));
            let placings = parts.filter_map(move |(index, part)| {
                Some(Placing { run, index, part, step: part.trace.last()? })
            });
            placings.filter(|it| self.target.convention_named(&it.step.convention).is_none())
        })
    }

    /// Each scalar and one vector of each class, on the first machine of each width that has it.
    fn calls_to(&self, site: Site, when: &Condition) -> Vec<(bool, ValueType, CallSet)> {
        let call_on = |index: usize| {
            GENERAL_CALLING_CONVS.into_iter().find_map(|id| {
                let terms = [
                    self.machines.only(index).into(),
                    Condition::CallingConv(id.into()),
                    if site == Site::CallOperands { Condition::Variadic } else { !Condition::Variadic },
                    when.clone(),
                ];
                CallSet::default().satisfying(&Condition::All(terms.into()), Flags::empty())
            })
        };
        let types_on = |(index, call_set): (usize, CallSet)| match self.machines.list.get(index) {
            Some(instance) => {
                let bits = instance.data_layout().pointer_bits(0);
                instance
                    .properties
                    .legal
                    .iter()
                    .map(|it| (bits, it.0.value, class_of(it.1), call_set.clone()))
                    .collect_vec()
            }
            None => {
                let legal = self.facts.legal_types.iter();
                legal
                    .filter_map(|it| {
                        Some((0, it.ty, it.class, call_set.satisfying(&it.condition, Flags::empty())?))
                    })
                    .collect()
            }
        };
        let calls = (0..self.machines.list.len().max(1)).filter_map(|index| Some((index, call_on(index)?)));
        let types = calls
            .flat_map(types_on)
            .filter(|it| !it.1.is_opaque() && (!it.1.is_vector() || it.1.element.bits() > 1));
        let distinct =
            types.unique_by(|&(bits, ty, class, _)| (bits, class, (!ty.is_vector()).then_some(ty)));
        distinct.map(|(_, ty, _, call_set)| (site == Site::Return, ty, call_set)).collect()
    }
}

fn run_of(setup: &Setup<'_>, ty: ValueType, is_results: bool, call_set: &CallSet) -> Option<Layout> {
    let named = (call_set.is_variadic == Some(true)).then_some(1);
    let lay_out =
        |&count: &usize| setup.lay_out(&Signature { arguments: vec![ty.into(); count], named }).ok();
    match is_results {
        true => RESULT_RUNS.iter().filter_map(lay_out).find(|layout| !layout.is_demoted),
        false => {
            let has_run_out =
                |it: &Layout| it.arguments.last().is_some_and(|last| last.registers().next().is_none());
            // Floats and vectors often go on to the integer registers.
            let skipped = if ty.is_vector() { 2 } else { usize::from(ty.is_float()) };
            ARGUMENT_RUNS[skipped..].iter().filter_map(lay_out).find_or_last(has_run_out)
        }
    }
}
