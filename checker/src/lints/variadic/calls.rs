//! The distinct ways in which a backend serves variadic calls.

use std::cell::OnceCell;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::PROMOTED_TYPES;
use crate::analysis::{Analysis, Occurrence, Standing};
use crate::backend::Backend;
use crate::call::{Condition, Role, VaList};
use crate::exploration::{CallSet, Input, Kind};
use crate::layout::{Layout, PlacedArgument};
use crate::lints::support::argument_analyses;
use crate::machine::Site;
use crate::span::Name;
use crate::types::{Argument, Flags, FloatFormat, Legalizer, Signature, ValueType};

/// The most ABIs that are tried for one entry convention and one calling convention.
const MAX_ABIS: usize = 8;
/// The most argument registers that are followed.
const MAX_REGISTERS: usize = 64;

/// Variadic calls to one entry convention on one kind of subtarget.
pub(super) struct VariadicCall<'b> {
    pub backend: &'b Backend,
    pub analysis: &'b Analysis,
    pub call_set: CallSet,
    /// The integer as wide as a pointer.
    pub word: ValueType,
    pub legalizer: Legalizer,
    run_of_words: OnceCell<Vec<PlacedArgument>>,
    run_of_doubles: OnceCell<Vec<PlacedArgument>>,
}

/// Those of the C calling convention, unless the settings name another.
pub(super) fn variadic_calls(backend: &Backend) -> impl Iterator<Item = VariadicCall<'_>> {
    variadic_analyses(backend)
        .flat_map(|analysis| calls_to(backend, analysis, [analysis.base.calling_conv.unwrap_or("C".into())]))
}

pub(super) fn variadic_analyses(backend: &Backend) -> impl Iterator<Item = &Analysis> {
    let has_own_entry = argument_analyses(backend)
        .any(|analysis| analysis.entry.role == Role::Variadic && analysis.entry.uses.is_empty());
    let serves = move |analysis: &&Analysis| {
        let entry = &analysis.entry;
        let by_name = entry.standing != Standing::Unseen && (entry.role == Role::Variadic || !has_own_entry);
        let only_receives =
            !entry.uses.is_empty() && entry.uses.iter().all(|used| used.site == Site::FormalArguments);
        by_name
            && !only_receives
            && analysis.settings.va_list != Some(VaList::None)
            && backend.facts.variadics.refused.is_none()
    };
    argument_analyses(backend).filter(serves)
}

/// One for each way in which the rules treat a pointer-sized integer.
pub(super) fn calls_to<'b>(
    backend: &'b Backend,
    analysis: &'b Analysis,
    calling_convs: impl IntoIterator<Item = Name>,
) -> Vec<VariadicCall<'b>> {
    let is_pointer = |input: &Input| input.flags() - Flags::UNNAMED == Flags::POINTER;
    let first = analysis.up_to(Kind::Legal).alone().ending_in(is_pointer).first_occurrences(|_, _| true);
    calling_convs.into_iter().flat_map(|id| calls_under(backend, analysis, &first, id)).collect()
}

fn calls_under<'b>(
    backend: &'b Backend,
    analysis: &'b Analysis,
    first: &[Occurrence<'b>],
    calling_conv: Name,
) -> Vec<VariadicCall<'b>> {
    let mut seen = FxHashSet::default();
    let distinct =
        first.iter().filter(|found| found.call_set.allows_calling_conv(calling_conv)).filter_map(|found| {
            let word = found.input.value_type();
            (!seen.contains(&(found.trace, word))).then_some(())?;
            let call = Condition::All(vec![
                Condition::Variadic,
                Condition::CallingConv(calling_conv),
                found.input.condition.clone(),
            ]);
            let call_set = analysis.narrow(found.call_set, &call, Flags::UNNAMED)?;
            let with_floats = PROMOTED_TYPES.iter().filter_map(|&ty| analysis.lowering.legal.get(ty));
            let call_set = with_floats.fold(call_set, |call_set, legal| {
                call_set.satisfying(&legal.condition, Flags::empty()).unwrap_or(call_set)
            });
            seen.insert((found.trace, word));
            Some((word, call_set))
        });
    distinct
        .take(MAX_ABIS)
        .map(|(word, call_set)| VariadicCall {
            backend,
            analysis,
            word,
            legalizer: analysis.request(&call_set).legalizer(),
            run_of_words: OnceCell::new(),
            run_of_doubles: OnceCell::new(),
            call_set,
        })
        .collect()
}

