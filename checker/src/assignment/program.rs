//! A target's conventions with their C++ predicates compiled, ready to run.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Lowerings;
use super::fingerprint::digest;
use super::rule_index::RuleIndex;
use crate::call::Condition;
use crate::cpp::{Expression, Function, Interpreter, Mentions, Predicate, Stop};
use crate::machine::Factory;
use crate::span::Name;
use crate::target::{Action, ConventionId, Rule, RuleId, Target, Test, UnitSet};
use crate::types::{Flags, ValueType};

/// The parameters of a generated convention that describe the part.
const PART_PARAMETERS: [&str; 5] = ["ValVT", "LocVT", "LocInfo", "ArgFlags", "OrigTy"];

#[derive(Debug)]
pub(crate) struct Program {
    pub target: Arc<Target>,
    pub interpreter: Arc<Interpreter>,
    compiled: Vec<Vec<CompiledRule>>,
    indexes: Vec<RuleIndex>,
    /// For each convention, those that delegate to it.
    callers: Vec<Vec<ConventionId>>,
    pub(super) lowerings: Arc<Lowerings>,
    all_units: UnitSet,
    register_fingerprint: u64,
}

/// Where a walk starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AssignFn {
    Generated(ConventionId),
    /// A convention written wholly in C++.
    Native(Name),
}

/// A rule's guards, sorted by cost. Guards have no side effects, so their order is free, and
/// testing the value first spares questions about the subtarget whose answers cannot matter.
#[derive(Debug)]
pub(crate) struct CompiledRule {
    /// The types that pass every `CCIfType`; `None` if there is no such guard.
    pub types: Option<Vec<ValueType>>,
    pub split_from: Option<Vec<ValueType>>,
    pub condition: Condition,
    pub code: Vec<Arc<Expression>>,
    /// What a lowering runs in place of those two, where a flag stands in for some of the code.
    pub exact: Option<(Condition, Vec<Arc<Expression>>)>,
    /// Whether that code can look at the part, and not just at the state.
    pub code_sees_part: bool,
    /// What a `CCCustom`, or a delegation to a `CustomCallingConv`, calls.
    pub function: Option<Result<Arc<Function>, Stop>>,
    /// What that names.
    pub mentions: Option<Arc<Mentions>>,
    /// Of all the registers that it may hand out.
    pub units: UnitSet,
    /// Equal for rules that do the same, wherever they are written.
    pub(super) digest: u64,
}

impl Program {
    pub(crate) fn new(target: Arc<Target>, factory: &Factory, lowerings: Arc<Lowerings>) -> Self {
        let interpreter = factory.interpreter().clone();
        // After an edit little is left to compile, and the pool may be busy with the check before.
        let batch = if interpreter.has_compiled() { usize::MAX } else { 1 };
        let namesakes = namesakes(&target, &interpreter);
        let compile_all = |rules: &[Rule]| {
            rules
                .par_iter()
                .with_min_len(batch)
                .map(|rule| compile(rule, &target, factory, &namesakes))
                .collect()
        };
        let conventions = target.conventions.par_iter().with_min_len(batch);
        let compiled: Vec<Vec<_>> = conventions.map(|convention| compile_all(&convention.rules)).collect();
        let (mut all_units, mut hasher) = (UnitSet::default(), rustc_hash::FxHasher::default());
        for register in &target.registers {
            all_units.add(&register.units);
            (register.name, &register.units).hash(&mut hasher);
        }
        let indexes = compiled.iter().map(|rules| RuleIndex::new(rules)).collect();
        let mut callers = vec![Vec::new(); target.conventions.len()];
        for caller in target.convention_ids() {
            target[caller]
                .rules
                .iter()
                .filter_map(Rule::delegate)
                .for_each(|it| callers[it.0 as usize].push(caller));
        }
        Self {
            target,
            interpreter,
            compiled,
            indexes,
            callers,
            lowerings,
            all_units,
            register_fingerprint: hasher.finish(),
        }
    }

    pub(crate) fn all_units(&self) -> &UnitSet {
        &self.all_units
    }

