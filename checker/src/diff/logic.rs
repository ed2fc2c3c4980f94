//! Hashes of what rules and their C++ do, blind to where they stand and to what they are called.

use crate::lints::forestallers;
use std::hash::{Hash, Hasher};

use fnv::FnvHasher;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::registers::Registers;
use crate::assignment::AssignFn;
use crate::backend::Backend;
use crate::call::Condition;
use crate::cpp::{Outline, Word};
use crate::span::{Name, Spanned};
use crate::target::{Action, ConventionId, RegisterId, RuleId, Slot, Target};

/// A `CCIf` string, a handler, or a convention written in C++.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Code {
    Predicate(Name),
    Function(Name),
}

pub(super) struct Logic {
    pub code: IndexMap<Code, (Outline, u64)>,
    /// Of all but the rule's condition and the convention that it delegates to. It is the same in every process.
    rules: FxHashMap<RuleId, u64>,
    /// Those that the rules above them keep from ever acting, in any state.
    dead: FxHashSet<RuleId>,
}

/// What is left of a convention for some calls.
pub(super) struct Residue {
    pub hash: u64,
    pub rules: Vec<RuleId>,
    /// That which is run for each part, and so is more than a condition.
    pub code: Vec<Code>,
    pub is_broken: bool,
}

pub(super) fn hash_of(text: &str) -> u64 {
    let mut hasher = FnvHasher::default();
    hasher.write(text.as_bytes());
    hasher.finish()
}

/// The save list that a generated name stands for.
pub(super) fn save_list_in(target: &Target, name: Name) -> Option<Name> {
    let stem = name.strip_suffix("_SaveList").or_else(|| name.strip_suffix("_RegMask"))?;
    Some(target.save_list(stem.into())?.name)
}

/// A word with what llvm-tblgen generates in the place of its name. Conventions and save lists are compared apart.
pub(super) fn meaning(word: Word, target: &Target, identity: impl Fn(Name) -> Name) -> Word {
    let (Word::Name(name) | Word::Address(name)) = word else { return word };
    let class = name.strip_suffix("RegClass").and_then(|stem| target.class_named(stem));
    match class {
        _ if target.register_ids.contains_key(&name) => Word::Name(identity(name)),
        _ if target.convention_named(&name).is_some() => Word::Text("convention".into()),
        _ if save_list_in(target, name).is_some() => Word::Text("save list".into()),
        Some(class) if word == Word::Name(name) => {
            let members = target.classes[class].members.iter().map(|&it| identity(target[it].name));
            Word::Number(hash_of(&members.format(" ").to_string()) as i64)
        }
        _ => word,
    }
}

pub(super) fn hash_of_outline(outline: &Outline, target: &Target, identity: impl Fn(Name) -> Name) -> u64 {
    hash_of(&format!("{:?}", outline.shape().map(|word| meaning(word, target, &identity)).format("")))
}

impl Logic {
    pub(super) fn new(backend: &Backend, side: usize, registers: &Registers) -> Self {
        let (program, target) = (&backend.program, &*backend.target);
        let identity = |name| registers.identity(side, name);
        let native = backend.convention_names().into_iter().filter(|name| is_native(target, name));
        let all =
            program.all_rules().flat_map(|rule| code_of(backend, rule)).chain(native.map(Code::Function));
        let read = |code: Code| {
            let (outline, name) = match code {
                Code::Predicate(text) => (Outline::of_predicate(&backend.cpp, text), text),
                Code::Function(name) => {
                    (Outline::of_functions(&backend.cpp, name.rsplit("::").next().map(Name::from)), name)
                }
            };
            // A function that is not found is known by its name alone.
            let is_found = outline.words().next().is_some();
            let hash = if is_found { hash_of_outline(&outline, target, identity) } else { hash_of(&name) };
            (code, (outline, hash))
        };
        let code: Vec<_> = all.unique().collect_vec().into_par_iter().map(read).collect();
        let is_dead =
            |&rule: &RuleId| target[rule].action != Action::Broken && forestallers(program, rule).is_some();
        let dead = program.all_rules().filter(is_dead).collect();
        let mut logic = Self { code: code.into_iter().collect(), rules: FxHashMap::default(), dead };
        logic.rules = program
            .all_rules()
            .map(|rule| (rule, hash_of(&logic.describe(backend, rule, identity))))
            .collect();
        logic
    }

