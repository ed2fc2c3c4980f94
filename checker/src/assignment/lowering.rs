//! What the backend does to a signature before a convention sees it.

use std::sync::Arc;

use super::{LegalTypes, Vocabulary};
use crate::call::{Call, Condition};
use crate::config::Settings;
use crate::cpp::facts::{ConventionUse, Facts};
use crate::types::{DataLayout, Direction, Flags, Legalizer, ValueType};

/// The settings, with what they leave open taken from the C++ or else from the defaults.
#[derive(Clone, Debug)]
pub struct Lowering {
    pub direction: Direction,
    pub legal: Arc<LegalTypes>,
    /// `None` stands for natural alignment and pointers as wide as the widest legal integer.
    pub data_layout: Option<DataLayout>,
    consecutive_arrays: bool,
    consecutive_types: Vec<ValueType>,
    half_as_integer: bool,
    stack_start: Vec<(Condition, u64)>,
}

impl Lowering {
    pub fn new<'a>(
        direction: Direction,
        settings: &Settings,
        facts: &Facts,
        inferred: &Arc<LegalTypes>,
        vocabulary: &Vocabulary,
        uses: impl Iterator<Item = &'a ConventionUse>,
    ) -> Self {
        let consecutive = facts.consecutive.as_ref().map(|fact| &fact.value);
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
            data_layout: settings.data_layout.clone().or_else(|| Some(facts.data_layout.clone()?.value)),
            consecutive_arrays: settings.consecutive_arrays.unwrap_or(arrays),
            consecutive_types: consecutive.map(|fact| fact.types.clone()).unwrap_or_default(),
            half_as_integer: facts.half_as_integer.is_some(),
            stack_start: settings
                .stack_start
                .map_or_else(|| reserved.collect(), |bytes| vec![(Condition::ALWAYS, bytes)]),
        }
    }

    /// The legalizer of the subtarget that `call` describes.
    pub fn legalizer(&self, call: &mut dyn Call) -> Legalizer {
        let possible = || self.legal.iter().map(|(ty, _)| ty);
        match self.legal.widest_integer(call) {
            Some(widest) => {
                self.legalizer_with(possible().filter(|&ty| self.legal.is_legal(ty, call)).collect(), widest)
            }
            // No real subtarget lacks integers, so these answers describe none.
            None => self.richest_legalizer(),
        }
    }

    /// The legalizer of a subtarget that has every type.
    pub fn richest_legalizer(&self) -> Legalizer {
        let legal: Vec<ValueType> = self.legal.iter().map(|(ty, _)| ty).collect();
        let widest = legal.iter().copied().rfind(|ty| ty.is_scalar_integer() && ty.bits() <= 64);
        self.legalizer_with(legal, widest.unwrap_or(ValueType::integer(32)))
    }

    pub fn legalizer_with(&self, legal: Vec<ValueType>, widest_integer: ValueType) -> Legalizer {
        Legalizer {
            legal,
            data_layout: self
                .data_layout
                .clone()
                .unwrap_or_else(|| DataLayout::natural(widest_integer.bits() as u32)),
            consecutive_arrays: self.consecutive_arrays,
            consecutive_types: self.consecutive_types.clone(),
            half_as_integer: self.half_as_integer,
        }
    }

    pub fn reserves_alike(&self, other: &Self) -> bool {
        self.stack_start == other.stack_start
    }

    pub fn stack_start(&self, call: &mut dyn Call) -> u64 {
        self.stack_start
            .iter()
            .find(|(when, _)| when.holds(Flags::empty(), call))
            .map_or(0, |&(_, bytes)| bytes)
    }
}
