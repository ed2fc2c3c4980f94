//! The JSON schema of cclint.toml, for editors that complete and check TOML.

use serde_json::{Map, Value, json};

use super::keys::{Key, MACHINE, PROJECT, SETTINGS};
use super::values::Choices;

pub fn schema(lints: &[&str]) -> Value {
    let settings = SETTINGS.iter().map(|key| key.property(lints));
    let machine = MACHINE.iter().map(|key| key.property(lints));
    let mut schema = table(settings.chain(machine).chain(PROJECT.iter().map(|key| key.property(lints))));
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!(super::FILE_NAME);
    schema
}

impl<T> Key<T> {
    pub(super) fn property(&self, lints: &[&str]) -> (&'static str, Value) {
        let mut schema = (self.schema)(lints);
        schema["description"] = json!(self.description);
        (self.name, schema)
    }
}

pub(super) fn text() -> Value {
    json!({"type": "string"})
}

/// One string stands for a list of one.
pub(super) fn list() -> Value {
    json!({"type": ["array", "string"], "items": text()})
}

pub(super) fn one_of<T>(choices: Choices<T>) -> Value {
    json!({"enum": choices.iter().map(|choice| choice.0).collect::<Vec<_>>()})
}

pub(super) fn table<'a>(properties: impl Iterator<Item = (&'a str, Value)>) -> Value {
    let properties: Map<_, _> = properties.map(|(name, schema)| (name.to_owned(), schema)).collect();
    json!({"type": "object", "additionalProperties": false, "properties": properties})
}
