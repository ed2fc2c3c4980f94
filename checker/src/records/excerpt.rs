//! A few fields of a record that is not loaded, since the others may refer to half of a backend.

use super::{RecordId, Value};
use crate::span::Name;

/// What to take excerpts of. Nothing that is wrong with it is reported.
#[derive(Clone, Copy, Debug, Default)]
pub struct ExcerptRequest {
    /// Every record that derives from one of these, and every record that an excerpt refers to.
    pub classes: &'static [&'static str],
    pub fields: &'static [&'static str],
}

#[derive(Debug)]
pub struct Excerpt {
    pub id: RecordId,
    pub name: Name,
    pub classes: Vec<Name>,
    /// A record in them has an excerpt, but may not be loaded.
    pub fields: Vec<(Name, Value)>,
}

impl Excerpt {
    pub fn is_a(&self, class: &str) -> bool {
        self.classes.contains(&class.into())
    }

    pub fn field(&self, field: &str) -> Option<&Value> {
        let field = Name::from(field);
        self.fields.iter().find(|(name, _)| *name == field).map(|(_, value)| value)
    }

    pub fn string(&self, field: &str) -> Option<&str> {
        self.field(field)?.as_str()
    }

    /// The records in a list.
    pub fn references(&self, field: &str) -> impl Iterator<Item = RecordId> {
        self.field(field).and_then(Value::as_list).unwrap_or_default().iter().filter_map(Value::as_record)
    }
}
