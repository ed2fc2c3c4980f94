//! Proves a rule dead from the rules above it alone, whatever state its convention is entered in.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;

use crate::assignment::{CompiledRule, Program};
use crate::call::{Condition, Decisions};
use crate::target::{Action, RegisterId, RuleId};
use crate::types::{Flags, ValueType};

/// How far up a proof looks, which keeps a long convention linear.
const MAX_RULES: usize = 256;
/// The most flags, and the most ways to answer the other tests, that one implication may involve.
const MAX_FLAGS: usize = 6;
const MAX_RUNS: usize = 256;

/// The earlier rules that leave this one nothing to do, if there provably are such.
pub(crate) fn forestallers(program: &Program, rule: RuleId) -> Option<BTreeSet<RuleId>> {
    let above = (0..rule.index).rev().take(MAX_RULES).map(|index| RuleId { index, ..rule });
    let above = above.take_while(|&earlier| !may_run_code(program, earlier)).collect_vec();
    let types = match &program.compiled(rule).types {
        Some(types) => types.iter().copied().map(Some).collect_vec(),
        // Only a conversion makes one type fare worse than those that no rule names.
        None => [None].into_iter().chain(above.iter().map(|&it| conversion(program, it))).unique().collect(),
    };
    let registers = match program.target[rule].registers() {
        [] => vec![None],
        listed => listed.iter().map(|register| Some(register.value)).collect(),
    };
    let mut found = BTreeSet::new();
    for ty in types {
        // A value that is converted to the type has passed the rules further up as another.
        let met = above.iter().copied().take_while(|&it| ty.is_none() || conversion(program, it) != ty);
        let met = met.filter(|&it| admits_as_much(program.compiled(it), program.compiled(rule), ty));
        let met = met.collect_vec();
        for &register in &registers {
            let takers = met.iter().copied().filter(|&it| forestalls(program, it, register)).collect_vec();
            found.extend(covering(program, rule, takers)?);
        }
    }
    (!found.is_empty()).then_some(found)
}

/// A handler may change the value's type and flags, and free registers.
fn may_run_code(program: &Program, rule: RuleId) -> bool {
    let is_code = |rule: RuleId| {
        program.compiled(rule).function.is_some() || program.target[rule].action == Action::Broken
    };
    is_code(rule) || program.target[rule].delegate().is_some_and(|it| program.closure_rules(it).any(is_code))
}

fn conversion(program: &Program, rule: RuleId) -> Option<ValueType> {
    if let Action::Convert(_, ty) = program.target[rule].action { Some(ty.value) } else { None }
}

/// Whether a value of this type that passes `later`'s tests passes `earlier`'s, conditions aside.
fn admits_as_much(earlier: &CompiledRule, later: &CompiledRule, ty: Option<ValueType>) -> bool {
    let splits_as_much = |own: &Vec<ValueType>| {
        later.split_from.as_ref().is_some_and(|types| types.iter().all(|ty| own.contains(ty)))
    };
    ty.map_or(earlier.types.is_none(), |ty| earlier.admits(ty))
        && earlier.split_from.as_ref().is_none_or(splits_as_much)
        && earlier.code.iter().all(|own| later.code.iter().any(|other| Arc::ptr_eq(own, other)))
}

/// Whether a value that this rule admits either goes no further as it is, or finds `register` taken.
fn forestalls(program: &Program, rule: RuleId, register: Option<RegisterId>) -> bool {
    let target = &program.target;
    match &target[rule].action {
        Action::Stack { .. } | Action::ByVal(_) | Action::Convert(..) => true,
        // What overlaps a part of a register overlaps the whole, but not the other way round.
        Action::Register { registers, .. } => register.is_some_and(|whole| {
            registers.iter().any(|part| target[part.value].units.is_subset(&target[whole].units))
        }),
        Action::Delegate(_) | Action::Custom(_) | Action::Broken => false,
    }
}

/// One of `takers`, or else all that matter, if their conditions hold whenever the rule's does.
fn covering(program: &Program, rule: RuleId, mut takers: Vec<RuleId>) -> Option<Vec<RuleId>> {
    let condition = |rule: RuleId| program.compiled(rule).condition.clone();
    let covers = |takers: &[RuleId]| {
        let escapes = takers.iter().map(|&taker| !condition(taker));
        is_impossible(&Condition::All([condition(rule)].into_iter().chain(escapes).collect()))
    };
    if let Some(&taker) = takers.iter().find(|&&taker| covers(&[taker])) {
        return Some(vec![taker]);
    }
    takers.retain(|&taker| !is_impossible(&condition(rule).and(condition(taker))));
    (takers.len() > 1 && covers(&takers)).then_some(takers)
}

fn is_impossible(condition: &Condition) -> bool {
    let mut flags = Flags::empty();
    condition.visit_tests(&mut |test, _| {
        if let Condition::Flag(flag) = test {
            flags |= *flag;
        }
    });
    let fails = |flags: Flags| {
        let runs = Decisions::of(MAX_RUNS, |call| condition.holds(flags, call));
        runs.is_complete && !runs.results().any(|&holds| holds)
    };
    flags.iter().count() <= MAX_FLAGS && flags.iter().powerset().map(Flags::from_iter).all(fails)
}
