//! Conventions, their rules and the actions of TargetCallingConv.td.

use super::RegisterId;
use crate::span::{Name, Span, Spanned};
use crate::types::ValueType;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ConventionId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RuleId {
    pub convention: ConventionId,
    pub index: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Convention {
    pub name: Name,
    /// The name in its `def`, or in the `defm` that made it.
    pub span: Span,
    /// The whole statement.
    pub definition: Span,
    /// C++ supplies the function, and there are no rules.
    pub is_custom: bool,
    /// `Entry = 1`: the generated function is external.
    pub is_entry: bool,
    pub rules: Vec<Rule>,
}

/// One entry of a convention's list. Each `CCIf…` wraps a single action, so an entry is a chain
/// of guards that ends in one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    pub span: Span,
    /// Outermost first.
    pub guards: Vec<Guard>,
    pub action: Action,
    pub action_span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Guard {
    pub test: Test,
    /// The `CCIf…<…>` as the user wrote it, inner action included.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    Type(Vec<Spanned<ValueType>>),
    /// `CCIfSplitFrom`: the type before splitting.
    SplitFrom(Vec<Spanned<ValueType>>),
    /// A C++ condition.
    Predicate(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub size: Spanned<i64>,
    pub align: Spanned<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Conversion {
    Promote,
    PromoteToUpperBits,
    BitConvert,
    Truncate,
    Indirect,
    /// `CCPassIndirectBySamePointer`.
    IndirectBySamePointer,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// `CCAssignToReg`, and its forms with tuples, with shadows and with stack space.
    Register {
        registers: Vec<Spanned<RegisterId>>,
        shadows: Option<Vec<Spanned<RegisterId>>>,
        reserves: Option<Slot>,
    },
    /// `CCAssignToStack`, or with `shadows` `CCAssignToStackWithShadow`.
    Stack {
        slot: Slot,
        shadows: Option<Vec<Spanned<RegisterId>>>,
    },
    ByVal(Slot),
    Convert(Conversion, Spanned<ValueType>),
    Delegate(ConventionId),
    /// `CCCustom`, with the span of the string.
    Custom(Spanned<Name>),
    /// A rule with an error, which has been reported. It may do anything.
    Broken,
}

impl Rule {
    pub fn delegate(&self) -> Option<ConventionId> {
        match self.action {
            Action::Delegate(callee) => Some(callee),
            _ => None,
        }
    }

    /// The registers that it hands out, which shadows are not.
    pub fn registers(&self) -> &[Spanned<RegisterId>] {
        match &self.action {
            Action::Register { registers, .. } => registers,
            _ => &[],
        }
    }

    pub fn predicates(&self) -> impl Iterator<Item = Name> {
        self.guards
            .iter()
            .filter_map(|guard| if let Test::Predicate(text) = guard.test { Some(text) } else { None })
    }

    /// The members of every `CCIfType` list.
    pub fn listed_types(&self) -> impl Iterator<Item = Spanned<ValueType>> {
        self.guards.iter().flat_map(|guard| match &guard.test {
            Test::Type(types) => types.iter().copied(),
            _ => [].iter().copied(),
        })
    }
}
