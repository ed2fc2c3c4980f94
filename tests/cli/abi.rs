//! `cclint abi`.

use crate::support::{CLEAN, Project};

#[test]
fn the_document_is_computed_from_the_backend() {
    Project::oak()
        .with("OakFrame.cpp", "Register OakRegisters::getFrameRegister(const MachineFunction &MF) const { return Frame; }")
        .run(&["abi", "."])
        .exits(0)
        .prints("The machine is big-endian, and a pointer has 32 bits. At a call the stack is aligned to 8 bytes.")
        .prints("| `R0`, `R1` | arguments, results | caller |")
        .prints("| `R5` | frame pointer | callee |")
        .prints("| `R7` | return address | caller |")
        .prints("| `R15` | stack pointer | callee |")
        .prints("| `f32` | itself | `S0`, `S1` | stack, 4 bytes apart |")
        .prints("The caller also sets `R3`.");
}

#[test]
fn a_stale_copy_fails_the_check() {
    let project = Project::toy(CLEAN);
    for name in ["abi.md", "abi.html"] {
        project.run(&["abi", ".", "--output", name]).exits(0);
        project.write(name, format!("\u{feff}{}", project.text(name).replace('\n', "\r\n")));
        project.run(&["abi", ".", "--check", name]).exits(0);
    }
    project.write("ToyCallingConv.td", CLEAN.replace("R1", "R2"));
    project.run(&["abi", ".", "--check", "abi.md"]).exits(1).prints("`R0`, `R2`").remarks("stale");
    project.run(&["abi", ".", "--check", "absent.md"]).refuses("absent.md");
}

#[test]
fn names_stay_text_and_the_page_needs_no_other_file() {
    let project = Project::empty().with(
        "Odd.td",
        r#"include "llvm/Target/Target.td"
        def "<b>|x" : Register<"<script>">;
        defvar odd = !cast<Register>("<b>|x");
        def GPR : RegisterClass<"Odd", [i32], 32, (add odd)>;
        def CC_Odd : CallingConv<[CCAssignToReg<[odd]>, CCAssignToStack<4, 4>]>;"#,
    );
    let page = project.run(&["abi", "Odd.td", "--format=html"]).exits(0).prints("&lt;b&gt;|x").stdout;
    assert!(["<b>", "<script", "<link", "src="].iter().all(|markup| !page.contains(markup)), "{page}");
    project.run(&["abi", "Odd.td"]).exits(0).prints(r"| &lt;b&gt;\|x (`<script>`) |");
}
