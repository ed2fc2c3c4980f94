//! The flags of `abi` and `verify`.

use std::path::PathBuf;

use clap::{Args, ValueEnum, ValueHint};

use super::{SettingsArgs, TextOrJson};

#[derive(Args)]
pub struct AbiArgs {
    /// A backend's folder, or one of its TableGen or C++ files
    pub path: PathBuf,
    /// The document's format [default: by the file's extension, else markdown]
    #[arg(long, help_heading = "Output")]
    pub format: Option<AbiFormat>,
    /// Write it to this file
    #[arg(long, short, value_name = "FILE", help_heading = "Output")]
    pub output: Option<PathBuf>,
    /// Write nothing, and fail if this copy is stale
    #[arg(long, value_name = "FILE", conflicts_with = "output", help_heading = "Output")]
    pub check: Option<PathBuf>,
    #[command(flatten)]
    pub settings: SettingsArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum AbiFormat {
    Markdown,
    Html,
}

#[derive(Args)]
pub struct VerifyArgs {
    /// A backend's folder, or one of its TableGen or C++ files
    pub path: PathBuf,
    /// The llc that was built from it
    #[arg(long, value_name = "LLC", value_hint = ValueHint::ExecutablePath)]
    pub llc: PathBuf,
    /// The convention [default: the one that the lowering picks]
    #[arg(long, value_name = "NAME")]
    pub cc: Option<String>,
    /// Make signatures of these types alone, such as 'i32, double, ptr byval([5 x i32])'
    #[arg(long, value_name = "TYPES")]
    pub types: Option<String>,
    /// Compare only the signatures on the lines of a file, or with - of standard input
    #[arg(long, value_name = "FILE", conflicts_with = "types")]
    pub signatures: Option<PathBuf>,
    /// Those signatures are what functions return
    #[arg(long, requires = "signatures")]
    pub results: bool,
    /// Picks the random signatures that are tried besides the aimed ones
    #[arg(long, value_name = "N", default_value = "1")]
    pub seed: u64,
    /// How long one run of llc may take
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    pub timeout: u64,
    /// Write each fault into this folder, as a lit test
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Output")]
    pub repro: Option<PathBuf>,
    /// How to print the faults
    #[arg(long, default_value = "text", help_heading = "Output")]
    pub format: TextOrJson,
    /// Print no progress and no summary
    #[arg(long, short, help_heading = "Output")]
    pub quiet: bool,
    #[command(flatten)]
    pub settings: SettingsArgs,
}
