//! Inlay hints: what a bare number means, and how many values a rule can place.

use std::ops::Range;

use itertools::Itertools;

use super::OpenFile;
use super::mentions::Role;
use crate::target::{Rule, Target, UnitSet};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Hint {
    pub offset: usize,
    pub label: String,
    pub kind: HintKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HintKind {
    /// It stands before an argument.
    Parameter,
    /// It stands after a rule.
    Capacity,
}

impl OpenFile {
    pub fn hints(&self, range: Range<usize>) -> Vec<Hint> {
        let parameters = self.outline.mentions_in(range.clone()).filter_map(|mention| {
            let Role::Number { class, index } = &mention.role else { return None };
            let name = &self.template(class)?.shape().parameters.get(*index)?.name.text;
            Some(Hint {
                offset: mention.range.start as usize,
                label: format!("{name}:"),
                kind: HintKind::Parameter,
            })
        });
        let hints =
            parameters.chain(self.capacities()).filter(|it| (range.start..=range.end).contains(&it.offset));
        hints.sorted_by_key(|hint| hint.offset).collect()
    }

    /// A rule in a multiclass gets none if its instances disagree.
    fn capacities(&self) -> Vec<Hint> {
        let Some(target) = self.backend().map(|backend| &backend.target) else { return Vec::new() };
        let rules =
            target.conventions.iter().flat_map(|it| &it.rules).filter(|rule| rule.span.file == self.id());
        let labels = rules.map(|rule| (rule.span.end as usize, capacity(target, rule))).into_group_map();
        let hint = |(offset, labels): (usize, Vec<Option<String>>)| {
            let past_comma = offset + usize::from(self.text()[offset..].starts_with(','));
            Some(Hint {
                offset: past_comma,
                label: labels.into_iter().all_equal_value().ok()??,
                kind: HintKind::Capacity,
            })
        };
        labels.into_iter().filter_map(hint).collect()
    }
}

/// Registers that overlap an earlier one of the list add nothing.
fn capacity(target: &Target, rule: &Rule) -> Option<String> {
    let mut taken = UnitSet::default();
    let free = rule.registers().iter().map(|register| &target[register.value].units).filter(|units| {
        let is_free = !taken.intersects(units);
        if is_free {
            taken.add(units);
        }
        is_free
    });
    match free.count() {
        0 => None,
        1 => Some("1 value".to_owned()),
        count => Some(format!("up to {count} values")),
    }
}
