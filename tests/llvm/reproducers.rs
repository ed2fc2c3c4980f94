//! `cclint check --repro` against llc.

use std::fs;
use std::path::Path;
use std::process::Command;

use itertools::Itertools;

use crate::tools::{attempt, cclint, llvm_targets, run};

/// A gap for each way of writing a reproducer.
const FAULTY: &str = r#"
def CC_Plain : CallingConv<[CCIfType<[i32], CCAssignToReg<[R0, R1]>>]>;
def CC_Fast : CallingConv<[
  CCIfCC<"CallingConv::Fast", CCDelegateTo<CC_Plain>>,
  CCIfCC<"CallingConv::C", CCAssignToStack<4, 4>>
]>;
def CC_Open : CallingConv<[CCIfNotVarArg<CCAssignToStack<4, 4>>, CCIfType<[i32], CCAssignToReg<[R0]>>]>;
def RetCC_Short : CallingConv<[CCIfType<[i8], CCAssignToReg<[R0_b]>>, CCIfType<[i32], CCAssignToReg<[R0_d, R4_d]>>]>;
"#;

fn reproducers(path: &Path, options: &[&str]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    attempt(
        cclint()
            .args(["check", "--no-config", "--min-level=note", "--repro"])
            .arg(folder.path())
            .args(options)
            .arg(path),
        "",
    );
    let files = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).sorted();
    files.map(|file| fs::read_to_string(file).unwrap()).collect()
}

#[test]
#[ignore = "needs llc-19"]
fn llvm_compiles_every_reproducer() {
    let folder = tempfile::tempdir().unwrap();
    let spec = folder.path().join("Faulty.td");
    fs::write(&spec, FAULTY).unwrap();
    let reproducers = reproducers(&spec, &[]);
    for wanted in ["define fastcc void @callee(", ", ...) @elsewhere(", "} %result"] {
        assert!(reproducers.iter().any(|text| text.contains(wanted)), "no `{wanted}` in {reproducers:#?}");
    }
    for text in &reproducers {
        assert!(text.starts_with("; RUN: llc < %s\n"), "{text}");
        run(Command::new("llc-19").arg("-mtriple=i686-linux-gnu"), text);
    }
}

#[test]
#[ignore = "needs llc-19 and CCLINT_LLVM"]
fn corpus_reproducer_shows_a_real_gap() {
    let reproducers = reproducers(&llvm_targets().join("PowerPC/PPCCallingConv.td"), &[]);
    let text =
        reproducers.iter().find(|text| text.contains("<1 x i128> %a13")).expect("a witness with v1i128");
    let run_line = text.lines().next().unwrap().split(' ');
    let output = attempt(Command::new("llc-19").args(run_line.filter(|word| word.starts_with('-'))), text);
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("unable to allocate function argument"),
        "{text}"
    );
}