    fn describe(&self, backend: &Backend, id: RuleId, identity: impl Fn(Name) -> Name) -> String {
        let (target, compiled) = (&backend.target, backend.program.compiled(id));
        let names =
            |all: &[Spanned<RegisterId>]| all.iter().map(|it| identity(target[it.value].name)).join(" ");
        let numbers = |slot: &Slot| (slot.size.value, slot.align.value);
        let action = match &target[id].action {
            Action::Register { registers, shadows, reserves } => {
                format!(
                    "{} {:?} {:?}",
                    names(registers),
                    shadows.as_deref().map(names),
                    reserves.as_ref().map(numbers)
                )
            }
            Action::Stack { slot, shadows } => {
                format!("stack {:?} {:?}", numbers(slot), shadows.as_deref().map(names))
            }
            Action::ByVal(slot) => format!("byval {:?}", numbers(slot)),
            Action::Convert(conversion, ty) => format!("{conversion:?} {}", ty.value),
            Action::Delegate(_) => "delegate".to_owned(),
            Action::Custom(_) | Action::Broken => "custom".to_owned(),
        };
        let types = [&compiled.types, &compiled.split_from]
            .map(|all| all.as_ref().map(|all| all.iter().sorted().join(" ")));
        // Two queries may have one name, and differ in what they are asked of.
        let calls =
            target[id].predicates().flat_map(|text| backend.program.interpreter.calls_in(&text).to_vec());
        let code = run_code_of(backend, id).map(|code| self.code[&code].1);
        format!("{types:?} {action} {:?} {:?}", code.format(" "), calls.format(" "))
    }

    pub(super) fn of_rule(&self, id: RuleId) -> u64 {
        self.rules[&id]
    }

    /// `settles` answers the tests that the calls decide.
    pub(super) fn residue(
        &self,
        backend: &Backend,
        assign_fn: AssignFn,
        settles: &impl Fn(&Condition) -> Option<bool>,
    ) -> Residue {
        let (program, target, mut hasher) = (&backend.program, &backend.target, FnvHasher::default());
        let (mut entries, mut rules, mut code) = (IndexSet::from([assign_fn]), Vec::new(), IndexSet::new());
        let mut next = 0;
        while let Some(&assign_fn) = entries.get_index(next) {
            let (own, known_code) = (generated(target, assign_fn), code.len());
            for rule in own.into_iter().flat_map(|id| program.rules(id)) {
                let condition = program.compiled(rule).condition.given(settles);
                if condition != Condition::NEVER && !self.dead.contains(&rule) {
                    let callee =
                        target[rule].delegate().map(|id| entries.insert_full(AssignFn::Generated(id)).0);
                    (self.rules[&rule], condition, callee).hash(&mut hasher);
                    code.extend(run_code_of(backend, rule));
                    rules.push(rule);
                }
            }
            let native = own.is_none().then(|| Code::Function(program.name(assign_fn)));
            native.and_then(|it| self.code.get(&it)).map(|it| it.1).hash(&mut hasher);
            code.extend(native.filter(|it| self.code.contains_key(it)));
            for word in code.iter().skip(known_code).flat_map(|it| self.code[it].0.words()) {
                let callee =
                    if let Word::Name(name) = word.value { target.convention_named(&name) } else { None };
                callee
                    .into_iter()
                    .for_each(|id| entries.insert_full(AssignFn::Generated(id)).0.hash(&mut hasher));
            }
            next += 1;
        }
        let is_unknown = |it: &AssignFn| {
            generated(target, *it).is_none() && !self.code.contains_key(&Code::Function(program.name(*it)))
        };
        let is_broken =
            rules.iter().any(|&rule| target[rule].action == Action::Broken) || entries.iter().any(is_unknown);
        Residue { hash: hasher.finish(), rules, code: code.into_iter().collect(), is_broken }
    }
}

fn is_native(target: &Target, name: &str) -> bool {
    target.convention_named(name).is_none_or(|id| target[id].is_custom)
}

fn generated(target: &Target, assign_fn: AssignFn) -> Option<ConventionId> {
    if let AssignFn::Generated(id) = assign_fn { Some(id).filter(|&id| !target[id].is_custom) } else { None }
}

pub(super) fn code_of(backend: &Backend, rule: RuleId) -> impl Iterator<Item = Code> {
    backend.target[rule]
        .predicates()
        .map(Code::Predicate)
        .chain(backend.program.handler(rule).map(Code::Function))
}

/// Without the predicates that the rule's condition says all of.
pub(super) fn run_code_of(backend: &Backend, rule: RuleId) -> impl Iterator<Item = Code> {
    let compiled = backend.program.compiled(rule);
    let has_more = !compiled.code.is_empty() || compiled.exact.is_some();
    code_of(backend, rule).filter(move |code| has_more || matches!(code, Code::Function(_)))
}
