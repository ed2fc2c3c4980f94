//! Settings, from flags, an editor or cclint.toml. Each overrides what would be inferred.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::call::{Assumption, Role, VaList};
use crate::finding::Level;
use crate::types::{DataLayout, ValueType};

/// The settings that may also be given for one convention.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Settings {
    pub legal: Option<Vec<ValueType>>,
    pub data_layout: Option<DataLayout>,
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

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Config {
    pub include: Vec<PathBuf>,
    pub define: Vec<String>,
    pub root: Option<PathBuf>,
    pub settings: Settings,
    pub conventions: BTreeMap<String, Settings>,
    /// `None` turns a lint off.
    pub lints: BTreeMap<String, Option<Level>>,
}

impl Config {
    /// The settings in force for a convention.
    pub fn settings_for(&self, _convention: &str) -> Settings {
        self.settings.clone()
    }
}
