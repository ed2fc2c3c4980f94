//! Settings, from flags, an editor or cclint.toml. Each overrides what would be inferred.

mod exclusion;
mod keys;
mod machines;
mod read;
mod schema;
#[cfg(test)]
mod tests;
pub mod values;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use exclusion::Exclusion;
pub use machines::MachineChoice;
pub use read::ConfigError;
pub use schema::schema;

use crate::call::{Assumption, Machine, Role, VaList};
use crate::finding::Level;
use crate::sources::Sources;
use crate::span::FileId;
use crate::types::{DataLayout, ValueType};

pub const FILE_NAME: &str = "cclint.toml";

/// The settings that may also be given for one convention.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Settings {
    pub legal: Option<Vec<ValueType>>,
    pub data_layout: Option<DataLayout>,
    /// At most one for each query.
    pub assume: Vec<Assumption>,
    /// Without `CallingConv::`.
    pub calling_conv: Option<String>,
    pub stack_start: Option<u64>,
    pub consecutive_arrays: Option<bool>,
    pub va_list: Option<VaList>,
    pub role: Option<Role>,
    /// The save list that goes with the convention.
    pub callee_saved: Option<String>,
}

impl Settings {
    /// These settings, with `stronger` in their place wherever it says something.
    pub fn overridden_by(&self, stronger: &Settings) -> Settings {
        let (weak, strong) = (self.clone(), stronger.clone());
        let mut assume = weak.assume;
        for assumption in strong.assume {
            assume.retain(|earlier| earlier.query != assumption.query);
            assume.push(assumption);
        }
        Settings {
            legal: strong.legal.or(weak.legal),
            data_layout: strong.data_layout.or(weak.data_layout),
            assume,
            calling_conv: strong.calling_conv.or(weak.calling_conv),
            stack_start: strong.stack_start.or(weak.stack_start),
            consecutive_arrays: strong.consecutive_arrays.or(weak.consecutive_arrays),
            va_list: strong.va_list.or(weak.va_list),
            role: strong.role.or(weak.role),
            callee_saved: strong.callee_saved.or(weak.callee_saved),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Config {
    pub include: Vec<PathBuf>,
    pub define: Vec<String>,
    pub root: Option<PathBuf>,
    pub settings: Settings,
    pub conventions: BTreeMap<String, Settings>,
    pub machine: MachineChoice,
    pub machines: BTreeMap<String, Machine>,
    /// `None` turns a lint off.
    pub lints: BTreeMap<String, Option<Level>>,
    pub exclude: Vec<Exclusion>,
    pub fail_on: Option<Level>,
    pub min_level: Option<Level>,
    /// Notes on what the author has most likely chosen are shown too.
    pub is_pedantic: bool,
    pub baseline: Option<PathBuf>,
}

impl Config {
    /// The cclint.toml that governs a file or a folder.
    pub fn nearest(sources: &Sources, path: &Path) -> Option<FileId> {
        let candidates = sources.id(path).path().ancestors().map(|folder| folder.join(FILE_NAME));
        candidates.into_iter().find(|file| sources.exists(file)).map(|file| FileId::new(&file))
    }

    /// The settings in force for a convention.
    pub fn settings_for(&self, convention: &str) -> Settings {
        match self.conventions.get(convention) {
            Some(own) => self.settings.overridden_by(own),
            None => self.settings.clone(),
        }
    }

    /// This configuration under flags or an editor's settings, which beat even what it says of
    /// one convention. Lists of folders, macros and exclusions add up.
    pub fn overridden_by(mut self, stronger: &Config) -> Config {
        for settings in self.conventions.values_mut().chain([&mut self.settings]) {
            *settings = settings.overridden_by(&stronger.settings);
        }
        for (name, own) in &stronger.conventions {
            let settings = self.conventions.entry(name.clone()).or_default();
            *settings = settings.overridden_by(own);
        }
        self.machine = self.machine.overridden_by(&stronger.machine);
        for (name, own) in &stronger.machines {
            let machine = self.machines.entry(name.clone()).or_default();
            *machine = machine.overridden_by(own);
        }
        self.include.splice(..0, stronger.include.iter().cloned());
        self.define.extend_from_slice(&stronger.define);
        self.exclude.extend_from_slice(&stronger.exclude);
        self.lints.extend(stronger.lints.clone());
        self.root = stronger.root.clone().or(self.root);
        self.fail_on = stronger.fail_on.or(self.fail_on);
        self.min_level = stronger.min_level.or(self.min_level);
        self.is_pedantic |= stronger.is_pedantic;
        self.baseline = stronger.baseline.clone().or(self.baseline);
        self
    }

    pub fn excludes(&self, path: &Path) -> bool {
        exclusion::excludes(&self.exclude, path)
    }
}
