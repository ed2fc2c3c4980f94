//! What the backend does to a signature before a convention sees it.

use std::sync::Arc;

use itertools::Itertools;

use super::{LegalSource, LegalTypes, Vocabulary};
use crate::call::{Call, Condition};
use crate::config::Settings;
use crate::machine::Instance;
use crate::machine::facts::{ConventionUse, Facts};
use crate::types::{DataLayout, Direction, Flags, Legalizer, ValueType};

/// The settings, with what they leave open taken from the C++ or else from the defaults.
#[derive(Clone, Debug)]
pub(crate) struct Lowering {
    pub direction: Direction,
    pub legal: Arc<LegalTypes>,
    /// `None` stands for pointers as wide as the widest legal integer, in the first of the possible
    /// layouts that has them, or else with natural alignment.
    pub data_layout: Option<DataLayout>,
    possible_layouts: Vec<DataLayout>,
    pub is_layout_given: bool,
    pub given_stack_start: Option<u64>,
    /// The backend may cut values otherwise than the legal types say.
    pub has_cutting_hooks: bool,
    consecutive_arrays: bool,
    consecutive_types: Vec<ValueType>,
    half_as_integer: bool,
    stack_start: Vec<(Condition, u64)>,
}

impl Lowering {
    pub(crate) fn new<'a>(
        direction: Direction,
        settings: &Settings,
        facts: &Facts,
        inferred: &Arc<LegalTypes>,
        vocabulary: &Vocabulary,
        uses: impl Iterator<Item = &'a ConventionUse>,
    ) -> Self {
        let consecutive = facts.consecutive.as_ref();
        let is_tested = vocabulary.flags.intersects(Flags::CONSECUTIVE | Flags::CONSECUTIVE_LAST);
        let arrays = is_tested && consecutive.is_none_or(|fact| fact.arrays || fact.types.is_empty());
        let reserved =
            uses.flat_map(|used| &used.stack_start).map(|(when, bytes)| (when.clone(), bytes.value));
        Self {
            direction,
            legal: settings
                .legal
                .as_deref()
                .map_or_else(|| inferred.clone(), |types| LegalTypes::given(types).into()),
            data_layout: settings
                .data_layout
                .clone()
                .or_else(|| facts.data_layouts.iter().exactly_one().ok().cloned()),
            possible_layouts: facts.data_layouts.clone(),
            is_layout_given: settings.data_layout.is_some(),
            given_stack_start: settings.stack_start,
            has_cutting_hooks: facts.has_cutting_hooks
                && settings.legal.is_none()
                && settings.consecutive_arrays.is_none(),
            consecutive_arrays: settings.consecutive_arrays.unwrap_or(arrays),
            consecutive_types: consecutive.map(|fact| fact.types.clone()).unwrap_or_default(),
            half_as_integer: facts.half_as_integer,
            stack_start: settings
                .stack_start
                .map_or_else(|| reserved.collect(), |bytes| vec![(Condition::ALWAYS, bytes)]),
        }
    }

    /// The legalizer of the subtarget that `call` describes.
    pub(crate) fn legalizer(&self, call: &mut dyn Call) -> Legalizer {
        let possible = || self.legal.iter().map(|(ty, _)| ty);
        match self.legal.widest_integer(call) {
            Some(widest) => {
                self.legalizer_with(possible().filter(|&ty| self.legal.is_legal(ty, call)).collect(), widest)
            }
            // No real subtarget lacks integers, so these answers describe none.
            None => self.richest_legalizer(),
        }
    }

    /// With nothing left that depends on the machine. `index` is its place among the listed ones.
    pub(crate) fn on_machine(mut self, index: usize, instance: &Instance) -> Self {
        self.stack_start.iter_mut().for_each(|(when, _)| *when = when.on_machine(index));
        self.stack_start.retain(|(when, _)| *when != Condition::NEVER);
        if instance.machine.is_some() && !self.is_layout_given {
            self.data_layout = Some(instance.data_layout());
        }
        self
    }

    /// That of a real machine, under the settings.
    pub(crate) fn legalizer_of(&self, instance: &Instance) -> Legalizer {
        let is_given = self.legal.source == LegalSource::Settings;
        let legal =
            if is_given { self.legal.iter().map(|(ty, _)| ty).collect() } else { instance.legal_types() };
        let data_layout = self
            .data_layout
            .clone()
            .filter(|_| self.is_layout_given)
            .unwrap_or_else(|| instance.data_layout());
        Legalizer { data_layout, ..self.legalizer_with(legal, ValueType::integer(32)) }
    }

    /// The legalizer of a subtarget that has every type.
    pub(crate) fn richest_legalizer(&self) -> Legalizer {
        let legal: Vec<ValueType> = self.legal.iter().map(|(ty, _)| ty).collect();
        let widest = legal.iter().copied().rfind(|ty| ty.is_scalar_integer() && ty.bits() <= 64);
        self.legalizer_with(legal, widest.unwrap_or(ValueType::integer(32)))
    }

    pub(crate) fn legalizer_with(&self, legal: Vec<ValueType>, widest_integer: ValueType) -> Legalizer {
        let fitting =
            || self.possible_layouts.iter().find(|it| u64::from(it.pointer_bits(0)) == widest_integer.bits());
        Legalizer {
            legal,
            data_layout: self
                .data_layout
                .as_ref()
                .or_else(fitting)
                .cloned()
                .unwrap_or_else(|| DataLayout::natural(widest_integer.bits() as u32)),
            consecutive_arrays: self.consecutive_arrays,
            consecutive_types: self.consecutive_types.clone(),
            half_as_integer: self.half_as_integer,
        }
    }

    pub(crate) fn reserves_alike(&self, other: &Self) -> bool {
        self.stack_start == other.stack_start
    }

    pub(crate) fn stack_start(&self, call: &mut dyn Call) -> u64 {
        self.stack_start
            .iter()
            .find(|(when, _)| when.holds(Flags::empty(), call))
            .map_or(0, |&(_, bytes)| bytes)
    }
}
