//! Any C++ is read for facts, and run as a handler, to an answer.
#![no_main]

use cclint_checker::config::Settings;
use cclint_checker::types::Signature;

const SPEC: &str = r##"include "llvm/Target/Target.td"
let Namespace = "Crag" in foreach i = 0...4 in def X#i : Register<"x"#i>;
def CC_Crag : CallingConv<[CCCustom<"CC_Crag_SplitIndirect">, CCAssignToStack<8, 8>]>;"##;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let backend = cclint_fuzz::load(&[("Crag.td", SPEC), ("CragISelLowering.cpp", text)]);
    let signature = Signature::parse("i8, i128, f64, [2 x f32]", &[]).unwrap();
    if let Ok(layout) = backend.layout("CC_Crag".into(), &signature, &Settings::default()) {
        assert_eq!(layout.arguments.len(), 4);
    }
});
