//! One configuration of a backend, as llc is told it.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// An empty string says nothing, and leaves the choice to the backend.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Machine {
    pub triple: String,
    pub cpu: String,
    /// Such as `+a,-b`. They take effect in order.
    pub features: String,
    pub abi: String,
}

impl Machine {
    pub fn is_empty(&self) -> bool {
        self.said(["", "", "", ""]).next().is_none()
    }

    /// This machine, with `stronger` in its place wherever it says something. Features add up.
    pub fn overridden_by(&self, stronger: &Machine) -> Machine {
        let pick = |weak: &String, strong: &String| if strong.is_empty() { weak } else { strong }.clone();
        // `+a,-a` keeps what `a` implies, as for llc, so only an exact repeat can go.
        let features = self.features.split(',').chain(stronger.features.split(','));
        let last_first = features.filter(|feature| !feature.is_empty()).rev().unique().collect_vec();
        Machine {
            triple: pick(&self.triple, &stronger.triple),
            cpu: pick(&self.cpu, &stronger.cpu),
            features: last_first.iter().rev().join(","),
            abi: pick(&self.abi, &stronger.abi),
        }
    }

    /// cclint's flags for it, ready for a shell: `--triple riscv64 --features +d`.
    pub fn flags(&self) -> String {
        self.command_line(["--triple ", "--cpu ", "--features ", "--abi "])
    }

    /// llc's flags for it, ready for a shell: `-mtriple=riscv64 -mattr=+d`.
    pub fn llc_flags(&self) -> String {
        self.command_line(["-mtriple=", "-mcpu=", "-mattr=", "-target-abi="])
    }

    fn command_line(&self, flags: [&'static str; 4]) -> String {
        self.said(flags).map(|(flag, value)| format!("{flag}{}", quoted(value))).join(" ")
    }

    /// The fields that are not empty, each with its label.
    fn said(&self, labels: [&'static str; 4]) -> impl Iterator<Item = (&'static str, &String)> {
        let values = [&self.triple, &self.cpu, &self.features, &self.abi];
        labels.into_iter().zip(values).filter(|(_, value)| !value.is_empty())
    }
}

/// Some of a backend's listed machines, by their indices. Each bit past the last machine is as that
/// of the first, so that all bits together are all machines however many there are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MachineSet(pub u64);

impl MachineSet {
    pub const CAPACITY: usize = u64::BITS as usize;

    /// Those of `count` machines that `is_member` accepts.
    pub fn of(count: usize, is_member: impl Fn(usize) -> bool) -> Self {
        let first = is_member(0);
        let bits = (0..Self::CAPACITY).filter(|&index| if index < count { is_member(index) } else { first });
        Self(bits.map(|index| 1 << index).sum())
    }

    /// One of `count` machines.
    pub fn only(count: usize, index: usize) -> Self {
        let past_the_last = u64::MAX.checked_shl(count as u32).unwrap_or(0);
        Self(if index == 0 { 1 | past_the_last } else { u64::from(index < count) << index })
    }

    pub fn contains(self, index: usize) -> bool {
        index < Self::CAPACITY && self.0 >> index & 1 == 1
    }
}

/// For a sentence: `riscv64, features +d, ABI lp64d`.
impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let said =
            self.said(["", "CPU ", "features ", "ABI "]).map(|(label, value)| format!("{label}{value}"));
        if self.is_empty() { f.write_str("the default machine") } else { write!(f, "{}", said.format(", ")) }
    }
}

fn quoted(value: &str) -> String {
    match value.chars().all(|c| c.is_ascii_alphanumeric() || "+-_.,".contains(c)) {
        true => value.to_owned(),
        false => format!("'{}'", value.replace('\'', r"'\''")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn machine(triple: &str, cpu: &str, features: &str, abi: &str) -> Machine {
        Machine { triple: triple.into(), cpu: cpu.into(), features: features.into(), abi: abi.into() }
    }

    #[test]
    fn features_add_up_and_the_rest_is_replaced() {
        let both = machine("a", "old", "+x,+y", "").overridden_by(&machine("", "new", "-y,+x", "lp64"));
        assert_eq!(both, machine("a", "new", "+y,-y,+x", "lp64"));
        assert_eq!(both.overridden_by(&both), both);
        assert!(Machine::default().overridden_by(&Machine::default()).is_empty());
    }

    #[test]
    fn only_what_is_said_is_spelled() {
        let rv64 = machine("riscv64", "", "+d,-c", "lp64d");
        assert_eq!(rv64.flags(), "--triple riscv64 --features +d,-c --abi lp64d");
        assert_eq!(rv64.llc_flags(), "-mtriple=riscv64 -mattr=+d,-c -target-abi=lp64d");
        assert_eq!(rv64.to_string(), "riscv64, features +d,-c, ABI lp64d");
        assert_eq!(machine("", "it's", "", "").flags(), r"--cpu 'it'\''s'");
    }
}
