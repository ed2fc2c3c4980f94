//! Which machines the settings ask for.

use super::Config;
use crate::call::Machine;
use crate::spelling::did_you_mean;

/// What one source of settings says of the machine.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct MachineChoice {
    /// A `[machines.NAME]` table.
    pub name: Option<String>,
    pub given: Machine,
    /// Nothing that weaker settings say is added to it.
    pub is_whole: bool,
}

impl MachineChoice {
    pub fn exactly(given: Machine) -> Self {
        Self { name: None, given, is_whole: true }
    }

    pub fn is_empty(&self) -> bool {
        self.name.is_none() && self.given.is_empty()
    }

    pub fn overridden_by(&self, stronger: &MachineChoice) -> MachineChoice {
        // A triple here describes a machine of its own, and would otherwise beat the one named there.
        if stronger.is_whole || stronger.name.is_some() && !self.given.triple.is_empty() {
            return stronger.clone();
        }
        MachineChoice {
            name: stronger.name.clone().or_else(|| self.name.clone()),
            given: self.given.overridden_by(&stronger.given),
            is_whole: false,
        }
    }
}

impl Config {
    /// The machine that is named or has its triple given, or else all that have a table. Empty if
    /// nothing is said at all.
    pub fn chosen_machines(&self, stronger: &MachineChoice) -> Result<Vec<Machine>, String> {
        let MachineChoice { name, given, .. } = self.machine.overridden_by(stronger);
        Ok(match name {
            Some(name) => vec![self.machine_named(&name)?.overridden_by(&given)],
            None if given.triple.is_empty() && !self.machines.is_empty() => {
                self.machines.values().map(|machine| machine.overridden_by(&given)).collect()
            }
            None => Vec::from_iter((!given.is_empty()).then_some(given)),
        })
    }

    /// The first that the settings choose, or else one with nothing said.
    pub fn first_machine(&self) -> Result<Machine, String> {
        Ok(self.chosen_machines(&MachineChoice::default())?.into_iter().next().unwrap_or_default())
    }

    fn machine_named(&self, name: &str) -> Result<&Machine, String> {
        self.machines.get(name).ok_or_else(|| {
            let names = self.machines.keys().map(String::as_str);
            let hint = match did_you_mean(name, names.clone()) {
                _ if self.machines.is_empty() => format!("; add a [machines.{name}] table to cclint.toml"),
                hint if hint.is_empty() => format!("; expected one of {}", itertools::join(names, ", ")),
                hint => hint,
            };
            format!("unknown machine `{name}`{hint}")
        })
    }
}
