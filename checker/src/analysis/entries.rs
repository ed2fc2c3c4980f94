//! Which conventions LLVM enters from outside, and what for: from the settings, else from the
//! C++, else from their names.

use rustc_hash::FxHashSet;

use super::names::role_from_name;
use crate::call::{Condition, Role};
use crate::config::Config;
use crate::exploration::CallSet;
use crate::machine::facts::{ConventionUse, Facts};
use crate::target::{ConventionId, Rule, Target};
use crate::types::{Direction, Flags};

/// How far an entry convention must cope with every signature. The most answerable comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    /// The settings or the C++ say that it is handed whole signatures.
    Declared,
    /// Nothing delegates to it, and there is no C++ to say more.
    Presumed,
    /// The C++ can be read, and does not show how this one is used.
    Unseen,
    /// It serves FastISel, GlobalISel or a hand-written loop, which choose what it sees.
    Auxiliary,
}

#[derive(Clone, Debug)]
pub(crate) struct EntryConvention {
    pub convention: ConventionId,
    pub direction: Direction,
    pub role: Role,
    pub standing: Standing,
    /// The calls that it serves.
    pub scope: Condition,
    pub uses: Vec<ConventionUse>,
    /// GlobalISel, unlike SelectionDAG, sets Split on results.
    pub(super) may_split_results: bool,
}

impl EntryConvention {
    pub(crate) fn with_role(convention: ConventionId, role: Role, standing: Standing) -> Self {
        let direction = if role == Role::Results { Direction::Results } else { Direction::Arguments };
        let scope = if role == Role::Variadic { Condition::Variadic } else { Condition::ALWAYS };
        Self { convention, direction, role, standing, scope, uses: Vec::new(), may_split_results: false }
    }

    fn with_uses(convention: ConventionId, direction: Direction, uses: Vec<ConventionUse>) -> Option<Self> {
        let is_whole = |used: &ConventionUse| !used.is_partial;
        let standing = if uses.iter().any(is_whole) { Standing::Declared } else { Standing::Auxiliary };
        let serving = uses.iter().filter(|used| standing == Standing::Auxiliary || is_whole(used));
        let scope = serving.map(|used| used.condition.clone()).reduce(Condition::or)?;
        let fixed_arity = Condition::All(vec![!Condition::Variadic, scope.clone()]);
        let role = match direction {
            Direction::Results => Role::Results,
            _ if CallSet::default().satisfying(&fixed_arity, Flags::empty()).is_none() => Role::Variadic,
            _ => Role::Arguments,
        };
        Some(Self { convention, direction, role, standing, scope, uses, may_split_results: false })
    }
}

pub(crate) fn find_entries(target: &Target, facts: &Facts, config: &Config) -> Vec<EntryConvention> {
    let delegated: FxHashSet<ConventionId> = target
        .conventions
        .iter()
        .flat_map(|convention| &convention.rules)
        .filter_map(Rule::delegate)
        .collect();
    let entries_of = |id: ConventionId| {
        let name = target[id].name;
        let uses = |direction| {
            facts
                .uses
                .iter()
                .filter(|used| used.convention == name && used.site.direction() == direction)
                .cloned()
                .collect()
        };
        if let Some(role) = config.conventions.get(&*name).and_then(|settings| settings.role) {
            let entry = EntryConvention::with_role(id, role, Standing::Declared);
            return vec![EntryConvention { uses: uses(entry.direction), ..entry }];
        }
        let directions = [Direction::Arguments, Direction::Results];
        let mut entries: Vec<EntryConvention> = directions
            .into_iter()
            .filter_map(|direction| EntryConvention::with_uses(id, direction, uses(direction)))
            .collect();
        if entries.iter().any(|entry| entry.standing == Standing::Declared) {
            entries.retain(|entry| entry.standing == Standing::Declared);
        }
        if entries.is_empty() {
            entries.extend(presumed_entry(target, facts, id, delegated.contains(&id)));
        }
        entries.iter_mut().for_each(|entry| entry.may_split_results = facts.has_global_isel);
        entries
    };
    target.convention_ids().filter(|&id| !target[id].is_custom).flat_map(entries_of).collect()
}

fn presumed_entry(
    target: &Target,
    facts: &Facts,
    id: ConventionId,
    is_delegated_to: bool,
) -> Option<EntryConvention> {
    let convention = &target[id];
    let mut entry = EntryConvention::with_role(id, role_from_name(&convention.name), Standing::Presumed);
    let is_served =
        facts.places_by_hand || facts.uses.iter().any(|used| used.site.direction() == entry.direction);
    let is_mentioned = facts.mentioned.iter().any(|mention| mention.value == convention.name);
    if is_delegated_to || is_mentioned && facts.has_lowering && facts.are_uses_complete && is_served {
        entry.standing = Standing::Auxiliary;
        return (is_mentioned || convention.is_entry && !facts.has_lowering).then_some(entry);
    }
    if is_served {
        entry.standing = Standing::Unseen;
    }
    Some(entry)
}