    /// Changes if a register's number or overlap does.
    pub(crate) fn register_fingerprint(&self) -> u64 {
        self.register_fingerprint
    }

    pub(crate) fn compiled(&self, id: RuleId) -> &CompiledRule {
        &self.compiled[id.convention.0 as usize][id.index as usize]
    }

    /// The rules whose being exhausted shows that `rule` is, since a walk may pass them at once. It comes first.
    pub(crate) fn row_from(&self, rule: RuleId) -> impl Iterator<Item = RuleId> {
        let (index, own) = (self.index(rule.convention), self.compiled(rule));
        let types = own.types.clone().unwrap_or_else(|| vec![ValueType::integer(32)]);
        let later = types.into_iter().filter(|_| index.has_blocks()).flat_map(move |ty| {
            let rules =
                index.admitting(ty, rule.index + 1).iter().map(move |&index| RuleId { index, ..rule });
            let row = rules.take_while(move |&next| own.continues_in(self.compiled(next)));
            row.filter(move |&next| self.compiled(next).types == own.types)
        });
        std::iter::once(rule).chain(later)
    }

    pub(crate) fn index(&self, convention: ConventionId) -> &RuleIndex {
        &self.indexes[convention.0 as usize]
    }

    pub(crate) fn name(&self, assign_fn: AssignFn) -> Name {
        match assign_fn {
            AssignFn::Generated(id) => self.target[id].name,
            AssignFn::Native(name) => name,
        }
    }

    /// The C++ function that a rule calls.
    pub(crate) fn handler(&self, id: RuleId) -> Option<Name> {
        handler(&self.target, &self.target[id])
    }

    pub(crate) fn rules(&self, convention: ConventionId) -> impl Iterator<Item = RuleId> + use<> {
        (0..self.target[convention].rules.len() as u32).map(move |index| RuleId { convention, index })
    }

    pub(crate) fn all_rules(&self) -> impl Iterator<Item = RuleId> {
        self.target.convention_ids().flat_map(|convention| self.rules(convention))
    }

    /// A convention and all that it delegates to, at any depth, itself first.
    pub(crate) fn closure(&self, convention: ConventionId) -> Vec<ConventionId> {
        reachable(convention, |caller| self.target[caller].rules.iter().filter_map(Rule::delegate))
    }

    /// A convention and all that delegate to it, at any depth. Sorted.
    pub(crate) fn leading_to(&self, convention: ConventionId) -> Vec<ConventionId> {
        let mut found = reachable(convention, |callee| self.callers[callee.0 as usize].iter().copied());
        found.sort_unstable();
        found
    }

    pub(crate) fn closure_rules(&self, convention: ConventionId) -> impl Iterator<Item = RuleId> {
        self.closure(convention).into_iter().flat_map(|convention| self.rules(convention))
    }
}

fn reachable<I: Iterator<Item = ConventionId>>(
    start: ConventionId,
    next: impl Fn(ConventionId) -> I,
) -> Vec<ConventionId> {
    let (mut found, mut done) = (IndexSet::<_, FxBuildHasher>::from_iter([start]), 0);
    while let Some(&convention) = found.get_index(done) {
        found.extend(next(convention));
        done += 1;
    }
    found.into_iter().collect()
}

impl CompiledRule {
    /// Whether both hand out registers, and a part that one admits passes the guards of both or of neither.
    pub(super) fn continues_in(&self, next: &Self) -> bool {
        let is_plain = |it: &Self| !it.units.is_empty() && it.code.is_empty() && it.exact.is_none();
        is_plain(self)
            && is_plain(next)
            && (&self.condition, &self.split_from) == (&next.condition, &next.split_from)
    }

    pub(crate) fn admits(&self, location_type: ValueType) -> bool {
        self.types.as_ref().is_none_or(|types| types.contains(&location_type))
    }

    /// Whether nothing but the type decides if the action runs.
    pub(crate) fn is_unconditional(&self) -> bool {
        self.split_from.is_none() && self.condition == Condition::ALWAYS && self.code.is_empty()
    }

