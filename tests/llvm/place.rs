//! Where a value is, in terms that llc's MIR and cclint's JSON both give.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::Value;

use crate::tools::items;

/// The registers and the stack bytes of one argument.
#[derive(Debug, Default)]
pub struct Place {
    pub registers: BTreeSet<String>,
    pub slots: Vec<Range<i64>>,
}

impl Place {
    /// Of an argument in a layout.
    pub fn of(argument: &Value) -> Self {
        let parts = items(&argument["parts"]);
        let slots = parts
            .iter()
            .filter_map(|part| part["stack"]["offset"].as_i64().zip(part["stack"]["size"].as_i64()));
        Self {
            registers: parts.iter().filter_map(|part| part["reg"].as_str()).map(str::to_uppercase).collect(),
            slots: slots.map(|(offset, size)| offset..offset + size).collect(),
        }
    }

    /// llc may read less than a slot, or two at once, so slots need only pair up by overlap.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let each_overlaps = |slots: &[Range<i64>], others: &[Range<i64>]| {
            slots.iter().all(|a| others.iter().any(|b| a.start < b.end && b.start < a.end))
        };
        self.registers == other.registers
            && each_overlaps(&self.slots, &other.slots)
            && each_overlaps(&other.slots, &self.slots)
    }
}
