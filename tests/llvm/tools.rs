//! Runs cclint and LLVM's tools. One that is missing fails the test.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

pub fn cclint() -> Command {
    Command::new(env!("CARGO_BIN_EXE_cclint"))
}

/// A path under tests/llvm.
pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/llvm").join(path)
}

pub fn llvm_targets() -> PathBuf {
    Path::new(&std::env::var_os("CCLINT_LLVM").expect("set CCLINT_LLVM to a tree of LLVM 19"))
        .join("lib/Target")
}

/// A folder with a copy of one backend in it.
pub fn copy_of_backend(name: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    run(Command::new("cp").arg("-R").arg(llvm_targets().join(name)).arg(folder.path()), "");
    folder
}

pub fn llc() -> String {
    std::env::var("CCLINT_LLC").unwrap_or_else(|_| "llc-19".to_owned())
}

pub fn seed() -> u64 {
    std::env::var("CCLINT_SEED").map_or(1, |seed| seed.parse().expect("CCLINT_SEED is a number"))
}

pub fn rng() -> fastrand::Rng {
    fastrand::Rng::with_seed(seed())
}

pub fn pick<T: Clone>(rng: &mut fastrand::Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}

pub fn attempt(command: &mut Command, input: &str) -> Output {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_bytes()).and_then(|()| file.rewind()).unwrap();
    command.stdin(file).output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"))
}

/// The standard output of a command that must succeed.
pub fn run(command: &mut Command, input: &str) -> String {
    let output = attempt(command, input);
    assert!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// What `cclint layout` makes of each signature.
pub fn lay_out(file: &Path, options: &[String], signatures: &[String]) -> Vec<Value> {
    try_lay_out(file, options, signatures).unwrap_or_else(|error| panic!("{error}"))
}

pub fn try_lay_out(file: &Path, options: &[String], signatures: &[String]) -> Result<Vec<Value>, String> {
    let listing = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&listing, signatures.join("\n")).unwrap();
    let mut command = cclint();
    command.arg("layout").arg(file).args(["--no-config", "--format=json"]).args(options);
    let output = attempt(command.arg("--signatures").arg(listing.path()), "");
    let layouts = serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap);
    let layouts: Vec<Value> = layouts.collect();
    match layouts.len() == signatures.len() {
        true => Ok(layouts),
        false => Err(format!("{command:?}:\n{}", String::from_utf8_lossy(&output.stderr))),
    }
}

/// The elements of a JSON array.
pub fn items(array: &Value) -> &[Value] {
    array.as_array().unwrap()
}