    /// The flags whose presence helps a value through the guards.
    pub(crate) fn wanted_flags(&self) -> Flags {
        let mut flags = Flags::empty();
        self.condition.visit_tests(&mut |test, helps| match test {
            Condition::Flag(flag) if helps => flags |= *flag,
            _ => {}
        });
        flags
    }
}

/// The predicates whose queries would share a name, as in `getFPU().isOn()` and `getDSP().isOn()`.
fn namesakes(target: &Target, interpreter: &Interpreter) -> FxHashSet<Name> {
    let rules = target.conventions.iter().flat_map(|convention| &convention.rules);
    let calls = rules
        .flat_map(Rule::predicates)
        .unique()
        .map(|text| (text, interpreter.calls_in(&text)))
        .collect_vec();
    let receivers = calls.iter().flat_map(|it| it.1.iter().copied()).unique().into_group_map();
    let is_shared = |(method, _): &(Name, Name)| receivers[method].len() > 1;
    calls.iter().filter(|it| it.1.iter().any(is_shared)).map(|it| it.0).collect()
}

fn handler(target: &Target, rule: &Rule) -> Option<Name> {
    match rule.action {
        Action::Custom(handler) => Some(handler.value),
        Action::Delegate(callee) if target[callee].is_custom => Some(target[callee].name),
        _ => None,
    }
}

fn compile(rule: &Rule, target: &Target, factory: &Factory, namesakes: &FxHashSet<Name>) -> CompiledRule {
    let (interpreter, mut stand_ins) = (factory.interpreter(), Vec::new());
    let (mut types, mut split_from, mut conditions, mut code) = (None, None, Vec::new(), Vec::new());
    let mut code_sees_part = false;
    for guard in &rule.guards {
        let (so_far, listed): (&mut Option<Vec<ValueType>>, _) = match &guard.test {
            Test::Type(listed) => (&mut types, listed),
            Test::SplitFrom(listed) => (&mut split_from, listed),
            Test::Predicate(text) => {
                match interpreter.predicate(text) {
                    Predicate::Simple(condition)
                        if namesakes.contains(text)
                            && condition.tests(|it| matches!(it, Condition::Query(_))) =>
                    {
                        let expression = interpreter.expression(text);
                        match factory.is_real {
                            true => code.push(expression.into()),
                            false => conditions.push(Condition::Query(expression.query)),
                        }
                    }
                    Predicate::Simple(condition) => conditions.push(condition),
                    Predicate::Code(expression) => {
                        let sees_part = PART_PARAMETERS.iter().any(|name| text.contains(name));
                        match (!sees_part).then(|| factory.as_flag_test(&expression)).flatten() {
                            Some(test) => stand_ins.push((test, expression)),
                            None => code.push(expression),
                        }
                        code_sees_part |= sees_part;
                    }
                }
                continue;
            }
        };
        let passing = listed.iter().map(|ty| ty.value);
        *so_far = Some(passing.filter(|ty| so_far.as_ref().is_none_or(|all| all.contains(ty))).collect());
    }
    conditions.sort_by_key(|condition| condition.tests(|test| !matches!(test, Condition::Flag(_))));
    let function = handler(target, rule).map(|name| interpreter.function(&name));
    let (tests, stood_for): (Vec<_>, Vec<_>) = stand_ins.into_iter().unzip();
    let exact =
        (!tests.is_empty()).then(|| (Condition::All(conditions.clone()), [&code[..], &stood_for].concat()));
    conditions.splice(..0, tests);
    let condition = if conditions.len() == 1 { conditions.remove(0) } else { Condition::All(conditions) };
    let mentions = function.iter().flatten().next().map(|function| factory.mentions_of(function));
    let mut units = UnitSet::default();
    rule.registers().iter().for_each(|register| units.add(&target[register.value].units));
    CompiledRule {
        digest: digest(target, rule, (&types, &split_from, &condition, mentions.as_ref().map(|it| it.flags))),
        units,
        mentions,
        types,
        split_from,
        condition,
        code,
        exact,
        code_sees_part,
        function,
    }
}