impl VariadicCall<'_> {
    pub(super) fn lay_out(&self, named: &[Argument], unnamed: &[Argument]) -> Option<Layout> {
        self.analysis.lay_out(
            &Signature { arguments: [named, unnamed].concat(), named: Some(named.len()) },
            &self.call_set,
        )
    }

    pub(super) fn words(&self, count: usize) -> Vec<Argument> {
        vec![self.word.into(); count]
    }

    pub(super) fn va_list(&self) -> Option<VaList> {
        self.analysis.settings.va_list.or(self.backend.facts.variadics.va_start.map(|fact| fact.value))
    }

    /// Whether the backend's own code reads unnamed arguments, in ways that we cannot see.
    pub(super) fn is_read_by_hand(&self) -> bool {
        self.backend.facts.variadics.custom_va_arg.is_some() && self.analysis.settings.va_list.is_none()
    }

    /// The types that C passes after the `...`, the word first.
    pub(super) fn unnamed_types(&self) -> Vec<ValueType> {
        [self.word].into_iter().chain(PROMOTED_TYPES).chain([ValueType::integer(64)]).unique().collect()
    }

    /// The legal scalars, which named arguments and the members of small structs may have.
    pub(super) fn scalar_types(&self) -> impl Iterator<Item = ValueType> + Clone {
        self.legalizer
            .legal
            .iter()
            .copied()
            .filter(|ty| !ty.is_vector() && !ty.is_opaque() && (8..=64).contains(&ty.bits()))
    }

    /// The registers that a run of words gets, the first one named.
    pub(super) fn word_registers(&self) -> Vec<Name> {
        self.run_of_words().iter().flat_map(PlacedArgument::registers).collect()
    }

    pub(super) fn has_stack(&self) -> bool {
        self.run_of_words().iter().any(|argument| argument.stack_offset().is_some())
    }

    /// A named word, then enough unnamed ones to use up their registers.
    pub(super) fn run_of_words(&self) -> &[PlacedArgument] {
        self.run_of_words.get_or_init(|| self.lay_out_run(self.word))
    }

    /// Such a run of words and one of doubles, each with its type.
    pub(super) fn runs_by_bank(&self) -> impl Iterator<Item = (ValueType, &[PlacedArgument])> {
        let double = ValueType::float(FloatFormat::Double);
        let of_doubles = move || (double, &self.run_of_doubles.get_or_init(|| self.lay_out_run(double))[..]);
        std::iter::once((self.word, self.run_of_words())).chain(std::iter::once_with(of_doubles))
    }

    fn lay_out_run(&self, ty: ValueType) -> Vec<PlacedArgument> {
        let runs = [9, 25, MAX_REGISTERS]
            .into_iter()
            .filter_map(|count| self.lay_out(&self.words(1), &vec![ty.into(); count]));
        let is_exhausted =
            |run: &Layout| run.arguments.last().is_some_and(|last| last.registers().next().is_none());
        runs.find_or_last(is_exhausted).map_or_else(Vec::new, |run| run.arguments)
    }

    /// The shortest call whose unnamed argument is in a register.
    pub(super) fn unnamed_in_register(&self) -> Option<Layout> {
        let layouts =
            self.unnamed_types().into_iter().filter_map(|ty| self.lay_out(&self.words(1), &[ty.into()]));
        layouts.into_iter().find(|layout| layout.arguments[1].registers().next().is_some())
    }
}
