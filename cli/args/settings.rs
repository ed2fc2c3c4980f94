//! The flags that say how to load a backend and what to take for granted about it.

use std::path::PathBuf;

use anyhow::Result;
use cclint_checker::call::{Assumption, Machine, Role, VaList};
use cclint_checker::config::values::{self, Choices, ROLES, VA_LISTS};
use cclint_checker::config::{Config, MachineChoice, Settings};
use cclint_checker::types::{DataLayout, ValueType};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueHint};

use crate::paths;

#[derive(Args)]
#[command(next_help_heading = "Settings")]
pub struct SettingsArgs {
    /// Read this file, and not the nearest cclint.toml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Read no cclint.toml
    #[arg(long, conflicts_with = "config")]
    pub no_config: bool,
    /// Search this folder for included files
    #[arg(long, short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath)]
    include: Vec<PathBuf>,
    /// Define a preprocessor macro
    #[arg(long, short = 'D', value_name = "NAME")]
    define: Vec<String>,
    /// The file that llvm-tblgen is run on
    #[arg(long, value_name = "FILE")]
    root: Option<PathBuf>,
    /// The target triple, as llc's -mtriple
    #[arg(long, value_parser = values::machine_word)]
    triple: Option<String>,
    /// The processor, as llc's -mcpu
    #[arg(long, value_parser = values::machine_word)]
    cpu: Option<String>,
    /// Features to turn on or off, as llc's -mattr: +a,-b
    #[arg(long, allow_hyphen_values = true, value_parser = values::features)]
    features: Vec<String>,
    /// The name of the ABI, as llc's -target-abi
    #[arg(long, value_name = "NAME", value_parser = values::machine_word)]
    abi: Option<String>,
    /// One of the machines that cclint.toml names
    #[arg(long, value_name = "NAME")]
    machine: Option<String>,
    /// The legal types, such as i32,f32,v4f32
    #[arg(long, value_name = "TYPES", value_delimiter = ',', value_parser = values::legal_type)]
    legal: Option<Vec<ValueType>>,
    /// An LLVM data layout, for pointer size, alignments and endianness
    #[arg(long, value_name = "STRING")]
    data_layout: Option<DataLayout>,
    /// Answer a subtarget or other opaque query: 'is64Bit()' or '!hasSSE1()'
    #[arg(long, value_name = "QUERY", value_parser = values::assumption)]
    assume: Vec<Assumption>,
    /// The CallingConv:: id, such as Fast
    #[arg(long, value_name = "ID", value_parser = values::calling_conv)]
    calling_conv: Option<String>,
    /// Bytes reserved on the stack before the first argument
    #[arg(long, value_name = "N", value_parser = values::stack_start)]
    stack_start: Option<u64>,
    /// Give arrays the InConsecutiveRegs flags
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    consecutive_arrays: Option<bool>,
    /// How the callee of a variadic call reads its unnamed arguments
    #[arg(long, value_name = "KIND", value_parser = one_of(VA_LISTS))]
    va_list: Option<VaList>,
    /// What the conventions place
    #[arg(long, value_parser = one_of(ROLES))]
    role: Option<Role>,
    /// The save list that goes with the conventions
    #[arg(long, value_name = "NAME")]
    callee_saved: Option<String>,
}

impl SettingsArgs {
    pub fn to_config(&self) -> Result<Config> {
        let settings = Settings {
            legal: self.legal.clone(),
            data_layout: self.data_layout.clone(),
            assume: self.assume.clone(),
            calling_conv: self.calling_conv.clone(),
            stack_start: self.stack_start,
            consecutive_arrays: self.consecutive_arrays,
            va_list: self.va_list,
            role: self.role,
            callee_saved: self.callee_saved.clone(),
        };
        let given = Machine {
            triple: self.triple.clone().unwrap_or_default(),
            cpu: self.cpu.clone().unwrap_or_default(),
            features: self.features.join(","),
            abi: self.abi.clone().unwrap_or_default(),
        };
        // A build passes llvm-tblgen folders that may not exist yet.
        let include = self.include.iter().map(|path| paths::resolved(path));
        Ok(Config {
            include: include.collect::<Result<_, _>>()?,
            define: self.define.clone(),
            root: self.root.as_deref().map(paths::existing).transpose()?,
            settings,
            machine: MachineChoice { name: self.machine.clone(), given, is_whole: false },
            ..Config::default()
        })
    }
}

pub(super) fn one_of<T: Copy + Send + Sync>(choices: Choices<T>) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0))
        .try_map(move |word| values::choice(&word, choices))
}
