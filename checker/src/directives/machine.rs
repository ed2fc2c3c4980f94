//! The machine among the conditions of an `expect`: `--triple riscv64 --features +d`, or `cpu=z13`.

use crate::call::Machine;
use crate::config::{MachineChoice, values};

const KEYS: [&str; 5] = ["triple", "cpu", "features", "abi", "machine"];

/// Commas end a condition, so one that starts with a sign goes on with a list of features.
pub(crate) fn is_about_machine(condition: &str) -> bool {
    let is_key = |(key, value): (&str, &str)| KEYS.contains(&key.trim()) && !value.starts_with('=');
    condition.starts_with(['+', '-']) || condition.split_once('=').is_some_and(is_key)
}

pub(crate) fn read(condition: &str, choice: &mut MachineChoice) -> Result<(), String> {
    let mut words =
        condition.split(|c: char| c.is_whitespace() || "=\"'".contains(c)).filter(|it| !it.is_empty());
    while let Some(word) = words.next() {
        let (key, value) = match word.strip_prefix("--") {
            None if word.starts_with(['+', '-']) => ("features", Some(word)),
            flag => (flag.unwrap_or(word), words.next()),
        };
        let value = || value.ok_or_else(|| format!("`{word}` needs a value"));
        let mut said = Machine::default();
        match key {
            "triple" => said.triple = values::machine_word(value()?)?,
            "cpu" => said.cpu = values::machine_word(value()?)?,
            "features" => said.features = values::features(value()?)?,
            "abi" => said.abi = values::machine_word(value()?)?,
            "machine" => choice.name = Some(value()?.to_owned()),
            _ => return Err(values::unknown("setting", key, KEYS.into_iter())),
        }
        choice.given = choice.given.overridden_by(&said);
    }
    Ok(())
}
