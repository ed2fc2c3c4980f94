//! The server on LLVM's own backends. `CCLINT_LLVM` names the checkout.

use std::path::PathBuf;

use crate::project::Editor;
use crate::text::{assert_has, items};
use crate::typing::type_out;

fn backend(name: &str) -> Editor {
    let checkout =
        PathBuf::from(std::env::var_os("CCLINT_LLVM").expect("CCLINT_LLVM names an LLVM checkout"));
    let folders = ["lib/Target", "llvm/lib/Target"].map(|targets| checkout.join(targets).join(name));
    Editor::in_folder(
        &folders.iter().find_map(|it| it.canonicalize().ok()).expect("the checkout has this backend"),
    )
}

#[test]
#[ignore = "needs an LLVM checkout"]
fn corpus_every_prefix_of_a_real_convention_file() {
    type_out(&mut backend("Sparc"), "SparcCallingConv.td", 1);
}

#[test]
#[ignore = "needs an LLVM checkout"]
fn corpus_five_thousand_edits_leave_memory_flat() {
    const FILE: &str = "X86CallingConv.td";
    let mut editor = backend("X86");
    editor.open(FILE);
    let start = editor.text(FILE).find("\ndef CC_X86_64_C ").unwrap();
    let mut resident_after = |edits: std::ops::Range<usize>| {
        for number in edits.step_by(2) {
            let typed = format!(
                "def CC_Typed{number} : CallingConv<[CCAssignToStack<{}, 4>, CCAssignToReg<[EAX]>]>;",
                4 * number
            );
            editor.edit(FILE, start..start, &typed);
            assert!(editor.has(FILE, "unreachable-rule"));
            editor.edit(FILE, start..start + typed.len(), "");
            editor.diagnostics(FILE);
        }
        editor.client.resident_kib()
    };
    let (warm, later) = (resident_after(0..1000), resident_after(1000..5000));
    assert!(later < warm + warm / 5, "from {warm} KiB to {later} KiB");
}

#[test]
#[ignore = "needs an LLVM checkout"]
fn corpus_instruction_files_get_navigation_and_no_error() {
    const FILE: &str = "X86InstrArithmetic.td";
    let mut editor = backend("X86");
    editor.open(FILE);
    assert!(items(&editor.diagnostics(FILE)).iter().all(|it| it["severity"] != 1));
    assert_has(
        &backend("AArch64").hover("AArch64CallingConvention.td", "def |RetCC_AArch64_AAPCS"),
        &["places results"],
    );
    let location = editor.at("definition", FILE, "(outs |GR32:$dst)");
    assert_eq!(editor.spell(&location), "X86RegisterInfo.td: GR32");
    assert_has(&editor.hover("X86CallingConv.td", "def |CC_X86_64_C "), &["RDI RSI RDX RCX R8 R9", "XMM7"]);
}
