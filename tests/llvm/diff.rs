//! `cclint diff` on edits to LLVM 19's backends.

use serde_json::Value;

use crate::tools::{attempt, cclint, llvm_targets};

/// The file, a piece of it, what takes the piece's place, and the verdict.
const EDITS: [(&str, &str, &str, &str); 14] = [
    ("X86/X86CallingConv.td", "def CC_X86_64_C :", "// A comment\ndef CC_X86_64_C :", "equal"),
    ("X86/X86ISelLoweringCall.cpp", "  bool IsWin64 = ", "  /* A comment */ bool IsWin64 = ", "equal"),
    ("X86/X86ISelLowering.cpp", "setOperationAction(ISD::UREM", "setOperationAction(ISD::SREM", "equal"),
    (
        "X86/X86ISelLowering.cpp",
        "case ISD::ADD:            return combineAdd",
        "case ISD::ADD: return combineSub",
        "equal",
    ),
    ("RISCV/RISCVISelLowering.cpp", "return performADDCombine", "return performSUBCombine", "equal"),
    ("AArch64/AArch64ISelLowering.cpp", "return performAddSubCombine", "return performMulCombine", "equal"),
    (
        "X86/X86CallingConv.td",
        "[RDI, RSI, RDX, RCX, R8 , R9 ]",
        "[RDI, RSI, RCX, RDX, R8 , R9 ]",
        "different",
    ),
    ("X86/X86RegisterInfo.cpp", "return CSR_64_SaveList;", "return CSR_Win64_SaveList;", "different"),
    (
        "AArch64/AArch64ISelLowering.cpp",
        "    if (!Subtarget->isTargetDarwin())\n      return CC_AArch64_AAPCS;",
        "",
        "different",
    ),
    ("MSP430/MSP430ISelLowering.cpp", "MSP430::R12, MSP430::R13,", "MSP430::R13, MSP430::R12,", "different"),
    ("Mips/MipsCallingConv.td", "CCPromoteToUpperBitsInType<i64>", "CCPromoteToType<i64>", "different"),
    ("RISCV/RISCVISelLowering.cpp", "RISCV::F16_D, RISCV::F17_D", "RISCV::F17_D, RISCV::F16_D", "different"),
    (
        "ARM/ARMCallingConv.cpp",
        "HiRegList[] = { ARM::R0, ARM::R2 }",
        "HiRegList[] = { ARM::R2, ARM::R0 }",
        "different",
    ),
    (
        "Sparc/SparcISelLowering.cpp",
        "State.AllocateStack(8, Align(4))",
        "State.AllocateStack(8, Align(8))",
        "different",
    ),
];

#[test]
#[ignore = "needs CCLINT_LLVM"]
fn corpus_diff_sees_each_edit_that_moves_a_value_and_no_other() {
    for (name, old, new, verdict) in EDITS {
        let (tree, backend) = (tempfile::tempdir().unwrap(), name.split('/').next().unwrap());
        let targets = tree.path().join("lib/Target");
        for file in ignore::Walk::new(llvm_targets().join(backend))
            .map(Result::unwrap)
            .filter(|it| it.path().is_file())
        {
            let copy = targets.join(file.path().strip_prefix(llvm_targets()).unwrap());
            std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
            std::fs::copy(file.path(), copy).unwrap();
        }
        for shared in ["include", "lib/TargetParser", "lib/Support"] {
            #[cfg(unix)]
            std::os::unix::fs::symlink(llvm_targets().join("../..").join(shared), tree.path().join(shared))
                .unwrap();
        }
        let text = std::fs::read_to_string(targets.join(name)).unwrap();
        assert!(text.contains(old), "{name} lacks {old}");
        std::fs::write(targets.join(name), text.replace(old, new)).unwrap();
        let mut diff = cclint();
        diff.args(["diff", "--no-config", "--format=json"])
            .args([llvm_targets().join(backend), targets.join(backend)]);
        let answer: Value = serde_json::from_slice(&attempt(&mut diff, "").stdout).unwrap();
        assert_eq!(answer["verdict"], verdict, "{name}: {new}: {}", answer["doubts"]);
    }
}
