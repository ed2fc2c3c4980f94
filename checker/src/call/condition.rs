//! Boolean formulas over the call and a part's flags: most `CCIf` strings, and the `if`s around
//! a fact in the C++.

use super::{Assumption, Call, MachineSet, Query};
use crate::span::Name;
use crate::types::Flags;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Flag(Flags),
    CallingConv(Name),
    Variadic,
    Query(Query),
    Machine(MachineSet),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

impl Condition {
    pub const ALWAYS: Self = Self::All(Vec::new());
    pub const NEVER: Self = Self::Any(Vec::new());

    pub fn holds(&self, flags: Flags, call: &mut dyn Call) -> bool {
        match self {
            Self::Flag(flag) => flags.intersects(*flag),
            Self::CallingConv(id) => call.has_calling_conv(*id),
            Self::Variadic => call.is_variadic(),
            Self::Query(query) => call.holds(*query),
            Self::Machine(machines) => call.is_on(*machines),
            Self::Not(inner) => !inner.holds(flags, call),
            Self::All(terms) => terms.iter().all(|term| term.holds(flags, call)),
            Self::Any(terms) => terms.iter().any(|term| term.holds(flags, call)),
        }
    }

    /// Whether any of its plain tests is of the kind that `wanted` accepts.
    pub fn tests(&self, wanted: impl Fn(&Condition) -> bool) -> bool {
        let mut found = false;
        self.visit_tests(&mut |test, _| found |= wanted(test));
        found
    }

    /// Those on which it may have this value.
    pub(crate) fn machines(&self, value: bool) -> MachineSet {
        MachineSet(match self {
            Self::Machine(machines) if value => machines.0,
            Self::Machine(machines) => !machines.0,
            Self::Not(inner) => inner.machines(!value).0,
            Self::All(terms) | Self::Any(terms) => {
                let each = terms.iter().map(|term| term.machines(value).0);
                let takes_all = matches!(self, Self::All(_)) == value;
                if takes_all { each.fold(u64::MAX, |a, b| a & b) } else { each.fold(0, |a, b| a | b) }
            }
            _ => u64::MAX,
        })
    }

    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (a, b) if a == Self::ALWAYS || b == Self::NEVER => a,
            (a, b) if a == Self::NEVER || b == Self::ALWAYS => b,
            (Self::Any(mut terms), b) => {
                terms.push(b);
                Self::Any(terms)
            }
            (a, Self::Any(mut terms)) => {
                terms.insert(0, a);
                Self::Any(terms)
            }
            (a, b) => Self::Any(vec![a, b]),
        }
    }

    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (a, b) if a == Self::NEVER || b == Self::ALWAYS => a,
            (a, b) if a == Self::ALWAYS || b == Self::NEVER => b,
            (a, Self::All(mut terms)) => {
                terms.insert(0, a);
                Self::All(terms)
            }
            (a, b) => Self::All(vec![a, b]),
        }
    }

    /// What is left once the plain tests that `settles` have their answers.
    pub fn given(&self, settles: &impl Fn(&Condition) -> Option<bool>) -> Self {
        match self {
            Self::Not(inner) => !inner.given(settles),
            Self::All(terms) => terms.iter().rfold(Self::ALWAYS, |rest, term| term.given(settles).and(rest)),
            Self::Any(terms) => terms.iter().rfold(Self::NEVER, |rest, term| term.given(settles).or(rest)),
            test => settles(test)
                .map_or_else(|| test.clone(), |holds| if holds { Self::ALWAYS } else { Self::NEVER }),
        }
    }

    /// What is left on the machine that has this place among the listed ones.
    pub(crate) fn on_machine(&self, index: usize) -> Self {
        self.given(&|test| if let Self::Machine(set) = test { Some(set.contains(index)) } else { None })
    }

    /// Calls `visit` with each plain test, and with whether its being true helps the whole.
    pub fn visit_tests(&self, visit: &mut dyn FnMut(&Condition, bool)) {
        match self {
            Self::Not(inner) => inner.visit_tests(&mut |test, helps| visit(test, !helps)),
            Self::All(terms) | Self::Any(terms) => terms.iter().for_each(|term| term.visit_tests(visit)),
            test => visit(test, true),
        }
    }
}

impl std::ops::Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            _ if self == Self::ALWAYS => Self::NEVER,
            _ if self == Self::NEVER => Self::ALWAYS,
            _ => Self::Not(Box::new(self)),
        }
    }
}

impl From<MachineSet> for Condition {
    fn from(machines: MachineSet) -> Self {
        match machines.0 {
            0 => Self::NEVER,
            u64::MAX => Self::ALWAYS,
            _ => Self::Machine(machines),
        }
    }
}

impl From<Assumption> for Condition {
    fn from(Assumption { query, holds }: Assumption) -> Self {
        if holds { Self::Query(query) } else { !Self::Query(query) }
    }
}
