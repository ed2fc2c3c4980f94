//! The distinct ways in which a backend serves variadic calls.

use std::cell::OnceCell;

use itertools::Itertools;

use super::PROMOTED_TYPES;
use crate::backend::Backend;
use crate::call::{Condition, Role, VaList};
use crate::exploration::{Input, Kind, World};
use crate::layout::{Layout, PlacedArgument};
use crate::lints::support::argument_surveys;
use crate::machine::Site;
use crate::span::Name;
use crate::survey::{Occurrence, Standing, Survey};
use crate::types::{Argument, Flags, Legalizer, Signature, ValueType};

/// The most ABIs that are tried for one root and one calling convention.
const MAX_ABIS: usize = 8;
/// The most argument registers that are followed.
const MAX_REGISTERS: usize = 64;

/// Variadic calls to one root on one kind of subtarget.
pub struct VariadicCall<'b> {
    pub backend: &'b Backend,
    pub survey: &'b Survey,
    pub world: World,
    /// The integer as wide as a pointer.
    pub word: ValueType,
    pub legalizer: Legalizer,
    run_of_words: OnceCell<Vec<PlacedArgument>>,
}

/// Those of the C calling convention, unless the settings name another.
pub fn variadic_calls(backend: &Backend) -> impl Iterator<Item = VariadicCall<'_>> {
    variadic_surveys(backend)
        .flat_map(|survey| calls_to(backend, survey, [survey.base.calling_conv.unwrap_or("C".into())]))
}

pub fn variadic_surveys(backend: &Backend) -> impl Iterator<Item = &Survey> {
    let has_own_root = argument_surveys(backend)
        .any(|survey| survey.root.role == Role::Variadic && survey.root.uses.is_empty());
    let serves = move |survey: &&Survey| {
        let root = &survey.root;
        let by_name = root.standing != Standing::Doubtful && (root.role == Role::Variadic || !has_own_root);
        let only_receives =
            !root.uses.is_empty() && root.uses.iter().all(|used| used.site == Site::FormalArguments);
        by_name
            && !only_receives
            && survey.settings.va_list != Some(VaList::None)
            && backend.facts.variadics.refused.is_none()
    };
    argument_surveys(backend).filter(serves)
}

/// One for each way in which the rules treat a pointer-sized integer.
pub fn calls_to<'b>(
    backend: &'b Backend,
    survey: &'b Survey,
    calling_convs: impl IntoIterator<Item = Name>,
) -> Vec<VariadicCall<'b>> {
    let is_pointer = |input: &Input| input.flags() - Flags::UNNAMED == Flags::POINTER;
    let mut first = survey.first_occurrences(Kind::Legal, |_, input| is_pointer(input));
    first.retain(|found| found.length() == 1);
    calling_convs.into_iter().flat_map(|id| calls_under(backend, survey, &first, id)).collect()
}

fn calls_under<'b>(
    backend: &'b Backend,
    survey: &'b Survey,
    first: &[Occurrence<'b>],
    calling_conv: Name,
) -> Vec<VariadicCall<'b>> {
    let calls =
        first.iter().filter(|found| found.world.allows_calling_conv(calling_conv)).filter_map(|found| {
            let call = Condition::All(vec![
                Condition::Variadic,
                Condition::CallingConv(calling_conv),
                found.input.condition.clone(),
            ]);
            let world = survey.narrow(found.world, &call, Flags::UNNAMED)?;
            let with_floats = PROMOTED_TYPES.iter().filter_map(|&ty| survey.lowering.legal.get(ty));
            let world = with_floats.fold(world, |world, legal| {
                world.satisfying(&legal.condition, Flags::empty()).unwrap_or(world)
            });
            Some((found.trace, found.input.value_type(), world))
        });
    let distinct = calls.unique_by(|&(trace, word, _)| (trace, word)).take(MAX_ABIS);
    distinct
        .map(|(_, word, world)| VariadicCall {
            backend,
            survey,
            word,
            legalizer: survey.request(&world).legalizer(),
            run_of_words: OnceCell::new(),
            world,
        })
        .collect()
}

impl VariadicCall<'_> {
    pub fn lay_out(&self, named: &[Argument], unnamed: &[Argument]) -> Option<Layout> {
        self.survey.lay_out(
            &Signature { arguments: [named, unnamed].concat(), named: Some(named.len()) },
            &self.world,
        )
    }

    pub fn words(&self, count: usize) -> Vec<Argument> {
        vec![self.word.into(); count]
    }

    pub fn va_list(&self) -> Option<VaList> {
        self.survey.settings.va_list.or(self.backend.facts.variadics.va_start.map(|fact| fact.value))
    }

    /// Whether the backend's own code reads unnamed arguments, in ways that we cannot see.
    pub fn is_read_by_hand(&self) -> bool {
        self.backend.facts.variadics.custom_va_arg.is_some() && self.survey.settings.va_list.is_none()
    }

    /// The types that C passes after the `...`, the word first.
    pub fn unnamed_types(&self) -> Vec<ValueType> {
        [self.word].into_iter().chain(PROMOTED_TYPES).chain([ValueType::integer(64)]).unique().collect()
    }

    /// The legal scalars, which named arguments and the members of small structs may have.
    pub fn scalar_types(&self) -> impl Iterator<Item = ValueType> + Clone {
        self.legalizer
            .legal
            .iter()
            .copied()
            .filter(|ty| !ty.is_vector() && !ty.is_opaque() && (8..=64).contains(&ty.bits()))
    }

    /// The registers that a run of words gets, the first one named.
    pub fn word_registers(&self) -> Vec<Name> {
        self.run_of_words().iter().flat_map(PlacedArgument::registers).collect()
    }

    pub fn has_stack(&self) -> bool {
        self.run_of_words().iter().any(|argument| argument.stack_offset().is_some())
    }

    fn run_of_words(&self) -> &[PlacedArgument] {
        self.run_of_words.get_or_init(|| self.lay_out_run(self.word))
    }

    /// A named word, then enough unnamed values to use up their registers.
    pub fn run_of(&self, ty: ValueType) -> Vec<PlacedArgument> {
        if ty == self.word { self.run_of_words().to_vec() } else { self.lay_out_run(ty) }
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
    pub fn unnamed_in_register(&self) -> Option<Layout> {
        let layouts =
            self.unnamed_types().into_iter().filter_map(|ty| self.lay_out(&self.words(1), &[ty.into()]));
        layouts.into_iter().find(|layout| layout.arguments[1].registers().next().is_some())
    }
}
