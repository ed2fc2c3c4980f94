//! Runs the user's llc, which may crash or never end.

use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use cclint_checker::call::Machine;
use cclint_checker::sources::decode;
use cclint_checker::verify::{Compiled, MIR_FLAGS};
use wait_timeout::ChildExt;

/// Before this version `ptr` needs a flag.
const OPAQUE_POINTERS: u32 = 15;
/// More than any module here makes.
const MAX_OUTPUT_BYTES: u64 = 256 << 20;
const LONGEST_MESSAGE: usize = 200;

pub struct Llc<'a> {
    program: &'a Path,
    pub flags: Vec<String>,
    timeout: Duration,
}

impl<'a> Llc<'a> {
    pub fn new(program: &'a Path, machine: &Machine, timeout: Duration) -> Result<Self> {
        let llc = Self { program, flags: Vec::new(), timeout };
        let version = llc.run(&["--version"], "")?.unwrap_or_default();
        let major =
            version.split_once("LLVM version ").and_then(|it| it.1.split('.').next()?.parse::<u32>().ok());
        let values = [&machine.triple, &machine.cpu, &machine.features, &machine.abi];
        let flags = ["-mtriple", "-mcpu", "-mattr", "-target-abi"]
            .into_iter()
            .zip(values)
            .filter(|it| !it.1.is_empty());
        let old = major.filter(|&it| it < OPAQUE_POINTERS).map(|_| "-opaque-pointers".to_owned());
        Ok(Self { flags: flags.map(|(flag, value)| format!("{flag}={value}")).chain(old).collect(), ..llc })
    }

    pub fn compile(&self, module: &str) -> Result<Compiled> {
        let flags = self.flags.iter().map(String::as_str).chain(MIR_FLAGS).collect::<Vec<_>>();
        Ok(match self.run(&flags, module)? {
            Ok(mir) => Compiled::Mir(mir),
            Err(Some(message)) => Compiled::Stopped(message),
            Err(None) => Compiled::Hung(self.timeout),
        })
    }

    /// Its output, or else its last words, or nothing if it had to be killed. Files stand in for pipes, which could fill.
    fn run(&self, flags: &[&str], input: &str) -> Result<Result<String, Option<String>>> {
        let [mut stdin, mut stdout, mut stderr] =
            [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        let mut command = Command::new(self.program);
        // Symbolizing the stack of a crash takes longer than all the rest.
        command.args(flags).env("LLVM_DISABLE_SYMBOLIZATION", "1").env("LLVM_DISABLE_CRASH_REPORT", "1");
        let child = command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn();
        let mut child = child.with_context(|| format!("cannot run `{}`", self.program.display()))?;
        let Some(status) = child.wait_timeout(self.timeout)? else {
            child.kill()?;
            return child.wait().map(|_| Err(None)).map_err(Into::into);
        };
        let (file, mut bytes) = (if status.success() { &mut stdout } else { &mut stderr }, Vec::new());
        file.rewind()?;
        file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
        let text = decode(&bytes);
        if status.success() {
            return Ok(Ok(text));
        }
        let is_message = |line: &&str| {
            ["ERROR", "error", "Assertion", "UNREACHABLE"].iter().any(|word| line.contains(word))
        };
        let message = text.lines().find(is_message).map(|line| line.chars().take(LONGEST_MESSAGE).collect());
        Ok(Err(Some(message.unwrap_or_else(|| status.to_string()))))
    }
}
