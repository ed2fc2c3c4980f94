//! The command line. The comments on its fields are the text of `--help`.

mod commands;
mod settings;

use std::path::PathBuf;

use cclint_checker::config::values::{self, LEVELS};
use cclint_checker::finding::Level;
use cclint_checker::lints;
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};

pub use commands::{AbiArgs, AbiFormat, VerifyArgs};
pub use settings::SettingsArgs;
use settings::one_of;

const EXIT_STATUS: &str = "Exit status: 0 all is well, 1 findings or differences, 2 could not run.";

/// Checks and lays out the calling conventions of LLVM backends. With no command, it checks.
#[derive(Parser)]
#[command(name = "cclint", version, args_conflicts_with_subcommands = true, after_help = EXIT_STATUS)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub check: CheckArgs,
    /// When to use colour; `auto` follows the terminal and NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", help_heading = "Output")]
    pub color: Color,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Find faults in files, backend folders or a whole LLVM tree
    Check(CheckArgs),
    /// Show where the arguments of a signature go, or with none what a convention does
    Layout(LayoutArgs),
    /// Say whether two backends or conventions pass every call alike
    Diff(DiffArgs),
    /// Write the document of a machine's ABI
    Abi(AbiArgs),
    /// Compare the layouts with those of your own llc
    Verify(VerifyArgs),
    /// List the machines whose layouts differ, with the flags for each
    Machines(MachinesArgs),
    /// Print a backend's registers, classes, conventions and save lists as JSON
    Dump(DumpArgs),
    /// Describe a lint, or list them all
    Explain(ExplainArgs),
    /// Run the language server
    Lsp {
        /// Talk over standard input and output, as it does anyway
        #[arg(long)]
        stdio: bool,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct CheckArgs {
    /// Files and folders, or - for standard input [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Check standard input as if it were saved in this file
    #[arg(long, value_name = "FILE")]
    pub stdin_filename: Option<PathBuf>,
    /// Leave out files and folders that match, as in .gitignore
    #[arg(long, value_name = "PATTERN")]
    pub exclude: Vec<String>,

    /// Turn lints off
    #[arg(long, short = 'A', value_name = "LINT", value_delimiter = ',', value_parser = lint, help_heading = "Lints")]
    pub allow: Vec<String>,
    /// Make lints errors
    #[arg(long, value_name = "LINT", value_delimiter = ',', value_parser = lint, help_heading = "Lints")]
    pub deny: Vec<String>,
    /// The lowest level that makes the check fail [default: warning]
    #[arg(long, value_name = "LEVEL", value_parser = one_of(LEVELS), help_heading = "Lints")]
    pub fail_on: Option<Level>,
    /// The lowest level that is reported [default: note]
    #[arg(long, value_name = "LEVEL", value_parser = one_of(LEVELS), help_heading = "Lints")]
    pub min_level: Option<Level>,
    /// Also show the notes on what the backend has most likely chosen
    #[arg(long, help_heading = "Lints")]
    pub pedantic: bool,
    /// Leave out the findings that this file accepts
    #[arg(long, value_name = "FILE", help_heading = "Lints")]
    pub baseline: Option<PathBuf>,
    /// Accept today's findings, by writing them to the baseline
    #[arg(long, conflicts_with_all = ["fix", "diff"], help_heading = "Lints")]
    pub update_baseline: bool,

    /// Apply the fixes that keep the ABI
    #[arg(long, help_heading = "Fixes")]
    pub fix: bool,
    /// Print the fixes as a patch, and change nothing
    #[arg(long, conflicts_with_all = ["format", "repro"], help_heading = "Fixes")]
    pub diff: bool,
    /// Include the fixes that change the ABI
    #[arg(long, help_heading = "Fixes")]
    pub unsafe_fixes: bool,

    /// How to print the findings
    #[arg(long, default_value = "full", help_heading = "Output")]
    pub format: CheckFormat,
    /// Write each witness into this folder, as an .ll file for llc
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Output")]
    pub repro: Option<PathBuf>,
    /// Print no progress and no summary
    #[arg(long, short, help_heading = "Output")]
    pub quiet: bool,

    #[command(flatten)]
    pub settings: SettingsArgs,
}

#[derive(Args)]
pub struct LayoutArgs {
    /// A backend's folder, or one of its TableGen or C++ files
    pub path: PathBuf,
    /// An LLVM IR parameter list, such as 'i8 signext, double, ..., <4 x float>', or a `define` line
    pub signature: Option<String>,
    /// The convention [default: the one that the lowering picks]
    #[arg(long, value_name = "NAME")]
    pub cc: Option<String>,
    /// The signature is what the function returns
    #[arg(long)]
    pub results: bool,
    /// Lay out each line of a file, or with - of standard input
    #[arg(long, value_name = "FILE", conflicts_with = "signature")]
    pub signatures: Option<PathBuf>,
    /// Lay out every function of a module of textual IR, or with - of standard input
    #[arg(long, value_name = "FILE", group = "module", conflicts_with_all = ["signature", "signatures", "results"], help_heading = "Functions")]
    pub ir: Option<PathBuf>,
    /// Lay out every function of a C file, as your Clang compiles it
    #[arg(long, value_name = "FILE", group = "module", conflicts_with_all = ["signatures", "results"], help_heading = "Functions")]
    pub c: Option<PathBuf>,
    /// Lay out only this function
    #[arg(long, value_name = "NAME", requires = "module", help_heading = "Functions")]
    pub function: Option<String>,
    /// The Clang to run [default: the one on the path]
    #[arg(long, value_name = "PATH", requires = "c", help_heading = "Functions")]
    pub clang: Option<PathBuf>,
    /// With --c, what follows `--` goes to Clang
    #[arg(value_name = "FLAG", requires = "c")]
    pub more: Vec<String>,
    /// Name the rules behind each part
    #[arg(long)]
    pub trace: bool,
    /// How to print the layout
    #[arg(long, default_value = "text", help_heading = "Output")]
    pub format: LayoutFormat,
    #[command(flatten)]
    pub settings: SettingsArgs,
}

#[derive(Args)]
pub struct MachinesArgs {
    /// A backend's folder, or one of its TableGen or C++ files
    pub path: PathBuf,
    /// How to print the list
    #[arg(long, default_value = "text", help_heading = "Output")]
    pub format: ListFormat,
    #[command(flatten)]
    pub settings: SettingsArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ListFormat {
    Text,
    Json,
}

#[derive(Args)]
pub struct DiffArgs {
    /// A backend's folder, or one of its TableGen or C++ files
    pub old: PathBuf,
    /// The one to compare it with [default: OLD]
    pub new: Option<PathBuf>,
    /// Compare only this convention, or with OLD,NEW one against another
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub cc: Vec<String>,
    /// Take the old side from this Git revision
    #[arg(long, value_name = "REV")]
    pub git: Option<String>,
    /// Pass if this file accepts the ABI of the new side
    #[arg(long, value_name = "FILE")]
    pub accepted: Option<PathBuf>,
    /// Accept the change, by writing it to that file
    #[arg(long, requires = "accepted")]
    pub update_accepted: bool,
    /// How to print the answer
    #[arg(long, default_value = "text", help_heading = "Output")]
    pub format: DiffFormat,
    #[command(flatten)]
    pub settings: SettingsArgs,
}

#[derive(Args)]
pub struct DumpArgs {
    /// A backend's folder, or one of its TableGen or C++ files
    pub path: PathBuf,
    /// JSON is the only format
    #[arg(long, value_parser = ["json"], hide = true)]
    pub format: Option<String>,
    #[command(flatten)]
    pub settings: SettingsArgs,
}

#[derive(Args)]
pub struct ExplainArgs {
    /// The lint's name
    #[arg(value_parser = lint)]
    pub lint: Option<String>,
    /// How to print the answer
    #[arg(long, default_value = "text", help_heading = "Output")]
    pub format: TextOrJson,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum CheckFormat {
    Full,
    Concise,
    Json,
    Sarif,
    Github,
    Junit,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum LayoutFormat {
    Text,
    Json,
    Markdown,
    Svg,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum TextOrJson {
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum DiffFormat {
    Text,
    Json,
    Markdown,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Color {
    Auto,
    Always,
    Never,
}

impl CheckFormat {
    pub fn is_for_people(self) -> bool {
        matches!(self, Self::Full | Self::Concise | Self::Github)
    }
}

impl Color {
    pub fn write_global(self) {
        match self {
            Self::Auto => {}
            Self::Always => anstream::ColorChoice::Always.write_global(),
            Self::Never => anstream::ColorChoice::Never.write_global(),
        }
    }
}

fn lint(name: &str) -> Result<String, String> {
    values::lint(name, &lints::names())
}
