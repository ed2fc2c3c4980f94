//! A finished record.

use super::Value;
use crate::span::{Name, Span};

/// A record keeps its id for as long as no edit touches it or what it refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RecordId(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Named,
    /// `def : …` or `Class<…>`. Equal ones are not merged, so that each keeps its span.
    Anonymous,
    /// A register that is used but never defined, in a snippet or after a missing include.
    Inferred,
}

#[derive(Debug)]
pub struct Record {
    pub id: RecordId,
    pub name: Name,
    pub origin: Origin,
    /// The name in its `def` or outermost `defm`; the whole `Class<…>`; or an inferred one's first use.
    pub span: Span,
    /// The whole `def` or outermost `defm`; otherwise the same as `span`.
    pub definition: Span,
    /// Every class that it derives from, bases first.
    pub classes: Vec<Name>,
    pub fields: Vec<(Name, Value)>,
    /// A parent class is unknown, which has been dealt with, so classes and fields may be missing.
    pub is_incomplete: bool,
}

impl Record {
    pub fn is_a(&self, class: &str) -> bool {
        self.classes.iter().any(|name| &**name == class)
    }

    pub fn field(&self, field: &str) -> Option<&Value> {
        self.fields.iter().find(|(name, _)| &**name == field).map(|(_, value)| value)
    }

    pub fn int(&self, field: &str) -> Option<i64> {
        self.field(field)?.as_int()
    }

    /// False if the field is missing or unset.
    pub fn flag(&self, field: &str) -> bool {
        self.int(field).is_some_and(|int| int != 0)
    }

    pub fn string(&self, field: &str) -> Option<&str> {
        self.field(field)?.as_str()
    }

    /// Empty if the field is missing, unset or an error. An element may be an error.
    pub fn list(&self, field: &str) -> &[Value] {
        self.field(field).and_then(Value::as_list).unwrap_or_default()
    }
}
