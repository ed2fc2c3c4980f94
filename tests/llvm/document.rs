//! `cclint abi` against what the psABIs say of registers and scalars.

use itertools::Itertools;

use crate::tools::{cclint, llvm_targets, run};

struct Document(String);

impl Document {
    fn of(backend: &str, flags: &str) -> Self {
        let mut command = cclint();
        command.arg("abi").arg(llvm_targets().join(backend)).arg("--no-config").args(flags.split(' '));
        Self(run(&mut command, ""))
    }

    /// The cells of the row that begins with a name, without their markup.
    fn row(&self, section: &str, name: &str) -> Vec<String> {
        let lines = self.0.split("\n## ").find(|it| it.starts_with(section)).unwrap().lines();
        let row = lines
            .filter_map(|line| Some(line.strip_prefix("| ")?.strip_suffix(" |")?.split(" | ").collect_vec()))
            .find(|cells| cells[0].contains(&format!("`{name}`")));
        let row = row.unwrap_or_else(|| panic!("no {name} under {section} in:\n{}", self.0));
        row.iter().map(|cell| cell.replace('`', "")).collect()
    }

    fn assert_saved_by(&self, saver: &str, registers: &str) {
        for register in registers.split(", ") {
            assert_eq!(self.row("Registers", register)[2], saver, "{register}");
        }
    }

    fn assert_roles(&self, roles: &[(&str, &str)]) {
        for (register, role) in roles {
            assert_eq!(self.row("Registers", register)[1], *role, "{register}");
        }
    }

    /// A psABI says nothing of the registers that LLVM goes on to use for its own multiple results.
    fn assert_starts(&self, section: &str, ty: &str, registers: &str) {
        let row = self.row(section, ty);
        assert!(row[2].starts_with(registers), "{row:?}");
    }

    fn assert_passed(&self, ty: &str, registers: &str, slot: u32) {
        let expected = [registers.to_owned(), format!("stack, {slot} bytes apart")];
        assert_eq!(self.row("Arguments", ty)[2..], expected, "{ty}");
    }
}

fn numbered(pattern: &str, numbers: impl IntoIterator<Item = u32>) -> String {
    numbers.into_iter().map(|number| pattern.replace('#', &number.to_string())).join(", ")
}

#[test]
#[ignore = "needs CCLINT_LLVM"]
fn corpus_document_of_x86_64_agrees_with_system_v() {
    let document = Document::of("X86", "--triple x86_64-linux-gnu");
    document.assert_saved_by("callee", "RBX, RBP, RSP, R12, R13, R14, R15");
    document.assert_saved_by("caller", "RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11");
    document.assert_saved_by("caller", &numbered("XMM#", 0..16));
    document.assert_roles(&[("RSP", "stack pointer"), ("RBP", "frame pointer"), ("R10", "nest")]);
    document.assert_passed("i64", "RDI, RSI, RDX, RCX, R8, R9", 8);
    document.assert_passed("f64", &numbered("XMM#", 0..8), 8);
    document.assert_passed("f80", "none", 16);
    document.assert_starts("Results", "i128", "RAX RDX");
    document.assert_starts("Results", "f64", "XMM0, XMM1");
    document.assert_starts("Results", "f80", "FP0, FP1");
    assert_eq!(document.row("Types", "f80")[1..3], ["16", "16"]);
    assert!(document.0.contains("The caller also sets `AL`."));
    assert!(document.0.contains("the stack is aligned to 16 bytes"));
}

#[test]
#[ignore = "needs CCLINT_LLVM"]
fn corpus_document_of_aarch64_agrees_with_aapcs64() {
    let document = Document::of("AArch64", "--triple aarch64-linux-gnu");
    document.assert_saved_by("callee", &format!("FP, SP, {}", numbered("X#", 19..29)));
    document.assert_saved_by("caller", &numbered("X#", 0..19));
    document.assert_saved_by("callee, the low 64 bits only", &numbered("Q#", 8..16));
    document.assert_saved_by("caller", &numbered("Q#", (0..8).chain(16..32)));
    document.assert_roles(&[("X8", "sret"), ("FP", "frame pointer"), ("LR", "return address")]);
    document.assert_passed("i64", &numbered("X#", 0..8), 8);
    document.assert_passed("i128", "X0 X1, X2 X3, X4 X5, X6 X7", 16);
    document.assert_passed("f32", &numbered("S#", 0..8), 8);
    document.assert_passed("f128", &numbered("Q#", 0..8), 16);
    document.assert_starts("Results", "i128", "X0 X1");
    document.assert_starts("Variadic", "f64", "D0, D1");
}

#[test]
#[ignore = "needs CCLINT_LLVM"]
fn corpus_document_of_rv64_agrees_with_lp64d() {
    let document = Document::of("RISCV", "--triple riscv64-linux-gnu --features +d --abi lp64d");
    let saved = || (8..10).chain(18..28);
    document.assert_saved_by(
        "callee",
        &format!("X2, {}, {}", numbered("X#", saved()), numbered("F#_D", saved())),
    );
    document.assert_saved_by("caller", &numbered("X#", [1, 5, 6, 7].into_iter().chain(10..18).chain(28..32)));
    document.assert_saved_by("caller", &numbered("F#_D", (0..8).chain(10..18).chain(28..32)));
    document.assert_saved_by("nobody", "X0, X3, X4");
    document.assert_roles(&[("X0", "constant"), ("X1", "return address"), ("X2", "stack pointer")]);
    let words = numbered("X#", 10..18);
    document.assert_passed("i64", &words, 8);
    document.assert_passed("f64", &format!("{}, {words}", numbered("F#_D", 10..18)), 8);
    document.assert_passed("f128", "X10 X11, X12 X13, X14 X15, X16 X17", 16);
    document.assert_starts("Results", "f64", "F10_D, F11_D");
    document.assert_starts("Variadic", "f64", "X11, X12");
    document.assert_starts("Variadic", "i128", "X12 X13");
}
