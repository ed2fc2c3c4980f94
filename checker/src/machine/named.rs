//! Finds out whether a predicate tells named arguments from unnamed ones.
//!
//! Before LLVM 21 no flag says so, and each backend keeps a record of its own in a subclass of
//! `CCState`. Only a lowering fills that in, so the predicate is tried inside one.

use std::cell::RefCell;

use itertools::Itertools;

use super::facts::OnStack;
use super::instance::PlainCall;
use super::{Extent, Factory, Lowering, Overrides, Site};
use crate::call::{Condition, Machine};
use crate::cpp::host::{Context, Conventions};
use crate::cpp::{Expression, Stop};
use crate::parallel::lock;
use crate::span::Name;
use crate::state::CallState;
use crate::types::{Flags, Part, Signature, ValueType};

/// Each is passed on both sides of the `...`.
const TYPES: [&str; 3] = ["i32", "f64", "i128"];

struct Trial<'a> {
    predicate: &'a Expression,
    /// Whether each part's answer is that it is unnamed.
    agreements: RefCell<Vec<Option<bool>>>,
}

impl Conventions for Trial<'_> {
    fn assign(
        &self,
        name: Name,
        part: Part,
        state: &mut CallState<'_>,
        context: &mut Context<'_>,
    ) -> Result<bool, Stop> {
        let holds = self.predicate.holds(&part, state, Some(context)).ok();
        self.agreements.borrow_mut().push(holds.map(|holds| holds == part.flags.has(Flags::UNNAMED)));
        OnStack.assign(name, part, state, context)
    }
}

impl Factory {
    /// The test of a flag that a predicate comes to on the default machine, if it does.
    pub(crate) fn as_flag_test(&self, predicate: &Expression) -> Option<Condition> {
        let known = lock(&self.flag_tests).get(&predicate.query).cloned();
        known.unwrap_or_else(|| {
            let test = self.try_out(predicate);
            lock(&self.flag_tests).insert(predicate.query, test.clone());
            test
        })
    }

    fn try_out(&self, predicate: &Expression) -> Option<Condition> {
        let instance =
            if self.is_real { self.instance(&self.completed(&Machine::default())) } else { self.open() };
        let trial = Trial { predicate, agreements: RefCell::default() };
        let arguments = TYPES.repeat(2).into_iter().filter_map(ValueType::from_name).map_into().collect_vec();
        let word = [ValueType::integer(32)];
        let overrides = Overrides {
            legal: instance.properties.legal.is_empty().then_some(&word),
            ..Overrides::default()
        };
        for named in [1, TYPES.len()] {
            let signature = &Signature { arguments: arguments.clone(), named: Some(named) };
            let lowering = Lowering {
                side: Site::CallOperands.into(),
                signature,
                conventions: &trial,
                overrides,
                forced: None,
                extent: Extent::Places,
            };
            let lowered = instance.lower(lowering, &mut PlainCall { is_variadic: true, was_asked: false });
            let count: usize = lowered.parts.iter().map(Vec::len).sum();
            lowered.state.filter(|state| state.handed as usize == count && state.entered.len() == 1)?;
        }
        let test = Condition::Flag(Flags::UNNAMED);
        Some(if trial.agreements.into_inner().into_iter().all_equal_value().ok()?? { test } else { !test })
    }
}
