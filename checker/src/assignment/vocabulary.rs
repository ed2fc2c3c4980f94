//! What a convention can tell apart: the types, flags and queries that it names.

use std::collections::{BTreeMap, BTreeSet};

use super::{AssignFn, Program};
use crate::call::{Condition, Query};
use crate::cpp::Mentions;
use crate::span::Name;
use crate::target::{Action, RegisterId, RuleId};
use crate::types::{Flags, ValueType};

/// Covers the conventions that are delegated to, and the handlers that can be read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Vocabulary {
    pub types: BTreeSet<ValueType>,
    /// Those in a `CCIfSplitFrom`.
    pub split_types: BTreeSet<ValueType>,
    /// Those that may be assigned, which shadows are not.
    pub registers: BTreeSet<RegisterId>,
    pub flags: Flags,
    pub queries: BTreeSet<Query>,
    pub calling_convs: BTreeSet<Name>,
    pub tests_variadic: bool,
    pub runs_code: bool,
    /// The flags that the rules for each type test; under `None`, the rules for any type.
    pub flags_by_type: BTreeMap<Option<ValueType>, Flags>,
    /// The flags that decide on a delegation or a conversion, and so may matter to any type.
    pub steering_flags: Flags,
}

impl Vocabulary {
    pub(crate) fn of(program: &Program, assign_fn: AssignFn) -> Self {
        let mut vocabulary = Self::default();
        match assign_fn {
            AssignFn::Generated(id) => {
                program.closure_rules(id).for_each(|rule| vocabulary.add_rule(program, rule))
            }
            AssignFn::Native(name) => {
                program
                    .interpreter
                    .function(&name)
                    .iter()
                    .for_each(|function| vocabulary.add_mentions(&function.mentions(&program.target)));
            }
        }
        vocabulary
    }

    /// With `for_any_type`, includes those tested by rules that name no type.
    pub(crate) fn flags_tested_on(&self, ty: ValueType, for_any_type: bool) -> Flags {
        let keys = [Some(ty)].into_iter().chain(for_any_type.then_some(None));
        keys.filter_map(|key| self.flags_by_type.get(&key).copied()).collect::<Flags>() | self.steering_flags
    }

    pub(crate) fn add_condition(&mut self, condition: &Condition) {
        condition.visit_tests(&mut |test, _| match *test {
            Condition::Flag(flag) => self.flags |= flag,
            Condition::Query(query) => _ = self.queries.insert(query),
            Condition::CallingConv(id) => _ = self.calling_convs.insert(id),
            Condition::Variadic => self.tests_variadic = true,
            _ => {}
        });
    }

    pub(crate) fn add_rule(&mut self, program: &Program, id: RuleId) {
        let (rule, compiled) = (&program.target[id], program.compiled(id));
        let earlier_flags = std::mem::take(&mut self.flags);
        self.types.extend(compiled.types.iter().flatten());
        self.split_types.extend(compiled.split_from.iter().flatten());
        self.add_condition(&compiled.condition);
        self.registers.extend(rule.registers().iter().map(|register| register.value));
        if let Action::Convert(_, ty) = rule.action {
            self.types.insert(ty.value);
        }
        compiled.mentions.iter().for_each(|mentions| self.add_mentions(mentions));
        compiled.code.iter().for_each(|expression| self.add_mentions(&expression.mentions(&program.target)));
        let keys = compiled
            .types
            .iter()
            .flatten()
            .copied()
            .map(Some)
            .chain(compiled.types.is_none().then_some(None));
        keys.for_each(|key| *self.flags_by_type.entry(key).or_default() |= self.flags);
        if matches!(rule.action, Action::Delegate(_) | Action::Convert(..)) {
            self.steering_flags |= self.flags;
        }
        self.flags |= earlier_flags;
    }

    fn add_mentions(&mut self, mentions: &Mentions) {
        self.runs_code = true;
        self.types.extend(&mentions.types);
        self.registers.extend(&mentions.registers);
        self.flags |= mentions.flags;
        self.queries.extend(&mentions.queries);
        self.calling_convs.extend(&mentions.calling_convs);
    }
}
