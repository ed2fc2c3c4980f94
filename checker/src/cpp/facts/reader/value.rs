//! What an expression may be, case by case.

use std::rc::Rc;

use super::logic::{all, any, constant, not, size};
use crate::call::{Condition, Query};
use crate::span::{Name, Span};
use crate::types::ValueType;

/// An expression with more cases than this is unknown.
const MAX_CASES: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Truth(Condition),
    Number(i64),
    Text(Rc<str>),
    Type(ValueType),
    /// `CallingConv::Fast`.
    Id(Name),
    /// The calling convention of the call at hand, whichever it is.
    CurrentId,
    /// A name that is not local: a convention, a register, a save list, a member.
    Symbol(Name),
    List(Rc<[Case]>),
    /// It has the name that it gets if used as a condition.
    Unknown(Query),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub condition: Condition,
    pub value: Value,
    /// Where the value is written.
    pub span: Span,
}

/// At most one holds. None does where the code aborts instead of giving a value.
#[derive(Clone, Debug, Default)]
pub struct Cases(Vec<Case>);

impl Value {
    pub fn truth(&self) -> Option<Condition> {
        match self {
            Self::Truth(condition) => Some(condition.clone()),
            Self::Number(number) => Some(constant(*number != 0)),
            Self::Symbol(name) | Self::Unknown(name) => Some(Condition::Query(*name)),
            _ => None,
        }
    }

    pub fn equals(&self, other: &Self) -> Option<Condition> {
        match (self, other) {
            (Self::CurrentId, Self::Id(id)) | (Self::Id(id), Self::CurrentId) => {
                Some(Condition::CallingConv(*id))
            }
            (Self::Id(_), Self::Id(_))
            | (Self::Type(_), Self::Type(_))
            | (Self::Number(_), Self::Number(_)) => Some(constant(self == other)),
            (Self::Truth(_), _) | (_, Self::Truth(_)) => {
                let (a, b) = (self.truth()?, other.truth()?);
                Some(any([all([a.clone(), b.clone()]), all([not(a), not(b)])]))
            }
            (Self::Symbol(a), Self::Symbol(b)) if a == b => Some(Condition::ALWAYS),
            _ => self.compared("==", other),
        }
    }

    /// The query that compares something unknown with a constant, named as in a `CCIf`.
    pub fn compared(&self, operator: &str, constant: &Self) -> Option<Condition> {
        let (Self::Symbol(name) | Self::Unknown(name)) = self else { return None };
        let constant = match constant {
            Self::Symbol(constant) => constant.to_string(),
            Self::Number(number) => number.to_string(),
            _ => return None,
        };
        Some(Condition::Query(format!("({name} {operator} {constant})").as_str().into()))
    }
}

impl Cases {
    pub fn of(value: Value, span: Span) -> Self {
        Self(vec![Case { condition: Condition::ALWAYS, value, span }])
    }

    pub fn iter(&self) -> impl Iterator<Item = &Case> {
        self.0.iter()
    }

    /// A measure of the work in making or copying it.
    pub fn weight(&self) -> usize {
        let inner = |case: &Case| if let Value::Truth(condition) = &case.value { size(condition) } else { 0 };
        self.iter().map(|case| 1 + size(&case.condition) + inner(case)).sum()
    }

    /// The value, if it depends on nothing.
    pub fn single(&self) -> Option<&Case> {
        self.0.first().filter(|first| self.iter().all(|case| case.value == first.value))
    }

    pub fn when(self, condition: &Condition) -> Self {
        let narrow = |case: Case| Case { condition: all([condition.clone(), case.condition]), ..case };
        self.0.into_iter().map(narrow).collect()
    }

    /// Neither side is worked out unless it can be chosen.
    pub fn choose(condition: Condition, yes: impl FnOnce() -> Self, no: impl FnOnce() -> Self) -> Self {
        match condition {
            _ if condition == Condition::ALWAYS => yes(),
            _ if condition == Condition::NEVER => no(),
            _ => yes().when(&condition).into_iter().chain(no().when(&not(condition))).collect(),
        }
    }

    pub fn truth(&self) -> Option<Condition> {
        let cases = self.iter().map(|case| Some(all([case.condition.clone(), case.value.truth()?])));
        cases.collect::<Option<Vec<_>>>().map(any)
    }

    /// `None` if `operation` cannot be done in some case.
    pub fn map(&self, operation: impl Fn(&Value) -> Option<Value>) -> Option<Self> {
        self.iter().map(|case| Some(Case { value: operation(&case.value)?, ..case.clone() })).collect()
    }

    pub fn combine(&self, other: &Self, operation: impl Fn(&Value, &Value) -> Option<Value>) -> Option<Self> {
        if self.0.len() * other.0.len() > MAX_CASES {
            return None;
        }
        let row = |left: &Case| Some(other.map(|right| operation(&left.value, right))?.when(&left.condition));
        Some(self.iter().map(row).collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
    }

    pub fn equals(&self, other: &Self) -> Option<Condition> {
        self.combine(other, |a, b| a.equals(b).map(Value::Truth))?.truth()
    }
}

impl IntoIterator for Cases {
    type Item = Case;
    type IntoIter = std::vec::IntoIter<Case>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl FromIterator<Case> for Cases {
    fn from_iter<I: IntoIterator<Item = Case>>(cases: I) -> Self {
        let cases: Vec<_> = cases.into_iter().filter(|case| case.condition != Condition::NEVER).collect();
        match cases.get(MAX_CASES) {
            Some(extra) => Self::of(Value::Unknown("an intricate value".into()), extra.span),
            None => Self(cases),
        }
    }
}
