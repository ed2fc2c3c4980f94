//! A small backend in a folder of its own, and the means to run `cclint` on it.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const CCLINT: &str = env!("CARGO_BIN_EXE_cclint");

/// The file that holds the conventions of `Project::toy`.
pub const CONVENTIONS: &str = "ToyCallingConv.td";

pub const ROOT: &str = r##"include "llvm/Target/Target.td"
class ToyReg<string n> : Register<n> { let Namespace = "Toy"; }
foreach i = 0...7 in def R#i : ToyReg<"r"#i>;
def GPR : RegisterClass<"Toy", [i32], 32, (sequence "R%u", 0, 7)>;
include "ToyCallingConv.td"
def ToyInstrInfo : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstrInfo; }
"##;

/// Nothing above a note.
pub const CLEAN: &str = "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCAssignToStack<4, 4>
]>;
";

/// The warning unreachable-rule, at 3:3.
pub const DEAD_RULE: &str = "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>,
  CCIfType<[i32], CCAssignToReg<[R1]>>,
  CCAssignToStack<4, 4>
]>;
";

/// No-location, for a third i32. It is an error once `--legal i32` makes it certain.
pub const GAP: &str = "def CC_Toy : CallingConv<[
  CCIfType<[i32], CCAssignToReg<[R0, R1]>>
]>;
";

pub struct Project {
    _folder: TempDir,
    top: PathBuf,
}

impl Project {
    pub fn empty() -> Self {
        let folder = tempfile::Builder::new().prefix("cclint").tempdir().unwrap();
        // Deep enough that the search for a root sees nothing of other tests.
        let top = folder.path().canonicalize().unwrap().join("a/b/c/project");
        std::fs::create_dir_all(&top).unwrap();
        Self { _folder: folder, top }
    }

    pub fn toy(conventions: impl AsRef<[u8]>) -> Self {
        Self::empty().with_backend(".", conventions)
    }

    /// A whole backend, with a subtarget and a lowering.
    pub fn oak() -> Self {
        let text = format!("// Toy.td\n{}", include_str!("../../checker/src/fixture.txt"));
        let files = text.split("\n// ").map(|file| file.trim_start_matches("// ").split_once('\n').unwrap());
        files.fold(Self::empty(), |project, (name, content)| project.with(name, content))
    }

    /// Writes a shell script that stands in for a program.
    #[cfg(unix)]
    pub fn with_program(self, name: &str, script: &str) -> Self {
        // A file that this process writes may still be open in a child of another test, and cannot run then.
        self.write("script", format!("#!/bin/sh\nset -eu\n{script}\n"));
        Run::of(&mut self.command("install", &["-m", "755", "script", name])).exits(0);
        self
    }

    pub fn with_backend(self, folder: &str, conventions: impl AsRef<[u8]>) -> Self {
        self.with(&format!("{folder}/Toy.td"), ROOT).with(&format!("{folder}/{CONVENTIONS}"), conventions)
    }

    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(name, content);
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.top.join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    pub fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.top);
        for variable in
            ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"]
        {
            command.env_remove(variable);
        }
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(CCLINT, args))
    }

    pub fn pipe(&self, input: impl AsRef<[u8]>, args: &[&str]) -> Run {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_ref()).unwrap();
        file.rewind().unwrap();
        Run::of(self.command(CCLINT, args).stdin(file))
    }

    /// Checks, with JSON for its output.
    pub fn check(&self, args: &[&str]) -> Run {
        self.run(&[&["check", "--format", "json"], args].concat())
    }

    pub fn git(&self, args: &[&str]) {
        let identity =
            ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
        Run::of(&mut self.command("git", &[&identity, args].concat())).exits(0);
    }
}

pub fn in_repository(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

pub struct Run {
    pub status: Option<i32>,
    pub bytes: Vec<u8>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let [stdout, stderr] =
            [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        Self { status: output.status.code(), bytes: output.stdout, stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{:.3000}\n{:.3000}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in\n{:.3000}", self.stdout);
        self
    }

    #[track_caller]
    pub fn remarks(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in\n{:.3000}", self.stderr);
        self
    }

    #[track_caller]
    pub fn refuses(self, reason: &str) {
        assert_eq!(self.exits(2).remarks(reason).stdout, "");
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}\n{}{}", self.stdout, self.stderr))
    }

    #[track_caller]
    pub fn findings(&self) -> Vec<Value> {
        items(&self.json()["findings"]).to_vec()
    }

    #[track_caller]
    pub fn finding(&self, lint: &str) -> Value {
        let found = self.findings().into_iter().find(|finding| finding["lint"] == lint);
        found.unwrap_or_else(|| panic!("no {lint} in\n{:.3000}", self.stdout))
    }

    /// The errors and warnings, each as `file:line:column lint`.
    #[track_caller]
    pub fn faults(&self) -> Vec<String> {
        let faults = self.findings().into_iter().filter(|finding| finding["level"] != "note");
        faults
            .map(|it| format!("{}:{}:{} {}", text(&it["file"]), it["line"], it["column"], text(&it["lint"])))
            .collect()
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string"))
}

/// A missing list is an empty one.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The places of each argument of a layout in JSON.
pub fn places(layout: &Value) -> Vec<String> {
    let place = |part: &Value| {
        let pointer = if part["indirect"] == true { "&" } else { "" };
        match part["stack"]["offset"].as_u64() {
            Some(offset) => format!("{pointer}stack+{offset}"),
            None => format!("{pointer}{}", part["reg"].as_str().unwrap_or("?")),
        }
    };
    items(&layout["args"])
        .iter()
        .map(|arg| itertools::join(items(&arg["parts"]).iter().map(place), " "))
        .collect()
}

pub const NONE: [&str; 0] = [];
