//! A signature reads back as it is printed, and is laid out or refused.
#![no_main]

use std::sync::{Arc, LazyLock};

use cclint_checker::backend::Backend;
use cclint_checker::config::Settings;
use cclint_checker::render;
use cclint_checker::types::Signature;

const SPEC: &str = "def CC : CallingConv<[
  CCIfByVal<CCPassByVal<4, 4>>,
  CCIfType<[i32, f32, v4i32], CCAssignToReg<[R0, R1]>>,
  CCAssignToStack<0, 0>
]>;";

static BACKEND: LazyLock<Arc<Backend>> = LazyLock::new(|| cclint_fuzz::load(&[("Fuzz.td", SPEC)]));

libfuzzer_sys::fuzz_target!(|text: &str| {
    match Signature::parse(text, &[]) {
        Err(error) => assert!(text.get(error.range).is_some()),
        Ok(signature) => {
            assert_eq!(Signature::parse(&signature.to_string(), &[]).as_ref(), Ok(&signature));
            if let Ok(layout) = BACKEND.layout("CC".into(), &signature, &Settings::default()) {
                render::picture(&layout, &BACKEND.target);
            }
        }
    }
});
