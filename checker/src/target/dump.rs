//! The target as JSON.

use serde_json::{Map, Value, json};

use super::{RegisterId, Target};

impl Target {
    /// What `cclint dump` prints.
    pub fn dump(&self) -> Value {
        let registers = self.registers.iter().map(|register| {
            (register.name, json!({"subregs": self.names(register.sub_registers.iter().copied())}))
        });
        let classes =
            self.classes.iter().map(|class| (class.name, self.names(class.members.iter().copied())));
        let conventions = self
            .conventions
            .iter()
            .map(|convention| (convention.name, json!({"custom": convention.is_custom})));
        let saved = self
            .save_lists
            .iter()
            .map(|list| (list.name, self.names(list.registers.iter().map(|register| register.value))));
        json!({
            "registers": object(registers),
            "register_classes": object(classes),
            "conventions": object(conventions),
            "callee_saved": object(saved),
        })
    }

    fn names(&self, registers: impl Iterator<Item = RegisterId>) -> Value {
        registers.map(|id| &*self[id].name).collect()
    }
}

fn object(entries: impl Iterator<Item = (crate::span::Name, Value)>) -> Map<String, Value> {
    entries.map(|(name, value)| (name.to_string(), value)).collect()
}
